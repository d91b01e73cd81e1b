import signal
import tomllib
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from pitlink.cli import build_app
from pitlink.cli.virtual import run_line
from pitlink.home import shipped_boards
from pitlink.testing import SteppedBoard, VirtualBoard
from tests.guided.builder import board_file
from tests.guided.terminal import Terminal
from tests.support import TRAINER, posix_only

SHIPPED = [path.stem for path in shipped_boards().glob("*.toml")]


@pytest.fixture
def pitlink(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = build_app(["init", "check", "learn", "calibrate", "test", "virtual"])
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_init_lists_and_copies_every_board(pitlink, tmp_path):
    listed = pitlink("init").output
    for name in ["blank", *SHIPPED]:
        assert f"{name} " in listed
        assert pitlink("init", name).exit_code == 0
    assert (tmp_path / "trainer.toml").read_text() == TRAINER.read_text()
    assert pitlink("check", tmp_path).exit_code == 0


def test_init_takes_a_name_and_a_chip_and_never_overwrites(pitlink, tmp_path):
    assert pitlink("init", "blank", "a.toml", "--name", "left", "--chip", "esp32c3").exit_code == 0
    again = pitlink("init", "trainer", "a.toml")
    assert (again.exit_code, "exists already" in again.output) == (1, True)
    written = tomllib.loads((tmp_path / "a.toml").read_text())
    assert written == {"board": {"name": "left", "chip": "esp32c3"}}
    moved = pitlink("init", "trainer", "b.toml", "--chip", "esp32s3")
    assert (moved.exit_code, "b.toml:" in moved.output) == (1, True)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["init", "traner"], "Did you mean `trainer`?"),
        (["init", "blank", "--chip", "esp8266"], "esp8266"),
        (["init", "blank", "--name", 'a"\nb'], "--name"),
        (["init", "blank", "no/folder.toml"], "cannot write"),
        (["learn", "."], "is a folder"),
        (["test", TRAINER, "batery"], "Did you mean `battery`?"),
        (["calibrate", TRAINER, "battery"], "throttle"),
        (["calibrate", shipped_boards() / "c172p-six-pack.toml", "--mark", "1e9"], "each mark"),
        (["virtual", "nothing.toml"], "cannot read"),
    ],
)
def test_a_wrong_request_says_why(pitlink, tmp_path, words, text):
    result = pitlink(*words)
    assert (result.exit_code, text in result.output) == (1, True), result.output
    assert not list(tmp_path.glob("*.toml"))


def test_learn_takes_answers_that_are_piped_ahead(tmp_path):
    path = board_file(tmp_path)
    with (
        VirtualBoard(board_file(tmp_path, "[switch.a]\npin = 13\n", "really.toml")) as panel,
        Terminal("learn", path, "--port", panel.port, "--pause", 0.2) as learn,
    ):
        learn.type("no/good\ngear")
        learn.end_typing()
        learn.expect("A name is made of")
        learn.expect("Move `gear` now")
        panel.set("a", True)
        assert learn.status() == 1
    assert path.read_text().endswith("\n\n[switch.gear]\npin = 13\n")


def test_a_piped_test_exits_with_1_for_a_move_that_never_comes():
    with (
        VirtualBoard(TRAINER) as panel,
        Terminal("test", TRAINER, "gear", "lamp", "--port", panel.port, "--wait", 0.2) as test,
    ):
        test.type("\ny")
        assert test.status() == 1
        test.expect("Sound: 1 of 2 controls. Faults: 1.\n  Dead pin: GPIO14 (`gear`)")


@posix_only
def test_ctrl_c_keeps_what_was_saved_and_prints_the_rest(tmp_path):
    path = board_file(tmp_path, "[servo.a]\npin = 13\n[servo.b]\npin = 14\n")
    with (
        VirtualBoard(path) as panel,
        Terminal("calibrate", path, "--port", panel.port, is_tty=True) as calibrate,
    ):
        for line in ("-", "", "", "+5", ""):
            calibrate.expect(" > ")
            calibrate.type(line)
        calibrate.expect(" > ")
        calibrate.process.send_signal(signal.SIGINT)
        assert calibrate.status() == 130
        calibrate.expect("[servo.b]\ncalibration = [[0, 1305]]")
    assert "pin = 13\ncalibration = [[0, 1290], [1, 1700]]\n[servo.b]" in path.read_text()


def test_any_typed_line_gets_an_answer():
    verbs = st.sampled_from(["set", "press", "turn", "show", "cut", "swap", "detach", "mend", "x"])
    words = st.sampled_from(["gear", "course", "throttle", "13", "on", "-1", ".5", "1.e999", "'"])
    with SteppedBoard(TRAINER, strict=False) as panel, patch("time.sleep"):
        assert run_line(panel, "set magnetos 1 2") == run_line(panel, "turn course -1") == "ok"
        assert "magnetos: 2\nred: False\ncourse: -1" in run_line(panel, "show")

        @given(verbs, st.lists(words | st.text("a 1.\\", max_size=2), max_size=3))
        def answers(verb, rest):
            assert run_line(panel, " ".join([verb, *rest]))

        answers()
