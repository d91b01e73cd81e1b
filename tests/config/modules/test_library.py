"""Every module of the library, with every choice and every part."""

import itertools
import json

import pytest

from pitlink.config.board_set import load_boards
from pitlink.config.editing.toml_values import inline_toml
from pitlink.config.faults import ConfigError
from pitlink.config.modules.catalogue import list_modules
from pitlink.config.sync_policy import left_by_a_sync
from pitlink.sims import dialects
from tests.support import BOARDS
from tests.support.daemon import pitlink

HARDWARE = """
chip = "esp32s3"
[chip.windows]
type = "max7219"
pins = { din = 38, clk = 39, cs = 40 }
chain = 2
"""
JOYSTICK = """
chip = "joystick"
device = "Stick {}"
"""
AIRCRAFT = ["c172p", "A320-200-CFM", "737-800YV", "777-200ER", "ufo"]
MODULES = {module.type: module for module in list_modules()}
USES = [
    (module.type, {parameter.name: choice} if parameter else {})
    for module in MODULES.values()
    for parameter in [next((it for it in module.parameters if it.choices), None)]
    for choice in (parameter.choices if parameter else [None])
]


def board_text(name, parameters, board="m"):
    """A board with every part of one module."""
    pins, offsets = iter(range(4, 19)), itertools.count(0, 8)
    keys = {"type": name, **parameters}
    for part in MODULES[name].parts:
        count = {"knob": 2, "selector": 3 if part.name == "three_way" else 5}.get(part.kind)
        if part.kind == "digits":
            keys[part.name] = {"chip": "windows", "offset": next(offsets)}
        elif part.kind in ("dial", "attitude", "compass", "force"):
            keys[part.name] = {}
        else:
            keys[part.name] = [*itertools.islice(pins, count)] if count else next(pins)
    hardware = JOYSTICK.format(board) if name == "force-feedback" else HARDWARE
    return f'module.{board} = {inline_toml(keys)}\n[board]\nname = "{board}"{hardware}'


def with_all_parts(folder, name, parameters):
    (folder / "m.toml").write_text(board_text(name, parameters))
    return load_boards([folder], dialects())[0]


@pytest.mark.parametrize(("name", "parameters"), USES, ids=str)
def test_it_loads_with_no_warning(tmp_path, name, parameters):
    board = with_all_parts(tmp_path, name, parameters)
    assert list(board.controls) == MODULES[name].control_names("m")
    assert board.cautions == ()
    assert all(part.description for part in MODULES[name].parts)


@pytest.mark.parametrize(
    ("sim", "aircraft"),
    [*(("flightgear", it) for it in AIRCRAFT), ("xplane", None), ("devicelink", None)],
)
def test_raising_the_gear_is_a_hazard_and_lowering_it_is_not(tmp_path, sim, aircraft):
    board = with_all_parts(tmp_path, "gear-lever", {})
    for control, down in (("m_lever", 1), ("m_three_way", 2)):
        actions = [it.compiled() for it in board.wiring(sim, aircraft).inputs[control]]
        hazardous = {
            position: action.is_hazardous(operation.value({}))
            for action in actions
            for position, operation in action.operations.items()
        }
        assert (hazardous[0], hazardous[down]) == (True, False)


def test_a_sync_never_selects_reverse(tmp_path):
    left = left_by_a_sync(with_all_parts(tmp_path, "throttle", {}))
    assert {sim for sims in left.values() for sim in sims} == {"flightgear", "xplane"}


@pytest.mark.parametrize("name", ["a320-fcu", "737-mcp"])
def test_an_autopilot_panel_takes_under_100_lines(name):
    assert len((BOARDS / f"{name}.toml").read_text("utf-8").splitlines()) < 100


def test_the_command_lists_and_describes_them(tmp_path):
    (tmp_path / "mine.toml").write_text('description = "My lamp. It glows."\n[led.lamp]')
    listed = pitlink("modules", cwd=tmp_path).stdout
    assert all(name in listed for name in [*MODULES, "mine.toml", "My lamp"])
    assert "outer = [PIN, PIN]" in pitlink("modules", "com-radio").stdout
    [radio] = json.loads(pitlink("modules", "nav-radio", "--json").stdout)
    assert [choice["value"] for choice in radio["parameters"][0]["choices"]] == [1, 2]
    refused = pitlink("modules", "flap")
    assert (refused.returncode, "Did you mean `flaps`?" in refused.stderr) == (1, True)


def load_module(folder, text):
    (folder / "m.toml").write_text(f'[module.m]\n{text}\n[board]\nname = "m"{HARDWARE}')
    return load_boards([folder], dialects())[0]


@pytest.mark.parametrize(
    ("wiring", "count"),
    [
        ("selector = [4, 5, 6, 7, 8]", 5),
        ("selector = { pins = [4, 5], centre_off = true }", 3),
        ("selector = { pin = 4, positions = 6 }", 6),
        ('[selector.m_selector]\npins = [4, 5, 6, 7]\ncode = "gray"\npositions = 9', 9),
    ],
)
def test_a_flap_selector_of_any_size_runs_from_up_to_full(tmp_path, wiring, count):
    board = load_module(tmp_path, f'type = "flaps"\n{wiring}')
    [action] = board.wiring("xplane", None).inputs["m_selector"]
    values = [
        action.compiled().operations[at].value({"panel.m.m_selector": at}) for at in range(count)
    ]
    assert values == pytest.approx([at / (count - 1) for at in range(count)])


def test_a_gear_lamp_that_is_made_a_pixel_stays_green(tmp_path):
    part = 'nose = { kind = "pixel", chip = "ws2812", pin = 4, length = 1 }'
    pixel = load_module(tmp_path, f'type = "gear-lever"\n{part}').controls["m_nose"]
    led = load_module(tmp_path, 'type = "gear-lever"\nnose = 4').controls["m_nose"]
    assert (pixel.kind, pixel.color) == ("pixel", led.lens)


@pytest.mark.parametrize(
    "text",
    [
        'type = "transponder"\nselector = [4, 5, 6, 7]',
        'type = "com-radio"\nactive = { chip = "tm1637", pins = { clk = 4, dio = 5 } }',
        'type = "flaps"\nselector = [4]',
        'type = "flaps"\nselector = { kind = "switch", pin = 4 }',
    ],
)
def test_a_part_that_does_not_suit_the_module_is_blamed_on_its_own_line(tmp_path, text):
    with pytest.raises(ConfigError) as raised:
        load_module(tmp_path, text)
    assert {(it.path.name, it.line) for it in raised.value.faults} == {("m.toml", 3)}
