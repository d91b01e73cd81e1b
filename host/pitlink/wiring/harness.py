"""The bindings of all boards for one sim and one aircraft, ready to run."""

from collections.abc import Sequence

from pitlink.config.acts import Act
from pitlink.config.expressions import Expression
from pitlink.config.fields import is_own
from pitlink.config.model import Board
from pitlink.config.shows import Show
from pitlink.contract.actions import Target
from pitlink.parts.base import Input, Motion
from pitlink.wiring.actuator import Actuator
from pitlink.wiring.buttons import WiredButton
from pitlink.wiring.inputs import Wired
from pitlink.wiring.knobs import WiredKnob
from pitlink.wiring.levers import WiredLever
from pitlink.wiring.machines import Machines
from pitlink.wiring.outputs import Outputs
from pitlink.wiring.switches import WiredSwitch

Watch = tuple[frozenset[str], frozenset[Target]]

_BY_MOTION: dict[Motion, type[Wired]] = {
    Motion.LATCHING: WiredSwitch,
    Motion.MOMENTARY: WiredButton,
    Motion.ROTARY: WiredKnob,
    Motion.SLIDING: WiredLever,
}
_MOST_PASSES = 32


def in_use(boards: Sequence[Board], sim: str, aircraft: str | None) -> Watch:
    """The readings and targets that a sim must serve."""
    readings: set[str] = set()
    targets: set[Target] = set()
    for wires in (board.wiring(sim, aircraft) for board in boards):
        acts = [act for acts in wires.inputs.values() for act in acts]
        acts += [act for transition in wires.transitions for act in transition.acts]
        shows = [show for shows in wires.outputs.values() for show in shows]
        readers: list[Act | Show | Expression] = [*acts, *shows, *wires.derived.values()]
        readings.update(*(it.references for it in readers))
        targets.update(target for act in acts for target in act.targets)
    readings.update(target.readback for target in targets if target.readback)
    return (
        frozenset(name for name in readings if not is_own(name)),
        frozenset(target for target in targets if not is_own(target.name)),
    )


class Harness:
    def __init__(self, boards: Sequence[Board], aircraft: str | None, actuator: Actuator) -> None:
        self._actuator = actuator
        wired = [(board, board.wiring(actuator.sim, aircraft)) for board in boards]
        self._machines = Machines((it for _, w in wired for it in w.transitions), actuator)
        self._derived: dict[str, Expression | None] = {
            name: None for board in boards for w in board.wires.values() for name in w.derived
        }
        self._derived |= {name: it for _, wires in wired for name, it in wires.derived.items()}
        self.outputs = Outputs((board, wires.outputs) for board, wires in wired)
        self.inputs: dict[str, dict[str, Wired]] = {
            board.name: {
                name: _BY_MOTION[control.motion](
                    board.name,
                    control,
                    wires.inputs.get(name, ()),
                    actuator,
                    self._machines.announce,
                )
                for name, control in board.controls.items()
                if isinstance(control, Input)
            }
            for board, wires in wired
        }
        self.by_reading = {it.reading: it for ours in self.inputs.values() for it in ours.values()}

    def settle(self, *, joining: bool) -> set[str]:
        """Let variables and machines follow, and return the names of all values that changed."""
        values, changed = self._actuator.values, set[str]()
        for _ in range(_MOST_PASSES):
            changed |= values.changed
            values.changed = set()
            for name, formula in self._derived.items():
                values.put(name, formula(values.latest) if formula else None)
            if self._actuator.live and not values.changed:
                self._machines.follow_conditions(joining)
            if not values.changed:
                return changed
        self._machines.halt(changed | values.changed)
        self._actuator.who = min(values.changed)
        self._actuator.complain("this never comes to rest. Break the loop in its conditions")
        return changed | values.changed
