"""The force-feedback module, felt through the model of the motors.

flight.csv is a flight of the c172p in real FlightGear 2020.3, from tools/record_flight.py."""

import csv
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest

from pitlink.config.faults import ConfigError
from pitlink.contract.sim import Phase
from tests.link.forces.motors import Motors, X, Y
from tests.link.forces.rig import Rig, board_with
from tools.record_flight import STEP

MODULE = '[module.feel]\ntype = "force-feedback"\nnever_exceed = 158\n'
CAP = 0.4
PRESSURE_AT_158_KNOTS = 0.5 * 0.0023769 * (158 * 1.68781) ** 2
"""In pounds a square foot, from the standard atmosphere at sea level."""
QBAR, ALPHA = "/fdm/jsbsim/aero/qbar-psf", "/orientation/alpha-deg"
G, TRIM = "/accelerations/pilot-g", "/controls/flight/elevator-trim"


def felt(motors):
    return SimpleNamespace(
        pitch=motors.stiffness(Y),
        roll=motors.stiffness(X),
        centre=motors.centre(Y) if motors.stiffness(Y) else None,
        push=motors.push(Y),
        shaker=motors.vibration(Y),
        rumble=motors.vibration(X),
        hardest=max(motors.hardest(X), motors.hardest(Y)),
    )


def replay(path, folder):
    """What is felt at the end of each row, with that row's `stage`, `phase` and `values`."""
    moments, row = [], {}
    with pytest.MonkeyPatch.context() as patch, path.open(encoding="utf-8") as file:
        rig = Rig(board_with(folder, MODULE), Motors(), patch, aircraft="c172p")
        rig.poll = 0.005
        for changes in csv.DictReader(file):
            row |= {name: it for name, it in changes.items() if it}
            values = {name: float(it) for name, it in row.items() if name.startswith("/")}
            rig.enter(Phase[row["phase"]])
            rig.set(values)
            rig.run(STEP)
            moments.append(felt(rig.motors))
            vars(moments[-1]).update(stage=row["stage"], phase=rig.phase, values=values)
    assert rig.said == []
    return moments


@pytest.fixture(scope="module")
def flight(tmp_path_factory):
    return replay(Path(__file__).with_name("flight.csv"), tmp_path_factory.mktemp("flight"))


def during(flight, *stages):
    moments = [it for it in flight if it.stage in stages]
    assert len(moments) > 10
    return moments


def test_loading_follows_the_flight_models_own_dynamic_pressure(flight):
    moments = during(flight, "roll", "climb", "trim")[30:]
    for it in moments:
        share = max(0.05, it.values[QBAR] / PRESSURE_AT_158_KNOTS)
        assert (it.pitch, it.roll) == pytest.approx((CAP * share, 0.7 * CAP * share), abs=0.003)
    assert moments[-1].pitch > 4 * moments[0].pitch


