"""The shipped firmware in a child process, behind a serial port, in step with the wall clock."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from pitlink.emulator import arguments
from pitlink.emulator.child import BoardCrashed, Child, find_micropython
from pitlink.emulator.panel import HEAP, BoardSource, Panel, loaded
from pitlink.emulator.ports import Port, PtyPort, SocketPort
from pitlink.emulator.virtual.nets import FLOAT

FLASH_READ_US = 110
"""What one read of the flash costs a plain ESP32."""

_POLL_EVERY = 0.004
_PATIENCE = 30
_MOST_MOVES_WAITING = 256


class VirtualBoard(Panel):
    """Any thread may call it."""

    def __new__(cls, board: BoardSource, **options: Any) -> "VirtualBoard":
        from pitlink.emulator.virtual_joystick import VirtualJoystick

        board = loaded(board)
        made = super().__new__(VirtualJoystick if board.is_joystick else cls)
        made.board = board
        return made

    def __init__(
        self,
        board: BoardSource,
        *,
        runtime: str | None = None,
        transport: str | None = None,
        heap: int = HEAP,
        doze: bool = True,
        **options: Any,
    ) -> None:
        transport = transport or ("socket" if sys.platform == "win32" else "pty")
        if transport not in ("pty", "socket"):
            raise ValueError(f"`transport` is 'pty' or 'socket', not {transport!r}")
        heap = int(arguments.number(heap, "heap", 20_000, 16_000_000))
        options.setdefault("flash_read_us", FLASH_READ_US)
        super().__init__(self.board, **options)
        self.runtime = runtime or ("micropython" if find_micropython() else "cpython")
        self.followers: dict[str, Callable[[Any], None]] = {}
        """For `Jumper`: each takes the changes under one key, on the reading thread."""
        self._cable = threading.Lock()
        self._room = threading.Semaphore(_MOST_MOVES_WAITING)
        self._port: Port = (
            PtyPort(self._deliver, self.flash.with_name("tty"))
            if transport == "pty"
            else SocketPort(self._deliver)
        )
        spec = self._spec | {"flash": str(self.flash), "heap": heap, "doze": doze}
        self._child = Child(self.runtime, spec, self._port.write, self._record)
        self.pid = self._child.pid
        try:
            self._port.plug()
            self._child.booted.result(4 * _PATIENCE)
        except BaseException:
            self.close()
            raise
        self.port = self._port.name
        """For `pitlink run --port`, mpremote or pyserial's `serial_for_url`."""

    def _deliver(self, data: bytes) -> None:
        self._child.send_serial(data)

    def _record(self, key: str, time: int, value: Any) -> None:
        super()._record(key, time, value)
        if key in self.followers:
            self.followers[key](value)

    def feed(self, net: str, forces: int) -> None:
        """For `Jumper`. It never waits, and does nothing to a board that is closed."""
        with suppress(BoardCrashed):
            self._child.request("feed", ["all jumpers", net, forces])

    def unplug(self) -> None:
        """Pull the USB cable: the port goes away, and the board loses power."""
        with self._cable:
            self._child.rouse()
            self._ask("power", False)
            self._port.unplug()

    def plug(self) -> None:
        with self._cable:
            self._ask("counts")
            self._port.plug()
            self._ask("power", True)

    def power_cycle(self) -> None:
        with self._cable:
            if not self._port.plugged:
                raise ValueError("the board is unplugged, and so has no power. Call plug()")
            self._child.rouse()
            super().power_cycle()

    def violations(self) -> list[str]:
        if not self._closed:
            with suppress(TimeoutError, BoardCrashed):
                self._child.request("counts", []).result(3)
        return list(self._child.violations)

    def _request(self, verb: str, args: list[Any], wait: bool) -> Any:
        if not wait:
            if not self._room.acquire(blocking=False):
                raise ValueError(f"{_MOST_MOVES_WAITING} moves are already waiting their turn")
            self._child.request(verb, args).add_done_callback(lambda _: self._room.release())
            return None
        answer = self._child.request(verb, args)
        while True:
            with suppress(TimeoutError):
                result = answer.result(_PATIENCE / 2)
                self._report(self._child.violations)
                return result
            # A long turn is fine, as long as the board still answers.
            try:
                self._child.request("counts", []).result(_PATIENCE / 2)
            except TimeoutError:
                raise TimeoutError("the program on the board is stuck. Try power_cycle()") from None

    def _until(self, condition: Callable[[], object], timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        while not condition():
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL_EVERY)
        return True

    def _stop(self) -> None:
        self._child.close()
        with self._cable:
            self._port.unplug()


class Jumper:
    """A wire between the pins of two virtual boards, such as a panel and its test rig.

    It carries levels and pulls both ways, in order, a few milliseconds late. It carries no PWM,
    and does not notice an end letting go while the other drives the same level."""

    def __init__(
        self, board: VirtualBoard, pin: int | str, other: VirtualBoard, other_pin: int | str
    ) -> None:
        self._ends = [(board, board._pin(pin)), (other, other._pin(other_pin))]
        self._is_cut = False
        for near, (its_board, its_pin) in enumerate(self._ends):
            its_board.followers[f"drive {its_pin}"] = partial(self._carry, 1 - near)
            its_board._ask("follow_drive", its_pin)

    def _carry(self, end: int, forces: int) -> None:
        board, pin = self._ends[end]
        board.feed(pin, FLOAT if self._is_cut else forces)

    def cut(self) -> None:
        self._is_cut = True
        for end in (0, 1):
            self._carry(end, FLOAT)
