"""What becomes of moves when the sim stutters, goes away, or does not confirm them."""

import pytest

from pitlink.contract.board import BoardTime, Moved, Turned
from pitlink.contract.sim import Phase, SimState, Undelivered
from tests.wiring.rig import Cockpit, panel
from tests.wiring.test_inputs import flying

PAIR = '[{on = "press", set = "pulse_down"}, {on = "release", set = "pulse_up"}]'


def test_input_waits_through_a_stutter_and_arrives_in_order():
    controls = [("switch.s", '"battery"'), ("button.b", '"starter"'), ("led.l", '"x"')]
    cockpit = flying(*controls, ("knob.k", '{adjust = "x", snap = true}'), x=5, battery=False)
    cockpit.sim(phase=Phase.STALLED)
    cockpit.move("s", True)
    cockpit.turn("k", 1)
    cockpit.move("b", True)
    cockpit.turn("k", 1)
    cockpit.move("b", False)
    cockpit.move("s", False)
    assert (cockpit.take(), cockpit.shows("l")) == ([], 1)
    cockpit.now += 2.9
    cockpit.sim(phase=Phase.RUNNING)
    # The press lasts until the sim has answered once more, so that the aircraft can notice it.
    assert cockpit.take() == [("battery", True), ("x", 6), ("starter", True), ("x", 7)]
    cockpit.run()
    assert (cockpit.take(), cockpit.notices) == ([("starter", False), ("battery", False)], [])


def test_the_panels_own_values_do_not_wait_for_a_stutter():
    cockpit = Cockpit(panel(("knob.k", '{adjust = "var.v"}'), ("led.l", '"var.v"')) + "[var.v]")
    cockpit.sim(phase=Phase.STALLED)
    cockpit.turn("k", 1)
    assert cockpit.shows("l") == 1


def test_only_a_levers_last_value_waits():
    cockpit = flying(("lever.l", '{set = "x", pickup = true}'), x=0.3)
    cockpit.sim(phase=Phase.STALLED)
    for step in range(100):
        cockpit.move("l", step / 100)
    cockpit.sim(phase=Phase.RUNNING)
    assert cockpit.take() == [("x", 0.99)]


@pytest.mark.parametrize(("flips", "sent"), [(1, 1), (2, 0), (3, 1)])
def test_a_blind_toggle_stays_in_step_through_an_outage(flips, sent):
    cockpit = flying(("switch.s", '"pulse"'))
    cockpit.sim(phase=Phase.SILENT)
    for flip in range(flips):
        cockpit.move("s", flip % 2 == 0)
    cockpit.sim(phase=Phase.RUNNING)
    assert cockpit.take() == [("pulse", "fired")] * sent


def test_a_position_is_not_carried_into_another_flight():
    cockpit = flying(("switch.s", '"x"'), x=False)
    cockpit.sim(phase=Phase.LOADING)
    cockpit.move("s", True)
    cockpit.sim(phase=Phase.RUNNING, flight=2)
    assert cockpit.take() == []
    assert "a.s is 1 and the sim has 0" in cockpit.notices[-1]


def test_an_outage_lets_go_and_says_so():
    cockpit = flying(("button.b", '"brake"'), ("button.p", PAIR))
    cockpit.move("b", True)
    cockpit.move("p", True)
    cockpit.take()
    cockpit.sim(phase=Phase.SILENT)
    assert cockpit.take() == [("brake", False)]
    assert cockpit.notices == ["a.b, a.p: let go, because the sim is not answering"]
    cockpit.sim(phase=Phase.RUNNING)
    cockpit.move("p", False)
    cockpit.run(1)
    assert sorted(cockpit.take()) == [("brake", False), ("pulse_up", "fired")]


def test_a_press_that_was_dropped_gets_no_release():
    cockpit = flying(("button.p", PAIR))
    cockpit.sim(phase=Phase.STALLED)
    cockpit.move("p", True)
    cockpit.sim(phase=Phase.SILENT)
    cockpit.sim(phase=Phase.RUNNING)
    cockpit.move("p", False)
    assert cockpit.take() == []


