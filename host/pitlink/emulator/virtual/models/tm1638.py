"""TM1638 on the LED&KEY module. A command begins as STB falls, and bytes go lowest bit first. The
chip takes a bit as CLK rises, and puts one out, through an open drain, as CLK falls.

The module has digit n from the left on GRIDn+1, and the LED above it on SEG9 of the same grid. Its
keys join K3 to KS1, KS3, KS5, KS7, KS2, KS4, KS6 and KS8, from the left."""

from ..glyphs import read_segments, window
from ..model import ChipModel
from ..nets import FLOAT, LOW, PULL_UP

_SCAN_US = 4700  # one cycle of the display, at the end of which the keys are latched
_WAIT_US = 2  # between the command to read and the first bit
_KEY_SOURCES = (1, 3, 5, 7, 2, 4, 6, 8)
_KEY_BITS = 32


class Model(ChipModel):
    def setup(self) -> None:
        pins = self.spec["pins"]
        self._stb, self._clk, self._dio = (
            self.world.wire(pins[line]) for line in ("stb", "clk", "dio")
        )
        self._stb.on_edge(self._strobe_edge)
        self._clk.on_edge(self._clock_edge)
        self.require_width(self._stb, "STB")
        self._keys = [self.world.pad(f"{self.name}.{key}") for key in range(8)]
        for key in self._keys:
            key.watchers.append(self._await_scan)

    def reset(self) -> None:
        self._ram = bytearray(self.world.random(256) for _ in range(16))
        self._control = self._latched = self._bits = self._byte = self._edge_at = 0
        self._mode: int | None = None
        self._address: int | None = None
        self._is_selected = self._is_reading = False
        self._dio.drive(self, FLOAT)
        for line in (self._stb, self._clk, self._dio):
            line.drive((self, "resistor"), PULL_UP if self.live else FLOAT)
        self._await_scan()

    def _await_scan(self) -> None:
        self.world.clock.at(self.world.clock.now + _SCAN_US, self._scan)
        self.world.clock.stir(3 * _SCAN_US)

    def _scan(self) -> None:
        """Each KS line has four bits of the answer, of which K3's is the lowest."""
        self._latched = 0
        for index, key in enumerate(self._keys):
            if key.forces & LOW:
                self._latched |= 1 << 4 * (_KEY_SOURCES[index] - 1)

    def _strobe_edge(self, level: int) -> None:
        if self._is_selected and self.world.clock.now == self._edge_at:
            self.violate("STB rose under 1 us after the clock")
        self._is_selected = self.live and not level
        self._is_reading, self._bits, self._address = False, 0, None
        self._dio.drive(self, FLOAT)

    def _clock_edge(self, level: int) -> None:
        if not self._is_selected:
            return
        now = self.world.clock.now
        since, self._edge_at = now - self._edge_at, now
        if since < 1:
            self.violate("the clock is faster than 1 MHz")
        if self._is_reading:
            if not level:
                self._put_bit(since)
        elif level:
            self._byte = self._byte >> 1 | (self._dio.level or 0) << 7
            self._bits = (self._bits + 1) % 8
            if not self._bits:
                self._take(self._byte)

    def _put_bit(self, since_us: int) -> None:
        if not self._bits and since_us < _WAIT_US:
            self.violate("the keys were read under 2 us after the command")
        if self._bits == _KEY_BITS:
            self.violate("at most four bytes of keys may be read")
        self._dio.drive(self, FLOAT if self._latched >> self._bits & 1 else LOW)
        self._bits += 1

    def _take(self, byte: int) -> None:
        before = (bytes(self._ram), self._control)
        if self._address is not None:
            if self._mode is not None and not self._mode & 2:
                self._ram[self._address] = byte
                self._address = (self._address + (0 if self._mode & 4 else 1)) % 16
        elif byte >> 6 == 1:
            self._mode = byte
            self._is_reading = bool(byte & 2)
            if byte & 8:
                self.violate("it was put in its test mode")
        elif byte >> 6 == 2:
            self._control = byte & 15
        elif byte >> 6 == 3:
            self._address = byte & 15
        if before != (bytes(self._ram), self._control):
            self.changed()

    def _lit(self, address: int) -> int:
        return self._ram[address] if self._control & 8 else 0

    def cells(self, first: int = 0, count: int = 8, mirrored: bool = False) -> list[str]:
        cells = [read_segments(self._lit(2 * grid)) for grid in range(8)]
        return window(cells[::-1] if mirrored else cells, first, count)

    def lamp(self, pin: int) -> bool:
        return bool(self._lit(2 * (pin - 8) + 1) & 1)

    def show(self) -> dict[str, object]:
        return {"text": "".join(reversed(self.cells())), "intensity": [self._control & 7]}
