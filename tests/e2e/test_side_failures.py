"""The panel flies on when the page, the terminal or the reloader fails."""

import contextlib
import os
import subprocess
import sys

import aiohttp
import pytest

from pitlink.testing import VirtualBoard
from tests.support.daemon import Daemon, address_of

PANEL = """
[board]
name = "panel"
chip = "esp32"
[switch.pump]
pin = 13
flightgear = "/pump"
[led.running]
pin = 4
flightgear = "/pump"
"""
BREAKING = """
import pkgutil, sys
from pitlink.cli import main

owner, _, name = sys.argv.pop(1).rpartition(".")
owner = pkgutil.resolve_name(owner)
sound = getattr(owner, name)

def break_once(*arguments):
    setattr(owner, name, sound)
    raise RuntimeError("broken on purpose")

setattr(owner, name, break_once)
main()
"""
FLOODING = """
import asyncio, logging
from pitlink.cli import main, page

async def flood(*_):
    for _ in range(10_000):
        logging.getLogger("pitlink").warning("x" * 100)
    await asyncio.Event().wait()

page.page_sides = lambda *_, **__: [flood]
main()
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "panel.toml").write_text(PANEL)
    return tmp_path / "panel.toml"


@pytest.fixture
def board(file):
    with VirtualBoard(file) as board:
        yield board


def flies(board):
    for position in (True, False):
        board.set("pump", position)
        board.wait_for("running", position, timeout=30)


@contextlib.contextmanager
def broken(function, file, board):
    program = (sys.executable, "-c", BREAKING, function)
    with Daemon(file, "--bench", "--port", board.port, program=program) as bridge:
        flies(board)
        yield bridge
        bridge.wait_for("RuntimeError: broken on purpose")
        flies(board)
        assert bridge.process.poll() is None
        bridge.lines.clear()


@pytest.mark.parametrize(
    "function",
    [
        "pitlink.cli.page.serve_page",
        "pitlink.cli.status.StatusLog.run",
        "pitlink.cli.status.StatusLog.write",
        "pitlink.bridge.reload.Reloader.run",
    ],
)
def test_a_side_task_that_fails_is_logged(function, file, board):
    with broken(function, file, board):
        pass


def test_a_reload_that_fails_is_not_the_last(file, board):
    with broken("pitlink.bridge.reload.load_boards", file, board) as bridge:
        file.write_text(PANEL + "# once\n")
        bridge.wait_for("could not be applied")
        file.write_text(PANEL + "# and again\n")
        bridge.wait_for("Applied")


async def test_a_page_whose_feed_fails_is_cut_off_and_can_return(file, board):
    with broken("pitlink.web.feed.Feed._changes", file, board) as bridge:
        address = address_of(bridge).rstrip("/")
        async with aiohttp.ClientSession(headers={"Origin": address}) as session:
            for kind in (aiohttp.WSMsgType.CLOSE, aiohttp.WSMsgType.TEXT):
                async with session.ws_connect(f"{address}/live") as page:
                    assert (await page.receive(10)).type is kind


def test_a_data_folder_that_cannot_be_used_is_named(file, board, pitlink_home):
    (pitlink_home / "known-boards.json").mkdir(parents=True)
    (pitlink_home / "held").write_text("not a folder")
    with Daemon(file, "--bench", "--port", board.port) as bridge:
        bridge.wait_for("known-boards.json cannot be read")
        flies(board)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_log_on_a_full_disk_does_not_stop_the_panel(file, board):
    file.write_text(PANEL + '[var.warned_of]\npanel = "{panel.absent.switch}"\n')
    command = [sys.executable, "-m", "pitlink", "run", file, "--bench", "--port", board.port]
    with (
        open("/dev/full", "w") as full,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=full, stderr=full) as process,
    ):
        try:
            flies(board)
        finally:
            process.kill()


def test_a_log_that_nobody_reads_stops_neither_the_panel_nor_the_exit(file, board):
    command = [sys.executable, "-c", FLOODING, "run", file, "--bench", "--port", board.port]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, **pipes) as process:
        try:
            flies(board)
            process.terminate()
            assert process.wait(30) == 0 or os.name != "posix"
        finally:
            process.kill()
