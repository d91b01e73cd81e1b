"""The shipped firmware on a simulated clock, joined to the host's end of the protocol."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pitlink.config.model import Board
from pitlink.contract.board import OutputState
from pitlink.link.protocol.connection import Connection
from pitlink.link.protocol.events import Detents, Hello, PinsRead, PinValue, Snapshot
from pitlink.testing import SteppedBoard

E = TypeVar("E")


class Rig:
    def __init__(
        self, source: Path | Board, runner: Callable[..., Any] = SteppedBoard, **options: Any
    ) -> None:
        self._join(runner(source, on_serial=self._pump, **options))

    def _join(self, board: SteppedBoard) -> None:
        self.board = board
        self.layout = self.board.board.layout
        self.memory = self.layout.idle_memory()
        self.host: Connection | None = None
        self.log: list[tuple[int, object]] = []
        self.frame = 0
        """How many frames `busy.churn` has shown."""
        # A test replaces these to damage the bytes on their way.
        self.to_board: Callable[[bytes], bytes] = bytes
        self.to_host: Callable[[bytes], bytes] = bytes

    def connect(self) -> Snapshot:
        self.host = Connection(self.board.now / 1e6)
        return self.wait(Snapshot)

    def _pump(self, data: bytes = b"") -> None:
        self._exchange(data, self.board.now, self.board.write)

    def _exchange(self, data: bytes, now_us: int, write: Callable[[bytes], object]) -> None:
        if self.host:
            now = now_us / 1e6
            for event in self.host.receive(self.to_host(data), now):
                self.log.append((now_us, event))
                if isinstance(event, Hello):
                    self.host.configure(self.layout.devices, self.layout.idle_memory())
                    self.host.show(self.memory)
            if data := self.to_board(self.host.outgoing(now)):
                write(data)

    def run(self, ms: float) -> None:
        """The host wakes only for bytes and at its deadline, as the daemon does."""
        end = self.board.now + round(ms * 1000)
        while self.board.now < end:
            self._pump()
            due = round(self.host.deadline() * 1e6) if self.host else end
            self.board.advance(us=max(100, min(end, due, self.board.now + 5000) - self.board.now))

    def wait(self, kind: type[E], seconds: int = 5) -> E:
        seen = len(self.events(kind))
        for _ in range(seconds * 200):
            self.run(5)
            if len(found := self.events(kind)) > seen:
                return found[seen]
        raise TimeoutError(f"no {kind.__name__}; the last events were {self.log[-5:]}")

    def events(self, kind: type[E]) -> list[E]:
        return [event for _, event in self.log if isinstance(event, kind)]

    def show(self, **values: Any) -> None:
        for name, value in values.items():
            self.layout.painters[name](self.memory, OutputState(value))
        assert self.host, "the rig is not connected"
        self.host.show(self.memory)
        self._pump()

    def values(self, name: str) -> list[int]:
        """Each reported value of a control that has one pin."""
        (pin,) = self.layout.readers[name].pins
        return [event.value for event in self.events(PinValue) if event.pin == pin]

    def readings(self, name: str) -> list[int | None]:
        """Each value of such a control that was not seen to change."""
        (pin,) = self.layout.readers[name].pins
        return [event.values[pin] for event in self.events(PinsRead) if pin in event.values]

    def detents(self, name: str) -> list[int]:
        """Each detent, as 1 or -1."""
        counts = [e.count for e in self.events(Detents) if self.layout.knobs[e.pin] == name]
        return [1 if count > 0 else -1 for count in counts for _ in range(abs(count))]
