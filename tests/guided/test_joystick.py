"""`init`, `joysticks`, `learn`, `calibrate`, `test` and `doctor`, with a joystick in real SDL."""

import re
import time
import tomllib
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import pytest
from typer.testing import CliRunner

from pitlink.cli import build_app
from pitlink.contract.notices import Severity
from pitlink.guided import output_faults
from pitlink.guided.calibration import calibrate_controls
from pitlink.guided.doctor import check_boards
from pitlink.guided.learning import learn_controls
from pitlink.guided.panel_tester import PanelTester
from tests.guided.builder import ENTER, converse
from tests.support.joysticks import NAME

REAL = SimpleNamespace(port="joystick")
MOVES = {
    "battery": [("button.3", 1)],
    "primer": [("button.0", 1, 0)],
    "view": [("hat.0", 8, 0)],
    "heading": [("button.7", *[1, 0] * 4), ("button.6", *[1, 0] * 4)],
    "throttle": [("axis.0", 10000, -10000, -32768), ("button.9", 1)],
    "mode": [("button.10", 0), ("button.11", 1, 0), ("button.12", 1)],
    "trim": [("axis.1", 32767, 0, -32768, 0)],
    "fire": [("axis.2", 32767, 0)],
}
LEARNED = """
switch.battery.pin = "button.3"
button.primer.pin = "button.0"
button.view.pin = "hat.0.left"
knob.heading.pins = ["button.7", "button.6"]
lever.throttle = { pin = "axis.0", invert = true }
selector.mode.pins = ["button.10", "button.11", "button.12"]
selector.trim = { pin = "axis.1", positions = 3, levels = [4095, 2047, 0], spring = [0, 2] }
button.fire.pin = "axis.2"
"""
AT_START = {"axis.0": 32767, "button.10": 1}


@pytest.fixture
def pitlink(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = build_app(["init", "joysticks", "check", "flash", "virtual"])
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def tables(path):
    return {key: it for key, it in tomllib.loads(path.read_text()).items() if key != "board"}


def working(stick, names=()):
    names = list(names)

    def respond(text):
        if text.startswith("Name of"):
            return names.pop(0) if names else ENTER
        if text.startswith("The joystick has not said"):
            stick.send(AT_START)
        elif asked := re.match(r"(?:Move|Turn|Press|Step) `(\w+)`", text):
            for move in MOVES[asked[1]]:
                for value in move[1:]:
                    stick.move(move[0], value)
                    time.sleep(0.04)
            return ENTER
        return ENTER if text.startswith(("Save it?", "Put switches")) else None

    return respond


def test_learn_waits_for_the_first_report_and_then_knows_each_kind(desk):
    stick, path = desk.plug({}), desk.file()
    assert converse(path, REAL, learn_controls, working(stick, MOVES))[0]
    assert tables(path) == tomllib.loads(LEARNED)


def test_the_tester_names_a_wrong_button_and_a_backward_knob(desk):
    wrong = LEARNED.replace('"button.3"', '"button.4"').replace('7", "button.6', '6", "button.7')
    stick, names = desk.plug(AT_START), ["battery", "primer", "heading", "throttle"]
    is_sound, said = converse(
        desk.file(wrong), REAL, lambda it: PanelTester(it, names).run(), working(stick)
    )
    assert not is_sound
    assert "button.3 moved in place of button.4 (`battery`)" in said
    assert "`heading` turns backwards" in said
    assert "Sound: 2 of 4 controls. Faults: 2." in said


async def test_the_tester_keeps_a_spring_to_a_quarter_even_at_its_far_stop(desk, monkeypatch):
    monkeypatch.setattr(output_faults, "_FORCE_SECONDS", 0)
    board = desk.board('force.a = { effect = "spring", axis = "roll", strongest = 1 }')
    session, spring = AsyncMock(show=Mock()), board.controls["a"]
    session.console.choose.return_value = "y"
    assert await output_faults.check_output(session, spring, Mock())
    asked = spring.asked(dict(it.args for it in session.show.call_args_list[:2]))
    assert asked["strength"] * (1 + asked["centre"]) == pytest.approx(0.25)


def test_calibrate_measures_an_axis_that_read_zero_until_it_was_touched(desk):
    stick, path = desk.plug(), desk.file('[lever.mixture]\npin = "axis.1"\n')

    def respond(text):
        if text.startswith(("Put `", "Move `")):
            stick.move("axis.1", 24000 if text.startswith("Put") else -16000)
        return ENTER if text.startswith(("Put `", "Move `", "Has it")) else None

    assert converse(path, REAL, lambda it: calibrate_controls(it, ["mixture"], []), respond)[0]
    keys = {"pin": "axis.1", "raw_min": 1048, "raw_max": 3548, "invert": True}
    assert tables(path) == {"lever": {"mixture": keys}}


async def test_doctor_names_an_absent_joystick_and_a_button_that_one_lacks(desk):
    desk.plug()
    boards = desk.board('switch.a.pin = "button.40"'), desk.board(name="yoke", device="Yoke")
    lacking, found, absent = [it for it in await check_boards(boards, []) if "USB" not in it.text]
    assert "has no button.40" in lacking.text
    assert found.text.startswith(f'`box` is on "{NAME}" (1)')
    assert (absent.severity, '"Yoke" of `yoke` is not' in absent.text) == (Severity.ERROR, True)


async def test_doctor_misses_no_positions_in_a_file_that_has_none(desk):
    desk.plug()
    findings = await check_boards([desk.board('knob.a.pins = ["button.0", "button.1"]')], [])
    assert findings[-1].text == f'`box` is on "{NAME}" (1)'


def test_a_file_is_started_for_the_joystick_that_is_plugged_in(desk, pitlink, tmp_path):
    name = 'The "Best" \\ Yoke'
    stick = desk.plug(name=name)
    assert "pitlink learn yoke.toml" in pitlink("init", "joystick", "yoke.toml").output
    heading = {"name": "yoke", "chip": "joystick", "device": name}
    assert tomllib.loads((tmp_path / "yoke.toml").read_text()) == {"board": heading}
    assert pitlink("check", "yoke.toml").exit_code == 0
    assert "nothing to flash" in pitlink("flash", "yoke.toml").output
    assert "--virtual" in pitlink("virtual", "yoke.toml").output
    desk.plug(), desk.plug()
    assert f'--device "{NAME}"' in pitlink("init", "joystick", "other.toml").output
    listed = [tomllib.loads(it) for it in pitlink("joysticks").output.split("\n\n")[:-1]]
    assert [(it["device"], it.get("device_id")) for it in listed] == [
        (name, None),
        (NAME, "1"),
        (NAME, "2"),
    ]
    assert not stick.is_open
