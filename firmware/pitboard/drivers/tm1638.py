"""A TM1638 on an LED&KEY module. Parameters: stb, clk, dio, and its first pin's number.

Memory: its sixteen bytes of display RAM, then a brightness from 0 to 7."""

from machine import Pin, SoftSPI

from pitboard.clock import pause_us
from pitboard.driver import Driver
from pitwire import TICKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_RAM = 16
_READ_KEYS = 0x42
_FIXED_ADDRESS = 0x44
_ADDRESS = 0xC0
_OFF = 0x80
_ON = 0x88
_READ_EVERY_US = 4000  # the chip itself looks at its keys every 4.7 ms
_FIRST_SCAN_US = 15_000
_RISE_US = 10  # for the pull-up to charge DIO, once the chip has let go of it
# The chip sends and takes the lowest bit first, and SoftSPI the highest.
_MIRRORED_NIBBLES = b"\x00\x08\x04\x0c\x02\x0a\x06\x0e\x01\x09\x05\x0d\x03\x0b\x07\x0f"
_LEFT_KEY, _RIGHT_KEY = 0x80, 0x08  # as SoftSPI reads them, in each of the four bytes


def _mirrored(byte: int) -> int:
    return _MIRRORED_NIBBLES[byte & 15] << 4 | _MIRRORED_NIBBLES[byte >> 4]


class Device(Driver):
    refreshes = True

    def attach(self, *params: int) -> None:
        stb, clk, dio, first_pin = params
        pins = self.board.pins
        (self._bank,) = pins.provide(self, first_pin, 16)
        self._strobe = pins.timed_output(stb, 1).drive
        self._data = pins.pulled_up(dio)
        # A half period of 3 µs lets the module's 10 kΩ charge its 100 pF and a cable.
        self._spi = SoftSPI(
            baudrate=170_000,
            polarity=1,
            phase=1,
            sck=pins.gpio_output(clk, 1),
            mosi=self._data,
            miso=self._data,
        )
        self._byte = bytearray(1)
        self._answer = bytearray(4)
        self._read_at = 0

    def prepare(self) -> None:
        self.scans = self._bank.contacts != 0

    def setup(self) -> "Iterator[int]":
        self._read_keys()
        # The RAM holds noise at power-up, and writing the brightness turns the display on.
        for offset in range(self.size):
            yield 0
            self.write(offset)
        # Until its first scan the chip reports no key, so one that is held would seem pressed next.
        yield _FIRST_SCAN_US

    def scan(self, now: int) -> None:
        if now - self._read_at & TICKS >= _READ_EVERY_US:
            self._read_at = now
            self._bank.feed(self._read_keys(), now)

    def write(self, offset: int) -> int:
        if offset == _RAM:
            self._begin(_ON | self.memory[offset] & 7)
        else:
            self._begin(_FIXED_ADDRESS)
            self._begin(_ADDRESS | offset)
            self._send(self.memory[offset])
        self._strobe(1)
        return 1

    def refresh(self) -> None:
        if not self.scans:
            self._read_keys()  # a write gets no answer, so only this shows that the chip is there
        self.refresh_cell()

    def stop(self) -> None:
        self._begin(_OFF)
        self._strobe(1)

    def _read_keys(self) -> int:
        """A bit for each key that is down. With no module, the pull-up makes every bit a 1,
        including those that belong to no key. A module that has lost its supply holds DIO low."""
        self._begin(_READ_KEYS)
        self._data.init(Pin.IN, Pin.PULL_UP)
        answer = self._answer
        self._spi.readinto(answer, 0xFF)
        self._strobe(1)
        self.board.tick()
        keys = strays = 0
        for index in range(4):
            byte = answer[index]
            strays |= byte & ~(_LEFT_KEY | _RIGHT_KEY)
            keys |= (byte >> 7 | (byte & _RIGHT_KEY) << 1) << index
        pause_us(_RISE_US)
        if strays or not self._data.value():
            raise OSError("no answer")
        return keys

    def _begin(self, command: int) -> None:
        self._strobe(1)  # this ends the last command, or one that a Ctrl-C has cut short
        self._data.init(Pin.OUT)
        self._strobe(0)
        self._send(command)

    def _send(self, byte: int) -> None:
        self._byte[0] = _mirrored(byte)
        self._spi.write(self._byte)
        self.board.tick()
