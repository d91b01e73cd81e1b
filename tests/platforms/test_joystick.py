"""What a joystick's file may say."""

import pytest

from pitlink.config.board_set import load_boards
from pitlink.config.faults import ConfigError
from pitlink.sims import dialects

JOYSTICK = 'chip = "joystick"\ndevice = "Yoke"\n'
SPRING = f'{JOYSTICK}[force.a]\neffect = "spring"\naxis = "roll"\n'


def load(folder, *texts):
    for number, text in enumerate(texts):
        (folder / f"{number}.toml").write_text(f'[board]\nname = "b{number}"\n{text}', "utf-8")
    return load_boards([folder], dialects())


@pytest.mark.parametrize(
    ("written", "pin"),
    [
        ("button.3", "button.3"),
        ("Button 03", "button.3"),
        ("button0", "button.0"),
        (" AXIS.1", "axis.1"),
        ("Hat 0 Up", "hat.0.up"),
    ],
)
def test_an_input_is_read_as_people_type_it(tmp_path, written, pin):
    [board] = load(tmp_path, f'{JOYSTICK}[switch.a]\npin = "{written}"')
    assert board.controls["a"].pin.written == pin


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('chip = "joystick"', "needs its `device`"),
        ('chip = "esp32"\ndevice = "Yoke"', "only a joystick has a `device`"),
        ('chip = "esp32"\n[switch.a]\npin = "button.3"', 'says chip = "joystick"'),
        (f"{JOYSTICK}[switch.a]\npin = 3", "3 is not an input of a joystick"),
        (f"{JOYSTICK}[switch.a]\npin = 1003", "1003 is not an input of a joystick"),
        (f'{JOYSTICK}[switch.a]\npin = "button.256"', '"button.0" to "button.255"'),
        (f'{JOYSTICK}[switch.a]\npin = "button.-1"', "is not an input"),
        (f'{JOYSTICK}[switch.a]\npin = "axis.0-"', "is not an input"),
        (f'{JOYSTICK}[switch.a]\npin = "-axis.0"', "is not an input"),
        (f'{JOYSTICK}[module.m]\ntype = "force-feedback"\npusher = false', "write pusher = []"),
        (f'{SPRING}flightgear = {{ value = "/a", center = "/b" }}', "Did you mean `centre`"),
        (f'{JOYSTICK}[switch.a]\npin = "hat.0"', "up, right, down, left"),
        (f'{JOYSTICK}[lever.a]\npin = "button.1"', "needs an axis"),
        (f'{JOYSTICK}[led.a]\npin = "button.1"', "no pins for a led"),
        (f'{JOYSTICK}[chip.a]\ntype = "mcp23017"\npins = {{ sda = 1, scl = 2 }}', "no pins for"),
        (f'{JOYSTICK}[knob.a]\npins = ["button.1", "button.2"]\nedges = 2', "`edges` does nothing"),
        (f'{JOYSTICK}[knob.a]\npins = ["button.1", "Button 1"]', "used twice"),
    ],
)
def test_a_fault_is_named_once(tmp_path, text, fault):
    with pytest.raises(ConfigError) as raised:
        load(tmp_path, text)
    assert [fault in it.text for it in raised.value.faults] == [True]


def test_a_released_board_may_still_call_a_chip_button(tmp_path):
    chip = '[chip.button]\ntype = "mcp23017"\npins = { sda = 21, scl = 22 }\n'
    [board] = load(tmp_path, f'chip = "esp32"\n{chip}[switch.a]\npin = "button.3"')
    assert board.controls["a"].pin.chip == "button"


def test_two_files_cannot_share_one_device(tmp_path):
    with pytest.raises(ConfigError, match="`b0` names this joystick too"):
        load(tmp_path, JOYSTICK, f"{JOYSTICK}device_id = 2")
    assert len(load(tmp_path, f"{JOYSTICK}device_id = 1", f"{JOYSTICK}device_id = 2")) == 2


def test_modules_and_keypads_take_a_joysticks_inputs(tmp_path):
    module = (
        '[module.com]\ntype = "com-radio"\nswap = "hat.0.up"\ninner = ["button.1", "button.2"]\n'
    )
    keypad = '[keypad.pad]\nkeys = ["A", "B"]\nchip = "button"\nfirst = 8\n'
    [board] = load(tmp_path, JOYSTICK + module + keypad)
    pins = {str(use.pin) for it in board.controls.values() for use in it.pin_uses()}
    assert pins == {"hat.0.up", "button.1", "button.2", "button.8", "button.9"}
