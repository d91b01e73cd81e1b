"""The events and counters that a connection reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pitlink.contract.notices import Severity


@dataclass(frozen=True, slots=True)
class Hello:
    """A connection has begun. The board drives no pin until it is configured."""

    name: str
    mcu: str
    """As in a board file, such as "esp32s3"."""
    unique_id: str
    firmware: str
    micropython: str
    psram_pins: frozenset[int] = frozenset()
    """The GPIOs that its MicroPython keeps for PSRAM."""
    lacks_machine_code: bool = False
    """Its firmware is bytecode, though its chip could run machine code."""
    joystick_pins: tuple[int, ...] = ()
    """The numbers of the inputs that a joystick has."""


@dataclass(frozen=True, slots=True)
class Incompatible:
    """The firmware speaks another version of the protocol, so it needs flashing."""

    protocol: int


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The board runs the latest configuration, and these are its inputs by pin number."""

    values: Mapping[int, int]
    """A missing chip's pins are left out. They follow as `PinsRead` when it is back."""


@dataclass(frozen=True, slots=True)
class PinValue:
    """A change that the firmware saw happen."""

    pin: int
    value: int
    """A contact: 1 while closed to ground. An analog pin: 0 to 4095."""
    at: float = field(default=0.0, compare=False)
    """When it happened by the board's clock, on the scale of the connection's own times."""


@dataclass(frozen=True, slots=True)
class PinsRead:
    """Values that the firmware did not see change: a first reading, or one from a repair."""

    values: Mapping[int, int | None]
    """None for a pin whose chip has gone missing."""


@dataclass(frozen=True, slots=True)
class TimeRead:
    """Every change before then has been reported. It answers `ask_time`, and also comes before
    the loss of a chip's pins, so that a selector that had settled by then still counts."""

    at: float


@dataclass(frozen=True, slots=True)
class RawValue:
    """An analog pin's unfiltered reading, sent while `watch_raw` is on."""

    pin: int
    value: int


@dataclass(frozen=True, slots=True)
class Detents:
    pin: int
    count: int
    at: float = field(default=0.0, compare=False)


@dataclass(frozen=True, slots=True)
class ChipMissing:
    label: str


@dataclass(frozen=True, slots=True)
class ChipBack:
    label: str


@dataclass(frozen=True, slots=True)
class NeedleState:
    """Warnings for a needle that cannot home. Both are false until the board sends one."""

    label: str
    is_doubtful: bool
    """The board lost power or was reset while the needle was away from its parking place."""
    is_unsaved: bool
    """The board cannot read or write the needle's place."""


@dataclass(frozen=True, slots=True)
class Overflow:
    """The board's queue filled. Positions and detents will catch up, but a press may be lost."""


@dataclass(frozen=True, slots=True)
class Stats:
    """Measurements of the board's loop since the last request."""

    mean_pass_us: int
    longest_pass_us: int
    free_heap: int


@dataclass(frozen=True, slots=True)
class FirmwareError:
    """The firmware raised this and dropped its configuration. `Lost` follows."""

    text: str


@dataclass(frozen=True, slots=True)
class ConsoleLine:
    """A line of printable ASCII outside any frame, such as boot text."""

    text: str

    @property
    def is_repl(self) -> bool:
        """MicroPython is there, and no program is running: it prompts, or echoes the greeting."""
        return self.text.startswith((">>>", "raw REPL", "~"))


@dataclass(frozen=True, slots=True)
class Remark:
    """Words for the user, about a board that is scanned on this PC."""

    text: str
    severity: Severity = Severity.WARNING


@dataclass(frozen=True, slots=True)
class Lost:
    """The connection that `Hello` began is over. A new one is sought automatically."""

    reason: str


Event = (
    Hello
    | Incompatible
    | Snapshot
    | PinValue
    | PinsRead
    | TimeRead
    | RawValue
    | Detents
    | ChipMissing
    | ChipBack
    | NeedleState
    | Overflow
    | Stats
    | FirmwareError
    | ConsoleLine
    | Remark
    | Lost
)


@dataclass(frozen=True, slots=True)
class Counters:
    """Totals since the port was opened."""

    bytes_in: int = 0
    bytes_out: int = 0
    bad_frames: int = 0
    resends: int = 0
    connections: int = 0
    round_trip: float | None = None
    """Seconds that the latest answer took. The board is asked its time every few seconds."""
