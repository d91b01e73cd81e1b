"""`make hil`: asks a board which chip it has, and has pytest flash it and run the suite.
Then it times the firmware."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pitlink.config.load import load_board
from pitlink.link.flashing.remote import FlashError, remote
from pitlink.link.serial.errors import PortError
from pitlink.platforms.esp32 import MCUS, mcu_of
from pitlink.sims import dialects
from tests.testing import speed

HERE = Path(__file__).parent


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--port", default="")
    parser.add_argument("--rig")
    given, for_pytest = parser.parse_known_args()
    if not given.port:
        return "say which board to flash and test, as in: make hil PORT=/dev/ttyUSB0"
    try:
        with remote(given.port) as board:
            chip = mcu_of(board.runtime().machine)
    except (FlashError, PortError) as error:
        return str(error)
    if chip not in MCUS:
        return f"the board on {given.port} has the chip {chip!a}. Use one of: {', '.join(MCUS)}"
    board_file = HERE / f"boards/{chip}.toml"
    options = [
        f"--pitlink-board={board_file}",
        f"--pitlink-port={given.port}",
        "--pitlink-flash",
        *([f"--pitlink-rig={given.rig}"] if given.rig else []),
    ]
    pytest = [sys.executable, "-m", "pytest", str(HERE / "suite.py"), "-v", "--timeout=300"]
    status = subprocess.call([*pytest, *options, *for_pytest])
    if status == 0 and "-k" not in for_pytest:
        with tempfile.TemporaryDirectory() as home:
            os.environ["PITLINK_HOME"] = home  # The user's own stored state is left alone.
            print(*speed.report(load_board(board_file, dialects()), given.port), sep="\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
