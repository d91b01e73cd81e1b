"""What a sync leaves alone, and why. The engine acts on it, and `check` lists it beforehand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pitlink.config import operations as ops
from pitlink.config.compiler import BoundAction
from pitlink.config.model import Board
from pitlink.config.operations import CompiledAction
from pitlink.contract.actions import Value
from pitlink.contract.hazards import Danger
from pitlink.parts.base import Input, Motion

NOT_REPORTED = "the sim does not report its position"


def why_left_alone(control: Input, action: CompiledAction, value: Value | None) -> str | None:
    """`value` is what the position stands for, or None if it only fires or holds something."""
    if not control.sync:
        return "it has `sync = false`"
    if value is None:
        return NOT_REPORTED
    if (hazard := action.hazard) and not hazard.allows(value):
        if hazard.safe:
            return f"only a hand may {hazard.danger}"
        which = "means down" if hazard.danger is Danger.GEAR else "is harmless"
        return (
            f"it could {hazard.danger}. Say which value {which}, as in `safe = 1`, or add "
            "`hazard = false` to its action"
        )
    return None if action.target.syncs else "it is never sent without a hand"


def _positioned(board: Board) -> Iterator[tuple[str, Input, BoundAction]]:
    """The actions of controls that stay where they are put, each with its sim."""
    for (_, sim), bindings in board.bindings.items():
        for name, actions in bindings.inputs.items():
            control = board.controls[name]
            if isinstance(control, Input) and control.motion in (Motion.LATCHING, Motion.SLIDING):
                yield from ((sim, control, it) for it in actions if not it.compiled().is_own)


def _values(control: Input, action: CompiledAction) -> Iterator[Value | None]:
    """As far as they can be told without a sim. A formula may give anything, so it counts as 1."""
    for position, operation in action.operations.items():
        if isinstance(operation, ops.Slide):
            yield from (value for _, value in operation.points)
        elif position in control.sprung:
            continue
        elif isinstance(operation, ops.Assign) and not isinstance(operation.value, tuple):
            yield 1 if (value := operation.value({})) is None else value
        else:
            yield None


def left_by_a_sync(board: Board) -> dict[tuple[str, str], list[str]]:
    """The sims in which a sync leaves a control alone, by the control's name and the reason."""
    found: dict[tuple[str, str], list[str | None]] = defaultdict(list)
    for sim, control, bound in _positioned(board):
        action = bound.compiled()
        reasons = (why_left_alone(control, action, value) for value in _values(control, action))
        found[control.name, sim] += reasons
    left: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (name, sim), each in found.items():
        for reason in filter(None, dict.fromkeys(each)):
            left[name, reason + ". Its other positions are synced" * (None in each)].append(sim)
    return left


def rivals(boards: Sequence[Board]) -> dict[str, list[str]]:
    """The targets that several controls give a position to, each with those controls."""
    writers: dict[tuple[str, tuple[str, str]], dict[str, None]] = defaultdict(dict)
    for board in boards:
        for sim, control, bound in _positioned(board):
            action = bound.compiled()
            if not action.when and any(value is not None for value in _values(control, action)):
                writers[sim, action.target.key][f"{board.name}.{control.name}"] = None
    return {name: list(names) for (_, (name, _)), names in writers.items() if len(names) > 1}
