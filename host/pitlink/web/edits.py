"""Every change that a page makes to a board file is merged, checked, saved and applied here."""

import asyncio
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from pitlink.config.editing.changes import Change, clashes
from pitlink.config.editing.save import Draft, NewerEditError, Revision, TextChange, source_version
from pitlink.config.editing.toml_values import dotted
from pitlink.config.editing.undo import reverted
from pitlink.config.source import Source, resolved
from pitlink.sims import dialects
from pitlink.web.calls import Json, RefusalError, call
from pitlink.web.context import PageContext

MAX_UNDOS = 200
_VERSIONS_KEPT = 64


@dataclass(frozen=True)
class _Step:
    number: int
    label: str
    revisions: Sequence[Revision]


def _reversal(revision: Revision) -> Revision:
    before, after = revision.before, revision.after
    if before is None or after is None:
        if not revision.is_saved():
            raise ValueError(f"{revision.path.name} has been changed since")
        return revision.reversed
    return Revision.made_by(revision.path, lambda text, _: reverted(text, before, after))


class Edits:
    """Each method raises ValueError or ConfigError, and then has changed nothing."""

    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._seen: dict[str, Source] = {}
        self._done: deque[_Step] = deque(maxlen=MAX_UNDOS)
        self._undone: deque[_Step] = deque()
        self._steps = 0

    def status(self) -> Json:
        def last(steps: deque[_Step]) -> Json | None:
            return {"number": steps[-1].number, "label": steps[-1].label} if steps else None

        reloader = self._context.reloader
        return {
            "state": reloader.state,
            "reason": reloader.reason,
            "waiting": reloader.waiting_number,
            "names": [board.path.name for board in self._context.status.board_files],
            "undo": last(self._done),
            "redo": last(self._undone),
        }

    def _remember(self, source: Source) -> str:
        version = source_version(source)
        self._seen.pop(version, None)
        self._seen[version] = source
        if len(self._seen) > _VERSIONS_KEPT:
            del self._seen[next(iter(self._seen))]
        return version

    def seen(self, version: str) -> Source:
        """The file as it was at a version that has just been given out."""
        return self._seen[version]

    async def read(self, path: Path) -> tuple[Source, str]:
        """The file as it is now, and the version by which a later change can refer to that."""
        source = await asyncio.to_thread(Source, path)
        return source, self._remember(source)

    def _merging(self, path: Path, changes: Sequence[Change], version: str | None) -> TextChange:
        seen = self._seen.get(version or "")

        def change(text: str, source: Source) -> str:
            if version not in (None, source_version(source)):
                keys = clashes(changes, seen, source) if seen else []
                if keys or not seen:
                    what = ", ".join(f"`{dotted(key)}`" for key in keys) or "Something"
                    said = f"{what} was changed meanwhile in {path.name}, so nothing was saved"
                    raise RefusalError(said, clashes=keys)
            for each in changes:
                text = each.made_in(text, source)
            return text

        return change

    async def _draft(self, revise: Callable[[], list[Revision]]) -> Draft:
        return await asyncio.to_thread(lambda: Draft(revise(), dialects(), self._context.paths))

    async def check(self, path: Path, changes: Sequence[Change], version: str | None) -> Draft:
        """Find what the changes would make of the file, and save nothing."""
        change = self._merging(path, changes, version)
        return await self._draft(lambda: [Revision.made_by(path, change)])

    async def apply(
        self, path: Path, changes: Sequence[Change], label: str, version: str | None = None
    ) -> Json:
        """`label` follows "Undo". With no `version`, the changes overwrite whatever is there."""
        return await self.apply_all({path: changes}, label, {path: version})

    async def apply_all(
        self,
        changes: Mapping[Path, Sequence[Change]],
        label: str,
        versions: Mapping[Path, str | None] | None = None,
    ) -> Json:
        """Change several files in one step. The answer is about the first."""
        seen = versions or {}
        merging = {path: self._merging(path, its, seen.get(path)) for path, its in changes.items()}
        return await self.rewrite(merging, label)

    async def rewrite(self, changes: Mapping[Path, TextChange], label: str) -> Json:
        """Each function is given its file as it is at that moment, on another thread."""
        return await self._record(lambda: [Revision.made_by(*it) for it in changes.items()], label)

    async def create(self, path: Path, text: str, label: str) -> Json:
        """Start a new board file, which joins those that the bridge runs."""
        return await self._record(lambda: [Revision(path, None, text)], label)

    async def _record(self, revise: Callable[[], list[Revision]], label: str) -> Json:
        async with self._context.reloader.lock:
            draft = await self._save(revise)
            if draft.revisions:
                self._steps += 1
                self._done.append(_Step(self._steps, label, draft.revisions))
                self._undone.clear()
            return self._outcome(draft)

    async def _save(self, revise: Callable[[], list[Revision]]) -> Draft:
        reloader, paths = self._context.reloader, self._context.paths
        stamps = reloader.read_stamps()
        try:
            await asyncio.to_thread((draft := await self._draft(revise)).save)
        except NewerEditError:
            # A text editor saved in the moment between reading and writing, so merge again.
            stamps = reloader.read_stamps()
            await asyncio.to_thread((draft := await self._draft(revise)).save)
        for revision in draft.revisions:
            real = resolved(revision.path)
            if revision.after is None:
                paths[:] = [it for it in paths if resolved(it) != real]
            elif revision.before is None and real.parent not in map(resolved, paths):
                paths.append(revision.path)
        reloader.take_saved(draft, stamps)
        return draft

    def _outcome(self, draft: Draft) -> Json:
        source = draft.sources.get(draft.paths[0])
        return describe(draft) | {
            "version": source and self._remember(source),
            "state": self._context.reloader.state,
            "reason": self._context.reloader.reason,
            # Without this, a quick Undo or Apply would name the edit before this one.
            "files": self.status(),
        }

    async def take_back(self, number: int, redo: bool) -> Json:
        """Undo the last edit, or redo the last that was undone, if it has this number."""
        steps, others = (self._undone, self._done) if redo else (self._done, self._undone)
        async with self._context.reloader.lock:
            if not steps or (step := steps[-1]).number != number:
                raise ValueError("That is no longer the last edit")
            try:
                draft = await self._save(lambda: [*map(_reversal, step.revisions)])
            except ValueError as error:
                # It cannot be taken back any more, and must not block the edits before it.
                steps.pop()
                raise ValueError(f"The edit ({step.label}) is left as it is: {error}") from None
            steps.pop()
            if draft.revisions:
                others.append(_Step(number, step.label, draft.revisions))
            return self._outcome(draft)


