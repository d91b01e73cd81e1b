"""USB game controllers as boards. SDL is an optional extra, so it is loaded only on demand."""

import re
import warnings
from typing import TYPE_CHECKING

from pitlink.parts.pins import JOYSTICK

if TYPE_CHECKING:
    from pitlink.link.joysticks.sdl import Poller

_VIRTUAL = re.compile(r"virtual joystick \d+ of (?P<board>.+)")


class SdlError(Exception):
    """The text says what failed, and what to do."""


def poller() -> "Poller":
    """Raises SdlError. The first call takes a fifth of a second."""
    warnings.filterwarnings("ignore", "Using SDL2 binaries")
    try:
        from pitlink.link.joysticks.sdl import Poller
    except ImportError as error:
        remedy = (
            "Run `python -m pip install pysdl2 pysdl2-dll` or, if you used pipx, "
            "`pipx inject pitlink pysdl2 pysdl2-dll`. Then start again"
        )
        raise SdlError(f"joysticks need SDL, which did not load ({error}). {remedy}") from error
    return Poller.shared()


def virtual_port(number: int, board: str) -> str:
    """This is also the name that SDL knows it by, so no file's `device` takes it for a real one."""
    return f"virtual joystick {number} of {board}"


def board_on(port: str) -> str | None:
    """The name of the board that a virtual joystick stands in for."""
    return found["board"] if (found := _VIRTUAL.fullmatch(port)) else None


def is_joystick_port(port: str) -> bool:
    """The port `joystick` means the real devices that the files name."""
    return port == JOYSTICK or board_on(port) is not None
