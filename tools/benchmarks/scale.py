"""Up to 16 boards and 1,000 values on the real FlightGear, a tenth changing in every frame."""

import asyncio
import statistics
import time
from typing import NamedTuple

from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.channel import open_channel
from tools.benchmarks import panels
from tools.benchmarks.in_sim import FRAMES, moving
from tools.benchmarks.instant_board import instant_boards, keep_answering
from tools.benchmarks.process import cpu_seconds, pitlink, port_flags
from tools.benchmarks.report import heading, row
from tools.flightgear import Running
from tools.standins.flightgear.remote import RealSim

_SECONDS = 4
_PAIRS = 3
_SETTLE = 4.5  # the packer takes 240 frames to find that a value is quiet


class _Load(NamedTuple):
    sim_ms: float
    percent: float
    megabytes: float
    updates: float


def ms_a_frame(sim: RealSim, seconds: float = _SECONDS) -> float:
    """Of the main thread's CPU time."""
    frames, cpu = sim.get(FRAMES), cpu_seconds(sim.pid, main_thread=True)
    time.sleep(seconds)
    frames = sim.get(FRAMES) - frames
    return float(1000 * (cpu_seconds(sim.pid, main_thread=True) - cpu) / frames)


async def _under_pitlink(sim: RealSim, board_count: int, values: int, settle: float) -> _Load:
    files = panels.write_cockpit(board_count, values)
    with instant_boards(files) as boards:
        flags = [*port_flags(it.port for it in boards), f"--flightgear={sim.address}"]
        with pitlink("run", *files, *flags, "--web=off") as bridge:
            answering = asyncio.create_task(keep_answering(boards))
            await asyncio.to_thread(bridge.seconds_to, "is live on", board_count)
            await asyncio.to_thread(bridge.seconds_to, ": running")
            await asyncio.sleep(settle)
            before, began = [len(it.written_at) for it in boards], time.monotonic()
            sim_ms, percent = await asyncio.gather(
                asyncio.to_thread(ms_a_frame, sim),
                asyncio.to_thread(bridge.percent_of_a_core, _SECONDS),
            )
            answering.cancel()
            fewest = min(len(it.written_at) - was for it, was in zip(boards, before, strict=True))
            return _Load(sim_ms, percent, bridge.megabytes, fewest / (time.monotonic() - began))


async def _under_listeners(sim: RealSim) -> float:
    async with open_channel(sim.host, sim.port) as channel:
        for path in panels.value_paths(1000):
            channel.send(messages.about("addListener", path))
        await channel.echo()
        return await asyncio.to_thread(ms_a_frame, sim, 2)


def measure(running: Running) -> None:
    heading("16 boards, 1,000 values, 100 changing each frame")
    with moving(running, 1000, 100) as sim:
        alone, loads = [ms_a_frame(sim)], []
        for _ in range(_PAIRS):
            loads.append(asyncio.run(_under_pitlink(sim, 16, 1000, _SETTLE)))
            alone.append(ms_a_frame(sim))
        listened = asyncio.run(_under_listeners(sim))
    base, full = statistics.mean(alone), _Load(*map(statistics.mean, zip(*loads, strict=True)))
    row(f"sim's main thread alone ({min(alone):.2f} to {max(alone):.2f})", base, "ms/frame")
    row("sim's main thread, added by plain listeners", 100 * (listened / base - 1), "%")
    row("sim's main thread, added by pitlink", 100 * (full.sim_ms / base - 1), "%", at_most=10)
    row("updates to the slowest board", full.updates, "a second")
    row("bridge's memory", full.megabytes, "MB", at_most=100)
    row("bridge's CPU", full.percent, "% core", at_most=15)
    smaller = []
    for boards, values in (2, 100), (8, 500):
        with moving(running, values, values // 10) as sim:
            smaller.append(asyncio.run(_under_pitlink(sim, boards, values, 0.5)).percent)
        row(f"bridge's CPU with {boards} boards and {values} values", smaller[-1], "% core")
    line = smaller[0] + (smaller[1] - smaller[0]) * (1000 - 100) / (500 - 100)
    row(
        "at 1,000, against the straight line through those two",
        full.percent / line,
        "x",
        at_most=1.2,
    )
