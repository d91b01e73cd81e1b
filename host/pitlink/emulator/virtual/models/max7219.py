"""MAX7219, chained: a 16-bit shift register in each, latched as LOAD rises."""

from ..glyphs import read_segments
from ..shifter import Shifter

_DECODE, _INTENSITY, _SCAN_LIMIT, _RUNNING, _TEST = 9, 10, 11, 12, 15
_CODE_B = "0123456789-EHLP "


class Model(Shifter):
    def setup(self) -> None:
        pins = self.spec["pins"]
        self.listen(pins["clk"], pins["din"])
        self.world.wire(pins["cs"]).on_edge(self._load_edge)
        self.require_width(self.world.wire(pins["cs"]), "LOAD")

    def reset(self) -> None:
        self._words = [0] * self.spec["chain"]
        self._modules = [bytearray(16) for _ in self._words]
        for registers in self._modules:
            # Only the control registers are cleared at power-on.
            registers[1:9] = bytes(self.world.random(256) for _ in range(8))

    def shift(self, bits: int, count: int) -> int:
        """It shifts whatever the level of LOAD, unlike the MAX7221."""
        words = self._words
        for module in range(len(words)):
            bits |= words[module] << count
            words[module] = bits & 0xFFFF
            bits >>= 16
        return bits

    def _load_edge(self, level: int) -> None:
        if not (level and self.live):
            return
        changed = False
        for module, word in enumerate(self._words):
            register, value = word >> 8 & 15, word & 0xFF
            if register and self._modules[module][register] != value:
                self._modules[module][register] = value
                changed = True
        if changed:
            self.changed()

    def cells(self, first: int, count: int, mirrored: bool = False) -> list[str]:
        """Only those asked for, since a long chain's list may not fit beside the firmware."""
        return [
            self._cell(self._modules[at // 8], 7 - at % 8 if mirrored else at % 8)
            for at in range(first, first + count)
        ]

    def lamp(self, pin: int) -> bool:
        """Whether the LED between a digit's line and a segment's line is lit."""
        registers, digit = self._modules[pin // 64], pin // 8 % 8
        is_scanned = registers[_RUNNING] & 1 and digit <= registers[_SCAN_LIMIT] & 7
        return bool(registers[_TEST] & 1 or (is_scanned and registers[1 + digit] >> pin % 8 & 1))

    def _cell(self, registers: bytearray, digit: int) -> str:
        if registers[_TEST] & 1:
            return "8."
        if not registers[_RUNNING] & 1 or digit > registers[_SCAN_LIMIT] & 7:
            return " "
        data = registers[1 + digit]
        if registers[_DECODE] >> digit & 1:
            return _CODE_B[data & 15] + ("." if data & 0x80 else "")
        # The register holds segment a in bit 6, down to g in bit 0.
        return read_segments(data & 0x80 | sum((data >> 6 - bit & 1) << bit for bit in range(7)))

    def show(self) -> dict[str, object]:
        return {
            "text": "".join(reversed(self.cells(0, 8 * len(self._modules)))),
            "intensity": [registers[_INTENSITY] & 15 for registers in self._modules],
        }
