"""A shared I2C bus, routed through TCA9548As, and the base of every driver on one."""

from machine import I2C, Pin, SoftI2C

from pitboard.binding import bind
from pitboard.clock import ticks_ms
from pitboard.driver import Driver
from pitwire import TICKS

_TIMEOUT_US = 20_000
_CLEARING_MS = 5000
_NOBODY = 0x7F
_UNKNOWN = -1


class Bus:
    def __init__(self, sda: int, scl: int, hertz: int, is_soft: bool) -> None:
        self._sda = Pin(sda, pull=Pin.PULL_UP)  # which SoftI2C would not turn on
        self._scl = Pin(scl, pull=Pin.PULL_UP)
        self.wires: "I2C | SoftI2C" = (
            SoftI2C(scl=self._scl, sda=self._sda, freq=hertz, timeout=_TIMEOUT_US)
            if is_soft
            else I2C(0, scl=self._scl, sda=self._sda, freq=hertz, timeout=_TIMEOUT_US)
        )
        # SoftI2C takes a grounded SDA for a chip that answers zeros, so it is never trusted.
        self._is_soft = is_soft
        self._is_doubted = True
        self._byte = bytearray(1)
        self._mux = 0
        bind(self, "reach")
        self._route = _UNKNOWN
        self._cleared_at = ticks_ms() - _CLEARING_MS & TICKS

    def reach(self, route: int) -> "I2C | SoftI2C":
        """The wires, with a channel open. A route is 8 * a multiplexer's address + its channel, or
        0 for a chip that is on the bus itself."""
        if self._is_doubted:
            self._check_lines()
        if route != self._route and route:
            self._open(route >> 3, route & 7)
            self._route = route
        return self.wires

    def _open(self, mux: int, channel: int) -> None:
        if self._mux and mux != self._mux:
            try:
                self.close(self._mux)
            except OSError:  # one that has gone passes nothing, and is closed when it returns
                pass
        self._mux = mux
        self._route = _UNKNOWN
        self._byte[0] = 1 << channel
        self.wires.writeto(mux, self._byte)

    def close(self, mux: int) -> None:
        self._route = _UNKNOWN
        self._byte[0] = 0
        self.wires.writeto(mux, self._byte)
        if mux == self._mux:  # only now: after a Ctrl-C above, it would still be open
            self._mux = 0

    def note_failure(self) -> None:
        self._route = _UNKNOWN  # the multiplexer may have been reset
        self._is_doubted = True

    def _check_lines(self) -> None:
        """The controller is no guide to a stuck bus. Until MicroPython 1.28 it overruns its
        time-out by 100 ms a byte, and from 1.29 it reports a chip that does not answer."""
        if self._scl.value():
            if not self._sda.value() and ticks_ms() - self._cleared_at & TICKS >= _CLEARING_MS:
                self._cleared_at = ticks_ms()
                try:
                    self.wires.writeto(_NOBODY, b"")  # clocks free a chip that was left mid-byte
                except OSError:
                    pass
            if self._sda.value():
                self._is_doubted = self._is_soft
                return
        raise OSError("the bus is stuck")


class I2cDriver(Driver):
    """Its first six parameters: sda, scl, kHz, address, and a multiplexer's address and channel."""

    refreshes = True

    def attach(self, *params: int) -> None:
        sda, scl, khz, self.chip_address, mux, channel = params[:6]
        self._route = mux << 3 | channel
        buses = self.panel.shared.setdefault("i2c", {})
        if sda not in buses:
            self.panel.pins.claimed.update((sda, scl))
            # Every chip has one controller, and only some a second.
            buses[sda] = Bus(sda, scl, khz * 1000, bool(buses))
        self.bus: Bus = buses[sda]
        self.attach_chip(*params[6:])

    def attach_chip(self, *params: int) -> None:
        """Takes the parameters after the bus's."""

    def note_failure(self, error: OSError) -> None:
        self.bus.note_failure()

    def send(self, data: "bytes | bytearray | memoryview") -> None:
        self.bus.reach(self._route).writeto(self.chip_address, data)

    def receive(self, into: bytearray) -> None:
        self.bus.reach(self._route).readfrom_into(self.chip_address, into)

    def write_registers(self, first: int, data: "bytes | bytearray | memoryview") -> None:
        self.bus.reach(self._route).writeto_mem(self.chip_address, first, data)

    def read_registers(self, first: int, into: bytearray) -> None:
        self.bus.reach(self._route).readfrom_mem_into(self.chip_address, first, into)
