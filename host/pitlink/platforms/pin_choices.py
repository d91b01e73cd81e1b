"""Which pins a part could be put on. Each is tried by the checks that a board file must pass."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pydantic import BaseModel

from pitlink.contract.notices import Severity
from pitlink.parts.base import Chip, Key, Part
from pitlink.parts.checks import sharing_faults
from pitlink.parts.pins import AXES, BUTTONS, HATS, JOYSTICK, JOYSTICK_PINS, PinRef
from pitlink.platforms.blinka import every_pin
from pitlink.platforms.esp32 import MCUS
from pitlink.platforms.pin_checks import pin_faults

# These are offered while the joystick is not plugged in.
_USUAL_JOYSTICK = (*BUTTONS[:32], *AXES[:8], *HATS[:4])


@dataclass(frozen=True, slots=True)
class PinChoice:
    pin: PinRef
    users: tuple[str, ...]
    """The parts that have it now. A line of a bus can be chosen all the same."""
    severity: Severity | None = None
    """None if nothing speaks against it."""
    reason: str = ""


def _keys_holding(value: object, pin: PinRef, key: Key = ()) -> Iterator[Key]:
    if isinstance(value, PinRef):
        yield from [key] * (value == pin)
    elif isinstance(value, BaseModel | tuple | list):
        for name, inner in value if isinstance(value, BaseModel) else enumerate(value):
            yield from _keys_holding(inner, pin, (*key, name))


def _with_pin(value: Any, key: Key, pin: PinRef) -> Any:
    if not key:
        return pin
    first, rest = key[0], key[1:]
    if isinstance(first, str):
        return value.model_copy(update={first: _with_pin(getattr(value, first), rest, pin)})
    return (*value[:first], _with_pin(value[first], rest, pin), *value[first + 1 :])


def _moved(part: Part, old: PinRef, new: PinRef) -> Part:
    for key in list(_keys_holding(part, old)):
        part = _with_pin(part, key, new)
    return part


class PinChooser:
    """The pin to be chosen is marked in the parts by a placeholder, which no board has."""

    def __init__(
        self,
        mcu: str,
        parts: Sequence[Part],
        psram: Set[int] = frozenset(),
        joystick_pins: Sequence[int] = (),
    ) -> None:
        self._mcu, self._parts, self._psram = mcu, list(parts), psram
        self._joystick_pins = joystick_pins or _USUAL_JOYSTICK

    def has(self, placeholder: PinRef) -> bool:
        return any(any(_keys_holding(part, placeholder)) for part in self._parts)

    def choices(self, placeholder: PinRef) -> Iterator[PinChoice]:
        """The board's own pins, and then each chip's."""
        holders = [it for it in self._parts if any(_keys_holding(it, placeholder))]
        others = [it for it in self._parts if not any(it is holder for holder in holders)]
        users: dict[PinRef, list[Part]] = {}
        for part in [*others, *holders]:
            for use in part.pin_uses():
                users.setdefault(use.pin, []).append(part)
        chips = {it.name: it for it in self._parts if isinstance(it, Chip)}
        on_board = [it for it in others if any(not use.pin.chip for use in it.pin_uses())]
        for chip, pins in self._candidates(chips, holders, is_wire=placeholder in users):
            # Only the parts that bear on a pin are checked again, as a board may have thousands.
            on_chip = [it for it in others if chip in (it.name, getattr(it, "chip", None))]
            for pin in pins:
                sharers = [it for it in users.get(pin, ()) if it not in holders]
                beside = [*on_chip, *sharers] if chip else on_board
                objections = self._objections(pin, placeholder, holders, beside, chips)
                worst = min(objections, key=lambda it: it[0] is not Severity.ERROR, default=())
                names = tuple(dict.fromkeys(it.name for it in users.get(pin, ())))
                yield PinChoice(pin, names, *worst)

    def take_best(self, placeholder: PinRef) -> PinRef | None:
        """Put a pin with nothing against it in the placeholder's place. A bus that exists comes
        first, since it costs no further pin, and the board's own pins before a chip's."""
        sound = (it for it in self.choices(placeholder) if not it.severity)
        _, nearest = next(groupby(sound, key=lambda it: it.pin.chip), (None, ()))
        uses = (use for part in self._parts for use in part.pin_uses() if use.pin == placeholder)
        fastest = {use.fastest for use in uses if self._mcu == "esp32"}
        ranked = sorted(nearest, key=lambda it: (not it.users, it.pin.number not in fastest))
        if best := next(iter(ranked), None):
            self._parts = [_moved(part, placeholder, best.pin) for part in self._parts]
        return best.pin if best else None

    def _candidates(
        self, chips: Mapping[str, Chip], holders: Sequence[Part], is_wire: bool
    ) -> Iterator[tuple[str | None, list[PinRef]]]:
        """What is written as a pin but is no wire is the channel of an I2C multiplexer."""
        if is_wire and self._mcu == JOYSTICK:
            yield None, [JOYSTICK_PINS[it] for it in sorted(self._joystick_pins)]
        elif is_wire:
            mcu = MCUS.get(self._mcu)
            yield None, [*map(PinRef, sorted(mcu.pins))] if mcu else every_pin()
        # A chip that is declared inside a display's table has no name by which to refer to it.
        inline = {it.name for it in self._parts if not isinstance(it, Chip)}
        for name, chip in chips.items():
            count = chip.pin_count if is_wire else getattr(chip, "channels", 0)
            if name not in inline and chip not in holders:
                yield name, [PinRef(number, name) for number in range(count)]

    def _objections(
        self,
        pin: PinRef,
        placeholder: PinRef,
        holders: Sequence[Part],
        beside: Sequence[Part],
        chips: Mapping[str, Chip],
    ) -> Iterator[tuple[Severity, str]]:
        moved = [_moved(it, placeholder, pin) for it in holders]
        places = {(id(part), key) for part in moved for key in _keys_holding(part, pin)}
        parts = [*beside, *moved]
        chips_after = {**chips, **{it.name: it for it in moved if isinstance(it, Chip)}}
        for part, key, text in sharing_faults(chips_after, parts) if pin.chip else ():
            if (id(part), key) in places:
                yield Severity.ERROR, text
        for part, key, text, severity in pin_faults(self._mcu, parts, suggest=False):
            if (id(part), key) in places:
                yield severity, text
        if not pin.chip and pin.number in self._psram:
            yield Severity.ERROR, f"{pin} is kept for this board's PSRAM"
        # A part may have rules of its own about being on a chip. Its rules about the board's pins
        # concern a whole bus, which cannot be judged while only half of it has been chosen.
        for before, after in zip(holders, moved, strict=True) if pin.chip else ():
            known = {*before.faults(chips)}
            for key, text in after.faults(chips_after):
                if (id(after), key) in places or (key, text) not in known:
                    yield Severity.ERROR, text
