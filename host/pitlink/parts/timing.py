"""How fast a board will be while everything on it is busy, from the costs that its parts declare.
The figures are estimates: none was measured on a physical board."""

import math
from dataclasses import dataclass

from pitlink.parts.layout import Layout
from pitwire.records import FIRST_EXPANDER_PIN

# The firmware's slices. No further call is begun once one of these has passed.
_SCAN_SLICE_US = 800
_WRITE_SLICE_US = 300
_RECEIVE_SLICE_US = 1000
_ROUND_US = 8000  # writes wait while a round is behind this pace
_PASS_US = 300
_TICKS_A_PASS = 3
_POLLED_KNOB_US = 60
_COUNTED_KNOB_US = 80
_COUNTED_DETENTS_A_SECOND = 1000


@dataclass(frozen=True, slots=True)
class Timing:
    scan_ms: float
    """The longest time between two readings of any input."""
    tick_ms: float
    """The longest time between two ticks, so a stepper makes 1000 / tick_ms steps a second."""
    knob_rates: dict[str, int]
    """Detents a second that each knob can follow."""
    needle_rates: dict[str, int]
    """Steps a second that each stepper can keep up."""

    def __str__(self) -> str:
        text = f"every input is read within about {math.ceil(self.scan_ms)} ms"
        if self.knob_rates:
            name = min(self.knob_rates, key=self.knob_rates.__getitem__)
            text += f", and `{name}` follows {self.knob_rates[name]} detents a second"
        if self.needle_rates:
            name = min(self.needle_rates, key=self.needle_rates.__getitem__)
            text += f", and `{name}` makes about {self.needle_rates[name]} steps a second"
        return text


def estimate(layout: Layout, counters: int) -> Timing:
    """`counters` is how many hardware counters the chip has. The first knobs on GPIO get them."""
    knobs = [device for device in layout.devices if device.driver == "knob"]
    counted = [knob for knob in knobs if max(knob.params[:2]) < FIRST_EXPANDER_PIN][:counters]
    costs = [device.cost for device in layout.devices]
    scans = [cost.scan for cost in costs if cost.scan] + [_COUNTED_KNOB_US] * len(counted)
    tick = sum(cost.tick for cost in costs) + _POLLED_KNOB_US * (len(knobs) - len(counted))
    slices = [0]
    for scan in scans:
        if slices[-1] >= _SCAN_SLICE_US:
            slices.append(0)
        slices[-1] += scan
    write = _WRITE_SLICE_US + max((cost.write for cost in costs), default=0)
    between_ticks = tick + max(*slices, write, _RECEIVE_SLICE_US) + _PASS_US
    rest_of_pass = _PASS_US + _RECEIVE_SLICE_US + _TICKS_A_PASS * tick
    scanning = sum(scans) + len(slices) * rest_of_pass
    round_us = min(scanning + len(slices) * write, max(scanning, _ROUND_US) + 2 * write)
    return Timing(
        max([round_us, *(cost.turns * (cost.rest + round_us) for cost in costs)]) / 1000,
        between_ticks / 1000,
        {
            knob.label: _COUNTED_DETENTS_A_SECOND
            if knob in counted
            else 1_000_000 // (between_ticks * knob.params[2])
            for knob in knobs
        },
        {
            needle.label: min(needle.params[0], 1_000_000 // between_ticks)
            for needle in layout.devices
            if needle.driver == "stepper"
        },
    )