def test_a_release_is_sent_under_its_own_controls_name():
    cockpit = flying(("button.b", '"brake"'), ("switch.s", '"x"'))
    cockpit.move("b", True)
    cockpit.move("s", True)
    cockpit.lose()
    assert [it.cause.control for it in cockpit.sent] == ["a.b", "a.s", "a.b"]


@pytest.mark.parametrize("ending", ["hand", "lost"])
def test_a_spring_loaded_position_gets_its_script_once(ending):
    binding = '[{on = 2, set = "pulse_start"}, {on = 1, set = "pulse_rest"}]'
    cockpit = flying(("selector.s", binding, "spring = [2]"))
    cockpit.move("s", 2)
    cockpit.move("s", 1) if ending == "hand" else cockpit.read(s=None)
    cockpit.run(1)
    assert cockpit.take() == [("pulse_start", "fired"), ("pulse_rest", "fired")]


def test_a_release_with_its_presss_condition_does_not_wait_for_that():
    binding = PAIR.replace("}", ', when = "volts"}')
    cockpit = flying(("button.p", binding), volts=24)
    cockpit.move("p", True)
    cockpit.run(volts=0)
    cockpit.move("p", False)
    assert cockpit.take() == [("pulse_down", "fired"), ("pulse_up", "fired")]


def test_a_switch_that_a_condition_on_the_sim_holds_back_is_named():
    locked = ("switch.s", '{set = "battery", when = "{volts} > 8"}')
    moded = ("switch.m", '{set = "x", when = "not {panel.s}"}')
    cockpit = flying(locked, moded, volts=0, battery=False, x=0)
    cockpit.move("s", True)
    cockpit.move("m", True)
    assert cockpit.take() == []
    assert cockpit.notices == ["a.s: not sent, because this is not true now: {volts} > 8"]


def test_a_lost_position_is_sent_again_and_a_lost_press_is_named():
    cockpit = flying(("switch.s", '"x"'), ("button.b", '"pulse"'))
    cockpit.move("s", True)
    cockpit.press("b", 0.02)
    for action in cockpit.sent[:]:
        cockpit.tell(Undelivered(action))
    cockpit.run(1)
    assert cockpit.take() == [("x", True), ("pulse", "fired"), ("x", True)]
    assert [text.partition(" this,")[0] for text in cockpit.notices] == [
        "a.b: the sim did not confirm"
    ]


def test_a_refusal_names_the_control_but_not_for_every_twitch():
    cockpit = flying(("switch.s", '"x"'))
    for position, pause in [(True, 0.1), (False, 3), (True, 0)]:
        cockpit.move("s", position)
        cockpit.tell(Undelivered(cockpit.sent[-1], "it is read-only"))
        cockpit.run(pause)
    assert cockpit.notices == ["a.s: it is read-only"] * 2


def test_a_first_reading_is_synced_only_when_parked():
    for parked in (False, True):
        cockpit = Cockpit(panel(("switch.s", '"x"')), values={"x": False}, parked=parked)
        cockpit.read(s=None)
        cockpit.take()
        cockpit.read(s=True)
        assert cockpit.take() == [("x", True)] * parked


def test_a_long_press_and_a_fast_spin_are_timed_by_the_board():
    controls = (
        ("button.b", '{on = "long", set = "pulse"}'),
        ("knob.k", '{adjust = "x", accelerate = 10}'),
    )
    cockpit = flying(*controls, x=0)
    cockpit.move("b", True)
    pressed_at = cockpit.now
    cockpit.now += 1.5
    cockpit.wiring.handle(None, cockpit.now)
    effects = cockpit.wiring.effects(cockpit.now)
    assert (effects.actions, effects.time_requests) == ([], ["a"])
    cockpit.tell(Moved("a", "b", False, pressed_at + 0.2))
    for detent in range(5):
        cockpit.tell(Turned("a", "k", 1, pressed_at + 0.3 + 0.2 * detent))
    cockpit.tell(BoardTime("a", cockpit.now))
    assert cockpit.take() == [("x", 1)] * 5


def test_a_sync_that_the_sim_refuses_is_reported_once_and_truly():
    cockpit = flying(("switch.s", '"toggle"'), ("switch.t", '"x"'), toggle=True, x=False)
    cockpit.notices.clear()
    cockpit.refuses = True
    cockpit.wiring.force_sync()
    cockpit.run(4)
    [report] = cockpit.notices + cockpit.remarks
    assert "a.s is 0 and the sim has 1 (the sim did not take it)" in report
    assert "Changed" not in report and "Synced" not in report


