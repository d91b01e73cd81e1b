"""What a hand feels, by the model of the motors and on a clock that the test moves."""

import math
import random
from itertools import pairwise

import pytest
import sdl2

from pitlink.config.faults import ConfigError
from pitlink.contract.sim import Phase
from tests.link.forces.motors import EVERYTHING, Motors, X, Y
from tests.link.forces.rig import board_with

ALL = """
[force]
roll = { effect = "spring", axis = "roll", flightgear = "/roll" }
pitch = { effect = "spring", axis = "pitch", flightgear = { value = "/pitch", centre = "/centre" } }
push = { effect = "push", axis = "pitch", flightgear = "/push" }
shake = { effect = "vibration", axis = "pitch", flightgear = "/shake" }
rumble = { effect = "vibration", axis = "roll", frequency = 12, flightgear = "/rumble" }
"""
NAMES = ["/roll", "/pitch", "/centre", "/push", "/shake", "/rumble"]
STILL, BUSY = dict.fromkeys(NAMES, 0), dict.fromkeys(NAMES, 0.25)


def near(value):
    return pytest.approx(value, abs=0.002)


@pytest.fixture(params=[True, False], ids=["updates restart", "updates do not"])
def busy(rig_with, request):
    rig = rig_with(ALL, Motors(updates_restart=request.param))
    rig.set(BUSY)
    rig.run(2.5)
    assert rig.motors.hardest(Y) == near(0.1 * 1.25 + 0.1 + 0.1)
    return rig


@pytest.mark.parametrize(("invert", "sign"), [("false", 1), ("true", -1)])
@pytest.mark.parametrize(("name", "axis"), [("roll", X), ("pitch", Y)])
def test_positive_is_right_and_back(rig_with, name, axis, invert, sign):
    keys = f'axis = "{name}"\ninvert = {invert}\n'
    rig = rig_with(
        f'[force.push]\neffect = "push"\n{keys}flightgear = "/a"\n'
        f'[force.spring]\neffect = "spring"\n{keys}flightgear = {{ value = "/a", centre = "/a" }}'
    )
    rig.set({"/a": 0.25})
    rig.run(2.5)
    motors = rig.motors
    assert (motors.push(axis), motors.centre(axis)) == (near(sign * 0.1), near(sign * 0.25))
    assert (motors.stiffness(axis), motors.hardest(1 - axis)) == (near(0.1), 0)


@pytest.mark.parametrize("moment", range(0, 90, 28))
@pytest.mark.parametrize("cause", [Phase.PAUSED, Phase.STALLED, Phase.REPLAY, "the bridge dies"])
def test_forces_end_by_themselves(busy, cause, moment):
    busy.run(moment / 1000)
    busy.set(dict.fromkeys(NAMES, 1))
    if cause == "the bridge dies":
        busy.motors.now += 0.15
    else:
        busy.enter(cause)
        busy.run(0.2)
    assert busy.motors.is_limp


def test_a_late_word_of_fresh_data_renews_nothing(busy):
    busy.enter(Phase.STALLED)
    heard_at = busy.motors.now
    busy.motors.now += 1
    busy.forces.renew(heard_at)
    assert all(busy.run(0.3, lambda: busy.motors.is_limp))


def test_a_call_that_blocks_does_not_lengthen_a_force(busy):
    busy.motors.call_takes = 0.12
    busy.set(dict.fromkeys(NAMES, 0.3))
    busy.enter(Phase.STALLED)
    stalled_at = busy.motors.now
    busy.run(0.2)
    assert max(it.ends for it in busy.motors.slots) <= stalled_at + 0.2


def test_they_start_gently_again_after_a_stutter(busy):
    busy.enter(Phase.STALLED)
    busy.run(0.4)
    busy.enter(Phase.RUNNING)
    assert max(busy.run(0.2, lambda: busy.motors.hardest(Y))) < 0.04
    busy.run(2)
    assert busy.motors.hardest(Y) == near(0.325)


@pytest.mark.parametrize("frame", [0.016, 0.06, 0.1])
@pytest.mark.parametrize("poll", [0.001, 0.008])
def test_a_slow_sim_leaves_no_gaps(busy, frame, poll):
    busy.frame, busy.poll = frame, poll
    felt = busy.run(3, lambda: busy.motors.hardest(X) + busy.motors.hardest(Y))
    assert min(felt) == near(0.525)


def test_a_vibration_is_not_turned_into_a_push_by_its_restarts(busy):
    busy.poll = 0.001
    for axis in (X, Y):
        wave = busy.run(2, lambda axis=axis: busy.motors.wave(axis))
        assert (max(wave), min(wave), sum(wave) / len(wave)) == (near(0.1), near(-0.1), near(0))


@pytest.mark.parametrize("nonsense", [math.nan, math.inf, "text", None])
def test_a_reading_that_is_no_number_gives_no_force(busy, nonsense):
    busy.set(dict.fromkeys(NAMES, nonsense))
    busy.run(0.2)
    assert busy.motors.is_limp


def test_wild_readings_stay_within_the_cap_and_the_rate(busy):
    chance, motors, felt = random.Random(1), busy.motors, []
    for _ in range(150):
        busy.set({it: chance.choice([-1e30, -1, 0, 0.3, 1, 1e30]) for it in NAMES})
        felt += busy.run(
            chance.choice([0.02, 0.1, 0.7]),
            lambda: (motors.hardest(X), motors.hardest(Y), motors.push(Y), motors.stiffness(Y)),
        )
    roll, pitch, *steady = zip(*felt, strict=True)
    assert (max(roll), max(pitch)) == (near(0.4), near(0.4))
    for force in steady:
        assert max(abs(after - before) for before, after in pairwise(force)) <= 0.041
        tenth = round(0.1 / busy.poll)
        assert max(abs(a - b) for a, b in zip(force, force[tenth:], strict=False)) <= 0.141


