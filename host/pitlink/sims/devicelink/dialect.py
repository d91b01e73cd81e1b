"""IL-2's keys as targets and readings."""

from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pitlink.contract.actions import Target, Way
from pitlink.contract.sim import Dialect, Verb
from pitlink.sims.devicelink.keys import Kind
from pitlink.sims.devicelink.names import MAX_KEY, readable, workable

LONGEST_DELAY = 0.25
"""A request that the game has not run after this many seconds is taken for lost."""
PATIENCE = 6.0
GEAR_PATIENCE = 3.0
"""Short, so that gear-up selected on the ground is forgotten before the take-off roll."""
AXIS_PATIENCE = 2.0
CANOPY_TRAVEL = 8.0
_SETUP = "Add a [DeviceLink] section to IL-2's conf.ini, with port=10000 and host=127.0.0.1."

_WAYS = {
    Kind.AXIS: Way.SET,
    Kind.VECTOR: Way.SET,
    Kind.CHOICE: Way.SET,
    Kind.TOGGLE: Way.TOGGLE,
    Kind.STEP: Way.STEP,
    Kind.HOLD: Way.HOLD,
    Kind.PULSE: Way.PULSE,
}
# The game rounds an axis to 0.008 and prints two decimals. It also ignores a change of less than
# one point of power, or two of pitch.
_ROUNDING = 0.015
_TOLERANCE = {"throttle": _ROUNDING + 1 / 55, "prop_pitch": _ROUNDING + 2 / 50}


def reading(written: str) -> str:
    return str(readable(written))


def _followed(blind: Target, readback: str) -> Target:
    return replace(blind, readback=readback, settle=LONGEST_DELAY, patience=PATIENCE, syncs=True)


def target(written: str) -> Target:
    named = workable(written)
    key = named.key
    blind = Target(str(named), frozenset({_WAYS[key.kind]}), range=key.range, syncs=False)
    if "mod" in key.traits:
        return blind
    if key.kind is Kind.CHOICE:
        # The game takes the nearest choice, and steps finer than that must still add up.
        low, high = key.range or (0, 0)
        half = 0.501 * (high - low) / (len(key.sets) - 1)
        return replace(blind, readback=key.name, settle=LONGEST_DELAY, tolerance=half)
    if named.index is not None:
        # Reading one engine's lever would mean changing the pilot's selection on every poll.
        if key.name == "magnetos":
            return _followed(blind, reading(written))
        if key.kind is Kind.TOGGLE:
            return replace(blind, ways=frozenset({Way.PULSE}), range=None)
        return replace(blind, syncs=key.kind is Kind.AXIS)
    if key.get is None or key.kind is Kind.HOLD:
        return blind
    followed = _followed(blind, key.name)
    if key.kind is Kind.AXIS:
        tolerance = _TOLERANCE.get(key.name, _ROUNDING)
        return replace(followed, patience=AXIS_PATIENCE, tolerance=tolerance)
    if key.name == "canopy":
        return replace(followed, settle=CANOPY_TRAVEL, patience=3 * CANOPY_TRAVEL)
    if key.name == "gear":
        return replace(followed, is_gear=True, patience=GEAR_PATIENCE)
    return followed


class ModKey(Verb):
    """A set key that the table does not know, and how it is worked."""

    key: Annotated[int, Field(ge=1, le=MAX_KEY)]
    works: Literal["pulse", "hold", "set", "toggle"] = "pulse"
    readback: Annotated[int, Field(ge=2, le=MAX_KEY)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.target()
        return self

    def target(self) -> Target:
        key = workable(str(self.key)).key
        if "mod" not in key.traits:
            raise ValueError(f'Key {self.key} is a stock key. Write "{key.name}" in its place.')
        span = (-1.0, 1.0) if self.works == "set" else None
        blind = Target(key.name, frozenset({Way(self.works)}), range=span, syncs=False)
        if self.readback is None:
            if self.works == "toggle":
                raise ValueError("A toggle needs a `readback` key. Without one it is a pulse.")
            return blind
        if self.works in ("pulse", "hold"):
            raise ValueError('`readback` goes with `works = "toggle"` or `works = "set"`.')
        # Nothing is known of what the key does, so it never fires by itself.
        followed = _followed(blind, reading(str(self.readback)))
        return replace(followed, tolerance=_ROUNDING, syncs=False)


DIALECT = Dialect(
    "devicelink",
    "IL-2",
    10000,
    reading,
    target,
    {"key": ModKey},
    _SETUP,
    listener="DeviceLink",
    can_keep_to_loopback=True,
    unit=lambda name: readable(name).key.unit,
    # The time of day is not enough alone, since a mission can hold it still.
    clocks=frozenset({"time_of_day", "altitude", "airspeed_indicated"}),
)
