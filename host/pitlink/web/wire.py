"""Search a sim, and wire what is found to a control."""

import asyncio
import contextlib
import tomllib
from typing import Any

import tomlkit
from pydantic import BaseModel, Field

from pitlink.config.edit import edit_board, toml_value, version_of
from pitlink.config.source import Source
from pitlink.contract.sim import Dialect, Match, Sim
from pitlink.parts.base import Control, Input
from pitlink.sims import dialects
from pitlink.web.scene import Scene
from pitlink.web.shapes import Json

_MOST_MATCHES = 60
_SEARCH_WITHIN = 30


class Question(BaseModel):
    who: str
    dialect: str
    word: str = Field("", max_length=200)
    toml: str = ""
    """What follows `DIALECT = `. Nothing unwires the control."""
    version: str = ""


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{tomlkit.key(key).as_string()} = {_inline(it)}" for key, it in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return str(tomlkit.item(value).as_string())


def _suits(match: Match, control: Control, dialect: Dialect) -> bool:
    """An output needs something to read, and an input something to work."""
    if not isinstance(tomllib.loads(f"it = {match.toml}")["it"], str):
        return isinstance(control, Input)
    with contextlib.suppress(ValueError):
        return bool((dialect.target if isinstance(control, Input) else dialect.reading)(match.name))
    return False


class Wirer:
    """Each call raises ValueError or ConfigError, with words for the user."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._saving, self._searching = asyncio.Lock(), asyncio.Lock()

    def _sim(self, question: Question) -> Sim:
        for candidate in self._scene.bridge.sims:
            if candidate.sim.dialect.name == question.dialect:
                return candidate.sim
        raise ValueError(f"This bridge has no sim that speaks {question.dialect!r:.40}")

    async def binding(self, question: Question) -> Json:
        """As it is in the file now, with the version that a save must name."""
        board, control = self._scene.find(question.who)
        dialect = self._sim(question).dialect.name
        # The version first: an edit between the two then refuses the save, instead of being lost.
        version = await asyncio.to_thread(version_of, board.path)
        source = await asyncio.to_thread(Source, board.path)
        try:
            written = source.table[control.kind][control.name].get(dialect)
        except (LookupError, TypeError, AttributeError):
            raise ValueError(f"{board.path} no longer has `{control.name}`") from None
        overrides = [
            pattern
            for (pattern, key), wires in board.wires.items()
            if pattern and key == dialect and control.name in wires.inputs.keys() | wires.outputs
        ]
        toml = "" if written is None else _inline(written)
        return {"toml": toml, "version": version, "overrides": overrides}

    async def search(self, question: Question) -> Json:
        _, control = self._scene.find(question.who)
        sim = self._sim(question)
        try:
            async with asyncio.timeout(_SEARCH_WITHIN), self._searching:
                found = await sim.search(question.word.strip(), _MOST_MATCHES)
        except TimeoutError:
            raise ValueError(f"{sim.label} did not answer in time. Try again") from None
        return {"matches": [it._asdict() for it in found if _suits(it, control, sim.dialect)]}

    async def save(self, question: Question) -> Json:
        board, control = self._scene.find(question.who)
        value = toml_value(question.toml) if question.toml.strip() else None
        changes = {(control.kind, control.name): {self._sim(question).dialect.name: value}}
        async with self._saving:
            version = await asyncio.to_thread(
                edit_board,
                board.path,
                changes,  # type: ignore[arg-type]
                dialects(),
                version=question.version,
                beside=self._scene.paths,
            )
        return {"version": version}
