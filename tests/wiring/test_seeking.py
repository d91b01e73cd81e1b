import itertools
from dataclasses import replace

import pytest

from pitlink.contract.sim import Described, Readings
from tests.wiring.rig import Cockpit, panel, target


def toggling():
    return Cockpit(panel(("switch.s", '"toggle"')), values={"toggle": False})


def test_a_toggle_is_sent_once_and_the_keyboard_is_then_left_alone():
    cockpit = toggling()
    cockpit.move("s", True)
    cockpit.run(1)
    cockpit.run(1, toggle=False)
    assert cockpit.take() == [("toggle", "fired")]


def test_a_stale_readback_causes_no_second_toggle():
    cockpit = toggling()
    cockpit.move("s", True)
    polled_at = cockpit.now + 0.05
    cockpit.now += 1
    cockpit.tell(Readings({"toggle": False}, polled_at))
    assert len(cockpit.take()) == 1


def test_a_flip_back_waits_for_the_toggle_under_way():
    cockpit = toggling()
    cockpit.move("s", True)
    cockpit.move("s", False)
    assert len(cockpit.sent) == 1
    cockpit.run(1)
    assert (len(cockpit.sent), cockpit.values["toggle"]) == (2, False)


def test_a_refusal_is_retried_for_a_while_and_then_never():
    cockpit = toggling()
    cockpit.refuses = True
    cockpit.move("s", True)
    cockpit.run(1)
    cockpit.refuses = False
    cockpit.run(1)
    assert (cockpit.values["toggle"], cockpit.notices) == (True, [])

    cockpit.refuses = True
    cockpit.move("s", False)
    cockpit.run(3)
    cockpit.refuses = False
    cockpit.run(10)
    assert cockpit.values["toggle"] is True
    assert "did not take toggle to 0" in cockpit.notices[0]


@pytest.mark.parametrize("notches", [[0, 1, 4, 5, 2], [2, 5, 4, 1, 0], [0, 1, 2, 3, 4]])
@pytest.mark.parametrize("backwards", [False, True])
def test_a_selector_reaches_every_position_whichever_way_the_knob_runs(notches, backwards):
    binding = f'{{set = "knob", state = "mode", values = {notches}}}'
    text = f"[selector.s]\npins = [4, 13, 14, 16, 17]\nsim = {binding}"
    for start, end in itertools.permutations(range(5), 2):
        cockpit = Cockpit(text, values={"mode": notches[start]}, positions={"s": start})
        cockpit.notches["knob"] = "mode", notches[::-1] if backwards else notches
        cockpit.move("s", end)
        cockpit.run(0.6)
        assert (cockpit.values["mode"], cockpit.notices) == (notches[end], [])


def test_known_steps_never_go_the_wrong_way_after_a_loss():
    cockpit = Cockpit(panel(("selector.s", '"step"')), values={"step": 1}, positions={"s": 1})
    cockpit.refuses = True
    cockpit.move("s", 2)
    cockpit.run(1)
    assert set(cockpit.take()) == {("step", 1)}


def test_a_pick_needs_a_state_on_a_switch():
    cockpit = Cockpit(
        panel(("switch.s", '"pick"'), ("switch.t", '{set = "pick_2", state = "pick_2"}'))
    )
    cockpit.run(pick_2=False)
    cockpit.move("s", True)
    cockpit.move("t", True)
    cockpit.run(1)
    assert cockpit.take() == [("pick_2", "fired")]
    assert "Add `state`" in cockpit.notices[0]


def test_steps_finer_than_the_sims_rounding_add_up():
    cockpit = Cockpit(panel(("knob.k", '{adjust = "axis", step = 0.002}')), values={"axis": 0.0})
    cockpit.turn("k", 100, gap=0.3)
    assert cockpit.values["axis"] == 0.2
    cockpit.run(1, axis=-0.4)
    cockpit.turn("k", 40)
    assert cockpit.values["axis"] == -0.32


def test_a_lost_axis_value_is_sent_again():
    cockpit = Cockpit(panel(("lever.l", '"axis"')), values={"axis": -1.0})
    cockpit.refuses = True
    cockpit.move("l", 1.0)
    cockpit.refuses = False
    cockpit.run(0.5)
    assert cockpit.values["axis"] == 1


def test_a_readback_that_glides_is_left_to_arrive():
    cockpit = toggling()
    cockpit.refuses = True
    cockpit.move("s", True)
    for hundredths in range(1, 101):
        cockpit.run(0.04, toggle=hundredths / 100)
    cockpit.run(1)
    assert (len(cockpit.take()), cockpit.notices) == (1, [])


def described(title, binding, name, value, **facts):
    """A panel whose one target the aircraft has described with these facts."""
    cockpit = Cockpit(panel((title, binding)), values={"shown": value}, parked=False)
    cockpit.tell(Described(target(name), replace(target(name), readback="shown", **facts)))
    cockpit.notches[name] = "shown", facts.get("positions")
    return cockpit


def test_known_positions_in_no_order_are_never_tried_the_wrong_way():
    cockpit = described(
        "selector.s", '{ set = "knob", values = [2, 4, 0] }', "knob", 5, positions=(0, 1, 4, 5, 2)
    )
    cockpit.move("s", 2)
    cockpit.run(1)
    assert (cockpit.take(), cockpit.values["shown"]) == ([("knob", -1)] * 3, 0)


def test_a_switch_takes_the_two_ends_of_a_control_that_has_no_0_and_1():
    cockpit = described("switch.s", '"knob"', "knob", 1, positions=(1, 2, 3))
    cockpit.move("s", True)
    cockpit.run(1)
    assert cockpit.values["shown"] == 3


def test_a_readback_that_creeps_to_its_position_is_not_taken_for_the_next_step():
    cockpit = described(
        "selector.s", '{ set = "knob", values = [0, 1, 2] }', "knob", 0.992, tolerance=0.01
    )
    cockpit.refuses = True
    cockpit.move("s", 2)
    cockpit.run(0.04, shown=0.998)
    assert cockpit.take() == [("knob", 1)]


def test_a_click_that_is_asked_for_in_every_position_stays_a_click():
    cockpit = described("switch.s", '{ set = "pick", on = ["on", "off"] }', "pick", True)
    for position in (True, False):
        cockpit.move("s", position)
        cockpit.run(1)
    assert cockpit.take() == [("pick", "fired")] * 2


def test_a_position_that_the_control_lacks_is_named_at_once_and_never_sought():
    cockpit = described(
        "selector.s", '{ set = "knob", values = [0, 1, 2] }', "knob", 0, positions=(0, 0.5, 1)
    )
    assert "a.s: knob has only the positions 0, 0.5, 1" in cockpit.notices[-1]
    cockpit.move("s", 2)
    cockpit.run(1)
    assert cockpit.take() == []
