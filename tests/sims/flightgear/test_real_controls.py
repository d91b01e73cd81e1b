"""The c172p's cockpit, worked by name."""

import tomllib

import pytest

from pitlink.contract.actions import Hold, Pulse, Set, Step
from pitlink.sims.flightgear.aircraft import AircraftCache
from pitlink.sims.flightgear.c172p import OTHER_NAME
from pitlink.sims.flightgear.offers import offers_for
from pitlink.sims.flightgear.web import Web
from tests.sims.flightgear.pilot import flying, verb
from tools.flightgear import launch
from tools.standins.flightgear.remote import RealSim

pytestmark = pytest.mark.flightgear
COM, NAV = "/instrumentation/comm/frequencies", "/instrumentation/nav/frequencies"
XPDR = "/instrumentation/transponder/inputs"
THROTTLE = "/controls/engines/current-engine/throttle"
STARTER, BATTERY = "/controls/switches/starter", "/controls/switches/master-bat"
POWERED = {
    BATTERY: 1,
    "/controls/switches/master-avionics": 1,
    "/instrumentation/comm/power-btn": 1,
    "/instrumentation/nav/power-btn": 1,
}

# Control, how it is worked (wheel clicks, a lever's value, or None for a click), and a property
# with its value before and after.
EFFECTS = [
    ("kx165-1/COMknobKHZ", 2, f"{COM}/standby-mhz", 119.1, 119.15),
    ("kx165-1/COMknobMHZ", -3, f"{COM}/standby-mhz", 124.1, 121.1),
    ("kx165-1/NAVknobKHZ", 3, f"{NAV}/standby-mhz", 110.9, 110.05),
    ("kx165-1/NAVknobMHZ", 1, f"{NAV}/standby-mhz", 110.5, 111.5),
    ("kx165-2/COMvol", 0.0, "/instrumentation/comm[1]/power-btn", 1, 0),
    ("alt/disk", 5, "/instrumentation/altimeter/setting-inhg", 29.92, 29.97),
    ("hi/Hdg-Knob", -20, "/autopilot/settings/heading-bug-deg", 10, 350),
    ("vor2/disk", 400, "/instrumentation/nav[1]/radials/selected-deg", 0, 40),
    ("kr87/FRQOuter", 2, "/instrumentation/adf/frequencies/standby-khz", 300, 500),
    ("kt76a/Knob100", -1, f"{XPDR}/digit[2]", 0, 7),
    ("kt76a/KnobMode", 2, f"{XPDR}/knob-mode", 1, 5),
    ("kt76a/KnobMode", -1, f"{XPDR}/knob-mode", 2, 5),
    ("magneto-switch/key", 5, "/controls/switches/magnetos", 0, 3),
    ("garmin196/antenne", -1, "/instrumentation/garmin196/antenne-deg", 90, 60),
    ("c172p/TrimWheel", 10, "/controls/flight/elevator-trim", 0, 0.01),
    ("c172p/Mixture", 0.65, "/controls/engines/current-engine/mixture", 0, 0.65),
    ("c172p/Throttle", 1.5, THROTTLE, 0, 1),
    ("c172p/Throttle", 0.35, THROTTLE, 1, 0.35),
    ("c172p/TrimWheel", -0.5, "/controls/flight/elevator-trim", 0, -0.5),
    ("c172p/CabinHeat", -4, "/environment/aircraft-effects/cabin-heat-set", 0, 0.2),
    ("c172p/DomeSwitchRed", 1.0, "/controls/switches/dome-red", 0, 1),
    ("flaps/FlapSwitch", -3, "/controls/flight/flaps", 0, 1),
    ("c172p/BeaconSwitch", None, "/controls/lighting/beacon", 0, 1),
    ("c172p/CarbHeatGroup", None, "/controls/engines/current-engine/carb-heat", 0, 1),
    ("c172p/FuelHotspotLeft", None, "/consumables/fuel/tank[1]/selected", 1, 0),
    ("c172p/FuelHotspotBoth", None, "/consumables/fuel/tank[1]/selected", 0, 1),
    ("c172p/PrimerLever", None, "/controls/engines/engine/primer-lever", 0, 1),
    ("kx165-1/COMxfer", None, f"{COM}/selected-mhz", 121.5, 121.1),
    ("ki266/PowerSwitch", None, "/instrumentation/dme/power-btn", 1, 0),
    ("c172p/MasterSwitch", None, "/controls/switches/master-alt", 1, 0),
    ("c172p/GenSwitch", None, BATTERY, 0, 1),
]


