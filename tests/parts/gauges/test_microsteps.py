import random
from itertools import pairwise

import pytest

from tests.firmware import test_micropython
from tests.parts.gauges.needles import load, points_at, settle

MOTOR = '[stepper.it]\nmotor = "step-dir"\npins = [16, 17]\nrange = [0, 2400]\n'
SIXTEENTHS = MOTOR + "microsteps = 16\n"
LCD = '[text.lcd]\nchip = "hd44780"\npins = { sda = 21, scl = 22 }\nwidth = 16\n'


@pytest.mark.parametrize(
    ("keys", "turn", "speed", "acceleration"),
    [
        ("", 200, 400, 1500),
        ("microsteps = 16", 3200, 6400, 24_000),
        ("steps_per_turn = 3200", 3200, 400, 1500),
        ("steps_per_turn = 3200\nspeed = 2000", 3200, 2000, 1500),
        ("steps_per_turn = 3200\nspeed = 6000", 3200, 6000, 24_000),
        ("steps_per_turn = 3200\nspeed = 6000\nmicrosteps = 1", 3200, 6000, 1500),
        ("steps_per_turn = 800", 800, 400, 1500),
        ("steps_per_turn = 4320\nmicrosteps = 4", 4320, 1600, 6000),
        ("microsteps = 256", 51_200, 12_000, 60_000),
        ("microsteps = 16\nspeed = 900", 3200, 900, 24_000),
    ],
)
def test_the_defaults_follow_the_microsteps(tmp_path, keys, turn, speed, acceleration):
    board = load(tmp_path, MOTOR + keys)
    assert board.controls["it"].turn == turn
    assert board.layout.devices[0].params[:2] == (speed, acceleration)


@pytest.mark.parametrize("speed", ["", "speed = 1000"])
def test_a_geared_motor_is_not_driven_as_if_it_microstepped(tmp_path, speed):
    geared = f"{MOTOR}steps_per_turn = 1600\n{speed}\n"
    unsaid, said = (
        load(tmp_path, geared + it).layout.devices[0].params for it in ("", "microsteps = 1")
    )
    assert unsaid == said


@pytest.mark.parametrize("microsteps", [1, 16])
def test_a_board_as_slow_as_bytecode_loses_no_step(build, microsteps):
    rig = build(f"{MOTOR}microsteps = {microsteps}\nsteps_per_turn = 3200\n{LCD}", pass_us=4000)
    for target in 2400, 300, 1800:
        rig.show(it=target, lcd=str(target**4))
        rig.run(400)
    points_at(rig, "it", 600, 0)


def test_only_a_driver_chip_has_microsteps(tmp_path):
    tables = SIXTEENTHS.replace("step-dir", "x27").replace("16, 17", "16, 17, 18, 19")
    with pytest.raises(Exception, match="only a STEP/DIR driver makes microsteps"):
        load(tmp_path, tables)


@pytest.mark.parametrize("home", ["stop = true", "sensor = 4\nreverse = true"])
def test_it_homes_and_loses_no_step_in_wild_flight_beside_a_busy_lcd(build, home):
    rig = build(f"{SIXTEENTHS}{home}\n{LCD}")
    rig.run(1300)
    assert settle(rig, "it") == 0
    chance = random.Random(1)
    for _ in range(20):
        rig.show(it=chance.uniform(-300, 2700))
        for _ in range(chance.choice([1, 2, 10, 20])):
            rig.show(lcd=str(chance.getrandbits(50)))
            rig.run(20)
    points_at(rig, "it", 1234, 0)


def test_late_microsteps_are_made_up_a_quarter_of_a_full_step_at_a_time(build):
    rig = build(SIXTEENTHS + "speed = 3000\nsmooth_ms = 20", pass_us=1000)
    rig.show(it=2400)
    assert settle(rig, "it") == 2400
    times = [at for at, step in rig.board.history("it") if 600 <= step <= 1800]
    assert 1200e6 / (times[-1] - times[0]) == pytest.approx(3000, rel=0.01)
    # Within one tick, steps are 6 µs apart.
    assert min(b - a for a, b in zip(times, times[4:], strict=False)) > 4 * 6
    # The virtual board charges a pass for each empty poll, and so two while a heartbeat's bytes
    # are still on the line. At most two heartbeats come in this time.
    *gaps, _, longest = sorted(b - a for a, b in pairwise(times))
    assert max(gaps) < 1500 and longest < 2500


def test_no_more_than_half_a_full_step_comes_at_once_after_a_long_delay(build):
    rig = build(SIXTEENTHS + "speed = 3000\nsmooth_ms = 20", pass_us=4000)
    rig.show(it=2400)
    assert settle(rig, "it") == 2400
    times = [at for at, step in rig.board.history("it") if 600 <= step <= 1800]
    assert min(b - a for a, b in zip(times, times[8:], strict=False)) > 300


def test_the_model_cannot_follow_microsteps_that_come_too_fast(build):
    keys = (
        "microsteps = 2\nsteps_per_turn = 3200\nspeed = 6000\nacceleration = 15000\nsmooth_ms = 20"
    )
    rig = build(MOTOR + keys, pass_us=50)
    rig.show(it=2400)
    rig.run(1500)
    assert settle(rig, "it") < 2300


@pytest.mark.micropython
def test_microsteps_do_not_allocate(tmp_path, monkeypatch):
    board = """board = { name = "locked", chip = "esp32" }
    stepper.it = { motor = "step-dir", pins = [16, 33], microsteps = 256 }
    knob.dial.pins = [25, 26]
    lever.throttle.pin = 34"""
    monkeypatch.setattr(test_micropython, "EVERY_DRIVER", board)
    test_micropython.test_nothing_allocates_in_the_steady_state(tmp_path)
