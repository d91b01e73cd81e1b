"""A rotary or three-way switch: several contacts, one position."""

from collections.abc import Iterator, Sequence
from typing import Self

from pydantic import Field, model_validator

from pitlink.parts.base import Input, Motion
from pitlink.parts.layout import Layout, Reader
from pitlink.parts.pins import Pin, PinUse, Role

# An ON-OFF-ON switch thrown from end to end opens both contacts on its way.
_CENTRE_SETTLE = 0.05


class Selector(Input):
    kind = "selector"
    motion = Motion.LATCHING

    pins: tuple[Pin, ...] = Field(min_length=2, max_length=64)
    centre_off: bool = False
    """ON-OFF-ON: two pins, and position 1 where neither is closed."""
    spring: tuple[int, ...] = ()

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        if self.centre_off and len(self.pins) != 2:
            raise ValueError("an ON-OFF-ON switch (`centre_off`) has exactly two pins")
        if not self.sprung < set(range(self.position_count)):
            raise ValueError(
                f"`spring` lists positions from 0 to {self.position_count - 1}, "
                "and must leave one for the selector to rest in"
            )
        return self

    @property
    def position_count(self) -> int:
        return len(self.pins) + self.centre_off

    @property
    def sprung(self) -> frozenset[int]:
        return frozenset(self.spring)

    def pin_uses(self) -> Iterator[PinUse]:
        for index, pin in enumerate(self.pins):
            yield PinUse(pin, Role.CONTACT, ("pins", index))

    def attach(self, layout: Layout) -> None:
        pins = tuple(layout.contact(pin) for pin in self.pins)
        settle = _CENTRE_SETTLE if self.centre_off else 0.0
        layout.readers[self.name] = Reader(pins, self._position, settle)

    def _position(self, closed: Sequence[int]) -> int | None:
        if self.centre_off:
            closed = (closed[0], not any(closed), closed[1])
        return closed.index(1) if sum(closed) == 1 else None
