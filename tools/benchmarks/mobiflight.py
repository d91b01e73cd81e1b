"""MobiFlight's speed, and what changes would cost in its commands, which have no checksum and no
reply."""

from pitlink.contract.board import OutputState
from pitlink.parts.base import Control
from pitlink.parts.digits import Digits
from pitlink.parts.led import Led, lamp_level
from pitlink.parts.segments import fit
from pitlink.parts.servo import Servo
from pitlink.parts.shaker import Shaker
from pitlink.parts.stepper import Stepper

# Its firmware 2.5.1 gave these on a simulated ATmega2560 at 16 MHz, with every cycle counted. That
# run is no part of this project. At this rate of detents it kept 98 in 100.
DETENTS_A_SECOND = 250
STEPS_A_SECOND = {1: 3070, 4: 1008}
SECONDS_TO_START = 1.25
"""Its connector waits from this long to 2 s after it opens a board's port, by its source."""


def input_bytes(name: str) -> int:
    """A detent, a press or a release."""
    return len(f"6,{name},0;\r\n")


def command(control: Control, state: OutputState) -> str:
    """Every device's number is taken to have one digit."""
    match control:
        case Stepper():
            return f"3,0,{control.position(state)};"
        case Servo():
            low, high = control.limits
            return f"4,0,{(control.position(state) - low) * 180 // (high - low)};"
        case Shaker():
            return f"2,0,{round(255 * control.power(state))};"
        case Led():
            return f"2,0,{round(255 * lamp_level(state))};"
        case Digits():
            cells = fit(None if state.value is None else str(state.value), control.width)
            points = sum(1 << place for place, (_, mark) in enumerate(reversed(cells)) if mark)
            text = "".join(character for character, _ in cells)
            return f"1,0,0,{text},{points},{(1 << control.width) - 1};"
    raise ValueError(f"MobiFlight's command for a {control.kind} is not known here")
