"""A rotary encoder with detents."""

from collections.abc import Iterator
from typing import Literal

from pitlink.parts.base import Input, Motion
from pitlink.parts.layout import Layout
from pitlink.parts.pins import Pin, PinUse, Role


class Knob(Input):
    kind = "knob"
    motion = Motion.ROTARY

    pins: tuple[Pin, Pin]
    """A and B. Turned clockwise, A closes first."""
    edges: Literal[1, 2, 4] = 4
    invert: bool = False

    def pin_uses(self) -> Iterator[PinUse]:
        for index, pin in enumerate(self.pins):
            yield PinUse(pin, Role.CONTACT, ("pins", index), urgent=True)

    def attach(self, layout: Layout) -> None:
        first, second = (layout.number(pin) for pin in self.pins[:: -1 if self.invert else 1])
        layout.add("knob", (first, second, self.edges), label=self.name)
        layout.knobs[first] = self.name
