"""Fifty values that change in every frame of the real FlightGear."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Set

from pitlink import sims
from pitlink.contract.sim import Phase, Readings, SimEvent, SimState
from tools.benchmarks import panels
from tools.benchmarks.detent import telnet
from tools.benchmarks.in_sim import FRAMES, moving
from tools.benchmarks.process import PATIENCE
from tools.benchmarks.report import heading, row
from tools.flightgear import Running

_COUNT = 50
_SECONDS = 5


async def record(
    sim: Running, paths: Set[str], seconds: float, begin: Callable[[], object] = lambda: None
) -> list[tuple[float, Readings]]:
    """What pitlink's client reports once it is live. The first holds every value."""
    client, live = sims.connect("flightgear", sim.host, sim.port), asyncio.Event()
    heard: list[tuple[float, Readings]] = []

    def hear(event: SimEvent) -> None:
        if isinstance(event, Readings):
            heard.append((time.monotonic(), event))
        elif isinstance(event, SimState) and event.phase is Phase.RUNNING:
            live.set()

    client.watch(paths, set())
    running = asyncio.create_task(client.run(hear))
    await asyncio.wait_for(live.wait(), PATIENCE)
    await asyncio.to_thread(begin)
    began = time.monotonic()
    first = {path: value for _, it in heard for path, value in it.changed.items()}
    heard[:] = [(began, Readings(first, began))]
    await asyncio.sleep(seconds)
    running.cancel()
    await asyncio.wait([running])
    return [(at - began, readings) for at, readings in heard if at < began + seconds]


def measure(sim: Running) -> None:
    heading(f"{_COUNT} changing values")
    paths = panels.value_paths(_COUNT)
    with moving(sim, _COUNT, _COUNT):
        heard = asyncio.run(record(sim, {*paths, FRAMES}, _SECONDS))
        if connection := telnet(sim):
            began = time.perf_counter()
            for path in paths:
                connection.get_prop(path)
            peer = 1000 * (time.perf_counter() - began)
            row("flightgear-python, telnet at 60 Hz: all of them every", peer, "ms")
            connection.sock.close()
    numbers = [int(it.changed[FRAMES] or 0) for _, it in heard if FRAMES in it.changed]
    frames = numbers[-1] - numbers[0]
    changes = Counter(path for path, _ in {each for _, it in heard for each in it.changed.items()})
    fewest = min(changes[path] for path in paths) - 1
    row("floor: one of the sim's frames", 1000 * _SECONDS / frames, "ms")
    row("pitlink: all of them every", 1000 * _SECONDS / fewest, "ms")
    row(f"pitlink: frames missed by any value, of {frames}", max(0, frames - fewest), at_most=0)
