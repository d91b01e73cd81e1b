"""The firmware's own tests, where integers have 31 bits as they do on an ESP32."""

import re
import subprocess
import sys

import pytest

from pitlink.config.load import load_board
from tests.firmware import test_micropython
from tests.firmware.wasm.board import MICROPYTHON
from tests.parts.displays import test_showing, test_tm1638
from tests.parts.gauges import test_microsteps, test_parked_steppers
from tests.parts.inputs import test_heap
from tests.parts.screens import test_drawing
from tests.support import ROOT
from tests.support.length import SOAKING

pytestmark = pytest.mark.wasm

HEAP_TESTS = [
    lambda folder, _: test_micropython.test_nothing_allocates_in_the_steady_state(folder),
    test_heap.test_no_expander_allocates_in_the_steady_state,
    test_showing.test_no_display_allocates,
    test_tm1638.test_it_does_not_allocate,
    test_drawing.test_it_does_not_allocate,
    test_microsteps.test_microsteps_do_not_allocate,
    test_parked_steppers.test_it_leaves_and_parks_without_allocating,
]
# The oracles drive the models from CPython, and run none of the firmware.
FOLDERS = (
    ["firmware", "parts/inputs", "parts/displays", "parts/gauges"] if SOAKING else ["firmware"]
)
NAMES = "not oracle and not adafruit" if SOAKING else "every_input_as or after_a_gap or power_cycle"


def test_a_31_bit_integer_is_allocated_here(tmp_path):
    script = tmp_path / "big.py"
    lines = "import micropython", "n = 1 << 29", "micropython.heap_lock()", "n += n - 1", "n += 1"
    for count, fails in (4, False), (5, True):
        script.write_text("\n".join(lines[:count]), encoding="utf-8")
        done = subprocess.run([*MICROPYTHON, script], capture_output=True, timeout=60)
        assert (done.returncode, b"MemoryError" in done.stderr) == (fails, fails)


def test_no_driver_allocates(tmp_path, monkeypatch):
    drivers = {"__init__"}

    def load_with_a_sink(path, dialects):
        """A test rig's driver, which no board file can ask for."""
        board = load_board(path, dialects)
        board.layout.add("sink", (39,), label="sink", size=1)
        drivers.update(device.driver for device in board.layout.devices)
        return board

    monkeypatch.setattr(test_micropython, "MICROPYTHON", MICROPYTHON)
    monkeypatch.setattr(test_micropython, "load_board", load_with_a_sink)
    for heap_test in HEAP_TESTS:
        heap_test(tmp_path, monkeypatch)
    assert drivers == {path.stem for path in ROOT.glob("firmware/pitboard/drivers/*.py")}


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_firmwares_tests_pass(folder, figures):
    choice = [f"tests/{folder}", "-k", NAMES, "-m", "not micropython and not wasm", "--timeout=900"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.firmware.wasm.plugin", *choice]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=3000)
    counts = {key: int(n) for key, n in re.findall(r"On WebAssembly, (\w+): (\d+)", done.stdout)}
    figures("The firmware's tests on WebAssembly", **counts)
    assert done.returncode == 0 and counts["passed"], done.stdout[-4000:]
