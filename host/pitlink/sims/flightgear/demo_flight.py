"""Moves the bench sim's instruments as a Cessna in lazy S-turns would. It is no flight model."""

import asyncio
import math
import time

from pitlink.contract.actions import Value
from pitlink.contract.values import bounded
from pitlink.sims.bench import Bench

_TICK = 0.1
_STALL_KNOTS = 52
_FEET_AN_INCH = 1000
_THROTTLES = [f"/controls/engines/{it}/throttle" for it in ("current-engine", "engine")]
_SETTING = "/instrumentation/altimeter/setting-inhg"
_GEAR_SECONDS = 4
_LEGS = [f"/gear/{leg}/position-norm" for leg in ("gear", "gear[1]", "gear[2]")]
_TANKS = ("tank", "tank[1]")

_AT_START: dict[str, Value] = {
    **{f"/systems/electrical/outputs/{it}": 28 for it in ("comm", "nav", "adf", "transponder")},
    **{f"/consumables/fuel/{it}/level-gal_us": 20 for it in _TANKS},
    "/instrumentation/adf/frequencies/selected-khz": 379,
    "/instrumentation/adf/frequencies/standby-khz": 341,
    "/autopilot/settings/target-speed-kt": 100,
    "/autopilot/settings/target-altitude-ft": 3500,
    "/autopilot/settings/heading-bug-deg": 40,
    _SETTING: 29.92,
}


async def fly(bench: Bench) -> None:
    """Fly until cancelled. The throttle sets the speed, and idle brings stall warnings."""
    read = bench.number
    bench.put(_AT_START)
    began, knots, heading = time.monotonic(), 95.0, 40.0
    while True:
        seconds = time.monotonic() - began
        bank, rise = 22 * math.sin(seconds / 5 + 0.5), math.cos(seconds / 7)
        knots += (62 + 65 * max(map(read, _THROTTLES)) - 14 * rise - knots) * _TICK / 6
        heading += bank / 6 * _TICK
        feet = 3450 + 70 * math.sin(seconds / 7) + (read(_SETTING) - 29.92) * _FEET_AN_INCH
        offset = read("/instrumentation/heading-indicator/offset-deg")
        instruments = {
            "airspeed-indicator/indicated-speed-kt": knots,
            "attitude-indicator/indicated-pitch-deg": 2 + 6 * rise,
            "attitude-indicator/indicated-roll-deg": bank,
            "altimeter/indicated-altitude-ft": feet,
            "turn-indicator/indicated-turn-rate": bank / 18,
            "slip-skid-ball/indicated-slip-skid": 0.4 * math.cos(seconds / 5),
            "heading-indicator/indicated-heading-deg": (heading + offset) % 360,
            "vertical-speed-indicator/indicated-speed-fpm": 600 * rise,
        }
        bench.put({f"/instrumentation/{name}": value for name, value in instruments.items()})
        bench.put(
            {
                "/velocities/airspeed-kt": knots,
                "/sim/alarms/stall-warning": knots < _STALL_KNOTS,
                "/sim/time/utc/day-seconds": int(time.time() % 86400),
            }
        )
        travel = (1 if read("/controls/gear/gear-down") else -1) * _TICK / _GEAR_SECONDS
        legs = bounded(read(_LEGS[0]) + travel, 0, 1, wrap=False)
        bench.put(dict.fromkeys(_LEGS, legs) | _engine(bench))
        await asyncio.sleep(_TICK)


def _engine(bench: Bench) -> dict[str, Value]:
    """It runs as long as it has a spark and fuel, which is enough to put out the warning lamps."""
    has_fuel = any(bench.number(f"/consumables/fuel/{tank}/selected") for tank in _TANKS)
    is_rich = bench.number("/controls/engines/current-engine/mixture") > 0.1
    runs = has_fuel and is_rich and bench.number("/controls/switches/magnetos") > 0
    charges = runs and bench.number("/controls/switches/master-alt")
    power = max(map(bench.number, _THROTTLES))
    return {
        "/engines/engine/rpm": 1000 + 1600 * power if runs else 600,
        "/engines/engine/mp-osi": 12 + 15 * power if runs else 26,
        "/engines/engine/oil-pressure-psi": 70 * runs,
        "/engines/engine/oil-temperature-degf": 170 + 30 * power if runs else 90,
        "/engines/active-engine/oil-pressure-psi": 70 * runs,
        "/systems/vacuum/suction-inhg": 5 * runs,
        "/systems/electrical/volts": 28 if charges else 24,
    }
