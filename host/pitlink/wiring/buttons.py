"""Buttons: held, or pressed, released, pressed short or long, and repeating."""

from pitlink.config.acts import Act
from pitlink.config.fields import is_own
from pitlink.contract.actions import Way
from pitlink.contract.board import Position
from pitlink.wiring.inputs import Wired
from pitlink.wiring.perform import perform
from pitlink.wiring.switches import follows, value_at

_DEFAULT_TIMING = Act()


class WiredButton(Wired):
    used_as_shift = False
    """A knob was turned under it, so letting it go is no short or long press."""

    _down_at: float | None = None
    _waiting: tuple[tuple[float, str, Act], ...] = ()
    _own_values: tuple[Act, ...] = ()

    def move(self, position: Position) -> None:
        if position:
            self._press()
        elif self._down_at is not None:
            if self.deadline is not None and self.deadline <= self.actuator.now:
                self.tick()
            self._release(self.actuator.now - self._down_at)

    def _press(self) -> None:
        now = self._down_at = self.actuator.now
        self.used_as_shift = False
        acts = self.ready(it for it in self.acts if not it.on or {"press", "repeat"} & set(it.on))
        self.owe(acts, (act for act in self.acts if "release" in act.on))
        for act in acts:
            self._push(act)
        self.announce("press")
        self.announce("repeat")
        # The default timing stands for the state machines, which have none of their own.
        self._wait(
            tuple(
                (now + act.after, event, act)
                for act in (*self.acts, _DEFAULT_TIMING)
                for event in ("long", "repeat")
                if event in act.on or act is _DEFAULT_TIMING
            )
        )

    def _push(self, act: Act) -> None:
        holder = (self.who, id(act))
        target = self.actuator.actual(act.targets[0], act.state)
        takes_value = Way.SET in target.ways and (act.values or Way.STEP not in target.ways)
        if not (follows(act) and act.verb == "set" and takes_value):
            stays_down = act.verb == "set" and "repeat" not in act.on
            perform(act, self.actuator, holder=holder if stays_down else None)
            return
        self.actuator.set(target, value_at(act, target, 1, 2))
        if is_own(target.name):
            self._own_values += (act,)
        else:
            self.actuator.hold(holder, target, value_at(act, target, 0, 2))

    def _release(self, seconds: float) -> None:
        long_after = min((act.after for act in self.acts if "long" in act.on), default=None)

        def is_short(act: Act) -> bool:
            own_limit = act is _DEFAULT_TIMING or "after" in act.model_fields_set
            limit = act.after if own_limit or long_after is None else long_after
            return seconds < limit and not self.used_as_shift

        acts = self.ready(
            act for act in self.acts if "release" in act.on or ("short" in act.on and is_short(act))
        )
        # What the press left owing goes out as a release, which is sent again if in doubt.
        acts = [act for act in acts if not self.actuator.holds.has((self.who, id(act)))]
        self.let_go()
        self.actuator.send_releases()
        for act in acts:
            perform(act, self.actuator)
        self.announce("release")
        if is_short(_DEFAULT_TIMING):
            self.announce("short")

    def let_go(self) -> None:
        super().let_go()
        for act in self._own_values:
            self.actuator.set(act.targets[0], value_at(act, act.targets[0], 0, 2))
        self._down_at, self._waiting, self._own_values = None, (), ()

    def _wait(self, waiting: tuple[tuple[float, str, Act], ...]) -> None:
        self._waiting = waiting
        self.deadline = min((due for due, _, _ in waiting), default=None)

    def tick(self) -> None:
        now, waiting = self.actuator.now, []
        for due, event, act in self._waiting:
            if due > now or event == "repeat":
                # A late tick is not made up for with a burst.
                next_due = due if due > now else max(due + act.every, now + act.every / 2)
                waiting.append((next_due, event, act))
            if due > now or (event == "long" and self.used_as_shift):
                continue
            if act is _DEFAULT_TIMING:
                self.announce(event)
            elif self.ready(iter([act])):
                holder = (self.who, id(act)) if event == "long" else None
                perform(act, self.actuator, holder=holder)
        self._wait(tuple(waiting))
