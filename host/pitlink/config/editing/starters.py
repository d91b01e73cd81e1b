"""The texts from which a new board file starts: a blank one, and those that come with pitlink."""

import re

from pitlink.home import shipped_boards

BLANK = """\
[board]
name = "panel"
chip = "esp32"
"""
_BLANK_SUMMARY = "No controls yet. Add them with `pitlink build` or `pitlink learn`"


def starters() -> dict[str, str]:
    shipped = sorted(shipped_boards().glob("*.toml"))
    return {"blank": BLANK} | {path.stem: path.read_text(encoding="utf-8") for path in shipped}


def summary(text: str) -> str:
    """The first sentence of the comment that heads a file."""
    heading = text.partition("\n\n")[0].replace("#", " ")
    first = " ".join(re.split(r"\.\s", heading + " ")[0].split())
    return _BLANK_SUMMARY if text == BLANK else first
