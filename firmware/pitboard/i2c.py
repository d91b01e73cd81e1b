"""A shared I2C bus, routed through TCA9548As, and the base of every driver on one."""

from errno import ETIMEDOUT

from machine import I2C, Pin, SoftI2C

from pitboard.clock import ticks_ms
from pitboard.driver import Driver
from pitwire import TICKS

_TIMEOUT_US = 20_000
_STUCK_MS = 1000
_UNKNOWN = -1


class Bus:
    def __init__(self, wires: "I2C | SoftI2C") -> None:
        self.wires = wires
        self._byte = bytearray(1)
        self._mux = 0
        self._channel = _UNKNOWN
        self._stuck_at = _UNKNOWN

    def reach(self, mux: int, channel: int) -> "I2C | SoftI2C":
        """The wires, with a channel open unless `mux` is 0."""
        if self._stuck_at != _UNKNOWN:
            # Were each chip on a stuck bus to wait out its own time-out, the loop would crawl.
            if ticks_ms() - self._stuck_at & TICKS < _STUCK_MS:
                raise OSError("the bus is stuck")
            self._stuck_at = _UNKNOWN
        if mux and (mux != self._mux or channel != self._channel):
            if self._mux and mux != self._mux:
                try:
                    self.close(self._mux)
                except OSError:  # one that has gone passes nothing, and is closed when it returns
                    pass
            self._mux = mux
            self._channel = _UNKNOWN
            self._byte[0] = 1 << channel
            self.wires.writeto(mux, self._byte)
            self._channel = channel
        return self.wires

    def close(self, mux: int) -> None:
        self._channel = _UNKNOWN
        self._byte[0] = 0
        self.wires.writeto(mux, self._byte)
        if mux == self._mux:  # only now: after a Ctrl-C above, it would still be open
            self._mux = 0

    def note_failure(self, error: OSError) -> None:
        self._channel = _UNKNOWN  # the multiplexer may have been reset
        if error.errno == ETIMEDOUT:
            self._stuck_at = ticks_ms()


class I2cDriver(Driver):
    """Its first six parameters: sda, scl, kHz, address, and a multiplexer's address and channel."""

    refreshes = True

    def attach(self, *params: int) -> None:
        sda, scl, khz, self.chip_address, self._mux, self._channel = params[:6]
        buses = self.panel.shared.setdefault("i2c", {})
        if sda not in buses:
            self.panel.pins.claimed.update((sda, scl))
            hertz = khz * 1000
            # Every chip has one controller, and only some a second.
            buses[sda] = Bus(
                SoftI2C(scl=Pin(scl), sda=Pin(sda), freq=hertz, timeout=_TIMEOUT_US)
                if buses
                else I2C(0, scl=Pin(scl), sda=Pin(sda), freq=hertz, timeout=_TIMEOUT_US)
            )
        self.bus: Bus = buses[sda]
        self.attach_chip(*params[6:])

    def attach_chip(self, *params: int) -> None:
        """Takes the parameters after the bus's."""

    def note_failure(self, error: OSError) -> None:
        self.bus.note_failure(error)

    def send(self, data: "bytes | bytearray | memoryview") -> None:
        self.bus.reach(self._mux, self._channel).writeto(self.chip_address, data)

    def receive(self, into: bytearray) -> None:
        self.bus.reach(self._mux, self._channel).readfrom_into(self.chip_address, into)

    def write_registers(self, first: int, data: "bytes | bytearray | memoryview") -> None:
        self.bus.reach(self._mux, self._channel).writeto_mem(self.chip_address, first, data)

    def read_registers(self, first: int, into: bytearray) -> None:
        self.bus.reach(self._mux, self._channel).readfrom_mem_into(self.chip_address, first, into)
