"""What a board's parts are soldered to. Each part adds its own components, in `Part.connect`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from pitlink.parts.pins import PinRef

if TYPE_CHECKING:
    from pitlink.parts.base import Chip, Control

BOARD = "the board"
"""The owner of a GPIO. A part's name has no space, so it cannot be mistaken for one."""


class Rail(StrEnum):
    GROUND = "GND"
    LOGIC = "3.3 V"
    FIVE = "5 V"
    MOTOR = "motor supply"


class Lead(NamedTuple):
    """A terminal that others are wired to."""

    owner: str
    name: str
    leg: int | None = None
    """Its number on a bare chip's DIP package."""


Net = Rail | Lead


class Symbol(StrEnum):
    """All but a box have two terminals. A diode or an LED conducts from the first to the second."""

    BOX = "box"
    SWITCH = "switch"
    BUTTON = "button"
    LED = "led"
    REVERSED_LED = "reversed led"
    DIODE = "diode"
    REVERSED_DIODE = "reversed diode"
    RESISTOR = "resistor"
    CAPACITOR = "capacitor"


class Passive(NamedTuple):
    symbol: Symbol
    value: str

    def __str__(self) -> str:
        return f"{self.value} {self.symbol.split()[-1]}"


def resistor(value: str) -> Passive:
    return Passive(Symbol.RESISTOR, value)


PULL = resistor("10 kΩ")
LAMP_RESISTOR = resistor("330 Ω")
SIGNAL_DIODE = Passive(Symbol.DIODE, "1N4148")


class Terminal(NamedTuple):
    name: str
    to: Net
    leg: int | None = None
    through: Passive | None = None


@dataclass
class Component:
    name: str
    what: str
    """What to buy."""
    terminals: list[Terminal]
    symbol: Symbol = Symbol.BOX
    notes: list[str] = field(default_factory=list)
    milliamps: int = 0
    """What to allow for it from 5 V."""
    is_motor: bool = False
    value: str = ""
    """Only a resistor, a capacitor or a diode has one."""


class Socket(NamedTuple):
    """What a contact, a lamp or a wiper meets at a pin."""

    lead: Lead
    common: Net = Rail.GROUND
    """Where the other side of a contact or a lamp goes."""
    floats: bool = False
    """It has no pull-up inside."""
    diode: Passive | None = None
    limits_current: bool = False
    is_fitted: bool = False
    """The module comes with the key or the lamp, so there is nothing to solder."""


class _ShifterKind(NamedTuple):
    what: str
    channels: tuple[tuple[Lead, Lead], ...]
    """The 3.3 V side and the 5 V side of each, without their owner."""
    supply: tuple[Terminal, ...]
    grounds_spares: bool


_BUFFER = _ShifterKind(
    "74AHCT125 level shifter",
    tuple(
        (Lead("", f"{gate}A", a), Lead("", f"{gate}Y", y))
        for gate, (a, y) in enumerate(((2, 3), (5, 6), (9, 8), (12, 11)), 1)
    ),
    (
        Terminal("VCC", Rail.FIVE, 14),
        Terminal("GND", Rail.GROUND, 7),
        *(Terminal(f"{gate}OE", Rail.GROUND, leg) for gate, leg in enumerate((1, 4, 10, 13), 1)),
    ),
    grounds_spares=True,
)
_TWO_WAY = _ShifterKind(
    "bidirectional level shifter module",
    tuple((Lead("", f"LV{number}"), Lead("", f"HV{number}")) for number in range(1, 5)),
    (Terminal("HV", Rail.FIVE), Terminal("LV", Rail.LOGIC), Terminal("GND", Rail.GROUND)),
    grounds_spares=False,
)


