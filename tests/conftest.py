"""What holds for every test: the lanes, the environment and the shared fixtures."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import ROOT

pytest_plugins = [
    f"tests.support.{it}" for it in ("figures", "firmware", "flightgear", "joysticks", "usb")
]

settings.register_profile("pitlink", derandomize=True, deadline=None, database=None)
settings.load_profile("pitlink")

# Where `make test` puts MicroPython, and where Debian puts FlightGear.
os.environ["PATH"] = os.pathsep.join(
    [os.environ["PATH"], str(ROOT / ".tools/micropython/bin"), "/usr/games"]
)
# Any free port, so that no test takes the page's usual one.
os.environ["PITLINK_WEB"] = "0"
# A shell's background job ignores SIGINT, and so would every program that a test starts. A handler
# that does nothing is not inherited.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, lambda *_: None)

# A lane is a marker, and the programs and folders that its tests need.
LANES = {
    "micropython": ["micropython"],
    "flightgear": ["fgfs", "Xvfb", "dbus-run-session"],
    "chromium": ["chromium"],
    "wasm": ["node", ROOT / ".tools/wasm/node_modules/@micropython"],
    "rv32": ["qemu-system-riscv32", ROOT / ".tools/rv32/micropython.elf"],
    "wine": ["wineserver", ROOT / ".tools/wine/installed"],
}


def missing_programs(lane):
    needs = LANES[lane]
    return [
        str(it) for it in needs if not (it.exists() if isinstance(it, Path) else shutil.which(it))
    ]


def pytest_addoption(parser):
    parser.addoption("--all-lanes", action="store_true", help="fail where a lane would be skipped")


def pytest_collection_modifyitems(config, items):
    for lane in LANES:
        if missing := missing_programs(lane):
            reason = f"the {lane} lane needs {', '.join(missing)}"
            if config.getoption("--all-lanes"):
                raise pytest.UsageError(reason)
            for item in items:
                if item.get_closest_marker(lane):
                    item.add_marker(pytest.mark.skip(reason))


def pytest_terminal_summary(terminalreporter):
    for lane in LANES:
        if missing := missing_programs(lane):
            terminalreporter.write_line(f"Skipped lane: {lane} (not found: {', '.join(missing)})")


@pytest.fixture(autouse=True)
def instant_flash(monkeypatch):
    """It would add half a second to every board's start. Tests of it pass `flash_read_us`."""
    monkeypatch.setattr("pitlink.emulator.virtual_board.FLASH_READ_US", 0)


@pytest.fixture(autouse=True)
def pitlink_home(tmp_path, monkeypatch):
    """No test may touch the user's own stored state."""
    home = tmp_path / "pitlink-home"
    monkeypatch.setenv("PITLINK_HOME", str(home))
    return home
