import pytest

from pitlink.testing import VirtualBoard
from tests.support import BOARDS
from tests.support.daemon import Daemon

PANEL = BOARDS / "c172p-switches.toml"
STACK = BOARDS / "c172p-radios.toml"
RUNNING = "/engines/active-engine/running"
ENGINE = "/controls/engines/current-engine"
SWITCHES = {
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


def dial(stack, knob, window, arrived):
    """Click by click, by what the window shows, as a pilot does."""
    for _ in range(200):
        shown = stack.wait_for(window, lambda text: text[:1].isdigit(), timeout=30)
        if arrived(shown):
            return
        stack.turn(knob, 1)
        stack.wait_for(window, lambda text, shown=shown: text != shown, timeout=30)
        # The digits change one after another, so the pilot looks again a moment later.
        later = stack.now + 50_000
        stack.wait_for(window, lambda _, later=later: stack.now >= later, timeout=30)
    raise AssertionError(f"{window} never arrived")


def tune_and_squawk(stack, sim):
    dial(stack, "com_outer", "com_standby", lambda text: text.startswith("122."))
    dial(stack, "com_inner", "com_standby", lambda text: text.endswith(".350"))
    stack.press("com_swap")
    sim.wait_for("/instrumentation/comm/frequencies/selected-mhz", 122.35)
    stack.set("transponder", 3)
    dial(stack, "squawk_outer", "squawk", lambda text: text.startswith("23"))
    dial(stack, "squawk_inner", "squawk", lambda text: text.endswith("05"))
    sim.wait_for("/instrumentation/transponder/id-code", 2305)


@pytest.mark.flightgear
def test_two_panels_take_the_c172p_from_cold_and_dark_to_engine_radio_and_squawk(flightgear):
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
        VirtualBoard(STACK) as stack,
        Daemon(
            PANEL,
            STACK,
            "--port",
            board.port,
            "--port",
            stack.port,
            "--flightgear",
            flightgear.address,
        ),
    ):
        try:
            flightgear.wait_for("/consumables/fuel/tank[0]/selected", False, timeout=90)  # synced
            board.set("battery", True)
            board.wait_for("oil_pressure", 1.0, timeout=30)
            board.wait_for("low_vacuum", 1.0, timeout=30)
            for name, path in ({"parking_brake": flightgear.parking_brake} | SWITCHES).items():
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
            tune_and_squawk(stack, flightgear)
            assert flightgear.get(RUNNING)
        finally:
            flightgear.set_all({"/controls/flight/flaps": 0, "/controls/flight/elevator-trim": 0})
            board.set("fuel", 2)
    flightgear.set_all(dict.fromkeys(SWITCHES.values(), False))
    flightgear.cold_and_dark()
