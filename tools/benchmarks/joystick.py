"""A joystick's cost in a real `pitlink run`. Its device is virtual, so it lives in that process,
which is this file run as a program."""

import asyncio
import random
import re
import sys
import threading
import time
from pathlib import Path
from typing import Any

from tools.benchmarks import panels
from tools.benchmarks.instant_sim import InstantSim
from tools.benchmarks.process import PATIENCE, Pitlink, absent_sims, pitlink
from tools.benchmarks.report import heading, percentile, row

_DEVICE = "Benchmark Box"
_FILE = f"""\
board = {{ name = "box", chip = "joystick", device = "{_DEVICE}" }}
knob.knob = {{ pins = ["button.0", "button.1"], flightgear.adjust = "{panels.KNOB_PATH}" }}
"""
_IDLE_SECONDS = 10


def _click_on_each_line() -> None:
    """Each line of input is answered with the times of a click: on the device, and in SDL."""
    import sdl2

    from tools.standins.joystick import Stick

    stick, event_times = Stick(_DEVICE, {"axis.0": 9000}), []

    def note(_: object, event: Any) -> int:
        if event.contents.type == sdl2.SDL_JOYBUTTONDOWN:
            event_times.append(time.perf_counter())
        return 1

    sdl2.SDL_AddEventWatch(watch := sdl2.SDL_EventFilter(note), None)
    for _ in sys.stdin:
        stick.send({"button.0": 1})
        clicked_at = time.perf_counter()
        time.sleep(0.01)
        stick.move("button.0", 1, 0)
        print(f"click {clicked_at} {event_times[-1]}", flush=True)
    sdl2.SDL_DelEventWatch(watch, None)


async def _time_clicks(
    bridge: Pitlink, sim: InstantSim, count: int, pause: float
) -> tuple[list[float], list[float]]:
    """Milliseconds to the sim: from SDL's event, and from the device."""
    assert bridge.process.stdin
    from_event, from_device = [], []
    for _ in range(count):
        await asyncio.sleep(pause + random.uniform(0, 0.004))
        before = bridge.said.count("click ")
        bridge.process.stdin.write(b"\n")
        bridge.process.stdin.flush()
        arrived_at = await asyncio.wait_for(sim.adjusted_at.get(), PATIENCE)
        await asyncio.to_thread(bridge.seconds_to, "click ", before + 1)
        clicked_at, event_at = map(float, re.findall(r"click (\S+) (\S+)", bridge.said)[-1])
        from_event.append(1000 * (arrived_at - event_at))
        from_device.append(1000 * (arrived_at - clicked_at))
    return from_event, from_device


async def _measure_clicks(file: Path) -> None:
    sim = InstantSim([panels.KNOB_PATH])
    async with sim.serving():
        with pitlink("run", file, f"--flightgear={sim.address}", module=__name__) as bridge:
            for text in "is live on", ": running":
                await asyncio.to_thread(bridge.seconds_to, text)
            for name, count, pause in ("in use", 300, 0.01), ("after a rest", 15, 2.2):
                from_event, from_device = await _time_clicks(bridge, sim, count, pause)
                row(f"{name}, from SDL's event, median", percentile(from_event, 0.5), "ms")
                slow = percentile(from_event, 0.99)
                row(f"{name}, from SDL's event, 99th percentile", slow, "ms", at_most=3)
                row(f"{name}, from the device, median", percentile(from_device, 0.5), "ms")


def _idle_percent(file: Path, ready: str) -> float:
    with pitlink("run", file, *absent_sims(), module=__name__) as bridge:
        bridge.seconds_to(ready)
        time.sleep(2.5)
        return bridge.percent_of_a_core(_IDLE_SECONDS)


def measure() -> None:
    heading("A joystick's click, until a sim with no frames has it")
    (file := panels.scratch() / "box.toml").write_text(_FILE, encoding="utf-8")
    asyncio.run(_measure_clicks(file))
    with_device = _idle_percent(file, "is live on")
    file.write_text('board = { name = "box", chip = "none" }\n', encoding="utf-8")
    added = with_device - _idle_percent(file, "Looking for")
    row("an idle device, over a bridge that has none", added, "% core", at_most=1)


if __name__ == "__main__":
    from pitlink.cli import main

    sys.argv.append("--web=off")
    threading.Thread(target=_click_on_each_line, daemon=True).start()
    main()
