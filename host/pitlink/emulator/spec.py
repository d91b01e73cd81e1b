"""A checked board as plain data for the models, and its files on a flash folder."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel

from pitlink.config.model import Board
from pitlink.emulator.virtual.variants import VARIANTS
from pitlink.parts.base import Part
from pitlink.parts.pins import PinRef
from pitlink.parts.screens import Drawn, Screen


def net_name(pin: PinRef) -> str:
    """The models know an adapter's named pins by their numbers."""
    return str(pin._replace(name=None))


def _plain(value: object) -> Any:
    if isinstance(value, PinRef):
        return net_name(value)
    if isinstance(value, BaseModel):
        return _plain(dict(value))
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list | frozenset):
        return [_plain(item) for item in value]
    return value


def _part_spec(part: Part) -> dict[str, Any]:
    if not find_spec(f"pitlink.emulator.virtual.models.{part.kind}"):
        raise ValueError(f"`{part.name}` is a {part.kind}, of which the virtual board has no model")
    return {**_plain(part), "kind": part.kind}


def is_drawn(board: Board, part: Part) -> bool:
    """Such a control has no model. It is read from its screen's pixels, if it has a screen."""
    chip = getattr(part, "chip", None)
    return isinstance(part, Drawn) and (chip is None or isinstance(board.chips[chip], Screen))


def world_spec(
    board: Board, mcu: str, unique_id: bytes, pass_us: int, flash_read_us: int = 0
) -> dict[str, Any]:
    if mcu not in VARIANTS:
        raise ValueError(f"there is no virtual {mcu!r}. Choose from {', '.join(VARIANTS)}")
    if pass_us < 1:
        raise ValueError("a pass of the loop must take at least 1 microsecond")
    return {
        "mcu": mcu,
        "unique_id": unique_id.hex(),
        "pass_us": pass_us,
        "flash_read_us": flash_read_us,
        "chips": [_part_spec(chip) for chip in board.chips.values()],
        "controls": [_part_spec(it) for it in board.controls.values() if not is_drawn(board, it)],
    }


def fill_flash(flash: Path, files: Mapping[str, bytes | str]) -> None:
    for name, content in files.items():
        if ".." in PurePosixPath(name).parts:
            raise ValueError(f"{name!r} is not on the board. Write a path such as '/main.py'")
        path = flash / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
