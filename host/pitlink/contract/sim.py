"""The interface that every sim implements. docs/dev/adding-a-sim.md explains it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar, Literal, NamedTuple, Protocol

from pydantic import BaseModel, ConfigDict

from pitlink.contract.actions import Action, Target, Value
from pitlink.contract.notices import Notice

LONGEST_STUTTER = 3.0
"""Seconds of silence after which a stutter is an outage. It is also how late a hazard may begin."""
CONFIRMED_AFTER = 0.5
"""An action has arrived if the sim answers this many seconds later and no loss was reported."""


class Verb(BaseModel, ABC):
    """An action that only one sim has, as the keys that it adds to a binding's table."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @abstractmethod
    def target(self) -> Target: ...

    def caution(self) -> str | None:
        """What `check` should tell someone who got this board file from a stranger."""
        return None


ShownAs = Literal["lamp", "needle"] | int | tuple[int, int]
"""What an output is. A number is a window's width, and a pair is a grid's columns and rows."""


@dataclass(frozen=True)
class Dialect:
    """How a board file names things in one sim. It does no I/O.

    `reading` and `target` raise ValueError, with cause and remedy, for a name that cannot be right.
    """

    name: str
    """The key in a board file, and the flag of `pitlink run`."""
    title: str
    default_port: int
    reading: Callable[[str], str]
    """Checks the name of a value and returns its normal form."""
    target: Callable[[str], Target]
    verbs: Mapping[str, type[Verb]] = field(default_factory=dict)
    """Each verb, by the key of a binding that chooses it."""
    setup: str = ""
    """One sentence on how to make the sim listen, on loopback if it can."""
    tells_version: bool = False
    """Its client fills in `SimState.version`, so an override can name a version."""
    listener: str = "address"
    """What the flag's HOST:PORT is the address of, in words that can follow the sim's name."""
    can_keep_to_loopback: bool = False
    """Whether following `setup` closes the sim to other computers."""
    unit: Callable[[str], str] = lambda reading: ""
    """A reading's unit, for a sim whose names do not end in theirs."""
    indication: Callable[[str, ShownAs], str] | None = None
    """Checks an output's `control`, if the sim's cockpit has named lamps, needles and windows.
    The result is a reading: whether it is lit, its angle in degrees, or its text."""
    clocks: frozenset[str] = frozenset()
    """For a sim that answers while it is paused and does not say so, readings of which at least
    one changes whenever it runs."""


class Phase(StrEnum):
    AWAY = "away"
    LOADING = "loading"
    STALLED = "stalled"  # a stutter in flight, for which input waits
    SILENT = "not answering"  # an outage, although the connection is still open
    REPLAY = "replay"
    PAUSED = "paused"
    RUNNING = "running"

    @property
    def takes_input(self) -> bool:
        return self in (Phase.PAUSED, Phase.RUNNING)

    @property
    def is_flying(self) -> bool:
        """Whether the sim takes input, or only stutters."""
        return self.takes_input or self is Phase.STALLED


@dataclass(frozen=True, slots=True)
class SimState:
    """Sent on every change. Before the first state of a flight that takes input, a sim has sent
    the readings that are watched and knows `parked`, because that state starts the sync."""

    phase: Phase = Phase.AWAY
    flight: int = 0
    """Changes when the sim starts, resets or repositions. A stall leaves it alone, and so does an
    outage after which the same flight is seen to go on."""
    parked: bool | None = None
    """On the ground, still, engines stopped. None if the sim does not say."""
    aircraft: str | None = None
    version: str | None = None
    """The sim's own version, if it says. Like the aircraft, it can choose a board's overrides."""
    why_not_parked: str = ""
    """The condition that failed, in words that can follow "because"."""
    unready: frozenset[Target] = field(default=frozenset(), repr=False)
    """Targets that the client is still learning about. Only what acts on them has to wait."""


@dataclass(frozen=True, slots=True)
class Readings:
    """Sent as values change, and at least ten times a second while the sim answers."""

    changed: Mapping[str, Value | None]
    """By normal name. None means no data."""
    as_of: float
    """A `time.monotonic()` at or after which the sim held every watched value as now reported:
    for a polled sim, when the poll that this answers was sent."""


