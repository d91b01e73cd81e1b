"""`pitlink flash`, through the real mpremote, onto real MicroPython."""

import math
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pitlink.cli import build_app
from pitlink.contract.board import BoardJoined
from pitlink.guided.doctor import check_boards
from pitlink.link.flashing import firmware as flashing
from pitlink.link.flashing import remote
from pitlink.link.flashing.image import board_files
from pitlink.link.serial import known
from pitlink.testing import VirtualBoard
from tests.link.flashing.cable import cable, stored
from tests.link.rig import load, running, trainer_with
from tests.support import ROOT, TRAINER
from tools.waiting import until_async

pytestmark = pytest.mark.micropython


def flash(*arguments, answer=None):
    return CliRunner().invoke(build_app(["flash"]), ["flash", *map(str, arguments)], input=answer)


def test_an_empty_board_is_flashed_becomes_known_and_can_be_renamed(usb, tmp_path):
    with VirtualBoard(TRAINER, flashed=False) as board:
        usb.plug(board.port)
        refused = flash(TRAINER)
        assert refused.exit_code == 1 and "--port" in refused.output
        assert "/main.py" not in stored(board)

        result = flash(TRAINER, answer="y\n")
        assert result.exit_code == 0, result.output
        assert board_files("trainer").items() <= stored(board).items()
        assert "Files written: 0;" in flash(TRAINER).output

        renamed = flash(trainer_with(tmp_path, ('"trainer"', '"left"')), "--port", board.port)
        assert "Files written: 2;" in renamed.output
        assert known.scan().known == {board.port: "left"}


def test_each_level_of_verbose_logs_more():
    steps, traffic = ["with MicroPython (1,", "Hello(name='trainer'"], ['-> "found = ', "-> 7e "]
    with VirtualBoard(TRAINER, flashed=False) as board:
        said = [flash(TRAINER, "--port", board.port, *it).output for it in (["-v"], ["-vv"], [])]
    assert "writing /main.py" in said[0]
    found = [[text for text in steps + traffic if text in output] for output in said]
    assert found == [steps, steps + traffic, []]


def test_a_foreign_main_is_kept_and_stale_modules_go():
    files = {
        "/main.py": b"import time\nwhile True: time.sleep(0.01)\n",
        "/main.py.bak": b"an earlier copy",
        "/lib/pitboard/main.py": b"raise SystemError  # a .py is imported before a .mpy",
        "/lib/theirs.py": b"",
    }
    with VirtualBoard(TRAINER, files=files) as board:
        result = flash(TRAINER, "--port", board.port)
        assert result.exit_code == 0 and "main.py.bak2" in result.output, result.output
        now = stored(board)
    assert (now["/main.py.bak"], now["/main.py.bak2"]) == (b"an earlier copy", files["/main.py"])
    assert "/lib/theirs.py" in now and "/lib/pitboard/main.py" not in now


def test_another_chip_is_refused_untouched():
    with VirtualBoard(TRAINER, flashed=False, mcu="esp32c3") as board:
        before = stored(board)
        result = flash(TRAINER, "--port", board.port, "--erase")
        assert result.exit_code == 1 and "has the chip 'esp32c3'" in result.output
        assert stored(board) == before


def test_too_old_a_micropython_is_refused_untouched(monkeypatch):
    monkeypatch.setattr(flashing, "OLDEST_MICROPYTHON", (9, 0))
    with VirtualBoard(TRAINER, flashed=False) as board:
        before = stored(board)
        result = flash(TRAINER, "--port", board.port)
        assert result.exit_code == 1 and "too old" in result.output
        assert stored(board) == before


@pytest.mark.parametrize(
    ("mpy", "header", "said"),
    [
        (10 << 10 | 0x306, 10 << 2 | 3, None),
        (1 << 16 | 11 << 10 | 0x306, 11 << 2 | 3, None),  # The top bits are the chip's extensions.
        (11 << 10 | 0x206, 0, "cannot load the machine code"),
        (0x306, 0, "runs no machine code"),
    ],
)
def test_a_board_gets_machine_code_only_if_it_can_load_it(mpy, header, said):
    files = {"/boot.py": f"import sys\nsys.implementation._mpy = {mpy}\n"}
    with VirtualBoard(TRAINER, runtime="cpython", files=files) as board:
        result = flash(TRAINER, "--port", board.port)
        headers = {data[2] for path, data in stored(board).items() if path.endswith(".mpy")}
    assert result.exit_code == 0, result.output
    assert headers == {0, header}
    output = " ".join(result.output.split())
    assert said in output if said else "as bytecode" not in output


