"""A needle on a stepper motor."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from pydantic import Field

from pitlink.contract.board import OutputState
from pitlink.parts.base import Chip, Key
from pitlink.parts.circuit import (
    PULL,
    SIGNAL_DIODE,
    Circuit,
    Component,
    Rail,
    Symbol,
    Terminal,
)
from pitlink.parts.gauge import Gauge
from pitlink.parts.layout import Layout
from pitlink.parts.pins import Pin, PinUse, Role

_X27_DEGREES = 315
_MOST_STEPS = 1_000_000
_SEARCH_UNIT = 32
_MOST_SPEED = 12_000
_MOST_ACCELERATION = 60_000
_TELLING_MICROSTEPS = (8, 16, 32, 64, 128, 256)
_MOST_FULL_STEPS = 2000  # in a second
_CLAMP_FROM_GROUND = SIGNAL_DIODE._replace(symbol=Symbol.REVERSED_DIODE)
_A4988_SUPPLY = (
    Terminal("VMOT", Rail.MOTOR),
    *(Terminal(name, Rail.LOGIC) for name in ("VDD", "RESET", "SLEEP")),
    *(Terminal(name, Rail.GROUND) for name in ("ENABLE", "both GNDs")),
)


class _Motor(NamedTuple):
    pins: tuple[str, ...]
    steps_per_turn: int
    speed: int
    acceleration: int
    coils: tuple[int, ...]
    """The pins' levels at each step of a cycle, with the first pin lowest."""


_MOTORS = {
    "x27": _Motor(("1", "2", "3", "4"), 1080, 600, 2000, (9, 1, 7, 6, 14, 8)),
    "28byj-48": _Motor(("IN1", "IN2", "IN3", "IN4"), 2048, 350, 1500, (3, 6, 12, 9)),
    "step-dir": _Motor(("STEP", "DIR"), 200, 400, 1500, ()),
}


