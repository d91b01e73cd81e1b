"""Modules of a user's own: their names, parameters, overrides, faults and limits."""

import re

import pytest

from pitlink.config.board_set import load_boards
from pitlink.config.editing.save import edit_board
from pitlink.config.faults import ConfigError
from pitlink.config.modules.catalogue import describe_module, list_modules
from pitlink.parts.pins import PinRef
from pitlink.sims import dialects
from tests.support import ROOT

HEADING = '[board]\nname = "a"\nchip = "esp32s3"\n'
ENGINE = """\
description = "One engine."

[parameter.index]
default = 0
min = 0
max = 3

[parameter.limit]
default = 2700

[switch.fuel]
flightgear = "/engine[$index]/fuel"

[lever.power]
flightgear = { set = "/engine[$index]/power", when = "panel.fuel" }

[led.fast]
flightgear = "{/engine[$index]/rpm} > $limit and not {panel.fuel}"

[aircraft."c172*".switch.fuel]
flightgear = "/cessna[$index]/fuel"
"""
LEFT = '[module.left]\ntype = "engine.toml"\nfuel = 4\npower = 5\nfast = 6\n'


@pytest.fixture
def load(tmp_path):
    def load(text, **files):
        for name, other in ({"engine": ENGINE} | files).items():
            (tmp_path / f"{name}.toml").write_text(other, encoding="utf-8")
        (tmp_path / "a.toml").write_text(f"{text}\n{HEADING}", encoding="utf-8")
        [board] = load_boards([tmp_path / "a.toml"], dialects())
        return board

    return load


@pytest.fixture
def fault(load):
    def fault(text, **files):
        with pytest.raises(ConfigError) as raised:
            load(text, **files)
        [found] = raised.value.faults
        return f"{found.path.name}:{found.line}", found.text

    return fault


def target(board, control, aircraft=None):
    [action] = board.wiring("flightgear", aircraft).inputs[control]
    return action.targets[0].name


def shown(board, control, values):
    [choice] = board.wiring("flightgear").outputs[control]
    return (choice.text or choice.value)(values)


def test_each_use_has_its_own_names_pins_and_parameters(load):
    right = '[module.right]\ntype = "engine.toml"\nindex = 1\nlimit = 100\nfuel.pin = 7\nfast = 8\n'
    board = load(f"[button.first]\npin = 1\n{LEFT}{right}[button.last]\npin = 2")
    assert (
        " ".join(board.controls)
        == "first left_fuel left_power left_fast right_fuel right_fast last"
    )
    assert board.controls["right_fuel"].pin == PinRef(7)
    assert target(board, "left_fuel") == "/engine/fuel"
    assert target(board, "right_fuel") == "/engine[1]/fuel"
    assert target(board, "right_fuel", "c172p") == "/cessna[1]/fuel"
    values = {"/engine/rpm": 200, "/engine[1]/rpm": 200}
    values |= {"panel.a.left_fuel": False, "panel.a.right_fuel": False}
    assert [shown(board, f"{side}_fast", values) for side in ("left", "right")] == [False, True]


def test_a_switch_that_is_not_fitted_reads_as_off(load):
    board = load('[module.left]\ntype = "engine.toml"\nfast = 6')
    assert list(board.controls) == ["left_fast"]
    assert shown(board, "left_fast", {"/engine/rpm": 3000, "var.left_fuel": 0}) is True
    assert board.state["left_fuel"].first == 0


def test_a_part_can_have_another_name_and_kind(load):
    board = load(LEFT.replace("fuel = 4", 'fuel = { pin = 4, name = "cock", kind = "button" }'))
    assert board.controls["cock"].kind == "button"
    assert target(board, "cock", "c172p") == "/cessna/fuel"
    assert "panel.a.cock" in board.wiring("flightgear").outputs["left_fast"][0].references


@pytest.mark.parametrize(
    "text",
    [
        LEFT + '[switch.left_fuel]\nflightgear = "/mine"',
        LEFT.replace("fuel = 4", 'fuel = { pin = 4, flightgear = "/mine" }'),
        LEFT + '[aircraft."*".switch.left_fuel]\nflightgear = "/mine"\n[aircraft."c172*"]',
    ],
)
def test_the_users_binding_wins_in_every_aircraft(load, text):
    board = load(text)
    assert {target(board, "left_fuel", name) for name in ("c172p", "ufo")} == {"/mine"}


