"""PCF8574 or PCF8575. Parameters: the bus's, its first pin's number, how many ports it has, and a
bit for each output. Memory, if it has outputs: each port's levels."""

from pitboard.i2c import I2cDriver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


class Device(I2cDriver):
    def attach_chip(self, *params: int) -> None:
        first_pin, ports, self._outputs = params
        (self._bank,) = self.board.pins.provide(self, first_pin, 16)
        self._ports = bytearray(ports)
        self._driven = bytearray(ports)

    def prepare(self) -> None:
        self.ticks = self._bank.urgent
        self.scans = not self.ticks and self._bank.contacts != 0

    def setup(self) -> "Iterator[int]":
        self._put(self.memory)
        yield 1000  # for the weak pull-ups to charge long wires

    def scan(self, now: int) -> None:
        ports = self._ports
        self.receive(ports)
        self._bank.feed((ports[0] | ports[-1] << 8 | self._outputs) ^ 0xFFFF, now)

    def write(self, offset: int) -> int:
        self._put(self.memory)
        return self.size - offset

    def refresh(self) -> None:
        self._put(self.memory)

    def stop(self) -> None:
        if self.size and self.is_up:
            self._put(self.idle)

    def output(self, pin: int, level: int) -> "Callable[[int], object]":
        return self.output_bit(self._driven, pin & 15, level)

    def _put(self, levels: memoryview) -> None:
        """A pin is an input for as long as it is written high."""
        for port in range(len(self._ports)):
            lit = levels[port] | self._driven[port] if self.size else 0
            self._ports[port] = lit | ~self._outputs >> 8 * port & 0xFF
        self.send(self._ports)
