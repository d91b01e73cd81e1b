"""The ESP32 itself: its pins, the units that it hands out, and what stops a program."""

from .heap import exempt
from .nets import FLOAT, HIGH, LOW, PULL_DOWN, PULL_UP
from .uart import Uart
from .variants import VARIANTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .clock import Action
    from .world import World

CALL_US = 5
"""A pin or clock call, with the line of Python that makes it."""
_BARE_CALL_US = 1
_BOOT_HERTZ = 160_000_000
TICK_US = 10_000
TICKS_PERIOD = 1 << 30
IN, OUT, OPEN_DRAIN = 1, 3, 7


class Reset(BaseException):
    """The program is over. Every later call of its own raises this again."""


class Gpio:
    def __init__(self, world: "World", number: int) -> None:
        self.number = number
        self.net = world.pad(f"GPIO{number}")
        self._world = world
        self.reset()

    def reset(self) -> None:
        self.mode, self.pull, self.latch = 0, FLOAT, 0
        self.unit: object = None
        """The PWM channel or bus controller that has the pin in place of the latch."""
        self.is_analog = False
        """The ADC has the pad. Under MicroPython 1.26, only a `Pin` with a mode takes it back."""
        self.apply()

    def configure(self, mode: int) -> None:
        self.mode, self.unit = mode, None
        self.apply()

    def write(self, level: int) -> None:
        self.latch = level
        if not self.unit:
            self.apply()

    def read(self) -> int:
        if not self.mode or self.is_analog:
            return 0  # the input buffer is off until the pin is configured
        level = self.net.level
        return self._world.random(2) if level is None else level

    def apply(self) -> None:
        force = FLOAT
        if self.mode == OUT:
            force = HIGH if self.latch else LOW
        elif self.mode == OPEN_DRAIN and not self.latch:
            force = LOW
        self.put(force)

    def put(self, force: int, pwm: "tuple[int, int] | None" = None) -> None:
        if self.is_analog or (self.mode == OPEN_DRAIN and force == HIGH):
            force, pwm = FLOAT, None
        if self.net.pwm and not pwm:
            self.net.drive(self, PULL_UP | PULL_DOWN)  # any change of force ends the pulses
        self.net.drive(self, force | self.pull, pwm)


class Processor:
    def __init__(self, world: "World", spec: "dict[str, Any]") -> None:
        self.world = world
        self.clock = world.clock
        self.name: str = spec["mcu"]
        self.variant = VARIANTS[self.name]
        self.unique_id = bytes.fromhex(spec["unique_id"])
        self.pass_us: int = spec["pass_us"]
        self.flash_read_us: int = spec["flash_read_us"]
        self.hertz = _BOOT_HERTZ
        self._top_hertz: int = spec.get("top_hertz") or 240_000_000
        self._meter: Callable[[], int] | None = None
        self._centicycles_each = self._centicycles = 0
        self.uart = Uart(self.clock, self._interrupt)
        has_psram, chip = spec.get("psram"), self.name.upper()
        module = f"Generic {chip} module" + (self.variant.psram_name if has_psram else "")
        self.machine = f"{spec.get('build_name') or module} with {chip}"
        accepted = self.variant.accepted - (self.variant.psram_pins if has_psram else set())
        self.gpios = {number: Gpio(world, number) for number in accepted}
        self.units: dict[tuple[str, int], Any] = {}
        """PWM channels and counters in use. Each has `release()`."""
        self.i2c_pins: dict[int, tuple[Gpio, Gpio]] = {}
        """The last pins of each I2C controller. Only a hard reset makes it forget them."""
        self.watchdog_due: int | None = None
        self.booted_at = 0
        self.logs_errors = True
        self.reset_cause: str | None = "POWERON_RESET"
        """Set from a reset until the boot that follows it."""
        self._interrupted = False
        self._awaiting_boot: list[Action] | None = []

    def after_boot(self, action: "Action") -> None:
        if self._awaiting_boot is None or not self.world.powered:
            action()
        else:
            self._awaiting_boot.append(action)

    def end_boot(self) -> None:
        actions, self._awaiting_boot = self._awaiting_boot, None
        for action in actions or ():
            action()

    def _interrupt(self) -> None:
        self._interrupted = True

    def charge(self, meter: "Callable[[], int]", cycles_each: float) -> None:
        """Make the firmware's instructions take time. `meter` gives those since its last call."""
        self._meter, self._centicycles_each = meter, round(100 * cycles_each)

    def call(self, cost: int | None = None) -> None:
        """Every fake starts with this: time passes, and Ctrl-C or a reset takes effect."""
        if self._meter:
            owed = self._centicycles + self._meter() * self._centicycles_each
            a_microsecond = min(self.hertz, self._top_hertz) // 10_000
            self._centicycles = owed % a_microsecond
            cost = owed // a_microsecond + (_BARE_CALL_US if cost is None else cost)
        self.clock.spend(CALL_US if cost is None else cost)
        if self.reset_cause or self._interrupted:
            with exempt:
                self._interrupted = False
                raise Reset() if self.reset_cause else KeyboardInterrupt()

    def sleep_until(self, time: int) -> None:
        while self.clock.now < time:
            self.clock.rest(time)
            self.call(max(0, min(1000, time - self.clock.now)))

    def await_tick(self) -> None:
        """Whatever blocks on an ESP32 looks again only at the next tick of the scheduler."""
        self.sleep_until((self.clock.now // TICK_US + 1) * TICK_US)

    def send(self, data: bytes) -> None:
        while data:
            room = self.uart.room()
            self.uart.transmit(data[:room])
            data = data[room:]
            if data:
                self.await_tick()

    def receive(self) -> int:
        while not self.uart.ring:
            self.await_tick()
        return self.uart.ring.popleft()

    def release_units(self) -> None:
        self._interrupted = False
        for unit in list(self.units.values()):
            unit.release()

    def reset(self, cause: str) -> None:
        self.reset_cause = cause
        self.hertz = _BOOT_HERTZ
        self._awaiting_boot = self._awaiting_boot or []
        self.watchdog_due = None
        self.logs_errors = True
        self.i2c_pins.clear()
        self.uart.reset()
        self.release_units()
        for gpio in self.gpios.values():
            gpio.reset()
