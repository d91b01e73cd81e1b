"""Which parts a dialogue is about, and which pins and chips those depend on."""

from collections.abc import Collection, Iterable

from pitlink.config.model import Board
from pitlink.contract.notices import unknown
from pitlink.parts.base import Chip, Part
from pitlink.parts.pins import PinRef


def pins_of(part: Part) -> list[PinRef]:
    return [use.pin for use in part.pin_uses()]


def checked_names(names: Iterable[str], known: Collection[str], what: str) -> list[str]:
    """Each name once. Raises ValueError for one that is not known."""
    for name in names:
        if name not in known:
            raise ValueError(unknown(what, name, list(known)))
    return list(dict.fromkeys(names))


def chips_behind(board: Board, parts: Iterable[Part]) -> dict[str, Chip]:
    """The chips that the parts are on, and those through which these are reached."""
    names: set[str | None] = set()
    waiting = list(parts)
    for part in waiting:
        mux = getattr(part, "mux", None)
        own = {getattr(part, "chip", None), mux and mux.chip, *(it.chip for it in pins_of(part))}
        waiting += [board.chips[name] for name in own - names if name]
        names |= own
    return {name: chip for name, chip in board.chips.items() if name in names}


def wires_of(part: Part) -> str:
    """As in "din GPIO23, clk GPIO18"."""
    return ", ".join(
        f"{use.key[1]} {use.pin}" if isinstance(use.key[-1], str) and use.key[1:] else str(use.pin)
        for use in part.pin_uses()
    )