def test_the_wheels_rumble_more_with_speed_and_not_in_the_air(flight):
    roll = [it.rumble for it in during(flight, "roll")]
    assert 0 < roll[len(roll) // 3] < roll[2 * len(roll) // 3] < roll[-1]
    assert not any(it.rumble for it in during(flight, "parked", "trim", "cruise", "turn", "stall"))


def test_nose_up_trim_moves_the_centre_back(flight):
    trimmed = during(flight, "trim")[-1]
    assert (trimmed.values[TRIM], trimmed.centre) == pytest.approx((-0.3, 0.15), abs=0.002)
    assert during(flight, "climb")[-1].centre == 0


def test_g_pulls_the_stick_forward(flight):
    hardest = max(during(flight, "turn"), key=lambda it: it.values[G])
    assert hardest.values[G] > 1.5
    assert hardest.push == pytest.approx(-0.15 * CAP * (hardest.values[G] - 1), abs=0.003)


def test_a_stall_shakes_and_then_pushes_while_the_loading_fades(flight):
    stall = during(flight, "stall")
    assert not any(it.shaker for it in during(flight, "roll", "climb", "trim", "cruise", "turn"))
    shaken = next(at for at, it in enumerate(stall) if it.shaker)
    pushed = next(at for at, it in enumerate(stall) if it.values[ALPHA] > 16)
    assert shaken <= pushed and 13 <= stall[shaken].values[ALPHA] <= 16
    deep = [it for it in stall if it.values[ALPHA] > 18][4]
    unstalled = CAP * deep.values[QBAR] / PRESSURE_AT_158_KNOTS
    assert deep.roll == pytest.approx(0.3 * 0.7 * unstalled, abs=0.003)
    assert deep.push < -0.15 and deep.shaker > 0.05
    assert during(flight, "recovery")[-1].shaker == 0


def test_a_pause_ends_every_force_and_they_come_back_gently(flight):
    paused = [at for at, it in enumerate(flight) if it.phase is Phase.PAUSED]
    before, after = flight[paused[0] - 1], flight[paused[-1] + 1 :]
    assert before.pitch > 0.1 and len(paused) > 10
    assert not any(flight[at].hardest for at in paused[1:])
    assert after[0].hardest < 0.1 * before.pitch
    assert after[21].pitch == pytest.approx(before.pitch, rel=0.15)


def test_the_whole_flight_and_its_crash_stay_within_the_cap_and_the_rate(flight):
    assert 0.9 * CAP < max(it.hardest for it in flight) <= CAP + 0.0001
    for before, after in pairwise(flight):
        if after.phase is Phase.RUNNING:
            assert max(abs(after.pitch - before.pitch), abs(after.push - before.push)) <= 0.125
    wreck = flight[-1]
    assert (wreck.push, wreck.shaker, wreck.hardest < 0.05) == (0, 0, True)


def flightgear(knots, trim=0, g=1, alpha=2, wheels=False, crashed=False):
    return {
        "/velocities/equivalent-kt": knots,
        "/velocities/groundspeed-kt": knots,
        ALPHA: alpha,
        G: g,
        TRIM: -trim,
        "/controls/flight/aileron-trim": 0,
        "/gear/gear/wow": wheels,
        "/gear/gear[1]/wow": wheels,
        "/sim/crashed": crashed,
    }


def xplane(knots, trim=0, g=1, alpha=2, wheels=False, crashed=False):
    return {
        "sim/flightmodel/position/equivalent_airspeed": knots,
        "sim/flightmodel/position/groundspeed": knots * 0.5144,
        "sim/flightmodel/position/alpha": alpha,
        "sim/flightmodel/forces/g_nrml": g,
        "sim/cockpit2/controls/elevator_trim": trim,
        "sim/cockpit2/controls/aileron_trim": 0,
        "sim/flightmodel/failures/onground_any": int(wheels),
        "sim/flightmodel2/misc/has_crashed": int(crashed),
    }


def settled(rig, values):
    rig.set(values)
    rig.run(2.2)
    return felt(rig.motors)


@pytest.mark.parametrize(
    ("controls", "aircraft", "centre"),
    [
        ("hydraulic", "c172p", 0.2),
        ("fly-by-wire", "c172p", 0),
        *(("auto", it, 0) for it in ("A320-200-CFM", "737-800YV", "777-200ER")),
    ],
)
def test_powered_controls_have_a_constant_feel(rig_with, controls, aircraft, centre):
    rig = rig_with(f'{MODULE}controls = "{controls}"', aircraft=aircraft)
    for knots, g in ((0, 1), (300, 2.5)):
        it = settled(rig, flightgear(knots, trim=0.4, g=g))
        assert (it.pitch, it.centre, it.push) == pytest.approx((CAP / 2, centre, 0), abs=0.001)


def test_a_choice_of_cables_holds_in_an_airliner_too(rig_with):
    rig = rig_with(f'{MODULE}controls = "cables"', aircraft="777-200ER")
    assert settled(rig, flightgear(79)).pitch == pytest.approx(CAP / 4, abs=0.001)


@pytest.mark.parametrize(("aircraft", "share"), [("c172p", 1 / 4), ("pa28-161", 1 / 16)])
def test_each_aircraft_can_have_its_own_speed_and_stall(rig_with, aircraft, share):
    own = "feel_red_line.flightgear = 316\nfeel_stalls_at.flightgear = 12"
    rig = rig_with(f'{MODULE}[aircraft."pa28*".var]\n{own}', aircraft=aircraft)
    assert settled(rig, flightgear(79)).pitch == pytest.approx(CAP * share, abs=0.001)
    assert bool(settled(rig, flightgear(79, alpha=11)).shaker) == (aircraft != "c172p")


@pytest.mark.parametrize(
    ("tables", "advice"),
    [
        ('[aircraft."pa28*".module.feel]\nnever_exceed = 160', "the same for every aircraft"),
        ('[aircraft."pa28*".var]\nfeel_red_line = 160', "feel_red_line.flightgear = 160"),
    ],
)
def test_a_wrong_way_to_give_an_aircraft_its_own_speed_gets_advice(tmp_path, tables, advice):
    with pytest.raises(ConfigError) as raised:
        board_with(tmp_path, MODULE + tables)
    [fault] = str(raised.value).splitlines()
    assert advice in fault


def test_an_aircraft_with_one_wheel_can_say_when_it_is_on_the_ground(rig_with):
    own = '[aircraft.ufo.var]\nfeel_on_ground.flightgear = "/gear/gear/wow"'
    rig = rig_with(MODULE + own, aircraft="ufo")
    it = settled(rig, flightgear(79) | {"/gear/gear[1]/wow": None})
    assert it.pitch == pytest.approx(CAP / 4, abs=0.001)


@pytest.mark.parametrize("sim", [flightgear, xplane])
def test_both_sims_feel_alike(rig_with, sim):
    rig = rig_with(MODULE, sim=sim.__name__)
    it = settled(rig, sim(79, trim=0.4, g=2))
    assert (it.pitch, it.centre, it.push) == pytest.approx((0.1, 0.2, -0.06), abs=0.001)
    it = settled(rig, sim(60, alpha=170, wheels=True))
    assert (it.rumble, it.shaker, it.push) == pytest.approx((0.12, 0, 0), abs=0.001)
    it = settled(rig, sim(50, alpha=20))
    assert it.shaker > 0.1 and it.push < -0.2
    assert settled(rig, sim(120, g=9, alpha=40, crashed=True)).hardest == 0


def test_a_part_can_be_changed_or_left_out_and_the_rest_stay(tmp_path):
    board = board_with(tmp_path, f"{MODULE}pusher = []\ng = {{ invert = true }}")
    assert [*board.controls] == [f"feel_{it}" for it in ("roll", "pitch", "shaker", "rumble", "g")]
    assert board.controls["feel_g"].invert


def test_the_feel_in_il2(rig_with):
    rig = rig_with(MODULE, sim="devicelink")
    flying = {"airspeed_indicated": 79 * 1.852, "load_factor": 2, "shake": 0.5}
    it = settled(rig, flying | {"elevator_trim": 0.4, "aileron_trim": 0})
    expected = pytest.approx((0.1, 0.2, -0.06, 0.1), abs=0.001)
    assert (it.pitch, it.centre, it.push, it.shaker) == expected
