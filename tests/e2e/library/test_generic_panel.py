"""Boards of modules alone, in the c172p and in the stand-ins for X-Plane and IL-2."""

import pytest
from pytest import approx

from tests.e2e.library.flights import (
    PARKED,
    PATIENCE,
    TUNED,
    flying,
    names_that_are_missing,
    tune_radios,
)
from tools.standins.devicelink.server import StandIn as Il2
from tools.standins.flightgear.remote import THROTTLES
from tools.standins.xplane import airliner, cessna
from tools.standins.xplane.model import GEAR, HEADING
from tools.standins.xplane.server import StandIn as XPlane
from tools.waiting import until


@pytest.mark.flightgear
def test_the_generic_panel_in_the_c172p(flightgear, tmp_path):
    sim = flightgear
    sim.set_all({"/controls/switches/master-bat": 1, "/controls/switches/master-avionics": 1})
    with flying("generic", "--flightgear", sim.address, **PARKED) as panel:
        tune_radios(panel, lambda radio, value: sim.wait_for(TUNED[radio], value))
        sim.set("/autopilot/settings/heading-bug-deg", 359)
        panel.shows(heading_window="359")
        panel.turn("heading_knob", 2)
        sim.wait_for("/autopilot/settings/heading-bug-deg", 1)
        panel.slide("flaps_lever", 0.6)
        panel.shows(flaps_window="20", gear_nose=1, gear_moving=0)
        panel.slide("throttle_lever", 0.625)
        sim.wait_for(THROTTLES[0], lambda it: it == approx(0.5, abs=0.02))
        panel.slide("throttle_lever", 0)
        sim.wait_for(THROTTLES[0], 0)
        # The later autopilot tests itself for a long time after its power comes on.
        if sim.is_2020:
            altitude = panel.number("altitude_window")
            panel.turn("altitude_knob", -2)
            panel.shows(altitude_window=lambda it: it != f"{altitude:.0f}", autopilot_lower=0)
            panel.press("heading_pull")
            panel.shows(autopilot_lower=1)
            panel.press("autopilot_button")
            panel.shows(autopilot_lower=0)
        assert panel.complaints() == []
    sim.cold_and_dark()
    assert names_that_are_missing(sim, tmp_path) == []


@pytest.fixture
def xplane(monkeypatch):
    monkeypatch.setenv("PITLINK_XPLANE_WEB_PORT", "0")
    model = airliner.Airliner()
    model.datarefs[cessna.ELECTRICAL + "battery_on"][0] = 1
    model.datarefs[cessna.SWITCHES + "avionics_power_on"] = 1
    with XPlane(model) as sim:
        yield sim
    assert model.breaches == []


def holds(sim, name, value):
    until(lambda: sim.model.datarefs[name] == value, PATIENCE, f"{name} to be {value}")


def test_the_generic_panel_in_x_plane(xplane):
    tuned = {
        "com": ("com1_frequency_hz_833", 1000),
        "nav": ("nav1_frequency_hz", 100),
        "transponder": ("transponder_code", 1),
    }

    def is_tuned(radio, value):
        holds(xplane, cessna.RADIOS + tuned[radio][0], round(value * tuned[radio][1]))

    with flying("generic", "--xplane", xplane.address, **PARKED) as panel:
        tune_radios(panel, is_tuned)
        panel.turn("heading_knob", -2)
        panel.turn("altitude_knob", 1)
        for button in ("autopilot_button", "heading_pull", "transponder_ident"):
            panel.press(button)
        panel.shows(heading_window="088", altitude_window="5100", autopilot_lower=1, gear_left=1)
        holds(xplane, HEADING, 88)
        holds(xplane, airliner.AUTOPILOT + "heading_status", 2)
        panel.set("gear_lever", False)
        panel.slide("flaps_lever", 1)
        panel.slide("throttle_lever", 0.1)
        holds(xplane, airliner.THRUST, approx(-0.5, abs=0.02))
        panel.slide("throttle_lever", 1)
        holds(xplane, airliner.THRUST, 1)
        holds(xplane, GEAR, 0)
        panel.shows(flaps_window="100", gear_right=0, gear_moving=0)
        assert xplane.model.ran[airliner.IDENT] == 1
        assert panel.complaints() == []


@pytest.mark.parametrize(
    ("board", "buttons"),
    [
        ("a320-fcu", "ap1 ap2 athr loc appr fd track"),
        ("737-mcp", "n1 spd lvl_chg hdg_sel lnav vnav vor_loc app alt_hld vs cmd_a cmd_b"),
    ],
)
def test_the_autopilot_panels_in_x_plane(xplane, board, buttons):
    with flying(board, "--xplane", xplane.address) as panel:
        panel.shows(speed_window="250")
        for knob in ("speed", "heading", "altitude", "vertical"):
            panel.turn(f"{knob}_knob", -1)
        for button in buttons.split():
            panel.press(f"{button}_button")
        panel.shows(**{f"{button}_lower": 1 for button in buttons.split()})
        panel.shows(speed_window="249", heading_window="089", vertical_window="-100")
        holds(xplane, airliner.AUTOPILOT + "altitude_dial_ft", 4900)


def test_the_generic_panel_in_il2():
    with Il2() as il2, flying("generic", "--devicelink", il2.address, **PARKED) as panel:
        game = il2.game
        panel.shows(gear_nose=1, gear_left=1, gear_right=1, gear_moving=0)
        game.take_off()
        panel.set("gear_lever", False)
        panel.slide("flaps_lever", 1)
        panel.slide("throttle_lever", 1)
        until(lambda: (game.legs, game.engines[0].axes[80]) == (0, 1), PATIENCE)
        panel.shows(gear_nose=0, gear_moving=0, flaps_window="100")
        panel.slide("throttle_lever", 0)
        until(lambda: game.engines[0].axes[80] == -1, PATIENCE)
        assert panel.complaints() == []
