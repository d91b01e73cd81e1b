"""The `machine` module."""

from ..nets import PULL_UP
from ..processor import IN, Processor
from .analog import ADC, PWM
from .base import Module, Peripheral
from .i2c import I2C, SoftI2C
from .pin import Pin, Registers, claim, set_pull
from .spi import SPI, SoftSPI, bitstream


class Encoder(Peripheral):
    """A hardware counter, which sees every edge, bounce included."""

    def __init__(
        self, id: int, phase_a: Pin, phase_b: Pin, *, phases: int = 1, filter_ns: int = 0
    ) -> None:
        cpu = self._cpu
        cpu.call(500)
        if not 0 <= id < cpu.variant.counters:
            raise ValueError("invalid id")
        if phases not in (1, 2, 4):
            raise ValueError("phases")
        self._key = ("counter", id)
        if self._key in cpu.units:
            cpu.units[self._key].release()
        cpu.units[self._key] = self
        self._phases = phases
        self._count = 0
        gpios = [claim(cpu, pin, IN) for pin in (phase_a, phase_b)]
        for gpio in gpios:
            set_pull(cpu, gpio, PULL_UP)
        self._a, self._b = (gpio.net for gpio in gpios)
        self._watchers = (self._a.on_edge(self._a_edge), self._b.on_edge(self._b_edge))

    def _a_edge(self, level: int) -> None:
        if self._phases > 1 or self._b.level:
            self._count += 1 if level != self._b.level else -1

    def _b_edge(self, level: int) -> None:
        if self._phases == 4:
            self._count += 1 if level == self._a.level else -1

    def value(self, new: int | None = None) -> int:
        self._cpu.call(25)  # the real one is a wrapper in Python
        count = self._count
        if new is not None:
            self._count = new
        return count

    def deinit(self) -> None:
        self._cpu.call(50)
        self.release()

    def release(self) -> None:
        if self._cpu.units.get(self._key) is self:
            del self._cpu.units[self._key]
            self._a.watchers.remove(self._watchers[0])
            self._b.watchers.remove(self._watchers[1])


class WDT(Peripheral):
    """Nothing but a hard reset stops it."""

    def __init__(self, id: int = 0, timeout: int = 5000) -> None:
        self._timeout_us = timeout * 1000
        self.feed()
        self._check()

    def feed(self) -> None:
        self._cpu.call()
        self._cpu.watchdog_due = self._cpu.clock.now + self._timeout_us

    def _check(self) -> None:
        cpu = self._cpu
        if cpu.watchdog_due is None:
            return
        if cpu.clock.now >= cpu.watchdog_due:
            cpu.reset("SW_CPU_RESET")
        else:
            cpu.clock.at(cpu.watchdog_due, self._check)


def machine_module(cpu: Processor) -> Module:
    def idle() -> None:
        cpu.clock.rest()
        cpu.call()

    def reset() -> None:
        cpu.call()
        cpu.reset("SW_CPU_RESET")
        cpu.call()

    def soft_reset() -> None:
        raise SystemExit

    def freq(hertz: int | None = None) -> int | None:
        if hertz and hertz > (160_000_000 if cpu.name.startswith("esp32c") else 240_000_000):
            raise ValueError("frequency is too high")
        if not hertz:
            return cpu.hertz
        cpu.hertz = hertz
        return None

    peripherals: list[type] = [Pin, ADC, PWM, SPI, SoftSPI, I2C, SoftI2C, WDT]
    if cpu.variant.counters:
        peripherals.append(Encoder)
    return Module(
        idle=idle,
        reset=reset,
        soft_reset=soft_reset,
        freq=freq,
        unique_id=lambda: cpu.unique_id,
        mem32=Registers(cpu),
        bitstream=lambda pin, encoding, timing, data: bitstream(cpu, pin, timing, data),
        **{kind.__name__: type(kind.__name__, (kind,), {"_cpu": cpu}) for kind in peripherals},
    )
