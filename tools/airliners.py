"""Start one of the airliners in the folder that PITLINK_AIRCRAFT names.

docs/dev/flightgear.md says how to make that folder.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.flightgear import launch
from tools.standins.flightgear.remote import RealSim

FOLDER = os.environ.get("PITLINK_AIRCRAFT", "")
A320 = "A320-200-CFM"


def _a320_protectors() -> list[str]:
    """The A320 reads these before it has made them, which stops it in developer mode."""
    files = (it for it in Path(FOLDER, "A320-family").rglob("*") if it.suffix in (".xml", ".nas"))
    pattern = re.compile(rb"controls/OH/protectors/[\w-]+")
    names = {name.decode() for path in files for name in pattern.findall(path.read_bytes())}
    return [f"--prop:bool:/{name}=false" for name in names]


@contextmanager
def launch_airliner(name: str) -> Iterator[RealSim]:
    """It is parked, and its own start-up scripts have run."""
    with launch(
        f"--aircraft={name}",
        f"--fg-aircraft={FOLDER}",
        "--prop:/sim/frame-rate-throttle-hz=20",
        "--prop:/sim/max-simtime-per-frame=0.05",
        "--visibility=1000",
        # 2024.1 comes with no scenery, and an aircraft would float in the sea with no weight on
        # its wheels. This makes the sea solid.
        "--prop:int:/sim/fdm/surface/override-level=1",
        *(_a320_protectors() if name == A320 else ()),
    ) as running:
        sim = RealSim(running)
        sim.wait_for("/sim/time/elapsed-sec", lambda seconds: seconds > 10, timeout=120)
        yield sim


def power_a320(sim: RealSim) -> None:
    for switch in "bat-1", "bat-2", "ground-cart", "ext-pwr":
        sim.set(f"/controls/electrical/switches/{switch}", True)
    sim.wait_for("/instrumentation/mcdu/mcdu1-on", True, timeout=60)
