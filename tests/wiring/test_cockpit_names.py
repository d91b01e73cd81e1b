"""Controls whose targets the sim's client is still learning about, and outputs by name."""

from dataclasses import replace

import pytest

from pitlink.config.faults import ConfigError
from pitlink.contract.sim import Phase
from tests.wiring import rig
from tests.wiring.rig import Cockpit, target

PANEL = """
[switch.fast]
pin = 4
sim = "plain"
[switch.slow]
pin = 13
sim = "toggle_a"
[switch.gear]
pin = 14
sim = "gear"
[button.push]
pin = 16
sim = "pulse"
"""
UNREADY = frozenset(map(target, ["toggle_a", "pulse", "gear"]))


def begun(parked, **positions):
    values = {"plain": False, "toggle_a": False, "gear": True}
    cockpit = Cockpit(PANEL, values=values, positions={"gear": True} | positions, start=False)
    cockpit.sim(phase=Phase.RUNNING, flight=1, parked=parked, unready=UNREADY)
    return cockpit


def acted_on(cockpit):
    cockpit.run(0.6)
    sent, cockpit.sent = cockpit.sent, []
    return [action.target.name for action in sent]


@pytest.mark.parametrize("forced", [False, True])
def test_a_sync_does_the_rest_at_once_and_these_when_they_are_ready(forced):
    cockpit = begun(parked=not forced, fast=True, slow=True)
    if forced:
        cockpit.wiring.force_sync()
    assert acted_on(cockpit) == ["plain"]
    cockpit.sim(unready=frozenset())
    assert (acted_on(cockpit), cockpit.values["toggle_a"]) == (["toggle_a", "gear"], True)


def test_they_are_not_synced_if_the_aircraft_has_moved_off_meanwhile():
    cockpit = begun(parked=True, slow=True)
    assert acted_on(cockpit) == ["plain"]
    cockpit.sim(parked=False, unready=frozenset())
    assert (acted_on(cockpit), "a.slow is" in cockpit.notices[0]) == ([], True)


@pytest.mark.parametrize("late", [False, True])
def test_a_move_waits_and_a_press_or_hazard_that_is_too_late_is_named(late):
    cockpit = begun(parked=False)
    for position in (True, False, True):
        cockpit.move("slow", position)
    cockpit.press("push")
    cockpit.move("gear", False)
    cockpit.move("fast", True)
    assert acted_on(cockpit) == ["plain"]
    cockpit.run(8 * late)
    cockpit.sim(unready=frozenset())
    assert acted_on(cockpit) == (["toggle_a"] if late else ["toggle_a", "pulse", "gear"])
    said = " ".join(cockpit.notices)
    assert ("a.push" in said, "a.gear" in said) == (late, late)


def test_a_move_that_waited_is_named_if_its_board_is_lost():
    cockpit = begun(parked=False)
    cockpit.move("slow", True)
    cockpit.lose()
    cockpit.sim(unready=frozenset())
    assert (acted_on(cockpit), "a.slow" in cockpit.notices[0]) == ([], True)


WINDOW = """
[digits.d]
chip = "max7219"
pins = { din = 23, clk = 18, cs = 19 }
width = 3
sim = [
  { control = "ias", format = "03d", dashes = "managed" },
  { control = "mach", format = ".2f" },
]

[pixel.p]
chip = "ws2812"
pin = 4
length = 1
sim = [{ control = "fault", color = "red" }, { control = "on", color = "blue" }]
"""


def test_a_dark_lamp_or_blank_window_passes_to_the_next_choice(monkeypatch):
    named = replace(rig.DIALECTS["sim"], indication=lambda name, shown_as: f"{name}_{shown_as}")
    monkeypatch.setitem(rig.DIALECTS, "sim", named)
    values = {"ias_3": "0", "mach_3": "0.780", "managed": 0, "fault_lamp": True, "on_lamp": True}
    cockpit = Cockpit(WINDOW, values=values)
    assert (cockpit.shows("d"), cockpit.outputs["p"].color) == ("000", "#ff0000")
    cockpit.run(ias_3="", fault_lamp=False)
    assert (cockpit.shows("d"), cockpit.outputs["p"].color) == ("0.78", "#0000ff")
    cockpit.run(mach_3="", on_lamp=False)
    assert (cockpit.shows("d"), cockpit.shows("p")) == ("", 0)
    cockpit.run(managed=1)
    assert cockpit.shows("d") is None


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("", "Sim has no cockpit whose outputs have names"),
        (', value = "x"', "`value` does nothing"),
    ],
)
def test_a_control_that_cannot_be_shown_is_refused(keys, cause):
    with pytest.raises(ConfigError, match=cause):
        rig.load(f'[led.l]\npin = 4\nsim = {{ control = "a/b"{keys} }}')
