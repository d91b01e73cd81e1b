"""A toggle or rocker: one contact that stays where it is put."""

from collections.abc import Iterator

from pitlink.parts.base import Input, Motion
from pitlink.parts.layout import Layout, Reader
from pitlink.parts.pins import Pin, PinUse, Role


class OneContact(Input):
    pin: Pin
    invert: bool = False

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pin, Role.CONTACT, ("pin",))

    def attach(self, layout: Layout) -> None:
        layout.readers[self.name] = Reader(
            (layout.contact(self.pin),), lambda closed: bool(closed[0]) != self.invert
        )


class Switch(OneContact):
    kind = "switch"
    motion = Motion.LATCHING
