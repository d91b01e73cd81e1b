"""A rotary or three-way switch: a contact for each position, a code, or a resistor ladder."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, Self

from pydantic import Field, model_validator

from pitlink.parts.ads1115 import Ads1115
from pitlink.parts.base import Motion
from pitlink.parts.layout import Layout, Reader
from pitlink.parts.lever import FULL_SCALE, LEAST_GAP, Raw
from pitlink.parts.pins import Pin, PinUse, Role
from pitlink.parts.switch import Contacts

# On its way, an ON-OFF-ON switch passes its centre, and a coded one passes other codes.
_CONTACT_SETTLE = 0.05
_LADDER_SETTLE = 0.08
_MOST_POSITIONS = 64
_MOST_CODE_PINS = 6
_MOST_EVEN_RUNGS = 8  # with more, the top two are lost in the bend of an ESP32's converter
_SUPPLY_VOLTS = 3.3
_ESP32_VOLTS = (0.1, 3.1)


class Selector(Contacts):
    kind = "selector"
    motion = Motion.LATCHING

    pins: tuple[Pin, ...] = Field(
        (),
        max_length=_MOST_POSITIONS,
        description="One for each position or, with `code`, for each bit from the lowest.",
    )
    centre_off: bool = Field(False, description="ON-OFF-ON: position 1 closes neither of two pins.")
    spring: tuple[int, ...] = Field((), description="The positions that it leaves when let go.")
    code: Literal["binary", "gray"] | None = Field(
        None, description="How the closed pins spell its position."
    )
    pin: Pin | None = Field(None, description="The analog pin of a resistor ladder.")
    positions: int | None = Field(
        None,
        ge=2,
        le=_MOST_POSITIONS,
        description="How many it has, if it is coded or a ladder of equal resistors.",
    )
    levels: tuple[Raw, ...] = Field((), description="A ladder's reading in each position.")

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        if fault := self._ladder_fault() if self.pin else self._contact_fault():
            raise ValueError(fault)
        if not self.sprung < set(range(self.position_count)):
            raise ValueError(
                f"`spring` lists positions from 0 to {self.position_count - 1}, "
                "and must leave one for the selector to rest in"
            )
        return self

    def _contact_fault(self) -> str | None:
        if len(self.pins) < 2:
            return "a selector needs at least 2 `pins`, or the `pin` of a resistor ladder"
        if self.levels:
            return "`levels` is for a resistor ladder, which has one `pin`. Remove it"
        if self.centre_off and (len(self.pins) != 2 or self.code):
            return "an ON-OFF-ON switch (`centre_off`) has exactly two pins, and no `code`"
        if self.positions and not self.code:
            return "without `code`, each pin is a position. Remove `positions`"
        if self.code and len(self.pins) > _MOST_CODE_PINS:
            return f"a coded selector has at most {_MOST_CODE_PINS} pins"
        if self.position_count > 1 << len(self.pins):
            return f"{len(self.pins)} pins spell only {1 << len(self.pins)} positions. Add a pin"
        return None

    def _ladder_fault(self) -> str | None:
        if self.pins or self.code or self.centre_off or self.external_pullup:
            return "a ladder (`pin`) takes no `pins`, `code`, `centre_off` or `external_pullup`"
        if not self.levels:
            if self.positions and self.positions <= _MOST_EVEN_RUNGS:
                return None
            return (
                "a resistor ladder needs `levels`, its reading in each position. With equal "
                f"resistors and up to {_MOST_EVEN_RUNGS} positions, `positions` will do"
            )
        if len(self.levels) < 2 or self.positions not in (None, len(self.levels)):
            return "`levels` needs one reading for each position, and at least 2"
        if any(high - low < LEAST_GAP for low, high in pairwise(sorted(self.levels))):
            return f"`levels` must be at least {LEAST_GAP} apart. Choose other resistors"
        return None

    @property
    def position_count(self) -> int:
        by_pins = 1 << len(self.pins) if self.code else len(self.pins) + self.centre_off
        return self.positions or len(self.levels) or by_pins

    @property
    def sprung(self) -> frozenset[int]:
        return frozenset(self.spring)

    def pin_uses(self) -> Iterator[PinUse]:
        if self.pin:
            yield PinUse(self.pin, Role.ANALOG, ("pin",))
        for index, pin in enumerate(self.pins):
            yield PinUse(pin, Role.CONTACT, ("pins", index), pulled_up=self.external_pullup)

    def attach(self, layout: Layout) -> None:
        if self.pin:
            sees_supply = isinstance(layout.chips.get(self.pin.chip or ""), Ads1115)
            levels = self.levels or self._even_levels(
                *((0.0, _SUPPLY_VOLTS) if sees_supply else _ESP32_VOLTS)
            )
            pin = layout.analog(self.pin, label=self.name)
            layout.readers[self.name] = Reader((pin,), partial(_rung, levels), _LADDER_SETTLE)
        else:
            layout.readers[self.name] = Reader(
                tuple(layout.contact(pin) for pin in self.pins),
                self._decode if self.code else self._position,
                _CONTACT_SETTLE if self.centre_off or self.code else 0.0,
            )

    def _even_levels(self, bottom: float, top: float) -> tuple[int, ...]:
        taps = (_SUPPLY_VOLTS * n / (self.position_count - 1) for n in range(self.position_count))
        return tuple(
            round(min(1, max(0, (v - bottom) / (top - bottom))) * FULL_SCALE) for v in taps
        )

    def _position(self, closed: Sequence[int]) -> int | None:
        if self.centre_off:
            closed = (closed[0], not any(closed), closed[1])
        return closed.index(1) if sum(closed) == 1 else None

    def _decode(self, closed: Sequence[int]) -> int | None:
        position = 0
        for bit in reversed(closed):
            position = position << 1 | (bit ^ position & 1 if self.code == "gray" else bit)
        return position if position < self.position_count else None


def _rung(levels: Sequence[int], raw: Sequence[int]) -> int | None:
    """The middle third between two levels is no position."""
    nearest, second, *_ = sorted(levels, key=lambda level: abs(level - raw[0]))
    return levels.index(nearest) if 3 * abs(raw[0] - nearest) <= abs(second - nearest) else None
