"""Positions that have names."""

import pytest

from pitlink.config.faults import ConfigError
from pitlink.emulator.arguments import position
from tests.wiring.rig import Cockpit, load

FUEL = '[selector.fuel]\npins = [16, 17, 18]\nlabels = ["off", "LEFT", "BOTH"]\n'
FLAPS = '[selector.flaps]\npins = [16, 17, 18, 19]\nlabels = ["UP", 2, 5, 10]\n'


def test_an_action_and_a_condition_take_a_label():
    cockpit = Cockpit(
        FUEL
        + """sim = { on = ["LEFT", 2], set = "pulse_pump" }
        [led.both]
        pin = 4
        panel = "{panel.fuel} == 'BOTH' and {panel.fuel} == 2 and 'LEFT' != {panel.fuel}"
        """
    )
    lit = []
    for place in (1, 2, 0):
        cockpit.move("fuel", place)
        lit.append(cockpit.outputs["both"].value)
    assert lit == [0, 1, 0]
    assert [it.target.name for it in cockpit.sent] == ["pulse_pump"] * 2


def test_a_machine_waits_for_a_label_on_another_board():
    machine = """[machine.it]
        states = ["first", "second"]
        transitions = [{ on = "a.flaps.2", to = "second" }, { on = "a.flaps.0", to = "first" }]"""
    cockpit, states = Cockpit(FLAPS, machine), []
    for place in (2, 1, 0):
        cockpit.move("flaps", place)
        states.append(cockpit.wiring.values.latest["var.it"])
    assert states == ["first", "second", "first"]


@pytest.mark.parametrize(("on", "place"), [('"2"', 1), ("10", 3), ("0", 0)])
def test_a_label_that_is_a_number(on, place):
    [board] = load(FLAPS + f'sim = {{ on = {on}, set = "pulse_it" }}')
    assert list(board.wiring("sim").inputs["flaps"][0].compiled().operations) == [place]


@pytest.mark.parametrize(
    ("values", "said"), [({"left": 1, "right": 1}, "at BOTH"), ({"left": 0, "right": 1}, "has 1")]
)
def test_a_message_names_both_positions_once(values, said):
    tanks = 'sim = [{ set = "left", values = [0, 1, 1] }, { set = "right", values = [0, 0, 1] }]'
    [notice] = Cockpit(FUEL + tanks, values=values, parked=False).notices
    assert f"are: a.fuel is at off and the sim {said}. There" in notice


def test_a_virtual_board_takes_a_label():
    [board] = load(FUEL + '[switch.gear]\npin = 4\nlabels = ["UP", "DOWN"]')
    assert position(board.controls["fuel"], "BOTH") == 2
    assert position(board.controls["gear"], "DOWN") is True
    with pytest.raises(ValueError, match="one of UP, DOWN, not 'down'"):
        position(board.controls["gear"], "down")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FUEL.replace(', "BOTH"', ""), "one label for each of the 3"),
        (FUEL.replace("BOTH", "LEFT"), "two positions are called 'LEFT'"),
        (FUEL.replace("BOTH", " "), "1 to 24 characters"),
        (FUEL + 'sim = { on = "BOHT", set = "pulse_it" }', "BOTH"),
        (FLAPS + 'sim = { on = 2, set = "pulse_it" }', "number and another's label"),
        ('[button.it]\npin = 4\nlabels = ["A", "B"]', "labels"),
    ],
)
def test_labels_that_cannot_work(text, cause):
    with pytest.raises(ConfigError, match=cause):
        load(text)


def test_a_label_that_is_edited_acts_at_once():
    text = FUEL + """[led.dry]\npin = 4\npanel = "{panel.fuel} == 'SHUT'" """
    cockpit = Cockpit(text)
    assert cockpit.outputs["dry"].value == 0
    cockpit.rewire(text.replace('"off"', '"SHUT"'))
    assert cockpit.outputs["dry"].value == 1
