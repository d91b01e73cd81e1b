"""Estimates of the firmware's loop on an ESP32: the unix port's time x 200, plus bus time."""

import json
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from pitlink.config.load import load_board
from pitlink.link.connection_outputs import Mirror, Outputs
from pitlink.runner.child import find_micropython
from pitlink.sims import dialects
from tests.firmware import fullest

ROOT = Path(__file__).parents[2]
_ENV = os.environ | {"MICROPYPATH": str(ROOT / "firmware")}
_SLOWER = 200
_RUNS = 7
_PAYLOAD = 48


def _passes_ms(path: Path, changes: int) -> list[list[float]]:
    """Each pass of each of several runs, which are all alike."""
    layout = load_board(path, dialects()).layout
    idle = bytes(layout.idle_memory())
    outputs, chance, steady = Outputs(), random.Random(0), []
    outputs.configure(layout.devices, idle, 1)
    opening = []
    while payload := outputs.take(_PAYLOAD):
        opening.append(payload.hex())
    for _ in range(changes):
        mirror = Mirror(idle, chance.randbytes(len(idle)))
        while True:
            mirror.fill(records := bytearray(), _PAYLOAD)
            if not records:
                break
            steady.append(records.hex())
    script = json.dumps({"opening": opening, "steady": steady})
    command = [find_micropython() or "micropython", "-X", "heapsize=4m"]
    command.append(str(Path(__file__).with_name("board_passes.py")))
    runs = [
        json.loads(subprocess.check_output(command, input=script, text=True, timeout=120, env=_ENV))
        for _ in range(_RUNS)
    ]
    return [[(own * _SLOWER + bus) / 1000 for own, bus in run] for run in runs]


def _least(runs: list[list[float]], span: int) -> list[float]:
    """The mean of each span of passes in its quickest run, which leaves out this PC's other work.
    The clock counts whole microseconds, so a span of 1 reads up to 0.2 ms low."""
    starts = range(0, len(runs[0]), span)
    return [min(statistics.mean(run[at : at + span]) for run in runs) for at in starts]


def measure() -> None:
    idle = statistics.mean(_least(_passes_ms(ROOT / "boards/trainer.toml", changes=0), 100))
    print(f"Board's idle pass on the trainer (estimate): {idle:.2f} ms; target 0.5 ms")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fullest.toml")
        path.write_text(fullest.board_file(), "utf-8")
        busy = _least(_passes_ms(path, changes=3), 1)
    print(
        f"Board's longest pass on the fullest board, all outputs changing (estimate): "
        f"{max(busy):.1f} ms, mean {statistics.mean(busy):.1f} ms; target 5 ms"
    )


if __name__ == "__main__":
    measure()
