"""One TOML file, read within limits, with plain words for what is wrong with it."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from pitlink.config.faults import ConfigError, Fault
from pitlink.config.toml_lines import LINE_END, key_lines
from pitlink.parts.base import Key

MAX_BYTES = 2_000_000
MAX_NESTING = 16

# The TOML reader's time grows with the square of a dotted key's length.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]{0,99}"|'[^'\n]{0,99}')[ \t]*+){64}""")

_BARE_NAME = re.compile(r"[^][{}=,.\s]+")
_FRACTION_AS_KEY = re.compile(r"-?\d{1,20}\.\d{1,20}(?= *=)")
_KEY_ERRORS = ("Expected ']", "Expected '='", "Invalid initial character", "Invalid statement")

_TOML_HINTS = {
    "Cannot overwrite": "This key is written twice",
    "Cannot declare": "This table is written twice",
    "Unescaped": "In double quotes write / or \\\\ for a backslash",
    "Invalid value": 'Text needs straight quotes, as in "text", and true and false are lower case',
    "Invalid initial character": "An inline { table } must stay on one line, with no final comma",
    "Expected newline": "A number takes a decimal point, no unit and no leading zero",
}


@dataclass(frozen=True, eq=False)
class File:
    path: Path
    text: str
    table: dict[str, Any]

    @cached_property
    def lines(self) -> dict[Key, int]:
        return key_lines(self.text)

    def line(self, key: Key) -> int:
        """Where a key is written or, failing that, the nearest table around it."""
        lengths = range(len(key), 0, -1)
        return next((self.lines[key[:n]] for n in lengths if key[:n] in self.lines), 1)


def refusal(path: Path, line: int, text: str) -> ConfigError:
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
    elif "Cannot overwrite" in error and (fraction := _FRACTION_AS_KEY.search(written)):
        hint = f'. Before an =, a fraction needs quotes. Write "{fraction[0]}"'
    elif rest.startswith("```"):
        hint = ". Remove the ``` lines around the text"
    return refusal(path, line, f"this is not valid TOML: {error}{hint}")


@lru_cache(maxsize=16)
def _parsed(path: Path, text: str) -> File:
    """One edit reads the same text many times. So a file's table is shared, and never changed."""
    too_deep = refusal(path, 1, f"tables and lists nest more than {MAX_NESTING} deep")
    if _ENDLESS_KEY.search(text):
        raise too_deep
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise _not_toml(path, text, str(error)) from None
    if _too_deep(table, MAX_NESTING):
        raise too_deep
    return File(path, text, table)


def read_file(path: Path, draft: str | None = None, room: int = MAX_BYTES) -> File:
    try:
        size = path.stat().st_size if draft is None else len(draft.encode())
        if size > room or (draft is None and not path.is_file()):
            limit = f"at most {MAX_BYTES:,} bytes, with all that it includes"
            raise refusal(path, 1, f"a board file is a plain file of {limit}")
        text = path.read_text(encoding="utf-8-sig") if draft is None else LINE_END.sub("\n", draft)
    except OSError as error:
        raise refusal(path, 1, f"cannot read this file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise refusal(path, line, "this is not UTF-8 text. Save the file as UTF-8") from None
    except ValueError as error:  # A path or a draft may hold a character that no file can.
        raise refusal(path, 1, f"cannot read this file: {error}") from None
    return _parsed(path, unicodedata.normalize("NFC", text))
