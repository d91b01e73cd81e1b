"""A vibration motor, which runs only while the sim sends fresh data."""

from collections.abc import Iterator, Mapping

from pydantic import Field

from pitlink.contract.board import OutputState
from pitlink.contract.values import interpolate
from pitlink.parts.base import Chip, Key
from pitlink.parts.circuit import (
    PULL,
    Circuit,
    Component,
    Lead,
    Passive,
    Rail,
    Symbol,
    Terminal,
)
from pitlink.parts.gauge import Scaled, finite
from pitlink.parts.layout import Cost, Layout
from pitlink.parts.pins import Pin, PinUse, Role


class Shaker(Scaled):
    kind = "shaker"

    pin: Pin
    weakest: float = Field(
        0, ge=0, le=1, description="The share of full power just above the lowest reading."
    )
    strongest: float = Field(
        1, gt=0, le=1, description="The share of full power at the highest reading."
    )

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pin, Role.PWM, ("pin",))

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        yield from super().faults(chips)
        if self.pin.chip:
            yield ("pin",), "an expander would keep it running if the board failed. Use a GPIO"
        if self.weakest > self.strongest:
            yield ("weakest",), "it is above `strongest`. Lower it"

    def power(self, state: OutputState) -> float:
        """From 0 to 1."""
        reading = finite(state)
        low, high = self.range
        if reading is None or reading <= low:
            return 0.0
        return interpolate([(low, self.weakest), (high, self.strongest)], reading)

    def attach(self, layout: Layout) -> None:
        address = layout.add(
            "shaker", (self.pin.number,), label=self.name, size=1, cost=Cost(scan=10), leased=True
        )

        def paint(memory: bytearray, state: OutputState) -> None:
            memory[address] = round(self.power(state) * 255)

        layout.painters[self.name] = paint

    def connect(self, circuit: Circuit) -> None:
        gate, drain = circuit.lead(self.pin), Lead(f"{self.name}'s MOSFET", "drain")
        terminals = [Terminal("gate", gate), Terminal("source", Rail.GROUND)]
        notes = ["It must be fully on with 3.3 V at its gate."]
        circuit.add(Component(drain.owner, "N-channel MOSFET", terminals, notes=notes))
        circuit.bridge(gate, PULL, Rail.GROUND, "pull-down")
        terminals = [Terminal("-", drain), Terminal("+", Rail.FIVE)]
        notes = ["A large motor takes more current than is allowed for here."]
        motor = Component(
            self.name, "vibration motor", terminals, notes=notes, milliamps=500, is_motor=True
        )
        circuit.add(motor)
        circuit.bridge(drain, Passive(Symbol.DIODE, "1N5819"), Rail.FIVE, "across the motor")
