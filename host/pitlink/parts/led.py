"""A lamp on one pin, on/off or dimmed."""

from collections.abc import Iterator

from pitlink.contract.board import Look
from pitlink.parts.base import Output, Shows
from pitlink.parts.expander import Expander
from pitlink.parts.layout import Layout, Painter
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
        if self.pin.chip is None:
            layout.painters[self.name] = self._attach_gpio(layout)
        else:
            chip = layout.chips[self.pin.chip]
            assert isinstance(chip, Expander)
            address = layout.addresses[chip.name]
            layout.painters[self.name] = chip.lamp_painter(address, self)

    def level(self, look: Look) -> float:
        """From 0 to 1, before `invert`."""
        level = min(1.0, max(0.0, float(look.value or 0)))
        return level if self.dimmed else float(level > 0)

    def _attach_gpio(self, layout: Layout) -> Painter:
        params = (self.pin.number, self.invert)
        address = layout.add("dimmer" if self.dimmed else "led", params, label=self.name, size=1)

        def paint(memory: bytearray, look: Look) -> None:
            memory[address] = round(self.level(look) * 255)

        return paint
