"""From a detent to real FlightGear's confirmation, beside flightgear-python and the floor."""

import asyncio
import gc
import re
import statistics
import time
from typing import Any

import psutil
from flightgear_python.fg_if import TelnetConnection  # type: ignore[import-untyped]

from pitlink import sims
from pitlink.bridge.daemon import Bridge
from pitlink.bridge.status import BridgeEvent
from pitlink.contract.actions import Value
from pitlink.contract.board import Turned
from pitlink.contract.sim import Readings
from pitlink.link.hub import Hub
from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.channel import open_channel
from pitlink.testing import VirtualBoard
from tools.benchmarks import panels
from tools.benchmarks.report import heading, percentile, row
from tools.flightgear import HOST, Running

TELNET_FLAG = f"--telnet=socket,bi,60,{HOST},{{}},tcp"
COURSE = "/instrumentation/nav/radials/selected-deg"
SAMPLES = 100
_A, _B = 32, 33

# A hand is not in step with the sim's frames. Each pause starts as a frame answers, so these fall
# evenly over one, which makes a far steadier median than chance would.
_PAUSES = [0.04 + (sample * 37 % SAMPLES) / SAMPLES / 60 for sample in range(SAMPLES)]


def telnet(sim: Running) -> Any:
    """None unless the sim was started with its telnet open."""
    command = " ".join(psutil.Process(sim.process.pid).cmdline())
    if not (found := re.search(TELNET_FLAG.format(r"(\d+)"), command)):
        print("  flightgear-python is left out. It needs --telnet: see docs/dev/performance.md")
        return None
    connection = TelnetConnection(sim.host, int(found[1]))
    connection.connect()
    return connection


async def _through_pitlink(sim: Running) -> tuple[list[float], list[float]]:
    """The times to the confirmation, and to the bridge's having read the board's frame."""
    confirmed: asyncio.Queue[float] = asyncio.Queue()
    arrived: list[float] = []

    def hear(event: BridgeEvent) -> None:
        if isinstance(event, Readings) and COURSE in event.changed and arrived:
            confirmed.put_nowait(time.perf_counter())

    with VirtualBoard(panels.TRAINER) as board:
        board.set("battery", True)  # or the sync would switch it off
        client = sims.connect("flightgear", sim.host, sim.port)
        bridge = Bridge([board.board], [client], Hub([board.board], [board.port]))
        bridge.listeners.append(hear)
        running = asyncio.create_task(bridge.run())
        await asyncio.to_thread(board.wait_for, "readout", lambda it: it[:1].isdigit(), timeout=60)
        bridge.listeners.append(
            lambda it: arrived.append(time.perf_counter()) if isinstance(it, Turned) else None
        )
        starts, ends = [], [time.perf_counter()]
        for pause in _PAUSES:
            # A detent counts at its third edge. The rest are the hand's time, as for the others.
            for pin, closed in (_B, False), (_A, True), (_B, True):
                await asyncio.to_thread(board.waveform, pin, [(closed, 2000)])
            await asyncio.sleep(ends[-1] + pause - time.perf_counter())
            while not confirmed.empty():
                confirmed.get_nowait()
            starts.append(time.perf_counter())
            board.waveform(_A, [(False, 2000)], wait=False)
            ends.append(await asyncio.wait_for(confirmed.get(), 10))
        running.cancel()
        await asyncio.wait([running])
    return (
        [end - start for start, end in zip(starts, ends[1:], strict=True)],
        [end - start for start, end in zip(starts, arrived, strict=True)],
    )


async def _bare_websocket(sim: Running) -> list[float]:
    adjust = messages.command("property-adjust", {"property": COURSE, "step": 1})
    heard: asyncio.Queue[Value | None] = asyncio.Queue()
    times = []
    async with open_channel(sim.host, sim.port) as channel:
        channel.on_value = lambda path, value: heard.put_nowait(value) if path == COURSE else None
        channel.send(messages.about("addListener", COURSE))
        channel.send(messages.about("get", COURSE))
        course = await asyncio.wait_for(heard.get(), 10)
        for pause in _PAUSES:
            await asyncio.sleep(pause)
            started, before = time.perf_counter(), course
            channel.send(adjust)
            async with asyncio.timeout(10):
                while course == before:
                    course = await heard.get()
            times.append(time.perf_counter() - started)
    return times


async def _through_telnet(sim: Running, connection: Any) -> tuple[list[float], list[float]]:
    """The times to its own confirmation, and to a listener on a websocket of its own."""

    def step() -> float:
        connection.set_prop(COURSE, (connection.get_prop(COURSE) + 1) % 360)
        return time.perf_counter()

    heard: asyncio.Queue[float] = asyncio.Queue()
    own, listened = [], []
    async with open_channel(sim.host, sim.port) as channel:
        channel.on_value = lambda path, _: (
            heard.put_nowait(time.perf_counter()) if path == COURSE else None
        )
        channel.send(messages.about("addListener", COURSE))
        await channel.echo()
        for pause in _PAUSES:
            await asyncio.sleep(pause)
            while not heard.empty():
                heard.get_nowait()
            started = time.perf_counter()
            own.append(await asyncio.to_thread(step) - started)
            listened.append(await asyncio.wait_for(heard.get(), 10) - started)
    connection.sock.close()
    return own, listened


def measure(sim: Running) -> None:
    heading(f"Detent to FlightGear's confirmation, median of {SAMPLES}")
    gc.freeze()  # as `pitlink run` does
    times = (*asyncio.run(_through_pitlink(sim)), asyncio.run(_bare_websocket(sim)))
    ours, on_board, floor = (1000 * statistics.median(each) for each in times)
    row("floor: a bare websocket", floor, "ms")
    row("pitlink, from the virtual board's pins", ours, "ms")
    row("  of which board, serial line and bridge", on_board, "ms")
    row("  95th percentile", 1000 * percentile(times[0], 0.95), "ms")
    row("pitlink, over the floor", ours - floor, "ms", at_most=4)
    if connection := telnet(sim):
        peers = asyncio.run(_through_telnet(sim, connection))
        own, listened = (1000 * statistics.median(each) for each in peers)
        row("flightgear-python at 60 Hz, to its own confirmation", own, "ms")
        row("flightgear-python at 60 Hz, to a third listener", listened, "ms")
        row("pitlink, against the first of those", own / ours, "x faster", at_least=2)
        row("pitlink, against the second", listened / ours, "x faster", at_least=2)
