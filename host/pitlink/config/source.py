"""A board file, its includes and its modules as one table, which remembers where each key was
written."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pitlink.config.faults import ConfigError, Fault
from pitlink.config.modules.definition import is_module
from pitlink.config.modules.entries import Entry, Origin, Place, Setting
from pitlink.config.modules.expansion import Expansion
from pitlink.config.toml_file import MAX_BYTES, File, read_file, refusal
from pitlink.parts.base import Key

MAX_FILES = 64
_TOO_MANY_FILES = f"a board is made of at most {MAX_FILES} files"

# A part's keys are replaced one by one, but each key whole: half a binding means nothing.
_MERGE_DEPTH = {"board": 1, "aircraft": 4, "module": 3}


def resolved(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links for the reader to refuse."""
    return Path(os.path.realpath(path))


def _merge(base: Any, over: Any, depth: int) -> Any:
    if not (depth and isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {name: _merge(base.get(name), value, depth - 1) for name, value in over.items()}


class NotABoardError(ConfigError):
    """The file is a module's."""


class Source:
    def __init__(self, path: Path, drafts: Mapping[Path, str | None] | None = None) -> None:
        """`drafts` are read in place of the files at these resolved paths."""
        self._drafts = drafts or {}
        self.files: list[File] = []
        """Each file after those that it includes, so that the later one wins."""
        self.written: dict[str, Any] = {}
        """The files' tables, merged, with `[module.NAME]` and `[keypad.NAME]` as they stand."""
        self._read: dict[Path, File] = {}
        self._room = MAX_BYTES
        self._sought: set[Path] = set()
        if is_module(self._file(path).table):
            text = f'this is a module. Give a board file that uses it, with type = "{path.name}"'
            raise NotABoardError([Fault(path, 1, text)])
        try:
            self._gather(path, ())
            for file in self.files:
                for name, value in file.table.items():
                    depth = _MERGE_DEPTH.get(name, 2)
                    self.written[name] = _merge(self.written.get(name), value, depth)
            self.written.pop("include", None)
            self.expansion = Expansion(self.written, self._origin, self._module_file)
        except ConfigError as error:
            raise ConfigError(error.faults, self._sought) from None
        self.table = self.expansion.table
        """With the controls of modules and keypads in their place, as if each were written out."""

    @property
    def module_files(self) -> list[File]:
        return [file for file in self._read.values() if file not in self.files]

    @property
    def all_files(self) -> list[File]:
        """Every file that was read. The board's own is the last."""
        return [*self.module_files, *self.files]

    @property
    def sought(self) -> set[Path]:
        """The files whose change, or creation, would change the board."""
        return self._sought

    def _file(self, path: Path) -> File:
        if (real := resolved(path)) not in self._read:
            self._sought.add(path)
            self._read[real] = read_file(path, self._drafts.get(real), self._room)
            self._room -= len(self._read[real].text)
        return self._read[real]

    def _module_file(self, path: Path) -> File:
        if not os.path.isfile(path):
            self._sought.add(path)
            raise ValueError(f"there is no file {path!s:.300}")
        if len({*self._read, resolved(path)}) > MAX_FILES:
            raise ValueError(_TOO_MANY_FILES)
        return self._file(path)

    def _gather(self, path: Path, including: tuple[Path, ...]) -> None:
        including += (resolved(path),)
        file = self._file(path)
        written = file.table.get("include", [])
        names = written if isinstance(written, list) else [written]
        for name in names:
            if not isinstance(name, str) or not name.isprintable():
                problem = '`include` takes file names, as in include = ["radios.toml"]'
            elif not os.path.isfile(included := path.parent / name.replace("\\", "/")):
                problem = f"there is no file {included!s:.300} to include"
                self._sought.add(included)
            elif (real := resolved(included)) in including:
                problem = f"including {name} makes a loop. Remove one of the includes"
            elif max(len(names), len({*self._read, real})) > MAX_FILES:
                problem = _TOO_MANY_FILES
            else:
                if real not in self._read:
                    self._gather(included, including)
                continue
            raise refusal(path, file.lines[("include",)], problem)
        self.files.append(file)

    def _origin(self, key: Key) -> Origin:
        """The file that has the key or, failing that, the nearest table around it."""
        for length in range(len(key), 0, -1):
            for file in reversed(self.files):
                if key[:length] in file.lines:
                    return Origin(file, key)
        return Origin(self.files[-1], key)

    def _entry(self, key: Key) -> tuple[Entry | None, Key]:
        """The table of a module or a keypad that a key lies in, and the rest of the key."""
        length = 4 if key[:1] == ("aircraft",) else 2
        return self.expansion.entries.get(key[:length]), key[length:]

    def inherited(self, key: Key) -> Setting | None:
        """What a module or a keypad gives a key such as `("lever", "left_lever", "raw_min")`.

        A key of that name in the board's own file replaces it, as it does an included one.
        """
        entry, rest = self._entry(key)
        return entry.settings.get(str(rest[0])) if entry and rest else None

    def locate(self, key: Key) -> Place:
        """The line that the user would change to mend a key."""
        entry, rest = self._entry(key)
        own = key[: len(key) - len(rest) + 1]
        if not entry or (rest and any(own in file.lines for file in self.files)):
            return self._origin(key).place()
        return entry.place(rest)

    def heading(self, key: Key) -> str | None:
        """What messages call the table of a key, if not by its own name."""
        entry, _ = self._entry(key)
        return entry.heading if entry else None

    def place(self, key: Key) -> tuple[Path, int]:
        return self.locate(key)[:2]

    def in_file_order(self, keys: list[Key]) -> list[Key]:
        """TOML groups tables by kind, so only their lines tell in which order they were written."""
        ranks = {key: rank for rank, key in enumerate(self.expansion.entries)}

        def first_written(key: Key) -> tuple[int, int, int]:
            written = self.expansion.entries[key].root if key in ranks else key
            files = enumerate(self.files)
            at, line = min((at, it.lines[written]) for at, it in files if written in it.lines)
            return at, line, ranks.get(key, 0)

        return sorted(keys, key=first_written)
