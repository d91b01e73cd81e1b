"""The wiring of a whole cockpit: events and the time go in, effects come out."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from pitlink.config.fields import HOME, SYNC, is_own
from pitlink.config.model import Board
from pitlink.contract.actions import Action, Cause, Origin, Target
from pitlink.contract.board import (
    BoardJoined,
    BoardLost,
    BoardTime,
    Moved,
    OutputState,
    Position,
    PositionsRead,
    Turned,
)
from pitlink.contract.notices import Notice
from pitlink.contract.sim import Described, Phase, Readings, SimState, Travelling, Undelivered
from pitlink.parts.base import Input, Motion
from pitlink.wiring.actuator import Actuator
from pitlink.wiring.bindings import Bindings, in_use
from pitlink.wiring.buttons import WiredButton
from pitlink.wiring.delivery import Delivery
from pitlink.wiring.inputs import NEAR, WiredInput, WiredKnob
from pitlink.wiring.messages import Messages
from pitlink.wiring.requests import Release
from pitlink.wiring.sync import Mismatch, Sync
from pitlink.wiring.values import Values
from pitlink.wiring.variables import Variables

FromBoard = BoardJoined | BoardLost | PositionsRead | Moved | Turned | BoardTime
FromSim = SimState | Readings | Described | Undelivered | Travelling
Event = FromBoard | FromSim

# New bindings name values that the sim has yet to send.
_WAIT_FOR_NEW_READINGS = 0.5
_SOONEST_TIME_REQUEST = 0.005
_REPEAT_TIME_REQUEST = 0.25
_OUTAGES = {
    Phase.AWAY: "the sim is not answering",
    Phase.SILENT: "the sim is not answering",
    Phase.LOADING: "the sim is loading",
    Phase.REPLAY: "the sim is playing a replay",
}


@dataclass(frozen=True, slots=True)
class Effects:
    actions: Sequence[Action]
    """For the sim, in order."""
    states: Mapping[str, Mapping[str, OutputState]]
    notices: Sequence[Notice]
    unreleased: frozenset[Release]
    """To be stored before the actions are sent, so that a kill leaves no press unrecorded."""
    time_requests: Sequence[str]
    """The boards to ask for a `BoardTime`."""
    home: bool
    """Whether the steppers are to find their homes."""
    own_actions: Sequence[Action]
    """What hands have done to the panel's own values. It is done already."""


class _First(Enum):
    """What is known of a position that no hand was seen to choose."""

    NEW = auto()  # this flight has not met the board before
    CHANGED = auto()  # it was moved while it could not be read
    UNCHANGED = auto()
    UNKNOWN = auto()  # its last position is not known, or the sim was away and may have changed
    SAVED = auto()  # the board file was saved, which never moves anything
    FORCED = auto()  # a sync was asked for before the sim's client was ready for this control