def test_pushes_on_one_axis_share_the_rate(rig_with):
    push = '{ effect = "push", axis = "pitch", strongest = 0.9, flightgear = "/a" }'
    rig = rig_with(f"[force]\na = {push}\nb = {push}\nc = {push}")
    rig.set({"/a": 0})
    rig.run(2.5)
    rig.set({"/a": 1})
    rig.run(0.5)
    assert rig.motors.push(Y) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("before", [{"/a": 0, "/b": 1}, {"/a": 0.3, "/b": 0}])
def test_a_spring_keeps_to_the_rate_at_its_far_stop(rig_with, before):
    spring = 'effect = "spring", axis = "pitch", flightgear = { value = "/a", centre = "/b" }'
    rig = rig_with(f"[force]\na = {{ {spring}, strongest = 1 }}")
    rig.set(before)
    rig.run(2.5)
    rig.set({"/a": 1, "/b": 1})
    felt = rig.run(2.5, lambda: rig.motors.hardest(Y))
    later = felt[round(0.4 / rig.poll) :]
    assert max(b - a for a, b in zip(felt, later, strict=False)) <= 0.43
    assert felt[-1] == near(1)


def test_a_shifted_spring_stays_below_its_own_cap_beside_a_stronger_force(rig_with):
    rig = rig_with(
        '[force]\npush = { effect = "push", axis = "pitch", strongest = 0.9 }\n[force.spring]\n'
        'effect = "spring"\naxis = "pitch"\nstrongest = 0.2\n'
        'flightgear = { value = 1, centre = "/centre" }'
    )
    rig.set({"/centre": 0})
    rig.run(2.5)
    rig.set({"/centre": 1})
    felt = rig.run(2.5, lambda: rig.motors.hardest(Y))
    assert (min(felt), max(felt)) == (near(0.2), near(0.2))


def test_a_centre_glides(busy):
    busy.set({"/centre": -1})
    busy.run(1)
    assert busy.motors.centre(Y) == pytest.approx(0.25 - 0.5, abs=0.02)


def test_no_force_takes_no_calls(busy):
    busy.set(STILL)
    busy.run(0.6)
    calls = busy.motors.calls
    busy.run(1)
    assert (busy.motors.is_limp, busy.motors.calls) == (True, calls)


@pytest.mark.parametrize(
    ("motors", "message", "felt"),
    [
        (
            {"features": EVERYTHING & ~sdl2.SDL_HAPTIC_SPRING},
            "cannot play a spring, so you will not feel `roll`, `pitch`",
            (0.1, 0.2),
        ),
        (
            {"axes": 1},
            "no motor for pitch, so you will not feel `pitch`, `push`, `shake`",
            (0.2, 0),
        ),
        ({"room": 3}, "no free space left.), so you will not feel `rumble`", (0.1, 0.325)),
        ({"features": 0}, "has no force feedback, so you will not feel `roll`, `pitch`,", (0, 0)),
    ],
)
def test_what_a_joystick_lacks_is_named_and_the_rest_works(rig_with, motors, message, felt):
    rig = rig_with(ALL, Motors(**motors))
    rig.set(BUSY)
    rig.run(2.5)
    [said] = rig.said
    assert message in said
    assert (rig.motors.hardest(X), rig.motors.hardest(Y)) == near(felt)
    assert rig.motors.autocentre == (100 if "features" in motors else 0)


def test_pitlinks_virtual_joystick_is_not_expected_to_have_motors(rig_with):
    rig = rig_with(ALL, Motors(features=0))
    rig.motors.name = b"virtual joystick 1 of stick"
    rig.run(0.2)
    assert rig.said == []


def test_motors_that_cannot_be_opened_are_named(rig_with):
    rig = rig_with(ALL)
    rig.motors.is_taken = True
    rig.run(0.2)
    rig.forces.close()
    [said] = rig.said
    assert ("cannot be opened (Resetting device)" in said, rig.motors.subsystems) == (True, 0)


def test_refused_effects_are_named_once_and_come_back_gently(busy):
    busy.motors.is_taken = True
    busy.run(0.5)
    assert (busy.said, busy.motors.is_limp) == ([], True)
    busy.run(4)
    assert sum("refuses to play `push`" in it for it in busy.said) == 1
    busy.motors.is_taken = False
    pushes = busy.run(1.5, lambda: busy.motors.push(Y))
    assert (next(filter(None, pushes)) <= 0.041, pushes[-1]) == (True, near(0.1))


def test_closing_stops_everything(busy):
    busy.forces.close()
    busy.run(0.1)
    assert (busy.motors.is_limp, busy.motors.is_open, busy.motors.subsystems) == (True, False, 0)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ('a = { effect = "push", axis = "roll", frequency = 20 }', "a push has no frequency"),
        ('a = { effect = "vibration", axis = "roll", invert = true }', "goes both ways alike"),
        ('a = { effect = "push", axis = "roll", strongest = 1.5 }', "strongest"),
        ('a = { effect = "push", axis = "yaw" }', "pitch"),
        ('a = { effect = "push", axis = "roll", flightgear.centre = "/a" }', "centre"),
        (
            'a = { effect = "spring", axis = "roll" }\nb = { effect = "spring", axis = "roll" }',
            "`a` already has the roll spring",
        ),
    ],
)
def test_mistakes(tmp_path, tables, message):
    with pytest.raises(ConfigError) as raised:
        board_with(tmp_path, f"[force]\n{tables}")
    assert message in str(raised.value)
