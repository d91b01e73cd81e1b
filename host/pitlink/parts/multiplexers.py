"""4067 and 4051: one of the board's pins, switched to each of sixteen or eight channels in turn."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple

from pydantic import Field

from pitlink.parts.base import Chip, Key, Part, Table
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Lead,
    Rail,
    Socket,
    Terminal,
    resistor,
)
from pitlink.parts.expander import Expander
from pitlink.parts.layout import ADC_US, Cost, Layout
from pitlink.parts.pins import Pin, PinRef, PinUse, Role

_SETTLE_US = 25
_ANALOGS_A_SLICE = 4


class _Legs(NamedTuple):
    channels: tuple[int, ...]
    select: tuple[int, ...]
    signal: int
    supply: int
    grounded: Mapping[str, int]


class MultiplexerPins(Table):
    select: tuple[Pin, ...] = Field(description="S0 upwards. Multiplexers may share them.")
    signal: Pin = Field(description="The common pin: SIG, COM or Z.")


class Multiplexer(Expander):
    roles = frozenset({Role.CONTACT, Role.ANALOG})
    select_lines: ClassVar[int]
    legs: ClassVar[_Legs]

    pins: MultiplexerPins
    analog: bool = Field(False, description="It carries levers and ladders, rather than contacts.")
    external_pullup: bool = Field(False, description="The signal pin has a resistor to 3.3 V.")

    @property
    def pin_count(self) -> int:
        return 1 << self.select_lines

    @property
    def _role(self) -> Role:
        return Role.ANALOG if self.analog else Role.CONTACT

    def pin_uses(self) -> Iterator[PinUse]:
        for index, pin in enumerate(self.pins.select):
            yield PinUse(pin, Role.OUTPUT, ("pins", "select", index), bus_line=f"select {index}")
        key = ("pins", "signal")
        yield PinUse(self.pins.signal, self._role, key, pulled_up=self.external_pullup)

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if len(self.pins.select) != self.select_lines:
            yield (
                ("pins", "select"),
                f"a {self.kind} has {self.select_lines} select pins. List each",
            )
        if self.analog and self.external_pullup:
            yield ("external_pullup",), "a pull-up would bend every analog reading. Remove it"

    def objection(self, user: Part, pin: PinRef, parts: list[Part]) -> str | None:
        if all(use.role is self._role for use in user.pin_uses() if use.pin == pin):
            return None
        return (
            f"`{self.name}` carries either contacts or, with `analog = true`, voltages. "
            "Change that, or use a second multiplexer on the same select pins"
        )

    def attach(self, layout: Layout) -> None:
        wires = (self.pins.signal.number, self.select_lines, *(p.number for p in self.pins.select))
        pins = sorted(layout.number(use.pin) for use in layout.uses[self.name])
        size = _ANALOGS_A_SLICE if self.analog else self.pin_count
        for group in (pins[at : at + size] for at in range(0, len(pins), size)):
            layout.add(
                "multiplexer",
                (self.analog, *wires, *group),
                label=self.name,
                cost=Cost(scan=(_SETTLE_US + ADC_US) * len(group), units=3 * len(group))
                if self.analog
                else self.read_cost(layout, _SETTLE_US * len(group), units=1 + len(group)),
            )

    def socket(self, number: int) -> Socket:
        return Socket(Lead(self.name, f"channel {number}", self.legs.channels[number]))

    def connect(self, circuit: Circuit) -> None:
        legs, signal = self.legs, circuit.lead(self.pins.signal)
        terminals = [
            *(
                Terminal(f"S{index}", circuit.lead(pin), legs.select[index])
                for index, pin in enumerate(self.pins.select)
            ),
            Terminal("SIG, COM or Z", signal, legs.signal),
            Terminal("VCC", Rail.LOGIC, legs.supply),
            *(Terminal(name, Rail.GROUND, leg) for name, leg in legs.grounded.items()),
        ]
        circuit.add(Component(self.name, f"74HC{self.kind}", terminals))
        if self.external_pullup:
            circuit.pull_up(signal, resistor("4.7 kΩ"))


class Mux4067(Multiplexer):
    kind = "4067"
    select_lines = 4
    legs = _Legs(
        (*range(9, 1, -1), *range(23, 15, -1)), (10, 11, 14, 13), 1, 24, {"GND": 12, "E": 15}
    )


class Mux4051(Multiplexer):
    kind = "4051"
    select_lines = 3
    legs = _Legs((13, 14, 15, 12, 1, 5, 2, 4), (11, 10, 9), 3, 16, {"GND": 8, "VEE": 7, "E": 6})
