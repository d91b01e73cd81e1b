"""Every benchmark, or those named: python -m tools.benchmarks [--telnet] [NAME...]

`--telnet` adds the comparison with flightgear-python. FlightGear's telnet then listens on every
interface with no password, so docs/dev/performance.md shows how to run it cut off from the network.
"""

import importlib
import os
import shutil
import signal
import sys
import tempfile
import time
import traceback
from contextlib import ExitStack
from typing import NamedTuple

from tools import airliners
from tools.flightgear import Running, find_fgfs, free_port, launch
from tools.rv32 import qemu


class Benchmark(NamedTuple):
    module: str
    function: str = "measure"
    needs: str = ""


# Those that need FlightGear come last and share one, so that it loads none of the others.
BENCHMARKS = {
    "host": Benchmark("host", needs="a pty"),
    "edge": Benchmark("firmware", "measure_edge"),
    "counts": Benchmark("board", "measure_counts", needs="RV32"),
    "knobs": Benchmark("board", "measure_knobs", needs="RV32"),
    "motors": Benchmark("board", "measure_motors", needs="RV32"),
    "fullest": Benchmark("board", "measure_fullest", needs="RV32"),
    "start": Benchmark("board", "measure_start", needs="RV32"),
    "screens": Benchmark("screens", needs="RV32"),
    "joystick": Benchmark("joystick"),
    "join": Benchmark("joining"),
    "idle": Benchmark("idle"),
    "virtual": Benchmark("idle", "measure_virtual"),
    "check": Benchmark("commands", "measure_check"),
    "commands": Benchmark("commands"),
    "page": Benchmark("page", needs="Chromium"),
    "build": Benchmark("building", needs="Chromium"),
    "cdu": Benchmark("cdu", needs="PITLINK_AIRCRAFT"),
    "detent": Benchmark("detent", needs="FlightGear"),
    "parked": Benchmark("idle", "measure_with", needs="FlightGear"),
    "prop": Benchmark("commands", "measure_with", needs="FlightGear"),
    "values": Benchmark("values", needs="FlightGear"),
    "scale": Benchmark("scale", needs="FlightGear"),
    "bytes": Benchmark("wire", needs="FlightGear"),
}
_HAS = {
    "": True,
    "a pty": hasattr(os, "openpty"),
    "RV32": qemu.is_installed(),
    "Chromium": shutil.which("chromium"),
    "FlightGear": find_fgfs(),
    "PITLINK_AIRCRAFT": find_fgfs() and airliners.FOLDER,
}


def _stop(number: int, _: object) -> None:
    """Once only, so that a second signal cannot cut the clearing up short."""
    for each in signal.SIGINT, signal.SIGTERM:
        signal.signal(each, signal.SIG_IGN)
    sys.exit(128 + number)


def _start_flightgear(stack: ExitStack, with_telnet: bool) -> Running:
    from tools.benchmarks.detent import TELNET_FLAG
    from tools.benchmarks.flight import switch_on

    print("\nStarting FlightGear", flush=True)
    sim = stack.enter_context(launch(*[TELNET_FLAG.format(free_port())] * with_telnet))
    time.sleep(5)  # the c172p's start-up scripts are still running
    switch_on(sim)
    time.sleep(1)
    return sim


def main(arguments: list[str]) -> None:
    names = [it for it in arguments if it != "--telnet"]
    if unknown := [name for name in names if name not in BENCHMARKS]:
        sys.exit(f"There is no benchmark `{unknown[0]}`. Choose from: {' '.join(BENCHMARKS)}")
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, _stop)
    began, sim, failed = time.monotonic(), None, []
    with ExitStack() as stack:
        os.environ["PITLINK_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        for name, (module, function, needs) in BENCHMARKS.items():
            if names and name not in names:
                continue
            if not _HAS[needs]:
                print(f"\nSkipped `{name}`, which needs {needs}")
                continue
            if needs == "FlightGear":
                sim = sim or _start_flightgear(stack, "--telnet" in arguments)
            try:
                measure = getattr(importlib.import_module(f"tools.benchmarks.{module}"), function)
                measure(sim) if needs == "FlightGear" else measure()
            except Exception:
                traceback.print_exc()
                failed.append(name)
    print(f"\nThat took {time.monotonic() - began:.0f} s")
    if failed:
        sys.exit(f"Could not measure: {' '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