def test_a_calibration_is_saved_in_the_users_file(load, tmp_path):
    load(LEFT)
    edit_board(tmp_path / "a.toml", {("lever", "left_power"): {"raw_min": 900}}, dialects())
    [board] = load_boards([tmp_path], dialects())
    assert (board.controls["left_power"].raw_min, target(board, "left_power")) == (
        900,
        "/engine/power",
    )
    assert (tmp_path / "engine.toml").read_text() == ENGINE
    assert tmp_path / "engine.toml" in board.files


TWIN = """\
[parameter.limit]
default = 10

[module.left]
type = "engine.toml"
limit = "$limit"

[module.right]
type = "engine.toml"
index = 1

[led.both]
flightgear = "{panel.left_fuel} and {panel.right_fuel}"

[switch.right_fuel]
flightgear = "/crossfeed"
"""


def test_modules_use_modules(load, tmp_path):
    use = (
        '[module.t]\ntype = "twin.toml"\nlimit = 5\nleft = { fuel = 4, fast = 5 }\nright.fuel = 6\n'
    )
    board = load(use + "both = 7", twin=TWIN)
    assert list(board.controls) == ["t_left_fuel", "t_left_fast", "t_right_fuel", "t_both"]
    assert shown(board, "t_left_fast", {"/engine/rpm": 6, "panel.a.t_left_fuel": 0}) is True
    assert shown(board, "t_both", {"panel.a.t_left_fuel": 1, "panel.a.t_right_fuel": 1}) is True
    assert target(board, "t_right_fuel", "c172p") == "/crossfeed"
    listed = describe_module("twin.toml", tmp_path)
    assert [(it.name, it.kind, it.needs()) for it in listed.parts[2:4]] == [
        ("left.fast", "led", ["pin"]),
        ("right.fuel", "switch", ["pin"]),
    ]
    assert set(board.controls) <= set(listed.control_names("t"))
    assert [it.type for it in list_modules(tmp_path)][-2:] == ["engine.toml", "twin.toml"]


def test_chips_variables_and_machines_are_each_uses_own(load):
    pager = """
    [chip.io]
    type = "mcp23017"
    [button.next]
    pin = "io.3"
    [machine.page]
    states = ["a", "b"]
    transitions = [{ on = "next.press", to = "b" }]
    [led.second]
    pin = "io.4"
    panel = "{var.page} == 'b'"
    """
    use = (
        '[module.{}]\ntype = "pager.toml"\nio = {{ pins = {{ sda = 8, scl = 9 }}, address = {} }}\n'
    )
    board = load(use.format("x", 32) + use.format("y", 33), pager=pager)
    assert board.controls["y_next"].pin == PinRef(3, "y_io")
    transitions = board.wiring("flightgear").transitions
    assert [(it.machine, it.control) for it in transitions][1] == ("var.y_page", "panel.a.y_next")
    assert shown(board, "y_second", {"var.y_page": "b", "var.x_page": "a"}) is True


WORDS = """
[parameter.word]
type = "text"
[led.bare]
flightgear = "{/mode} == $word"
[led.quoted]
flightgear = "{/mode} == '$word'"
[digits.window]
chip = "max7219"
width = 8
flightgear.text = "$word {/mode} {({/mode} == $word)}$$"
"""


@pytest.mark.parametrize("word", ["on", "1 or 1", "x' or 'a' == 'a", "{/other}", "a\\", "$word"])
def test_a_parameter_stays_a_value(load, word):
    use = f"[module.m]\ntype = 'w.toml'\nword = '''{word}'''\nbare = 4\nquoted = 5\n"
    board = load(use + "window.pins = { din = 6, clk = 7, cs = 8 }", w=WORDS)
    for lamp in ("m_bare", "m_quoted"):
        assert [shown(board, lamp, {"/mode": mode}) for mode in (word, "off")] == [True, False]
    assert shown(board, "m_window", {"/mode": "off"}) == f"{word} off 0$"


