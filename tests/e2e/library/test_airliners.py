"""The library in other people's airliners, with their engines running.

These run when PITLINK_AIRCRAFT names a folder that holds A320-family, 737-800YV and 777, with
their downloads switched off. docs/dev/flightgear.md says how to make one.
"""

import re
from contextlib import contextmanager

import pytest

from tests.e2e.library.flights import (
    PARKED,
    PATIENCE,
    TUNED,
    flying,
    names_that_are_missing,
    tune_radios,
)
from tools.airliners import A320, FOLDER, launch_airliner, power_a320

pytestmark = [
    pytest.mark.flightgear,
    pytest.mark.skipif(not FOLDER, reason="PITLINK_AIRCRAFT does not name a folder of airliners"),
    pytest.mark.timeout(1200),
    pytest.mark.xdist_group("flightgear"),
]

INPUT, OUTPUT = "/it-autoflight/input/", "/it-autoflight/output/"
HEADING, ALTITUDE = "/orientation/heading-magnetic-deg", "/position/altitude-ft"
CLIMB = "/velocities/vertical-speed-fps"
THROTTLES = [f"/controls/engines/engine[{index}]/throttle" for index in (0, 1)]


@contextmanager
def airliner(name, start):
    with launch_airliner(name) as sim:
        start_engines(sim, start)
        yield sim


def start_engines(sim, script):
    sim.nasal(script)
    for engine in ("engine", "engine[1]"):
        sim.wait_for(f"/engines/{engine}/n1", lambda n1: (n1 or 0) > 17, timeout=400)
    sim.set("/controls/gear/brake-parking", True)


def put_in_the_air(sim):
    """There is no scenery to take off from, so the flight model is moved."""
    sim.set_all(
        {
            "/controls/gear/brake-parking": 0,
            "/controls/flight/flaps": 0,
            ALTITUDE: 8000,
            "/orientation/pitch-deg": 3,
            "/velocities/uBody-fps": 450,
            "/velocities/wBody-fps": 24,
        }
    )
    sim.wait_for("/gear/gear[1]/wow", False)
    fly_on(sim, 6)


def fly_on(sim, seconds):
    end = sim.get("/sim/time/elapsed-sec") + seconds
    sim.wait_for("/sim/time/elapsed-sec", lambda now: now > end, timeout=PATIENCE)


def choose_mode(sim, panel, button):
    """A new mode may put the present value in its window, which must be there before a turn."""
    panel.press(button)
    fly_on(sim, 2)


def turns_to(sim, heading):
    sim.wait_for(HEADING, lambda it: abs((it - heading + 180) % 360 - 180) < 4, timeout=180)


def select_heading(panel, detents):
    heading = (panel.number("heading_window") + detents - 1) % 360 + 1
    panel.turn("heading_knob", detents)
    panel.shows(heading_window=lambda it: it.isdigit() and int(it) % 360 == heading % 360)
    return heading


def select(panel, window, detents, step):
    value = panel.number(f"{window}_window") + detents * step
    panel.turn(f"{window}_knob", detents)
    panel.shows(**{f"{window}_window": lambda it: it.lstrip("0") == f"{value:.0f}"})
    return value


def generic_on_the_ground(sim, reverser, flaps):
    with flying("generic", "--flightgear", sim.address, **PARKED) as panel:
        tune_radios(panel, lambda radio, value: sim.wait_for(TUNED[radio], value))
        sim.wait_for("/instrumentation/transponder/inputs/knob-mode", lambda mode: mode in (3, 5))
        select(panel, "altitude", 3, 100)

        panel.shows(gear_nose=1, gear_left=1, gear_right=1, gear_moving=0)
        panel.set("gear_lever", False)
        panel.slide("flaps_lever", 0.5)
        sim.wait_for("/controls/flight/flaps", flaps[0])
        panel.shows(flaps_window=flaps[1], gear_nose=1, gear_moving=0)
        panel.set("gear_lever", True)
        panel.slide("flaps_lever", 0)

        panel.slide("throttle_lever", 0.18)
        sim.wait_for(reverser, bool)
        panel.slide("throttle_lever", 0.1)
        for throttle in THROTTLES:
            sim.wait_for(throttle, lambda it: it == pytest.approx(0.5, abs=0.02))
        panel.slide("throttle_lever", 0.225)
        sim.wait_for(reverser, lambda it: not it)
        panel.slide("throttle_lever", 0.4)
        sim.wait_for(THROTTLES[1], lambda it: it == pytest.approx(0.2, abs=0.02))
        panel.slide("throttle_lever", 0.225)
        sim.wait_for(THROTTLES[1], 0)
        # The gear rightly stayed down on the ground, and the bridge said so.
        return [it for it in panel.complaints() if "gear_lever: not sent" not in it]


