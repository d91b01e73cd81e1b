"""Checks a board that answered against its file and this pitlink, and words the refusals."""

from collections.abc import Mapping, Sequence

from pitlink.config.model import Board
from pitlink.link.protocol.events import Hello
from pitlink.link.serial import known
from pitlink.link.serial.errors import PortError, PortFault
from pitlink.link.serial.ports import canonical
from pitlink.platforms.pin_checks import psram_faults
from pitwire import FIRMWARE_VERSION

_MENDED_BY_FLASHING = (PortFault.OLD_FIRMWARE, PortFault.FAULTY_MICROPYTHON, PortFault.BYTECODE)


def mismatch(port: str, hello: Hello, boards: Mapping[str, Board]) -> str | None:
    """Why a board must not be configured, with the remedy."""
    board = boards.get(hello.name)
    if board is None:
        names = ", ".join(f"`{name}`" for name in boards)
        return (
            f"the board on {port} is named {hello.name!a}, not {names}, so it is not configured. "
            f"Give its own file too, or rename it with `pitlink flash FILE --port {port}`"
        )
    if board.mcu != hello.mcu:
        return (
            f"the board `{board.name}` on {port} has the chip {hello.mcu!a}, and {board.path} is "
            f"for an {board.mcu}, so it is not configured. Correct the file's `chip` and its pins"
        )
    return None


def psram_clash(hello: Hello, board: Board) -> str | None:
    """Why a file cannot be used on its own board, though `pitlink check` passes it."""
    parts = [*board.chips.values(), *board.controls.values()]
    faults = [*psram_faults(board.mcu, parts, hello.psram_pins)] if board.mcu == hello.mcu else []
    if not faults:
        return None
    pins = ", ".join(map(str, sorted(hello.psram_pins)))
    return (
        f"the board `{board.name}` keeps GPIO {pins} for its PSRAM, so it is not configured. "
        f"{'. '.join(faults)}. Move the wire, and change the pin in {board.path}"
    )


def outdated(port: str, hello: Hello) -> PortError | None:
    """Firmware of another version may speak the protocol, but lack a driver or a fix."""
    if hello.firmware == FIRMWARE_VERSION:
        return None
    return PortError(PortFault.OLD_FIRMWARE, port, f"{hello.firmware}, not {FIRMWARE_VERSION}")


def faulty_micropython(port: str, hello: Hello) -> PortError | None:
    """This is only a warning. The S2 and S3 copy all output to their own USB, so the fault can
    also strike a board that is plugged in through a CP210x or a CH340."""
    if hello.micropython == "1.26.0" and hello.mcu in ("esp32s2", "esp32s3"):
        return PortError(PortFault.FAULTY_MICROPYTHON, port)
    return None


def warnings(port: str, hello: Hello) -> list[PortError]:
    """What is amiss with a board that can still be used."""
    slow = PortError(PortFault.BYTECODE, port) if hello.lacks_machine_code else None
    return [*filter(None, (faulty_micropython(port, hello), slow))]


def explain(error: PortError, port: str, name: str | None, boards: Mapping[str, Board]) -> str:
    """The error's message. Old firmware gets the whole command that updates it, unless there is
    doubt about the file, since flashing from another board's file would rename it."""
    if error.fault not in _MENDED_BY_FLASHING:
        return str(error)
    if name is None:  # A board that speaks another protocol cannot give its name.
        names = {canonical(device): it for device, it in known.scan().known.items()}
        name = names.get(canonical(port), next(iter(boards)) if len(boards) == 1 else "")
    return error.with_file(boards[name].path if name in boards else None)


def shared_name(name: str, ports: Sequence[str], kept: str | None = None) -> str:
    outcome = f"Only the one that was already on {kept} is" if kept else "None of them is"
    return (
        f"the boards on {' and '.join(sorted(ports))} share the name `{name}`. {outcome} "
        "configured. Unplug one, or flash it from a file with another name"
    )
