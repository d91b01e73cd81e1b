"""Measures levers, resistor ladders and gauges, and saves each as soon as it is done."""

import asyncio
import contextlib
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from pitlink.config.editing.toml_edit import as_toml
from pitlink.config.model import Board
from pitlink.contract.board import NO_DATA, OutputState
from pitlink.guided.board_session import BoardSession
from pitlink.guided.console import Prompt, StoppedError
from pitlink.guided.part_pins import checked_names, chips_behind
from pitlink.parts.adc import FULL_SCALE
from pitlink.parts.base import Control
from pitlink.parts.gauge import Gauge, Raw
from pitlink.parts.lever import Lever
from pitlink.parts.pins import PinRef, Role
from pitlink.parts.selector import Selector
from pitlink.parts.servo import Servo
from pitlink.parts.stepper import Stepper

Keys = dict[str, Any]

_NUDGE = re.compile(r"([+-])(\d{0,7})", re.A)
_BAR = 24
_LONGEST_SHIFT = 30_000


def can_calibrate(control: Control) -> bool:
    return isinstance(control, Lever | Gauge) or (
        isinstance(control, Selector) and bool(control.pin)
    )


def chosen_for_calibration(board: Board, names: Sequence[str], marks: Sequence[float]) -> list[str]:
    """With no names, all that can be calibrated. Raises ValueError."""
    able = [name for name, control in board.controls.items() if can_calibrate(control)]
    if not able:
        raise ValueError(f"{board.path} has no lever, resistor ladder or gauge to calibrate")
    chosen = checked_names(names, able, "lever, ladder or gauge") or able
    for gauge in (it for name in chosen if isinstance(it := board.controls[name], Gauge)):
        low, high = gauge.range
        if not all(low <= reading <= high for reading in marks):
            reach = f"`{gauge.name}` reads from {low:g} to {high:g}"
            raise ValueError(f"{reach}. Keep each mark within that")
    return chosen


@contextlib.contextmanager
def _live_raw(session: BoardSession, pin: PinRef) -> Iterator[None]:
    def reading() -> str:
        raw = session.raw_value(pin)
        bar = "#" * round((raw or 0) / FULL_SCALE * _BAR)
        return f"  {pin} raw {'-' if raw is None else raw:>4} [{bar:<{_BAR}}] "

    showing = asyncio.create_task(session.console.show_live(reading))
    try:
        yield
    finally:
        showing.cancel()


async def _reading_at(session: BoardSession, pin: PinRef, request: str) -> int | None:
    """The reading at which a move ends, or None if it is skipped, never made or erratic."""
    with _live_raw(session, pin):
        move = await session.follow(request)
    return session.values()[pin] if move and move.changes and not move.chatters(pin) else None


async def _start_reading(session: BoardSession, pin: PinRef, request: str) -> int | None:
    with _live_raw(session, pin):
        prompt = Prompt(request, {"Done": "", "Skip": "s"}, ", then press Enter (s to skip).")
        answer = await session.console.ask(prompt, "\n")
        await session.catch_up()
    return None if answer.lower() in ("s", "skip") else session.values()[pin]


async def _measure_analog(
    session: BoardSession, control: Lever | Selector, keys: Keys
) -> str | None:
    """Measure a lever or a ladder into `keys`. Returns what is wrong, if anything."""
    name, pin = control.name, control.pin
    assert pin
    if await session.watch_steady({pin: Role.ANALOG}, chips_behind(session.board, [control])):
        return f"{pin} wanders by itself. Leave it still, and check the wiper's wire"
    if pin not in session.values():
        return f"chip `{pin.chip}` does not answer. Check its power, wires and address"
    session.proxy.command(lambda connection: connection.watch_raw(True))
    places = ["its start", "its far end"]
    if isinstance(control, Selector):
        places = control.places
    if (first := await _start_reading(session, pin, f"Put `{name}` at {places[0]}")) is None:
        return None
    levels = [first]
    for place in places[1:]:
        if (level := await _reading_at(session, pin, f"Move `{name}` to {place}")) is None:
            return f"{pin} gave no new, steady reading. Check its three wires"
        levels.append(level)
    if isinstance(control, Selector):
        keys["levels"] = levels
        return None
    keys |= {"raw_min": min(levels), "raw_max": max(levels), "raw_centre": None}
    keys["invert"] = levels[1] < first or None
    offered = "y/N" if control.raw_centre is None else "Y/n"
    if await session.console.choose("Has it a centre?", offered) == "y":
        keys["raw_centre"] = await _reading_at(session, pin, f"Move `{name}` to its centre")
        if keys["raw_centre"] is None:
            session.say("No centre was measured, so half way between the stops counts.")
    return None


