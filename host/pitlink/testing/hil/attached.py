"""A board on a hub, as a test's thread sees it."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack

from pitlink.bridge.status import BridgeEvent, Shown
from pitlink.config.model import Board
from pitlink.contract.board import (
    BoardJoined,
    BoardLost,
    Moved,
    OutputState,
    Position,
    PositionsRead,
    Turned,
)
from pitlink.contract.notices import Notice
from pitlink.link.health import BoardHealth
from pitlink.link.hub import Hub
from pitlink.link.protocol.events import Stats
from pitlink.testing.hil.background import Background
from pitlink.testing.hil.waiting import Waiter

__tracebackhide__ = True

JOIN_PATIENCE = 3
"""A board has this many time-outs to join, since opening its port may restart it."""


class Attached:
    hub: Hub

    def __init__(self, board: Board, title: str, loop: Background, waiter: Waiter) -> None:
        self.board = board
        self.title = title
        self.loop = loop
        self.waiter = waiter
        self.positions: dict[str, Position] = {}
        self.detents: Counter[str] = Counter()
        self.shown: dict[str, OutputState] = {}
        self._joined = not board.has_hardware
        self._lost: str | None = None

    def hear(self, event: BridgeEvent) -> None:
        match event:
            case BoardJoined(positions=positions):
                self.positions, self._joined = dict(positions), True
            case BoardLost(reason=reason):
                self._lost = reason
            case PositionsRead(positions=read):
                merged = {**self.positions, **read}
                self.positions = {name: it for name, it in merged.items() if it is not None}
            case Moved(control=control, position=position):
                self.positions[control] = position
            case Turned(control=control, detents=detents):
                self.detents[control] += detents
            case Shown(states=states):
                self.shown |= states
            case Notice(text=text):
                self.waiter.log.append(text)

    def use(self, hub: Hub) -> None:
        """Several hubs run at once, and none may open a port that it was not given."""
        self.hub = hub
        hub.opens_known_boards = False

    def serve(self, stack: ExitStack, port: str) -> None:
        """Run the board on a hub of its own, with no bridge."""
        self.use(Hub([self.board], [port]))
        stack.enter_context(self.loop.running(self.hub.run(self.hear)))

    def join(self) -> None:
        if not self.waiter.until(lambda: self._joined, JOIN_PATIENCE * self.waiter.timeout):
            state = self.health().state
            raise self.waiter.failure(f"{self.title} did not join as `{self.board.name}`: {state}")

    def health(self) -> BoardHealth:
        return self.loop.call(self.hub.health)[self.board.name]

    def must_stay(self) -> None:
        """A board that returns has forgotten what it was told to hold."""

        def check() -> None:
            if self._lost:
                raise self.waiter.failure(f"{self.title} was lost: {self._lost}")

        self.waiter.checks.append(check)

    def call(self, method: Callable[..., None], *args: object) -> None:
        self.loop.call(method, self.board.name, *args)

    def round_trip(self) -> Stats:
        """Once this returns, the board has had the commands that went before."""
        try:
            return self.loop.wait(self.hub.stats(self.board.name, self.waiter.timeout))
        except TimeoutError:
            self.waiter.check()
            raise self.waiter.failure(f"{self.title} does not answer") from None
