"""Moves the bench sim's values as a cruising fighter would. It is no flight model."""

import asyncio
import math
import time

from pitlink.contract.values import bounded
from pitlink.sims.bench import Bench

_TICK = 0.1
_GEAR_SECONDS = 4
_WINDMILLING_RPM = 600


async def fly(bench: Bench) -> None:
    """Fly until cancelled. The engine runs while its magnetos are on, and full power boils it."""
    began, legs, rpm, coolant = time.monotonic(), 0.0, float(_WINDMILLING_RPM), 80.0
    while True:
        seconds = time.monotonic() - began
        throttle, pitch = ((bench.number(it) + 1) / 2 for it in ("throttle", "prop_pitch"))
        power = throttle if bench.number("magnetos") else 0
        wanted_rpm = _WINDMILLING_RPM + bool(bench.number("magnetos")) * 400
        rpm += (wanted_rpm + power * (1200 + 800 * pitch) - rpm) * _TICK * 2
        coolant += (80 + 35 * power - coolant) * _TICK / 5
        travel = (1 if bench.number("gear") else -1) * _TICK / _GEAR_SECONDS
        legs = bounded(legs + travel, 0, 1, wrap=False)
        bench.put(
            {
                **{f"gear_{it}_pos": legs for it in ("left", "centre", "right")},
                "engine_rpm[0]": rpm,
                "coolant_temp[0]": coolant,
                "manifold_pressure[0]": 0.4 + power * (0.8 + 0.2 * bench.number("boost")),
                "airspeed_indicated": 220 + rpm / 15 - 60 * legs,
                "altitude": 1500 + 40 * math.sin(seconds / 7),
                "vertical_speed": 40 / 7 * math.cos(seconds / 7),
                "roll": 22 * math.sin(seconds / 5),
                "pitch": 2 + 4 * math.cos(seconds / 7),
                "turn_rate": math.radians(18 / 5) * math.sin(seconds / 5),
                "sideslip": 2 * math.cos(seconds / 5),
                "oil_temp_out[0]": coolant - 5,
                "heading": 90 + 18 * math.cos(seconds / 5),
                "time_of_day": time.time() % 86400 / 3600,
            }
        )
        await asyncio.sleep(_TICK)
