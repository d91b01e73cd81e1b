"""Zones on a lever, and a lever that sets the result of an expression."""

import pytest

from pitlink.config.faults import ConfigError
from tests.wiring.rig import Cockpit, load

LEVER = "[lever.thrust]\npin = 34\nzones = { reverse = [0, 0.2], forward = [0.5, 1] }\n"
REVERSING = """sim = [
  { on = "reverse", set = "reverser", value = true },
  { on = "reverse", set = "power", values = [1, 0] },
  { on = "forward", set = "reverser", value = false },
  { on = "forward", set = "power" },
]"""
AT_REST = {"power": 0, "reverser": False}


def moved(cockpit, *positions):
    cockpit.sent.clear()
    for position in positions:
        cockpit.move("thrust", position)
        cockpit.run(0.5)
    return [
        (it.target.name, getattr(it, "value", getattr(it, "down", None))) for it in cockpit.sent
    ]


def test_each_zone_is_a_lever_of_its_own_and_a_skipped_end_is_still_sent():
    cockpit = Cockpit(LEVER + REVERSING, values=AT_REST, positions={"thrust": 0.3})
    assert moved(cockpit, 0.4) == []
    assert moved(cockpit, 0.75, 1)[-2:] == [("power", 0.5), ("power", 1)]
    assert moved(cockpit, 0.05) == [("power", 0), ("reverser", True), ("power", 0.75)]
    assert moved(cockpit, 0) == [("power", 1)]
    assert moved(cockpit, 0.3) == [("power", 0)]


def test_a_sync_gives_the_zone_that_the_lever_is_in():
    cockpit = Cockpit(LEVER + REVERSING, values=AT_REST, positions={"thrust": 0.1})
    cockpit.run(1)
    assert cockpit.values == {"power": 0.5, "reverser": True}


def test_trembling_on_an_edge_fires_once():
    binding = 'sim = { on = "forward", set = "pulse" }'
    cockpit = Cockpit(LEVER + binding, positions={"thrust": 0.3})
    assert moved(cockpit, 0.51, 0.498, 0.502, 0.497, 0.6) == [("pulse", None)]
    assert moved(cockpit, 0.49, 0.51) == [("pulse", None)]


def test_a_key_is_held_while_the_lever_is_in_the_zone():
    binding = 'sim = { on = "reverse", set = "gun" }'
    cockpit = Cockpit(LEVER + binding, positions={"thrust": 0.3})
    assert moved(cockpit, 0.1, 0.05) == [("gun", True)]
    assert moved(cockpit, 0.9) == [("gun", False)]


def test_a_zone_sets_off_a_state_machine():
    machine = '[machine.m]\nstates = ["a", "b"]\n'
    machine += 'transitions = [{ on = "thrust.reverse", to = "b", sim = "pulse" }]'
    cockpit = Cockpit(LEVER + machine, positions={"thrust": 0.3})
    assert moved(cockpit, 0.9, 0.1) == [("pulse", None)]


def test_a_value_is_sent_when_the_lever_changes_it():
    binding = 'sim = { set = "reverser", value = "{panel.thrust} < 0.2" }'
    cockpit = Cockpit(LEVER + binding, values=AT_REST, positions={"thrust": 0.3})
    assert moved(cockpit, 0.4, 0.1, 0.05, 0.6, 1) == [("reverser", True), ("reverser", False)]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (LEVER + 'sim = { on = "revrese", set = "a" }', "Did you mean `reverse`?"),
        (LEVER.replace("[0, 0.2]", "[0, 20]"), "within the travel of 0 to 1"),
        (LEVER.replace("[0, 0.2]", "[0, 0,2]"), "zones.reverse"),
        (LEVER.replace("reverse", "on"), "cannot be called 'on'"),
    ],
)
def test_faults(text, complaint):
    with pytest.raises(ConfigError, match=complaint):
        load(text)
