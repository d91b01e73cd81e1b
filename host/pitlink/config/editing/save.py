"""Saves changes to a board's own file, as its owner would have typed them.

An included file is never written, since other boards may use it.
"""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tomlkit.exceptions import TOMLKitError

from pitlink.config.board_set import load_boards
from pitlink.config.editing.changes import found_at, with_setting
from pitlink.config.editing.toml_edit import as_written
from pitlink.config.editing.toml_values import inline_toml, value_at
from pitlink.config.faults import ConfigError, Fault
from pitlink.config.source import Source, resolved
from pitlink.contract.sim import Dialect
from pitlink.home import retry_while_locked, write_atomically
from pitlink.parts.base import Key

_BOM = "\ufeff"

TextChange = Callable[[str, Source], str]
"""Takes the text of a board's own file, and the file with all that it includes."""

Changes = Mapping[Key, Mapping[str, Any]]
"""By table, as in `("lever", "throttle")`, the keys to set. None removes a key."""


class NewerEditError(ConfigError):
    """The file is no longer the one that the change was meant for."""

    def __init__(self, path: Path) -> None:
        text = "this file was changed meanwhile, so nothing was saved. Try again"
        super().__init__([Fault(path, 1, text)])


def source_version(source: Source) -> str:
    """Changes whenever the file, or one that it includes, does."""
    return hashlib.sha256("\0".join(file.text for file in source.all_files).encode()).hexdigest()


def version_of(path: Path) -> str:
    """Raises ConfigError."""
    return source_version(Source(path))


def written_value(source: Source, key: Key) -> str:
    """What follows `key = `, as it is written. Empty if there is no such key."""
    if (value := found_at(source, key)) is None:
        return ""
    holder = next((it for it in source.files[::-1] if value_at(it.table, key) is not None), None)
    is_as_written = holder and value_at(holder.table, key) == value
    return (holder and is_as_written and as_written(holder.text, key)) or inline_toml(value)


def _refuse(path: Path, text: str) -> ConfigError:
    return ConfigError([Fault(path, 1, text)])


@contextlib.contextmanager
def _explaining_os_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        remedy = "Close any program that has it open, and check that you may write to it"
        raise _refuse(path, f"cannot save this file: {error.strerror}. {remedy}") from None
    except OSError as error:
        raise _refuse(path, f"cannot save this file: {error.strerror}") from None


def _text_of(path: Path) -> str | None:
    """With its own line ends. None if there is no file."""
    return path.read_bytes().decode("utf-8-sig", "replace") if path.exists() else None


@dataclass(frozen=True)
class Revision:
    """A file's text before and after an edit. None stands for no file."""

    path: Path
    before: str | None
    after: str | None

    @classmethod
    def made_by(cls, path: Path, change: TextChange) -> "Revision":
        """What `change` makes of the file as it is now. Raises ConfigError, and what it does."""
        with _explaining_os_errors(path):
            before = retry_while_locked(path.read_bytes).decode("utf-8-sig", "replace")
        try:
            return cls(path, before, change(before, Source(path)))
        except (TOMLKitError, LookupError, RecursionError) as error:
            raise _refuse(path, f"this change cannot be written: {error}") from None

    @property
    def reversed(self) -> "Revision":
        return Revision(self.path, self.after, self.before)

    def is_saved(self) -> bool:
        with contextlib.suppress(OSError):
            return _text_of(self.path) == self.after
        return False

    def write(self) -> None:
        with _explaining_os_errors(self.path):
            retry_while_locked(self._write)

    def _write(self) -> None:
        path = self.path
        if _text_of(path) != self.before:
            raise NewerEditError(path)
        if self.before is not None and not os.access(path, os.W_OK):
            raise _refuse(path, "this file is read-only. Make it writable")
        if self.after is None:
            path.unlink()
        else:
            has_bom = self.before is not None and path.read_bytes().startswith(_BOM.encode())
            write_atomically(path, _BOM * has_bom + self.after, durable=True)


class Draft:
    """New texts for board files, which are known to load."""

    def __init__(
        self,
        revisions: Sequence[Revision],
        dialects: Mapping[str, Dialect],
        beside: Iterable[Path] = (),
    ) -> None:
        """Raises ConfigError if they would not load together with the files `beside` them."""
        for new in (it.path for it in revisions if it.before is None and os.path.lexists(it.path)):
            raise _refuse(new, "there is already a file of this name. Choose another")
        self.paths = [it.path for it in revisions]
        self.revisions = [it for it in revisions if it.before != it.after]
        self._texts = {resolved(it.path): it.after for it in revisions}
        self.sources = self._read_sources()
        self.boards = load_boards([*beside, *self.paths], dialects, self._texts)
        """All the boards that run together, as they will be."""

    def _read_sources(self) -> dict[Path, Source]:
        kept = (path for path in self.paths if self._texts[resolved(path)] is not None)
        return {path: Source(path, self._texts) for path in kept}

    def save(self) -> None:
        """Write all of the files or none. Raises ConfigError, which may be a NewerEditError."""
        for path, source in self.sources.items():
            has_includes = len(source.all_files) > 1
            if has_includes and source_version(Source(path, self._texts)) != source_version(source):
                raise NewerEditError(path)
        with contextlib.ExitStack() as on_failure:
            for revision in self.revisions:
                revision.write()
                on_failure.callback(revision.reversed.write)
            on_failure.pop_all()


def edit_board(
    path: Path,
    changes: Changes,
    dialects: Mapping[str, Dialect],
    *,
    version: str | None = None,
) -> str:
    """Change the file as it is now, and return its new version.

    Raises ConfigError, and saves nothing, if the result would not load. With a `version`, raises
    NewerEditError if the file has changed since.
    """

    def change(text: str, source: Source) -> str:
        if version not in (None, source_version(source)):
            raise NewerEditError(path)
        for table, keys in changes.items():
            for name, value in keys.items():
                text = with_setting(text, source, (*table, name), value)
        return text

    try:
        draft = Draft([Revision.made_by(path, change)], dialects)
    except ValueError as error:
        raise _refuse(path, f"this change cannot be written: {error}") from None
    draft.save()
    return source_version(draft.sources[path])
