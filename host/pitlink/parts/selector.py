"""A rotary or three-way switch: a contact for each position, a code, or a resistor ladder."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, Self

from pydantic import Field, model_validator

from pitlink.contract.board import Position
from pitlink.parts.adc import (
    LEAST_GAP,
    SUPPLY_VOLTS,
    Adc,
    Ohms,
    Raw,
    adc_of,
    resistance,
    resistor_remedy,
    top_terminal,
    top_volts,
)
from pitlink.parts.base import Chip, Key
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Lead,
    Passive,
    Rail,
    Symbol,
    Terminal,
    resistor,
)
from pitlink.parts.layout import Layout, Reader
from pitlink.parts.pins import AXES, JOYSTICK, Pin, PinUse, Role
from pitlink.parts.switch import Latching

# On its way, an ON-OFF-ON switch passes its centre, and a coded one passes other codes.
_CONTACT_SETTLE = 0.05
_LADDER_SETTLE = 0.08
OPEN_SETTLE = 0.4
"""No contact is closed between any two positions either, and a slow hand can take a while there."""
_FAR_OPEN_SETTLE = 1.0  # after a contact that is not beside it, a gap is far more likely
_MOST_POSITIONS = 64
_MOST_CODE_PINS = 6
_MOST_EVEN_RUNGS = 8  # with more, the top two are lost in the bend of an ESP32's converter


class Selector(Latching):
    kind = "selector"

    pins: tuple[Pin, ...] = Field(
        (),
        max_length=_MOST_POSITIONS,
        description="One for each position or, with `code`, for each bit from the lowest.",
    )
    centre_off: bool = Field(False, description="ON-OFF-ON: position 1 closes neither of two pins.")
    open_position: int | None = Field(
        None, ge=0, description="The position that has no contact. `pins` lists the others."
    )
    spring: tuple[int, ...] = Field((), description="The positions that it leaves when let go.")
    code: Literal["binary", "gray"] | None = Field(
        None, description="How the closed pins spell its position."
    )
    pin: Pin | None = Field(None, description="The analog pin of a resistor ladder.")
    positions: int | None = Field(
        None,
        ge=2,
        le=_MOST_POSITIONS,
        description="How many it has, if it is coded or a ladder of equal resistors.",
    )
    levels: tuple[Raw, ...] = Field((), description="A ladder's reading in each position.")
    ohms: Ohms = Field(1000, description="Each of a ladder's equal resistors.")
    series_ohms: Ohms | None = Field(
        None, description="A resistor that is fitted between 3.3 V and the top of the ladder."
    )

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        if fault := self._ladder_fault() if self.pin else self._contact_fault():
            raise ValueError(fault)
        if not self.sprung < set(range(self.position_count)):
            raise ValueError(
                f"`spring` lists positions from 0 to {self.position_count - 1}, "
                "and must leave one for the selector to rest in"
            )
        return self

    def _contact_fault(self) -> str | None:
        if len(self.pins) < 2:
            return "a selector needs at least 2 `pins`, or the `pin` of a resistor ladder"
        for key in ("levels", "ohms", "series_ohms"):
            if key in self.model_fields_set and getattr(self, key):
                return f"`{key}` is for a resistor ladder, which has one `pin`. Remove it"
        if self.centre_off and (len(self.pins) != 2 or self.code):
            return "an ON-OFF-ON switch (`centre_off`) has exactly two pins, and no `code`"
        if self.open_position is not None:
            if self.centre_off or self.code:
                return "`open_position` does not go with `centre_off` or `code`. Remove one"
            if self.open_position > len(self.pins):
                return (
                    f"with {len(self.pins)} pins, the positions are 0 to {len(self.pins)}. "
                    "Give `open_position` one of those"
                )
        if self.positions and not self.code:
            return "without `code`, each pin is a position. Remove `positions`"
        if self.code and len(self.pins) > _MOST_CODE_PINS:
            return f"a coded selector has at most {_MOST_CODE_PINS} pins"
        if self.position_count > 1 << len(self.pins):
            return f"{len(self.pins)} pins spell only {1 << len(self.pins)} positions. Add a pin"
        return None

    def _ladder_fault(self) -> str | None:
        if self.pins or self.code or self.centre_off or self.external_pullup:
            return "a ladder (`pin`) takes no `pins`, `code`, `centre_off` or `external_pullup`"
        if self.open_position is not None:
            return "a ladder (`pin`) has a level for every position. Remove `open_position`"
        if not self.levels:
            if self.positions and self.positions <= _MOST_EVEN_RUNGS:
                return None
            return (
                "a resistor ladder needs `levels`, its reading in each position. With equal "
                f"resistors and up to {_MOST_EVEN_RUNGS} positions, `positions` will do"
            )
        if len(self.levels) < 2 or self.positions not in (None, len(self.levels)):
            return "`levels` needs one reading for each position, and at least 2"
        if any(high - low < LEAST_GAP for low, high in pairwise(sorted(self.levels))):
            return f"`levels` must be at least {LEAST_GAP} apart. Choose other resistors"
        return None

    @property
    def _open(self) -> int | None:
        return 1 if self.centre_off else self.open_position

    @property
    def position_count(self) -> int:
        by_pins = 1 << len(self.pins) if self.code else len(self.pins) + (self._open is not None)
        return self.positions or len(self.levels) or by_pins

    @property
    def sprung(self) -> frozenset[int]:
        return frozenset(self.spring)

    @property
    def places(self) -> list[str]:
        """Its positions, as a message names them."""
        return [f"position {it}" for it in self.labels or range(self.position_count)]

    def pin_uses(self) -> Iterator[PinUse]:
        if self.pin:
            yield PinUse(self.pin, Role.ANALOG, ("pin",))
        for index, pin in enumerate(self.pins):
            yield PinUse(pin, Role.CONTACT, ("pins", index), pulled_up=self.external_pullup)

    def cautions(self, mcu: str, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if not self.pin:
            return
        adc, rungs = adc_of(self.pin, mcu, chips), self.position_count - 1
        if self.levels:
            most, top = adc.reading(SUPPLY_VOLTS), max(self.levels)
            # A level that was measured on a chip that reads high is right as it stands.
            if top > most * (1 + adc.spread):
                yield (
                    ("levels",),
                    f"the {adc.title} reads only about {most} at 3.3 V, so the position at {top} "
                    "may never be seen. Lower that level, or run `pitlink calibrate`",
                )
            return
        levels = self._even_levels(adc)
        if all(
            _even_rung(levels, self._even_levels(adc, gain)[position : position + 1]) == position
            for gain in (1 - adc.spread, 1 + adc.spread)
            for position in range(self.position_count)
        ) and all(high - low >= LEAST_GAP for low, high in pairwise(levels)):
            return
        if adc.clips(top_volts(rungs * self.ohms, self.series_ohms)):
            ladder = f"this ladder of {resistance(self.ohms)} resistors"
            text = (
                f"the {adc.title} reads no higher than {adc.top_volts:g} V, so it cannot tell the "
                f"top positions apart. {resistor_remedy(adc, rungs * self.ohms, ladder)}. "
                "For a ladder of other resistors, give `ohms`"
            )
        else:
            text = (
                f"one {adc.title} reads a little differently from the next, so some may misread "
                "positions that are this close. Run `pitlink calibrate` to measure yours"
            )
        yield ("positions",), text

    def attach(self, layout: Layout) -> None:
        if self.pin:
            levels = self.levels or self._even_levels(adc_of(self.pin, layout.mcu, layout.chips))
            rung = partial(_rung if self.levels else _even_rung, levels)
            pin = layout.analog(self.pin, label=self.name, timed=True)
            # A joystick's rocker is an ON-OFF-ON switch, whose short taps must count too.
            is_rocker = pin in AXES and self.position_count == 3 and self.sprung == {0, 2}
            settles = self._joystick_settles() if is_rocker else {}
            layout.readers[self.name] = Reader((pin,), rung, _LADDER_SETTLE, settles)
            if is_rocker:
                layout.rests_at_middle(self.pin)
        else:
            is_rocker = self.centre_off and layout.mcu == JOYSTICK
            layout.readers[self.name] = Reader(
                tuple(layout.contact(pin) for pin in self.pins),
                self._decode if self.code else self._position,
                _CONTACT_SETTLE if self.centre_off or self.code else 0.0,
                self._joystick_settles() if is_rocker else dict(self._open_settles()),
            )

    def _joystick_settles(self) -> dict[tuple[Position | None, Position], float]:
        """A joystick debounces its own contacts, and after a hiccup of the PC a whole tap has one
        time. So an ON-OFF-ON switch waits only at a centre that it may just be passing."""
        return {
            (start, goal): 0.0
            for start in (None, 0, 1, 2)
            for goal in (0, 1, 2)
            if goal != 1 or start in self.sprung
        }

    def _open_settles(self) -> Iterator[tuple[tuple[int | None, int], float]]:
        if (goal := self.open_position) is None:
            return
        yield (None, goal), OPEN_SETTLE
        for start in range(self.position_count):
            if abs(start - goal) > 1:
                settle = _FAR_OPEN_SETTLE
            elif start in self.sprung and start in (0, self.position_count - 1):
                settle = _CONTACT_SETTLE  # it has been let go, and its release must not be late
            else:
                settle = OPEN_SETTLE
            yield (start, goal), settle

    def _even_levels(self, adc: Adc, gain: float = 1.0) -> tuple[int, ...]:
        rungs = self.position_count - 1
        top = gain * top_volts(rungs * self.ohms, self.series_ohms)
        return tuple(adc.reading(top * tap / rungs) for tap in range(rungs + 1))

    def _position(self, closed: Sequence[int]) -> int | None:
        if self._open is not None:
            closed = (*closed[: self._open], not any(closed), *closed[self._open :])
        return closed.index(1) if sum(closed) == 1 else None

    def _decode(self, closed: Sequence[int]) -> int | None:
        position = 0
        for bit in reversed(closed):
            position = position << 1 | (bit ^ position & 1 if self.code == "gray" else bit)
        return position if position < self.position_count else None

    def connect(self, circuit: Circuit) -> None:
        switch = Component(self.name, f"{self.position_count}-position switch", [])
        places = self.places
        switch.notes += [f"It springs back from {places[place]}." for place in self.spring]
        if self.pin:
            self._connect_ladder(circuit, switch, places, circuit.lead(self.pin))
            return
        if self.code:
            switch.what += f", in {self.code} code"
            places = [f"terminal {1 << bit}" for bit in range(len(self.pins))]
        elif self._open is not None:
            switch.notes.append(f"No wire goes to {places.pop(self._open)}.")
        pins = dict(zip(places, self.pins, strict=True))
        circuit.add_contacts(switch, pins, "common", pulled_up=self.external_pullup)

    def _connect_ladder(
        self, circuit: Circuit, switch: Component, places: list[str], pin: Lead
    ) -> None:
        if self.levels:
            places = [place for _, place in sorted(zip(self.levels, places, strict=True))]
        ends = Terminal(places[0], Rail.GROUND), top_terminal(places[-1], self.series_ohms)
        switch.terminals += [Terminal("common", pin), *ends]
        if self.levels:
            switch.notes.append("If you change a resistor, measure its levels again.")
        circuit.add(switch)
        circuit.bridge(pin, Passive(Symbol.CAPACITOR, "100 nF"), Rail.GROUND, f"for {self.name}")
        is_given = not self.levels or "ohms" in self.model_fields_set
        rung = resistor(resistance(self.ohms) if is_given else "chosen")
        for low, high in pairwise(Lead(self.name, place) for place in places):
            circuit.bridge(low, rung, high, "ladder")


def _even_rung(levels: Sequence[int], raw: Sequence[int]) -> int | None:
    """Whatever reads above the top level is the top position, on a chip that reads high. Positions
    that are all past the converter's range read alike, and none of them is guessed at."""
    position = _rung(levels, [min(raw[0], levels[-1])])
    return position if position is not None and levels.count(levels[position]) == 1 else None


def _rung(levels: Sequence[int], raw: Sequence[int]) -> int | None:
    """The middle third between two levels is no position."""
    nearest, second, *_ = sorted(levels, key=lambda level: abs(level - raw[0]))
    return levels.index(nearest) if 3 * abs(raw[0] - nearest) <= abs(second - nearest) else None
