"""A shared I2C bus, routed through TCA9548As, and the base of every driver on one."""

from machine import I2C, Pin, SoftI2C

from pitboard.binding import bind
from pitboard.clock import ticks_ms
from pitboard.driver import Driver
from pitwire import TICKS
from pitwire.viper import viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_LONGEST_TRANSFER_US = 1000  # A transfer blocks, so a driver that has the choice keeps to this.
_CLOCKS_A_BYTE = 9
_TIMEOUT_US = 20_000
_CLEARING_MS = 5000
_NOBODY = 0x7F
_UNKNOWN = -1
_BIT_BANGED = -1


class Bus:
    def __init__(
        self, sda: int, scl: int, hertz: int, controller: int, tick: "Callable[[], object]"
    ) -> None:
        self._tick = tick
        self.most_bytes = hertz // 1000 * _LONGEST_TRANSFER_US // (1000 * _CLOCKS_A_BYTE) - 1
        self._sda = Pin(sda, pull=Pin.PULL_UP)  # which SoftI2C would not turn on
        self._scl = Pin(scl, pull=Pin.PULL_UP)
        self._hertz = hertz
        self._controller = controller
        self.take_pins()
        # SoftI2C takes a grounded SDA for a chip that answers zeros, so it is never trusted.
        self._is_soft = controller == _BIT_BANGED
        self._is_doubted = True
        self._byte = bytearray(1)
        self._mux = 0
        bind(self, "reach")
        self._route = _UNKNOWN
        self._cleared_at = ticks_ms() - _CLEARING_MS & TICKS

    def take_pins(self) -> None:
        scl, sda, hertz = self._scl, self._sda, self._hertz
        self.wires: "I2C | SoftI2C" = (
            SoftI2C(scl=scl, sda=sda, freq=hertz, timeout=_TIMEOUT_US)
            if self._controller == _BIT_BANGED
            else I2C(self._controller, scl=scl, sda=sda, freq=hertz, timeout=_TIMEOUT_US)
        )

    @viper
    def reach(self, route: int) -> "I2C | SoftI2C":
        """The wires, with a channel open. A route is 8 * a multiplexer's address + its channel, or
        0 for a chip that is on the bus itself."""
        if self._is_doubted:
            self._check_lines()
        if route and route != int(self._route):
            self._open(route >> 3, route & 7)
            self._route = route
            self._tick()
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
    """Its first seven parameters: sda, scl, kHz, address, a multiplexer's address and channel, and
    how many I2C controllers the ESP32 has. The host lists these devices before all others."""

    refreshes = True

    def attach(self, *params: int) -> None:
        sda, scl, khz, self.chip_address, mux, channel, controllers = params[:7]
        self.route = mux << 3 | channel
        buses = self.board.shared.setdefault("i2c", {})
        if sda not in buses:
            self.board.pins.claimed.update((sda, scl))
            controller = len(buses) if len(buses) < controllers else _BIT_BANGED
            bus = Bus(sda, scl, khz * 1000, controller, self.board.tick)
            # From MicroPython 1.29, a controller that moves turns its last pins off, even if
            # the other controller has just taken them.
            if controller != _BIT_BANGED:
                for earlier in buses.values():
                    earlier.take_pins()
            buses[sda] = bus
        self.bus: Bus = buses[sda]
        self.reach: "Callable[[int], I2C | SoftI2C]" = self.bus.reach
        self.attach_chip(*params[7:])

    def attach_chip(self, *params: int) -> None:
        """Takes the parameters after the bus's."""

    def note_failure(self) -> None:
        self.bus.note_failure()

    @viper
    def _wires(self) -> "I2C | SoftI2C":
        """It ticks first, so that knobs and motors wait for only one transfer at a time."""
        self.board.tick()
        return self.reach(self.route)

    def send(self, data: "bytes | bytearray | memoryview") -> None:
        self._wires().writeto(self.chip_address, data)

    def receive(self, into: bytearray) -> None:
        self._wires().readfrom_into(self.chip_address, into)

    def write_registers(self, first: int, data: "bytes | bytearray | memoryview") -> None:
        self._wires().writeto_mem(self.chip_address, first, data)

    def read_registers(self, first: int, into: bytearray) -> None:
        self._wires().readfrom_mem_into(self.chip_address, first, into)