_UNSEEN = (_First.NEW, _First.CHANGED, _First.UNKNOWN)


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
        self._messages = Messages()
        self._delivery = Delivery(self.values, self._messages, owed)
        self._actuator = Actuator(self.values, self.variables, self._delivery, self._messages)
        self._sync = Sync(self._actuator)
        self._always_sync = always_sync
        self._state = SimState()
        self._flight: tuple[str, int] | None = None
        self._described: dict[Target, Target] = {}
        self._present: set[str] = set()
        """The boards that are there."""
        self._met: set[str] = set()
        """The boards that have been there at some time in this flight."""
        self._last_read: dict[str, Position] = {}
        """Where each control that cannot be read now stood when it last could, by its reading."""
        self._first: dict[str, _First] = {}
        """The first positions that have been neither synced nor listed yet, by their reading."""
        self._compare_from = 0.0
        """They are compared with the sim once its readings are this recent."""
        self._postponed: list[tuple[WiredInput, Moved | Turned]] = []
        """Moves of controls for which the sim's client is not ready yet."""
        self._sync_is_forced = self._home_is_due = False
        self._timed: dict[WiredButton, float] = {}
        """The buttons that wait for a time, each with when its board is next asked for that."""
        self._changed: set[str] = set()
        self._boards: Sequence[Board] = ()
        self._bindings = Bindings((), "", self._state, {}, self._actuator)
        self.rewire(boards, now)

    @property
    def sim(self) -> str:
        """The dialect of the live sim, or of the last one."""
        return self._delivery.sim

    @property
    def takes_input(self) -> bool:
        """Whether a move reaches the sim, now or when its stutter ends."""
        return not self._delivery.outage

    def mismatches(self) -> list[Mismatch]:
        """The controls that now disagree with the sim."""
        inputs = self._bindings.by_reading.values() if self.takes_input else ()
        return list(self._sync.mismatches(inputs))

    def position_in_sim(self, full_name: str) -> Position | None:
        """Where a control would have to stand to agree with the sim, if any position does."""
        return self._sync.agreeing_position(self._bindings.by_reading[f"panel.{full_name}"])

    @property
    def is_muted(self) -> bool:
        return any(it.is_muting for it in self._bindings.mutes)

    def rewire(self, boards: Sequence[Board], now: float) -> None:
        """Take new board files. Nothing moves in the sim, except that what is held is let go."""
        old, new = (in_use(it, self.sim, self._state)[0] for it in (self._boards, boards))
        self.values.stale |= new - old
        self._boards = boards
        self._present &= {board.name for board in boards}
        self.variables.declare({name: it for b in boards for name, it in b.state.items()}, now)
        self._build(now)
        for control in self._bindings.by_reading.values():
            self._first.setdefault(control.reading, _First.SAVED)
        if self.takes_input:
            self._compare_from = now + _WAIT_FOR_NEW_READINGS
        self._settle(None, now)

    def use_sim(self, name: str, now: float) -> None:
        """Make a sim the live one. Its readings and its state follow as events."""
        self.handle(SimState(), now)
        self._delivery.sim = name
        self._described.clear()
        for reading in [it for it in self.values.latest if not is_own(it)]:
            self.values.put(reading, None)
        self._build(now)

    def force_sync(self) -> None:
        """Give the sim the panel's positions, parked or not. Call `handle` next."""
        if outage := self._delivery.outage:
            self._messages.say(f"There was no sync, because {outage}")
        else:
            self._sync_is_forced = True

    def stop(self, now: float) -> None:
        """Release all that is held. Only the sim's events should follow."""
        self._present.clear()
        self._first.clear()
        self._let_go(self._bindings.by_reading.values(), now)
        self._delivery.stop(now)

    def handle(self, event: Event | None, now: float) -> None:
        """None only tells the time. Call `effects` next."""
        no_hand = Cause(origin=Origin.CONDITION, at=now)
        self.variables.tick(now)
        if self.values.changed and not isinstance(event, Readings):
            # What a timer or the other pilot sets off must not pass for the work of this hand.
            self._settle(no_hand, now)
        cause: Cause | None = no_hand
        if isinstance(event, FromBoard):
            cause = self._from_board(event, now)
        elif isinstance(event, SimState):
            cause = no_hand if self.takes_input else None
            self._change_state(event, now)
        elif event:
            self._from_sim(event, now)
        self._settle(cause, now)
        for command in self._actuator.take_commands():
            self._home_is_due |= command == HOME
            if command == SYNC:
                self.force_sync()

    def effects(self, now: float) -> Effects:
        actions = self._delivery.flush(now)
        if self._delivery.is_ready and not self._delivery.has_backlog:
            self._reconcile(now)
            actions += self._delivery.flush(now)
            self._sync.report()
        has_data = self.takes_input or self._state.phase is Phase.REPLAY
        states = self._bindings.outputs.refresh(self.values.latest, self._changed, has_data, now)
        self._changed = set()
        asking = [button for button, ask_at in self._timed.items() if ask_at <= now]
        self._timed |= dict.fromkeys(asking, now + _REPEAT_TIME_REQUEST)
        home, self._home_is_due = self._home_is_due, False
        boards = list({button.board for button in asking})
        unreleased = self._delivery.unreleased()
        own = self._actuator.take_own_actions()
        return Effects(actions, states, self._messages.take(), unreleased, boards, home, own)

    def deadline(self) -> float | None:
        """When `handle` is next due, if no event comes first."""
        times = (
            self.variables.deadline(),
            self._bindings.outputs.deadline(),
            *self._timed.values(),
        )
        return min((time for time in times if time is not None), default=None)

    def _settle(self, cause: Cause | None, now: float) -> None:
        self._changed |= self._bindings.machines.settle(cause, now)

    def _build(self, now: float) -> None:
        old, sim = self._bindings.by_reading, self._delivery.sim
        self._abandon_postponed(old.values(), now)
        self._let_go(old.values(), now)
        self._sync.report(at_once=True)
        self._bindings = Bindings(self._boards, sim, self._state, self._described, self._actuator)
        for reading, before in old.items():
            control = self._bindings.by_reading.get(reading)
            if not control or control.control != before.control:
                # A control that is defined anew may report another position without having moved.
                self._last_read.pop(reading, None)
            if control and _can_stand(control.control, before.control, before.position):
                control.place(before.position)
                if control.control.position_labels != before.control.position_labels:
                    # The number is the same, so the value would otherwise keep its old label.
                    self.values.put(reading, None)
                    self.values.put(reading, control.control.value_at(before.position or 0))
            else:
                self.values.put(reading, None)
        self._give_to_variables(self._bindings.by_reading.values(), now)

    def _let_go(self, controls: Iterable[WiredInput], now: float) -> None:
        for control in controls:
            control.let_go(now)
            if isinstance(control, WiredButton):
                self._timed.pop(control, None)

    def _give_to_variables(self, controls: Iterable[WiredInput], now: float) -> None:
        with self.variables.sparing_agreed():
            for control in controls:
                self._sync.give_to_variables(control, now)

    def _from_board(self, event: FromBoard, now: float) -> Cause | None:
        """The result is the hand's move, if this event was one and it may act."""
        inputs = self._bindings.inputs.get(event.board)
        was_present = event.board in self._present
        if inputs is None or not (was_present or isinstance(event, BoardJoined)):
            return None
        match event:
            case Moved() | Turned() if control := inputs.get(event.control):
                return self._work(control, event, now)
            case BoardTime():
                for button in [it for it in self._timed if it.board == event.board]:
                    button.tick(event.at, now)
                    self._time(button, now)
                    self._settle(Cause(button.name, at=event.at), now)
            case BoardJoined():
                self._present.add(event.board)
                positions = {it: event.positions.get(name) for name, it in inputs.items()}
                # A board that joins again without having been lost was given a saved file.
                is_new = event.board not in self._met
                self._met.add(event.board)
                kind = _First.SAVED if was_present else _First.NEW if is_new else None
                self._read(positions, now, kind)
            case PositionsRead():
                self._read({inputs[n]: at for n, at in event.positions.items() if n in inputs}, now)
            case BoardLost():
                self._present.remove(event.board)
                self._read(dict.fromkeys(inputs.values()), now)
        return None

    def _read(
        self,
        positions: Mapping[WiredInput, Position | None],
        now: float,
        kind: _First | None = None,
    ) -> None:
        """Take positions that no hand was seen to choose. None is for one that cannot be read."""
        self._abandon_postponed(positions, now)
        self._let_go(positions, now)
        for control, position in positions.items():
            reading = control.reading
            last = self._last_read.pop(reading, control.position)
            control.place(position)
            self.values.put(
                reading, position if position is None else control.control.value_at(position)
            )
            self._sync.forget(control)
            if position is None:
                if last is not None:
                    self._last_read[reading] = last
                continue
            first = _First.UNCHANGED
            if last is None or abs(last - position) > NEAR:
                first = _First.UNKNOWN if last is None else _First.CHANGED
                # Whatever was still on its way is for a position that the control has left.
                self._delivery.withdraw(control.name)
            if kind is _First.NEW or self._first.get(reading) not in _UNSEEN:
                self._first[reading] = kind or first
        self._give_to_variables(positions, now)

    def _work(self, control: WiredInput, event: Moved | Turned, now: float) -> Cause | None:
        is_muted = self.is_muted
        if self._state.unready and self._is_unready(control):
            is_position = control.control.motion in (Motion.LATCHING, Motion.SLIDING)
            if is_position or is_muted:  # Only the newest position counts.
                self._postponed = [it for it in self._postponed if it[0] is not control]
            if not is_muted:
                self._postponed.append((control, event))
                return None
        if not self._delivery.sim and self._is_wired_to_a_sim(event) and not is_muted:
            self._delivery.dropped(control.name, now)
        if isinstance(event, Moved):
            self.values.put(control.reading, control.control.value_at(event.position))
            self._first.pop(control.reading, None)
            self._sync.forget(control)
            if is_muted:
                self._let_go([control], now)
                self._delivery.withdraw(control.name)
                control.place(event.position)
                self._sync.give_to_variables(control, now)
            else:
                control.move(event.position, event.at, now)
            if isinstance(control, WiredButton):
                self._time(control, now)
        elif isinstance(control, WiredKnob) and event.detents and not is_muted:
            if not self.takes_input:
                if control.does_anything:
                    self._delivery.dropped(control.name, now)
                return None
            for reading in control.turn(event.detents, event.at, now):
                if isinstance(button := self._bindings.by_reading.get(reading), WiredButton):
                    button.used_as_shift = True
        return None if is_muted else Cause(control.name, at=event.at)

    def _is_unready(self, control: WiredInput) -> bool:
        return any(not self._state.unready.isdisjoint(action.targets) for action in control.bound)

    def _work_postponed(self, now: float) -> None:
        """Each keeps the time of its move, so a press or a hazard that is too late is named."""
        postponed, self._postponed = self._postponed, []
        for control, event in postponed:
            self._settle(self._work(control, event, now), now)

    def _abandon_postponed(self, controls: Collection[WiredInput], now: float) -> None:
        for control, event in self._postponed:
            if control in controls:
                text = "not sent, because pitlink was still reading the aircraft. Work it again"
                self._messages.name(control.name, text, now)
                if isinstance(event, Moved):
                    control.place(event.position)
                    self.values.put(control.reading, event.position)
        self._postponed = [it for it in self._postponed if it[0] not in controls]

    def _is_wired_to_a_sim(self, event: Moved | Turned) -> bool:
        boards = (board for board in self._boards if board.name == event.board)
        return any(it.inputs.get(event.control) for b in boards for it in b.bindings.values())

    def _time(self, button: WiredButton, now: float) -> None:
        if (deadline := button.deadline) is None:
            self._timed.pop(button, None)
        else:
            self._timed[button] = max(deadline, now + _SOONEST_TIME_REQUEST)

    def _from_sim(self, event: Readings | Described | Undelivered | Travelling, now: float) -> None:
        match event:
            case Readings():
                for name, value in event.changed.items():
                    self.values.put(name, value)
                self.values.as_of = event.as_of
                self._delivery.readings_arrived(event.changed, now)
            case Described():
                self._described[event.declared] = event.actual
                self._bindings.describe(event.declared)
            case Undelivered():
                self._delivery.undelivered(event, now)
            case Travelling():
                self._delivery.travelling(event)

    def _change_state(self, state: SimState, now: float) -> None:
        before, self._state = self._state, state
        sim, delivery = self._delivery.sim, self._delivery
        is_new_flight = (sim, state.flight) != self._flight
        if outage := _OUTAGES.get(state.phase):
            self._interrupt(outage, now)
        elif is_new_flight:
            self._interrupt("a new flight has begun", now)
        elif state.phase is Phase.STALLED:
            delivery.stall()
        if (state.aircraft, state.version) != (before.aircraft, before.version):
            if in_use(self._boards, sim, state) != in_use(self._boards, sim, before):
                self._compare_from = now + _WAIT_FOR_NEW_READINGS
            self._build(now)
        if state.phase is Phase.AWAY:
            self._first = dict.fromkeys(self._bindings.by_reading, _First.UNKNOWN) | {
                reading: it for reading, it in self._first.items() if it in _UNSEEN
            }
        if state.phase.takes_input and not delivery.is_ready:
            if is_new_flight:
                self._flight = sim, state.flight
                self._first = dict.fromkeys(self._bindings.by_reading, _First.NEW)
                self._last_read.clear()
                self._met = set(self._present)
                delivery.new_flight()
                self._messages.new_flight()
            delivery.resume(now)
        self._work_postponed(now)

    def _interrupt(self, reason: str, now: float) -> None:
        was_flying = self.takes_input
        self._delivery.interrupt(reason, now)
        if was_flying:
            self._let_go(self._bindings.by_reading.values(), now)
            self._sync.report(at_once=True)
            if self._sync_is_forced:
                self._sync_is_forced = False
                self.force_sync()

    def _reconcile(self, now: float) -> None:
        """Deal with first positions: give them to a parked aircraft, and list the rest."""
        inputs = self._bindings.by_reading
        if self._sync_is_forced:
            self._sync_is_forced = False
            self._first = {
                name: _First.FORCED for name, it in inputs.items() if self._is_unready(it)
            }
            ready = [it for name, it in inputs.items() if name not in self._first]
            self._sync.run(ready, now, forced=True)
        if not self._first or self.values.as_of < self._compare_from:
            return
        first = {
            it: self._first[reading] for reading, it in inputs.items() if reading in self._first
        }
        self._first = {it.reading: first.pop(it) for it in list(first) if self._is_unready(it)}
        # --sync is for joining a flight. A plug that works loose later is no request for one.
        permitted = {_First.FORCED, _First.NEW} if self._always_sync else {_First.FORCED}
        permitted |= set(_UNSEEN) if self._state.parked else set()
        self._sync.run([it for it in first if first[it] in permitted], now, forced=False)
        rest = {it: kind is _First.CHANGED for it, kind in first.items() if kind not in permitted}
        if all(first[it] is _First.SAVED for it in rest):
            why = "saving a file moves nothing"
        elif self._state.parked:
            why = "they have not been moved"
        else:
            why = self._state.why_not_parked or "the sim does not say that the aircraft is parked"
        self._sync.list_mismatches(rest, why)


def _can_stand(control: Input, was: Input, position: Position | None) -> bool:
    """Whether an edited control may still be where it was."""
    if position is None or type(control) is not type(was):
        return False
    return control.motion is not Motion.LATCHING or position < control.position_count
