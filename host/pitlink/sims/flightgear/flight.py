"""What the sim is doing, judged from its properties."""

from collections.abc import Mapping, Set

from pitlink.contract.actions import Value
from pitlink.contract.sim import Phase

# Not the one under /sim/signals, which stays true through a reposition.
INITIALIZED = "/sim/fdm-initialized"
AIRCRAFT = "/sim/aircraft"
VERSION = "/sim/version/flightgear"
_REPLAYING = "/sim/freeze/replay-state"
PAUSED = "/sim/freeze/master"
PHASE_PATHS = frozenset({INITIALIZED, _REPLAYING, PAUSED})

_SPEED = "/velocities/groundspeed-kt"
_HEIGHT = "/position/altitude-agl-ft"
_WHEELS = ["/gear/gear/wow", *(f"/gear/gear[{number}]/wow" for number in range(1, 4))]
_FLIGHT_MODEL = "/sim/flight-model"
_ROTOR = "/rotors/main/rpm"
_ENGINES = ["active-engine", "engine", *(f"engine[{number}]" for number in range(1, 8))]
_SIGNS_OF_LIFE = {
    f"/engines/{engine}/running": (
        f"/engines/{engine}/rpm",
        f"/engines/{engine}/fuel-flow-gph",
        f"/engines/{engine}/out-of-fuel",
        f"/controls/engines/{engine}/cutoff",
        f"/controls/engines/{engine}/throttle",
    )
    for engine in _ENGINES
}
_ALWAYS_POLLED = frozenset({AIRCRAFT, VERSION, _SPEED, _HEIGHT, _ROTOR, *_WHEELS, *_SIGNS_OF_LIFE})
POLLED_PATHS = _ALWAYS_POLLED.union([_FLIGHT_MODEL], *_SIGNS_OF_LIFE.values())
"""These are polled, since listeners on speed and height would wake the bridge every frame."""

STILL_KNOTS = 1.0
GROUND_FEET = 10.0
_STOPPED_RPM = 1.0
_NO_FUEL_GPH = 0.5
_IDLE_THROTTLE = 0.05
_IDLE_ROTOR_RPM = 30.0
"""The wind alone turns a free rotor a little."""


def phase_of(values: Mapping[str, Value | None]) -> Phase:
    if not values.get(INITIALIZED):
        return Phase.LOADING
    if values.get(_REPLAYING):
        return Phase.REPLAY
    return Phase.PAUSED if values.get(PAUSED) else Phase.RUNNING


def due_a_poll(values: Mapping[str, Value | None]) -> Set[str]:
    """Each poll costs the sim time, so an engine that says it has stopped is asked nothing more."""
    signs = (paths for running, paths in _SIGNS_OF_LIFE.items() if values.get(running))
    return _ALWAYS_POLLED.union(*signs) & values.keys()


def _exceeds(value: Value | None, limit: float) -> bool:
    return isinstance(value, int | float) and abs(value) > limit


def _is_running(engine: str, values: Mapping[str, Value | None]) -> bool:
    """The YASim flight model cannot stop a jet or a plain thruster, and always calls it running.

    Its aircraft hold a cold engine at idle, where it burns nothing, and keep a speed of their own.
    `cutoff` proves nothing alone, since it stays true in aircraft that do not use it."""
    rpm, flow, is_dry, is_cut_off, throttle = map(values.get, _SIGNS_OF_LIFE[engine])
    if not values.get(engine) or values.get(_FLIGHT_MODEL) != "yasim":
        return bool(values.get(engine))
    # The flow takes some seconds to die away after a flight begins.
    is_above_idle = _exceeds(flow, _NO_FUEL_GPH) and _exceeds(throttle, _IDLE_THROTTLE)
    if is_above_idle or _exceeds(rpm, _STOPPED_RPM):
        return True
    return not (is_dry or is_cut_off or isinstance(rpm, int | float))


def parked(values: Mapping[str, Value | None]) -> tuple[bool | None, str]:
    """Whether the aircraft is parked and, if it is not, why."""
    speed, height = values.get(_SPEED), values.get(_HEIGHT)
    if any(_is_running(engine, values) for engine in _SIGNS_OF_LIFE):
        return False, "an engine is running"
    if _exceeds(values.get(_ROTOR), _IDLE_ROTOR_RPM):
        return False, "the rotor is turning"
    if not isinstance(speed, int | float):
        return None, "the aircraft does not report its ground speed"
    # Some aircraft have no wheels to put weight on.
    low = isinstance(height, int | float) and height < GROUND_FEET
    if not (low or any(values.get(wheel) for wheel in _WHEELS)):
        return False, "the aircraft is in the air"
    return (True, "") if abs(speed) < STILL_KNOTS else (False, "the aircraft is moving")
