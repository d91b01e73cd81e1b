"""TM1637: like I2C, but with no address and the lowest bit first. Its module is of the slow kind,
with 10 kΩ and 10 nF on the data line."""

from ..glyphs import read_segments, window
from ..model import ChipModel
from ..nets import FLOAT, HIGH, LOW, PULL_UP

_RISE_US = 100


class Model(ChipModel):
    def setup(self) -> None:
        self._clk = self.world.wire(self.spec["pins"]["clk"])
        self._dio = self.world.wire(self.spec["pins"]["dio"])
        for line in (self._clk, self._dio):
            line.drive("resistor", PULL_UP)
        self._clk.on_edge(self._clock_edge)
        self._dio.watchers.append(self._data_driven)
        self._data = 1
        self._risen_at = self._data_at = self._clock_at = -1

    def reset(self) -> None:
        self._grids = bytearray(self.world.random(256) for _ in range(6))
        self._control = self._clocks = self._byte = self._edge_at = 0
        self._step: int | None = None
        self._address: int | None = None
        self._started = False
        self._dio.drive(self, FLOAT)

    def _data_driven(self) -> None:
        clock = self.world.clock
        self._risen_at = clock.now + _RISE_US
        if self._dio.forces & (LOW | HIGH):
            self._sense(self._dio.level or 0)
        elif not self._data:
            clock.at(self._risen_at, self._rise)

    def _rise(self) -> None:
        if self.world.clock.now >= self._risen_at:
            self._sense(self._dio.level or 0)

    def _sense(self, level: int) -> None:
        if level != self._data:
            self._data_at = self.world.clock.now
        if level != self._data and self.live and self._clk.level:
            if self._data_at == self._clock_at:
                self.violate("a start or a stop came under 1 us after the clock rose")
            self._started, self._clocks, self._address = not level, 0, None
        self._data = level

    def _clock_edge(self, level: int) -> None:
        self._clock_at = self.world.clock.now
        if not self._started:
            return
        if self._clock_at == self._data_at:
            self.violate("the clock moved under 1 us after the data")
        if self.world.clock.now - self._edge_at < 2:
            self.violate("the clock is faster than 250 kHz")
        self._edge_at = self.world.clock.now
        if level:
            self._clocks += 1
            self._byte = self._byte >> 1 | self._data << 7
        elif self._clocks == 8:
            self._take(self._byte)
            self._dio.drive(self, LOW)
        elif self._clocks == 9:
            self._clocks = 0
            self._dio.drive(self, FLOAT)

    def _take(self, byte: int) -> None:
        before = (bytes(self._grids), self._control)
        if self._address is not None:
            if self._step is None or self._address > 5:
                self.violate("data needs a data command first, and an address up to 5")
                return
            self._grids[self._address] = byte
            self._address += self._step
        elif byte >> 6 == 1:
            self._step = 0 if byte & 4 else 1
        elif byte >> 6 == 2:
            self._control = byte & 15
        elif byte >> 6 == 3:
            self._address = byte & 7
        if before != (bytes(self._grids), self._control):
            self.changed()

    def cells(self, first: int = 0, count: int = 6, mirrored: bool = False) -> list[str]:
        from_left = [2, 1, 0, 5, 4, 3] if self.spec["digits"] == 6 else [0, 1, 2, 3]
        from_left = from_left[::-1] if mirrored else from_left
        cells = [read_segments(self._grids[at] if self._control & 8 else 0) for at in from_left]
        if self.spec["colon"]:
            cells = [cell.replace(".", ":" if at == 1 else "") for at, cell in enumerate(cells)]
        return window(cells, first, count)

    def show(self) -> dict[str, object]:
        return {"text": "".join(reversed(self.cells())), "intensity": [self._control & 7]}
