"""`machine.SPI`, `machine.SoftSPI` and `machine.bitstream`. Each blocks for its bit time."""

from ..heap import exempt
from ..nets import HIGH, LOW
from ..processor import IN, OUT, Gpio, Processor
from .base import Peripheral
from .pin import Pin, claim, gpio_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_UNDELAYED_HZ = 20_000_000  # Nothing but the speed of the processor then holds SoftSPI back.
_NATIVE_PINS = {1: (14, 13), 2: (18, 23)}
_FASTEST_ROUTED_HZ = 26_666_667


class _SpiController(Peripheral):
    MSB, LSB = 0, 1
    _call_us = 15

    def _start(
        self,
        hertz: int,
        *,
        sck: Pin,
        mosi: Pin | None,
        miso: Pin | None,
        polarity: int = 0,
        phase: int = 0,
        bits: int = 8,
        firstbit: int = 0,
    ) -> None:
        cpu = self._cpu
        cpu.call(100)
        if bits != 8 or firstbit != self.MSB:
            raise ValueError("only 8 bits, MSB first, are modelled")
        self._hertz, self._polarity, self._phase = hertz, polarity, phase
        gpio_of(cpu, sck).write(polarity)
        self._sck = claim(cpu, sck, OUT)
        self._mosi = None if mosi is None else claim(cpu, mosi, OUT)
        self._miso = None if miso is None else claim(cpu, miso, IN)

    def _put(self, gpio: Gpio | None, level: int) -> None:
        if gpio:
            gpio.write(level)

    def _drives(self, gpio: Gpio) -> bool:
        return gpio.mode == OUT and not gpio.unit

    def _drives_unwatched(self, gpio: Gpio) -> bool:
        return self._drives(gpio) and not any(net.watchers for net in gpio.net.group)

    def write(self, data: bytes) -> None:
        self.write_readinto(data, None)

    def readinto(self, buffer: bytearray, write: int = 0) -> None:
        for index in range(len(buffer)):
            buffer[index] = write
        self.write_readinto(buffer, buffer)

    def read(self, count: int, write: int = 0) -> bytes:
        buffer = bytearray(count)
        self.readinto(buffer, write)
        return bytes(buffer)

    def write_readinto(self, data: bytes | bytearray, buffer: bytearray | None) -> None:
        self._cpu.call(self._call_us)
        with exempt:
            group = self._sck.net.group
            taps = [tap for net in group for tap in net.taps]
            for tap in taps:
                if tap.live and self._hertz > tap.fastest_hz:
                    tap.violate(f"the clock is {self._hertz} Hz, and it allows {tap.fastest_hz}")
            # Edge by edge is exact but slow, so whole bytes go where nobody could tell.
            plain = (
                self._polarity == self._phase
                and self._drives(self._sck)
                and self._sck.net.level == self._polarity
                and (not self._mosi or self._drives_unwatched(self._mosi))
                and len(taps) == sum(len(net.watchers) for net in group)
            )
            if plain and buffer is None and all(hasattr(tap, "shift_block") for tap in taps):
                self._by_block(bytes(data), taps)
                return
            data = bytes(data)  # An array of words goes out as the bytes that it is stored in.
            for index in range(len(data)):
                byte = self._by_byte(data[index], taps) if plain else self._by_edge(data[index])
                if buffer is not None:
                    buffer[index] = byte

    def _by_block(self, data: bytes, taps: "list[Any]") -> None:
        self._cpu.clock.spend(-(-len(data) * 8000 // (self._hertz // 1000)))
        for tap in taps:
            if tap.live:
                fed = self._mosi and tap.data_in in self._mosi.net.group
                tap.shift_block(data if fed else bytes(len(data)), self._polarity)

    def _by_byte(self, byte: int, taps: "list[Any]") -> int:
        self._cpu.clock.spend(-(-8_000_000 // self._hertz))
        self._put(self._mosi, byte & 1)
        answer = 0xFF * self._miso.read() if self._miso else 0
        for tap in taps:
            if tap.live:
                fed = self._mosi and tap.data_in in self._mosi.net.group
                held = 0xFF if tap.data_in and tap.data_in.level else 0
                out = tap.shift(byte if fed else held, 8)
                if self._miso and tap.data_out in self._miso.net.group:
                    answer = out
        return answer

    def _by_edge(self, byte: int) -> int:
        answer, half = 0, 500_000 // self._hertz
        for bit in range(7, -1, -1):
            if self._phase:
                self._put(self._sck, 1 - self._polarity)
            self._put(self._mosi, byte >> bit & 1)
            self._cpu.clock.spend(half)
            answer = answer << 1 | (self._miso.read() if self._miso else 0)
            self._put(self._sck, self._polarity ^ self._phase ^ 1)
            self._cpu.clock.spend(half)
            self._put(self._sck, self._polarity)
        self._cpu.clock.spend(-(-8_000_000 // self._hertz) - 16 * half)
        return answer

    def deinit(self) -> None:
        self._cpu.call(50)


class SoftSPI(_SpiController):
    """It works its pins as the program would, so reconfiguring one of them breaks it."""

    def __init__(self, baudrate: int = 500_000, **settings: "Any") -> None:
        if any(settings.get(line) is None for line in ("sck", "mosi", "miso")):
            raise ValueError("must specify all of sck/mosi/miso")
        # Below a 200th of the processor's clock, each half of a bit is whole microseconds.
        slowed = 500_000 // -(-500_000 // baudrate)
        self._start(_UNDELAYED_HZ if baudrate >= self._cpu.hertz // 200 else slowed, **settings)


class SPI(_SpiController):
    """All three pins must be named, if only as None: a real one would claim its defaults."""

    _call_us = 40

    def __init__(self, id: int, baudrate: int = 500_000, **settings: "Any") -> None:
        if not 1 <= id <= self._cpu.variant.buses:
            raise ValueError(f"SPI({id}) doesn't exist")
        self._start(baudrate, **settings)
        for gpio in (self._sck, self._mosi):
            if gpio:
                gpio.unit = self
        lines = self._sck.number, self._mosi and self._mosi.number
        is_routed = self._cpu.name == "esp32" and lines != _NATIVE_PINS[id]
        if is_routed and baudrate > _FASTEST_ROUTED_HZ:
            self._cpu.world.violate(f"SPI({id}) cannot reach {baudrate} Hz through the pin matrix")

    def _put(self, gpio: Gpio | None, level: int) -> None:
        if gpio and gpio.unit is self:
            gpio.put(HIGH if level else LOW)

    def _drives(self, gpio: Gpio) -> bool:
        return gpio.unit is self


def bitstream(cpu: Processor, pin: Pin, timing: tuple[int, ...], data: bytes) -> None:
    """Each tap on the pin gets `bitstream(timing, data)` as the first bit starts."""
    cpu.call(50)
    with exempt:
        gpio = gpio_of(cpu, pin)
        if gpio.mode == OUT:
            for tap in [tap for net in gpio.net.group for tap in net.taps if tap.live]:
                tap.bitstream(timing, bytes(data))
        cpu.clock.spend(len(data) * 8 * (timing[0] + timing[1]) // 1000)
