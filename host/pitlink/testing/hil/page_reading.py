"""Reads what no model can show: an instrument that is only on the page, in the form that one on a
screen is read in, and the force that pitlink asks of a joystick."""

from collections.abc import Mapping
from typing import Any

from pitlink.contract.board import NO_DATA, OutputState
from pitlink.parts.base import Control
from pitlink.parts.dial import Dial
from pitlink.parts.force import Force
from pitlink.parts.gauge import finite
from pitlink.parts.grid import Grid
from pitlink.parts.instruments import Compass, Instrument


def page_reading(control: Control, shown: Mapping[str, OutputState]) -> Any:
    if isinstance(control, Force):
        asked = {name: it or 0.0 for name, it in control.asked(shown).items()}
        return asked if control.effect == "spring" else asked["strength"]
    if isinstance(control, Grid):
        page = control.page(shown.get(control.name, NO_DATA))
        return ["".join(cell.character for cell in row).rstrip() for row in page]
    assert isinstance(control, Instrument)
    readings = {it: finite(shown.get(control.channel_name(it), NO_DATA)) for it in control.channels}
    known = {name: it for name, it in readings.items() if it is not None}
    if isinstance(control, Compass):
        bug = known["bug"] % 360 if "bug" in known else None
        return {"heading": known[""] % 360, "bug": bug} if "" in known else None
    if not isinstance(control, Dial):
        return known if known == readings else None
    if any(it.name not in known for it in control.needles):
        return None
    needle, (low, high) = control.needles[0], control.range
    reading = known[needle.name]
    return (
        low + (reading - low) % needle.per_turn if needle.per_turn else min(high, max(low, reading))
    )