class Stepper(Gauge):
    kind = "stepper"

    motor: Literal["x27", "28byj-48", "step-dir"]
    pins: Sequence[Pin] = Field(
        description="An X27's contacts 1 to 4, a ULN2003's IN1 to IN4, or STEP and DIR."
    )
    steps_per_turn: int | None = Field(
        None, ge=8, le=60_000, description="Steps for one turn of the needle, after any gears."
    )
    microsteps: int | None = Field(
        None,
        ge=1,
        le=256,
        description="The steps into which a STEP/DIR driver divides each full step of the motor.",
    )
    speed: int | None = Field(None, ge=10, le=_MOST_SPEED, description="The most steps a second.")
    acceleration: int | None = Field(
        None, ge=100, le=_MOST_ACCELERATION, description="Steps a second, gained each second."
    )
    stop: bool | None = Field(
        None,
        description="The needle has a stop at step 0 to home against. By default only an X27 has, "
        "and only if it has no `sensor` and does not `wrap`.",
    )
    sensor: Pin | None = Field(None, description="Low at step 0. The needle homes on it.")
    sensor_invert: bool = Field(False, description="The sensor is high at step 0.")
    wrap: bool = Field(
        False, description="`range` is one full turn, and the needle takes the short way round."
    )
    per_turn: float | None = Field(
        None, ge=1e-6, description="The reading for each turn of a needle that makes several."
    )

    @property
    def turn(self) -> int:
        return self.steps_per_turn or _MOTORS[self.motor].steps_per_turn * (self.microsteps or 1)

    @property
    def steps_per_full_step(self) -> int:
        """`microsteps`, or else what `steps_per_turn` shows of it. Those steps may as well come
        from gears, and a geared motor would slip if it were driven as if it microstepped. So they
        count only beside a `speed` that no motor reaches in full steps."""
        ratio = self.turn / _MOTORS[self.motor].steps_per_turn
        is_fast = (self.speed or 0) > _MOST_FULL_STEPS
        is_telling = self.motor == "step-dir" and is_fast and ratio in _TELLING_MICROSTEPS
        return self.microsteps or (int(ratio) if is_telling else 1)

    @property
    def has_stop(self) -> bool:
        is_built_in = self.motor == "x27" and not (self.sensor or self.wrap)
        return is_built_in if self.stop is None else self.stop

    @property
    def can_home(self) -> bool:
        """Without homing, a needle starts from where it was parked, and its zero is set by hand."""
        return self.has_stop or self.sensor is not None

    @property
    def degrees(self) -> float:
        if self.per_turn:
            return 360 * (self.range[1] - self.range[0]) / self.per_turn
        return 360 if self.wrap else self.sweep or 270

    @property
    def limits(self) -> tuple[int, int]:
        if self.motor == "x27" and self.has_stop:
            return 0, self.turn * _X27_DEGREES // 360
        if self.per_turn:  # a turn more leaves room for trim
            return 0, min(_MOST_STEPS, math.ceil(self.plain_ends[1]) + self.turn)
        return 0, self.turn

    @property
    def plain_ends(self) -> tuple[float, float]:
        return 0, self.turn * self.degrees / 360

    def on_dial(self, reading: float) -> float:
        low, high = self.range
        return low + (reading - low) % (high - low) if self.wrap else super().on_dial(reading)

    def reachable(self, position: int) -> int:
        return position % self.turn if self.wrap else super().reachable(position)

    def pin_uses(self) -> Iterator[PinUse]:
        for index, pin in enumerate(self.pins):
            yield PinUse(pin, Role.OUTPUT, ("pins", index))
        if self.sensor:
            yield PinUse(self.sensor, Role.CONTACT, ("sensor",), urgent=True)

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        names = _MOTORS[self.motor].pins
        if len(self.pins) != len(names):
            yield ("pins",), f"this motor takes {len(names)} pins. Give {', '.join(names)}"
        if any(pin.chip for pin in self.pins):
            yield ("pins",), "an expander writes too unevenly, so steps would be lost. Use GPIOs"
        if self.microsteps and self.motor != "step-dir":
            yield ("microsteps",), "only a STEP/DIR driver makes microsteps. Remove it"
        shapes = [key for key in ("wrap", "per_turn", "sweep") if getattr(self, key)]
        if len(shapes) > 1:
            yield (shapes[1],), f"`{shapes[0]}` already says how far it turns. Remove one"
        elif self.wrap and self.stop:
            yield ("stop",), "a needle with a stop cannot go round. Remove `stop` or `wrap`"
        elif self.per_turn and self.plain_ends[1] > self.limits[1]:
            remedy = "Narrow `range`, or use a motor with no stop"
            yield ("per_turn",), f"this motor reaches only step {self.limits[1]}. {remedy}"
        else:
            yield from super().faults(chips)

    def attach(self, layout: Layout) -> None:
        motor, microsteps = _MOTORS[self.motor], self.steps_per_full_step
        params = (
            self.speed or min(_MOST_SPEED, motor.speed * microsteps),
            self.acceleration or min(_MOST_ACCELERATION, motor.acceleration * microsteps),
            self.smooth_ms,
            math.ceil(self.limits[1] * 1.05 / _SEARCH_UNIT),
            microsteps,
            self.turn * self.wrap,
            self.reverse,
            1 + self.sensor_invert if self.sensor else 0,
            layout.number(self.sensor) if self.sensor else 0,
            *(pin.number for pin in self.pins),
            *motor.coils,
        )
        driver = "stepper" if self.can_home else "parked_stepper"
        address = layout.add(driver, params, label=self.name, size=4)

        def paint(memory: bytearray, state: OutputState) -> None:
            memory[address + 1 : address + 4] = self.position(state).to_bytes(3)

        layout.painters[self.name] = paint

    def device_index(self, layout: Layout) -> int:
        return [device.label for device in layout.devices].index(self.name)

    def ask_homing(self, layout: Layout, memory: bytearray) -> None:
        """Change the board's output memory so that the needle finds its home again, if it can."""
        if self.can_home:
            address = layout.devices[self.device_index(layout)].address
            memory[address] = memory[address] % 255 + 1

    def connect(self, circuit: Circuit) -> None:
        is_buffered = self.motor == "x27"
        leads = circuit.raised(*self.pins) if is_buffered else list(map(circuit.lead, self.pins))
        terminals = list(map(Terminal, _MOTORS[self.motor].pins, leads))
        motor = Component(self.name, "", terminals, is_motor=True)
        circuit.add(motor)
        if is_buffered:
            motor.what, motor.milliamps = "X27 stepper", 40
            motor.notes.append("One coil lies between contacts 1 and 2, and one between 3 and 4.")
            for lead in leads:
                circuit.bridge(lead, SIGNAL_DIODE, Rail.FIVE, "clamp")
                circuit.bridge(lead, _CLAMP_FROM_GROUND, Rail.GROUND, "clamp")
        elif self.motor == "28byj-48":
            motor.what, motor.milliamps = "28BYJ-48 with a ULN2003 board", 200
            motor.terminals += [Terminal("+", Rail.FIVE), Terminal("-", Rail.GROUND)]
            motor.notes.append("Plug the motor into the board's socket.")
        else:
            motor.what = "stepper with a driver, such as an A4988"
            motor.terminals += _A4988_SUPPLY
            motor.notes.append(
                "One coil goes to 1A and 1B, and the other to 2A and 2B. Fit 100 µF from VMOT to "
                "GND. Another driver may name its pins differently."
            )
            circuit.bridge(leads[0], PULL, Rail.GROUND, "pull-down")
        if self.sensor:
            notes = ["A plain switch needs no VCC."]
            supply = [Terminal("VCC", Rail.LOGIC)]
            sensor = Component(f"{self.name}'s sensor", "home sensor", supply, notes=notes)
            circuit.add_contacts(sensor, {"OUT": self.sensor}, "GND", pulled_up=False)
