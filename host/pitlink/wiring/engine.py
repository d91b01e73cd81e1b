"""The wiring of a whole cockpit: events and the time go in, effects come out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pitlink.config.fields import is_own
from pitlink.config.model import Board
from pitlink.config.templates import plain
from pitlink.contract.actions import Action
from pitlink.contract.board import BoardJoined, BoardLost, Look, Moved, Position, Turned
from pitlink.contract.notices import Notice, Severity
from pitlink.contract.sim import Described, Phase, Readings, SimState
from pitlink.parts.base import Control, Input, Motion
from pitlink.wiring.actuator import Actuator
from pitlink.wiring.buttons import WiredButton
from pitlink.wiring.harness import Harness, in_use
from pitlink.wiring.holds import Release
from pitlink.wiring.inputs import Mismatch, Wired
from pitlink.wiring.knobs import WiredKnob
from pitlink.wiring.levers import NEAR
from pitlink.wiring.values import Values
from pitlink.wiring.variables import Variables

Event = BoardJoined | BoardLost | Moved | Turned | SimState | Readings | Described

# An aircraft's own wiring names values that the sim has yet to send.
_WAIT_FOR_NEW_READINGS = 0.5


@dataclass(frozen=True, slots=True)
class Effects:
    actions: Sequence[tuple[str, Action]]
    """In order, each with the control that caused it, as BOARD.NAME."""
    looks: Mapping[str, Mapping[str, Look]]
    notices: Sequence[Notice]


def _can_stand(control: Control | None, was: Control, position: Position) -> bool:
    """Whether an edited control may still be where it was."""
    if not isinstance(control, Input) or type(control) is not type(was):
        return False
    return control.motion is not Motion.LATCHING or position < control.position_count


class Wiring:
    def __init__(
        self,
        boards: Sequence[Board],
        now: float,
        *,
        always_sync: bool = False,
        owed: Iterable[Release] = (),
    ) -> None:
        self.values = Values()
        self.variables = Variables(self.values)
        self.actuator = Actuator(self.values, self.variables, owed)
        self._always_sync = always_sync
        self._state = SimState()
        self._flight: tuple[str, int] | None = None
        self._positions: dict[str, dict[str, Position]] = {}
        """Of the boards that are present."""
        self._told: dict[str, dict[str, Position]] = {}
        """The positions of which this flight has heard, for each board that it has met."""
        self._catch_up_at: float | None = None
        self._timed: set[Wired] = set()
        self._boards: Sequence[Board] = ()
        self._harness = Harness((), None, self.actuator)
        self.rewire(boards, now)

    def rewire(self, boards: Sequence[Board], now: float) -> None:
        """Take new board files. Nothing moves in the sim, except that what is held is let go."""
        self.actuator.now = now
        before = {board.name: board.controls for board in self._boards}
        after = {board.name: board.controls for board in boards}
        self._positions = {
            board: {
                name: position
                for name, position in positions.items()
                if _can_stand(after[board].get(name), before[board][name], position)
            }
            for board, positions in self._positions.items()
            if board in after
        }
        # A control that is defined anew may report another position without having moved.
        self._told = {
            board: {
                name: position
                for name, position in positions.items()
                if after[board].get(name) == before[board][name]
            }
            for board, positions in self._told.items()
            if board in after
        }
        for reading in self._harness.by_reading:
            self.values.put(reading, None)
        self._boards = boards
        self.variables.declare({name: it for b in boards for name, it in b.state.items()}, now)
        self._build()

    def use_sim(self, name: str, now: float) -> None:
        """Make another sim the live one. Its readings and its state follow as events."""
        self.handle(SimState(), now)
        self.actuator.sim, self._flight = name, None
        self.actuator.described.clear()
        for reading in [it for it in self.values.latest if not is_own(it)]:
            self.values.put(reading, None)
        self._build()

    def _build(self) -> None:
        self.let_go()
        self._harness = Harness(self._boards, self._state.aircraft, self.actuator)
        for board in self._positions:
            self._place(board)

    def _place(self, board: str) -> None:
        for name, wired in self._harness.inputs[board].items():
            wired.position = self._positions.get(board, {}).get(name)
            self.values.put(wired.reading, wired.position)
        with self.variables.sparing_agreed():
            for wired in self._harness.inputs[board].values():
                wired.sync(own=True)

    def let_go(self, board: str | None = None) -> None:
        """Release what one board holds, or what all do."""
        for name, inputs in self._harness.inputs.items():
            for wired in inputs.values() if board in (None, name) else ():
                wired.let_go()

    def handle(self, event: Event | None, now: float) -> None:
        """None only tells the time. Call `effects` next."""
        self.actuator.now = now
        self.variables.tick(now)
        match event:
            case Readings():
                for name, value in event.changed.items():
                    self.values.put(name, value)
                self.values.as_of = event.as_of
                self.actuator.readings_arrived()
            case Moved() | Turned() if event.board in self._positions:
                if wired := self._harness.inputs[event.board].get(event.control):
                    self._work(wired, event)
            case BoardJoined() if event.board in self._harness.inputs:
                self._join(event)
            case BoardLost() if event.board in self._positions:
                self._lose(event.board)
            case Described():
                self.actuator.described[event.declared] = event.actual
            case SimState():
                self._change_state(event)
        for wired in list(self._timed):
            if wired.deadline is None:
                self._timed.remove(wired)
            elif wired.deadline <= now:
                self.actuator.who, self.actuator.fleeting = wired.who, True
                wired.tick()
        self.actuator.fleeting = False

    def _work(self, wired: Wired, event: Moved | Turned) -> None:
        self.actuator.who = wired.who
        self.actuator.fleeting = (
            isinstance(event, Turned)
            or isinstance(wired, WiredButton)
            or event.position in wired.control.sprung
        )
        acts = self.actuator.live and not self.actuator.muted_by
        if isinstance(event, Moved):
            wired.position = self._positions[event.board][event.control] = event.position
            self.values.put(wired.reading, event.position)
            if self.actuator.live and event.board in self._told:
                self._told[event.board][event.control] = event.position
            if acts:
                wired.move(event.position)
                self._timed |= {wired} if wired.deadline is not None else set()
            else:
                wired.let_go()
                wired.sync(own=True)
        elif acts and event.detents and isinstance(wired, WiredKnob):
            for reading in wired.turn(event.detents):
                if isinstance(button := self._harness.by_reading.get(reading), WiredButton):
                    button.used_as_shift = True

    def _join(self, event: BoardJoined) -> None:
        inputs = self._harness.inputs[event.board]
        self.let_go(event.board)
        self._positions[event.board] = {n: at for n, at in event.positions.items() if n in inputs}
        self._place(event.board)
        self._catch_up_at = self._catch_up_at or 0.0

    def _lose(self, board: str) -> None:
        positions = self._positions.pop(board)
        if board in self._told:
            self._told[board] = positions | self._told[board]
        self.let_go(board)
        self._place(board)

    def _change_state(self, state: SimState) -> None:
        before, self._state = self._state, state
        flight = self.actuator.sim, state.flight
        if self.actuator.live and (not state.phase.takes_input or flight != self._flight):
            self.let_go()
            self.actuator.interrupt()
        wait = False
        if state.aircraft != before.aircraft:
            old, new = (in_use(self._boards, flight[0], it.aircraft) for it in (before, state))
            wait = old != new
            self._build()
        if state.phase.takes_input and not self.actuator.live:
            self.actuator.live = True
            self._catch_up_at = self.actuator.now + _WAIT_FOR_NEW_READINGS if wait else 0.0
            if flight != self._flight:
                self._flight, self._told = flight, {}
                self.actuator.new_flight()

    def _catch_up(self, *, forced: bool) -> None:
        """Sync the boards that this flight has not met, and send what moved unheard on the rest."""
        syncs = forced or self._always_sync or self._state.parked
        differing: list[Mismatch] = []
        for board, inputs in self._harness.inputs.items():
            if (positions := self._positions.get(board)) is None:
                continue
            told = None if forced else self._told.get(board)
            self._told[board] = (told or {}) | positions
            for name, wired in inputs.items():
                if told is None:
                    due = wired.control.sync
                else:
                    due = name in told and abs(told[name] - positions.get(name, told[name])) > NEAR
                if due and (syncs or told is not None):
                    wired.sync(own=False, heard=told[name] if told else None)
                differing += self._unresolved(wired) if due else []
        if differing:
            listed = "; ".join(
                f"{it.control} is {plain(it.panel)} and the sim has {plain(it.sim)}"
                for it in differing
            )
            remedy = "Move each to take over" + ("" if syncs else ", or force a sync with --sync")
            self.actuator.notices.append(Notice(f"Left as they are: {listed}. {remedy}"))
        if forced:
            self.actuator.notices.append(Notice("Synced the panel to the sim", Severity.INFO))

    def _unresolved(self, wired: Wired) -> list[Mismatch]:
        return [it for it in wired.mismatches() if not self.actuator.is_seeking(it.target)]

    def mismatches(self) -> list[Mismatch]:
        """The controls that now disagree with the sim."""
        inputs = self._harness.by_reading.values() if self.actuator.live else ()
        return [mismatch for wired in inputs for mismatch in self._unresolved(wired)]

    def effects(self) -> Effects:
        actuator = self.actuator
        actuator.send_releases()
        changed = self._harness.settle(joining=self._catch_up_at is not None)
        due = self._catch_up_at is not None and self.values.as_of >= self._catch_up_at
        if actuator.live and (due or actuator.sync_asked):
            self._catch_up(forced=actuator.sync_asked)
            self._catch_up_at, actuator.sync_asked = None, False
        shows = actuator.live or self._state.phase is Phase.REPLAY
        looks = self._harness.outputs.refresh(self.values.latest, changed, shows, actuator.now)
        effects = Effects(actuator.sent, looks, actuator.notices)
        actuator.sent, actuator.notices = [], []
        return effects

    def deadline(self) -> float | None:
        """When `handle` is next due, if no event comes first."""
        times = [self.variables.deadline(), self._harness.outputs.deadline()]
        times += [wired.deadline for wired in self._timed]
        return min((time for time in times if time is not None), default=None)
