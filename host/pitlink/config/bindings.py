"""Reads the bindings of a board file, for every sim."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from pitlink.config.action_checks import action_findings, decimal_comma_fault, lists_of_any_length
from pitlink.config.action_table import VERBS, ActionTable
from pitlink.config.compiler import BoundAction
from pitlink.config.fields import PANEL, Scope, listed
from pitlink.config.model import BindingSet
from pitlink.config.output_bindings import OutputBinding, output_binding_faults, with_control
from pitlink.config.report import Report, keys_of
from pitlink.config.state import Machine, Rule, Transition
from pitlink.contract.notices import Severity, unknown
from pitlink.contract.sim import Dialect
from pitlink.parts.base import Chip, Control, Input, Key, Output, OutputKind

MAX_ACTIONS = 64
_LONGEST_LIST = 16  # lines
_LONGEST_EVENT = 32  # characters

M = TypeVar("M", bound=BaseModel)


class BindingReader:
    def __init__(self, report: Report, board: str, dialects: Mapping[str, Dialect]) -> None:
        self.report = report
        self.board = board
        self.dialects = dialects
        self.chips: Mapping[str, Chip] = {}
        self.keys = [PANEL, *dialects]
        self.bindings: dict[tuple[str | None, str], BindingSet] = defaultdict(BindingSet)
        self.own_names: list[tuple[Key, str]] = []
        """Each use of a panel's own value. `=NAME` is set, and `NAME@EVENT` is waited for."""
        self._lines: dict[Path, list[str]] = {}

    def validate(
        self, model: type[M], table: dict[str, Any], key: Key, sim: str, known: list[str]
    ) -> M | None:
        scope = Scope(self.board, self.dialects.get(sim))
        checked = self.report.validate(model, table, key, also_known=known, context=scope)
        self.own_names += [(key, name) for name in scope.own_names]
        return checked

    def _tables(self, written: object, key: Key, bare: str) -> Iterator[tuple[dict[str, Any], Key]]:
        if len(listed(written)) > MAX_ACTIONS:
            self.report.add(key, f"a binding lists at most {MAX_ACTIONS} entries")
            return
        for index, item in enumerate(listed(written)):
            place = (*key, index) if isinstance(written, list) else key
            yield dict(item) if isinstance(item, dict) else {bare: item}, place

    def _action(
        self, written: dict[str, Any], key: Key, sim: str, owner: Input | str
    ) -> BoundAction | None:
        sim_verbs = self.dialects[sim].verbs if sim != PANEL else {}
        chosen = [verb for verb in (*VERBS, *sim_verbs) if verb in written]
        model = next((sim_verbs[verb] for verb in chosen if verb in sim_verbs), None)
        verb_keys = keys_of(model) if model else []
        theirs = {name: written.pop(name) for name in verb_keys if name in written}
        verb = self.report.validate(model, theirs, key) if model else None
        table = self.validate(ActionTable, written, key, sim, [*sim_verbs, *verb_keys])
        if table is None or (model and not verb):
            return None
        if len({sim_verbs.get(name, name) for name in chosen}) != 1:
            verbs = ", ".join([*VERBS, *sim_verbs])
            self.report.add(key, f"an action takes exactly one of: {verbs}. List several in [ ]")
            return None
        # A script from the library is pitlink's own, so the user need not read it first.
        if verb and (caution := verb.caution()) and not self.report.source.locate(key).is_library:
            self.report.add(key, caution, Severity.WARNING)
        targets = table.swap or (verb.target() if verb else getattr(table, table.verb),)
        name, control = (owner, None) if isinstance(owner, str) else (owner.name, owner)
        action = BoundAction(table, targets, name, control)
        for finding in action_findings(action):
            self.report.add((*key, finding.key), finding.text, finding.severity)
        for name, numbers in lists_of_any_length(action):
            if fault := decimal_comma_fault(name, numbers, self._text_at((*key, name))):
                self.report.add((*key, name), fault)
        return action

    def _text_at(self, key: Key) -> str:
        path, line = self.report.source.place(key)
        if path not in self._lines:
            text = next(file.text for file in self.report.source.all_files if file.path == path)
            self._lines[path] = text.split("\n")
        return "\n".join(self._lines[path][line - 1 : line + _LONGEST_LIST])

    def _actions(
        self, written: object, key: Key, sim: str, owner: Input | str
    ) -> tuple[BoundAction, ...]:
        """`owner` is a control, or the name of a state machine."""
        found = (self._action(*each, sim, owner) for each in self._tables(written, key, "set"))
        return tuple(action for action in found if action)

    def _choices(
        self, written: object, key: Key, sim: str, control: Output
    ) -> Iterator[OutputBinding]:
        settled = False
        tables = list(self._tables(written, key, "value"))
        for table, place in tables:
            if settled:
                self.report.add(place, "this is never shown: the choice before it has no `when`")
            can_pass = "control" in table and control.shows is not OutputKind.NUMBER
            settled = "when" not in table and not can_pass
            readings = [it for it in control.channels if it and it not in table]
            if choice := self.validate(OutputBinding, table, place, sim, readings):
                for name, text in output_binding_faults(choice, control, self.chips):
                    self.report.add((*place, name), text)
                if choice.control is not None:
                    is_last = table is tables[-1][0]
                    try:
                        choice = with_control(choice, control, self.dialects.get(sim), is_last)
                    except ValueError as fault:
                        self.report.add((*place, "control"), str(fault))
                        continue
                yield choice

    def _channels(
        self, written: object, key: Key, control: Output
    ) -> Iterator[tuple[str, object, Key]]:
        """A reading with a name is wired under that name, and the rest is for the one without."""
        named = [it for it in control.channels if it]
        if written == []:  # This unwires all of them.
            yield from ((it, written, key) for it in control.channels)
            return
        if named and isinstance(written, dict):
            yield from ((it, written[it], (*key, it)) for it in named if it in written)
            if not (written := {it: written[it] for it in written if it not in named}):
                return
        if "" in control.channels:
            yield "", written, key
        else:
            example = ", ".join(f'{it} = "..."' for it in named)
            self.report.add(key, f"wire each of its readings by name, as in {{ {example} }}")

    def bind(
        self, control: Control, table: Mapping[str, Any], key: Key, aircraft: str | None = None
    ) -> None:
        for sim in (sim for sim in self.keys if sim in table):
            bindings, place = self.bindings[aircraft, sim], (*key, sim)
            if isinstance(control, Input):
                bindings.inputs[control.name] = self._actions(table[sim], place, sim, control)
            elif isinstance(control, Output):
                for channel, written, at in self._channels(table[sim], place, control):
                    choices = tuple(self._choices(written, at, sim, control))
                    bindings.outputs[control.channel_name(channel)] = choices

    def derive(
        self, name: str, table: Mapping[str, Any], key: Key, aircraft: str | None = None
    ) -> None:
        for sim in (sim for sim in self.keys if sim in table):
            choice = self.validate(OutputBinding, {"value": table[sim]}, (*key, sim), sim, [])
            if choice and choice.value:
                self.bindings[aircraft, sim].derived[f"var.{name}"] = choice.value

    def transitions(self, name: str, machine: Machine, written: object, key: Key) -> None:
        for table, place in self._tables(written, key, "on"):
            actions = {
                sim: self._actions(table.pop(sim), (*place, sim), sim, name)
                for sim in self.keys
                if sim in table
            }
            if not (rule := self.validate(Rule, table, place, PANEL, self.keys)):
                continue
            for state in {*rule.start, rule.to or machine.states[0]} - set(machine.states):
                self.report.add(place, unknown("state", state, machine.states))
            if not rule.on and not (rule.when and rule.to):
                self.report.add(place, "a transition needs `on`, or else `when` and `to`")
            control, event = self._trigger(rule.on, place) if rule.on else (None, None)
            own = actions.get(PANEL, ())
            common = Transition(f"var.{name}", control, event, rule.start, rule.to, rule.when, own)
            for sim in self.dialects:
                its = replace(common, actions=own + actions.get(sim, ()))
                self.bindings[None, sim].transitions.append(its)

    def _trigger(self, written: str, key: Key) -> tuple[str, str]:
        control, dot, event = written.rpartition(".")
        if not (dot and 0 < len(event) <= _LONGEST_EVENT):
            self.report.add(key, '`on` names a control and its event, as in "select.press"')
            return written, event
        control = Scope(self.board).reading(f"panel.{control}")
        self.own_names.append((key, f"{control}@{event}"))
        return control, event
