"""MicroPython's `Pin`, `mem32`, `ADC` and `PWM`, over Blinka's."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from types import MappingProxyType
from typing import Any, ParamSpec, TypeVar

from pitlink.parts.pins import NAMED_PINS

P = ParamSpec("P")
R = TypeVar("R")

_holders: dict[int, Any] = {}
"""The Blinka object that has each pin. Only one may at a time."""
_digital: dict[int, "Pin"] = {}
"""The `Pin` that last gave each of those a mode, while it is digital."""


class AdapterLost(BaseException):
    """It is no `Exception`, so it ends the firmware: Blinka finds an adapter only on import."""


def fatal_if_lost(call: Callable[P, R]) -> Callable[P, R]:
    """A pin, unlike a chip on a bus, fails only when the whole adapter does."""

    @wraps(call)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return call(*args, **kwargs)
        except OSError as error:
            raise AdapterLost(f"the adapter has stopped answering ({error})") from error

    return guarded


def board_pin(number: int) -> Any:
    board, name = import_module("board"), NAMED_PINS.get(number, f"D{number}")
    if getattr(board, name, None) is None:
        raise ValueError(f"this adapter ({board.board_id}) has no pin {name}")
    return getattr(board, name)


def _claim(number: int, kind: Any, **options: int) -> Any:
    _release(number)
    _holders[number] = kind(board_pin(number), **options)
    return _holders[number]


def _release(number: int) -> None:
    _digital.pop(number, None)
    if holder := _holders.pop(number, None):
        holder.deinit()


class Pin:
    IN, OUT, OPEN_DRAIN = 1, 3, 7
    PULL_UP = 2

    def __init__(self, id: int, mode: int = 0, pull: int | None = None, *, value: int = 0) -> None:
        self.id = id
        self.mode, self.pull = mode, pull
        if mode:
            self.init(mode, pull, value=value)

    @fatal_if_lost
    def init(self, mode: int, pull: int | None = None, *, value: int = 0) -> None:
        digitalio = import_module("digitalio")
        self.mode, self.pull = mode, pull
        self._pull = digitalio.Pull.UP if pull else None
        self._io = _holders.get(self.id)
        if not isinstance(self._io, digitalio.DigitalInOut):
            self._io = _claim(self.id, digitalio.DigitalInOut)
        _digital[self.id] = self
        self._is_driving = self._io.direction is digitalio.Direction.OUTPUT
        if mode == Pin.IN or (mode == Pin.OPEN_DRAIN and value):
            self._listen()
        else:
            self.value(value)

    def _listen(self) -> None:
        io: Any = self._io
        self._is_driving = False
        try:
            io.switch_to_input(self._pull)
        except (NotImplementedError, AttributeError):  # it has no pull-ups, as `check` has said
            self._pull = None
            io.switch_to_input()

    @fatal_if_lost
    def value(self, level: object = None) -> int | None:
        if not self.mode:
            return 1  # a bus has it, and the adapter does not show a bus's lines
        io: Any = self._io
        if level is None:
            return int(io.value)
        if level and self.mode == Pin.OPEN_DRAIN:
            self._listen()
        elif self._is_driving:
            io.value = bool(level)
        elif self.mode != Pin.IN:
            io.switch_to_output(bool(level))
            self._is_driving = True
        return None

    __call__ = value


class Registers:
    """An ESP32's GPIO registers, from address 0. The firmware samples and steps through them."""

    _FIRST_PIN_READ = MappingProxyType({0x3C: 0, 0x40: 32})
    _FIRST_PIN_AND_LEVEL = MappingProxyType({8: (0, 1), 12: (0, 0), 20: (32, 1), 24: (32, 0)})

    def __getitem__(self, address: int) -> int:
        """Outputs read as 0, since each reading may be a round trip over USB."""
        first = self._FIRST_PIN_READ[address]
        return sum(
            1 << number - first
            for number, pin in _digital.items()
            if 0 <= number - first < 32 and pin.mode == Pin.IN and pin.value()
        )

    def __setitem__(self, address: int, bits: int) -> None:
        first, level = self._FIRST_PIN_AND_LEVEL[address]
        for bit in range(bits.bit_length()):
            if bits >> bit & 1:
                _digital[first + bit].value(level)


class ADC:
    ATTN_11DB = 3

    @fatal_if_lost
    def __init__(self, pin: Pin, atten: int = 0) -> None:
        self._input = _claim(pin.id, import_module("analogio").AnalogIn)

    @fatal_if_lost
    def read_u16(self) -> int:
        return int(self._input.value)


class PWM:
    @fatal_if_lost
    def __init__(self, pin: Pin, *, freq: int, duty_u16: int) -> None:
        self._number = pin.id
        kind = import_module("pwmio").PWMOut
        self._output = _claim(pin.id, kind, frequency=freq, duty_cycle=duty_u16)

    @fatal_if_lost
    def duty_u16(self, duty: int) -> None:
        self._output.duty_cycle = duty

    def deinit(self) -> None:
        if _holders.get(self._number) is self._output:
            _release(self._number)
