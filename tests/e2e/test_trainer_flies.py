"""The trainer, flashed onto an empty virtual board, flies real FlightGear."""

import time

import pytest

from pitlink.testing import VirtualBoard
from tests.support import TRAINER
from tests.support.daemon import Daemon, pitlink
from tools.waiting import until

pytestmark = [pytest.mark.flightgear, pytest.mark.micropython]

BATTERY = "/controls/switches/master-bat"
GEAR = "/controls/gear/gear-down-command"
MAGNETOS = "/controls/switches/magnetos"
THROTTLE = "/controls/engines/current-engine/throttle"
COURSE = "/instrumentation/nav/radials/selected-deg"
ACTIVE = "/instrumentation/comm/frequencies/selected-mhz"
STANDBY = "/instrumentation/comm/frequencies/standby-mhz"
GUST = "/fdm/jsbsim/atmosphere/gust-down-fps"
RUNNING = "/engines/active-engine/running"
PATIENCE = 15


def work_every_control(board, sim):
    for name, path, positions in [
        ("battery", BATTERY, [True, False]),
        ("gear", GEAR, [True, False, True]),
        ("magnetos", MAGNETOS, [1, 3, 2, 0]),
    ]:
        for position in positions:
            board.set(name, position)
            sim.wait_for(path, position)
    board.set("throttle", 1.0)
    sim.wait_for(THROTTLE, 1.0)
    board.set("throttle", 0.5)
    sim.wait_for(THROTTLE, lambda value: abs(value - 0.5) < 0.03)
    board.set("throttle", 0.0)
    sim.wait_for(THROTTLE, 0.0)

    sim.set_all({ACTIVE: 121.5, STANDBY: 119.3})
    board.wait_for("readout", "119.300", timeout=PATIENCE)
    board.press("red")
    board.wait_for("readout", "121.500", timeout=PATIENCE)
    sim.wait_for(ACTIVE, 119.3)

    for gust, lit in [(-10, 1.0), (0, 0.0)]:
        sim.set(GUST, gust)
        board.wait_for("lamp", lit, timeout=PATIENCE)


def land_every_detent(board, sim):
    start = sim.get(COURSE)
    for detents, net in [(1000, 1000), (-1000, 0)]:
        board.turn("course", detents, rate=500)
        sim.wait_for(COURSE, float((start + net) % 360))
    # One more, so that a count that was only passed through cannot satisfy the wait.
    board.turn("course", 7)
    sim.wait_for(COURSE, float((start + 7) % 360))


def show_every_change(board, sim):
    for channel in range(40):
        frequency = 122 + channel * 0.025
        sim.set(STANDBY, frequency)
        board.wait_for("readout", f"{frequency:.3f}", timeout=PATIENCE)


def fly(board, sim):
    for stage in (work_every_control, land_every_detent, show_every_change):
        stage(board, sim)


def wait_for_steady_frames(sim):
    """After a reset FlightGear loads scenery, in freezes that can be long enough for an outage."""
    steady_since = time.monotonic()
    while (asked_at := time.monotonic()) < steady_since + 5:
        sim.get("/sim/frame-rate")
        if time.monotonic() - asked_at > 0.5:
            steady_since = time.monotonic()


def test_flashed_board_flies_through_a_reset_and_a_power_cycle(flightgear):
    flightgear.cold_and_dark()
    with VirtualBoard(TRAINER, flashed=False, runtime="micropython") as board:
        flashed = pitlink("flash", TRAINER, "--port", board.port)
        assert flashed.returncode == 0, flashed.stdout + flashed.stderr
        with Daemon(TRAINER, "--port", board.port, "--flightgear", flightgear.address) as bridge:
            board.wait_for("readout", f"{flightgear.get(STANDBY):.3f}", timeout=60)
            fly(board, flightgear)

            board.set("battery", True)
            flightgear.reset()
            flightgear.wait_for(BATTERY, True, timeout=60)
            wait_for_steady_frames(flightgear)
            board.set("battery", False)
            flightgear.wait_for(BATTERY, False)
            fly(board, flightgear)

            joins = bridge.said("trainer is live")
            board.power_cycle()
            bridge.wait_for("trainer is live", joins + 1)
            fly(board, flightgear)
            assert bridge.stop() == 0


def test_cold_panel_leaves_a_running_engine_alone(flightgear):
    flightgear.start_engine()
    with (
        VirtualBoard(TRAINER) as board,
        Daemon(TRAINER, "--port", board.port, "--flightgear", flightgear.address) as bridge,
    ):
        bridge.wait_for("trainer.magnetos is at OFF and the sim at BOTH")
        started = flightgear.get("/sim/time/elapsed-sec")
        flightgear.wait_for("/sim/time/elapsed-sec", lambda now: now > started + 1)
        assert [flightgear.get(path) for path in (RUNNING, MAGNETOS, BATTERY)] == [True, 3, True]
    flightgear.cold_and_dark()


def test_mistyped_paths_never_reach_the_sim(flightgear, tmp_path):
    file = tmp_path / "typo.toml"
    file.write_text(TRAINER.read_text().replace("master-bat", "master bat"))
    refused = pitlink("run", file, "--flightgear", flightgear.address)
    assert refused.returncode == 1
    assert "typo.toml:9:" in refused.stderr

    file.write_text(TRAINER.read_text().replace("master-bat", "master-batt"))
    with (
        VirtualBoard(file) as board,
        Daemon(file, "--port", board.port, "--flightgear", flightgear.address) as bridge,
    ):
        bridge.wait_for("/controls/switches/master-batt")
        until(lambda: board.read("readout")[0] != "-")
        board.set("battery", True)
        board.set("magnetos", 1)
        flightgear.wait_for(MAGNETOS, 1)
        assert flightgear.node("/controls/switches/master-batt") is None