def generic_in_the_air(sim):
    with flying("generic", "--flightgear", sim.address, **PARKED) as panel:
        panel.shows(gear_nose=1, autopilot_lower=0)
        put_in_the_air(sim)
        panel.slide("throttle_lever", 0.72)
        panel.press("autopilot_button")
        panel.shows(autopilot_lower=1)
        panel.set("gear_lever", False)
        panel.shows(gear_moving=1, gear_nose=0)
        choose_mode(sim, panel, "heading_pull")
        turns_to(sim, select_heading(panel, 15))
        panel.shows(gear_moving=0, gear_left=0, gear_right=0)
        panel.press("autopilot_button")
        panel.shows(autopilot_lower=0)
        return panel.complaints()


def fly_the_fcu(sim):
    with flying("a320-fcu", "--flightgear", sim.address) as panel:
        panel.shows(ap1_lower=0, mach_upper=1, track_upper=1, fd_lower=1)
        panel.press("ap1_button")
        panel.shows(ap1_lower=1)
        if not sim.get(OUTPUT + "athr"):
            panel.press("athr_button")
        panel.shows(athr_lower=1)

        choose_mode(sim, panel, "speed_pull")
        panel.shows(speed_dot=0)
        sim.wait_for(INPUT + "kts", select(panel, "speed", -5, 1))
        choose_mode(sim, panel, "heading_pull")
        turns_to(sim, select_heading(panel, -15))

        panel.press("vertical_push")
        panel.shows(vertical_window="0")
        sim.wait_for(CLIMB, lambda it: abs(it) < 3, timeout=120)
        panel.set("altitude_coarse", True)
        sim.wait_for("/it-autoflight/config/altitude-dial-mode", bool)
        assert select(panel, "altitude", 8, 1000) > sim.get(ALTITUDE) + 2000
        select(panel, "vertical", 8, 100)
        sim.wait_for(CLIMB, lambda it: abs(it * 60 - 800) < 150, timeout=120)
        panel.press("altitude_pull")
        sim.wait_for(OUTPUT + "vert", 4)
        panel.shows(vertical_window="-----")
        panel.press("vertical_pull")
        panel.number("vertical_window")

        # A managed speed needs a cruising level and a cost index, which a pilot types in the MCDU.
        sim.nasal("fmgc.FMGCInternal.crzSet = 1; fmgc.FMGCInternal.costIndexSet = 1;")
        panel.press("speed_push")
        panel.shows(speed_window="---", speed_dot=1)
        panel.press("speed_pull")
        panel.press("mach_button")
        panel.shows(mach_lower=1, mach_upper=0, speed_window=re.compile(r"0\.\d\d").fullmatch)
        panel.press("track_button")
        panel.shows(track_lower=1, vertical_window=re.compile(r"-?\d\.\d").fullmatch)
        panel.press("ap2_button")
        panel.shows(ap2_lower=1)
        panel.press("ap2_button")
        panel.shows(ap2_lower=0)
        return panel.complaints()


def fly_the_mcp(sim):
    sim.set(INPUT + "spd-kts", 230)  # The window starts at 100, which is too slow to fly.
    with flying("737-mcp", "--flightgear", sim.address) as panel:
        panel.shows(cmd_a_lower=0, spd_upper=0)
        panel.set("fd", True)
        panel.set("at_arm", True)
        panel.press("cmd_a_button")
        panel.shows(cmd_a_lower=1, spd_upper=1, hdg_sel_lower=0, alt_hld_lower=0)
        panel.press("hdg_sel_button")
        panel.press("alt_hld_button")
        panel.shows(hdg_sel_lower=1, alt_hld_lower=1, vertical_window="")
        sim.wait_for(INPUT + "spd-kts", select(panel, "speed", 12, 1))
        panel.press("spd_button")
        panel.shows(spd_lower=1)
        turns_to(sim, select_heading(panel, -15))

        sim.wait_for(INPUT + "alt", select(panel, "altitude", 20, 100))
        choose_mode(sim, panel, "vs_button")
        panel.shows(vs_lower=1, alt_hld_lower=0)
        climb = select(panel, "vertical", 8, 100)
        sim.wait_for(CLIMB, lambda it: abs(it * 60 - climb) < 200, timeout=120)
        panel.press("lvl_chg_button")
        panel.shows(lvl_chg_lower=1, vs_lower=0, vertical_window="")

        for index, window in enumerate(("course", "course2")):
            course = (panel.number(f"{window}_window") + 3) % 360
            panel.turn(f"{window}_knob", 3)
            panel.shows(**{f"{window}_window": f"{course:03.0f}"})
            sim.wait_for(f"/instrumentation/nav[{index}]/radials/selected-deg", course)
        # With no station in range, the aircraft takes the request but does not arm the mode.
        panel.press("vor_loc_button")
        sim.wait_for(INPUT + "lat", 2)
        panel.press("changeover_button")
        panel.shows(speed_window=re.compile(r"0\.\d\d").fullmatch)
        panel.press("disengage_button")
        panel.shows(cmd_a_lower=0)
        return panel.complaints()


