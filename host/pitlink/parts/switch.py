"""Controls of one contact: a switch stays where it is put, and a button springs back."""

from collections.abc import Iterator

from pydantic import Field

from pitlink.parts.base import Input, Motion
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Symbol,
)
from pitlink.parts.layout import Layout, Reader
from pitlink.parts.pins import Pin, PinUse, Role


class Contacts(Input):
    external_pullup: bool = Field(
        False, description="Each contact has its own resistor to 3.3 V, as GPIO34 to 39 need."
    )


class OneContact(Contacts):
    pin: Pin = Field(description="The contact closes this pin to ground.")
    invert: bool = Field(False, description="It is on while the contact is open.")

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pin, Role.CONTACT, ("pin",), pulled_up=self.external_pullup)

    def attach(self, layout: Layout) -> None:
        layout.readers[self.name] = Reader(
            (layout.contact(self.pin),), lambda closed: bool(closed[0]) != self.invert
        )

    def connect(self, circuit: Circuit) -> None:
        symbol = Symbol.BUTTON if self.motion is Motion.MOMENTARY else Symbol.SWITCH
        notes = ["open while on"] if self.invert else []
        contact = Component(self.name, self.kind, [], symbol, notes)
        circuit.add_contacts(contact, {"": self.pin}, "", pulled_up=self.external_pullup)


class Switch(OneContact):
    kind = "switch"
    motion = Motion.LATCHING


class Button(OneContact):
    kind = "button"
    motion = Motion.MOMENTARY

    @property
    def sprung(self) -> frozenset[int]:
        return frozenset({1})
