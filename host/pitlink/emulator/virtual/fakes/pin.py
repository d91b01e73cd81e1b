"""`machine.Pin`, and the GPIO registers."""

from .. import nets, processor
from ..processor import Gpio, Processor
from .base import Peripheral

_KEEP = -1


def gpio_of(cpu: Processor, pin: "Pin | int") -> Gpio:
    if isinstance(pin, Pin):
        return pin._gpio
    if pin not in cpu.gpios:
        raise ValueError("invalid pin")
    return cpu.gpios[pin]


def claim(cpu: Processor, pin: "Pin | int", mode: int) -> Gpio:
    gpio = gpio_of(cpu, pin)
    if gpio.number in cpu.variant.fatal:
        cpu.world.violate(f"GPIO{gpio.number} serves the flash or the link, and was taken over")
    if mode != processor.IN and gpio.number in cpu.variant.input_only:
        raise ValueError("pin can only be input")
    gpio.configure(mode)
    return gpio


def set_pull(cpu: Processor, gpio: Gpio, force: int) -> None:
    # The input-only pins have no resistors, and asking for one only logs an error.
    if gpio.number not in cpu.variant.input_only:
        gpio.pull = force
        gpio.write(gpio.latch)
    elif force and cpu.logs_errors:
        cpu.send(b"E (1234) gpio: this pad has no pull resistors\r\n")


class Pin(Peripheral):
    IN, OUT, OPEN_DRAIN = processor.IN, processor.OUT, processor.OPEN_DRAIN
    PULL_DOWN, PULL_UP = 1, 2

    def __init__(
        self, id: int, mode: int | None = None, pull: int | None = _KEEP, *, value: object = None
    ) -> None:
        self._gpio: Gpio = gpio_of(self._cpu, id)
        self.init(mode, pull, value=value)

    def init(
        self, mode: int | None = None, pull: int | None = _KEEP, *, value: object = None
    ) -> None:
        self._cpu.call(30)
        if value is not None:
            self._gpio.write(1 if value else 0)
        if mode is not None:
            self._gpio.is_analog = False
            claim(self._cpu, self, mode)
        if pull != _KEEP:
            set_pull(self._cpu, self._gpio, (nets.FLOAT, nets.PULL_DOWN, nets.PULL_UP)[pull or 0])

    def value(self, level: object = _KEEP) -> int | None:
        self._cpu.call()
        if level == _KEEP:
            return self._gpio.read()
        self._gpio.write(1 if level else 0)
        return None

    __call__ = value

    def on(self) -> None:
        self.value(1)

    def off(self) -> None:
        self.value(0)


class Registers:
    """`machine.mem32`, for the GPIO input, set and clear registers."""

    def __init__(self, cpu: Processor) -> None:
        self._cpu = cpu
        lower, upper = (
            [
                (gpio, 1 << (number & 31))
                for number, gpio in cpu.gpios.items()
                if number >> 5 == half
            ]
            for half in (0, 1)
        )
        base = cpu.variant.gpio_base
        self._inputs = {base + 0x3C: lower}
        self._outputs = {base + 0x08: (lower, 1), base + 0x0C: (lower, 0)}
        if upper:
            self._inputs[base + 0x40] = upper
            self._outputs.update({base + 0x14: (upper, 1), base + 0x18: (upper, 0)})

    def __getitem__(self, address: int) -> int:
        self._cpu.call(0)
        if address not in self._inputs:
            raise ValueError(f"no register can be read at {address:#x}")
        word = 0
        for gpio, bit in self._inputs[address]:
            if gpio.mode and gpio.read():
                word |= bit
        return word - (word >> 31 << 32)

    def __setitem__(self, address: int, mask: int) -> None:
        self._cpu.call(0)
        if address not in self._outputs:
            raise ValueError(f"no register can be written at {address:#x}")
        gpios, level = self._outputs[address]
        for gpio, bit in gpios:
            if mask & bit:
                gpio.write(level)
