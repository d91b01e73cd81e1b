"""The path of `make hil`, with virtual boards where the real ones would be."""

import re
import shutil
import subprocess
import sys

import pytest

from pitlink.config.load import load_board
from pitlink.platforms.esp32 import MCUS
from pitlink.sims import dialects
from pitlink.testing import Jumper
from tests.support import ROOT
from tests.testing import speed
from tests.testing.conftest import python

# From the suite's ESP32 to an ESP32-S3 as its rig.
WIRES = {13: 4, 14: 5, 18: 6, 19: 7, 32: 15, 33: 16, 27: 17}


def hil(port, *args):
    return python("-m", "tests.testing.run", "--port", port, "--pitlink-timeout=20", *args)


@pytest.mark.parametrize("chip", MCUS)
def test_the_suite_has_safe_pins_for_every_chip(chip):
    board = load_board(ROOT / f"tests/testing/boards/{chip}.toml", dialects())
    assert (board.mcu, board.cautions, len(board.controls)) == (chip, (), 6)


def test_it_flashes_an_empty_board_with_nothing_wired_and_reports(bare_board, pitlink_home):
    board = bare_board("empty", "esp32c3", flashed=False)
    status, said = hil(board.port)
    assert status == 0, said
    assert "5 passed" in said
    assert (board.flash / "pitlink.name").read_text("utf-8") == "hil"
    assert f"pitlink: the board on {board.port}, with stimulus injected" in said
    assert "wires are not tested: battery, horn, flaps, course, throttle" in said
    assert re.search(r"not observed.*: lamp", said)
    for figure in ("loop time, mean", "loop time, longest", "free heap", "round trip, median"):
        assert re.search(rf"^{figure}: [\d.]+ (ms|kB) \(estimate: ", said, re.M)
    for name, unit in speed.ROWS.values():
        assert re.search(rf"^{name}: [1-9][\d,]* {unit} \(estimate: [1-9]", said, re.M), said
    assert not pitlink_home.exists()


@pytest.fixture
def rigged(bare_board, rig_file):
    board, rig = bare_board("hil"), bare_board("rig", "esp32s3")
    jumpers = {pin: Jumper(board, pin, rig, own) for pin, own in WIRES.items()}
    for own in WIRES.values():
        rig.trace(own)
    return board, rig, jumpers, rig_file(WIRES, chip="esp32s3", port=rig.port)


def test_a_rig_works_the_pins_and_reads_the_lamp(rigged):
    board, rig, _, path = rigged
    status, said = hil(board.port, "--rig", path, "-k", "not loop_time")
    assert status == 0, said
    assert f"with stimulus from the rig on {rig.port}" in said
    assert "worked at their pins by the rig: battery, horn, flaps, course" in said
    assert "wires are not tested: throttle" in said
    assert "read back at their pins by the rig: lamp" in said
    assert "not observed" not in said
    assert all(0 in [level for _, level in rig.edges(own)] for own in WIRES.values())


def test_broken_wires_fail_the_suite_and_are_named(rigged):
    board, _, jumpers, path = rigged
    for pin in (27, 33):
        jumpers[pin].cut()
    status, said = hil(board.port, "--rig", path, "--pitlink-timeout=3", "-k", "lamp or knob")
    assert (status, "2 failed" in said) == (1, True), said
    assert "`lamp` is 1.0, not 0.0. Check the wire from the rig's GPIO17 to the panel's" in said
    assert re.search(r"this turn of `course` is 0, not 7.*GPIO16 to the panel's GPIO33", said)


@pytest.mark.skipif(not shutil.which("make") or sys.platform == "win32", reason="needs make")
def test_make_passes_on_the_port_and_the_rig():
    command = ["make", "--dry-run", "hil", "PORT=a port", "RIG=rig.toml"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert '-m tests.testing.run --port "a port" --rig "rig.toml"' in done.stdout


def test_with_no_port_it_says_what_to_type():
    status, said = hil("")
    assert (status, "make hil PORT=" in said, "Traceback" in said) == (1, True, False)
