"""Actions on properties. All but a plain set are worked out inside the sim, so that they lose no
step and cannot race the mouse."""

from collections.abc import KeysView, Mapping
from dataclasses import dataclass

from pitlink.contract.actions import Action, Adjust, Cycle, Set, Swap, Toggle, Value
from pitlink.contract.values import outcome
from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.paths import normal_path

ROUNDS_TO_UNDO = 4


def paths_written(action: Action) -> list[str]:
    targets = [action.target, action.other] if isinstance(action, Swap) else [action.target]
    return [normal_path(target.name) for target in targets]


def write_message(action: Action) -> str:
    path = action.target.name
    match action:
        case Set(value=value) if not isinstance(value, tuple):
            return messages.assign(path, value)
        case Toggle():
            return messages.command("property-toggle", {"property": path})
        case Adjust():
            limits = {"min": action.min, "max": action.max, "wrap": action.wrap}
            args = {key: limit for key, limit in limits.items() if limit is not None}
            return messages.command(
                "property-adjust", {"property": path, "step": action.amount, **args}
            )
        case Cycle(values=values):
            # The sim assigns these as text, and a number reads "true" as 0.
            plain = [int(value) if isinstance(value, bool) else value for value in values]
            return messages.command("property-cycle", {"property": path, "value": plain})
        case Swap():
            return messages.command("property-swap", {"property": paths_written(action)})
    raise ValueError("a property takes one value, and can be set, toggled, cycled or adjusted")


@dataclass
class _Write:
    action: Action
    before: Value | None
    expected: Value | None
    rounds: int = 0


class UndoWatch:
    """Notices a write that the aircraft takes back. Such a write wakes no listener, and holds
    while paused, so it is judged by a fresh `get` some running frames later."""

    def __init__(self, values: Mapping[str, Value | None]) -> None:
        self._values = values
        self._writes: dict[str, _Write] = {}

    @property
    def paths(self) -> KeysView[str]:
        """Those whose last write has not been judged yet."""
        return self._writes.keys()

    def wrote(self, action: Action) -> None:
        for path in paths_written(action):
            now = self._values.get(path)
            write = self._writes.setdefault(path, _Write(action, now, now))
            write.action, write.rounds = action, 0
        for result in outcome(action, lambda target: self._writes[target.name].expected):
            if not isinstance(result.value, tuple):
                self._writes[result.target.name].expected = result.value

    def due(self) -> list[str]:
        """Count a round in which the sim runs, and name what to ask for in it."""
        for write in self._writes.values():
            write.rounds += 1
        return [path for path, write in self._writes.items() if write.rounds >= ROUNDS_TO_UNDO]

    def undone(self) -> list[tuple[str, Action]]:
        """At the end of that round: each path, with the last action that wrote to it."""
        ended = {path: it for path, it in self._writes.items() if it.rounds >= ROUNDS_TO_UNDO}
        self._writes = {path: it for path, it in self._writes.items() if path not in ended}
        return [
            (path, it.action)
            for path, it in ended.items()
            if _went_back(it, self._values.get(path))
        ]


def _went_back(write: _Write, now: Value | None) -> bool:
    before, expected = write.before, write.expected
    if before is None or expected is None or now is None:
        return False
    if isinstance(before, str) or isinstance(expected, str) or isinstance(now, str):
        return now == before and str(expected) != str(before) and type(expected) is type(before)
    distance = abs((bool(expected) if isinstance(now, bool) else expected) - before)
    # A value that the aircraft rounds, as a radio does, has still moved most of the way.
    return distance > 1e-4 and abs(now - before) < distance / 10
