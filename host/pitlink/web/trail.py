"""Records what became of each move: its pin, its event, the actions, and the sim's answer."""

import itertools
from collections import deque
from dataclasses import dataclass, field, replace

from pitlink.config.fields import is_own
from pitlink.contract.actions import Action, Adjust, Hold, Origin, Pulse, Set, Step, Swap, Value
from pitlink.contract.board import Moved, Turned
from pitlink.contract.values import agrees
from pitlink.expressions.templates import plain
from pitlink.parts.base import Input, Motion
from pitlink.web.context import PageContext
from pitlink.web.legends import Legends, position_words
from pitlink.web.pins import describe_pins, pin_levels
from pitlink.web.widgets import Json

_KEPT = 40
_ACTIONS_KEPT = 4
_ONE_GESTURE = 0.7
_ANSWER_WITHIN = 3.0
_SYNC = "a sync"


@dataclass(eq=False)
class _Entry:
    number: int
    control: str
    pins: str = ""
    event: str = "no move: a timer, a condition or a retry"
    detents: int = 0
    at: float = 0.0
    idle: str = ""
    """What is shown in place of the actions, if there are none."""
    final: str = ""
    """The answer, once a later move has acted on the same value."""
    glides: bool = False
    """It is a knob's or a lever's, and so stands for many small moves."""
    actions: list[tuple[Action, int]] = field(default_factory=list)
    """Each with how often it was sent."""

    def add(self, action: Action) -> None:
        """The steps of one gesture add up, and of a value that glides only the last is kept."""
        for index, (earlier, times) in enumerate(self.actions):
            if type(earlier) is not type(action) or earlier.target.key != action.target.key:
                continue
            match earlier, action:
                case Adjust(amount=amount), Adjust() as later:
                    self.actions[index] = replace(later, amount=round(amount + later.amount, 9)), 1
                case Step(count=count), Step() as step:
                    self.actions[index] = replace(step, count=count + step.count), 1
                case Set(), Set() if self.glides:
                    self.actions[index] = action, 1
                case _ if earlier == action:
                    self.actions[index] = action, times + 1
                case _:
                    continue
            return
        self.actions = [*self.actions, (action, 1)][-_ACTIONS_KEPT:]

    @property
    def readbacks(self) -> list[str]:
        return list(dict.fromkeys(name for it, _ in self.actions for name in _readbacks(it)))


def _words(action: Action) -> str:
    name = action.target.name
    match action:
        case Set(value=value):
            return f"set {name} to {value if isinstance(value, tuple) else _shown(value)}"
        case Adjust(amount=amount) | Step(count=amount):
            return f"{type(action).__name__.lower()} {name} by {amount:+g}"
        case Hold(down=down):
            return f"{'hold' if down else 'release'} {name}"
        case Swap(other=other):
            return f"swap {name} and {other.name}"
        case Pulse() if is_own(name):
            return name
    return f"{type(action).__name__.lower()} {name}"


def _readbacks(action: Action) -> list[str]:
    """Only those of the sim, which has no answer to what the panel does to itself."""
    targets = (action.target, action.other) if isinstance(action, Swap) else (action.target,)
    return [it.readback for it in targets if it.readback and not is_own(it.readback)]


def _shown(value: Value | None) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "no data" if value is None else plain(value)[:200]


def _event(control: Input, position: float) -> str:
    if control.motion is Motion.MOMENTARY:
        return "press" if position else "release"
    words = position_words(control, position)
    return f"position {words}" if words.isdigit() and not control.position_labels else words


class Trail:
    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._numbers = itertools.count()
        self._open: deque[_Entry] = deque(maxlen=_KEPT)
        """The entries that the page has not seen, or whose answer may still change."""

    def _latest(self, full_name: str) -> _Entry | None:
        return next((entry for entry in reversed(self._open) if entry.control == full_name), None)

    def _begin(self, full_name: str) -> _Entry:
        self._open.append(_Entry(next(self._numbers), full_name))
        return self._open[-1]

    def moved(self, event: Moved | Turned, now: float) -> None:
        full_name = f"{event.board}.{event.control}"
        board, control = self._context.find(full_name)
        if not isinstance(control, Input):
            raise ValueError(f"{full_name} is no longer an input")
        entry = self._latest(full_name)
        glides = control.motion in (Motion.ROTARY, Motion.SLIDING)
        if not (entry and entry.pins and glides and now - entry.at < _ONE_GESTURE):
            entry = self._begin(full_name)
        status = self._context.status
        entry.at, entry.glides, entry.final = now, glides, ""
        entry.idle = self._why_idle(full_name)
        if isinstance(event, Turned):
            entry.detents += event.detents
            entry.pins, entry.event = describe_pins(board, control), f"turned {entry.detents:+}"
        else:
            entry.pins = pin_levels(board, control, status.pin_values(board.name))
            entry.event = _event(control, event.position)

    def _why_idle(self, full_name: str) -> str:
        status = self._context.status
        if status.is_muted:
            return "none: the panel is muted"
        if full_name in self._context.service(Legends).wiring()["unwired"]:
            return "none: it is not wired"
        return "none for this move" if status.takes_input else "none: no sim is live"

    def _changes_nothing(self, action: Action) -> bool:
        held = self._context.status.values.get(action.target.readback or "")
        if not isinstance(action, Set) or isinstance(action.value, tuple) or held is None:
            return False
        return agrees(held, action.value, action.target.tolerance)

    def acted(self, action: Action, now: float) -> None:
        is_sync, name = action.cause.origin is Origin.SYNC, action.cause.control
        if is_sync and self._changes_nothing(action):
            return
        entry = self._latest(name)
        if not entry or (entry.event == _SYNC) != is_sync or entry.final:
            entry = self._begin(name)
            entry.event = _SYNC if is_sync else entry.event
        entry.at = now
        entry.add(action)
        touched = set(_readbacks(action))
        for earlier in self._open:
            if earlier is not entry and not touched.isdisjoint(earlier.readbacks):
                earlier.final = self._answer(earlier, now, "overtaken by a later move")

    def rows(self, now: float) -> list[Json]:
        rows = [
            {
                "number": entry.number,
                "control": entry.control,
                "pin": entry.pins,
                "event": entry.event,
                "action": "\n".join(
                    _words(action) + f", {times} times" * (times > 1)
                    for action, times in entry.actions
                )
                or entry.idle,
                "answer": self._answer(entry, now),
            }
            for entry in self._open
        ]
        self._open = deque((it for it in self._open if now - it.at < _ANSWER_WITHIN), _KEPT)
        return rows

    def _answer(self, entry: _Entry, now: float, pending: str = "waiting") -> str:
        if entry.final:
            return entry.final
        status = self._context.status
        if not (readbacks := entry.readbacks):
            is_for_sim = any(not is_own(action.target.name) for action, _ in entry.actions)
            return "the sim does not report this" if is_for_sim else ""
        if status.as_of < entry.at:
            return pending if now - entry.at < _ANSWER_WITHIN else "no answer"
        return ", ".join(_shown(status.values.get(name)) for name in readbacks)
