"""The steps of flashing a board, for the terminal and the page. They block until they are done."""

import tempfile
from pathlib import Path
from typing import Protocol

from pitlink.config.model import Board
from pitlink.link.flashing import firmware, micropython_install
from pitlink.link.flashing.image import CompileError
from pitlink.link.flashing.remote import FlashError
from pitlink.link.serial import known
from pitlink.link.serial.errors import PortError

FLASH_ERRORS = FlashError, PortError, CompileError


class FlashReport(Protocol):
    """Whoever follows the work, and is asked before anything is erased."""

    def say(self, text: str) -> None: ...

    def progress(self, done: int, total: int) -> None:
        """The bytes that have been written, and all that are to be."""

    def agrees(self, question: str) -> bool: ...


class NotErased(FlashError):
    """The board needs MicroPython, and the user did not agree to erase it."""


def likely_ports(scan: known.PortScan) -> dict[str, str]:
    """Each USB port that may be a board, with the words by which its owner would know it."""
    unknown = {usb.device: str(usb) for usb in scan.left_alone}
    return unknown | {port: f"{port} (now `{name}`)" for port, name in scan.known.items()}


def flash_board(
    board: Board, port: str, report: FlashReport, image: Path | None = None, reinstall: bool = False
) -> str:
    """Returns the port on which the board now runs. Raises one of `FLASH_ERRORS`."""
    if not reinstall:
        try:
            return _copy_firmware(board, port, report)
        except firmware.NeedsMicroPython as lack:
            report.say(f"{lack}.")
    return _copy_firmware(board, _install_micropython(board, port, report, image), report)


def _copy_firmware(board: Board, port: str, report: FlashReport) -> str:
    report.say(f"Flashing `{board.name}` on {port}")
    result = firmware.flash(board, port, report.progress, report.say)
    report.say(
        f"Files written: {result.written}; already up to date: {result.unchanged}. "
        f"Verified, and `{board.name}` is running."
    )
    return port


def _install_micropython(board: Board, port: str, report: FlashReport, image: Path | None) -> str:
    esptool = micropython_install.find_esptool()
    source = image or micropython_install.official_url(board.mcu)
    if not report.agrees(f"Erase everything on that board and install {source}?"):
        raise NotErased("nothing was erased")
    with tempfile.TemporaryDirectory() as folder:
        image = image or micropython_install.download(board.mcu, Path(folder))
        report.say("Installing MicroPython, which takes a minute or two.")
        return micropython_install.erase_and_install(esptool, board.mcu, port, image, report.say)
