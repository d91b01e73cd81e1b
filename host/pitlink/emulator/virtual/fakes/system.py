"""All the fake modules together, with those that say what board this is."""

from collections import namedtuple

from ..heap import exempt
from ..processor import TICKS_PERIOD, Processor
from .base import Module
from .i2c import ENODEV, ETIMEDOUT
from .machine import machine_module
from .nvs import NVS
from .stdio import TextStream, select_module
from .storage import Storage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..interpreter import Interpreter

_COLLECTION_US = 2000
_MASK, _HALF = TICKS_PERIOD - 1, TICKS_PERIOD // 2
_MICROSECONDS_WRAP_AFTER_US = 700_000
_MILLISECONDS_WRAP_AFTER_MS = 1200
Uname = namedtuple("Uname", ("sysname", "nodename", "release", "version", "machine"))


def _time_module(cpu: Processor) -> Module:
    """Both tick counters start just before they wrap."""
    clock = cpu.clock

    def uptime() -> int:
        cpu.call()
        return clock.now - cpu.booted_at

    def sleep_us(duration: int) -> None:
        """The real one leaves 5 us of the wait to the call, however quick that was."""
        cpu.call(0)
        cpu.sleep_until(clock.now + duration - 5)

    def ticks_add(ticks: int, delta: int) -> int:
        if not -_HALF < delta < _HALF:
            raise OverflowError("ticks interval overflow")
        return ticks + delta & _MASK

    return Module(
        ticks_us=lambda: uptime() - _MICROSECONDS_WRAP_AFTER_US & _MASK,
        ticks_ms=lambda: uptime() // 1000 - _MILLISECONDS_WRAP_AFTER_MS & _MASK,
        ticks_diff=lambda end, start: (end - start + _HALF & _MASK) - _HALF,
        ticks_add=ticks_add,
        time=lambda: uptime() // 1_000_000,
        sleep_us=sleep_us,
        sleep_ms=lambda duration: sleep_us(duration * 1000 + 5),
        sleep=lambda seconds: sleep_us(int(seconds * 1_000_000) + 5),
    )


class System:
    """What a program finds after a reset, soft or hard."""

    def __init__(self, cpu: Processor, interpreter: "Interpreter") -> None:
        self._cpu = cpu
        self._interpreter = interpreter
        self.console = TextStream(cpu)
        storage = interpreter.storage = Storage(cpu)
        machine = cpu.machine
        release = ".".join(str(number) for number in interpreter.version[:3])
        self.banner = f"MicroPython v{release} on a virtual board; {machine}"
        uname = Uname("esp32", "esp32", release, "v" + release, machine)
        self.modules = {
            "machine": machine_module(cpu),
            "time": _time_module(cpu),
            "select": select_module(cpu),
            "sys": self._sys(machine),
            "os": Module(uname=lambda: uname, sep="/", **interpreter.file_calls()),
            "gc": Module(collect=self._collect, mem_free=self._count_free),
            "esp": Module(osdebug=self._set_logging, LOG_NONE=0),
            "esp32": Module(NVS=lambda namespace: NVS(cpu, namespace)),
            "errno": Module(
                ENOENT=2, EIO=5, EEXIST=17, ENODEV=ENODEV, EISDIR=21, EINVAL=22, ETIMEDOUT=ETIMEDOUT
            ),
            "micropython": Module(
                const=lambda value: value,
                native=lambda function: function,
                kbd_intr=lambda byte: setattr(cpu.uart, "interrupt_byte", byte),
                heap_lock=exempt.lock,
                heap_unlock=exempt.unlock,
            ),
        }
        self.modules.update(storage.modules)

    def _sys(self, machine: str) -> Module:
        def exit(status: object = None) -> None:
            raise SystemExit(status)

        interpreter = self._interpreter
        return Module(
            stdin=self.console,
            stdout=self.console,
            stderr=self.console,
            platform="esp32",
            byteorder="little",
            maxsize=0x7FFFFFFF,
            version="3.4.0; " + self.banner.split(";")[0],
            implementation=Module(
                name="micropython",
                version=interpreter.version,
                _machine=machine,
                _mpy=interpreter.mpy_version,
            ),
            modules=interpreter.modules,
            path=interpreter.path,
            exit=exit,
            print_exception=self.print_exception,
        )

    def _set_logging(self, uart: int | None, level: int = 1) -> None:
        self._cpu.logs_errors = uart is None or level > 0

    def _collect(self) -> None:
        self._cpu.call(_COLLECTION_US)
        self._interpreter.collect()

    def _count_free(self) -> int:
        self._cpu.call(_COLLECTION_US)  # it walks the whole heap too
        return self._interpreter.mem_free()

    def print(self, *values: object, sep: str = " ", end: str = "\n", file: "Any" = None) -> None:
        (file or self.console).write(sep.join(str(value) for value in values) + end)

    def print_exception(self, error: BaseException, file: "Any" = None) -> None:
        self.print(self._interpreter.describe(error), end="", file=file)
