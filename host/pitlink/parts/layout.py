"""A board's parts as the firmware sees them: a device list, pin values in, bytes out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pitlink.contract.board import NO_DATA, Look, Position
from pitlink.parts.pins import PinRef

if TYPE_CHECKING:
    from pitlink.parts.base import Chip, Control


@dataclass(frozen=True, slots=True)
class Device:
    """One entry of the device list."""

    driver: str
    """A module in `pitboard.drivers`."""
    params: tuple[int, ...]
    """Each from 0 to 65535."""
    size: int
    """Its bytes of output memory, which follow those of the device before it."""
    label: str
    """For messages. It is not sent."""


@dataclass(frozen=True, slots=True)
class Reader:
    """How a control's position follows from the latest values of its pins."""

    pins: tuple[int, ...]
    position: Callable[[Sequence[int]], Position | None]
    """Given one value for each pin. None means between positions."""
    settle: float = 0.0
    """Seconds for which a new position must stand before it counts."""


Painter = Callable[[bytearray, Look], None]
"""Writes an output's look into the board's output memory."""


class Layout:
    """Each part adds itself to this, chips first."""

    def __init__(self, mcu: str, chips: Mapping[str, "Chip"], controls: Iterable["Control"]):
        self.mcu = mcu
        self.chips = chips
        self.devices: list[Device] = []
        self.readers: dict[str, Reader] = {}
        self.knobs: dict[int, str] = {}
        """Names, by the pin under which the board reports their detents."""
        self.painters: dict[str, Painter] = {}
        self.addresses: dict[str, int] = {}
        """Where each device's output memory starts, by label."""
        self._size = 0
        self._contacts: list[int] = []
        for part in (*chips.values(), *controls):
            part.attach(self)
        if self._contacts:
            self.add("contacts", self._contacts, label="contacts")

    def add(self, driver: str, params: Iterable[int], *, label: str, size: int = 0) -> int:
        """Append a device, and return the address of its output memory."""
        self.devices.append(Device(driver, tuple(params), size, label))
        self.addresses[label] = self._size
        self._size += size
        return self.addresses[label]

    def number(self, pin: PinRef) -> int:
        """The board-wide number under which the firmware knows a pin and reports its value."""
        return pin.number

    def contact(self, pin: PinRef) -> int:
        """Have a pin debounced and reported, as 1 while it is closed to ground."""
        self._contacts.append(self.number(pin))
        return self._contacts[-1]

    def idle_memory(self) -> bytearray:
        """What the board shows until it is told otherwise, and whenever the host falls silent."""
        memory = bytearray(self._size)
        for paint in self.painters.values():
            paint(memory, NO_DATA)
        return memory
