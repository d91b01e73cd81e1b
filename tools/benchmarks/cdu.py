"""What mirroring the A320's MCDU costs the main thread of the real FlightGear."""

import asyncio
import statistics

from pitlink import sims
from pitlink.contract.sim import Readings, SimEvent
from pitlink.sims.flightgear.dialect import indication
from tools.airliners import A320, launch_airliner, power_a320
from tools.benchmarks.in_sim import moving
from tools.benchmarks.process import PATIENCE
from tools.benchmarks.report import heading, row
from tools.benchmarks.scale import ms_a_frame
from tools.standins.flightgear.remote import RealSim

_PAIRS = 8
_SECONDS = 2
_MCDU = indication("MCDU1", (24, 14))
_TYPIST = """
var keys = 0;
globals.bench_typist = maketimer(0.25, func {
    if (math.fmod(keys += 1, 12) == 0) mcdu_scratchpad.scratchpads[0].empty();
    else mcdu.button("A", 0);
});
globals.bench_typist.start();
"""


async def _spells(sim: RealSim) -> tuple[list[float], list[float]]:
    """Without the MCDU and with it, by turns. pitlink is connected throughout."""
    client, shown = sims.connect("flightgear", sim.host, sim.port), asyncio.Event()

    def hear(event: SimEvent) -> None:
        if isinstance(event, Readings) and event.changed.get(_MCDU):
            shown.set()

    running, without, mirrored = asyncio.create_task(client.run(hear)), [], []
    for _ in range(_PAIRS):
        client.watch({_MCDU}, set())
        await asyncio.wait_for(shown.wait(), PATIENCE)
        mirrored.append(await asyncio.to_thread(ms_a_frame, sim, _SECONDS))
        client.watch(set(), set())
        shown.clear()
        without.append(await asyncio.to_thread(ms_a_frame, sim, _SECONDS))
    running.cancel()
    await asyncio.wait([running])
    return without, mirrored


def _compare(sim: RealSim, doing: str) -> None:
    without, mirrored = asyncio.run(_spells(sim))
    base, spread = statistics.mean(without), f"{min(without):.1f} to {max(without):.1f}"
    row(f"{doing}: sim's main thread ({spread})", base, "ms/frame")
    row(
        f"{doing}: added by the mirror",
        100 * (statistics.mean(mirrored) / base - 1),
        "%",
        at_most=5,
    )


def measure() -> None:
    heading("The A320's MCDU, on its INIT page")
    with launch_airliner(A320) as sim, moving(sim.running, 0, 0):
        power_a320(sim)
        sim.set("/MCDU/page", "INITA")
        _compare(sim, "at rest")
        sim.nasal(_TYPIST)
        _compare(sim, "4 keys a second")
