"""Fly a light aircraft by script in a running FlightGear, and write the flight as a table.

python -m tools.record_flight PORT FILE.csv

The tests of force feedback replay it. Start the engine first, and release the parking brake.
"""

import asyncio
import csv
import json
import sys
import time
from pathlib import Path
from urllib.request import Request

from pitlink import sims
from pitlink.contract.actions import Value
from pitlink.contract.sim import Phase, Readings, SimEvent, SimState
from tools.flightgear import HOST, open_url

STEP = 0.1
_STAGE = "/test/stage"
_LONGEST_FLIGHT = 400
_PAUSE_AFTER, _PAUSE_FOR = 30, 20
"""In steps, from the start of the cruise."""
_DECIMALS = {
    "/velocities/equivalent-kt": 1,
    "/velocities/groundspeed-kt": 0,
    "/orientation/alpha-deg": 1,
    "/accelerations/pilot-g": 2,
    "/controls/flight/elevator-trim": 2,
    "/controls/flight/aileron-trim": 2,
    "/gear/gear/wow": 0,
    "/gear/gear[1]/wow": 0,
    "/sim/crashed": 0,
    # The module does not read this. It is JSBSim's own dynamic pressure, to check the module by.
    "/fdm/jsbsim/aero/qbar-psf": 2,
}


def _nasal(port: int, script: str) -> None:
    body = json.dumps({"children": [{"name": "script", "value": script}]}).encode()
    open_url(Request(f"http://{HOST}:{port}/run.cgi?value=nasal", body), timeout=60).close()


async def _fly(port: int) -> list[list[str]]:
    values: dict[str, Value | None] = {}
    phases = [Phase.AWAY]

    def hear(event: SimEvent) -> None:
        if isinstance(event, Readings):
            values.update(event.changed)
        elif isinstance(event, SimState):
            phases.append(event.phase)

    def cell(path: str) -> str:
        value = values.get(path)
        return "" if value is None else f"{round(float(value), _DECIMALS[path]):g}"

    _nasal(port, f'setprop("{_STAGE}", "");')
    client = sims.connect("flightgear", HOST, port)
    client.watch({_STAGE, *_DECIMALS}, set())
    running = asyncio.create_task(client.run(hear))
    while phases[-1] is not Phase.RUNNING:
        await asyncio.sleep(STEP)
    _nasal(port, Path(__file__).with_suffix(".nas").read_text(encoding="utf-8"))
    rows: list[list[str]] = []
    began, cruised = time.monotonic(), 0
    while values.get(_STAGE) != "end":
        await asyncio.sleep(began + STEP * (len(rows) + 1) - time.monotonic())
        stage = str(values.get(_STAGE) or "parked")
        rows.append([stage, phases[-1].name, *map(cell, _DECIMALS)])
        cruised += stage == "cruise"
        if stage == "cruise" and cruised in (_PAUSE_AFTER, _PAUSE_AFTER + _PAUSE_FOR):
            _nasal(port, 'fgcommand("pause");')
    running.cancel()
    await asyncio.wait([running])
    return rows[:-1]


def main() -> None:
    rows = asyncio.run(asyncio.wait_for(_fly(int(sys.argv[1])), _LONGEST_FLIGHT))
    with open(sys.argv[2], "w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["stage", "phase", *_DECIMALS])
        # A cell is left empty where it is the same as the one above, which halves the file.
        for above, row in zip([[""] * len(rows[0]), *rows], rows, strict=False):
            table.writerow([new * (new != old) for old, new in zip(above, row, strict=True)])


if __name__ == "__main__":
    main()