def test_a_selector_never_tries_a_direction_that_is_known_to_be_wrong():
    cockpit = flying(("selector.s", '"falling"'), falling=0)
    cockpit.notches["falling"] = "falling", [2, 1, 0]
    cockpit.move("s", 1)
    cockpit.run(1)
    assert cockpit.take() == [("falling", -1)]


def test_a_stutter_does_not_change_what_a_run_of_moves_comes_to():
    controls = [
        ("button.add", '{set = "heading", value = "{heading} + 10"}'),
        ("switch.s", '"power"'),
        ("button.b", '{set = "pulse", when = "power"}'),
        ("lever.l", '"mixture"'),
        ("button.cut", '{set = "mixture", value = 0}'),
    ]
    cockpit = flying(*controls, heading=90, power=False, mixture=1)
    cockpit.sim(phase=Phase.STALLED)
    moves = [("add", 1), ("add", 0)] * 3 + [("s", 1), ("b", 1), ("l", 0.3), ("cut", 1), ("l", 0.9)]
    for name, position in moves:
        cockpit.move(name, position)
    cockpit.sim(phase=Phase.RUNNING)
    assert [cockpit.values[it] for it in ("heading", "pulse", "mixture")] == [120, True, 0.9]


@pytest.mark.parametrize("trigger", ['on = "s.on"', 'when = "{panel.s}"'])
def test_a_switch_that_works_a_machine_is_named_in_an_outage(trigger):
    machine = (
        f'[machine.m]\nstates = ["a", "b"]\ntransitions = [{{{trigger}, to = "b", sim = "pulse"}}]'
    )
    cockpit = Cockpit(panel(("switch.s", "")) + machine)
    cockpit.sim(phase=Phase.SILENT)
    cockpit.move("s", True)
    assert cockpit.notices == ["a.s: not sent, because the sim is not answering"]


def test_a_press_that_an_outage_cuts_short_is_named():
    cockpit = flying(("button.b", '{on = "short", set = "pulse"}'))
    cockpit.move("b", True)
    cockpit.sim(phase=Phase.SILENT)
    assert cockpit.notices == ["a.b: not sent, because the sim is not answering"]


def test_a_release_is_owed_although_a_later_action_of_its_press_never_goes():
    cockpit = flying(("button.b", PAIR.replace("}, {", '}, "pulse_eject", {')))
    cockpit.tell(Moved("a", "b", True, cockpit.now))
    cockpit.state = SimState(Phase.SILENT, 1)
    cockpit.tell(cockpit.state)
    cockpit.sim(phase=Phase.RUNNING)
    assert cockpit.take() == [("pulse_down", "fired"), ("pulse_up", "fired")]


def test_the_button_that_is_still_held_gets_its_value_back():
    up, down = ('{set = "trim", values = [0, %d]}' % it for it in (1, -1))  # noqa: UP031
    cockpit = flying(("button.up", up), ("button.down", down))
    for name, position, trim in [("up", 1, 1), ("down", 1, -1), ("down", 0, 1), ("up", 0, 0)]:
        cockpit.move(name, bool(position))
        assert cockpit.values["trim"] == trim


def test_an_edit_and_a_loose_plug_are_no_request_for_a_sync():
    text = panel(("switch.s", '"x"'))
    cockpit = Cockpit(
        text, values={"x": True}, positions={"s": True}, parked=False, always_sync=True
    )
    cockpit.take()
    cockpit.lose()
    cockpit.rewire(text + "invert = true")
    cockpit.join(s=False)
    cockpit.run(1)
    assert cockpit.take() == []


def test_a_sync_names_a_control_whose_condition_it_made_true():
    controls = ("switch.a", '"x"'), ("switch.b", '{set = "y", when = "x"}')
    cockpit = Cockpit(panel(*controls), values={"x": False, "y": True}, positions={"a": True})
    cockpit.run(1)
    assert "a.b is 0 and the sim has 1 (its `when`" in cockpit.notices[0]
