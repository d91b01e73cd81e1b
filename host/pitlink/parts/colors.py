"""A colour in a board file."""

import re
from typing import Annotated

from pydantic import AfterValidator

_COLORS = {
    "red": "#ff0000", "green": "#00ff00", "blue": "#0000ff", "white": "#ffffff",
    "amber": "#ff7000", "yellow": "#ffc000", "cyan": "#00ffff", "magenta": "#ff00ff",
    "black": "#000000",
}  # fmt: skip


def _color(written: str) -> str:
    color = _COLORS.get(written.lower(), written.lower())
    if not re.fullmatch("#[0-9a-f]{6}", color):
        raise ValueError(f'{written!r:.40} is not "#rrggbb" or one of: {", ".join(_COLORS)}')
    return color


Color = Annotated[str, AfterValidator(_color)]
