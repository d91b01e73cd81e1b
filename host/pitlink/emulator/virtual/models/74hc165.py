"""A chain of 74HC165s, with a resistor from each input to the supply. H comes out first."""

from ..nets import FLOAT, HIGH, LOW, PULL_UP
from ..shifter import Shifter


class Model(Shifter):
    def setup(self) -> None:
        pins, count = self.spec["pins"], 8 * self.spec["chain"]
        self._pads = [self.world.pad(f"{self.name}.{pin}") for pin in range(count)]
        for pad in self._pads:
            pad.drive("resistor", PULL_UP)
        self._out = self.world.wire(pins["data"])
        self._load = self.world.wire(pins["load"])
        self._load.on_edge(self._load_edge)
        self.require_width(self._load, "the load line")
        self.listen(pins["clk"], None, pins["data"])

    def reset(self) -> None:
        self._stages = [self.world.random(2) for _ in self._pads]  # the last is at the output
        self._present()

    def _load_edge(self, level: int) -> None:
        self._stages = [self._pads[pin ^ 7].level or 0 for pin in range(len(self._pads))][::-1]
        self._present()

    def shift(self, bits: int, count: int) -> int:
        out = 0
        for _ in range(count):
            out = out << 1 | self._stages[-1]
            if self._load.level:
                self._stages.pop()
                self._stages.insert(0, 0 if self.spec["ser_grounded"] else 1)
        self._present()
        return out

    def _present(self) -> None:
        self._out.drive(self, (HIGH if self._stages[-1] else LOW) if self.live else FLOAT)

    def show(self) -> list[int | None]:
        return [pad.level for pad in self._pads]
