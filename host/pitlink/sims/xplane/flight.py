"""What the sim is doing, from datarefs that X-Plane 11 and 12 both have."""

from collections.abc import Mapping
from dataclasses import dataclass

from pitlink.contract.sim import Phase

CLOCK = "sim/time/total_flight_time_sec"
_PAUSED = "sim/time/paused"
_REPLAY = "sim/time/is_in_replay"
_ON_GROUND = "sim/flightmodel/failures/onground_any"
_SPEED = "sim/flightmodel/position/groundspeed"
_ENGINES = [f"sim/flightmodel/engine/ENGN_running[{engine}]" for engine in range(8)]
_TYPE = [f"sim/aircraft/view/acf_ICAO[{letter}]" for letter in range(4)]
HALTS = (_PAUSED, _REPLAY)
DATAREFS = (CLOCK, *HALTS, _ON_GROUND, _SPEED, *_ENGINES, *_TYPE)

_STILL = 0.5
_REORDERING = 0.5


@dataclass(frozen=True, slots=True)
class Flight:
    phase: Phase
    parked: bool | None
    aircraft: str | None
    clock: float
    why_not_parked: str

    def continues(self, earlier: "Flight") -> bool:
        rewound = Phase.REPLAY in (self.phase, earlier.phase)
        restarted = self.clock < earlier.clock - _REORDERING and not rewound
        return self.aircraft == earlier.aircraft and not restarted


def _why_not_parked(values: Mapping[str, float]) -> str:
    if not values[_ON_GROUND]:
        return "the aircraft is in the air"
    if values[_SPEED] >= _STILL:
        return "the aircraft is moving"
    return "an engine is running" if any(map(values.get, _ENGINES)) else ""


def observe(values: Mapping[str, float]) -> Flight:
    phase = Phase.PAUSED if values.get(_PAUSED) else Phase.RUNNING
    is_known = {_ON_GROUND, _SPEED, _ENGINES[0]} <= values.keys()
    why = _why_not_parked(values) if is_known else ""
    parked = not why if is_known else None
    letters = ""
    for code in (values.get(letter, 0) for letter in _TYPE):
        if not 32 < code < 127:
            break
        letters += chr(int(code))
    phase = Phase.REPLAY if values.get(_REPLAY) else phase
    return Flight(phase, parked, letters or None, values.get(CLOCK, 0), why)
