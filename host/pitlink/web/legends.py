"""What is written beside the controls, in the cockpit's own words: the names of positions, units,
what is not wired, and how a control differs from the sim."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pitlink.config.fields import is_own
from pitlink.config.model import BindingSet, Board
from pitlink.config.output_bindings import OutputBinding
from pitlink.contract.board import Position
from pitlink.contract.sim import Dialect
from pitlink.expressions.formulas import reference
from pitlink.expressions.templates import plain
from pitlink.expressions.units import unit_in_name
from pitlink.parts.base import Input, Motion, Output, OutputKind
from pitlink.parts.force import Force
from pitlink.sims import dialects
from pitlink.web.context import PageContext
from pitlink.web.widgets import Json, position_names, zones_at
from pitlink.wiring.sync import Mismatch

_LONGEST_VALUE = 80

_Sim = tuple[str, str | None, str | None]
"""A dialect, an aircraft and a version."""


def position_words(control: Input, position: Position) -> str:
    if control.motion is Motion.SLIDING:
        zones = ", ".join(zones_at(control, position))
        return f"{position:.0%} ({zones})" if zones else f"{position:.0%}"
    return position_names(control)[int(position)]


def _unit(choice: OutputBinding, dialect: Dialect | None) -> str:
    """A table, a formula or a cockpit's own needle leaves the unit unknown."""
    if choice.table or not choice.value:
        return ""
    if choice.units:
        return choice.units.unit
    if choice.control:
        return ""
    name = min(choice.value.references, default="")
    if choice.value != reference(name):
        return ""
    return (dialect and not is_own(name) and dialect.unit(name)) or unit_in_name(name)


def _shared_unit(control: Output, sets: list[tuple[str, BindingSet]]) -> str:
    units = {
        _unit(choice, dialects().get(sim))
        for sim, bindings in sets
        for choice in bindings.outputs.get(control.name, ())
    }
    # A dial is the same in every sim, so one binding that tells its unit is enough.
    if control.shows is OutputKind.NUMBER:
        units.discard("")
    return units.pop() if len(units) == 1 and control.shows is not OutputKind.LEVEL else ""


def _readings(board: Board, bindings: BindingSet) -> Iterator[str]:
    """All that a board's wiring reads, among which are the positions of controls."""
    actions = [action for actions in bindings.inputs.values() for action in actions]
    actions += [action for it in bindings.transitions for action in it.actions]
    choices = [choice for choices in bindings.outputs.values() for choice in choices]
    conditions = [it.when for it in bindings.transitions]
    formulas = [*conditions, *bindings.derived.values(), *vars(board.lighting).values()]
    for reader in (*actions, *choices, *formulas):
        yield from reader.references if reader else ()
    yield from (it.control for it in bindings.transitions if it.control)


def _every_set(board: Board) -> list[tuple[str, BindingSet]]:
    return [(sim, bindings) for (_, sim), bindings in board.bindings.items()]


def _bound(sets: Iterable[tuple[str, BindingSet]]) -> set[str]:
    """The controls, each of which is wired if any of its channels is."""
    bindings = (item for _, it in sets for item in (it.inputs | it.outputs).items())
    return {name.partition(".")[0] for name, binding in bindings if binding}


def legends_of(boards: Sequence[Board], sim: _Sim | None) -> Json:
    sets = {it.name: [(sim[0], it.wiring(*sim))] if sim else _every_set(it) for it in boards}
    read = {name for it in boards for _, each in sets[it.name] for name in _readings(it, each)}
    units, unwired, notes = {}, [], {}
    for board in boards:
        own, every = sets[board.name], _every_set(board)
        bound = _bound(own)
        ids = {name: f"{board.name}.{name}" for name in board.controls}
        idle = [it for name, it in ids.items() if name not in bound and f"panel.{it}" not in read]
        unwired += idle
        if sim and idle and len(idle) == len(ids):
            notes[board.name] = _why_idle(board, sim[0])
        elif sim and _bound(it for it in every if it[0] == sim[0]) - bound:
            flown = f"the {sim[1]}" if sim[1] else "this sim, which names no aircraft"
            notes[board.name] = f"Some controls are only for certain aircraft, and not for {flown}."
        for name, control in board.controls.items():
            if isinstance(control, Output) and not isinstance(control, Force):
                is_dial = control.shows is OutputKind.NUMBER
                units[ids[name]] = _shared_unit(control, own) or _shared_unit(
                    control, every * is_dial
                )
    return {"units": units, "unwired": unwired, "notes": notes}


def _why_idle(board: Board, sim: str) -> str:
    """For a panel that has no binding for this sim."""
    others = {
        dialects()[key].title
        for key, it in _every_set(board)
        if key in dialects() and (it.inputs or it.outputs)
    }
    title = dialects()[sim].title
    if title in others:
        return f"This panel is wired only for other aircraft in {title}."
    if others:
        return f"This panel is wired for {' and '.join(sorted(others))}, and not for {title}."
    return "Nothing on this panel is wired yet. Click a control's name to wire it."


class Legends:
    def __init__(self, context: PageContext) -> None:
        self._context, self._status = context, context.status
        self._boards: Sequence[Board] | None = None
        self._sim: _Sim | None = None
        self._wiring: Json = {}

    def wiring(self) -> Json:
        """Each output's unit, the controls that do nothing, and a note for each panel on which
        none does anything. With no live sim, a binding for any sim counts."""
        live, boards = self._status.live, self._status.board_files
        sim = (live.sim.dialect.name, live.state.aircraft, live.state.version) if live else None
        if boards is not self._boards or sim != self._sim:
            self._boards, self._sim, self._wiring = boards, sim, legends_of(boards, sim)
        return self._wiring

    def mismatches(self) -> Json:
        found: dict[str, list[Mismatch]] = defaultdict(list)
        for mismatch in self._status.mismatches():
            found[mismatch.control].append(mismatch)
        return {name: self._mismatch(name, each) for name, each in found.items()}

    def _mismatch(self, full_name: str, mismatches: list[Mismatch]) -> Json:
        _, control = self._context.find(full_name)
        here = self._status.values[f"panel.{full_name}"]
        assert isinstance(control, Input)
        assert isinstance(here, int | float)
        if (there := self._status.position_in_sim(full_name)) is not None:
            sim = f"the sim at {position_words(control, there)}"
        else:
            held = " and ".join(plain(it.sim, 4)[:_LONGEST_VALUE] for it in mismatches)
            sim = f"the sim has {held}, which is none of its positions"
        return {"text": f"The panel is at {position_words(control, here)}, and {sim}", "sim": there}
