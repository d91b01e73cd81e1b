"""Why a port gives no working board, each with its remedy."""

import sys
from enum import Enum

_FLASH = "`pitlink flash FILE --port {port}`"
_GROUP_REMEDY = (
    "Join the group that owns it (`sudo usermod -aG dialout $USER`; `uucp` on Arch), "
    "then log out and in"
)


class Trouble(Enum):
    """A state in a few words, and the full message."""

    ABSENT = (
        "unplugged",
        "{port} is not there{detail}. Plug the board in, with a cable that carries data",
    )
    BUSY = (
        "port busy",
        "{port} is busy: another program has it open. Close that one (another pitlink, "
        "mpremote, Thonny or a serial monitor)",
    )
    NO_PERMISSION = (
        "no permission",
        "no permission to open {port}. "
        + (_GROUP_REMEDY if sys.platform == "linux" else "Give your user access to it"),
    )
    UNUSABLE = (
        "port unusable",
        "{port} cannot be used as a serial port{detail}. Give a name such as COM5 or "
        "/dev/ttyUSB0, or a pyserial URL such as socket://HOST:PORT",
    )
    BOOTLOADER = (
        "in the bootloader",
        "the board on {port} is waiting in its bootloader. Let go of BOOT, open any switch on "
        "the boot pin, and press its reset button",
    )
    NO_MICROPYTHON = (
        "no MicroPython",
        "no MicroPython answers on {port}. If an ESP32 is there, install it with " + _FLASH,
    )
    NO_FIRMWARE = (
        "no firmware",
        "the board on {port} has MicroPython but no firmware from pitlink that starts{detail}. "
        "Install it with " + _FLASH,
    )
    OLD_FIRMWARE = (
        "old firmware",
        "the board on {port} has old firmware, or that of another pitlink{detail}. "
        "Update it with " + _FLASH,
    )


class PortError(Exception):
    def __init__(self, trouble: Trouble, port: str, detail: str = "") -> None:
        self.trouble = trouble
        self.state, message = trouble.value
        super().__init__(message.format(port=port, detail=detail and f" ({detail})"))