async def test_every_control_can_be_wired_by_the_line_that_is_printed_for_it(flightgear):
    async with Web(flightgear.host, flightgear.port) as web:
        aircraft = await AircraftCache().aircraft(web)
    offers = offers_for(aircraft.controls)
    tables = (tomllib.loads(f"it = {offer.toml}")["it"] for offer in offers)
    targets = {verb(**{key: it[key] for key in it if key != "values"}) for it in tables}
    assert {it.control.name for it in offers} == {it.name for it in aircraft.controls}
    assert (len(aircraft.controls) >= 180, aircraft.faults) == (True, [])
    shifted = [target for target in targets if target.name.endswith("(shift)")]
    assert len(shifted) == (4 if flightgear.is_2020 else 21)
    # A file that was written for one version names the same controls in the other.
    assert [it.name for it in targets if it.name.startswith("c172p[")] == []
    targets |= {verb(control=name) for name in OTHER_NAME}
    async with flying(flightgear, [], targets) as pilot:
        assert (pilot.actual.keys(), pilot.notices) == (targets, [])


async def test_controls_of_all_three_kinds_have_the_right_effect(flightgear):
    assert flightgear.get("/sim/developer-mode") is True
    await work_the_controls(flightgear)


@pytest.mark.xdist_group("flightgear")
@pytest.mark.timeout(600)
async def test_they_do_without_developer_mode_too():
    with launch("--developer=false") as running:
        sim = RealSim(running)
        assert sim.get("/sim/developer-mode") is False
        await work_the_controls(sim)


async def work_the_controls(flightgear):
    flightgear.cold_and_dark()
    logged = flightgear.log.stat().st_size
    flightgear.set_all(POWERED | {"/instrumentation/comm/channel-mode-selector": 0})
    assert len({name for name, *_ in EFFECTS}) >= 25
    starter, bug = verb(control="magneto-switch/click-S"), verb(control="hi/Hdg-Knob", shift=True)
    antenna = verb(control="garmin196/antenne", mouse="middle")
    targets = [starter, bug, antenna, *(verb(control=name) for name, *_ in EFFECTS)]
    async with flying(flightgear, [], targets) as pilot:

        async def check(action, path, before, after):
            flightgear.set(path, before)
            pilot.send(action)
            await pilot.caught_up()
            assert flightgear.get(path) == pytest.approx(after, abs=1e-3), action

        for name, how, *effect in EFFECTS:
            kind = {int: Step, float: Set}.get(type(how))
            await check(
                kind(verb(control=name), how) if kind else Pulse(verb(control=name)), *effect
            )
        clicked = 0.35 + 4 * (0.02 if flightgear.is_2020 else 0.05)
        await check(Step(verb(control="c172p/Throttle"), 4), THROTTLE, 0.35, clicked)
        await check(Step(bug, 2), "/autopilot/settings/heading-bug-deg", 0, 10)
        await check(Pulse(antenna), "/instrumentation/garmin196/antenne-deg", 90, 60)
        await check(Hold(starter, down=True), STARTER, 0, 1)
    flightgear.wait_for(STARTER, 0)
    flightgear.set("/controls/flight/elevator-trim", 0)
    flightgear.cold_and_dark()
    assert b"condition" not in flightgear.log.read_bytes()[logged:].lower()


async def test_conditions_hold_as_they_do_for_the_mouse(flightgear):
    flightgear.cold_and_dark()
    knob, volume = verb(control="kx165-1/NAVknobMHZ"), verb(control="kx165-1/COMvol")
    flightgear.set_all({f"{NAV}/standby-mhz": 110.5, "/instrumentation/comm/volume-selected": 0.1})
    async with flying(flightgear, [], [knob, volume]) as pilot:
        flightgear.set_all(POWERED)
        pilot.send(Step(knob, 1), Step(volume, -1))
        await pilot.caught_up(rounds=2)
        pilot.send(Step(knob, 1))  # the radio is off by now
        await pilot.caught_up()
        assert flightgear.get(f"{NAV}/standby-mhz") == pytest.approx(111.5)
    flightgear.cold_and_dark()
