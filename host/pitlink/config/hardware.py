"""Reads the chips and controls of a board file, and checks that they can work together."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pitlink.config.model import BindingSet
from pitlink.config.report import Report, keys_of
from pitlink.contract.notices import Severity, did_you_mean, unknown
from pitlink.parts import kinds_of
from pitlink.parts.base import Chip, Control, Key, Part
from pitlink.parts.checks import sharing_faults
from pitlink.parts.pins import Role
from pitlink.platforms.joystick import read_joystick_pins, suits_joystick
from pitlink.platforms.pin_checks import pin_faults

MAX_PARTS = 4000


def fold(chip: object) -> str:
    """People write "ESP32-S3" and "MAX7219"."""
    return re.sub(r"[-_ ]", "", str(chip).lower())


class Hardware:
    def __init__(
        self,
        report: Report,
        tables: Mapping[tuple[str, str], dict[str, Any]],
        binding_keys: Sequence[str],
        is_joystick: bool,
    ) -> None:
        self.chips: dict[str, Chip] = {}
        self.controls: dict[str, Control] = {}
        self._report = report
        self._is_joystick = is_joystick
        self._binding_keys = binding_keys
        self._keys: dict[str, Key] = {name: (kind, name) for kind, name in tables}
        self._declared_chips = [name for kind, name in tables if kind == "chip"]
        self._chip_kinds = kinds_of(Chip)  # type: ignore[type-abstract]
        self._folded_kinds = {fold(kind): it for kind, it in self._chip_kinds.items()}
        self.files: list[Path] = []
        """Those that parts name, such as a dial's picture."""
        control_kinds = kinds_of(Control)  # type: ignore[type-abstract]
        if len(tables) > MAX_PARTS:
            report.add(("board",), f"a board has at most {MAX_PARTS} tables. Split it")
            return
        for (kind, name), table in tables.items():
            if "name" in table:
                report.add((kind, name, "name"), "a part is named by its table. Remove `name`")
            if kind == "chip":
                own = {key: value for key, value in table.items() if key != "type"}
                self._read_chip(name, table.get("type"), "type", own, [])
            elif kind in control_kinds:
                self._read_control(name, control_kinds[kind], table)

    def _read_chip(
        self, name: str, kind: object, kind_key: str, table: dict[str, Any], known: list[str]
    ) -> None:
        key = self._keys[name]
        if kind is None and (misspelt := [it for it in table if did_you_mean(it, [kind_key])]):
            self._report.add((*key, misspelt[0]), unknown("key", misspelt[0], [kind_key]))
        elif kind is None:
            self._report.add(key, f"`type` is missing. Add one of: {', '.join(self._chip_kinds)}")
        elif not (model := self._folded_kinds.get(fold(kind))):
            choices = [*self._chip_kinds, *(self._declared_chips if known else ())]
            self._report.add((*key, kind_key), unknown("chip", str(kind), choices))
        elif chip := self._report.validate(model, table | {"name": name}, key, also_known=known):
            self.chips[name] = chip

    def _read_control(self, name: str, model: type[Control], table: dict[str, Any]) -> None:
        own = {key: value for key, value in table.items() if key not in self._binding_keys}
        keys = keys_of(model)
        # TOML has no null, so `[]` is how a file takes back an optional key that an include sets.
        optional = [key for key, field in model.model_fields.items() if field.default is None]
        own = {key: value for key, value in own.items() if value != [] or key not in optional}
        if "chip" in keys and "chip" in own and own["chip"] not in self._declared_chips:
            inline = {key: own.pop(key) for key in list(own) if key not in keys}
            self._read_chip(name, own["chip"], "chip", inline, [*keys, *self._binding_keys])
            own["chip"] = name
        own["name"] = name
        # On any other board, "button.3" is a pin of a chip that the user has named `button`.
        for it in {"pin", "pins"}.intersection(own) if self._is_joystick else ():
            own[it] = read_joystick_pins(own[it])
        key = self._keys[name]
        for it in (it for it in model.file_keys if isinstance(own.get(it), str)):
            folder = self._report.source.place((*key, it))[0].parent
            self.files.append(folder / own[it].replace("\\", "/"))
            own[it] = str(self.files[-1])
        if control := self._report.validate(model, own, key, also_known=self._binding_keys):
            self.controls[name] = control

    def dim(self, bindings: Iterable[BindingSet], *, has_dimmer: bool) -> None:
        """A lamp needs PWM if a binding gives a brightness, or the board's dimmer can reach it."""
        outputs = [item for bindings in bindings for item in bindings.outputs.items()]
        asked = {name for name, choices in outputs if any(choice.brightness for choice in choices)}
        for name, lamp in self.controls.items():
            if "dimmed" in set(type(lamp).model_fields) - lamp.model_fields_set:
                can_dim = all(self._gives_pwm(use.pin.chip) for use in lamp.pin_uses())
                if name in asked or (has_dimmer and can_dim):
                    self.controls[name] = lamp.model_copy(update={"dimmed": True})

    def _gives_pwm(self, chip: str | None) -> bool:
        return chip is None or Role.PWM in getattr(self.chips.get(chip), "roles", ())

    def _has_its_chips(self, part: Part) -> bool:
        needed = [(use.pin.chip, use.key) for use in part.pin_uses() if use.pin.chip]
        needed += [(chip, ("chip",))] if (chip := getattr(part, "chip", None)) else []
        for name, key in needed:
            if name not in (*self._declared_chips, part.name):
                text = unknown("chip", name, self._declared_chips)
                if name in ("button", "axis"):
                    text = f'{text.rstrip(".")}. A joystick\'s [board] says chip = "joystick"'
                self._report.add(self._keys[part.name] + key, text)
        return all(name in self.chips for name, _ in needed)

    def check(self, mcu: str | None) -> None:
        by_name = [(self.chips.get(name), self.controls.get(name)) for name in self._keys]
        parts: list[Part] = [part for pair in by_name for part in pair if part]
        for part in parts:
            if self._is_joystick and not suits_joystick(part):
                continue  # That is its one fault, which `pin_faults` names.
            if self._has_its_chips(part):
                for key, text in part.faults(self.chips):
                    self._report.add(self._keys[part.name] + key, text)
                for key, text in part.mcu_faults(mcu, self.chips) if mcu else ():
                    self._report.add(self._keys[part.name] + key, text)
                for key, text in part.cautions(mcu, self.chips) if mcu else ():
                    self._report.add(self._keys[part.name] + key, text, Severity.WARNING)
        for part, key, text in sharing_faults(self.chips, parts):
            self._report.add(self._keys[part.name] + key, text)
        if mcu:
            for part, key, text, severity in pin_faults(mcu, parts):
                self._report.add(self._keys[part.name] + key, text, severity)
