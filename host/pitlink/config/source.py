"""A board file and its includes as one table, which remembers where each key was written."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pitlink.config.faults import ConfigError, Fault
from pitlink.config.toml_lines import LINE_END, key_lines
from pitlink.parts.base import Key

MAX_BYTES = 2_000_000
MAX_FILES = 64
MAX_NESTING = 16

# A part's keys are replaced one by one, but each key whole: half a binding means nothing.
_MERGE_DEPTH = {"board": 1, "aircraft": 4}

# The TOML reader's time grows with the square of a dotted key's length.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]{0,99}"|'[^'\n]{0,99}')[ \t]*+){64}""")

_BARE_NAME = re.compile(r"[^][{}=,.\s]+")
_KEY_ERRORS = ("Expected ']", "Expected '='", "Invalid initial character", "Invalid statement")

_TOML_HINTS = {
    "Cannot overwrite": "This key is written twice",
    "Cannot declare": "This table is written twice",
    "Unescaped": "In double quotes write / or \\\\ for a backslash",
    "Invalid value": 'Text needs straight quotes, as in "text", and true and false are lower case',
    "Invalid initial character": "An inline { table } must stay on one line, with no final comma",
    "Expected newline": "A number takes a decimal point, no unit and no leading zero",
}


@dataclass(frozen=True)
class File:
    path: Path
    text: str
    table: dict[str, Any]

    @cached_property
    def lines(self) -> dict[Key, int]:
        return key_lines(self.text)


def resolved(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links for the reader to refuse."""
    return Path(os.path.realpath(path))


def _refuse(path: Path, line: int, text: str) -> ConfigError:
    return ConfigError([Fault(path, line, text)])


def _too_deep(value: object, room: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return room < 0 or any(_too_deep(item, room - 1) for item in inner)


def _not_toml(path: Path, text: str, error: str) -> ConfigError:
    place = re.search(r"at line (\d+), column (\d+)", error)
    line = int(place[1]) if place else text.count("\n") + 1
    written, column = (text.split("\n")[line - 1], int(place[2]) - 1) if place else ("", 0)
    rest = written[column:]
    hint = "".join(f". {hint}" for start, hint in _TOML_HINTS.items() if start in error)
    if rest[:1].isalpha() and not rest[0].isascii():
        if any(start in error for start in _KEY_ERRORS):
            name = next(it[0] for it in _BARE_NAME.finditer(written) if it.end() > column)
            hint = f'. A name with a letter such as {rest[0]} needs quotes. Write "{name:.60}"'
    elif not rest[:1].isascii():
        # Pasted text brings curly quotes and spaces that look like plain ones.
        character = unicodedata.name(rest[0], "an odd character").lower()
        hint = f". Retype the {character} there, and use straight quotes"
    elif rest.startswith("```"):
        hint = ". Remove the ``` lines around the text"
    return _refuse(path, line, f"this is not valid TOML: {error}{hint}")


def _read(path: Path, draft: str | None, room: int) -> File:
    too_deep = _refuse(path, 1, f"tables and lists nest more than {MAX_NESTING} deep")
    try:
        size = path.stat().st_size if draft is None else len(draft.encode())
        if size > room or (draft is None and not path.is_file()):
            limit = f"at most {MAX_BYTES:,} bytes, with all that it includes"
            raise _refuse(path, 1, f"a board file is a plain file of {limit}")
        text = path.read_text(encoding="utf-8-sig") if draft is None else LINE_END.sub("\n", draft)
        text = unicodedata.normalize("NFC", text)
        if _ENDLESS_KEY.search(text):
            raise too_deep
        table = tomllib.loads(text)
    except OSError as error:
        raise _refuse(path, 1, f"cannot read this file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _refuse(path, line, "this is not UTF-8 text. Save the file as UTF-8") from None
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise _not_toml(path, text, str(error)) from None
    if _too_deep(table, MAX_NESTING):
        raise too_deep
    return File(path, text, table)


def _merge(base: Any, over: Any, depth: int) -> Any:
    if not (depth and isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {name: _merge(base.get(name), value, depth - 1) for name, value in over.items()}


class Source:
    def __init__(self, path: Path, drafts: Mapping[Path, str | None] | None = None) -> None:
        """`drafts` are read in place of the files at these resolved paths."""
        self._drafts = drafts or {}
        self.files: list[File] = []
        """Each file after those that it includes, so that the later one wins."""
        self._seen: set[Path] = set()
        self._room = MAX_BYTES
        self._sought: set[Path] = set()
        try:
            self._gather(path, ())
        except ConfigError as error:
            raise ConfigError(error.faults, self._sought) from None
        self.table: dict[str, Any] = {}
        for file in self.files:
            for name, value in file.table.items():
                self.table[name] = _merge(self.table.get(name), value, _MERGE_DEPTH.get(name, 2))
        self.table.pop("include", None)

    def _gather(self, path: Path, including: tuple[Path, ...]) -> None:
        including += (resolved(path),)
        self._sought.add(path)
        file = _read(path, self._drafts.get(including[-1]), self._room)
        self._seen.add(including[-1])
        self._room -= len(file.text)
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
            elif max(len(names), len(self._seen | {real})) > MAX_FILES:
                problem = f"a board is made of at most {MAX_FILES} files"
            else:
                if real not in self._seen:
                    self._gather(included, including)
                continue
            raise _refuse(path, file.lines[("include",)], problem)
        self.files.append(file)

    def place(self, key: Key) -> tuple[Path, int]:
        """Where a key is written or, failing that, the nearest table around it."""
        for length in range(len(key), 0, -1):
            for file in reversed(self.files):
                if line := file.lines.get(key[:length]):
                    return file.path, line
        return self.files[-1].path, 1

    def in_file_order(self, keys: list[Key]) -> list[Key]:
        """TOML groups tables by kind, so only their lines tell in which order they were written."""

        def first_written(key: Key) -> tuple[int, int]:
            return min((at, it.lines[key]) for at, it in enumerate(self.files) if key in it.lines)

        return sorted(keys, key=first_written)
