"""A virtual board whose firmware is the shipped RV32 build, with each instruction counted."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pitlink.emulator
from pitlink.emulator.panel import BoardSource
from pitlink.emulator.stepped_board import SteppedPanel
from pitlink.link.flashing.image import board_files
from pitlink.parts.counts import CYCLES_AN_INSTRUCTION, PASS_US
from tools.firmware import scans
from tools.rv32.qemu import ARCHITECTURE, GUEST, Qemu

_EMULATOR = Path(pitlink.emulator.__file__).parent
_FAR_FUTURE = 1 << 29


@dataclass(frozen=True, slots=True)
class Count:
    calls: int = 0
    """A generator's resumptions count as calls."""
    own: int = 0
    with_callees: int = 0
    longest_gap: int = 0
    """The most instructions from one tick to the next, of the times when this ran between them."""

    def __add__(self, other: "Count") -> "Count":
        return Count(
            self.calls + other.calls,
            self.own + other.own,
            self.with_callees + other.with_callees,
            max(self.longest_gap, other.longest_gap),
        )


Profile = dict[str, Count]
"""By names such as `pitwire.link:Link.emit`."""


def emulator_files() -> dict[str, bytes]:
    sources = [_EMULATOR / "native.py", *(_EMULATOR / "virtual").rglob("*.py")]
    return {f"/guest/{it.relative_to(_EMULATOR).as_posix()}": it.read_bytes() for it in sources}


class Rv32Board(SteppedPanel):
    """It takes the calls of a `SteppedBoard`, but `on_serial` is given whole writes."""

    def __init__(
        self, board: BoardSource, *, on_serial: Callable[[bytes], object], **options: Any
    ) -> None:
        super().__init__(board, flashed=False, **{"pass_us": PASS_US, **options})
        self._on_serial = on_serial
        self._replies: list[Any] = []
        files = emulator_files() | {"/guest/scans.py": Path(scans.__file__).read_bytes()}
        self._qemu = Qemu((GUEST / "board.py").read_bytes(), files)
        self._qemu.send_files(board_files(self.board.name, ARCHITECTURE))
        self._qemu.send(self._spec | {"cycles_each": CYCLES_AN_INSTRUCTION})
        self._listen()

    def _listen(self) -> bytes:
        self._now, sent, changes, replies, self._violations = self._qemu.receive()
        for change in changes:
            self._record(*change)
        self._replies += replies
        return bytes.fromhex(sent)

    def _tell(self, verb: str, *args: object) -> bytes:
        self._qemu.send([verb, args])
        return self._listen()

    @property
    def now(self) -> int:
        return int(self._now)

    def write(self, data: bytes) -> None:
        self._tell("write", data.hex())

    def preload(self, data: bytes) -> None:
        """Put bytes in the receive ring at once, as if they had come during a long transfer."""
        self._tell("preload", data.hex())

    def watch_scans(self) -> None:
        self._tell("watch_scans")

    def longest_scan_ms(self) -> float:
        """Since `watch_scans`."""
        self._tell("longest_scan")
        return float(self._replies.pop())

    def profile(self) -> Profile:
        """Since this was last called."""
        self._tell("profile")
        profile: Profile = {}
        for module, function, counts in self._replies.pop():
            name = f"{module}:{function}"
            profile[name] = profile.get(name, Count()) + Count(*counts)
        return profile

    def violations(self) -> list[str]:
        return list(self._violations)

    def _run_to(self, time: int) -> None:
        while self.now < time and not self._replies:
            if sent := self._tell("run", time):
                self._on_serial(sent)
        self._report(self._violations)

    def _request(self, verb: str, args: list[Any], wait: bool) -> Any:
        self._tell("request", verb, args, wait)
        self._run_to(_FAR_FUTURE if wait else 0)
        return self._replies.pop() if wait else None

    def _stop(self) -> None:
        self._qemu.close()
