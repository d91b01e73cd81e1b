"""Time in the host: a real `pitlink run`, between instant boards and a sim that has no frames."""

import asyncio
import random
import time
from collections.abc import Sequence

from tools.benchmarks import panels
from tools.benchmarks.instant_board import InstantBoard, instant_boards, keep_answering
from tools.benchmarks.instant_sim import InstantSim
from tools.benchmarks.process import PATIENCE, pitlink, port_flags
from tools.benchmarks.report import heading, percentile, quoted, row

_FRAME = 1 / 60
_Times = tuple[list[float], list[float]]


async def _frames(
    sim: InstantSim, boards: Sequence[InstantBoard], paths: Sequence[str], count: int
) -> _Times:
    """Each frame changes the paths, and has one detent. Under load that comes at any moment."""
    inward: list[float] = []
    outward: list[float] = []
    chance = random.Random(0)
    for frame in range(count):
        for board in boards:
            board.written_at.clear()
        began = await sim.change({path: (frame + n) % 97 + 0.25 for n, path in enumerate(paths)})
        # Sleeps are rounded up to a millisecond, so some must be none at all.
        await asyncio.sleep(chance.uniform(-0.001, _FRAME - 0.002) if paths[1:] else _FRAME / 2)
        turned_at = chance.choice(boards).turn(panels.KNOB_PIN)
        inward.append(await asyncio.wait_for(sim.adjusted_at.get(), PATIENCE) - turned_at)
        await asyncio.sleep(began + _FRAME - 0.002 - time.perf_counter())
        async with asyncio.timeout(PATIENCE):
            while True:
                for board in boards:
                    board.answer()
                if all(board.written_at for board in boards):
                    break
                await asyncio.sleep(0.001)
        outward.append(max(board.written_at[-1] for board in boards) - began)
        await asyncio.sleep(began + _FRAME - 0.0005 - time.perf_counter())
    return inward, outward


async def time_frames(boards: int, values: int, changing: int, frames: int) -> _Times:
    """The seconds from board to sim, and from sim to board."""
    files, paths = panels.write_cockpit(boards, values), panels.value_paths(values)
    sim = InstantSim([*paths, panels.KNOB_PATH])
    with instant_boards(files) as ends:
        async with sim.serving():
            flags = [*port_flags(it.port for it in ends), f"--flightgear={sim.address}"]
            with pitlink("run", *files, *flags, "--web=off") as bridge:
                answering = asyncio.create_task(keep_answering(ends))
                await asyncio.to_thread(bridge.seconds_to, "is live on", boards)
                await asyncio.to_thread(bridge.seconds_to, ": running")
                await asyncio.sleep(0.5)
                answering.cancel()
                for board in ends:
                    board.listen()
                return await _frames(sim, ends, paths[:changing], frames)


def measure(frames: int = 500) -> None:
    heading(f"Time in the host, over {frames} frames")
    for load, size, limit in ("lone change", (1, 16, 1), 2), ("under load", (16, 1000, 100), 4):
        times = asyncio.run(time_frames(*size, frames))
        for way, each in zip(("board to sim", "sim to board"), times, strict=True):
            row(f"{load}, {way}, median", 1000 * percentile(each, 0.5), "ms")
            slow = 1000 * percentile(each, 0.99)
            row(f"{load}, {way}, 99th percentile", slow, "ms", at_most=limit)
    quoted("outputs wait for a 50 ms timer")