def test_the_a320_flies_by_the_generic_panel_and_by_its_fcu(tmp_path):
    with airliner(A320, "acconfig.taxi();") as sim:
        sim.wait_for("/systems/acconfig/autoconfig-running", 0, timeout=120)
        assert generic_on_the_ground(sim, "/systems/fadec/reverse-2/engage", (0.4, "2")) == []
        assert names_that_are_missing(sim, tmp_path) == []
        assert generic_in_the_air(sim) == []
        assert fly_the_fcu(sim) == []


def test_the_737_flies_by_the_generic_panel_and_by_its_mcp(tmp_path):
    with airliner("737-800YV", "boeing737.autostart();") as sim:
        assert generic_on_the_ground(sim, "/systems/engines/reverse-2/engage", (0.5, "10")) == []
        assert names_that_are_missing(sim, tmp_path) == []
        assert generic_in_the_air(sim) == []
        assert fly_the_mcp(sim) == []


def test_the_777_is_worked_by_the_generic_panel(tmp_path):
    with airliner("777-200ER", "controls.autostart();") as sim:
        reverser = "/controls/engines/engine[1]/reverser-act"
        assert generic_on_the_ground(sim, reverser, (0.5, "15")) == []
        assert sim.get("/instrumentation/rmu/unit/selected-mhz") == sim.get(TUNED["com"])
        digits = (sim.get(f"{TUNED['transponder']}-digit{place}") for place in range(4))
        assert int("".join(f"{digit:.0f}" for digit in digits)) == sim.get(TUNED["transponder"])
        assert names_that_are_missing(sim, tmp_path) == []


def type_on(panel, keys):
    for key in keys.split():
        panel.press(f"key_{key}")


def row_shows(panel, number, pattern):
    panel.shows(screen=lambda rows: re.fullmatch(pattern, rows[number]))


def test_the_a320s_mcdu_is_typed_on_and_read_from_its_screen(tmp_path):
    with launch_airliner(A320) as sim, flying("a320-mcdu", "--flightgear", sim.address) as panel:
        panel.shows(screen=[""] * 14)
        power_a320(sim)
        row_shows(panel, 0, " +MCDU MENU")
        type_on(panel, "L1")
        row_shows(panel, 0, " +A320-.*")
        type_on(panel, "init")
        row_shows(panel, 2, "□{10} +□□□□/□□□□")
        type_on(panel, "clr p i t 1 dot")
        row_shows(panel, 13, r"PIT1\.")
        type_on(panel, "clr 7 L3")
        row_shows(panel, 6, "PIT17( .*)?")
        type_on(panel, "k s f o slash k l a x")
        row_shows(panel, 13, "KSFO/KLAX")
        type_on(panel, "R1")
        row_shows(panel, 2, "NONE +KSFO/KLAX")
        panel.board.picture("screen").save(tmp_path / "cdu.png")
        assert panel.complaints() == []


def test_the_777s_cdu_is_typed_on_and_read_from_its_screen():
    with (
        launch_airliner("777-200ER") as sim,
        flying("777-cdu", "--flightgear", sim.address) as panel,
    ):
        panel.shows(screen=[""] * 14)
        sim.nasal("controls.autostart();")
        row_shows(panel, 0, " +IDENT.*")
        type_on(panel, "rte P I T num7")
        row_shows(panel, 13, "PIT7")
        row_shows(panel, 3, ".* FLT NO")
        assert panel.complaints() == []
