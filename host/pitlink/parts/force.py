"""A force on a joystick that has motors, which acts only while the sim sends fresh data."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal, Self, get_args

from pydantic import Field

from pitlink.contract.board import NO_DATA, OutputState
from pitlink.parts.base import Chip, Key, Output, OutputKind
from pitlink.parts.gauge import finite
from pitlink.parts.layout import Device, Layout

Effect = Literal["spring", "push", "vibration"]
Axis = Literal["roll", "pitch"]
AXES: tuple[Axis, ...] = get_args(Axis)
"""In the order of a joystick's motors. Positive is to the right, and back towards the pilot."""

CENTRE = "centre"
_EFFECTS: tuple[Effect, ...] = get_args(Effect)
_DIRECTIONS = {"roll": ("left", "right"), "pitch": ("forward", "back")}
_WORD, _MEMORY = struct.Struct(">h"), struct.Struct(">2h")
_OFFSETS = {"": 0, CENTRE: 2}
_FULL, _NO_DATA = 10_000, -0x8000


class Force(Output):
    kind = "force"
    shows = OutputKind.NUMBER
    joystick_only = True

    effect: Effect = Field(
        description="A spring centres the stick, a push moves it one way, and a vibration shakes."
    )
    axis: Axis = Field(description="Roll is left and right. Pitch is forward and back.")
    strongest: float = Field(
        0.4, gt=0, le=1, description="The share of the joystick's full force at a reading of 1."
    )
    frequency: float = Field(20, ge=12, le=100, description="A vibration's shakes a second.")
    invert: bool = Field(False, description="Reverses a push, or the shift of a spring's centre.")

    @property
    def channels(self) -> tuple[str, ...]:
        return ("", CENTRE) if self.effect == "spring" else ("",)

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if "frequency" in self.model_fields_set and self.effect != "vibration":
            yield ("frequency",), f"a {self.effect} has no frequency. Remove it"
        if self.invert and self.effect == "vibration":
            yield ("invert",), "a vibration goes both ways alike. Remove it"

    def claims(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if self.effect == "spring":
            yield ("axis",), f"the {self.axis} spring"

    def direction(self, share: float) -> str:
        """The way in which a push or a centre of this sign moves the stick."""
        return _DIRECTIONS[self.axis][share > 0]

    def _has_direction(self, channel: str) -> bool:
        return channel == CENTRE or self.effect == "push"

    def _share(self, channel: str, state: OutputState) -> float | None:
        """Of the joystick's full force or, for a centre, of its travel to one side."""
        if (reading := finite(state)) is None:
            return None
        lowest = -1.0 if self._has_direction(channel) else 0.0
        return min(1.0, max(lowest, reading)) * (1 if channel == CENTRE else self.strongest)

    def asked(self, states: Mapping[str, OutputState]) -> dict[str, float | None]:
        """Its `strength`, and a spring's `centre`, given the states of its board's outputs."""
        return {
            it or "strength": self._share(it, states.get(self.channel_name(it), NO_DATA))
            for it in self.channels
        }

    def attach(self, layout: Layout) -> None:
        params = (
            _EFFECTS.index(self.effect),
            AXES.index(self.axis),
            round(self.strongest * _FULL),
            round(1000 / self.frequency),
        )
        address = layout.add("force", params, label=self.name, size=_MEMORY.size, leased=True)
        for channel in self.channels:
            layout.painters[self.channel_name(channel)] = partial(
                self._paint, channel, address + _OFFSETS[channel]
            )

    def _paint(self, channel: str, address: int, memory: bytearray, state: OutputState) -> None:
        share = self._share(channel, state)
        scale = -_FULL if self.invert and self._has_direction(channel) else _FULL
        _WORD.pack_into(memory, address, _NO_DATA if share is None else round(share * scale))


@dataclass(frozen=True, slots=True)
class ForceDevice:
    """A force as the side that drives the joystick finds it in a layout."""

    name: str
    effect: Effect
    axis: int
    strongest: float
    period_ms: int
    address: int

    @classmethod
    def of(cls, device: Device) -> Self:
        effect, axis, strongest, period_ms = device.params
        return cls(
            device.label, _EFFECTS[effect], axis, strongest / _FULL, period_ms, device.address
        )

    def read(self, memory: bytes) -> tuple[float | None, float]:
        """Its strength, which is None without data, and its centre."""
        strength, centre = _MEMORY.unpack_from(memory, self.address)
        return (
            None if strength == _NO_DATA else strength / _FULL,
            0.0 if centre == _NO_DATA else centre / _FULL,
        )
