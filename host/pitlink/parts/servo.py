"""A needle on a hobby servo."""

from collections.abc import Iterator, Mapping

from pydantic import Field

from pitlink.contract.board import OutputState
from pitlink.parts.base import Chip, Key
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Rail,
    Terminal,
)
from pitlink.parts.gauge import Gauge
from pitlink.parts.layout import Cost, Layout
from pitlink.parts.pins import Pin, PinUse, Role

# Narrow, since a servo that is driven into its own stop, or the instrument's, strips its gears.
_UNCALIBRATED_US = (1300, 1700)
_MOST_TRIM_US = 200


class Servo(Gauge):
    kind = "servo"

    pin: Pin
    speed: int = Field(
        2000, ge=50, le=20_000, description="The most that the pulse changes, in µs a second."
    )

    @property
    def degrees(self) -> float:
        return self.sweep or 180

    @property
    def limits(self) -> tuple[int, int]:
        return 500, 2500

    @property
    def plain_ends(self) -> tuple[float, float]:
        return _UNCALIBRATED_US[::-1] if self.reverse else _UNCALIBRATED_US

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pin, Role.PWM, ("pin",))

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        yield from super().faults(chips)
        if self.reverse and self.calibration:
            yield ("reverse",), "`calibration` already says which way it turns. Remove `reverse`"
        if abs(self.trim) > _MOST_TRIM_US:
            yield ("trim",), f"a servo takes at most {_MOST_TRIM_US} µs. Use `calibration`"

    def attach(self, layout: Layout) -> None:
        params = (layout.number(self.pin), self.speed, self.smooth_ms)
        address = layout.add("servo", params, label=self.name, size=2, cost=Cost(scan=10))

        def paint(memory: bytearray, state: OutputState) -> None:
            memory[address : address + 2] = self.position(state).to_bytes(2)

        layout.painters[self.name] = paint

    def connect(self, circuit: Circuit) -> None:
        terminals = [
            Terminal("signal (orange)", circuit.lead(self.pin)),
            Terminal("+ (red)", Rail.FIVE),
            Terminal("- (brown)", Rail.GROUND),
        ]
        circuit.add(Component(self.name, "servo", terminals, milliamps=500, is_motor=True))
