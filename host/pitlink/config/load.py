"""One board file, read and checked."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from pitlink.config.bindings import BindingReader
from pitlink.config.fields import PANEL
from pitlink.config.hardware import Hardware, fold
from pitlink.config.model import NO_CHIP, Board, Lighting, split_override
from pitlink.config.report import Report, keys_of
from pitlink.config.source import Source
from pitlink.config.state import STATE_KINDS, Machine, State
from pitlink.contract.notices import unknown
from pitlink.contract.sim import Dialect
from pitlink.parts import kinds_of
from pitlink.parts.base import Control, Key, Table
from pitlink.parts.checks import size_faults
from pitlink.parts.pins import JOYSTICK
from pitlink.parts.screens import CheapYellowDisplay, is_only_on_page
from pitlink.platforms.blinka import BLINKA
from pitlink.platforms.esp32 import MCUS

NAME = re.compile(r"[\w-]+( [\w-]+)*")
NAME_RULE = "a name is made of letters, digits, _ and -"
MAX_NAME_BYTES = 32
_VERSION = re.compile(r"[\d*?\[][\w.*?!\[\]-]*")
_CHIPS = (*MCUS, BLINKA, JOYSTICK, NO_CHIP)
_OTHER_KINDS = ("board", "aircraft", "module", "keypad")


class Identity(Table):
    name: str = Field(description="Stored on the board when it is flashed.")
    chip: str = Field(
        NO_CHIP,
        description="Instruments that are only on the page need none.",
        json_schema_extra={"examples": [*_CHIPS]},
    )
    device: str | None = Field(
        None, max_length=200, description="A joystick's name, as `pitlink joysticks` lists it."
    )
    device_id: str | None = Field(
        None, max_length=40, description="Which of two joysticks with the same name it is."
    )

    @field_validator("device_id", mode="before")
    @classmethod
    def _take_number(cls, written: object) -> object:
        return str(written) if type(written) is int else written

    @model_validator(mode="after")
    def _check_device(self) -> Self:
        if self.chip == JOYSTICK and not (self.device or "").strip():
            raise ValueError(
                'a joystick needs its `device`, as in device = "Pro Flight Yoke". '
                "`pitlink joysticks` lists those that are plugged in"
            )
        if self.chip != JOYSTICK and self.model_fields_set & {"device", "device_id"}:
            raise ValueError('only a joystick has a `device`. Remove it, or say chip = "joystick"')
        return self

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not NAME.fullmatch(name) or len(name.encode()) > MAX_NAME_BYTES:
            raise ValueError(f"{name!r:.50}: {NAME_RULE}, in 1 to {MAX_NAME_BYTES} bytes")
        return name

    @field_validator("chip")
    @classmethod
    def _check_chip(cls, chip: str) -> str:
        if fold(chip) == fold(CheapYellowDisplay.kind):
            return "esp32"
        if fold(chip) not in _CHIPS:
            raise ValueError(unknown("chip", chip, _CHIPS))
        return fold(chip)


class BoardReader:
    """Reads as much of a file as it can. Its `report` then holds every fault."""

    def __init__(self, source: Source, dialects: Mapping[str, Dialect]) -> None:
        self.report = Report(source)
        self.identity, lighting = self._heading(heading := source.table.get("board"))
        self.wiring = BindingReader(
            self.report, self.identity.name if self.identity else "", dialects
        )
        self.lighting = self.wiring.validate(Lighting, lighting, ("board",), PANEL, [])
        self.tables = self._named_tables(source)
        is_joystick = isinstance(heading, dict) and fold(heading.get("chip")) == JOYSTICK
        self.hardware = Hardware(self.report, self.tables, self.wiring.keys, is_joystick)
        self.wiring.chips = self.hardware.chips
        self.state: dict[str, State] = {}
        for (kind, name), table in self.tables.items():
            if kind in STATE_KINDS:
                self._read_state(kind, name, table)
            elif kind != "chip" and name in self.hardware.controls:
                self.wiring.bind(self.hardware.controls[name], table, (kind, name))
        for entry in source.expansion.overrides:
            assert entry.aircraft is not None
            self._check_pattern(entry.aircraft, entry.key)
            self._read_override(entry.aircraft, entry.kind, entry.name, entry.table)
        overrides = self.report.tables(("aircraft",), source.table.get("aircraft", {}))
        for pattern, kinds in overrides.items():
            self._check_pattern(pattern, ("aircraft", pattern))
            for kind, written in kinds.items():
                self._read_overrides(pattern, kind, written)
        self.hardware.dim(self.wiring.bindings.values(), has_dimmer="dimmer" in lighting)
        mcu = self.identity.chip if self.identity else None
        if mcu == NO_CHIP:
            self._check_without_chip()
        self.hardware.check(None if mcu == NO_CHIP else mcu)

    def _check_without_chip(self) -> None:
        assert self.identity
        wired = [name for name, it in self.hardware.controls.items() if not is_only_on_page(it)]
        if needy := [*self.hardware.chips, *wired]:
            cause = f"`{needy[0]}` has to be wired to a board"
        elif not (self.tables or "chip" in self.identity.model_fields_set):
            cause = "only instruments on the page can do without a board"
        else:
            return
        self.report.add(("board",), f'`chip` is missing, and {cause}. Add chip = "esp32"')

    def _heading(self, written: object) -> tuple[Identity | None, dict[str, Any]]:
        if not isinstance(written, dict):
            self.report.add(("board",), 'is missing. Add it, with a `name` and chip = "esp32"')
            return None, {}
        own = dict(written)
        if own.pop("include", None):
            self.report.add(("board", "include"), "move `include` above the file's first table")
        lighting = {key: own.pop(key) for key in keys_of(Lighting) if key in own}
        known = ["name", *keys_of(Lighting)]
        return self.report.validate(Identity, own, ("board",), also_known=known), lighting

    def _named_tables(self, source: Source) -> dict[tuple[str, str], dict[str, Any]]:
        kinds = ["chip", *kinds_of(Control), *STATE_KINDS]  # type: ignore[type-abstract]
        keys: list[Key] = []
        for kind, written in source.table.items():
            if kind in kinds:
                keys += [(kind, name) for name in self.report.tables((kind,), written)]
            elif kind not in ("board", "aircraft"):
                self.report.add((kind,), unknown("kind", kind, [*kinds, *_OTHER_KINDS]))
        owners: dict[str, str] = {}
        for kind, name in ((str(kind), str(name)) for kind, name in source.in_file_order(keys)):
            if not NAME.fullmatch(name):
                self.report.add((kind, name), NAME_RULE)
            elif owners.setdefault(name, kind) != kind:
                self.report.add((kind, name), f"[{owners[name]}.{name}] has this name. Rename one")
        return {(kind, name): source.table[kind][name] for name, kind in owners.items()}

    def _read_state(self, kind: str, name: str, table: dict[str, Any]) -> None:
        apart = {"var": self.wiring.keys, "machine": ["transitions"]}.get(kind, [])
        own = {key: value for key, value in table.items() if key not in apart}
        state = self.report.validate(STATE_KINDS[kind], own, (kind, name), also_known=apart)
        if state is None:
            return
        self.state[name] = state
        if isinstance(state, Machine):
            key = (kind, name, "transitions")
            self.wiring.transitions(name, state, table.get("transitions", []), key)
        elif kind == "var":
            self.wiring.derive(name, table, (kind, name))
            if own and len(own) < len(table):
                self.report.add((kind, name), f"it follows a value, so remove `{next(iter(own))}`")

    def _check_pattern(self, pattern: str, key: Key) -> None:
        aircraft, version = split_override(pattern)
        if version is not None and not (aircraft and _VERSION.fullmatch(version)):
            self.report.add(
                key,
                'write an aircraft, `@` and one version, as in "c172p@2020.3" or "*@2020.*"',
            )

    def _read_overrides(self, pattern: str, kind: str, written: object) -> None:
        key = ("aircraft", pattern, kind)
        if kind == "module":
            text = "a module's parameters are the same for every aircraft. Here you can only wire"
            self.report.add(key, f"{text} its controls and variables, each by its own name")
            return
        if kind == "var" and isinstance(written, dict):
            numbers = {name: it for name, it in written.items() if type(it) in (int, float)}
            for name, it in numbers.items():
                example = " or ".join(f"{name}.{sim} = {it}" for sim in self.wiring.dialects)
                self.report.add((*key, name), f"name the sim that this is for, as in {example}")
            written = {name: it for name, it in written.items() if name not in numbers}
        for name, table in self.report.tables(key, written).items():
            self._read_override(pattern, kind, name, table)

    def _read_override(self, pattern: str, kind: str, name: str, table: dict[str, Any]) -> None:
        key = ("aircraft", pattern, kind, name)
        for stray in set(table) - set(self.wiring.keys):
            self.report.add((*key, stray), unknown("sim", stray, self.wiring.keys))
        if split_override(pattern)[1] is not None:
            for sim, dialect in self.wiring.dialects.items():
                if sim in table and not dialect.tells_version:
                    text = f"{dialect.title} does not tell its version, so this would never hold"
                    self.report.add((*key, sim), f"{text}. Put it in an override without `@`")
        if (kind, name) not in self.tables or kind in ("chip", "timer", "machine"):
            known = [f"{kind}.{name}" for kind, name in self.tables]
            self.report.add(key, unknown("control", f"{kind}.{name}", known))
        elif kind == "var":
            self.wiring.derive(name, table, key, pattern)
        elif control := self.hardware.controls.get(name):
            self.wiring.bind(control, table, key, pattern)

    def board(self) -> Board:
        self.report.raise_errors()
        assert self.identity and self.lighting
        files = tuple(file.path for file in self.report.source.all_files)
        board = Board(
            path=files[-1],
            name=self.identity.name,
            mcu=self.identity.chip,
            chips=self.hardware.chips,
            controls=self.hardware.controls,
            # An override wins over the plain wiring, and a later one over an earlier.
            bindings=dict(
                sorted(self.wiring.bindings.items(), key=lambda it: it[0][0] is not None)
            ),
            state=self.state,
            lighting=self.lighting,
            files=(*self.hardware.files, *files),
            made_by={
                name: str(entry.root[1])
                for name, control in self.hardware.controls.items()
                if (entry := self.report.source.expansion.entries.get((control.kind, name)))
            },
            cautions=tuple(dict.fromkeys(self.report.faults)),
            device=self.identity.device,
            device_id=self.identity.device_id,
        )
        for text in size_faults(board.layout):
            self.report.add(("board",), text)
        self.report.raise_errors()
        return board


def load_board(path: Path | str, dialects: Mapping[str, Dialect]) -> Board:
    """Raises ConfigError. Names that other boards may declare are left to `load_boards`."""
    return BoardReader(Source(Path(path)), dialects).board()
