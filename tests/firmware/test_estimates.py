"""The virtual board bears out what `check` says of a board's speed, with every output busy
and the firmware's Python charged for."""

from collections import defaultdict
from itertools import pairwise

import pytest

from pitlink.link.protocol.events import Stats
from pitlink.parts.timing import estimate
from pitlink.platforms.esp32 import MCUS
from tools.firmware import busy, fullest

ON_AN_EXPANDER = """
chip.dials = { type = "mcp23017", pins = { sda = 41, scl = 42 }, mux = "hub.7" }
knob.far.pins = ["dials.0", "dials.1"]
"""
BOARDS = {
    "small": fullest.tables(inputs=16, knobs=5, lamps=16, needles=1, displays=False, stop=False),
    "displays": fullest.tables(inputs=64, knobs=1, lamps=0, needles=2, stop=False) + ON_AN_EXPANDER,
    "fullest": fullest.tables(stop=False),
}


@pytest.mark.parametrize("board", BOARDS)
def test_the_estimates_are_met_and_are_not_idle_boasts(build, board):
    rig = build(BOARDS[board], chip=fullest.CHIP, counted=True)
    promised = estimate(rig.layout, MCUS[fullest.CHIP].counters)
    busy.start_displays(rig)
    longest_scan_ms, began = busy.watch_scans(rig), rig.board.now
    rig.show(**dict.fromkeys(promised.needle_rates, 600))
    for name, rate in promised.knob_rates.items():
        rig.board.turn(name, 40, rate=rate, bounce_ms=0, wait=False)
    busy.churn(rig, 600_000 // min(promised.needle_rates.values()))

    assert promised.scan_ms / 4 < longest_scan_ms() <= promised.scan_ms
    for name in promised.knob_rates:
        assert rig.detents(name) == [1] * 40, name
    for name, rate in promised.needle_rates.items():
        assert 0.9 * rate <= busy.step_rate(rig.board.history(name), since=began) < 2 * rate


def test_the_pins_of_an_ads1115_take_turns_within_the_estimate(build, monkeypatch):
    tables = 'chip.adc = { type = "ads1115", pins = { sda = 21, scl = 22 } }\n'
    rig = build(tables + "".join(f'lever.l{n}.pin = "adc.{n}"\n' for n in range(4)))
    analog = rig.board.modules["pitboard.analog"].Analog
    feed, times = analog.feed, defaultdict(list)

    def timed(self, raw, now):
        times[self].append(rig.board.now)
        feed(self, raw, now)

    monkeypatch.setattr(analog, "feed", timed)
    rig.run(100)
    longest_ms = max(b - a for each in times.values() for a, b in pairwise(each)) / 1000
    assert len(times) == 4 and 6 < longest_ms <= estimate(rig.layout, 8).scan_ms < 20


def test_the_longest_pass_leaves_out_the_work_of_measuring(build):
    rig = build("switch.a.pin = 13")
    for _ in range(2):
        rig.run(200)
        rig.host.request_stats()
        stats = rig.wait(Stats)
    assert stats.mean_pass_us <= stats.longest_pass_us < 2000
