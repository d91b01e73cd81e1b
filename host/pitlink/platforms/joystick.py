"""What a USB game controller can do. Which inputs it has is known only once it is plugged in."""

import re
from collections.abc import Iterable, Iterator

from pitlink.contract.notices import Severity
from pitlink.parts.base import Input, Key, Part
from pitlink.parts.pins import AXES, BUTTONS, HAT_SIDES, HATS, JOYSTICK, JOYSTICK_PINS, PinRef, Role
from pitlink.parts.screens import is_only_on_page

_BY_NAME = {pin.name: pin for pin in JOYSTICK_PINS.values()}
_NOTATION = (
    f'Write "button.0" to "button.{len(BUTTONS) - 1}", "axis.0" to "axis.{len(AXES) - 1}", or '
    f'"hat.0.up" to "hat.{len(HATS) // len(HAT_SIDES) - 1}.up", with {", ".join(HAT_SIDES)}'
)
_WIRING_KEYS = ("external_pullup", "ohms", "series_ohms", "edges")


def same_name(one: str | None, other: str | None) -> bool:
    """Makers pad their names with blanks, which nobody sees and few would copy."""
    return (one or "").casefold().split() == (other or "").casefold().split()


def read_joystick_pins(written: object) -> object:
    """Text that names no input becomes a pin all the same, so that its fault is a joystick's."""
    if isinstance(written, list):
        return [it if isinstance(it, list) else read_joystick_pins(it) for it in written]
    if not isinstance(written, str):
        return written
    # A sign is kept, so that one half of an axis is not taken for the other.
    words = re.findall(r"\d+|[^\W\d_]+|[^\w\s.]", written.lower())
    name = ".".join(re.sub(r"^0+(?=\d)", "", word) for word in words)
    return _BY_NAME.get(name) or PinRef(0, name=f"{written!r:.40}")


def suits_joystick(part: Part) -> bool:
    return isinstance(part, Input) or part.joystick_only or is_only_on_page(part)


def joystick_faults(mcu: str, parts: Iterable[Part]) -> Iterator[tuple[Part, Key, str, Severity]]:
    for part in parts:
        for key, text in _faults(part) if mcu == JOYSTICK else ():
            yield part, key, text, Severity.ERROR
        if part.joystick_only and mcu != JOYSTICK:
            text = 'only a joystick can give a force. Move it to a file with chip = "joystick"'
            yield part, (), text, Severity.ERROR


def _faults(part: Part) -> Iterator[tuple[Key, str]]:
    if not suits_joystick(part):
        yield (), f"a joystick has no pins for a {part.kind}. Put it in the file of an ESP32"
        return
    for use in part.pin_uses():
        if JOYSTICK_PINS.get(use.pin.number) != use.pin:
            written = use.pin.name or use.pin.written
            yield use.key, f"{written} is not an input of a joystick. {_NOTATION}"
        elif use.role is Role.ANALOG and use.pin.number not in AXES:
            yield use.key, f'{use.pin} is only on or off. This needs an axis, such as "axis.0"'
    fields = type(part).model_fields
    for key in (it for it in _WIRING_KEYS if it in fields):
        if getattr(part, key) != fields[key].default:
            yield (key,), f"a joystick reads its own wires, so `{key}` does nothing. Remove it"
