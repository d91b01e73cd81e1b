"""How fast a board will be while everything on it is busy, from the instruction counts and the bus
times that its parts declare. The figures are estimates: none was measured on a physical board."""

import math
from dataclasses import dataclass

from pitlink.parts import counts
from pitlink.parts.layout import Device, Layout
from pitwire.frames import MAX_PAYLOAD
from pitwire.records import FIRST_EXPANDER_PIN

# These five are copies of the limits in the firmware's loop, which `pitboard.main` explains.
_SCAN_EVERY_US = 1000
_LATE_US = 7600
_LATE_TURN_US = 8000
_WRITES_A_TURN = 4
_URGENT_REST_US = 200
_SAVE_US = 1100
_PASSES_A_FRAME = 11
_COUNTED_DETENTS_A_SECOND = 1000
_MOST_FOR_MOTORS = 0.75  # of the board's time, since a job comes between any two ticks
_STEPPERS = ("stepper", "parked_stepper")


@dataclass(frozen=True, slots=True)
class Timing:
    scan_ms: float
    """The longest time between two readings of any input."""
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


class Costs:
    """Microseconds on one board."""

    def __init__(self, layout: Layout) -> None:
        self._mcu = layout.mcu

    def work(self, name: str) -> float:
        return counts.microseconds(counts.table()["work"][name], self._mcu)

    def _python(self, device: Device, name: str) -> float:
        """A driver that has not been counted yet is taken to be as slow as the slowest."""
        drivers = counts.table()["drivers"]
        known = [drivers[device.driver]] if device.driver in drivers else drivers.values()
        return counts.microseconds(max(it[name] for it in known), self._mcu)

    def scan(self, device: Device) -> float:
        cost = device.cost
        return cost.scan + cost.tick + cost.units * self._python(device, "scan") + self.work("scan")

    def write(self, device: Device) -> float:
        return device.cost.write + device.cost.units * self._python(device, "write")

    def gap(self, device: Device) -> float:
        """Its driver ticks between any two transfers."""
        cost = device.cost
        return max(cost.scan, cost.tick, cost.write) + self._python(device, "gap")


def _pace(needle: Device, gap_us: float, most: float) -> int:
    """After a long gap, a motor makes up only a quarter of a full step, or its next step."""
    top, microsteps = needle.params[0], needle.params[4]
    return int(min(top, most, max(1, microsteps // 4) * 1_000_000 / gap_us))


def estimate(layout: Layout, counters: int) -> Timing:
    """`counters` is how many hardware counters the chip has. The first knobs on GPIO get them."""
    costs, devices = Costs(layout), layout.devices
    knobs = [device for device in devices if device.driver == "knob"]
    on_gpio = [knob for knob in knobs if max(knob.params[:2]) < FIRST_EXPANDER_PIN]
    counted = on_gpio[:counters]
    needles = [device for device in devices if device.driver in _STEPPERS]
    others = [device for device in devices if device not in needles]
    memory = sum(device.size for device in devices)
    frame_share = min(MAX_PAYLOAD, memory) / MAX_PAYLOAD

    # Ticks, which follow polled knobs and step motors.
    a_pass, step = costs.work("busy_pass") + counts.PASS_US, costs.work("step")
    job_gap = max([costs.work("gap"), *map(costs.gap, others)])
    reports = costs.work("detent") * (len(knobs) - len(counted))
    tick_gap = counts.PASS_US + job_gap + reports + step * len(needles)
    most_steps = _MOST_FOR_MOTORS * 1_000_000 / (step * len(needles) + a_pass / 2)
    needle_rates = {it.label: _pace(it, tick_gap, most_steps) for it in needles}
    stretch = 1 / (1 - sum(needle_rates.values()) * step / 1_000_000)

    # Jobs, between which the chips that carry a knob are read.
    urgent = sum(costs.scan(device) for device in others if device.cost.tick)
    write = max((costs.write(device) for device in others), default=0)
    scans = [costs.scan(it) for it in others if it.cost.scan or it in knobs]
    longest_job = max([job_gap, a_pass + write, *(a_pass + scan for scan in scans)])
    urgent_gap = stretch * (1.25 * urgent + _URGENT_REST_US + longest_job) + reports

    # A round of scans, either in turn with all other jobs or, once it is late, before them.
    each_pass = a_pass + urgent
    turn = costs.work("chores") + costs.work("send") + 4 * each_pass
    if memory:
        turn += frame_share * (costs.work("receive") + _PASSES_A_FRAME * each_pass)
        turn += _WRITES_A_TURN * (write + each_pass)
    in_turn = _SCAN_EVERY_US + sum(turn + scan for scan in scans)
    late_turn = _URGENT_REST_US + urgent / 4 if urgent else _LATE_TURN_US
    breaks = min(len(scans), stretch * sum(scans) // late_turn)
    catching_up = sum(scans) + breaks * (longest_job + urgent)
    when_late = max(_LATE_US, stretch * catching_up) + stretch * 2 * (longest_job + urgent)
    round_us = max(tick_gap, min(stretch * in_turn, when_late), urgent_gap * (urgent > 0))

    # A needle that cannot home writes to the flash as it sets off, which holds up only knobs.
    saving = _SAVE_US * any(it.driver == "parked_stepper" for it in needles)

    def knob_rate(knob: Device) -> int:
        if knob in counted:
            return _COUNTED_DETENTS_A_SECOND
        # Two edges in one gap are understood, unless the next gap has two as well.
        edges = knob.params[2]
        gap_us = (tick_gap if knob in on_gpio else urgent_gap) + saving
        return int((1_250_000 if edges == 4 else 1_000_000) / (gap_us * edges))

    in_turns = (it.cost.turns * (it.cost.rest + round_us) for it in devices)
    return Timing(
        max([round_us, *in_turns]) / 1000,
        {knob.label: knob_rate(knob) for knob in knobs},
        needle_rates,
    )
