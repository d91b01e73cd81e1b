"""Checks a binding that is not saved yet, and tries it against the running sim. Nothing moves."""

import asyncio
from collections import ChainMap
from collections.abc import AsyncGenerator, Iterator, Mapping
from typing import Any

from pitlink.bridge.status import SimStatus
from pitlink.config import operations as ops
from pitlink.config.bindings import BindingReader
from pitlink.config.compiler import BoundAction
from pitlink.config.fields import is_own
from pitlink.config.model import Board, Lighting
from pitlink.config.report import Report
from pitlink.config.source import Source
from pitlink.contract.actions import Value, Way
from pitlink.contract.notices import Severity
from pitlink.contract.sim import Probe
from pitlink.expressions.formulas import Expression
from pitlink.expressions.templates import plain
from pitlink.parts.base import Control, Output, OutputKind
from pitlink.sims import dialects
from pitlink.web.calls import Json
from pitlink.web.context import PageContext
from pitlink.web.widgets import widget_state
from pitlink.wiring.outputs import WiredOutput

_ANSWER_WITHIN = 30
_PREVIEW_EVERY = 0.2


class Trial:
    def __init__(
        self,
        source: Source,
        board: Board,
        control: Control,
        sim: str,
        value: Any,
        channel: str = "",
    ) -> None:
        """`value` is what would follow `sim = ` in the control's table, or `channel = `."""
        self._board, self._control = board, control
        report = Report(source)
        reader = BindingReader(report, board.name, dialects())
        reader.bind(
            control, {sim: {channel: value} if channel else value}, (control.kind, control.name)
        )
        bound = reader.bindings[None, sim]
        self.actions = bound.inputs.get(control.name, ())
        name = control.channel_name(channel) if isinstance(control, Output) else control.name
        self._choices = bound.outputs.get(name, ())
        said = {it.text.partition("] ")[2]: it.severity for it in report.faults}
        self.faults = [text for text, severity in said.items() if severity is Severity.ERROR]
        self.cautions = [text for text in said if text not in self.faults]
        self._targets = {t for it in self.actions for t in it.targets if not is_own(t.name)}
        self._reads = sorted(
            {name for it in self.actions or self._choices for name in it.references}
        )
        self._readings = {name for name in self._reads if not is_own(name)}
        self._found: Probe | None = None

    async def ask(self, known: SimStatus) -> list[str] | None:
        """The reasons to doubt that it will work, or None if this sim cannot tell."""
        try:
            async with asyncio.timeout(_ANSWER_WITHIN):
                self._found = await known.sim.probe(self._readings, self._targets)
        except TimeoutError:
            return [f"{known.sim.label} did not answer, so this has not been tried"]
        return [*dict.fromkeys(self._doubts(self._found))] if self._found else None

    def _doubts(self, found: Probe) -> Iterator[str]:
        yield from found.faults.values()
        for action in self.actions:
            for operation in action.compiled(found.described).operations.values():
                if isinstance(operation, ops.Unworkable):
                    yield f"This does not suit a {self._control.kind}: {operation.reason}"
            held = found.values.get(name := action.targets[0].name)
            if _is_words(held) and action.targets[0].ways == {Way.SET} and not _sets_text(action):
                yield f'{name} holds the text "{held!s:.60}", which this would overwrite'
        if isinstance(self._control, Output) and self._control.shows is not OutputKind.TEXT:
            for choice in self._choices:
                if choice.value and _is_words(held := choice.value(found.values)):
                    yield f'This gives the text "{held!s:.60}", and not a number'

    async def previews(self, context: PageContext, known: SimStatus) -> AsyncGenerator[Json, None]:
        """What an output would show, as the sim's values change."""
        assert isinstance(self._control, Output)
        # Power and the lamp test are left out, since they would hide what the binding does.
        output = WiredOutput(self._board.name, self._control, self._choices, Lighting())
        # The sim's client would complain of a name that does not exist.
        readings = self._readings - (self._found.faults.keys() if self._found else set())
        with context.bridge.also_watching(known, readings):
            while True:
                sims = {name: known.values.get(name) for name in readings}
                own = {
                    name: context.status.values.get(name) for name in filter(is_own, self._reads)
                }
                values: Mapping[str, Value | None] = ChainMap(sims, own)
                state = output.state(values, blink_dark=False)
                yield {
                    "shows": widget_state(self._board, self._control, state)["says"],
                    "blinks": output.blinks,
                    "reads": {name: _in_words(values.get(name)) for name in self._reads},
                }
                await asyncio.sleep(_PREVIEW_EVERY)


def _is_words(value: object) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value))


def _sets_text(action: BoundAction) -> bool:
    table = action.table
    if isinstance(table.value, Expression):
        return bool(table.value.references) or isinstance(table.value({}), str)
    return bool(table.swap) or any(isinstance(it, str) for it in table.values)


def _in_words(value: Value | None) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "no data" if value is None else plain(value, 7)[:80]
