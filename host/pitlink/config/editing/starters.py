"""The texts from which a new board file starts: a blank one, and those that come with pitlink."""

import re
from collections.abc import Mapping

from pitlink.config.editing.toml_edit import with_key
from pitlink.home import shipped_boards
from pitlink.parts.pins import JOYSTICK

BLANK = """\
[board]
name = "panel"
chip = "esp32"
"""
_BLANK_JOYSTICK = BLANK.replace('"esp32"', f'"{JOYSTICK}"')
_SUMMARIES = {
    BLANK: "No controls yet. Add them with `pitlink build` or `pitlink learn`",
    _BLANK_JOYSTICK: "The same, for a USB yoke, quadrant or button box that is plugged in",
}


def starters() -> dict[str, str]:
    shipped = sorted(shipped_boards().glob("*.toml"))
    blanks = {"blank": BLANK, JOYSTICK: _BLANK_JOYSTICK}
    return blanks | {path.stem: path.read_text(encoding="utf-8") for path in shipped}


def with_heading(text: str, keys: Mapping[str, str | None]) -> str:
    """The text with these keys in its `[board]`. None removes one."""
    for key, value in keys.items():
        text = with_key(text, ("board", key), value)
    return text


def summary(text: str) -> str:
    """The first sentence of the comment that heads a file."""
    heading = text.partition("\n\n")[0].replace("#", " ")
    first = " ".join(re.split(r"\.\s", heading + " ")[0].split())
    return _SUMMARIES.get(text, first)
