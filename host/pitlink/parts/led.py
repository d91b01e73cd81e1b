"""A lamp on one pin, on/off or dimmed."""

from collections.abc import Iterator

from pitlink.contract.board import Look
from pitlink.parts.base import Output, Shows
from pitlink.parts.layout import Layout
from pitlink.parts.pins import Pin, PinUse, Role


class Led(Output):
    kind = "led"
    shows = Shows.LEVEL

    pin: Pin
    invert: bool = False
    """Lit while the pin is low."""
    dimmed: bool = False
    """Driven by PWM. A binding with `brightness` turns this on."""

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pin, Role.PWM if self.dimmed else Role.OUTPUT, ("pin",))

    def attach(self, layout: Layout) -> None:
        params = (layout.number(self.pin), self.invert)
        address = layout.add("dimmer" if self.dimmed else "led", params, label=self.name, size=1)

        def paint(memory: bytearray, look: Look) -> None:
            level = float(look.value or 0)
            memory[address] = round(level * 255) if self.dimmed else 255 * (level > 0)

        layout.painters[self.name] = paint
