"""Every pin by its board-wide number, whether it is the ESP32's own or an expander's."""

from time import sleep_us

from machine import ADC, PWM, Pin, SoftSPI

from pitboard.analog import Analog
from pitboard.bank import Bank
from pitboard.clock import pause_us
from pitboard.outbox import Outbox
from pitboard.ticker import Ticker
from pitwire.records import FIRST_EXPANDER_PIN, NOT_INJECTED
from pitwire.viper import viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from pitboard.driver import Driver

# Any faster, and SoftSPI would leave out its delays, and run as fast as the processor happens to.
SPI_HERTZ = 500_000


class TimedOutput:
    """A line that stands for a set time after each change, as a latch or a strobe must."""

    def __init__(self, pin: Pin, hold_us: int) -> None:
        self.pin = pin
        self._value = pin.value
        self._hold_us = hold_us

    @viper
    def drive(self, level: int) -> None:
        self._value(level)
        pause_us(self._hold_us)


class Pins:
    def __init__(self, outbox: Outbox, ticker: Ticker) -> None:
        self._outbox = outbox
        self._ticker = ticker
        self.banks: "dict[int, Bank]" = {}  # by pin number // 16
        self.analogs: "dict[int, Analog]" = {}
        self.before_injection: "dict[int, Callable[[], None]]" = {}
        self.claimed: "set[int]" = set()  # the GPIOs that are set up
        self._expanders: "dict[int, Driver]" = {}
        self._pwms: "list[tuple[PWM, int, int]]" = []
        self._adc_gpios: "list[int]" = []
        self._longest_period_us = 0

    def provide(self, expander: "Driver", first_pin: int, count: int) -> "list[Bank]":
        """Declare an expander's pins. It feeds the banks that this returns."""
        starts = range(first_pin, first_pin + count, 16)
        for start in starts:
            self._expanders[start >> 4] = expander
        expander.provided = banks = [self._bank(start) for start in starts]
        return banks

    def forget(self, expander: "Driver") -> None:
        """The inputs of a missing chip cannot be watched, so they start afresh."""
        for bank in expander.provided:
            bank.forget()
            for pin in range(bank.first_pin, bank.first_pin + 16):
                if pin in self.analogs:
                    self.analogs[pin].forget()

    def pulled_up(self, pin: int) -> Pin:
        self.claimed.add(pin)
        return Pin(pin, Pin.IN, Pin.PULL_UP)

    def input(self, pin: int) -> Bank:
        """Have a pin sampled. It is bit `pin & 15` of the bank's `closed`."""
        bank = self._bank(pin)
        if pin < FIRST_EXPANDER_PIN:
            self.pulled_up(pin)
            self._ticker.watch(pin, bank)
        return bank

    def analog(self, pin: int) -> Analog:
        self.analogs[pin] = Analog(pin, self._outbox)
        return self.analogs[pin]

    def adc(self, pin: int) -> ADC:
        self.claimed.add(pin)
        adc = ADC(Pin(pin), atten=ADC.ATTN_11DB)
        self._adc_gpios.append(pin)
        return adc

    def gpio_output(self, pin: int, level: int) -> Pin:
        self.claimed.add(pin)
        return Pin(pin, Pin.OUT, value=level)

    def timed_output(self, pin: int, level: int, hold_us: int = 1) -> TimedOutput:
        output = TimedOutput(self.gpio_output(pin, level), hold_us)
        output.drive(level)
        return output

    def spi_output(self, din: int, clk: int) -> SoftSPI:
        """A data line and a clock, to chips that never answer."""
        data, clock = self.gpio_output(din, 0), self.gpio_output(clk, 0)
        spi = SoftSPI(baudrate=SPI_HERTZ, polarity=0, phase=0, sck=clock, mosi=data, miso=data)
        self.gpio_output(din, 0)  # SoftSPI insists on a `miso`, and has just made it an input.
        return spi

    def output(self, pin: int, level: int) -> "Callable[[int], object]":
        """Drive a pin at a level, and return the function that changes it."""
        if pin < FIRST_EXPANDER_PIN:
            return self.gpio_output(pin, level).value
        return self._expanders[pin >> 4].output(pin, level)

    def pwm(self, pin: int, hertz: int, off: int = 0) -> "Callable[[int], object]":
        """Pulse a pin, and return the function that sets its duty, from 0 to 65535. It starts and
        ends at the duty `off`, which is one of those two. A plain ESP32 takes one duty a period:
        until MicroPython 1.28 it may drop a second, and from 1.29 it waits."""
        if pin >= FIRST_EXPANDER_PIN:
            return self._expanders[pin >> 4].pwm(pin, hertz, off)
        # `PWM` would keep the open drain of a pin that was an I2C line or a matrix row.
        pwm = PWM(self.gpio_output(pin, off & 1), freq=hertz, duty_u16=off)
        self._longest_period_us = max(self._longest_period_us, 1_000_000 // hertz)
        self._pwms.append((pwm, pin, off & 1))
        return pwm.duty_u16

    def inject(self, pin: int, value: int, now: int) -> None:
        if pin in self.before_injection:
            self.before_injection.pop(pin)()
        if pin in self.analogs:
            self.analogs[pin].forced = value if value == NOT_INJECTED else min(value, 4095)
        elif pin >> 4 in self.banks:
            self.banks[pin >> 4].inject(1 << (pin & 15), value, now)

    def watch_raw(self, on: bool) -> None:
        for pin in self.analogs:
            self.analogs[pin].sends_raw = on

    def end_overrides(self, now: int) -> None:
        """What one connection injected must not outlive it."""
        self.watch_raw(False)
        for pin in self.analogs:
            self.analogs[pin].forced = NOT_INJECTED
        for index in self.banks:
            self.banks[index].inject(0xFFFF, NOT_INJECTED, now)

    def resync(self) -> None:
        """Report every input again."""
        for index in self.banks:
            self.banks[index].resync()
        for pin in self.analogs:
            self.analogs[pin].resync()

    def are_reported(self) -> bool:
        waiting = [index for index, bank in self.banks.items() if not bank.is_reported()]
        waiting += [pin >> 4 for pin, analog in self.analogs.items() if analog.unsent]
        return all(index in self._expanders and self._expanders[index].missing for index in waiting)

    def stop(self) -> None:
        """PWM channels are few, and go on pulsing after the program has ended."""
        # A servo would leap at a pulse that was cut short, and a plain ESP32 can hang on a duty
        # that is left pending. Twice, since it may drop the first.
        for _ in range(2 if self._pwms else 0):
            for pwm, _pin, level in self._pwms:
                pwm.duty_u16(0xFFFF * level)
            sleep_us(self._longest_period_us + 100)
        while self._pwms:
            pwm, pin, level = self._pwms.pop()
            self.gpio_output(pin, level)  # first, since `deinit` leaves the channel low
            pwm.deinit()
        # Under MicroPython 1.26 a pin stays analog until it is given a mode, which I2C does not do.
        while self._adc_gpios:
            Pin(self._adc_gpios.pop(), Pin.IN)

    def release(self, earlier: "set[int]") -> None:
        """Let go of the GPIOs that only an earlier configuration used."""
        for pin in earlier - self.claimed:
            try:
                Pin(pin, Pin.IN, None)  # type: ignore[arg-type]  # None turns the pull-up off
            except ValueError:  # this build refused it then too, as one with PSRAM does GPIO16
                pass
        earlier.clear()

    def _bank(self, pin: int) -> Bank:
        if pin >> 4 not in self.banks:
            self.banks[pin >> 4] = Bank(pin & ~15, self._outbox, self._ticker)
        return self.banks[pin >> 4]
