"""Positions that no hand was seen to choose: a sync gives them to the sim, or they are listed."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from pitlink.config.sync_policy import NOT_REPORTED, why_left_alone
from pitlink.contract.actions import Cause, Intent, Origin, Value
from pitlink.contract.board import Position
from pitlink.contract.notices import Severity
from pitlink.expressions.templates import plain
from pitlink.parts.base import Motion
from pitlink.wiring.actuator import Actuator
from pitlink.wiring.inputs import Setpoint, WiredInput

_MOST_CHANGES_NAMED = 30


@dataclass(frozen=True, slots=True)
class Mismatch:
    control: str
    """As BOARD.NAME."""
    target: str
    panel: Value
    sim: Value
    labels: tuple[str, str | None] | None = None
    """Those of the control's position and of the sim's, if it has labels."""

    def __str__(self) -> str:
        if self.labels:
            here, there = self.labels
            sim = f"at {there}" if there else f"has {plain(self.sim)}"
            return f"{self.control} is at {here} and the sim {sim}"
        return f"{self.control} is {plain(self.panel)} and the sim has {plain(self.sim)}"


@dataclass(slots=True)
class _Item:
    control: WiredInput
    setpoint: Setpoint
    differed: bool
    left_because: str | None


class Sync:
    def __init__(self, actuator: Actuator) -> None:
        self._actuator = actuator
        self._unreported: list[_Item] = []
        self._controls: dict[WiredInput, None] = {}
        self._was_forced = False

    def mismatches(self, controls: Iterable[WiredInput]) -> Iterator[Mismatch]:
        """Without those that are on their way to the sim."""
        for control in controls:
            for setpoint in control.setpoints():
                if not self._actuator.delivery.is_under_way(setpoint.action.target):
                    yield from filter(None, [self._mismatch(control, setpoint)])

    def agreeing_position(self, control: WiredInput) -> Position | None:
        """A lever agrees over a stretch of its travel, of which this is the middle."""
        places: list[Position] = list(range(control.control.position_count))
        if is_lever := control.control.motion is Motion.SLIDING:
            places = [percent / 100 for percent in range(101)]
        trial, agreeing = copy.copy(control), []
        for place in places:
            trial.place(place)
            known = [it for it in trial.setpoints() if not (it.action.is_own or _is_blind(it))]
            if known and all(self._differing(it) is None for it in known):
                agreeing.append(place)
        if is_lever and len(ends := {0, 1}.intersection(agreeing)) == 1:
            return float(ends.pop())
        return agreeing[(len(agreeing) - 1) // 2] if agreeing else None

    def give_to_variables(self, control: WiredInput, now: float) -> None:
        """The panel's own variables always follow a position."""
        for setpoint in control.setpoints():
            if setpoint.action.is_own and setpoint.value is not None:
                self._actuator.ask(setpoint.request(_cause(control, now)), now)

    def run(self, controls: Iterable[WiredInput], now: float, *, forced: bool) -> None:
        """Give the sim these controls' positions. `report` tells the result once it is known."""
        controls = dict.fromkeys(controls)
        self._controls |= controls
        items = [
            _Item(
                control,
                setpoint,
                bool(self._mismatch(control, setpoint)),
                why_left_alone(control.control, setpoint.action, setpoint.value),
            )
            for control in controls
            for setpoint in control.setpoints()
            if not setpoint.action.is_own
        ]
        last_on = {it.setpoint.action.target.key: it for it in items if not it.left_because}
        for item in items:
            last = last_on.get(item.setpoint.action.target.key, item)
            if not item.left_because and last.control is not item.control:
                item.left_because = f"{last.control.name} is wired to the same thing"
            if not item.left_because:
                self._actuator.ask(item.setpoint.request(_cause(item.control, now)), now)
        again = {item.control for item in items}
        self._unreported = [it for it in self._unreported if it.control not in again] + items
        self._was_forced |= forced

    def list_mismatches(self, controls: Mapping[WiredInput, bool], why_no_sync: str) -> None:
        """`controls` says of each whether it has moved unseen since the sim last heard of it."""
        listed = [str(mismatch) for mismatch in self.mismatches(controls)]
        listed += [
            f"{control.name} was moved, and {NOT_REPORTED}"
            for control, moved in controls.items()
            if moved and any(_is_blind(setpoint) for setpoint in control.setpoints())
        ]
        if listed:
            self._actuator.messages.say(
                f"Left as they are: {_once(listed)}. There was no sync, because {why_no_sync}. "
                "Move each to take over, or force a sync with --sync"
            )

    def forget(self, control: WiredInput) -> None:
        """A hand has moved this control, so it is no longer the sync's to report."""
        if control in self._controls:
            del self._controls[control]
            self._unreported = [it for it in self._unreported if it.control is not control]

    def report(self, *, at_once: bool = False) -> None:
        """Say what the sync did, if the sim has answered all of it or if no more will come."""
        if not (self._controls or self._was_forced):
            return
        delivery = self._actuator.delivery
        sent = (it.setpoint.action.target for it in self._unreported if not it.left_because)
        if not at_once and (delivery.has_backlog or any(map(delivery.is_under_way, sent))):
            return
        changed, unconfirmed, left = list[str](), list[str](), list[str]()
        skipped: dict[str, list[str]] = defaultdict(list)
        for item in self._unreported:
            name = item.control.name
            if mismatch := self._mismatch(item.control, item.setpoint):
                left.append(f"{mismatch} ({item.left_because or 'the sim did not take it'})")
            elif _is_blind(item.setpoint):
                (skipped[item.left_because] if item.left_because else unconfirmed).append(name)
            elif item.differed and not item.left_because:
                changed.append(name)
        judged = {(it.control.name, it.setpoint.action.target.name) for it in self._unreported}
        left += [
            f"{it} (its `when` did not hold when the sync began)"
            for it in self.mismatches(self._controls)
            if (it.control, it.target) not in judged
        ]
        sentences = []
        if changed:
            sentences.append(f"Changed: {_names(changed)}")
        if unconfirmed:
            sentences.append(f"Sent, with no way to check: {_names(unconfirmed)}")
        if left:
            sentences.append(f"Left as they are: {_once(left)}. Move each to take over")
        sentences += [f"Not sent: {_names(names)} ({why})" for why, names in skipped.items()]
        if sentences or self._was_forced:
            heading = "The sync is incomplete" if left else "Synced the panel to the sim"
            text = ". ".join([heading, *(sentences or ["Nothing had to change"])])
            self._actuator.messages.say(text, Severity.WARNING if left else Severity.INFO)
        self._unreported, self._controls, self._was_forced = [], {}, False

    def _differing(self, setpoint: Setpoint) -> Value | None:
        """What the sim holds, if that is known to be something else."""
        held = self._actuator.values.latest.get(setpoint.action.target.readback or "")
        return None if held is None or setpoint.agrees_with(held) else held

    def _mismatch(self, control: WiredInput, setpoint: Setpoint) -> Mismatch | None:
        if setpoint.value is None or (held := self._differing(setpoint)) is None:
            return None
        mismatch = Mismatch(control.name, setpoint.action.target.name, setpoint.value, held)
        if not (labels := control.control.position_labels):
            return mismatch
        there = self.agreeing_position(control)
        here = labels[int(control.position or 0)]
        return replace(mismatch, labels=(here, None if there is None else labels[int(there)]))


def _cause(control: WiredInput, now: float) -> Cause:
    return Cause(control.name, Origin.SYNC, Intent.POSITION, now)


def _is_blind(setpoint: Setpoint) -> bool:
    is_read_back = setpoint.value is not None and setpoint.action.target.readback
    return not (is_read_back or setpoint.action.is_own)


def _once(clauses: Iterable[str]) -> str:
    """A control with labels gives the same clause for each of its targets."""
    return "; ".join(dict.fromkeys(clauses))


def _names(names: Iterable[str]) -> str:
    listed = list(dict.fromkeys(names))
    more = len(listed) - _MOST_CHANGES_NAMED
    return ", ".join(listed[:_MOST_CHANGES_NAMED]) + f" and {more} more" * (more > 0)