@dataclass(frozen=True, slots=True)
class Described:
    """What a target turned out to be in the running aircraft. Its readback is then reported too."""

    declared: Target
    actual: Target


@dataclass(frozen=True, slots=True)
class Undelivered:
    """An action that the sim refused, or that may not have reached it.

    A loss is reported before `Readings.as_of` is `CONFIRMED_AFTER` past the sending."""

    action: Action
    refusal: str | None = None
    """Why it cannot work, with the remedy. None means that it was dropped or never answered."""


@dataclass(frozen=True, slots=True)
class Travelling:
    """A target refuses actions only because it is still moving, so it is worth trying longer."""

    target: str
    until: float
    patience: float
    """Replaces the target's own patience until then."""


SimEvent = SimState | Readings | Described | Undelivered | Travelling | Notice


class Correspondent(Protocol):
    """The source of the lines that a carrier sends, and the receiver of those that it hears."""

    def compose(self) -> str:
        """The line of ASCII to send now."""

    def hear(self, text: str) -> None:
        """Each new line under the other pilot's callsign. Anyone may have written it."""

    def report(self, problem: str | None) -> None:
        """About once a second: what stands in the way, with its remedy, if anything does."""


class Carrier(ABC):
    """Passes the newest line of text to and from one other pilot. It may lose any."""

    @abstractmethod
    async def run(self, correspondent: Correspondent) -> None:
        """Exchange lines until cancelled, and then erase ours."""


Wanted = Literal["input", "output"] | None
"""What a search is for. None asks for everything."""


class Match(NamedTuple):
    """Something in a sim that a search has found."""

    name: str
    description: str
    toml: str
    """What goes after the dialect's key in a board file."""
    kind: str = ""
    """The part that suits it, such as `switch` or `led`. Empty for a plain value."""
    positions: tuple[Value, ...] = ()
    """The value of each position of a switch or selector, or the ends of a lever or a needle."""

    @classmethod
    def bare(cls, name: str, description: str, kind: str = "") -> "Match":
        return cls(name, description, json.dumps(name, ensure_ascii=False), kind)


@dataclass
class Probe:
    """What a running sim says of the names in a binding that is being tried."""

    faults: dict[str, str] = field(default_factory=dict)
    """Why a name cannot work, with the remedy."""
    values: dict[str, Value | None] = field(default_factory=dict)
    """What they hold now, as far as the sim says."""
    described: dict[Target, Target] = field(default_factory=dict)


class Sim(ABC):
    """A client for one sim. All calls come from the event loop, and only `run` waits."""

    dialect: Dialect
    label: str
    """Which sim and where, for the user."""
    can_name_clicks: ClassVar[bool] = False
    """Whether `clicked` works."""

    @abstractmethod
    async def run(self, emit: Callable[[SimEvent], None]) -> None:
        """Connect, and reconnect, until cancelled. Deliver what was sent before giving way."""

    @abstractmethod
    def watch(self, readings: Set[str], targets: Set[Target]) -> None:
        """Replace what is in use, at any time. Each new reading is then given a first value."""

    @abstractmethod
    def send(self, actions: Sequence[Action]) -> None:
        """Send at once and in order. Unless the sim is flying, only releases are tried.
        Whatever is dropped or refused is reported as `Undelivered`."""

    async def search(self, words: str, limit: int = 50, wanted: Wanted = None) -> list[Match]:
        """What a control could be wired to, best first. Nothing, if the sim cannot be asked now."""
        return []

    async def clicked(self, on_ready: Callable[[], None] = lambda: None) -> list[Match]:
        """Wait until the user works a control in the sim's cockpit. The result is what that may
        have been, likeliest first. `on_ready` is called, after a second or so, when the user
        may click. Raises ValueError, with words for the user."""
        raise ValueError(f"{self.dialect.title} does not say what is clicked. Search for it")

    async def probe(self, readings: Set[str], targets: Set[Target]) -> Probe | None:
        """Look names up without using them. None, if the sim cannot be asked now."""
        return None

    def carrier(self, callsign: str) -> Carrier | None:
        """For a sim whose multiplayer can carry text."""
        return None
