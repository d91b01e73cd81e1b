"""Drives one output, and asks what it did. The board cannot see its own lamps and needles."""

import asyncio
from itertools import cycle, islice

from pitlink.contract.board import NO_DATA, OutputState
from pitlink.guided.board_session import BoardSession
from pitlink.guided.findings import Findings
from pitlink.guided.part_pins import chips_behind, pins_of, wires_of
from pitlink.parts.base import Output, OutputKind
from pitlink.parts.dial import Dial
from pitlink.parts.force import CENTRE, Force
from pitlink.parts.gauge import Gauge, Scaled
from pitlink.parts.grid import Grid
from pitlink.parts.instruments import Attitude, Compass
from pitlink.parts.led import Led
from pitlink.parts.screens import Screen
from pitlink.parts.ws2812 import Pixel

_SHAKE_SECONDS = 2
_LEASE_PERIOD = 0.1
_FORCE_SECONDS = 4
_GENTLE_FORCE = 0.25
"""The most that is tried, as a share of a joystick's full force."""
_TRIED_CENTRE = 0.4


def _trials(output: Output) -> list[tuple[OutputState, str]]:
    """Each state to try, and what the output should then do."""
    if isinstance(output, Pixel):
        return [(OutputState(1, color="#ff0000"), "glow red")]
    if isinstance(output, Attitude):
        return [(OutputState(10), "show blue sky above, the nose 10° up and a bank to the right")]
    if isinstance(output, Compass):
        return [(OutputState(90), "show E at the top, under an orange pointer")]
    if isinstance(output, Grid):
        page = (
            "TOP".ljust(output.columns, "=")
            + "\n" * (output.rows - 1)
            + "END".rjust(output.columns, "=")
        )
        words = "TOP in its first corner and END in its last" if output.rows > 1 else "TOP"
        return [(OutputState(page, color="#ff0000"), f"show {words}, in red")]
    if isinstance(output, Scaled):
        low, high = output.range
        if not isinstance(output, Gauge | Dial):
            return [(OutputState(high), "shake")]
        # The middle is avoided, as a needle that turns the wrong way would look right there.
        reading = low + (getattr(output, "per_turn", None) or high - low) / 4
        return [(OutputState(reading), f"go to {reading:g}")]
    if output.shows is OutputKind.TEXT:
        width = getattr(output, "width", 1)
        texts = ["".join(islice(cycle("1234567890"), width))]
        texts += ["8" * width] if output.kind == "digits" else []
        return [(OutputState(text, brightness=0.5), f"show {text}") for text in texts]
    return [(OutputState(1), "light, and it alone")]


def _show(session: BoardSession, output: Output, state: OutputState) -> None:
    for channel in output.channels:
        session.show(output.channel_name(channel), state)


async def _keep_shaking(session: BoardSession, seconds: float = _SHAKE_SECONDS) -> None:
    for _ in range(round(seconds / _LEASE_PERIOD)):
        session.proxy.command(lambda connection: connection.renew_lease())
        await asyncio.sleep(_LEASE_PERIOD)


def _blame(session: BoardSession, output: Output, doing: str, findings: Findings) -> None:
    if isinstance(output, Led):
        findings.dead(output.pin, "lights nothing", "Check the LED's polarity, resistor and wires")
        return
    parts = [output] if pins_of(output) else chips_behind(session.board, [output]).values()
    remedy = f"Check its power, and these wires: {'; '.join(map(wires_of, parts))}"
    if any(isinstance(it, Screen) for it in parts):
        remedy += (
            ". If it shows something else, set `rotation`, `mirror`, `invert` or `swap_colors`"
        )
    elif isinstance(output, Gauge):
        remedy += ". If it moves, but not there, run `pitlink calibrate`"
    elif isinstance(output, Pixel):
        remedy += ". If it is green, change the strip's `order`"
    elif output.shows is OutputKind.TEXT:
        remedy += ". If it is blank, its chip may be missing"
        if output.kind == "digits":
            remedy += ". If its digits are in the opposite order, change `reverse`"
    findings.add("Dead output", f"`{output.name}` does not {doing}. {remedy}")


def _blame_swap(output: Output, other: Output, findings: Findings) -> None:
    own, others = pins_of(output), pins_of(other)
    if len(own) == len(others) == 1:
        findings.stray(others[0], own[0])
    else:
        text = f"`{other.name}` does what `{output.name}` should"
        findings.add("Swapped wires", f"{text}. Exchange their wires, or their places in the file")


async def _check_force(session: BoardSession, force: Force, findings: Findings) -> bool:
    """A joystick can move a hand, so nothing is played until its user has agreed."""
    way = force.direction(1)
    doing = {
        "spring": f"settle a little {way} of the middle, and spring back there",
        "push": f"push {way}",
        "vibration": f"shake {force.direction(-1)} and {way}",
    }[force.effect]
    warning = f"`{force.name}` will make the stick {doing}, gently, for {_FORCE_SECONDS} seconds."
    if await session.console.choose(f"{warning} Hold it lightly. Ready?", "Y/n/s") != "y":
        return False
    try:
        share = _GENTLE_FORCE
        if force.effect == "spring":
            session.show(force.channel_name(CENTRE), OutputState(_TRIED_CENTRE))
            share /= 1 + _TRIED_CENTRE  # It pulls that much harder at its far stop.
        session.show(force.name, OutputState(min(1, share / force.strongest)))
        await _keep_shaking(session, _FORCE_SECONDS)
    finally:
        _show(session, force, NO_DATA)
    answer = await session.console.choose(f"Did the stick {doing}?", "Y/n/s")
    await session.sleep(0)
    if answer == "n":
        remedy = "Check the joystick's own power supply, and close the sim"
        if force.effect != "vibration":
            remedy += ". If it went the opposite way, change `invert`"
        findings.add("Dead output", f"`{force.name}` does not make the stick {doing}. {remedy}")
    return answer != "s"


async def check_output(session: BoardSession, output: Output, findings: Findings) -> bool:
    """Returns False if the output was skipped."""
    if isinstance(output, Force):
        return await _check_force(session, output, findings)
    name, controls = output.name, session.board.controls
    alike = {it.name: it for it in controls.values() if isinstance(it, type(output))}
    offered = "Y/n/s, or the name of another that does" if len(alike) > 1 else "Y/n/s"
    others = {"Yes" if it == name else f"No, {it} does": it for it in alike}
    lease = asyncio.create_task(_keep_shaking(session))
    try:
        for state, doing in _trials(output):
            _show(session, output, state)
            await session.catch_up(0)
            answer = await session.console.choose(f"Does `{name}` {doing}?", offered, others)
            await session.sleep(0)
            if answer == "n":
                _show(session, output, NO_DATA)
                if isinstance(output, Led) and await _is_lit_when_off(session, name):
                    text = f"{findings.describe(output.pin)} is lit when it should be dark"
                    findings.add("Backwards", f"{text}. Change `invert`, or look for a short")
                else:
                    _blame(session, output, doing, findings)
            elif answer not in ("y", "s", name):
                _blame_swap(output, alike[answer], findings)
            if answer not in ("y", name):
                return answer != "s"
    finally:
        lease.cancel()
        _show(session, output, NO_DATA)
    return True


async def _is_lit_when_off(session: BoardSession, name: str) -> bool:
    await session.catch_up(0)
    return await session.console.choose(f"Is `{name}` lit now?", "y/N") == "y"
