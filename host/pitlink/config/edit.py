"""Saves changes to a board file, as its owner would have typed them."""

import codecs
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from pitlink.config.cockpit import load_boards
from pitlink.config.faults import ConfigError, Fault
from pitlink.config.source import Source
from pitlink.config.toml_edit import with_key
from pitlink.contract.sim import Dialect
from pitlink.parts.base import Key

MAX_VALUE_CHARACTERS = 10_000

Changes = Mapping[Key, Mapping[str, Any]]
"""By table, as in `("lever", "throttle")`, the keys to set. None removes a key."""


class NewerEditError(ConfigError):
    """The file is no longer the one that the change was meant for."""


def toml_value(text: str) -> Any:
    """What follows `key = `, to be saved as it is typed. Raises ValueError."""
    if len(text) > MAX_VALUE_CHARACTERS:
        raise ValueError(f"a value has at most {MAX_VALUE_CHARACTERS:,} characters")
    try:
        return tomlkit.value(text.strip())
    except (TOMLKitError, RecursionError) as error:
        raise ValueError(f"this is not one TOML value: {error}") from None


def _contents(source: Source) -> dict[Path, bytes]:
    return {file.path.resolve(): file.path.read_bytes() for file in source.files}


def _version(contents: Mapping[Path, bytes]) -> str:
    return hashlib.sha256(b"\0".join(contents.values())).hexdigest()


def version_of(path: Path) -> str:
    """Changes whenever the file, or one that it includes, does. Raises ConfigError."""
    return _version(_contents(Source(path)))


def _files_for(source: Source, key: Key, value: Any) -> list[Path]:
    """A key is changed where it takes effect, and added where its table is declared."""
    holding = [file.path for file in source.files if key in file.lines]
    declaring = [file.path for file in source.files if key[:-1] in file.lines]
    return holding if value is None else holding[-1:] or declaring[:1] or [source.files[-1].path]


def _replace(path: Path, content: bytes) -> None:
    descriptor, scratch = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        Path(scratch).unlink(missing_ok=True)


def edit_board(
    path: Path,
    changes: Changes,
    dialects: Mapping[str, Dialect],
    *,
    version: str | None = None,
    beside: Iterable[Path] = (),
) -> str:
    """Change the file as it is now, and return its new version.

    Raises ConfigError, and saves nothing, if the result would not load together with the files
    `beside` it. With a `version`, raises NewerEditError if the file has changed since.
    """
    newer = Fault(path, 1, "this file was changed meanwhile, so nothing was saved. Try again")
    source = Source(path)
    try:
        before = _contents(source)
        if version not in (None, _version(before)):
            raise NewerEditError([newer])
        drafts: dict[Path, str] = {}
        for table, keys in changes.items():
            for name, value in keys.items():
                for file in map(Path.resolve, _files_for(source, (*table, name), value)):
                    text = drafts.get(file, before[file].decode("utf-8-sig"))
                    drafts[file] = with_key(text, (*table, name), value)
        load_boards([*beside, path], dialects, drafts)
        if _contents(source) != before:
            raise NewerEditError([newer])
        if locked := [file for file in drafts if not os.access(file, os.W_OK)]:
            raise ConfigError([Fault(locked[0], 1, "this file is read-only. Make it writable")])
        for file, text in drafts.items():
            mark = codecs.BOM_UTF8 if before[file].startswith(codecs.BOM_UTF8) else b""
            before[file] = mark + text.encode()
            _replace(file, before[file])
    except OSError as error:
        raise ConfigError([Fault(path, 1, f"cannot save this file: {error.strerror}")]) from None
    except (TOMLKitError, TypeError, UnicodeError) as error:
        raise ConfigError([Fault(path, 1, f"this change cannot be written: {error}")]) from None
    return _version(before)
