import pytest

from pitlink.contract.actions import Pulse, Set, Step
from pitlink.contract.sim import Phase, SimState
from pitlink.sims.xplane.dialect import Stepped, Tap, target
from tests.sims.xplane.rig import Rig
from tools.standins.xplane.model import CLOCK, HEADING, MIXTURE, NAV_LIGHTS

BUG = Stepped(up="sim/autopilot/heading_up", down="sim/autopilot/heading_down").target()
LIGHTS = Tap(command="sim/lights/nav_lights_toggle").target()


def test_readings_come_before_the_state_that_starts_a_sync():
    rig = Rig().join([f"{MIXTURE}[1]"], [target(HEADING)])
    assert rig.seen.values == {HEADING: 90, f"{MIXTURE}[1]": 0}
    assert rig.seen.events[-1] == SimState(Phase.RUNNING, 1, True, "C172")


def test_datarefs_elements_and_commands():
    rig = Rig().join([HEADING])
    rig.act(Set(target(HEADING), 29.92), Set(target(f"{MIXTURE}[2]"), (0.5, 1)), Pulse(LIGHTS))
    rig.run(0.1)
    assert rig.seen.values == {HEADING: 29.92}
    assert rig.model.datarefs[MIXTURE][:5] == [0, 0, 0.5, 1, 0]
    assert (rig.model.datarefs[NAV_LIGHTS], rig.model.breaches) == (1, [])


def test_a_burst_of_steps_is_paced_so_that_a_slow_sim_loses_none():
    rig = Rig(frames_a_second=20).join()
    rig.act(Step(BUG, 200), Step(BUG, 200), Step(BUG, -150))
    rig.run(1)
    assert (rig.model.datarefs[HEADING], rig.model.breaches) == (340, [])


@pytest.mark.parametrize("loss", [0, 0.1])
def test_a_thousand_datarefs_are_subscribed_and_cancelled(loss):
    rig = Rig(loss, frames_a_second=20)
    wanted = {f"test/value_{number}": number for number in range(1000)}
    rig.model.datarefs |= wanted
    rig.join(wanted)
    assert rig.seen.values == wanted
    rig.session.leave(rig.now)
    rig.until(lambda: not rig.session.undelivered, 2)
    assert (rig.model.subscriptions, rig.model.breaches, rig.seen.notices) == ({}, [], [])


def test_a_new_board_file_changes_the_subscriptions():
    rig = Rig().join([HEADING])
    rig.session.watch({NAV_LIGHTS}, set())
    rig.run(0.3)
    streamed = {name for name, *_ in rig.model.subscriptions.values()}
    assert streamed & {HEADING, NAV_LIGHTS} == {NAV_LIGHTS}
    assert rig.seen.values[NAV_LIGHTS] == 0


@pytest.mark.parametrize("gap", [0, 1.5, 10])
def test_subscriptions_are_renewed_after_a_restart(gap):
    rig = Rig().join([HEADING])
    rig.run(5)
    rig.connected = False
    rig.run(gap)
    rig.model.restart()
    rig.model.datarefs[HEADING] = 123.0
    rig.connected = True
    rig.run(2)
    assert (rig.seen.values, rig.seen.state.phase) == ({HEADING: 123}, Phase.RUNNING)
    assert rig.seen.state.flight == 2


@pytest.mark.parametrize("gap", [0.02, 1.5, 5])
def test_a_command_that_a_drop_out_swallows_is_reported_and_the_flight_goes_on(gap):
    rig = Rig().join()
    rig.act(Pulse(LIGHTS))
    rig.run(1)
    rig.connected = False
    rig.act(Step(BUG, 1))
    rig.run(gap)
    rig.connected = True
    rig.run(2)
    assert [it.action for it in rig.seen.undelivered] == [Step(BUG, 1)]
    assert (rig.seen.state.phase, rig.seen.state.flight) == (Phase.RUNNING, 1)
    assert not any("acf_ICAO[4]" in name for name, *_ in rig.model.subscriptions.values())


@pytest.mark.parametrize("name", ["sim/time/paused", "sim/time/is_in_replay"])
def test_a_pause_is_known_in_the_next_frame_so_that_forces_end_in_time(name):
    rig = Rig(frames_a_second=40).join(["sim/flightmodel/position/groundspeed"])
    for frames in range(10, 16):
        rig.model.datarefs[name] = 0
        rig.run(frames / 40)
        assert rig.seen.state.phase is Phase.RUNNING
        rig.model.datarefs[name] = 1
        rig.run(1 / 40)
        assert rig.seen.state.phase is not Phase.RUNNING


def test_pause_replay_and_a_new_flight():
    rig = Rig().join()
    for change, expected in [
        ({"sim/time/paused": 1, CLOCK: 50.0}, (Phase.PAUSED, 1, True)),
        ({"sim/time/is_in_replay": 1, CLOCK: 20.0}, (Phase.REPLAY, 1, True)),
        ({"sim/time/is_in_replay": 0, "sim/time/paused": 0}, (Phase.RUNNING, 1, True)),
        ({"sim/flightmodel/engine/ENGN_running": [0, 1] * 4}, (Phase.RUNNING, 1, False)),
        ({CLOCK: 0.0}, (Phase.RUNNING, 2, False)),
    ]:
        rig.model.datarefs |= change
        rig.run(0.5)
        assert (rig.seen.state.phase, rig.seen.state.flight, rig.seen.state.parked) == expected
    rig.model.start_flight("B58")
    rig.run(0.5)
    assert rig.seen.state == SimState(Phase.RUNNING, 3, True, "B58")


def test_a_dataref_that_is_missing_is_named_once_and_picked_up_later():
    rig = Rig().join(["addon/knob", HEADING])
    assert rig.seen.values == {"addon/knob": None, HEADING: 90}
    rig.model.datarefs["addon/knob"] = 2
    rig.until(lambda: rig.seen.values["addon/knob"] == 2)
    del rig.model.datarefs["addon/knob"]
    rig.until(lambda: rig.seen.values["addon/knob"] is None, 4)
    assert ["addon/knob" in text for text in rig.seen.notices] == [True]


def test_packets_that_lay_in_the_socket_do_not_pass_for_fresh():
    rig = Rig().join([HEADING])
    rig.run(0.2)
    paused = rig.now
    backlog = [rig.model.frame(paused + frame / 10)[0][1] for frame in range(1, 6)]
    for packet in backlog:
        rig.session.receive(packet, paused + 2)
    assert paused - 0.3 < rig.seen.as_of <= paused


@pytest.mark.parametrize("value", [1e39, float("nan")])
def test_a_number_that_does_not_fit_is_refused(value):
    rig = Rig().join()
    rig.act(Set(target(HEADING), value), Set(target(HEADING), value))
    assert rig.model.datarefs[HEADING] == 90
    assert [HEADING in it.refusal for it in rig.seen.undelivered] == [True, True]


def test_silence_is_explained_once():
    rig = Rig()
    rig.connected = False
    rig.run(20)
    assert ["incoming connections" in text for text in rig.seen.notices] == [True]
