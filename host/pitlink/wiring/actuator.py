"""Turns what controls want into the actions that the live sim offers."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

from pitlink.config.fields import HOME, MUTE, SYNC, is_own
from pitlink.config.templates import plain
from pitlink.contract.actions import (
    Action,
    Adjust,
    Cycle,
    Hold,
    Set,
    Swap,
    Target,
    Toggle,
    Value,
    Way,
)
from pitlink.contract.notices import Notice
from pitlink.contract.outcomes import outcome
from pitlink.wiring.holds import Holds, Release, Setting
from pitlink.wiring.seek import GaveUpError, Seeker, way_to_seek
from pitlink.wiring.values import Values
from pitlink.wiring.variables import Variables

_GEAR_STATE = re.compile(r"gear[-_](down|handle|lever)")
_STATE_SETTLE = 0.3


class Actuator:
    def __init__(self, values: Values, variables: Variables, owed: Iterable[Release]) -> None:
        self.values = values
        self.holds = Holds(owed)
        self.now = 0.0
        self.sim = ""
        self.live = False
        """Whether the sim takes input."""
        self.who = ""
        """The control that is acting, as BOARD.NAME."""
        self.fleeting = False
        """Whether it is a press or a detent, which must never arrive late."""
        self.described: dict[Target, Target] = {}
        self.sent: list[tuple[str, Action]] = []
        self.notices: list[Notice] = []
        self.sync_asked = self.home_asked = False
        self.muted_by: set[Hashable] = set()
        self._variables = variables
        self._seekers: dict[str, Seeker] = defaultdict(Seeker)
        self._seeking: dict[str, tuple[Target, str | None]] = {}
        self._said: set[str] = set()

    def actual(self, declared: Target, state: str | None = None) -> Target:
        """A target as the running aircraft has it, read back from `state` if that is given."""
        target = self.described.get(declared, declared) if self.described else declared
        if state is not None:
            target = replace(target, readback=state, settle=target.settle or _STATE_SETTLE)
        if target is not declared and _GEAR_STATE.search(target.readback or ""):
            return replace(target, is_gear=True)
        return target

    def complain(self, text: str) -> None:
        """Say it once a flight."""
        if (text := f"{self.who}: {text}") not in self._said:
            self._said.add(text)
            self.notices.append(Notice(text))

    def do(self, action: Action) -> None:
        target = action.target
        if target == SYNC:
            self.sync_asked = True
            return
        if target == HOME:
            self.home_asked = True
            return
        results = outcome(action, self.values.held)
        own = is_own(target.name) or any(is_own(it.target.name) for it in results)
        if isinstance(action, Adjust | Toggle | Cycle | Swap) and (own or not target.computes):
            if not results:
                self.complain(f"{target.name} has no value to start from, so it is left alone")
            for result in results:
                self.set(result.target, result.value)
        elif own:
            for result in results:
                value = result.value
                if isinstance(value, tuple) or not self._variables.set(
                    target.name, value, self.now
                ):
                    self.complain(f"{target.name} is not declared to take that value")
        elif self.live:
            for result in results:
                if not isinstance(result.value, tuple):
                    self.values.expect(result.target, result.value, self.now)
            if self.fleeting and isinstance(action, Set):
                action = Set(target, action.value, lasting=False)
            self.sent.append((self.who, action))

    def set(self, target: Target, value: Setting) -> None:
        if target.patience and target.readback and not isinstance(value, tuple):
            self._seek(target, None, value, (), Way.SET)
        else:
            self.do(Set(target, value))

    def bring(
        self, declared: Target, state: str | None, value: Value, order: tuple[Value, ...] = ()
    ) -> None:
        """Make a target hold a value, in whichever way it offers."""
        target = self.actual(declared, state)
        self.holds.supersede(target)
        self._bring(declared, state, value, order)

    def _bring(
        self, declared: Target, state: str | None, value: Value, order: tuple[Value, ...]
    ) -> None:
        target = self.actual(declared, state)
        way = way_to_seek(target)
        if way is Way.SET:
            self.set(target, value)
        elif way:
            self._seek(declared, state, value, order, way)

    def _seek(
        self, declared: Target, state: str | None, value: Value, order: tuple[Value, ...], way: Way
    ) -> None:
        if self.live:
            self._seekers[declared.name].want(self.who, value, order, way, self.now)
            self._seeking[declared.name] = declared, state
            self._advance(declared.name)

    def _advance(self, name: str) -> None:
        seeker, target = self._seekers[name], self.actual(*self._seeking[name])
        self.who = seeker.who
        try:
            if action := seeker.advance(target, self.values, self.now):
                self.do(action)
        except GaveUpError:
            present = self.values.latest.get(target.readback or "")
            shown = "unknown" if present is None else plain(present)
            self.notices.append(
                Notice(
                    f"{seeker.who}: the sim did not take {name} to {plain(seeker.wanted or 0)}, "
                    f"and it stays {shown}. Move the control again when the aircraft allows it"
                )
            )
            seeker.wanted = None
        if seeker.wanted is None:
            del self._seeking[name]

    def is_seeking(self, name: str) -> bool:
        return name in self._seeking

    def readings_arrived(self) -> None:
        for name in list(self._seeking):
            self._advance(name)
        if self.live:
            self.holds.confirm(self.values.as_of)

    def hold(self, holder: Hashable, target: Target, back_to: Setting | None = None) -> None:
        """Press a key or, with `back_to`, note what a value returns to when it is let go."""
        if target == MUTE:
            self.muted_by.add(holder)
        elif self.live:
            self.holds.hold(holder, Release(self.sim, target, back_to))
            if back_to is None:
                self.do(Hold(target, down=True))

    def let_go(self, holder: Hashable) -> None:
        self.muted_by.discard(holder)
        self.holds.let_go(holder)

    def send_releases(self) -> None:
        fleeting, self.fleeting = self.fleeting, False
        for release in self.holds.due(self.sim, self.now) if self.live else ():
            if release.value is None:
                self.do(Hold(release.target, down=False))
            elif isinstance(release.value, tuple):
                self.set(release.target, release.value)
            else:
                self._bring(release.target, None, release.value, ())
        self.fleeting = fleeting

    def interrupt(self) -> None:
        """The sim stopped taking input. Nothing that was under way may go on later."""
        self.live = False
        self._seeking.clear()
        self.values.doubt_expected()
        self.holds.doubt()

    def new_flight(self) -> None:
        self.values.forget_expected()
        self._seekers.clear()
        self._said.clear()
