"""Why a port gives no working board, each with its remedy."""

import shlex
import subprocess
import sys
from enum import Enum
from pathlib import Path

_FLASH = "`pitlink flash {file} --port {port}`"
_GROUP_REMEDY = (
    "Join the group that owns it (`sudo usermod -aG dialout $USER`; `uucp` on Arch), "
    "then log out and in"
)


class PortFault(Enum):
    """Each value is a short state for the status line, and the full message."""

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
    NOT_STARTING = (
        "not starting",
        "the firmware on {port} begins to start, but has not answered in half a minute. If the "
        "board keeps resetting, check its power. Otherwise install the firmware again with "
        + _FLASH,
    )
    FAULTY_MICROPYTHON = (
        "faulty MicroPython",
        "the board on {port} has MicroPython 1.26.0, whose USB code can freeze this chip or lose "
        "bytes. Erase the board and install a newer one with "
        "`pitlink flash {file} --port {port} --reinstall`",
    )
    BYTECODE = (
        "bytecode",
        "the board on {port} runs its firmware as bytecode, so it follows knobs and steps needles "
        "several times more slowly than `pitlink check` estimates. A quick turn may lose clicks. "
        "Give it machine code with " + _FLASH,
    )
    OLD_FIRMWARE = (
        "old firmware",
        "the board on {port} has old firmware, or that of another pitlink{detail}. "
        "Update it with " + _FLASH,
    )


class PortError(Exception):
    def __init__(self, fault: PortFault, port: str, detail: str = "") -> None:
        self.fault = fault
        self.state, self._message = fault.value
        self._fields = {"port": port, "detail": detail and f" ({detail})"}
        super().__init__(self.with_file(None))

    def with_file(self, file: Path | None) -> str:
        """The message, in which a command names the board's file if that is known."""
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return self._message.format(file=join([str(file or "FILE")]), **self._fields)
