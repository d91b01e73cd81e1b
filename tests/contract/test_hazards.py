"""Which targets count as hazards."""

import pytest

from pitlink.contract.hazards import hazard_of
from pitlink.sims import dialects

ANY, NONE = "any value is harmless", "no value is known to be harmless"


def target(sim, written):
    dialect = dialects()[sim]
    if isinstance(written, str):
        return dialect.target(written)
    return dialect.verbs[next(iter(written))](**written).target()


@pytest.mark.parametrize(("sim", "written", "safe"), [
    ("flightgear", "/controls/gear/gear-down", 1),
    ("flightgear", "/controls/gear/gear-down-command", 1),
    ("flightgear", "/fdm/jsbsim/gear/gear-cmd-norm", 1),
    ("flightgear", "/controls/gear/gear-up", 0),
    ("flightgear", "/controls/gear/lever", NONE),
    ("flightgear", "/b737/controls/GearHandle", NONE),
    ("flightgear", "/controls/seat/eject/initiate", 0),
    ("flightgear", "/controls/armament/trigger", 0),
    ("flightgear", "/controls/engines/engine[1]/fire-bottle-discharge", 0),
    ("flightgear", "/controls/fire/cargo/fwddisch", 0),
    ("flightgear", "/controls/flight/drag-chute", 0),
    ("flightgear", {"nasal": "controls.gearDown(-1)"}, NONE),
    ("flightgear", {"command": "property-assign", "args": {"property": "/a/jettison"}}, NONE),
    ("flightgear", "/controls/armament/fire-rocket-pods", 0),
    ("flightgear", "/controls/armament/light-guns-trigger", 0),
    ("flightgear", "/controls/armament/bomb-release-lock", 0),
    ("flightgear", "/controls/seat/autoeject", 0),
    ("flightgear", "/controls/gear/brake-parking", ANY),
    ("flightgear", "/controls/gear/tailwheel-lock", ANY),
    ("flightgear", "/controls/lighting/gear-lights", ANY),
    ("flightgear", "/controls/engines/firewall-valve", ANY),
    ("flightgear", "/controls/autobrake/rejected-takeoff", ANY),
    ("flightgear", "/controls/switches/fire-test", ANY),
    ("devicelink", "gear", 1),
    ("devicelink", "gear_crank_up", NONE),
    ("devicelink", "gear_crank_down", ANY),
    *(("devicelink", it, NONE) for it in ("weapon_3", "gunner_trigger", "drop_tanks", "bail_out")),
    ("devicelink", "extinguisher[1]", NONE),
    ("devicelink", "view_gunsight", ANY),
    ("devicelink", "gun_pods", ANY),
    ("xplane", "sim/cockpit2/controls/gear_handle_down", 1),
    ("xplane", "sim/cockpit/switches/gear_handle_status", 1),
    ("xplane", "AirbusFBW/GearLever", NONE),
    ("xplane", {"command": "sim/flight_controls/landing_gear_down"}, ANY),
    ("xplane", {"command": "sim/flight_controls/landing_gear_up"}, NONE),
    ("xplane", {"command": "sim/flight_controls/landing_gear_toggle"}, NONE),
    ("xplane", {"up": "a/landing_gear_up", "down": "a/landing_gear_down"}, NONE),
    ("xplane", {"command": "sim/flight_controls/jettison_payload"}, NONE),
    ("xplane", "sim/cockpit2/switches/parachute_deploy", 0),
    ("xplane", "sim/cockpit2/engine/actuators/fire_extinguisher_on[0]", 0),
    ("xplane", "sim/cockpit2/autopilot/heading_dial_deg_mag_pilot", ANY),
])  # fmt: skip
def test_hazards_are_recognised_in_every_sim(sim, written, safe):
    hazard = hazard_of("a", target(sim, written))
    assert (ANY if not hazard else hazard.safe[0] if hazard.safe else NONE) == safe


def test_the_controls_own_name_counts():
    plain = target("flightgear", "/custom/switch-7")
    assert [bool(hazard_of(name, plain)) for name in ("gear", "eject", "gear_light", "pump")] == [
        True, True, False, False,
    ]  # fmt: skip