async def _ask_nudge(session: BoardSession, gauge: Gauge, question: str, most: int) -> int | bool:
    """How far to move a needle, or else True if it is on its mark and False to skip the mark."""
    step = 10 if isinstance(gauge, Servo) else 3
    sizes = [size for size in (1, 10, 100, 1000) if size <= most]
    answers = {f"{it:+}": f"{it:+}" for it in [*(-size for size in sizes[::-1]), *sizes]}
    answers |= {"It is on the mark": "", "Skip": "s"}
    while True:
        answer = await session.console.ask(Prompt(f"`{gauge.name}` to {question}", answers, " >"))
        await session.sleep(0)
        if answer.lower() in ("", "s", "skip"):
            return not answer
        if (nudge := _NUDGE.fullmatch(answer)) and (size := int(nudge[2] or step)) <= most:
            return size if nudge[1] == "+" else -size
        session.say(f"Type + or -, or a step such as +{most}, which is the largest.")


async def _point_at(session: BoardSession, gauge: Gauge, mark: float, position: int) -> int | None:
    low, high = gauge.limits
    # A slip of the finger must not throw a needle against its stop.
    most = max(1, min(high - low, 2000) // 10)
    while True:
        session.show(gauge.name, Raw(position))
        nudge = await _ask_nudge(session, gauge, f"{mark:.10g}: at {position}", most)
        if isinstance(nudge, bool):
            return position if nudge else None
        position = gauge.reachable(position + nudge)


async def _set_zero(session: BoardSession, gauge: Stepper) -> None:
    """The zero of a needle that cannot home is kept by its board, and the file does not change."""
    shift, moved = partial(session.proxy.shift_needle, gauge.name), 0
    session.say(f"It has no stop or sensor, so set its zero. A turn is {gauge.turn} steps.")
    session.show(gauge.name, OutputState(gauge.range[0]))
    try:
        while True:
            question = f"{gauge.range[0]:.10g}: moved by {moved}"
            nudge = await _ask_nudge(session, gauge, question, _LONGEST_SHIFT)
            if isinstance(nudge, bool):
                break
            if nudge:
                shift(nudge)
                moved += nudge
        if nudge:
            shift(0)
            moved = 0
            await session.catch_up(0)
            session.say(f"The zero of `{gauge.name}` is set.")
    finally:
        # If this was skipped or cut short, the zero goes back to where it was.
        while moved:
            back = max(-_LONGEST_SHIFT, min(_LONGEST_SHIFT, -moved))
            shift(back)
            moved += back
            # The board's next configuration would discard a shift that has not been sent yet.
            with contextlib.suppress(StoppedError):
                await session.catch_up(0)


async def _measure_gauge(
    session: BoardSession, gauge: Gauge, keys: Keys, marks: Sequence[float]
) -> None:
    await session.use(chips_behind(session.board, [gauge]), [gauge])
    session.console.explain_keys(
        f"Bring `{gauge.name}` to each mark with +, -, +20 or -20. Enter takes it, and s skips it.",
        f"Nudge the needle of `{gauge.name}` until it points at the reading that is asked for.",
    )
    if isinstance(gauge, Stepper) and gauge.can_home:
        session.say("Let it find its home first.")
    try:
        if isinstance(gauge, Stepper):
            goes_round = gauge.wrap or gauge.per_turn
            if not gauge.can_home:
                await _set_zero(session, gauge)
                if goes_round or not (marks or await _wants_dial(session)):
                    return
            elif goes_round:
                await _trim(session, gauge, keys)
                return
        await _measure_dial(session, gauge, keys, marks or [reading for reading, _ in gauge.points])
    finally:
        session.show(gauge.name, NO_DATA)


async def _wants_dial(session: BoardSession) -> bool:
    return await session.console.choose("Measure the marks of its dial?", "y/N") == "y"


async def _trim(session: BoardSession, gauge: Stepper, keys: Keys) -> None:
    """Gears fix the scale of a needle that goes round, so only its zero can be out."""
    start = gauge.position(OutputState(gauge.range[0]))
    if (position := await _point_at(session, gauge, gauge.range[0], start)) is not None:
        keys["trim"] = gauge.reachable(gauge.trim + position - start)


async def _measure_dial(
    session: BoardSession, gauge: Gauge, keys: Keys, marks: Sequence[float]
) -> None:
    pairs = []
    for mark in sorted({*gauge.range, *marks}):
        position = await _point_at(session, gauge, mark, gauge.position(OutputState(mark)))
        if position is not None:
            pairs.append([int(mark) if float(mark).is_integer() else mark, position])
            keys |= {"calibration": pairs, "trim": None}
            keys |= {"reverse": None} if isinstance(gauge, Servo) else {}


async def calibrate_controls(
    session: BoardSession, names: Sequence[str], marks: Sequence[float]
) -> bool:
    """Whether all that was measured was saved."""
    all_saved = True
    for name in names:
        control, keys, fault = session.board.controls[name], Keys(), None
        session.say()
        try:
            if isinstance(control, Gauge):
                await _measure_gauge(session, control, keys, marks)
            elif isinstance(control, Lever | Selector):
                fault = await _measure_analog(session, control, keys)
        except BaseException:
            if keys:
                session.say(f"\nSo far, and not saved:\n{as_toml(control.kind, name, keys)}")
            raise
        if fault:
            session.say(f"`{name}`: {fault}.")
            all_saved = False
        elif keys:
            session.say(as_toml(control.kind, name, keys))
            all_saved &= await session.save(control.kind, name, keys)
        session.say_cautions(name)
    return all_saved
