"""How the models of inputs meet their pins."""

from .fakes.analog import BOTTOM_VOLTS, TOP_VOLTS
from .nets import PULL_UP, SUPPLY_VOLTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .model import Part
    from .nets import Terminal

FOLLOWED_US = 800_000
"""The firmware's filter is still following a wiper for a while after it stops."""


def contact(part: "Part", pin: str) -> "Terminal":
    """A pin, with the resistor that the part says it has."""
    terminal = part.world.terminal(pin)
    if part.spec["external_pullup"]:
        terminal.wire.drive("resistor", PULL_UP)
    return terminal


def volts_for(part: "Part", reading: float) -> float:
    """What gives a reading on the part's pin. The supply's rails lie beyond what an ESP32 sees."""
    share = reading / 4095
    chip = part.world.chips.get(part.spec["pin"].split(".")[0])
    if 0 < share < 1 and not (chip and chip.spec["kind"] == "ads1115"):
        return BOTTOM_VOLTS + share * (TOP_VOLTS - BOTTOM_VOLTS)
    return share * SUPPLY_VOLTS
