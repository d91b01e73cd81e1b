"""Gives the page the layers and the cells that a colour screen is given, for it to draw."""

import asyncio
import base64
import io
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

from pydantic import BaseModel

from pitlink.contract.board import NO_DATA, OutputState
from pitlink.contract.styled import Cell
from pitlink.drawing.art import CLEAR, RADIUS, Label, Layer, Photo, Polygon, Readout, Shape
from pitlink.expressions.templates import plain
from pitlink.parts.dial import Dial
from pitlink.parts.gauge import finite
from pitlink.parts.instruments import Instrument
from pitlink.web.calls import Json, call
from pitlink.web.context import PageContext

_LARGEST_PICTURE = 2160


def _stretched(at: float, low: float, high: float) -> float:
    """What reaches an endless layer's edge goes on as far as can ever be seen."""
    return low - RADIUS if at <= low else high + RADIUS if at >= high else at


def _shape(shape: Shape, layer: Layer) -> Json:
    match shape:
        case Polygon(points, color):
            if layer.is_endless:
                left, top, right, bottom = layer.art.bounds
                points = tuple(
                    (_stretched(x, left, right), _stretched(y, top, bottom)) for x, y in points
                )
            outline = " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
            return {"points": outline, "color": None if color == CLEAR else color}
        case Label():
            return shape._asdict() | {"widest": shape.widest if shape.widest < math.inf else None}
        case Photo():
            return {"photo": True}


def instrument_layers(instrument: Instrument) -> list[Json]:
    return [
        {"bounds": it.bounds, "digits": it.digits}
        if isinstance(it, Readout)
        else {"shapes": [_shape(shape, it) for shape in it.art.shapes], "flag": it.is_flag}
        for it in instrument.layers
    ]


def _pose(layer: Layer | Readout, readings: Mapping[str, float | None]) -> object:
    """A window's text, or a layer's turn and slide, or None while it is hidden."""
    if isinstance(layer, Readout):
        return layer.text(readings[layer.channel])
    if any(readings[it] is None for it in layer.needs) != layer.is_flag:
        return None
    turn = sum(it.by(readings[it.channel] or 0) % 360 for it in layer.turns)
    slide = layer.slide.by(readings[layer.slide.channel] or 0) if layer.slide else 0
    return round(turn % 360, 2), round(slide, 2)


def instrument_state(instrument: Instrument, states: Mapping[str, OutputState]) -> Json:
    """`states` are those of its whole board."""
    readings = {
        it: finite(states.get(instrument.channel_name(it), NO_DATA)) for it in instrument.channels
    }
    known = [f"{name} {plain(it, 5)}".strip() for name, it in readings.items() if it is not None]
    poses = [_pose(it, readings) for it in instrument.layers]
    return {"says": ", ".join(known) or "no data", "poses": poses}


def cells_state(rows: Sequence[Sequence[Cell]]) -> Json:
    lines = ("".join(cell.character for cell in row).strip() for row in rows)
    return {"says": "\n".join(filter(None, lines)) or "dark", "cells": rows}


@lru_cache(maxsize=8)
def _as_address(data: bytes) -> str:
    from PIL import ImageOps

    from pitlink.drawing.render import open_photo

    photo, file = open_photo(data), io.BytesIO()
    side = min(*photo.size, _LARGEST_PICTURE)
    ImageOps.fit(photo, (side, side)).save(file, "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


class _Dial(BaseModel):
    control: str


@call("/picture", keyed=False)
async def _picture(context: PageContext, request: _Dial) -> Json:
    _, dial = context.find(request.control)
    if not (isinstance(dial, Dial) and dial.picture):
        raise ValueError(f"`{dial.name}` has no picture")
    return {"address": await asyncio.to_thread(_as_address, dial.picture.data)}
