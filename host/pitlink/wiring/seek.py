"""Acting until a readback agrees: the one loop, for every sim.

A toggle that is sent twice is wrong, and a late reply looks just like a lost packet. So only one
action is outstanding at a time. Another follows once the readback has moved, or once the sim has
answered a poll that was sent more than the target's settle time after it.
"""

from dataclasses import dataclass, field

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


def way_to_seek(target: Target) -> Way | None:
    """A cockpit knob is turned rather than set, since its own bindings may do more than set."""
    if target.readback and Way.STEP in target.ways:
        return Way.STEP
    if Way.SET in target.ways:
        return Way.SET
    return Way.TOGGLE if target.readback and {Way.TOGGLE, Way.PULSE} & target.ways else None


def _rank(value: Value, order: tuple[Value, ...], target: Target) -> float | None:
    """Where a value lies along the steps. A transponder's modes run 0, 1, 4, 5, 2."""
    try:
        numbers = [number(each) for each in order]
        if target.steps_rise or sorted(numbers) in (numbers, numbers[::-1]):
            return number(value)
    except ValueError:
        pass
    return next(
        (at for at, each in enumerate(order) if agrees(each, value, target.tolerance)), None
    )


@dataclass
class Seeker:
    """Brings one target to one wanted value after another."""

    who: str = ""
    wanted: Value | None = None
    """None while there is nothing to do."""
    order: tuple[Value, ...] = ()
    _way: Way = Way.SET
    _since: float = 0.0
    _tried: bool = False
    _visited: set[Value] = field(default_factory=set)
    _sent_at: float | None = None
    _seen: Value | None = None
    """The readback when the outstanding action was sent, or None once that has landed."""
    _agreed_at: float | None = None
    _last: tuple[Value | None, float] = None, 0.0
    """The readback, and when it last changed."""
    _steps: int = 0
    _slope: float = 1.0
    """Rank gained by one positive step."""
    _slope_measured: bool = False

    def want(self, who: str, value: Value, order: tuple[Value, ...], way: Way, now: float) -> None:
        self.who, self.wanted, self.order, self._way = who, value, order, way
        self._since, self._tried, self._agreed_at = now, False, None
        self._visited.clear()

    def advance(self, target: Target, values: Values, now: float) -> Action | None:
        """Call at once, and then on every set of readings."""
        assert self.wanted is not None and target.readback
        present = values.latest.get(target.readback)
        settled = self._sent_at is None or values.as_of >= self._sent_at + target.settle
        if self._way is Way.SET and not self._tried:
            return self._act(target, present, now)
        if present is None:
            self._check_patience(target, now)
            return None
        if self._way is not Way.SET and self._glides(target, present, values.as_of, now):
            self._check_patience(target, now - _LONGEST_GLIDE)
            return None
        if self._seen is not None and not agrees(present, self._seen, target.tolerance / 4):
            self._landed(target, present, now)
        elif self._seen is not None and settled:
            self._seen = None
            # Perhaps that was an end stop.
            self._slope *= 1 if target.steps_rise or self._slope_measured else -1
        if self._seen is not None:
            return None
        if agrees(present, self.wanted, target.tolerance):
            self._agreed_at = now if self._agreed_at is None else self._agreed_at
            if settled or values.as_of >= self._agreed_at + _WATCH_AFTER_AGREEMENT:
                self.wanted = None
            return None
        if self._way is Way.SET and not settled:
            return None
        if self._tried and self._agreed_at is None:
            self._check_patience(target, now)
        self._agreed_at = None
        return self._act(target, present, now)

    def _glides(self, target: Target, present: Value, as_of: float, now: float) -> bool:
        """A door's readback travels for seconds, and a second toggle meanwhile would reverse it."""
        if present != self._last[0]:
            self._last = present, now
        stops = (self.wanted or 0, *self.order)
        if not isinstance(present, float) or present.is_integer() or self._sent_at is None:
            return False
        at_a_stop = any(agrees(present, stop, target.tolerance) for stop in stops)
        return not at_a_stop and as_of < self._last[1] + _STILL_FOR

    def _check_patience(self, target: Target, now: float) -> None:
        if now > self._since + max(target.patience, _LEAST_PATIENCE):
            raise GaveUpError

    def _landed(self, target: Target, present: Value, now: float) -> None:
        assert self._seen is not None
        before, after = (_rank(each, self.order, target) for each in (self._seen, present))
        self._seen = None
        if present not in self._visited and len(self._visited) < _MOST_STATES:
            self._visited.add(present)
            self._since = now if self._way is Way.STEP else self._since
        if self._steps and not target.steps_rise and before is not None and after is not None:
            ranks = sorted(_rank(each, self.order, target) or 0 for each in self.order)
            went_round = len(ranks) > 2 and {before, after} == {ranks[0], ranks[-1]}
            gain = (after - before) / self._steps
            if gain:
                self._slope, self._slope_measured = -gain if went_round else gain, True

    def _act(self, target: Target, present: Value | None, now: float) -> Action:
        assert self.wanted is not None
        self._tried, self._sent_at = True, now
        if self._way is Way.SET:
            return Set(target, self.wanted)
        assert present is not None
        self._seen = present
        if self._way is Way.TOGGLE:
            return Pulse(target)
        here, there = (_rank(each, self.order, target) for each in (present, self.wanted))
        if here is None or there is None:
            self._steps = -1 if self._steps < 0 else 1
        else:
            # Fine steps, such as a slider's, are taken many at once.
            away = (there - here) / self._slope
            far = self._slope_measured and abs(away) > max(4, len(self.order))
            self._steps = int(max(-100, min(100, away))) if far else 1 if away > 0 else -1
        return Step(target, self._steps)
