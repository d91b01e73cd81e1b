"""Controls of one contact: a switch stays where it is put, and a button springs back."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field

from pitlink.parts.base import Chip, Input, Key, Motion
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Symbol,
)
from pitlink.parts.layout import Layout, Reader
from pitlink.parts.pins import AXES, Pin, PinUse, Role

_LONGEST_LABEL = 24


class Contacts(Input):
    external_pullup: bool = Field(
        False, description="Each contact has its own resistor to 3.3 V, as GPIO34 to 39 need."
    )


def _label(written: object) -> str:
    """A flap lever's labels are numbers, which few would think to put in quotes."""
    label = str(written).strip() if type(written) in (str, int, float) else ""
    if not (0 < len(label) <= _LONGEST_LABEL and label.isprintable()):
        raise ValueError(f'a label is 1 to {_LONGEST_LABEL} characters in quotes, as in "OFF"')
    return label


class Latching(Contacts):
    """A switch or a selector."""

    motion = Motion.LATCHING

    labels: tuple[Annotated[str, BeforeValidator(_label)], ...] = Field(
        (), description="A name for each position, from position 0 or from off."
    )

    @property
    def position_labels(self) -> tuple[str, ...]:
        return self.labels

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if len(self.labels) not in (0, count := self.position_count):
            yield ("labels",), f"give one label for each of the {count} positions"
        elif twice := [it for it in self.labels if self.labels.count(it) > 1]:
            yield ("labels",), f"two positions are called {twice[0]!r}. Give each its own label"


class OneContact(Contacts):
    pin: Pin = Field(description="The contact closes this pin to ground.")
    invert: bool = Field(False, description="It is on while the contact is open.")

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pin, Role.CONTACT, ("pin",), pulled_up=self.external_pullup)

    def attach(self, layout: Layout) -> None:
        layout.readers[self.name] = Reader(
            (layout.contact(self.pin),), lambda closed: bool(closed[0]) != self.invert
        )
        if self.pin.number in AXES and self.sprung and not self.invert:
            layout.rests_at_middle(self.pin)

    def connect(self, circuit: Circuit) -> None:
        is_button = self.motion is Motion.MOMENTARY
        symbol = Symbol.BUTTON if is_button else Symbol.SWITCH
        on = "when pressed" if is_button else f"at {(self.position_labels or ('ON',))[-1]}"
        notes = [f"open {on}"] if self.invert else [f"closed {on}"] * bool(self.position_labels)
        contact = Component(self.name, self.kind, [], symbol, notes)
        circuit.add_contacts(contact, {"": self.pin}, "", pulled_up=self.external_pullup)


class Switch(Latching, OneContact):
    """A switch with two positions, which stays where it is put."""

    kind = "switch"


class Button(OneContact):
    """A push button, which springs back."""

    kind = "button"
    motion = Motion.MOMENTARY

    @property
    def sprung(self) -> frozenset[int]:
        return frozenset({1})
