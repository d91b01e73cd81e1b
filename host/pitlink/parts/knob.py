"""A rotary encoder with detents."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from pitlink.parts.base import Motion
from pitlink.parts.circuit import (
    Circuit,
    Component,
)
from pitlink.parts.layout import Layout
from pitlink.parts.pins import Pin, PinUse, Role
from pitlink.parts.switch import Contacts


class Knob(Contacts):
    kind = "knob"
    motion = Motion.ROTARY

    pins: tuple[Pin, Pin] = Field(
        description="A and B. Turned clockwise, A closes first. On a joystick, the button that "
        "pulses clockwise, and then the other."
    )
    edges: Literal[1, 2, 4] = Field(4, description="Changes of A or B from one detent to the next.")
    invert: bool = Field(False, description="Reverses its direction.")

    def pin_uses(self) -> Iterator[PinUse]:
        for index, pin in enumerate(self.pins):
            yield PinUse(
                pin, Role.CONTACT, ("pins", index), urgent=True, pulled_up=self.external_pullup
            )

    def attach(self, layout: Layout) -> None:
        # The pins keep their order, since only A can be trusted while the knob rests.
        a, b = (layout.number(pin) for pin in self.pins)
        layout.add("knob", (a, b, self.edges, int(self.invert)), label=self.name)
        layout.knobs[a] = self.name

    def connect(self, circuit: Circuit) -> None:
        notes = ["A module may have the pull-ups. Join its + to 3.3 V."] * self.external_pullup
        encoder = Component(self.name, "rotary encoder", [], notes=notes)
        pins = dict(zip(("A or CLK", "B or DT"), self.pins, strict=True))
        circuit.add_contacts(encoder, pins, "C or GND", pulled_up=self.external_pullup)
