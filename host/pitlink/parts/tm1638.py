"""TM1638 on the LED&KEY module: eight digits, eight keys and eight LEDs on three wires. From the
left, the keys are pins 0 to 7 and the LEDs are pins 8 to 15."""

from collections.abc import Iterator

from pydantic import Field

from pitlink.contract.board import OutputState
from pitlink.parts.base import Part, Table
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Lead,
    Socket,
    powered,
)
from pitlink.parts.digits import DigitChip
from pitlink.parts.expander import Expander
from pitlink.parts.layout import Cost, Layout, Painter
from pitlink.parts.led import Led
from pitlink.parts.pins import Pin, PinRef, PinUse, Role
from pitlink.parts.segments import seven_segments

_DIGITS = _KEYS = 8
_BRIGHTNESS = 2 * _DIGITS  # after the display's RAM, which has a digit and then an LED in turn
_SET_BY_DIGITS = 0x08  # in a bit of the brightness that the driver ignores
_READ_US = 350
_WRITE_US = 220
_READ_EVERY_US = 4000


class Tm1638Pins(Table):
    stb: Pin
    clk: Pin
    dio: Pin


class Tm1638(DigitChip, Expander):
    kind = "tm1638"
    roles = frozenset({Role.CONTACT, Role.OUTPUT})

    pins: Tm1638Pins
    lamp_brightness: float = Field(
        0.5, ge=0, le=1, description="Of its LEDs, if no field of digits is on the module."
    )

    @property
    def pin_count(self) -> int:
        return 2 * _KEYS

    @property
    def digit_count(self) -> int:
        return _DIGITS

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pins.stb, Role.OUTPUT, ("pins", "stb"), pulled_up=True)
        yield PinUse(self.pins.clk, Role.OUTPUT, ("pins", "clk"), bus_line="TM1638 clk")
        yield PinUse(self.pins.dio, Role.OUTPUT, ("pins", "dio"), bus_line="TM1638 dio")

    def objection(self, user: Part, pin: PinRef, parts: list[Part]) -> str | None:
        uses = [use for use in user.pin_uses() if use.pin == pin]
        if any(use.role.drives != (pin.number >= _KEYS) for use in uses):
            return f"`{self.name}` has its keys on pins 0 to 7, and its LEDs on 8 to 15. Move this"
        if any(use.urgent for use in uses):
            return f"`{self.name}` scans its keys too slowly for a {user.kind}. Use another pin"
        if pin.number >= _KEYS and (not isinstance(user, Led) or user.invert):
            return f"`{self.name}` can only light LEDs, and without `invert`. Use another pin"
        return None

    def attach(self, layout: Layout) -> None:
        pins = map(layout.number, (self.pins.stb, self.pins.clk, self.pins.dio))
        has_keys = bool(self.mask(layout, Role.CONTACT))
        layout.add(
            "tm1638",
            (*pins, self.first_pin(layout)),
            label=self.name,
            size=_BRIGHTNESS + 1,
            cost=Cost(
                scan=_READ_US * has_keys, write=_WRITE_US, turns=has_keys, rest=_READ_EVERY_US
            ),
        )

    def put(self, memory: dict[int, int], digit: int, character: str, mark: str) -> None:
        memory[2 * (_DIGITS - 1 - digit)] = seven_segments(character, mark)

    def dim(self, memory: dict[int, int], digits: range, brightness: float) -> None:
        memory[_BRIGHTNESS] = _SET_BY_DIGITS | round(brightness * 7)

    def lamp_painter(self, address: int, lamp: Led) -> Painter:
        own = address + 2 * (lamp.pin.number - _KEYS) + 1

        def paint(memory: bytearray, state: OutputState) -> None:
            memory[own] = lamp.level(state) > 0
            if not memory[address + _BRIGHTNESS] & _SET_BY_DIGITS:
                memory[address + _BRIGHTNESS] = round(self.lamp_brightness * 7)

        return paint

    def socket(self, number: int) -> Socket:
        name = f"S{number + 1}" if number < _KEYS else f"LED{number - _KEYS + 1}"
        return Socket(Lead(self.name, name), is_fitted=True)

    def connect(self, circuit: Circuit) -> None:
        fitted = [
            f"{circuit.lead(use.pin).name} is {control.name}."
            for control in circuit.controls
            for use in control.pin_uses()
            if use.pin.chip == self.name
        ]
        terminals, notes = [*self.signals(circuit), *powered()], self.fields_note(circuit) + fitted
        circuit.add(Component(self.name, "TM1638 LED&KEY module", terminals, notes=notes))
