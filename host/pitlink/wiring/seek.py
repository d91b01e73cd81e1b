"""Acting until a readback agrees: the one loop, for every sim.

A toggle that is sent twice is wrong, and a late reply looks just like a lost packet. So only one
action is outstanding at a time. Another follows once the readback has moved, or once the sim has
answered a poll that was sent more than the target's settle time after it.
"""

from pitlink.contract.actions import Action, Pulse, Set, Step, Target, Value, Way
from pitlink.contract.values import agrees, number
from pitlink.wiring.values import Values

# A duplicated packet can still undo an agreement this soon. Any later, it is the pilot's doing.
_WATCH_AFTER_AGREEMENT = 0.5
_LEAST_PATIENCE = 1.0
_MOST_STATES = 400
_STILL_FOR = 0.15
_LONGEST_GLIDE = 15.0


class GaveUpError(Exception):
    pass


def _rank(value: Value, order: tuple[Value, ...], target: Target) -> float | None:
    """Where a value lies along the steps. A transponder's modes run 0, 1, 4, 5, 2."""
    try:
        numbers = [number(each) for each in order]
        if target.steps_rise or target.steps_fall or sorted(numbers) in (numbers, numbers[::-1]):
            return number(value)
    except ValueError:
        pass
    return _place(value, order, target)


def _place(value: Value, order: tuple[Value, ...], target: Target) -> int | None:
    return next(
        (at for at, each in enumerate(order) if agrees(each, value, target.tolerance)), None
    )


class Seeker:
    """Brings one target to one wanted value after another. Call `want` first."""

    target: Target
    wanted: Value

    def __init__(self) -> None:
        self.is_done = False
        self._order: tuple[Value, ...] = ()
        self._way = Way.SET
        self._since = 0.0
        self._tried = False
        self._visited: set[Value] = set()
        self._sent_at: float | None = None
        self._seen: Value | None = None
        """The readback when the outstanding action was sent, or None once that has landed."""
        self._agreed_at: float | None = None
        self._last: tuple[Value | None, float] = None, 0.0
        """The readback, and when it last changed."""
        self._steps = 0
        self._slope = 1.0
        """Rank gained by one positive step."""
        self._slope_measured = False

    @property
    def has_agreed(self) -> bool:
        return self._agreed_at is not None

    def want(
        self, target: Target, value: Value, way: Way, order: tuple[Value, ...], now: float
    ) -> None:
        """`Way.PULSE` is for a command that leaves the wanted value, however often it is sent."""
        self.target, self.wanted, self._way = target, value, way
        self._order = target.positions or order
        self._since, self._tried, self._agreed_at, self.is_done = now, False, None, False
        self._visited.clear()
        if target.steps_fall and not self._slope_measured:
            self._slope = -1.0

    def renew_patience(self, now: float) -> None:
        self._since = now

    def restart_clock(self, now: float) -> None:
        """A sim that was frozen has had no time to act, and may still hold the last action."""
        self.renew_patience(now)
        if self._sent_at is not None and self._agreed_at is None:
            self._sent_at = now

    def advance(self, values: Values, now: float, patience: float | None = None) -> Action | None:
        """Call at once, and then on every set of readings. `patience` replaces the target's."""
        target, is_direct = self.target, self._way in (Way.SET, Way.PULSE)
        present = values.latest.get(target.readback or "")
        settled = self._sent_at is None or values.as_of >= self._sent_at + target.settle
        overdue = values.as_of - self._since - max(patience or target.patience, _LEAST_PATIENCE)
        if is_direct and not self._tried:
            return self._act(present, now)
        if present is None:
            _give_up_if(overdue > 0)
            return None
        if not is_direct and self._glides(present, values.as_of, now):
            _give_up_if(overdue > _LONGEST_GLIDE)
            return None
        if self._seen is not None and self._differs(present, self._seen):
            if self._landed(present):
                self._since, overdue = now, 0
        elif self._seen is not None and settled:
            self._seen = None
            # Perhaps that was an end stop.
            is_known = target.steps_rise or target.steps_fall or self._slope_measured
            self._slope *= 1 if is_known else -1
        if self._seen is not None:
            return None
        if agrees(present, self.wanted, target.tolerance):
            self._agreed_at = now if self._agreed_at is None else self._agreed_at
            self.is_done = settled or values.as_of >= self._agreed_at + _WATCH_AFTER_AGREEMENT
            return None
        if is_direct and not settled:
            return None
        _give_up_if(self._tried and self._agreed_at is None and overdue > 0)
        self._agreed_at = None
        return self._act(present, now)

    def _differs(self, present: Value, seen: Value) -> bool:
        """A readback that is smoothed goes on creeping towards a position that it has reached."""
        here, before = (_place(it, self._order, self.target) for it in (present, seen))
        is_same_position = here is not None and here == before
        return not (is_same_position or agrees(present, seen, self.target.tolerance / 4))

    def _glides(self, present: Value, as_of: float, now: float) -> bool:
        """A door's readback travels for seconds, and a second toggle meanwhile would reverse it."""
        if present != self._last[0]:
            self._last = present, now
        may_move = self._sent_at is not None or self._way is Way.TOGGLE
        if not isinstance(present, float) or present.is_integer() or not may_move:
            return False
        stops = (self.wanted, *self._order)
        at_a_stop = any(agrees(present, stop, self.target.tolerance) for stop in stops)
        return not at_a_stop and as_of < self._last[1] + _STILL_FOR

    def _landed(self, present: Value) -> bool:
        """Learn from an action that has shown. The result is whether a step made progress."""
        assert self._seen is not None
        target = self.target
        before, after = (_rank(each, self._order, target) for each in (self._seen, present))
        self._seen = None
        if self._steps and before is not None and after is not None:
            ranks = sorted(_rank(each, self._order, target) or 0 for each in self._order)
            went_round = len(ranks) > 2 and {before, after} == {ranks[0], ranks[-1]}
            gain = (after - before) / self._steps
            if gain and not (target.steps_rise or target.steps_fall):
                self._slope, self._slope_measured = -gain if went_round else gain, True
            elif gain * self._slope > 0 and not went_round and target.tolerance < abs(gain) < 1:
                # The direction was known, but not that the steps are as fine as a slider's.
                self._slope, self._slope_measured = gain, True
        is_new = present not in self._visited and len(self._visited) < _MOST_STATES
        if is_new:
            self._visited.add(present)
        return is_new and (self._way is Way.STEP or len(self._order) > 2)

    def _act(self, present: Value | None, now: float) -> Action:
        target = self.target
        self._tried, self._sent_at = True, now
        if self._way is Way.SET:
            return Set(target, self.wanted)
        if self._way is Way.PULSE:
            return Pulse(target)
        assert present is not None
        self._seen = present
        if self._way is Way.TOGGLE:
            return Pulse(target)
        start, goal = (_place(each, target.positions, target) for each in (present, self.wanted))
        if start is not None and goal is not None:
            # With its positions known, it never sets off the wrong way, nor goes round an end.
            self._steps = 1 if (goal > start) != target.steps_fall else -1
            return Step(target, self._steps)
        here, there = (_rank(each, self._order, target) for each in (present, self.wanted))
        if here is None or there is None:
            self._steps = -1 if self._steps < 0 else 1
        else:
            # Fine steps, such as a slider's, are taken many at once.
            away = (there - here) / self._slope
            far = self._slope_measured and abs(away) > max(4, len(self._order))
            self._steps = int(max(-100, min(100, away))) if far else 1 if away > 0 else -1
        return Step(target, self._steps)


def _give_up_if(condition: bool) -> None:
    if condition:
        raise GaveUpError
