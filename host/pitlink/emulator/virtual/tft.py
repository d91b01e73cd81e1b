"""What the controllers of colour screens share: the MIPI commands, on four-wire SPI.

The memory is kept in the order of its addresses. `emulator/screen_reading.py` puts it on the glass.
"""

from .shifter import Shifter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ARGUMENTS = {0x2A: 4, 0x2B: 4, 0x36: 1, 0x3A: 1, 0xB6: 2}
_EXCHANGED = 0x20
_NOISE = b"\x6b\x4d\xd2\x97" * 240


class Tft(Shifter):
    start_up_us = 5000
    columns, rows = 240, 320
    fastest_hz = 40_000_000
    # These describe the glass that is usually sold with the controller.
    glass_inverts = glass_is_bgr = glass_is_mirrored = False

    def setup(self) -> None:
        pins, wire = self.spec["pins"], self.world.wire
        self._ram = bytearray(2 * self.columns * self.rows)
        self._dc = wire(pins["dc"])
        self._cs, self._rst, self._light = (
            wire(pins[it]) if pins[it] else None for it in ("cs", "reset", "backlight")
        )
        self.listen(pins["clk"], pins["din"])
        if self._cs:
            self._cs.on_edge(self._drop_bits)
        if self._rst:
            self._rst.on_edge(lambda level: self._restart())
        self.pixels_written = 0

    def reset(self) -> None:
        self._is_awake = False
        self._restart()
        self._scramble()

    def _restart(self) -> None:
        self._may_wake_at = self.world.clock.now + 120_000 * self._is_awake
        self._is_awake = self._is_on = self._is_inverted = self._scans_backwards = False
        self._order, self._is_16_bit = 0, False
        self._window = [0, self.columns - 1, 0, self.rows - 1]
        self._command, self._arguments, self._half = 0, bytearray(), b""
        self._bits = self._count = 0
        self._seen: set[int] = set()
        self.busy(5000, "resetting")

    def _scramble(self) -> None:
        for at in range(0, len(self._ram), len(_NOISE)):
            self._ram[at : at + len(_NOISE)] = _NOISE

    def _drop_bits(self, level: int) -> None:
        self._bits = self._count = 0

    def _is_listening(self) -> bool:
        return not ((self._cs and self._cs.level != 0) or (self._rst and self._rst.level == 0))

    def shift(self, bits: int, count: int) -> int:
        if self._is_listening():
            self._bits, self._count = self._bits << count | bits, self._count + count
            if self._count >= 8:
                self._count -= 8
                self.shift_block(bytes((self._bits >> self._count & 0xFF,)), 1)
                self._bits &= 0x7F
        return 0

    def shift_block(self, data: bytes, idle_level: int) -> None:
        if not self._cs and not idle_level:
            self.violate("with no CS pin, it needs a clock that rests high")
        if not (self._is_listening() and self.ready_for("a byte")):
            return
        if not self._dc.level:
            for byte in data:
                self._begin(byte)
        elif self._command == 0x2C:
            self._store(data)
        elif self._command in _ARGUMENTS and len(self._arguments) < _ARGUMENTS[self._command]:
            self._arguments += data
            if len(self._arguments) >= _ARGUMENTS[self._command]:
                self._set(self._command, self._arguments)

    def _begin(self, command: int) -> None:
        self._command, self._arguments, self._half = command, bytearray(), b""
        self._seen.add(command)
        if command == 0x01:
            self._restart()
        elif command == 0x11 and not self._is_awake:
            if self.world.clock.now < self._may_wake_at:
                self.violate("it was woken within 120 ms of a reset")
            self._is_awake = True
            self.busy(5000, "waking")
        elif command == 0x10:
            self._is_awake = False
        elif command in (0x20, 0x21):
            self._is_inverted = command == 0x21
        elif command in (0x28, 0x29):
            self._is_on = command == 0x29
            self.changed()
        elif command == 0x2C:
            self._x, self._y = self._window[0], self._window[2]

    def _set(self, command: int, data: bytearray) -> None:
        if command in (0x2A, 0x2B):
            at = 2 * (command - 0x2A)
            self._window[at : at + 2] = [data[0] << 8 | data[1], data[2] << 8 | data[3]]
        elif command == 0x3A:
            self._is_16_bit = data[0] & 7 == 5
        elif command == 0xB6:
            self._scans_backwards = bool(data[1] & 0x20)
        else:
            if (data[0] ^ self._order) & 0xE0:  # What it held no longer lies as it was meant to.
                self._scramble()
            self._order = data[0]

    def _extent(self) -> tuple[int, int]:
        return (self.rows, self.columns) if self._order & _EXCHANGED else (self.columns, self.rows)

    def _store(self, data: bytes) -> None:
        left, right, top, bottom = self._window
        width, height = self._extent()
        if not self._is_16_bit or not (left <= right < width and top <= bottom < height):
            return  # The chip ignores an address that it lacks. Other formats are not modelled.
        data = self._half + data
        whole, self._half = len(data) & ~1, data[len(data) & ~1 :]
        self.pixels_written += whole // 2
        at = 0
        while at < whole:
            count = min(whole - at, 2 * (right + 1 - self._x))
            start = 2 * (self._y * width + self._x)
            self._ram[start : start + count] = data[at : at + count]
            at += count
            self._x += count // 2
            if self._x > right:
                self._x, self._y = left, self._y + 1 if self._y < bottom else top
        self.changed()

    def is_tuned(self) -> bool:
        """Whether it has been given the settings without which its glass shows nothing."""
        return True

    def mirrors(self) -> bool:
        return self.glass_is_mirrored

    def show(self) -> dict[str, object]:
        light = self._light
        share = 1 if not light else light.pwm[1] / 65535 if light.pwm else light.level or 0
        return {
            "on": self.live and self._is_awake and self._is_on and self.is_tuned(),
            "backlight": round(share, 2),
            "pixels_written": self.pixels_written,
        }

    def layout(self) -> dict[str, object]:
        """How the memory lies on the glass. The module is the one that the board file describes."""
        spec = self.spec
        return self.show() | {
            "extent": self._extent(),
            "exchanged": bool(self._order & _EXCHANGED),
            "flips_columns": bool(self._order & 0x40) != self.mirrors(),
            "flips_rows": bool(self._order & 0x80),
            "inverts": self._is_inverted != (self.glass_inverts != spec["invert"]),
            "swaps_colors": bool(self._order & 8) != (self.glass_is_bgr != spec["swap_colors"]),
        }

    def memory(self) -> "Iterator[str]":
        """In small pieces, since the models share their heap with the firmware."""
        for at in range(0, len(self._ram), 3840):
            yield self._ram[at : at + 3840].hex()