def test_a_damaged_copy_is_caught_and_not_started(monkeypatch):
    write = remote.Remote.write
    monkeypatch.setattr(
        remote.Remote, "write", lambda self, path, data, _: write(self, path, data + b" ", _)
    )
    with VirtualBoard(TRAINER, files={"/pitlink.name": b"other"}) as board:
        result = flash(TRAINER, "--port", board.port)
        assert result.exit_code == 1 and "does not hold what was written" in result.output
        assert "/main.py" not in stored(board)


def test_a_flash_cut_off_again_and_again_is_mended():
    theirs = b"print('mine')\n"
    files = {"/main.py": theirs, "/lib/pitboard/main.mpy": b"half", "/pitlink.name": b""}
    with VirtualBoard(TRAINER, files=files) as board:
        for budget in (3, 300, 1250, 1500):
            with cable(cut_after=budget), pytest.raises(remote.FlashError, match="again"):
                flashing.flash(load(), board.port, lambda *_: None, print)
        assert flash(TRAINER, "--port", board.port).exit_code == 0
        now = stored(board)
    assert board_files("trainer").items() <= now.items()
    assert [path for path, data in now.items() if data == theirs] == ["/main.py.bak"]


def test_a_pulled_cable_is_reported_with_how_far_the_flash_had_come():
    def cut_after(count):
        with (
            VirtualBoard(TRAINER, files={"/pitlink.name": b"other"}) as board,
            cable(count) as sent,
        ):
            return flash(TRAINER, "--port", board.port).output, bytes(sent)

    _, whole = cut_after(math.inf)
    for place, state in (
        (whole.index(b"found = {}"), "Nothing on it was changed"),
        (whole.rindex(b"put("), "It has 1 of the 2 new files"),
        (whole.rindex(b"found = {}"), "Every file had been written, but"),
    ):
        assert f"was disconnected. {state}" in cut_after(place)[0]


def test_the_plain_mpremote_commands_in_the_docs_work(tmp_path):
    docs = (ROOT / "docs/boards.md").read_text(encoding="utf-8")
    [script] = re.findall(r"```sh\n(.*?)```", docs, re.S)
    (tmp_path / "firmware").symlink_to(ROOT / "firmware")
    with VirtualBoard(TRAINER, flashed=False) as board:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = os.environ | {"PORT": board.port, "PATH": path}
        subprocess.run(
            ["sh", "-ec", script], cwd=tmp_path, env=environment, check=True, timeout=100
        )
        assert "Files written: 0;" in flash(TRAINER, "--port", board.port).output


@pytest.mark.parametrize(("mpy", "is_slow"), [(10 << 10 | 0x306, True), (0x306, False)])
async def test_bytecode_on_a_chip_that_could_run_machine_code_is_warned_of(mpy, is_slow):
    files = {"/boot.py": f"import sys\nsys.implementation._mpy = {mpy}\n"}
    with VirtualBoard(TRAINER, files=files) as board:
        async with running([load()], [board.port]) as (_, heard):
            await heard.wait(BoardJoined)
        findings = [it.text for it in await check_boards([load()], [board.port])]
    for texts in heard.saying(""), findings:
        assert any("as bytecode" in it and TRAINER.name in it for it in texts) == is_slow
        assert not any("old firmware" in it for it in texts)


async def test_a_driver_that_does_not_fit_is_reported_with_a_remedy():
    files = {"/lib/pitboard/drivers/knob.py": "raise MemoryError('memory allocation failed')"}
    with VirtualBoard(TRAINER, files=files) as board:
        async with running([load()], [board.port]) as (_, heard):
            await until_async(lambda: heard.saying("run out of memory. Press its reset"))
