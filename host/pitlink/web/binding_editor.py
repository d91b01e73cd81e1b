"""The page's binding editor, which searches a sim and saves a control's binding."""

import asyncio
import contextlib

from pydantic import BaseModel, Field

from pitlink.config.editing.changes import SetKey
from pitlink.config.editing.save import read_key
from pitlink.config.editing.toml_values import parsed
from pitlink.contract.sim import Dialect, Match, Sim
from pitlink.parts.base import Control, Input
from pitlink.web.calls import Json, call
from pitlink.web.context import PageContext
from pitlink.web.edits import Edits

_MOST_MATCHES = 60
_SEARCH_WITHIN = 30


class EditorRequest(BaseModel):
    control: str
    dialect: str
    word: str = Field("", max_length=200)
    toml: str = ""
    """What follows `DIALECT = `. Empty text unwires the control."""
    version: str = ""


def _suits(match: Match, control: Control, dialect: Dialect) -> bool:
    """An output needs something to read, and an input something to work."""
    if not isinstance(parsed(match.toml), str):
        return isinstance(control, Input)
    with contextlib.suppress(ValueError):
        return bool((dialect.target if isinstance(control, Input) else dialect.reading)(match.name))
    return False


class BindingEditor:
    """Each call raises ValueError or ConfigError, with words for the user."""

    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._searching = asyncio.Lock()

    def _sim(self, request: EditorRequest) -> Sim:
        for candidate in self._context.status.sims:
            if candidate.sim.dialect.name == request.dialect:
                return candidate.sim
        raise ValueError(f"This bridge has no sim that speaks {request.dialect!r:.40}")

    async def binding(self, request: EditorRequest) -> Json:
        """The binding as it is in the file now, with the version that a save must name."""
        board, control = self._context.find(request.control)
        dialect = self._sim(request).dialect.name
        table = (control.kind, control.name)
        toml, version = await asyncio.to_thread(read_key, board.path, table, dialect)
        overrides = [
            pattern
            for (pattern, key), wires in board.bindings.items()
            if pattern and key == dialect and control.name in wires.inputs.keys() | wires.outputs
        ]
        return {"toml": toml, "version": version, "overrides": overrides}

    async def search(self, request: EditorRequest) -> Json:
        _, control = self._context.find(request.control)
        sim = self._sim(request)
        try:
            async with asyncio.timeout(_SEARCH_WITHIN), self._searching:
                found = await sim.search(request.word.strip(), _MOST_MATCHES)
        except TimeoutError:
            raise ValueError(f"{sim.label} did not answer in time. Try again") from None
        return {"matches": [it._asdict() for it in found if _suits(it, control, sim.dialect)]}

    async def save(self, request: EditorRequest) -> Json:
        board, control = self._context.find(request.control)
        key = (control.kind, control.name, self._sim(request).dialect.name)
        change = SetKey(key=key, toml=request.toml.strip() or None)
        label = f"wiring {control.name}"
        return await self._context.service(Edits).apply(
            board.path, [change], label, request.version
        )


@call("/binding")
async def _binding(context: PageContext, request: EditorRequest) -> Json:
    return await context.service(BindingEditor).binding(request)


@call("/search")
async def _search(context: PageContext, request: EditorRequest) -> Json:
    return await context.service(BindingEditor).search(request)


@call("/save")
async def _save(context: PageContext, request: EditorRequest) -> Json:
    return await context.service(BindingEditor).save(request)
