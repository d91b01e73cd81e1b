"""The bindings of all boards for one sim and one aircraft, ready to run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pitlink.config.action_table import events_of
from pitlink.config.compiler import BoundAction
from pitlink.config.fields import is_own
from pitlink.config.model import Board
from pitlink.config.output_bindings import OutputBinding
from pitlink.config.state import Transition
from pitlink.contract.actions import Target
from pitlink.contract.sim import SimState
from pitlink.expressions.formulas import Expression
from pitlink.parts.base import Control, Input, Motion
from pitlink.wiring.actuator import Actuator
from pitlink.wiring.buttons import WiredButton
from pitlink.wiring.inputs import WiredInput, WiredKnob, WiredLever, WiredSwitch
from pitlink.wiring.machines import Machines
from pitlink.wiring.outputs import Outputs

Watch = tuple[frozenset[str], frozenset[Target]]

_BY_MOTION: dict[Motion, type[WiredInput]] = {
    Motion.LATCHING: WiredSwitch,
    Motion.MOMENTARY: WiredButton,
    Motion.ROTARY: WiredKnob,
    Motion.SLIDING: WiredLever,
}


def in_use(boards: Sequence[Board], sim: str, state: SimState) -> Watch:
    """The readings and targets that a sim must serve."""
    readings: set[str] = set()
    targets: set[Target] = set()
    for bindings in (board.wiring(sim, state.aircraft, state.version) for board in boards):
        actions = [action for actions in bindings.inputs.values() for action in actions]
        actions += [action for transition in bindings.transitions for action in transition.actions]
        choices = [choice for choices in bindings.outputs.values() for choice in choices]
        readers: list[BoundAction | OutputBinding | Expression] = [
            *actions,
            *choices,
            *bindings.derived.values(),
        ]
        readings.update(*(it.references for it in readers))
        targets.update(target for action in actions for target in action.targets)
    readings.update(target.readback for target in targets if target.readback)
    readings.update(target.leaves[0] for target in targets if target.leaves)
    return (
        frozenset(name for name in readings if not is_own(name)),
        frozenset(target for target in targets if not is_own(target.name)),
    )


def _with_normal_event(transition: Transition, control: Control | None) -> Transition:
    if not isinstance(control, Input):
        return transition
    events = {str(written): event for written, event in events_of(control).items()}
    return replace(transition, event=events.get(str(transition.event)))


class Bindings:
    def __init__(
        self,
        boards: Sequence[Board],
        sim: str,
        state: SimState,
        described: Mapping[Target, Target],
        actuator: Actuator,
    ) -> None:
        wired = [(board, board.wiring(sim, state.aircraft, state.version)) for board in boards]
        derived: dict[str, Expression | None] = {
            name: None for board in boards for w in board.bindings.values() for name in w.derived
        }
        derived |= {name: it for _, bindings in wired for name, it in bindings.derived.items()}
        controls = {f"panel.{b.name}.{name}": it for b in boards for name, it in b.controls.items()}
        transitions = (
            _with_normal_event(it, controls.get(it.control or ""))
            for _, bindings in wired
            for it in bindings.transitions
        )
        self.machines = Machines(transitions, derived, described, actuator)
        self.outputs = Outputs((board, bindings.outputs) for board, bindings in wired)
        self.inputs: dict[str, dict[str, WiredInput]] = {
            board.name: {
                name: _BY_MOTION[control.motion](
                    board.name, control, bindings.inputs.get(name, ()), actuator, self.machines
                )
                for name, control in board.controls.items()
                if isinstance(control, Input)
            }
            for board, bindings in wired
        }
        self.by_reading = {it.reading: it for ours in self.inputs.values() for it in ours.values()}
        """Every input, in file order."""
        self.mutes = [control for control in self.by_reading.values() if control.can_mute]
        self._described = described
        self._users: dict[Target, list[WiredInput]] = defaultdict(list)
        for control in self.by_reading.values():
            control.describe(described)
            for action in control.bound:
                self._users[action.targets[0]].append(control)

    def describe(self, declared: Target) -> None:
        """Compile again what acts on a target, now that the aircraft has said what it is."""
        for control in self._users.get(declared, ()):
            control.describe(self._described)
