"""Checks on what a test asks of a panel, made before anything reaches the board."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from pitlink.config.model import Board
from pitlink.contract.notices import did_you_mean
from pitlink.emulator.spec import net_name
from pitlink.emulator.virtual.variants import VARIANTS
from pitlink.parts.base import Input, Motion, Part
from pitlink.parts.expander import Expander
from pitlink.parts.pins import Pin, PinRef
from pitlink.parts.switch import OneContact

P = TypeVar("P", bound=Part)
_PIN: TypeAdapter[PinRef] = TypeAdapter(Pin)


def named(name: str, parts: Mapping[str, P], what: str) -> P:
    if name not in parts:
        hint = did_you_mean(str(name), parts) or f" It has: {', '.join(parts) or 'none'}."
        raise ValueError(f"this board has no {what} named {name!r}.{hint}")
    return parts[name]


def moved_by(board: Board, name: str, verb: str) -> Input:
    control = named(name, board.controls, "control")
    if not isinstance(control, Input):
        verbs = ["read"]
    elif control.motion is Motion.ROTARY:
        verbs = ["turn"]
    else:
        verbs = ["set", "press"] if isinstance(control, OneContact) else ["set"]
    if verb not in verbs:
        raise ValueError(f"`{name}` is a {control.kind}: use {verbs[0]}(), not {verb}()")
    assert isinstance(control, Input)
    return control


def position(control: Input, value: object) -> bool | int | float:
    if control.motion is Motion.SLIDING:
        return float(number(value, f"the position of `{control.name}`", 0, 1))
    two_way = isinstance(control, OneContact)
    if value in (labels := control.position_labels):
        value = labels.index(value)
    if isinstance(value, int) and 0 <= value < control.position_count:
        return bool(value) if two_way else int(value)
    wanted = "True or False" if two_way else f"a position from 0 to {control.position_count - 1}"
    wanted += f", or one of {', '.join(labels)}" if labels else ""
    raise ValueError(f"`{control.name}` is a {control.kind}, and takes {wanted}, not {value!r}")


def number(value: object, what: str, least: float, most: float) -> float:
    if not isinstance(value, int | float) or not least <= value <= most:
        raise ValueError(f"{what} must be a number from {least} to {most}, not {value!r}")
    return value


def turning(detents: object, rate: object) -> tuple[int, float]:
    count = number(detents, "detents", -1_000_000, 1_000_000)
    if count % 1:
        raise ValueError(f"detents must be a whole number, not {detents!r}")
    return int(count), number(rate, "rate", 0.01, 20_000)


def microseconds(milliseconds: float, what: str) -> int:
    return round(number(milliseconds, what, 0, 3_600_000) * 1000)


def pin_name(board: Board, mcu: str, written: int | str) -> str:
    try:
        pin = _PIN.validate_python(written)
    except ValidationError:
        raise ValueError(f'{written!r} is not a pin. Write 13 or, on a chip, "left.3"') from None
    if pin.chip:
        chip = named(pin.chip, board.chips, "chip")
        if not isinstance(chip, Expander) or pin.number >= chip.pin_count:
            raise ValueError(f"`{chip.name}` is a {chip.kind}, and has no pin {pin.number}")
    elif pin.number not in VARIANTS[mcu].accepted:
        raise ValueError(f"the {mcu} has no {pin}")
    return net_name(pin)
