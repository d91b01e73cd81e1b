"""What `make hil` runs on a board. Its name keeps a plain `pytest` from collecting it."""

import pytest

from pitlink.parts import counts
from pitlink.parts.timing import estimate
from pitlink.platforms.esp32 import MCUS


def test_a_switch_lights_the_lamp_through_the_sim(panel, sim):
    for on in (True, False):
        panel.set("battery", on)
        sim.wait_for("/battery", on)
        panel.wait_for("lamp", float(on))


def test_each_press_arrives_once(panel, sim):
    sim.wait_for("/horn", False)
    for _ in range(3):
        panel.press("horn", hold_ms=20)
    sim.wait_for("/horn", False)
    assert sim.history("/horn") == [False, True] * 3 + [False]


def test_a_selector_and_a_lever_reach_every_position(panel, sim):
    for position in (2, 1, 0):
        panel.set("flaps", position)
        sim.wait_for("/flaps", position)
    for position, tolerance in ((1, 0), (0.4, 0.02), (0, 0)):
        panel.set("throttle", position)
        sim.wait_for("/throttle", pytest.approx(position, abs=tolerance))


def test_a_knob_loses_no_detent_either_way(panel, sim):
    sim.set("/course", 100)
    panel.turn("course", 7, rate=30)
    sim.wait_for("/course", 107)
    panel.turn("course", -4, rate=30)
    sim.wait_for("/course", 103)
    sim.stays("/course", 103)


def test_loop_time_free_heap_and_round_trip(panel, record_property):
    """A figure beyond its estimate is news about the estimate, and so fails nothing."""
    figures = panel.measure()
    busy_ms = estimate(panel.board.layout, MCUS[panel.board.mcu].counters).scan_ms
    pass_us = counts.microseconds(counts.table()["work"]["pass"], panel.board.mcu)
    rows = {
        "loop time, mean": (f"{figures.mean_pass_us / 1000:.2f} ms", f"{pass_us / 1000:.2f} ms"),
        "loop time, longest": (f"{figures.longest_pass_us / 1000:.2f} ms", f"{busy_ms:.1f} ms"),
        "free heap": (f"{figures.free_heap / 1000:.0f} kB", "160 kB, less the firmware's"),
        "round trip, median": (f"{figures.round_trip_ms:.1f} ms", "4 ms; 20 ms through an FTDI"),
    }
    for name, (measured, estimated) in rows.items():
        record_property(f"pitlink {name}", f"{measured} (estimate: {estimated})")
    assert 0 < figures.mean_pass_us <= figures.longest_pass_us
    assert figures.round_trip_ms > 0
