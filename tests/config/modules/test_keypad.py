"""A keypad stands for a button for each of its keys."""

import json

import pytest

from pitlink.config.board_set import load_boards
from pitlink.config.faults import ConfigError
from pitlink.sims import dialects

MATRIX = "pins = { rows = [4, 5], columns = [6, 7, 8] }\n"
PAD = f'[keypad.pad]\n{MATRIX}keys = [["A", "B"], ["", 1, "."]]\n'


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "a.toml").write_text(f'{text}\n[board]\nname = "a"\nchip = "esp32s3"\n')
        return load_boards([tmp_path], dialects())[0]

    return load


def pins(board):
    return {name: str(control.pin) for name, control in board.controls.items()}


def targets(board, aircraft=None, sim="flightgear"):
    return {name: it[0].targets[0] for name, it in board.wiring(sim, aircraft).inputs.items()}


def test_rows_follow_the_matrix_and_a_blank_is_skipped(load):
    expected = {"pad_A": "pad.0", "pad_B": "pad.1", "pad_1": "pad.4", "pad_dot": "pad.5"}
    assert pins(load(PAD)) == expected


def test_keys_can_be_on_pins_or_on_a_chip(load):
    assert pins(load('[keypad.k]\npins = [9, 4]\nkeys = ["x", "y"]')) == {
        "k_x": "GPIO9",
        "k_y": "GPIO4",
    }
    shared = f'[chip.m]\ntype = "matrix"\n{MATRIX}[keypad.k]\nchip = "m"\nfirst = 2\n'
    assert pins(load(shared + 'keys = ["x", "y"]')) == {"k_x": "m.2", "k_y": "m.3"}


def test_one_binding_serves_every_key_and_one_key_can_differ(load):
    board = load(
        PAD + 'xplane.command = "sim/FMS/key_$key"\n'
        'flightgear = { command = "property-assign", args = { property = "/k", value = "$key" } }\n'
        '[button.pad_dot]\nxplane.command = "sim/FMS/key_period"\n'
        '[aircraft."777*".keypad.pad]\nflightgear.control = "CDU/Btn.$key"\n'
    )
    assert [it.name.rpartition("/")[2] for it in targets(board, sim="xplane").values()] == [
        "key_A",
        "key_B",
        "key_1",
        "key_period",
    ]
    sent = [json.loads(it.detail)["args"]["value"] for it in targets(board).values()]
    assert sent == ["A", "B", 1, "."]
    assert targets(board, "777-200ER")["pad_B"].name == "CDU/Btn.B"


def test_a_module_can_hold_a_keypad(load, tmp_path):
    (tmp_path / "cdu.toml").write_text(
        '[parameter.side]\ndefault = 0\n[keypad.keys]\nkeys = ["A", "B"]\n'
        'flightgear = "/cdu[$side]/$key"'
    )
    board = load(f'[module.right]\ntype = "cdu.toml"\nside = 1\nkeys.{MATRIX}')
    assert targets(board)["right_keys_B"].name == "/cdu[1]/B"


@pytest.mark.parametrize(
    ("text", "line", "complaint"),
    [
        (PAD + 'flightgear = { set = "/a", vlaue = "$key" }', 4, "[keypad.pad] unknown key"),
        (PAD + 'flightgear.nasal = "press($key)"', 4, "cannot be put into a script"),
        (PAD.replace('"B"', '"A"'), 3, "two keys are called `A`"),
        (PAD.replace('"B"', '"B", "C", "D"'), 3, "more keys than the matrix's 3 columns"),
        (PAD.replace('"B"', "true"), 3, "no name for a key"),
        (PAD.replace(MATRIX, "pins = [4]\n"), 2, "one pin for each of the 5 keys"),
        (PAD.replace(MATRIX, ""), 1, "say where the keys are wired"),
        (PAD.replace("[4, 5]", "[4, 43]"), 2, "GPIO43"),
        (PAD + "[aircraft.x.keypad.pda]", 4, "Did you mean `pad`?"),
    ],
)
def test_a_fault_is_told_once_on_its_line(load, text, line, complaint):
    with pytest.raises(ConfigError) as raised:
        load(text)
    [fault] = raised.value.faults
    assert fault.line == line
    assert complaint in fault.text
