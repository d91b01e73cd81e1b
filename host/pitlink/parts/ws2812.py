"""WS2812: a strip of coloured LEDs on one pin, and the lamps that are made of them."""

from collections.abc import Iterator, Mapping
from typing import Literal

from pydantic import Field

from pitlink.contract.board import OutputState
from pitlink.parts.base import Chip, Key, Output, OutputKind
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Rail,
    Terminal,
    powered,
    resistor,
)
from pitlink.parts.colors import Color
from pitlink.parts.layout import Cost, Layout
from pitlink.parts.led import lamp_level
from pitlink.parts.pins import Pin, PinUse, Role

_PIXEL_US = 30


class Ws2812(Chip):
    kind = "ws2812"

    pin: Pin
    length: int = Field(ge=1, le=128, description="How many LEDs the strip has.")
    order: Literal["grb", "rgb"] = Field("grb", description="Change it if red shows as green.")
    max_ma: int = Field(250, ge=20, le=8000, description="The strip is dimmed to stay within it.")

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pin, Role.OUTPUT, ("pin",))

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if self.max_ma <= self.length:
            yield ("max_ma",), f"the strip draws {self.length} mA while dark. Allow it more"

    def attach(self, layout: Layout) -> None:
        layout.add(
            "ws2812",
            (layout.number(self.pin), self.max_ma - self.length),
            label=self.name,
            size=3 * self.length,
            cost=Cost(write=60 + _PIXEL_US * self.length, units=24 + self.length),
        )

    def connect(self, circuit: Circuit) -> None:
        (data,) = circuit.raised(self.pin)
        terminals = [Terminal("DIN", data, through=resistor("330 Ω")), *powered(Rail.FIVE)]
        pixels = [it for it in circuit.controls if isinstance(it, Pixel) and it.chip == self.name]
        starts = [f"{it.index} {it.name}" for it in sorted(pixels, key=lambda it: it.index)]
        notes = [f"From DIN, counting from 0: {', '.join(starts)}."] if starts else []
        what = f"WS2812 strip of {self.length}"
        circuit.add(Component(self.name, what, terminals, notes=notes, milliamps=self.max_ma))


class Pixel(Output):
    """A coloured lamp on a WS2812 strip."""

    kind = "pixel"
    shows = OutputKind.LEVEL

    chip: str
    index: int = Field(0, ge=0, description="Its first LED, from 0 at the strip's input.")
    count: int = Field(1, ge=1, le=128, description="How many LEDs light together.")
    color: Color = Field("#ffffff", description="Unless a binding gives one.")
    brightness: float = Field(1, ge=0, le=1, description="Its level when fully lit.")

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        strip = chips[self.chip]
        if not isinstance(strip, Ws2812):
            yield ("chip",), f"`{self.chip}` is a {strip.kind}. A pixel needs a ws2812"
        elif self.index + self.count > strip.length:
            yield ("index",), f"the strip has LEDs 0 to {strip.length - 1}. Stay within those"

    def claims(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        for index in range(self.index, self.index + self.count):
            yield ("index",), f"LED {index} of `{self.chip}`"

    def attach(self, layout: Layout) -> None:
        strip = layout.chips[self.chip]
        assert isinstance(strip, Ws2812)
        start = layout.addresses[self.chip] + 3 * self.index

        def paint(memory: bytearray, state: OutputState) -> None:
            shares = dict(zip("rgb", bytes.fromhex((state.color or self.color)[1:]), strict=True))
            level = lamp_level(state) * self.brightness
            led = bytes(round(shares[primary] * level) for primary in strip.order)
            memory[start : start + 3 * self.count] = led * self.count

        layout.painters[self.name] = paint
