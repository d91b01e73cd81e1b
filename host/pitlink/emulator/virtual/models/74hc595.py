"""A chain of 74HC595s. Both registers hold noise at power-on, and only OE can hide it."""

from ..nets import FLOAT, HIGH, LOW, PULL_UP
from ..shifter import Shifter


class Model(Shifter):
    def setup(self) -> None:
        pins, count = self.spec["pins"], 8 * self.spec["chain"]
        self._pads = [self.world.pad(f"{self.name}.{pin}") for pin in range(count)]
        self._disable = self.world.wire(pins["oe"]) if pins["oe"] else None
        if self._disable:
            self._disable.drive("resistor", PULL_UP)
            self._disable.watchers.append(self._present)
        self.world.wire(pins["latch"]).on_edge(self._latch_edge)
        self.require_width(self.world.wire(pins["latch"]), "the latch")
        self.listen(pins["clk"], pins["din"])

    def reset(self) -> None:
        self._stages = [self.world.random(2) for _ in self._pads]
        self._latch_edge(1)

    def shift(self, bits: int, count: int) -> int:
        arrived = [bits >> bit & 1 for bit in range(count)]
        self._stages = arrived + self._stages[:-count]
        return 0

    def _latch_edge(self, level: int) -> None:
        if level:
            self._stored = self._stages
            self._present()

    def _present(self) -> None:
        enabled = self.live and not (self._disable and self._disable.level)
        for pin, pad in enumerate(self._pads):
            pad.drive(self, (HIGH if self._stored[pin] else LOW) if enabled else FLOAT)

    def show(self) -> list[int | None]:
        return [pad.level for pad in self._pads]
