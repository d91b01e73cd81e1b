"""Chooses each control's widget from its class, so that a new part needs no page code."""

import math
from collections.abc import Mapping
from typing import Any

from pitlink.config.model import Board
from pitlink.contract.actions import Value
from pitlink.contract.board import NO_DATA, OutputState
from pitlink.expressions.templates import plain
from pitlink.parts.base import Control, Input, Motion, Output, OutputKind
from pitlink.parts.digits import DigitChip, Digits, lit_text
from pitlink.parts.force import CENTRE, Force
from pitlink.parts.gauge import Gauge, Scaled, finite
from pitlink.parts.grid import SIZES, Grid
from pitlink.parts.instruments import Instrument
from pitlink.parts.led import Led, lamp_level
from pitlink.parts.lever import Lever
from pitlink.parts.matrix import Matrix
from pitlink.parts.screens import Screen
from pitlink.parts.segments import fourteen_segments, seven_segments
from pitlink.parts.switch import Button, OneContact
from pitlink.parts.text import Text, TextChip
from pitlink.web.instruments import cells_state, instrument_layers, instrument_state

Json = dict[str, Any]

_INPUTS = {Motion.MOMENTARY: "button", Motion.ROTARY: "knob", Motion.SLIDING: "lever"}
_DEGREES_A_LABEL = 26
_METER_BELOW = 100
"""A needle that sweeps fewer degrees is drawn from a low pivot, over an arc that can be read."""
_METER_ARC = 70
_GRID_CELL = 0.8
"""The width of a grid's cell as a share of its height, which is about that of a real CDU."""


def position_names(control: Input) -> list[str]:
    if labels := control.position_labels:
        return list(labels)
    if isinstance(control, OneContact):
        return ["OFF", "ON"]
    return [str(position) for position in range(control.position_count)]


def widget_layout(board: Board, control: Control) -> Json:
    """The widget, and what it needs to be built. It shows `idle` when it loses the bridge."""
    match control:
        case Lever():
            zones = {
                name: span for name, span in (control.zones or {}).items() if span[0] < span[1]
            }
            return {"widget": "lever", "zones": zones}
        case Input():
            is_toggle = control.position_count == 2 or getattr(control, "centre_off", False)
            latching = "toggle" if is_toggle else "selector"
            widget = _INPUTS.get(control.motion, latching)
            rests = {position: control.rest_position(position) for position in control.sprung}
            names, key = position_names(control), _key_place(board, control)
            return {"widget": widget, "positions": names, "rests": rests, "key": key}
        case Digits():
            return {"widget": "digits", "width": control.width, "bars": _bars(board, control)}
        case Instrument():
            idle = instrument_state(control, {})
            return {"widget": "instrument", "layers": instrument_layers(control), "idle": idle}
        case Grid():
            cells = {"columns": control.columns, "rows": control.rows, "sizes": SIZES}
            idle = widget_state(board, control, NO_DATA)
            return {"widget": "cells", **cells, "shape": _GRID_CELL, "idle": idle}
        case Text() if isinstance(board.chips[control.chip], Screen):
            font, idle = control.screen_font, widget_state(board, control, NO_DATA)
            cells = {"columns": control.width, "rows": 1, "sizes": font.sizes}
            return {"widget": "cells", **cells, "shape": font.width / font.height, "idle": idle}
        case Text():
            chip = board.chips[control.chip]
            assert isinstance(chip, TextChip)
            screen = {"name": chip.name, "grid": chip.grid, "glows": chip.has_fonts}
            place = {"row": control.row, "column": control.column, "scale": control.scale}
            return {"widget": "text", "screen": screen, **place}
        case Gauge():
            return {"widget": "dial", **_dial(control)}
        case Scaled():
            return {"widget": "bar"}
        case Output(shows=OutputKind.LEVEL):
            return {"widget": "lamp"}
    return {"widget": "plain"}


def zones_at(control: Input, position: Value | None) -> list[str]:
    if isinstance(control, Lever) and isinstance(position, int | float):
        return sorted(control.zones_at(position))
    return []


