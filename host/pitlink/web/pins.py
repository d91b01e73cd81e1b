"""Names a control's pins for the page, and says what they read."""

from collections.abc import Mapping

from pitlink.config.model import Board
from pitlink.parts.base import Control, Part
from pitlink.parts.circuit import Rail
from pitlink.parts.pins import PinRef, Role


def _title(part: Part) -> str:
    address = getattr(part, "address", None)
    return part.kind if address is None else f"{part.kind} at {address:#04x}"


def _name(board: Board, pin: PinRef) -> str:
    """As the board file has it, and then as the chip does."""
    if not pin.chip:
        return str(pin)
    socket = board.chips[pin.chip].socket(pin.number)
    other = "" if isinstance(socket.common, Rail) else f", {socket.common.name}"
    return f"{pin} ({socket.lead.name}{other})"


def describe_pins(board: Board, control: Control) -> str:
    """A display has no pins of its own, so its chip's are named."""
    chip = board.chips.get(getattr(control, "chip", ""))
    pins = ", ".join(_name(board, use.pin) for use in (chip or control).pin_uses())
    return f"{_title(chip)} on {pins}" if chip else pins or "only on the page"


def pin_levels(board: Board, control: Control, values: Mapping[int, int]) -> str:
    """What a control's pins read now. Of several contacts, only the closed ones."""
    read = [(use, values.get(board.layout.number(use.pin))) for use in control.pin_uses()]
    return ", ".join(
        f"{_name(board, use.pin)} reads {value}"
        if use.role is Role.ANALOG
        else f"{_name(board, use.pin)} {'closed' if value else 'open'}"
        for use, value in [(use, value) for use, value in read if value] or read
    )
