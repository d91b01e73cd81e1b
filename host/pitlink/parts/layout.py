"""A board's parts as the firmware sees them: a device list, pin values in, bytes out."""

import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pitlink.contract.board import NO_DATA, OutputState, Position
from pitlink.parts.pins import PinRef, PinUse
from pitwire.records import FIRST_EXPANDER_PIN, HAS_DATA

if TYPE_CHECKING:
    from pitlink.parts.base import Chip, Control

_BANK = 16
ADC_US = 60
SPI_BYTE_US = 16


@dataclass(frozen=True, slots=True)
class Cost:
    """The microseconds that one call to a driver spends on its bus. `counts` has its Python."""

    tick: int = 0
    """In place of `scan`, for a chip that is read between all other jobs."""
    scan: int = 0
    write: int = 0
    turns: int = 0
    """How many inputs share its scans, if each scan reads only one."""
    rest: int = 0
    """How long after one such scan the next reads nothing."""
    units: int = 1
    """A size in proportion to which its Python grows, such as one more than its number of keys."""


NO_COST = Cost()


@dataclass(frozen=True, slots=True)
class Device:
    """One entry of the device list."""

    driver: str
    """A module in `pitboard.drivers`."""
    params: tuple[int, ...]
    """Each from 0 to 65535."""
    size: int
    """Its bytes of output memory."""
    label: str
    """For messages. It is not sent."""
    address: int = 0
    """Where its output memory starts."""
    cost: Cost = NO_COST
    leased: bool = False
    """Its driver runs only while the host renews the lease."""
    data: bytes = field(default=b"", repr=False)
    """A block that its driver reads where it lies, such as a screen's pictures."""
    heap: int = 0
    """The bytes that a screen's driver takes, besides its data and its memory."""


def encode_config(devices: Iterable[Device], idle: bytes | bytearray) -> bytes:
    config = struct.pack(">H", len(idle))
    for device in devices:
        count = len(device.params) | HAS_DATA * bool(device.data)
        words = (device.address, device.size, count, *device.params)
        config += struct.pack(
            f">{len(device.driver) + 1}p{len(words)}H", device.driver.encode(), *words
        )
        if device.data:
            config += len(device.data).to_bytes(2) + device.data
    return config + idle


@dataclass(frozen=True, slots=True)
class Reader:
    """How a control's position follows from the latest values of its pins."""

    pins: tuple[int, ...]
    position: Callable[[Sequence[int]], Position | None]
    """Given one value for each pin. None means between positions."""
    settle: float = 0.0
    """Seconds for which a new position must stand before it counts."""
    settle_after: Mapping[tuple[Position | None, Position], float] = field(default_factory=dict)
    """In place of `settle`, for a move from one position, or from none, to another."""


Painter = Callable[[bytearray, OutputState], None]
"""Writes an output's state into the board's output memory."""


class Layout:
    """Each part adds itself to this, chips first."""

    def __init__(
        self, mcu: str, chips: Mapping[str, "Chip"], controls: Iterable["Control"]
    ) -> None:
        self.mcu = mcu
        self.chips = chips
        self.controls = list(controls)
        self.devices: list[Device] = []
        self.readers: dict[str, Reader] = {}
        self.knobs: dict[int, str] = {}
        """Names, by the pin under which the board reports their detents."""
        self.painters: dict[str, Painter] = {}
        self.addresses: dict[str, int] = {}
        """Where each device's output memory starts, by label."""
        self.uses: dict[str | None, list[PinUse]] = defaultdict(list)
        """What the parts ask of each expander's pins, by its name."""
        self.has_leases = False
        self.pins_end = FIRST_EXPANDER_PIN
        self._first_pins: dict[str | None, int] = {None: 0}
        self._size = 0
        self._contacts: list[int] = []
        parts = [*sorted(chips.values(), key=lambda chip: chip.start_order), *self.controls]
        for use in (use for part in parts for use in part.pin_uses()):
            self.uses[use.pin.chip].append(use)
        for part in parts:
            part.attach(self)
        if self._contacts:
            self.add("contacts", self._contacts, label="contacts")

    def add(
        self,
        driver: str,
        params: Iterable[int],
        *,
        label: str,
        size: int = 0,
        cost: Cost = NO_COST,
        leased: bool = False,
        data: bytes = b"",
        heap: int = 0,
    ) -> int:
        """Append a device, and return the address of its output memory. That is even if it has
        several bytes, since a 16-bit value at an even address always arrives whole."""
        address = self._size + (self._size % 2 if size > 1 else 0)
        device = Device(driver, tuple(params), size, label, address, cost, leased, data, heap)
        self.devices.append(device)
        self.addresses.setdefault(label, address)
        self.has_leases |= leased
        self._size = address + size
        return address

    def number(self, pin: PinRef) -> int:
        """The board-wide number under which the firmware knows a pin and reports its value."""
        if pin.chip is not None and pin.chip not in self._first_pins:
            self._first_pins[pin.chip] = self.pins_end
            self.pins_end += -(-self.chips[pin.chip].pin_count // _BANK) * _BANK
        return self._first_pins[pin.chip] + pin.number

    def contact(self, pin: PinRef) -> int:
        """Have a pin debounced and reported, as 1 while it is closed to ground."""
        self._contacts.append(self.number(pin))
        return self._contacts[-1]

    def analog(self, pin: PinRef, *, label: str, timed: bool = False) -> int:
        """Have a pin filtered and reported, from 0 to 4095. A reader that settles needs it `timed`,
        so that the board keeps every change, and not only the newest."""
        cost = NO_COST if pin.chip else Cost(scan=ADC_US)
        self.add("lever", (self.number(pin), int(timed)), label=label, cost=cost)
        return self.number(pin)

    def rests_at_middle(self, pin: PinRef) -> None:
        """Say that only a hand holds this joystick's axis off its middle. So a reading of the
        middle is right even if the axis has not reported yet."""
        self.add("sprung", (self.number(pin),), label=str(pin))

    def idle_memory(self) -> bytearray:
        """What the board shows until it is told otherwise, and whenever the host falls silent."""
        memory = bytearray(self._size)
        for paint in self.painters.values():
            paint(memory, NO_DATA)
        return memory