def widget_state(board: Board, control: Output, state: OutputState) -> Json:
    """What the widget shows now. `says` is the same in words."""
    says = "no data" if state.value is None else plain(state.value, 5)
    match control:
        case Digits():
            chip = board.chips[control.chip]
            assert isinstance(chip, DigitChip)
            cells = chip.cells(lit_text(state, control.brightness)[0], control.width)
            bars = seven_segments if _bars(board, control) == 7 else fourteen_segments
            return {
                "says": "".join(map("".join, cells)).strip() or "dark",
                "cells": [(bars(character, ""), mark) for character, mark in cells],
            }
        case Grid():
            return cells_state(control.page(state))
        case Text() if isinstance(board.chips[control.chip], Screen):
            return cells_state([control.cells(state)])
        case Text():
            text = control.fit(lit_text(state, control.brightness)[0])
            return {"says": text.strip() or "dark", "text": text}
        case Gauge():
            reading = finite(state)
            parked = control.range[0] if control.park is None else control.park
            shown = control.on_dial(parked if reading is None else reading)
            says = "no data" if reading is None else plain(reading, 3)
            return {"says": says, "angle": round(_angle(control, shown), 1)}
        case Scaled(range=(low, high)):
            share = ((finite(state) or low) - low) / (high - low)
            return {"says": says, "level": min(1, max(0, share))}
        case Output(shows=OutputKind.LEVEL):
            own_color = (
                control.lens if isinstance(control, Led) else getattr(control, "color", None)
            )
            color, level = state.color or own_color, lamp_level(state)
            return {"says": "lit" if level else "dark", "level": level, "color": color}
    return {"says": says}


def force_state(force: Force, states: Mapping[str, OutputState]) -> Json:
    """In words, as shares of the joystick's full force and of its travel."""
    asked = force.asked(states)
    strength, centre = asked["strength"], asked.get(CENTRE)
    if strength is None:
        return {"says": "no force"}
    says = f"{abs(strength):.0%}"
    if force.effect == "push" and says != "0%":
        says += f" {force.direction(strength)}"
    if centre and round(centre * 100):
        says += f", centre {abs(centre):.0%} {force.direction(centre)}"
    return {"says": says}


def _key_place(board: Board, control: Input) -> tuple[str, int, int] | None:
    """The matrix, row and column of a button that is in one."""
    if isinstance(control, Button) and isinstance(
        it := board.chips.get(control.pin.chip or ""), Matrix
    ):
        return it.name, *divmod(control.pin.number, len(it.pins.columns))
    return None


def _bars(board: Board, digits: Digits) -> int:
    return getattr(board.chips[digits.chip], "segments", 7)


def _angle(gauge: Gauge, reading: float) -> float:
    """Clockwise from twelve o'clock."""
    if per_turn := getattr(gauge, "per_turn", None):
        return float(360 * reading / per_turn)
    if gauge.degrees < _METER_BELOW:
        return (gauge.angle(reading) / gauge.degrees - 0.5) * _METER_ARC
    return gauge.angle(reading) - (gauge.degrees / 2 if gauge.degrees < 360 else 0)


def _dial(gauge: Gauge) -> Json:
    per_turn, meter = getattr(gauge, "per_turn", None), gauge.degrees < _METER_BELOW
    low, high = (0, per_turn) if per_turn else gauge.range
    is_round = bool(per_turn) or gauge.degrees == 360
    labels = 5 if meter else min(gauge.degrees, 360) / _DEGREES_A_LABEL
    least = (high - low) / labels
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(size * decade for size in (1, 2, 5, 10) if size * decade >= least)
    step = 30 if (low, high) == (0, 360) else step
    ticks = [
        (round(_angle(gauge, half * step / 2), 1), "" if half % 2 else f"{half * step / 2:g}")
        for half in range(math.ceil(2 * low / step), math.floor(2 * high / step) + 1 - is_round)
    ]
    return {"ticks": ticks, "meter": meter, "round": is_round, "geared": bool(per_turn)}