def describe(draft: Draft) -> Json:
    path, cautions = draft.paths[0], (it for board in draft.boards for it in board.cautions)
    return {
        "file": str(path),
        "cautions": [it.text for it in cautions if resolved(it.path) == resolved(path)],
    }


class _Board(BaseModel):
    board: str


class _Edit(_Board):
    changes: list[Change] = Field(max_length=1000)
    version: str
    label: str = Field("the last edit", max_length=200)
    check_only: bool = False


class _TakeBack(BaseModel):
    number: int
    redo: bool = False


class _Confirm(BaseModel):
    number: int


@call("/read")
async def _read(context: PageContext, request: _Board) -> Json:
    path = context.path_of(request.board)
    source, version = await context.service(Edits).read(path)
    parts = [
        (kind, name)
        for kind, tables in (source.written | source.table).items()
        if kind not in ("board", "aircraft") and isinstance(tables, dict)
        for name in tables
    ]
    return {
        "file": str(path),
        "version": version,
        "table": source.table,
        "written": source.written,
        "own": source.files[-1].table,
        "order": await asyncio.to_thread(source.in_file_order, [*parts]),
    }


@call("/edit")
async def _edit(context: PageContext, request: _Edit) -> Json:
    edits, path = context.service(Edits), context.path_of(request.board)
    if request.check_only:
        return describe(await edits.check(path, request.changes, request.version))
    return await edits.apply(path, request.changes, request.label, request.version)


@call("/undo")
async def _undo(context: PageContext, request: _TakeBack) -> Json:
    return await context.service(Edits).take_back(request.number, request.redo)


@call("/confirm")
async def _confirm(context: PageContext, request: _Confirm) -> Json:
    # The user confirms the edit that they were shown, and not a later one.
    if request.number != context.reloader.waiting_number:
        raise ValueError("The files have changed again. Look at what waits now")
    context.reloader.confirm()
    return {}
