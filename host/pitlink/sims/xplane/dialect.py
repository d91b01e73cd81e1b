"""Datarefs and commands as targets. A target's `detail` lists its commands, if it has any."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from pitlink.contract.actions import Target, Way
from pitlink.contract.sim import Dialect, Verb
from pitlink.sims.xplane import names

DEFAULT_PORT = 49000
_SETTLE = 0.3
_PATIENCE = 2.0
_FLOAT32_SLACK = 1e-3
_NEVER_BY_ITSELF = re.compile(r"weapon|jettison|eject|parachute|extinguisher|^sim/operation/")
_GEAR_HANDLE = re.compile(r"/(gear_handle_(down|status)|landing_gear_toggle)$")

CommandName = Annotated[str, AfterValidator(names.command)]


def _target(name: str, way: Way, readback: str | None = None, detail: str = "") -> Target:
    is_gear = bool(_GEAR_HANDLE.search(name))
    # Of any other name to do with the gear, it is not known which way is down.
    unsafe = _NEVER_BY_ITSELF.search(name) or ("gear" in name.lower() and not is_gear)
    return Target(
        name,
        frozenset({way}),
        detail,
        readback,
        settle=_SETTLE,
        patience=_PATIENCE,
        tolerance=_FLOAT32_SLACK,
        syncs=way is not Way.HOLD and not unsafe,
        is_gear=is_gear,
        steps_rise=False,
    )


def reading(written: str) -> str:
    return str(names.dataref(written))


def target(written: str) -> Target:
    name = reading(written)
    return _target(name, Way.SET, readback=name)


class _Commands(Verb):
    def caution(self) -> str | None:
        for command in self.target().detail.split():
            if command.startswith("sim/operation/") and "pause" not in command:
                return f"{command} works X-Plane itself, not the aircraft. Be sure that you want it"
        return None


class Tap(_Commands):
    command: CommandName = Field(description="A command, given once.")

    def target(self) -> Target:
        return _target(self.command, Way.PULSE, detail=self.command)


class Held(_Commands):
    hold: CommandName = Field(description="A command, held. Needs X-Plane 12.1.4 or later.")

    def target(self) -> Target:
        return _target(self.hold, Way.HOLD, detail=self.hold)


class Stepped(_Commands):
    up: CommandName = Field(description="The command for a step forwards.")
    down: CommandName = Field(description="The command for a step back.")

    def target(self) -> Target:
        return _target(f"{self.up} and {self.down}", Way.STEP, detail=f"{self.up} {self.down}")


DIALECT = Dialect(
    "xplane",
    "X-Plane",
    DEFAULT_PORT,
    reading,
    target,
    {"command": Tap, "hold": Held, "up": Stepped, "down": Stepped},
    "In X-Plane, allow incoming connections under Settings, Network, and load a flight.",
)
