"""Work a random sample of an aircraft's switches, selectors and knobs with the offered lines.

python -m tools.survey NAME-set.xml [--sample N] [--seed N] [--nasal SCRIPT] [FGFS_ARGUMENT...]

It fetches nothing, but it runs the aircraft's own scripts: switch their downloads off first.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, count
from pathlib import Path

from pitlink.testing import VirtualBoard
from tools.flightgear import launch
from tools.standins.flightgear.remote import RealSim
from tools.survey.mouse import Behaviour, Clickable, Mouse
from tools.survey.trials import Line, Trial
from tools.waiting import until

PITLINK = [sys.executable, "-m", "pitlink"]
INPUTS = ("switch", "selector", "knob", "lever", "button")
HEADING = """[board]
name = "survey"
chip = "esp32"
[chip.in]
type = "74hc165"
pins = { data = 27, clk = 25, load = 26 }
"""
A_BOARD = 25
"""So many controls' lines fit its 128 pins."""
START_UP = 10
"""Seconds for an aircraft's own start-up scripts, which put its switches in order."""
READING = 3
"""Seconds for the bridge to find its controls in the aircraft, which the listing has cached."""
# Without these a busy machine falls to one frame a second.
LIGHT = [
    "--prop:/sim/frame-rate-throttle-hz=30",
    "--prop:/sim/max-simtime-per-frame=0.04",
    "--visibility=1000",
]


def listed(sim: RealSim) -> list[dict[str, str]]:
    command = [*PITLINK, "controls", "--json", "--flightgear", sim.address]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout
    return list(json.loads(output))


def offered(it: Clickable, listing: list[dict[str, str]]) -> list[dict[str, str]]:
    inputs = [row for row in listing if row["kind"] in INPUTS]
    wanted = {f"{it.file}/{name}" for name in it.names}
    names = sorted(
        {row["name"] for row in inputs if re.sub(r"\[\d+\]/", "/", row["name"], count=1) in wanted},
        key=lambda name: int((re.findall(r"\[(\d+)\]/", name) or [0])[0]),
    )
    chosen = names[min(it.placing, len(names) - 1)] if names else None
    return sorted(
        (row for row in inputs if row["name"] == chosen), key=lambda row: row["kind"] == "button"
    )


@contextmanager
def bridge(sim: RealSim, lines: list[Line], folder: Path) -> Iterator[tuple[VirtualBoard, Path]]:
    file, log, pins = folder / "survey.toml", folder / "bridge.log", count()
    tables = "".join(line.table(pins) for line in lines)
    file.write_text(f"{HEADING}chain = {next(pins) // 8 + 1}\n{tables}", encoding="utf-8")
    with VirtualBoard(file, flash_read_us=0) as panel, log.open("w") as output:
        command = [*PITLINK, "run", str(file), "--port", panel.port, "--flightgear", sim.address]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            said, ready = partial(log.read_text, "utf-8"), ("survey is live", ": running")
            until(lambda: all(it in said() for it in ready), 180, said)
            time.sleep(READING)
            yield panel, log
        finally:
            process.terminate()
            process.wait(30)


def sample(
    sim: RealSim, mouse: Mouse, options: argparse.Namespace
) -> list[tuple[Clickable, list[Behaviour]]]:
    clickables, drawn, tried = mouse.clickables(), [], 0
    random.Random(options.seed).shuffle(clickables)
    for it in clickables:
        tried += 1
        print(f"Clicking {it.file}/{it.names[0]}", file=sys.stderr, flush=True)
        if behaviours := mouse.behaviours(it):
            drawn.append((it, behaviours))
            sim.nasal(options.nasal)
        if len(drawn) == options.sample:
            break
    print(f"{len(clickables)} clickable, {tried} clicked, {len(drawn)} hold a position", flush=True)
    return drawn


def verdict_on(
    trial: Trial, lines: list[Line], log: Path, still_moves: Callable[[], object]
) -> tuple[str, str]:
    """A control works if one of its lines does. The second text gives the details."""
    faults = []
    for line in lines:
        fault = trial.fault(line)
        warnings = re.findall(rf"warning: (survey\.{line.part}: .*)", log.read_text("utf-8"))
        if not (fault or warnings):
            return "button" if line.kind == "button" else "works", f"{line.kind} {line.toml}"
        faults.append(f"{line.kind} {line.toml}: {fault or ''} {' '.join(warnings)}")
    # An earlier trial may have closed its guard or cut its power.
    if not still_moves():
        return "disabled", "the mouse no longer moves it either"
    return "FAILS", "; ".join(faults) or "it is not listed"


def survey(sim: RealSim, options: argparse.Namespace, folder: Path) -> Iterator[str]:
    """Prints a line for each control, and yields its verdict."""
    listing = listed(sim)
    time.sleep(START_UP)
    sim.nasal(options.nasal)
    mouse, parts = Mouse(sim), (f"p{number}" for number in count())
    drawn = sample(sim, mouse, options)
    for start in range(0, len(drawn), A_BOARD):
        batch = drawn[start : start + A_BOARD]
        wired = [
            [Line(next(parts), row["kind"], row["toml"]) for row in offered(it, listing)]
            for it, _ in batch
        ]
        with bridge(sim, list(chain(*wired)), folder) as (panel, log):
            for (it, behaviours), lines in zip(batch, wired, strict=True):
                sim.nasal(options.nasal)
                trial = Trial(panel, mouse, behaviours)
                verdict, details = verdict_on(trial, lines, log, partial(mouse.behaviours, it))
                print(f"{verdict:8} {it.file}/{it.names[0]}  {details}", flush=True)
                yield verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("aircraft", type=Path, help="the aircraft's -set.xml, in its folder")
    parser.add_argument("--sample", type=int, default=25)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--nasal", default="nil", help="a script that powers the cockpit")
    options, arguments = parser.parse_known_args()
    path = options.aircraft.resolve()
    name = path.name.removesuffix("-set.xml")
    chosen = f"--aircraft={name}", f"--fg-aircraft={path.parent.parent}"
    with tempfile.TemporaryDirectory() as folder, launch(*chosen, *LIGHT, *arguments) as running:
        os.environ |= {"PITLINK_HOME": folder, "PITLINK_WEB": "0"}
        verdicts = Counter(survey(RealSim(running), options, Path(folder)))
    good = verdicts["works"] + verdicts["button"]
    print(
        f"{good} of {good + verdicts['FAILS']} work as pasted, "
        f"{verdicts['button']} of them only on a push button"
    )


if __name__ == "__main__":
    main()
