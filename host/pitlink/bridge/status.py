"""All that the fronts know of a bridge: its status at any moment, and its stream of events."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Protocol

from pitlink.config.model import Board
from pitlink.contract.actions import Action, Target, Value
from pitlink.contract.board import BoardEvent, OutputState, Position
from pitlink.contract.sim import Readings, Sim, SimState
from pitlink.link.health import BoardHealth
from pitlink.wiring.engine import Wiring
from pitlink.wiring.sync import Mismatch


class BoardLink(Protocol):
    """What the bridge needs of whatever reaches its boards. All calls come from the event loop."""

    async def run(self, emit: Callable[[BoardEvent], None]) -> None:
        """Find the boards and report on them, until cancelled."""

    def update(self, boards: Sequence[Board]) -> None:
        """Take a new set of board files."""

    def show(self, board: str, states: Mapping[str, OutputState]) -> None:
        """Change some outputs."""

    def ask_time(self, board: str) -> None:
        """Have a `BoardTime` reported, after every move that came before it."""

    def home(self) -> None:
        """Have every stepper find its home."""

    def renew_lease(self, may_be_paused: bool = False) -> None:
        """Let the outputs that must stop with the sim, such as a shaker, run a moment longer. A
        force can move a hand, so it is left out unless the sim is known to run."""

    def health(self) -> Mapping[str, BoardHealth]: ...

    def pin_values(self, board: str) -> Mapping[int, int]: ...


@dataclass(eq=False)
class SimStatus:
    """A sim, and all that it has said, since that comes before it is known to be the live one."""

    sim: Sim
    state: SimState = field(default_factory=SimState)
    values: dict[str, Value | None] = field(default_factory=dict)
    as_of: float = 0.0
    described: dict[Target, Target] = field(default_factory=dict)
    also_watched: list[Set[str]] = field(default_factory=list)


class Status:
    """It is always up to date. Only the bridge changes it."""

    def __init__(
        self, boards: Sequence[Board], sims: Sequence[Sim], link: BoardLink, wiring: Wiring
    ) -> None:
        self.board_files = boards
        self.sims = [SimStatus(sim) for sim in sims]
        self.live: SimStatus | None = None
        """The one sim that the panel works."""
        self._link, self._wiring = link, wiring

    @property
    def takes_input(self) -> bool:
        return self._wiring.takes_input

    @property
    def values(self) -> Mapping[str, Value | None]:
        """The live sim's readings, the controls' positions and the panel's own variables."""
        return self._wiring.values.latest

    @property
    def as_of(self) -> float:
        """The time at which the sim is known to have held those readings."""
        return self._wiring.values.as_of

    def mismatches(self) -> list[Mismatch]:
        return self._wiring.mismatches()

    def position_in_sim(self, full_name: str) -> Position | None:
        return self._wiring.position_in_sim(full_name)

    @property
    def is_muted(self) -> bool:
        return self._wiring.is_muted

    def boards(self) -> Mapping[str, BoardHealth]:
        return self._link.health()

    def pin_values(self, board: str) -> Mapping[int, int]:
        return self._link.pin_values(board)


@dataclass(frozen=True, slots=True)
class SimChanged:
    label: str
    state: SimState
    live: bool


@dataclass(frozen=True, slots=True)
class Acted:
    control: str
    """As BOARD.NAME."""
    action: Action


@dataclass(frozen=True, slots=True)
class ActedOnPanel:
    """A hand has set one of the panel's own values, or given pitlink a command."""

    action: Action


@dataclass(frozen=True, slots=True)
class Shown:
    board: str
    states: Mapping[str, OutputState]
    """Only those that changed."""


@dataclass(frozen=True, slots=True)
class Rewired:
    boards: Sequence[Board]


BridgeEvent = BoardEvent | SimChanged | Readings | Acted | ActedOnPanel | Shown | Rewired
"""Readings are the live sim's."""