class Circuit:
    def __init__(
        self, mcu: str, chips: Mapping[str, "Chip"], controls: Iterable["Control"]
    ) -> None:
        self.mcu, self.chips, self.controls = mcu, chips, list(controls)
        self.components: list[Component] = []
        self._shifters: list[tuple[_ShifterKind, Component, list[Lead]]] = []
        self._shifted: dict[tuple[_ShifterKind, Lead], Lead] = {}
        self._passives: set[tuple[Lead, Passive, Net]] = set()
        parts = [*sorted(chips.values(), key=lambda chip: chip.start_order), *self.controls]
        self.used = {use.pin for part in parts for use in part.pin_uses()}
        for part in parts:
            part.connect(self)
        self._finish_shifters()

    def add(self, component: Component) -> None:
        self.components.append(component)

    def socket(self, pin: PinRef) -> Socket:
        if pin.chip:
            return self.chips[pin.chip].socket(pin.number)
        # Blinka's adapters print D4 where an ESP32 has GPIO4.
        name = pin.name or f"{'D' if self.mcu == 'blinka' else 'GPIO'}{pin.number}"
        return Socket(Lead(BOARD, name))

    def lead(self, pin: PinRef) -> Lead:
        return self.socket(pin).lead

    def bridge(self, lead: Lead, passive: Passive, other: Net, purpose: str) -> None:
        """Join two points with a resistor or the like. Parts on one bus ask for the same ones."""
        if (lead, passive, other) not in self._passives:
            self._passives.add((lead, passive, other))
            ends = [Terminal("", lead), Terminal("", other)]
            self.add(Component(purpose, str(passive), ends, passive.symbol, value=passive.value))

    def pull_up(self, lead: Lead, passive: Passive = PULL) -> None:
        self.bridge(lead, passive, Rail.LOGIC, "pull-up")

    def add_contacts(
        self, component: Component, pins: Mapping[str, PinRef], common: str, *, pulled_up: bool
    ) -> None:
        """Add a switch of any kind. `pins` is by terminal, and `common` names the last one."""
        sockets = {name: self.socket(pin) for name, pin in pins.items()}
        if all(it.is_fitted for it in sockets.values()):
            return
        commons = dict.fromkeys(it.common for it in sockets.values())
        component.terminals[:0] = [
            *(Terminal(name, it.lead, through=it.diode) for name, it in sockets.items()),
            *(Terminal(common, net) for net in commons),
        ]
        if len(commons) > 1:
            component.notes.append(
                "Its contacts return to different wires, which must not be joined. It needs a "
                "common terminal for each, or pins that share one."
            )
        self.add(component)
        for socket in sockets.values():
            if pulled_up or socket.floats:
                self.pull_up(socket.lead)

    def raised(self, *pins: PinRef) -> list[Lead]:
        """These outputs, at 5 V."""
        return self._shift(_BUFFER, [self.lead(pin) for pin in pins])

    def shifted_both_ways(self, *leads: Lead) -> list[Lead]:
        """These lines at 5 V, for a chip that answers on them."""
        return self._shift(_TWO_WAY, list(leads))

    def _shift(self, kind: _ShifterKind, leads: list[Lead]) -> list[Lead]:
        """One part's lines stay on one shifter, and a line that parts share is shifted once."""
        if new := [lead for lead in leads if (kind, lead) not in self._shifted]:
            shifter, carried = self._shifter_with_room(kind, len(new))
            for lead in new:
                low, high = kind.channels[len(carried)]
                carried.append(lead)
                shifter.terminals.append(Terminal(low.name, lead, low.leg))
                self._shifted[kind, lead] = high._replace(owner=shifter.name)
        return [self._shifted[kind, lead] for lead in leads]

    def _shifter_with_room(self, kind: _ShifterKind, count: int) -> tuple[Component, list[Lead]]:
        for its_kind, shifter, carried in self._shifters:
            if its_kind is kind and len(carried) + count <= len(kind.channels):
                return shifter, carried
        shifter, carried = Component(f"shifter {len(self._shifters) + 1}", kind.what, []), []
        self._shifters.append((kind, shifter, carried))
        self.add(shifter)
        return shifter, carried

    def _finish_shifters(self) -> None:
        for kind, shifter, carried in self._shifters:
            shifter.terminals += kind.supply
            # A CMOS input that is left open picks up noise, and makes its chip draw current.
            for low, _ in kind.channels[len(carried) :] if kind.grounds_spares else ():
                shifter.terminals.append(Terminal(low.name, Rail.GROUND, low.leg))


def powered(supply: Rail = Rail.LOGIC) -> list[Terminal]:
    """The two terminals that nearly every module has."""
    return [Terminal("VCC", supply), Terminal("GND", Rail.GROUND)]
