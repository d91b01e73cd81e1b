"""A virtual board in this process, whose time moves only when the test says so."""

import sys
import threading
from abc import abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Any

from pitlink.emulator import arguments
from pitlink.emulator.child import BoardCrashed
from pitlink.emulator.cpython import CPython
from pitlink.emulator.line_meter import EvenLines, LineMeter, Tracer
from pitlink.emulator.panel import HEAP, BoardSource, Panel
from pitlink.emulator.spec import is_drawn
from pitlink.emulator.virtual.boot import live
from pitlink.emulator.virtual.clock import NEVER, Timekeeper
from pitlink.emulator.virtual.processor import Reset
from pitlink.emulator.virtual.requests import RequestHandler
from pitlink.emulator.virtual.world import World
from pitlink.parts import counts

_MOST_BYTES_KEPT = 1_000_000
_POLL_EVERY_US = 250
_PATIENCE = 30


class _Turns(Timekeeper):
    """The board's thread and the test's take turns, so that nothing depends on scheduling."""

    def __init__(self, world: World, interpreter: CPython, meter: Tracer | None) -> None:
        self._world = world
        self._meter = meter
        self._board_turn = threading.Semaphore(0)
        self._test_turn = threading.Semaphore(0)
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._live, args=(interpreter,), daemon=True)
        world.clock.keeper = self
        self._thread.start()

    def _live(self, interpreter: CPython) -> None:
        self._board_turn.acquire()
        if self._meter:
            sys.settrace(self._meter.trace)  # for this thread alone
        try:
            live(self._world, interpreter)
        except BaseException as failure:
            self._failure = failure
        self._test_turn.release()

    def checkpoint(self) -> None:
        if not self._world.ended:
            self._test_turn.release()
            self._board_turn.acquire()
        if self._world.ended:
            raise Reset

    def run_to(self, time: int) -> None:
        self._world.clock.set_checkpoint(time)
        if not self._failure:
            self._board_turn.release()
            seen = self._world.clock.now
            while not self._test_turn.acquire(timeout=_PATIENCE):
                if seen == self._world.clock.now:
                    raise BoardCrashed("the program is in a loop in which no simulated time passes")
                seen = self._world.clock.now
        if self._failure:
            raise BoardCrashed("the simulation failed") from self._failure

    def end(self) -> None:
        self._world.ended = True
        self._world.clock.set_checkpoint(0)
        self._board_turn.release()
        self._thread.join(5)


class SteppedPanel(Panel):
    """Its time moves only when asked, and time-outs are in simulated seconds."""

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    def _run_to(self, time: int) -> None: ...

    def advance(self, ms: float = 0, us: int = 0) -> None:
        self._run_to(self.now + arguments.microseconds(ms + us / 1000, "the time to advance"))

    def run_until(self, condition: Callable[[], object], timeout: float = 5) -> None:
        if not self._until(condition, timeout):
            raise TimeoutError(f"the condition did not come true in {timeout} simulated seconds")

    def _until(self, condition: Callable[[], object], timeout: float) -> bool:
        deadline = self.now + timeout * 1_000_000
        while not condition():
            if self.now >= deadline:
                return False
            self._run_to(self.now + _POLL_EVERY_US)
        return True


class SteppedBoard(SteppedPanel):
    """Use it from one thread."""

    def __init__(
        self,
        board: BoardSource,
        *,
        on_serial: Callable[[bytes], object] | None = None,
        counted: bool = False,
        line_us: int = 0,
        **options: Any,
    ) -> None:
        line_us = int(arguments.number(line_us, "line_us", 0, 1000))
        if counted:
            if line_us:
                raise ValueError("`counted` already says what each line takes. Remove `line_us`")
            options.setdefault("pass_us", counts.PASS_US)
        super().__init__(board, **options)
        self.on_serial = on_serial
        """Given each byte as it ends on the line. It may call `write`, and read `now`."""
        self.sent: deque[tuple[int, int]] = deque(maxlen=_MOST_BYTES_KEPT)
        """Each byte that the board has sent, after the time at which it ended."""
        self._untaken: deque[int] = deque(maxlen=_MOST_BYTES_KEPT)
        self._listener_failure: Exception | None = None
        self._world = World(self._spec)
        self._uart = self._world.processor.uart
        self._uart.on_sent, self._uart.burst = self._on_sent, 1
        self._handler = RequestHandler(self._world, self._record)
        interpreter = CPython(self.flash, HEAP)
        self.modules = interpreter.modules
        """The firmware's `sys.modules`."""
        self.meter: Tracer | None = None
        if counted:
            self.meter = LineMeter(self.modules)
            self._world.processor.charge(self.meter.take, counts.CYCLES_AN_INSTRUCTION)
        elif line_us:
            self.meter = EvenLines(self.modules, lambda: self._spend(line_us))
        self._turns = _Turns(self._world, interpreter, self.meter)
        for name, control in self.board.controls.items():
            if not is_drawn(self.board, control):
                self.history(name)

    def _spend(self, duration: int) -> None:
        if not self._world.ended:
            self._world.clock.spend(duration)

    def _on_sent(self, data: bytes) -> None:
        self.sent.append((self.now, data[0]))
        self._untaken.append(data[0])
        try:
            if self.on_serial:
                self.on_serial(data)
        except Exception as failure:  # it is the test's, and the firmware must not catch it
            self._listener_failure = failure
            self._world.clock.set_checkpoint(self.now)

    @property
    def now(self) -> int:
        return self._world.clock.now

    def write(self, data: bytes) -> None:
        self._uart.receive(bytes(data))

    def take(self) -> bytes:
        """What the board has sent since the last call."""
        data = bytes(self._untaken)
        self._untaken.clear()
        return data

    def skip(self, seconds: float) -> None:
        """Move the clock on at a stroke, as if one call of the firmware's had taken that long."""
        self._world.clock.now += round(arguments.number(seconds, "seconds", 0, 1e9) * 1_000_000)

    def violations(self) -> list[str]:
        return list(self._world.violations)

    def _run_to(self, time: int) -> None:
        if self._closed:
            raise ValueError("this board has been closed")
        self._turns.run_to(time)
        failure, self._listener_failure = self._listener_failure, None
        if failure:
            raise failure
        self._report(self._world.violations)

    def _request(self, verb: str, args: list[Any], wait: bool) -> Any:
        results = []
        blocked = False

        def reply(result: Any) -> None:
            results.append(result)
            if blocked:
                self._world.clock.set_checkpoint(self.now)

        self._handler.request(verb, args, reply)
        if wait and not results:
            blocked = True
            try:
                self._run_to(NEVER)
            finally:
                blocked = False
        self._report(self._world.violations)
        return results[0] if results else None

    def _stop(self) -> None:
        self.on_serial = None
        self._turns.end()