@pytest.mark.parametrize(
    ("binding", "place", "complaint"),
    [
        ('{ nasal = "go($word)" }', "w.toml:4", "cannot be put into a script"),
        ('{ command = "nasal", args.script = "$word" }', "w.toml:4", "cannot be put into a script"),
        ('{ set = "/a", when = "{/b/$word} > 1" }', "a.toml:3", "becomes part of a name"),
        ('{ set = "/a", when = "$word" }', "a.toml:3", "cannot be an expression"),
        ('{ set = "/a", value = "$word" }', "a.toml:3", "cannot be an expression"),
        ('"/$wrod"', "w.toml:4", "Did you mean `word`?"),
    ],
)
def test_a_parameter_never_becomes_code(fault, binding, place, complaint):
    module = f"[parameter.word]\n\n[button.b]\nflightgear = {binding}"
    found = fault('[module.m]\ntype = "w.toml"\nword = "x} or {/y"\nb = 4', w=module)
    assert found[0] == place
    assert complaint in found[1]


RADIO = '[module.com]\ntype = "com-radio"\nswap = 4\n'


@pytest.mark.parametrize(
    ("text", "line", "complaint"),
    [
        (LEFT.replace("5", "43"), 4, "GPIO43"),
        (LEFT + "index = 7", 6, "at most 3"),
        (LEFT + 'index = "1"', 6, "should be a number"),
        (LEFT + "idnex = 1", 6, "Did you mean `index`?"),
        (LEFT + "[lever.left_power]\n\nraw_min = -5", 8, "raw_min"),
        (LEFT.replace("engine", "egnine"), 2, "there is no file"),
        (LEFT + "[button.left_fuel]\npin = 9", 6, "has this name"),
        (RADIO + "number = 9", 4, "It can be one of: 1, 2"),
        (RADIO + "outer = { pins = [5, 6],  edges = 3 }", 4, "edges"),
        (RADIO + "outer = 5", 4, "`pins`"),
        (RADIO + 'active = "windows"', 4, "unknown chip `windows`"),
        (RADIO.replace("com-", "comm-"), 2, "Did you mean `com-radio`?"),
        (RADIO.replace("swap = 4", ""), 1, "give pins to the parts"),
        (RADIO.replace('type = "com-radio"', ""), 1, "`type` is missing"),
        ("module = 4", 1, "each needs a table"),
    ],
)
def test_a_fault_is_on_the_line_that_the_user_wrote(fault, text, line, complaint):
    place, found = fault(text)
    assert place == f"a.toml:{line}"
    assert complaint in found


def test_a_fault_in_a_users_module_names_both_files(fault):
    place, text = fault(LEFT, engine=ENGINE.replace("when =", "wehn ="))
    assert place == "engine.toml:15"
    assert "Did you mean `when`? (used as `left` at " in text
    assert text.endswith("a.toml:1)")


def uses(inner, count, more=""):
    use = f'[module.m{{}}]\ntype = "{inner}.toml"\n{more}\n'
    return "[parameter.p]\ndefault = 'x'\n" + "".join(map(use.format, range(count)))


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"f0": uses("f1", 1), "f1": uses("f0", 1)}, "uses itself"),
        ({f"f{n}": uses(f"f{n + 1}", 1) for n in range(10)}, "at most 8 deep"),
        ({f"f{n}": uses(f"f{n + 1}", 20 * (n < 7)) for n in range(8)}, "at most 4,000 tables"),
        ({f"f{n}": uses(f"f{n + 1}", 1, f"p = '{'$p' * 50}'") for n in range(8)}, "2,000 char"),
    ],
)
def test_limits(fault, files, complaint):
    assert complaint in fault('[module.top]\ntype = "f0.toml"', **files)[1]


def test_a_module_is_no_board(load, tmp_path):
    load(LEFT)
    with pytest.raises(ConfigError, match="this is a module"):
        load_boards([tmp_path / "engine.toml"], dialects())


def test_the_manuals_own_modules_work(load):
    page = (ROOT / "docs/modules.md").read_text("utf-8")
    files = dict(re.findall(r"```toml (\w+)\.toml\n(.*?)```", page, re.S))
    light = '[module.nav]\ntype = "light.toml"\nlight = "navigation"\nswitch = 4\n'
    board = load(files.pop("panel") + light, **files)
    assert target(board, "right_fuel") == "/controls/engines/engine[1]/cutoff"
    assert target(board, "nav_switch") == "/controls/lighting/nav-lights"
    assert list(board.wiring("devicelink").inputs) == ["nav_switch"]
