"""`pitlink keys`: what a board file can name in IL-2."""

from typing import Annotated

import typer

from pitlink.cli.common import fail
from pitlink.contract.notices import did_you_mean
from pitlink.sims.devicelink.keys import BY_SPELLING, Key, Kind, matching

_HEADINGS = ("name", "kind", "get", "set", "unit", "range", "online", "meaning")


def keys(
    words: Annotated[
        list[str] | None, typer.Argument(help="Words of a name or meaning, or a key number.")
    ] = None,
) -> None:
    """List IL-2's DeviceLink keys, with unit, range and whether they work online."""
    word = " ".join(words or ()).strip().lower()
    rows = [_row(key) for key in matching(word)]
    if not rows:
        hint = " A mod's key works by its number." if word.isdigit() else ""
        fail(f"No DeviceLink key matches {word!r}.{hint or did_you_mean(word, BY_SPELLING)}")
    widths = [max(map(len, column)) for column in zip(_HEADINGS, *rows, strict=True)]
    for row in (_HEADINGS, *rows):
        typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def _row(key: Key) -> tuple[str, ...]:
    index = "[key]" if "key" in key.traits else "[engine]" if "engine" in key.traits else ""
    sets = ",".join(map(str, key.sets))
    if key.kind is Kind.CHOICE:
        sets = f"{min(key.sets)}-{max(key.sets)}"
    span = "{:g}..{:g}".format(*key.range) if key.range else ""
    online = "no" if "offline" in key.traits else "if allowed" if "host" in key.traits else "yes"
    cells = (key.name + index, key.kind, str(key.get or ""), sets, key.unit, span, online)
    return (*(cell or "-" for cell in cells), key.meaning)
