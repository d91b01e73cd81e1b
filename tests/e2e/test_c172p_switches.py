import pytest

from pitlink.testing import VirtualBoard
from tests.e2e.daemon import BOARDS, Daemon

PANEL = BOARDS / "c172p-switches.toml"
RUNNING = "/engines/active-engine/running"
ENGINE = "/controls/engines/current-engine"
SWITCHES = {
    "parking_brake": "/sim/model/c172p/brake-parking",
    "alternator": "/controls/switches/master-alt",
    "avionics": "/controls/switches/master-avionics",
    "pitot_heat": "/controls/anti-ice/pitot-heat",
    "nav_lights": "/controls/lighting/nav-lights",
    "beacon": "/controls/lighting/beacon",
    "strobes": "/controls/lighting/strobe",
    "taxi_light": "/controls/lighting/taxi-light",
    "landing_light": "/controls/lighting/landing-lights",
    "carb_heat": f"{ENGINE}/carb-heat",
}


def near(wanted):
    return lambda value: abs(value - wanted) < 0.02


@pytest.mark.flightgear
def test_the_panel_takes_the_c172p_from_cold_and_dark_to_a_running_engine(flightgear):
    flightgear.cold_and_dark()
    flightgear.set_all(
        {
            "/controls/flight/elevator-trim": 0,
            "/controls/engines/engine/primer": 0,
            "/consumables/fuel/tank[0]/selected": True,
        }
    )
    with (
        VirtualBoard(PANEL) as board,
        Daemon(PANEL, "--port", board.port, "--flightgear", flightgear.address),
    ):
        try:
            flightgear.wait_for("/consumables/fuel/tank[0]/selected", False, timeout=90)  # synced
            board.set("battery", True)
            board.wait_for("oil_pressure", 1.0, timeout=30)
            board.wait_for("low_vacuum", 1.0, timeout=30)
            for name, path in SWITCHES.items():
                flightgear.wait_for(path, False)
                board.set(name, True)
                flightgear.wait_for(path, True)
            board.wait_for("low_voltage", 1.0, timeout=30)
            board.set("carb_heat", False)
            board.set("flaps", 1)
            flightgear.wait_for("/controls/flight/flaps", near(1 / 3))
            board.turn("trim", 5)
            flightgear.wait_for("/controls/flight/elevator-trim", near(0.05))

            board.set("fuel", 2)
            board.set("mixture", 1.0)
            board.set("throttle", 0.2)
            flightgear.wait_for(f"{ENGINE}/throttle", near(0.2))
            for pulled in (True, False) * 3:
                board.set("primer", pulled)
                flightgear.wait_for("/controls/engines/engine/primer-lever", pulled)
            board.set("key", 3)
            board.set("key", 4)
            flightgear.wait_for(RUNNING, True, timeout=60)
            board.set("key", 3)
            flightgear.wait_for("/controls/switches/starter", False)
            board.wait_for("oil_pressure", 0.0, timeout=30)
            assert flightgear.get(RUNNING)
        finally:
            flightgear.set_all({"/controls/flight/flaps": 0, "/controls/flight/elevator-trim": 0})
            board.set("fuel", 2)
    flightgear.set_all(dict.fromkeys(list(SWITCHES.values())[1:], False))
    flightgear.cold_and_dark()
