"""A twin jet with X-Plane's own autopilot. Each name, type and unit is from Laminar's DataRefs.txt
and Commands.txt. The lists do not say how modes replace each other, so each is simply on or off."""

from functools import partial

from tools.standins.udp import Address
from tools.standins.xplane.cessna import ENGINE, RADIOS, Cessna
from tools.standins.xplane.model import GEAR

AUTOPILOT = "sim/cockpit2/autopilot/"
LEGS = "sim/flightmodel2/gear/deploy_ratio"
THRUST = ENGINE + "throttle_jet_rev_ratio_all"  # -1 is full reverse
IDENT = "sim/transponder/transponder_ident"

_CAPTURED = 2
# Each command, with the dataref that it turns on and off, and what that reads while it is on.
_MODES = {
    "servos_toggle": ("servos_on", 1),
    "servos2_toggle": ("servos2_on", 1),
    "fdir_toggle": ("flight_director_mode", 1),
    "autothrottle_toggle": ("autothrottle_on", 1),
    "autothrottle_n1epr_toggle": ("autothrottle_enabled", 2),
    "knots_mach_toggle": ("airspeed_is_mach", 1),
    "trkfpa": ("trk_fpa", 1),
    "FMS": ("fms_vnav", 1),
    "heading": ("heading_status", _CAPTURED),
    "gpss": ("gpss_status", _CAPTURED),
    "NAV": ("nav_status", _CAPTURED),
    "approach": ("approach_status", _CAPTURED),
    "altitude_hold": ("altitude_hold_status", _CAPTURED),
    "level_change": ("speed_status", _CAPTURED),
    "vertical_speed": ("vvi_status", _CAPTURED),
    "vertical_speed_pre_sel": ("vvi_status", _CAPTURED),
}
_FRAMES_TO_RETRACT = 30


class Airliner(Cessna):
    def __init__(self) -> None:
        super().__init__(version=12)
        modes = {AUTOPILOT + dataref: 0 for dataref, _ in _MODES.values()}
        self.datarefs |= modes | {
            AUTOPILOT + "airspeed_dial_kts_mach": 250.0,
            AUTOPILOT + "altitude_dial_ft": 5000.0,
            AUTOPILOT + "vvi_dial_fpm": 0.0,
            RADIOS + "nav1_obs_deg_mag_pilot": 10.0,
            RADIOS + "nav2_obs_deg_mag_pilot": 20.0,
            LEGS: [1.0] * 10,
            THRUST: 0.0,
        }
        self.read_only |= {LEGS, *(name for name in modes if name.endswith(("_status", "_on")))}
        for command, (dataref, on) in _MODES.items():
            self.commands[f"sim/autopilot/{command}"] = partial(self._flip, dataref, on)
        self.commands[IDENT] = lambda: None

    def _flip(self, dataref: str, on: int) -> None:
        self.datarefs[AUTOPILOT + dataref] = 0 if self.datarefs[AUTOPILOT + dataref] else on

    def frame(self, now: float) -> list[tuple[Address, bytes]]:
        step = (1 if self.datarefs[GEAR] else -1) / _FRAMES_TO_RETRACT
        self.datarefs[LEGS] = [min(1.0, max(0.0, leg + step)) for leg in self.datarefs[LEGS]]
        return super().frame(now)
