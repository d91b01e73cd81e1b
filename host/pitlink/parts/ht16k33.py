"""HT16K33: digits of seven or fourteen segments on I2C, wired as on Adafruit's backpacks."""

from typing import Literal

from pydantic import Field

from pitlink.parts.circuit import (
    Circuit,
    Component,
    powered,
)
from pitlink.parts.digits import DigitChip
from pitlink.parts.i2c import I2cChip
from pitlink.parts.layout import Cost, Layout
from pitlink.parts.segments import fourteen_segments, seven_segments

_BRIGHTNESS = 16  # after the display's RAM
_COLON_COMMON = 2
_COLON = 0x02


class Ht16k33(I2cChip, DigitChip):
    kind = "ht16k33"
    addresses = range(0x70, 0x78)

    address: int = 0x70
    segments: Literal[7, 14] = 7
    digits: Literal[4, 6, 8] = Field(4, description="Four of seven segments have a colon too.")

    @property
    def digit_count(self) -> int:
        return self.digits

    def attach(self, layout: Layout) -> None:
        cost = Cost(write=3 * self.transfer_us(layout, 1))
        size = _BRIGHTNESS + 1
        layout.add("ht16k33", self.bus_params(layout), label=self.name, size=size, cost=cost)

    @property
    def _has_colon(self) -> bool:
        return (self.segments, self.digits) == (7, 4)

    def put_colon(self, memory: dict[int, int], place: int, mark: str) -> str:
        if not (self._has_colon and place == self.digits // 2):
            return mark
        memory[2 * _COLON_COMMON] = _COLON * (mark == ":")
        return mark.strip(":")

    def put(self, memory: dict[int, int], digit: int, character: str, mark: str) -> None:
        common = self.digits - 1 - digit
        if self._has_colon:
            common += common >= _COLON_COMMON
        shape = seven_segments if self.segments == 7 else fourteen_segments
        memory[2 * common + 1], memory[2 * common] = divmod(shape(character, mark), 256)

    def dim(self, memory: dict[int, int], digits: range, brightness: float) -> None:
        memory[_BRIGHTNESS] = round(brightness * 15)

    def connect(self, circuit: Circuit) -> None:
        what = f"HT16K33 module, {self.digits} digits of {self.segments} segments"
        notes = [self.address_pads(0x70), *self.fields_note(circuit)]
        circuit.add(Component(self.name, what, [*self.signals(circuit), *powered()], notes=notes))
