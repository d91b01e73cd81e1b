"""Every command, from the start of its process, on a small panel and on a large one."""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from pitlink.home import shipped_boards
from pitlink.testing import VirtualBoard
from tools.benchmarks import panels
from tools.benchmarks.process import absent_sims, pitlink
from tools.benchmarks.report import heading, row
from tools.flightgear import Running


def _to_end(*arguments: str | Path) -> float:
    with pitlink(*arguments) as command:
        return command.seconds_to_end()


def _to_say(text: str, *arguments: str | Path) -> float:
    with pitlink(*arguments) as command:
        return command.seconds_to(text)


def measure_check(runs: int = 5) -> None:
    heading(f"pitlink check, median of {runs}")
    floor = []
    for _ in range(runs):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import typer, pydantic.main"], check=True)
        floor.append(time.perf_counter() - began)
    row("floor: Python, importing Typer and pydantic", statistics.median(floor), "s")
    seconds = statistics.median(_to_end("check", panels.TRAINER) for _ in range(runs))
    row("the trainer", seconds, "s", at_most=0.5)
    modules = shipped_boards() / "737-mcp.toml"
    seconds = statistics.median(_to_end("check", modules) for _ in range(runs))
    row("the 737's autopilot panel, of 22 modules", seconds, "s")


def _measure_panel(file: Path) -> None:
    row("check", _to_end("check", file), "s")
    row("virtual, until it has a port", _to_say("Port:", "virtual", file), "s")
    row("demo, until live", _to_say("is live on", "demo", file, "--web=0", "--no-browser"), "s")
    with VirtualBoard(file, flashed=False, strict=False) as board:
        port = f"--port={board.port}"
        row("flash, onto an empty board", _to_end("flash", file, port), "s")
        row("flash, with nothing changed", _to_end("flash", file, port), "s")
        row("doctor, with no sim", _to_say("FlightGear", "doctor", file, port, *absent_sims()), "s")
        for command, question in ("learn", "Name of"), ("calibrate", "Enter"), ("test", "Enter"):
            row(f"{command}, until its first question", _to_say(question, command, file, port), "s")
        with pitlink("run", file, port, "--bench", "--web=off") as bridge:
            row("run, until live", bridge.seconds_to("is live on"), "s")
            saved_at = bridge.seconds_to("")
            file.write_bytes(file.read_bytes() + b"# saved again\n")
            row(
                "run, from a save until it is applied", bridge.seconds_to("Applied") - saved_at, "s"
            )


def measure() -> None:
    heading("Commands that take no panel")
    for command in "--help", "--version", "keys", "schema", "modules":
        row(command, _to_end(command), "s")
    row("init", _to_end("init", "trainer", panels.scratch() / "new.toml"), "s")
    heading("Commands on the trainer, with a virtual board")
    _measure_panel(Path(shutil.copy(panels.TRAINER, panels.scratch())))
    large, controls = panels.write_large()
    heading(f"Commands on a board of {controls} controls")
    _measure_panel(large)


def measure_with(sim: Running) -> None:
    heading("Commands that ask FlightGear")
    flag, path = f"--flightgear={sim.host}:{sim.port}", "/controls/flight/flaps"
    for words in ["get", path], ["set", path, "0"], ["ls", "/controls"], ["find", "flaps"]:
        row(f"prop {words[0]}", _to_end("prop", *words, flag), "s")
    row("prop watch, until its first value", _to_say("flaps", "prop", "watch", path, flag), "s")
    row("prop diff, until its first question", _to_say("Enter", "prop", "diff", flag), "s")
    row("controls", _to_end("controls", flag), "s")
