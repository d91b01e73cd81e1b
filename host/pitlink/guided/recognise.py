"""Tells from one move what kind of control made it."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from pitlink.guided.moves import CLICKS, Move, edges_per_click
from pitlink.parts.adc import FULL_SCALE
from pitlink.parts.pins import PinRef
from pitlink.parts.selector import OPEN_SETTLE

# A selector's wiper is between two contacts for less than this, and a hand stops for longer.
_CENTRE_SECONDS = 0.25
_STOP = 0.02  # of the way from an axis's middle to its end


class Recognised(NamedTuple):
    kind: str
    keys: dict[str, Any]
    """None marks a key that this control must not have."""


class UnclearError(Exception):
    """The text says what was seen, and what to do."""


def _one_contact(move: Move, pin: PinRef) -> Recognised:
    first, *_, last = move.values(pin)
    kind = "button" if first == last else "switch"
    return Recognised(kind, {"pin": pin.written, "invert": bool(first) or None})


def _knob(move: Move, a: PinRef, b: PinRef) -> Recognised:
    edges = move.edges(a, b)
    if not (each := edges_per_click(edges)):
        raise UnclearError(
            f"{a} and {b} look like a knob, but {abs(edges)} edges are not {CLICKS} clicks. "
            f"Turn it slowly, exactly {CLICKS} clicks"
        )
    leading, trailing = (a, b) if edges > 0 else (b, a)
    # With two edges a click, the firmware trusts the first pin while the knob rests.
    invert = each == 2 and move.on_edge(a, b) == leading
    pins = [leading.written, trailing.written][:: -1 if invert else 1]
    return Recognised("knob", {"pins": pins, "edges": each, "invert": invert or None})


def _selector(move: Move, pins: list[PinRef]) -> Recognised:
    ends_on = [index for index, pin in enumerate(pins) if move.values(pin)[-1]]
    changes = [it for it in move.changes if it.pin in pins]
    gaps = [after.at - it.at for it, after in pairwise(changes) if after.value and not it.value]
    starts_open = not move.start[pins[0]]
    centre_off = len(pins) == 2 and (starts_open or max(gaps, default=0) > _CENTRE_SECONDS)
    spring = open_position = None
    if centre_off and not ends_on:
        spring = [0, 2] if starts_open else [2]
    elif not centre_off:
        if starts_open or not ends_on:
            open_position = 0 if starts_open else len(pins)
        elif (longest := max(gaps[: len(pins) - 1], default=0)) > OPEN_SETTLE:
            open_position = gaps.index(longest) + 1
        if len(pins) > 2 and ends_on == [len(pins) - 2]:
            spring = [len(pins) - (open_position is None)]
    keys: dict[str, Any] = {"pins": [pin.written for pin in pins]}
    keys |= {"centre_off": centre_off or None, "open_position": open_position, "spring": spring}
    return Recognised("selector", keys | dict.fromkeys(("code", "positions")))


def _lever(move: Move, wiper: PinRef) -> Recognised:
    first, *_, last = move.values(wiper)
    if abs(last - first) < move.span(wiper) / 2:
        raise UnclearError(f"{wiper} looks like a lever. Leave it at its far end")
    return Recognised("lever", {"pin": wiper.written, "invert": last < first or None})


def recognise(move: Move) -> Recognised | None:
    """Returns None if nothing moved. Raises UnclearError."""
    move = replace(move, unsteady=move.unsteady | move.flickering())
    pins = move.contacts()
    if len(pins) == 1:
        for other in sorted(move.unsteady, key=str):
            if move.turns_with(pins[0], other):
                return _knob(move, pins[0], other)
        if move.unsteady and len(move.values(pins[0])) > CLICKS:
            raise UnclearError(f"{pins[0]} changed many times. Turn a knob slowly, and one way")
        return _one_contact(move, pins[0])
    if pins:
        together = any(sum(state[pin] for pin in pins) > 1 for state in move.states())
        repeats = [len(move.values(pin)) > 2 for pin in pins]
        if together and len(pins) == 2 and any(repeats):
            return _knob(move, *pins)
        # A shorting selector makes before it breaks, but never comes to rest on two contacts.
        if any(sum(move.values(pin)[end] for pin in pins) > 1 for end in (0, -1)):
            listed = ", ".join(map(str, pins))
            raise UnclearError(f"{listed} moved together. Move one control, or look for a short")
        return _selector(move, pins)
    return _lever(move, wiper) if (wiper := move.wiper()) else None


def _rocker(move: Move, axis: PinRef) -> Recognised | None:
    """Many button boxes report two push buttons as the two ends of one axis, with nothing between
    those and its middle."""
    halves = [value / FULL_SCALE * 2 for value in move.values(axis)]
    places = [round(it) for it in halves]
    if (places[0], places[-1]) != (1, 1) or any(abs(it - round(it)) > _STOP for it in halves):
        return None
    if 0 not in places:
        return Recognised("button", {"pin": axis.written, "invert": None})
    is_reversed = 2 in places[: places.index(0)]
    levels = [FULL_SCALE, FULL_SCALE // 2, 0] if is_reversed else None
    keys = {"pin": axis.written, "positions": 3, "levels": levels, "spring": [0, 2]}
    return Recognised("selector", keys | dict.fromkeys(("pins", "centre_off", "open_position")))


def recognise_on_joystick(move: Move) -> Recognised | None:
    # Many levers also work a button at one end of their travel.
    if (wiper := move.wiper()) and move.span(wiper) > FULL_SCALE / 3:
        return _rocker(move, wiper) or _lever(move, wiper)
    pins = move.contacts()
    if any(sum(move.values(pin)) >= CLICKS - 1 for pin in pins):
        if len(pins) != 2:
            listed = " and ".join(map(str, pins))
            raise UnclearError(f"{listed} pulsed. Turn a knob clockwise, and then back")
        return Recognised("knob", {"pins": [pin.written for pin in pins], "invert": None})
    return recognise(move)
