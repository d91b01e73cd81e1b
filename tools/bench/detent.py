"""From a detent to real FlightGear's confirmation, beside flightgear-python and the floor."""

import asyncio
import random
import statistics
import time

from flightgear_python.fg_if import TelnetConnection  # type: ignore[import-untyped]

from pitlink import sims
from pitlink.bridge.daemon import Bridge
from pitlink.bridge.events import BridgeEvent
from pitlink.config.load import load_board
from pitlink.contract.actions import Value
from pitlink.contract.sim import Readings
from pitlink.home import shipped_boards
from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.channel import open_channel
from pitlink.testing import VirtualBoard
from tools.flightgear import Running, free_port, launch

COURSE = "/instrumentation/nav/radials/selected-deg"
SAMPLES = 100


def _pause() -> float:
    """A hand is not in step with the sim's frames."""
    return random.uniform(0.03, 0.03 + 1 / 60)


async def through_pitlink(sim: Running) -> list[float]:
    trainer = load_board(shipped_boards() / "trainer.toml", sims.dialects())
    confirmed: asyncio.Queue[float] = asyncio.Queue()

    def hear(event: BridgeEvent) -> None:
        if isinstance(event, Readings) and COURSE in event.changed:
            confirmed.put_nowait(time.perf_counter())

    with VirtualBoard(trainer) as board:
        bridge = Bridge([trainer], [sims.connect("flightgear", sim.host, sim.port)], [board.port])
        bridge.listeners.append(hear)
        running = asyncio.create_task(bridge.run())
        await asyncio.to_thread(board.wait_for, "readout", lambda it: it[:1].isdigit(), timeout=60)
        times = []
        for _ in range(SAMPLES):
            await asyncio.sleep(_pause())
            while not confirmed.empty():
                confirmed.get_nowait()
            # Timed from before the first of the detent's four edges, which take 1 ms together.
            started = time.perf_counter()
            turning = asyncio.create_task(
                asyncio.to_thread(board.turn, "course", 1, rate=1000, bounce_ms=0)
            )
            times.append(await asyncio.wait_for(confirmed.get(), 10) - started)
            await turning
        running.cancel()
        await asyncio.wait([running])
    return times


async def bare_websocket(sim: Running) -> list[float]:
    adjust = messages.command("property-adjust", {"property": COURSE, "step": 1})
    heard: asyncio.Queue[Value | None] = asyncio.Queue()
    times = []
    async with open_channel(sim.host, sim.port) as channel:
        channel.on_value = lambda path, value: heard.put_nowait(value) if path == COURSE else None
        channel.send(messages.about("addListener", COURSE))
        channel.send(messages.about("get", COURSE))
        course = await asyncio.wait_for(heard.get(), 10)
        for _ in range(SAMPLES):
            await asyncio.sleep(_pause())
            started, before = time.perf_counter(), course
            channel.send(adjust)
            async with asyncio.timeout(10):
                while course == before:
                    course = await heard.get()
            times.append(time.perf_counter() - started)
    return times


def through_telnet(host: str, port: int) -> list[float]:
    connection, times = TelnetConnection(host, port), []
    connection.connect()
    for _ in range(SAMPLES):
        time.sleep(_pause())
        started = time.perf_counter()
        connection.set_prop(COURSE, (connection.get_prop(COURSE) + 1) % 360)
        times.append(time.perf_counter() - started)
    return times


def measure() -> None:
    telnet = free_port()
    with launch(f"--telnet=socket,bi,60,127.0.0.1,{telnet},tcp") as sim:
        time.sleep(10)
        rows = {
            "pitlink, from the virtual board's pins": asyncio.run(through_pitlink(sim)),
            "floor: a bare websocket": asyncio.run(bare_websocket(sim)),
            "flightgear-python, telnet at 60 Hz": through_telnet(sim.host, telnet),
        }
    print(f"Detent to confirmation, median of {SAMPLES}")
    for name, times in rows.items():
        print(f"  {name:42}{statistics.median(times) * 1000:7.1f} ms")
