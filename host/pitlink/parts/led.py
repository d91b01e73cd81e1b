"""A lamp on one pin, on/off or dimmed."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import Field, model_validator

from pitlink.contract.board import OutputState
from pitlink.parts.base import Chip, Key, Output, OutputKind
from pitlink.parts.circuit import (
    LAMP_RESISTOR,
    Circuit,
    Component,
    Rail,
    Symbol,
    Terminal,
)
from pitlink.parts.colors import Color
from pitlink.parts.expander import Expander
from pitlink.parts.layout import Layout, Painter
from pitlink.parts.pins import Pin, PinUse, Role


def lamp_level(state: OutputState) -> float:
    return min(1.0, max(0.0, float(state.value or 0)))


class Led(Output):
    kind = "led"
    shows = OutputKind.LEVEL

    pin: Pin
    invert: bool = Field(False, description="Lit while the pin is low.")
    dimmed: bool = Field(False, description="Driven by PWM. Any `brightness` turns this on.")
    brightness: float = Field(1, ge=0, le=1, description="Its level when fully lit.")
    lens: Color | None = Field(None, description="Its colour, in which the page draws it.")

    @model_validator(mode="before")
    @classmethod
    def _brightness_dims(cls, table: dict[str, Any]) -> dict[str, Any]:
        return table if table.get("brightness", 1) == 1 else {"dimmed": True} | table

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if self.brightness < 1 and not self.dimmed:
            yield ("brightness",), "this does nothing with `dimmed = false`. Remove one of them"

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

    def level(self, state: OutputState) -> float:
        """From 0 to 1, before `invert`."""
        level = lamp_level(state)
        return level * self.brightness if self.dimmed else float(level > 0)

    def _attach_gpio(self, layout: Layout) -> Painter:
        params = (self.pin.number, self.invert)
        address = layout.add("dimmer" if self.dimmed else "led", params, label=self.name, size=1)

        def paint(memory: bytearray, state: OutputState) -> None:
            memory[address] = round(self.level(state) * 255)

        return paint

    def connect(self, circuit: Circuit) -> None:
        socket = circuit.socket(self.pin)
        if socket.is_fitted:
            return
        through = None if socket.limits_current else LAMP_RESISTOR
        near, far = ("cathode", "anode") if self.invert else ("anode", "cathode")
        terminals = [
            Terminal(near, socket.lead, through=through),
            Terminal(far, Rail.LOGIC if self.invert else socket.common),
        ]
        symbol = Symbol.REVERSED_LED if self.invert else Symbol.LED
        circuit.add(Component(self.name, "LED", terminals, symbol))
