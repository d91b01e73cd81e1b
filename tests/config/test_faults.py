import re
from pathlib import Path

import pytest

from pitlink.config.board_set import load_boards
from pitlink.config.faults import ConfigError
from pitlink.sims import dialects
from tests.support import TRAINER
from tests.support.daemon import pitlink

HEADING = '[board]\nname = "a"\nchip = "esp32"\n'
SWITCH = "[switch.s]\npin = 13\n"
KNOB = "[knob.k]\npins = [32, 33]\n"
LEVER = "[lever.l]\npin = 34\n"
LED = "[led.l]\npin = 27\n"
DIGITS = '[digits.d]\nchip = "max7219"\nwidth = 4\n'
WIRED_DIGITS = DIGITS + "pins = {din = 23, clk = 18, cs = 19}\n"


def faults(tmp_path, text, **others):
    for name, other in others.items():
        (tmp_path / f"{name}.toml").write_text(other)
    (tmp_path / "a.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(ConfigError) as raised:
        load_boards([tmp_path / "a.toml"], dialects())
    return raised.value.faults


@pytest.mark.parametrize(("text", "complaint"), [
    (SWITCH + "invret = true", "Did you mean `invert`?"),
    (SWITCH + 'flightgaer = "/a"', "Did you mean `flightgear`?"),
    (SWITCH + 'flightgear.contrl = "a/b"', "Did you mean `control`?"),
    (SWITCH + 'flightgear = "/a b"', "property path"),
    (SWITCH + 'devicelink = "gaer"', "`gear`"),
    (SWITCH + 'flightgear = {set = "/a", step = 2}', "`step` does nothing"),
    (SWITCH + 'flightgear = {set = "/a", toggle = "/b"}', "exactly one of"),
    (SWITCH + "flightgear = {values = [0, 1]}", "exactly one of"),
    (SWITCH + 'flightgear = {set = "/a", values = [0, 1, 2]}', "each of the 2 positions"),
    (SWITCH + 'flightgear = {set = "/a", on = "long"}', "unknown event"),
    (SWITCH + 'flightgear = [\n"/a",\n{set = "/b", when = "{/c} >"}]', "is not an expression"),
    (SWITCH + 'flightgear = {set = "/a", when = "{panel.nope}"}', "unknown input `nope`"),
    (SWITCH + 'panel = "var.nope"', "unknown variable"),
    (SWITCH + 'panel = "/a"', "no sim is named here"),
    (SWITCH + "[button.b]\npin = 13", "GPIO13"),
    (SWITCH + "[button.s]", "has this name"),
    (SWITCH + "pin = 14", "written twice"),
    (WIRED_DIGITS + 'flightgear.labels = {0 = "a", 0.5 = "b"}', 'Write "0.5"'),
    (SWITCH + "[aircraft.x.switch.t]", "Did you mean `switch.s`?"),
    ('[switch.s]\npin = "left.3"', "unknown chip `left`"),
    ("[switch.s]\npin = 1.5", "is not a pin"),
    ("[switch.s]", "`pin` is missing"),
    ("[switch]\npin = 13", "as in [switch.NAME]"),
    ("[swich.s]", "Did you mean `switch`?"),
    (KNOB + 'flightgear = {adjust = "/a", wrap = true}', "`wrap` needs"),
    (KNOB + 'flightgear = {adjust = "/a", min = 2, max = 1}', "above `min`"),
    (KNOB + 'flightgear = {adjust = "/a", step = nan}', "not a number"),
    (KNOB + 'devicelink = "nav_lights"', "has no direction"),
    (LED + 'flightgear = {value = "/a", format = ".1f"}', "`format` does nothing"),
    (LED + 'flightgear = ["/a", "/b"]', "never shown"),
    (LED + "flightgear = \"{/a}.__class__\"", "only + - *"),
    (LED + "flightgear = \"open('x') + {/a}\"", "no function `open`"),
    (LED + f'flightgear = "{"-" * 1900}{{/a}}"', "expression"),
    (LED + f'flightgear = "{"{/a} + " * 900}1"', "over 2000 characters"),
    (DIGITS + "pins = {din = 23, clk = 18, cs = 19, css = 5}", "Did you mean `cs`?"),
    (WIRED_DIGITS + 'flightgear = {value = "/a", format = "%.3f"}', "not a format"),
    (WIRED_DIGITS + 'flightgear = {value = "/a", units = ["m", "kt"]}', "not to `kt`"),
    ('[machine.m]\nstates = ["x"]\ntransitions = [{when = true, to = "y"}]', "unknown state `y`"),
    ('[var.v]\nflightgear = "/a"\n' + SWITCH + 'panel = "var.v"', "cannot be set"),
    (SWITCH + 'flightgear = {set = "/a", when = "/b > 20"}', "needs braces"),
    (SWITCH + 'flightgear = {set = "/a", value = [1, 2]}', "not a list"),
    (SWITCH + 'devicelink = {set = "weapon_1", value = [1]}', "not a list"),
    (SWITCH + 'devicelink = {set = "gear", values = [-1, 1]}', "is 0 or 1"),
    (SWITCH + 'devicelink = {set = "nav_lights", values = [1, 0]}', "`values` does nothing"),
    (SWITCH + 'devicelink = {set = "nav_lights", value = 1}', "only fires"),
    ('[selector.s]\npins = [4, 13, 14]\ndevicelink = "gear"', "for each position"),
    ('[button.b]\npin = 4\ndevicelink = {set = "gear", values = [0, 1]}', "does nothing"),
    ('[lever.l]\npin = 34\ndevicelink = {set = "throttle[0]", pickup = true}', "does not report"),
    (KNOB + 'flightgear = {control = "a/b", max = 5}', "`max` does nothing"),
    (KNOB + 'flightgear = {control = "a/b", step = 0.1}', "whole number"),
    (KNOB + 'flightgear = {adjust = "/a", step = 0}', "other than 0"),
    (KNOB + 'flightgear = {adjust = "/a", channels = "MHz", min = 118}', "both `min` and `max`"),
    (KNOB + 'flightgear = {adjust = "/a", channels = "25kHz", snap = true}', "`snap` does nothing"),
    (SWITCH + '[machine.m]\nstates = ["x"]\ntransitions = [{on = "s."}]', "and its event"),
    (LEVER + 'flightgear = {set = "/a", values = [0, 0,8]}', "decimal comma"),
    *((LEVER + f'flightgear = {{set = "/a", values = {it}}}', "decimal comma")
      for it in ("[0,0,8]", "[0, 0.5, 0,8]", "[0.2, 0,8]", "[-1,0,8]")),
    (LEVER + 'flightgear = {control = "a/b", detents = [0, 0,33, 0,66]}', "decimal comma"),
    (LEVER + 'flightgear = {set = "/a", detents = [0,5]}', "decimal comma"),
    (SWITCH + 'flightgear = {set = "/a", values = [0, 0,5]}', "decimal comma"),
    (KNOB + 'flightgear = {cycle = "/a", values = [0, 0,5, 1]}', "decimal comma"),
    (KNOB + 'devicelink = {adjust = "flaps", step = "0,02"}', "Write 0.02, without quotes"),
    (KNOB + 'devicelink = {adjust = "flaps", step = "0.02"}', "without quotes"),
    (SWITCH + 'flightgear = {set = "/a", hazard = false, safe = 1}', "`safe` does nothing"),
    ('include = "x.toml"', "above the file's first table"),
])  # fmt: skip
def test_a_fault_on_the_last_line_is_found_there(tmp_path, text, complaint):
    found = [it for it in faults(tmp_path, HEADING + text) if complaint in it.text]
    assert [it.line for it in found] == [(HEADING + text).count("\n") + 1]


def test_every_fault_is_reported_at_once(tmp_path):
    text = TRAINER.read_text().replace("pin = 13", "pin = 6").replace("format", "fromat")
    (tmp_path / "a.toml").write_text(text)
    checked = pitlink("check", tmp_path / "a.toml", tmp_path / "absent.toml")
    assert checked.returncode == 1
    assert re.findall(r"(\w+).toml:(\d+)", checked.stderr) == [
        ("a", "8"), ("a", "50"), ("a", "51"), ("absent", "1"),
    ]  # fmt: skip


@pytest.mark.parametrize(("text", "complaint"), [
    ("", "[board] is missing"),
    (HEADING.encode("utf-16"), "Save the file as UTF-8"),
    ((HEADING + "# caf\xe9").encode("cp1252"), "Save the file as UTF-8"),
    (HEADING.replace('"a"', "\u201ca\u201d"), "straight quotes"),
    (HEADING.replace("= ", "=\u00a0"), "Retype the no-break space"),
        (f"```toml\n{HEADING}```", "Remove the ```"),
        ("#" * 2_000_001, "at most 2,000,000 bytes"),
    ("x = " + "[" * 5000, "nest more than"),
    ("x = " + "[" * 40 + "]" * 40, "nest more than"),
    ('include = ["a.toml"]', "makes a loop"),
    ('include = ["b.toml"]', "no file"),
    (f'include = ["{"b" * 5000}"]', "no file"),
    ("a." * 200_000 + "a = 1", "nest more than"),
], ids=range(13))  # fmt: skip
def test_a_file_that_cannot_be_read_says_why(tmp_path, text, complaint):
    [fault] = faults(tmp_path, text)
    assert complaint in fault.text


@pytest.mark.parametrize(
    ("names", "complaint"), [(["b", "c"], "bytes"), (["b"] * 9999, "64 files")]
)
def test_includes_count_towards_the_limits(tmp_path, names, complaint):
    text, half = f"include = {[f'{name}.toml' for name in names]}", "#" * 1_100_000
    [fault] = faults(tmp_path, text, b=half, c=half)
    assert complaint in fault.text


@pytest.mark.parametrize(
    ("line", "name"),
    [("[switch.batería]", "batería"), ("[switch.écran-2]", "écran-2"), ("höhe = 1", "höhe")],
)
def test_a_name_with_an_accent_is_told_to_use_quotes(tmp_path, line, name):
    [fault] = faults(tmp_path, (HEADING + line).encode())
    assert f'needs quotes. Write "{name}"' in fault.text


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("[switch.s]\nPIN = 13", "pin"),
        ("[knob.k]\npin = [32, 33]", "pins"),
        (WIRED_DIGITS.replace("din", "DIN"), "din"),
        ('[chip.c]\nTYPE = "mcp23017"', "type"),
    ],
)
def test_a_misspelt_key_is_not_also_called_missing(tmp_path, text, meant):
    [fault] = faults(tmp_path, HEADING + text)
    assert f"Did you mean `{meant}`?" in fault.text


def test_a_flood_of_errors_is_cut_short(tmp_path):
    found = faults(tmp_path, HEADING + SWITCH + "".join(f"k{n} = 1\n" for n in range(20_000)))
    assert len(found) == 201
    assert any("stopped after 200" in it.text for it in found)


def test_a_name_that_the_system_refuses_is_a_fault(tmp_path):
    with pytest.raises(ConfigError, match="cannot read"):
        load_boards([tmp_path / ("x" * 300)], dialects())


def test_an_x_plane_array_takes_a_list(tmp_path):
    (tmp_path / "a.toml").write_text(HEADING + SWITCH + 'xplane = {set = "a/b", value = [1, 2]}')
    [board] = load_boards([tmp_path], dialects())
    assert board.wiring("xplane").inputs["s"][0].table.value == (1, 2)


@pytest.mark.parametrize("values", ["[0, 0, 8]", "[0,50,100]", "[-1,0,1]", "[0,0.5, 1]"])
def test_whole_numbers_are_not_taken_for_decimal_commas(tmp_path, values):
    lever = LEVER + f'flightgear = {{set = "/a", values = {values}}}'
    (tmp_path / "a.toml").write_text(HEADING + lever)
    [board] = load_boards([tmp_path], dialects())
    assert len(board.wiring("flightgear").inputs["l"][0].table.values) == 3


def test_a_value_beyond_the_sims_range_is_pointed_out(tmp_path):
    lever = '[lever.l]\npin = 34\ndevicelink = {set = "throttle", values = [0, 100]}'
    (tmp_path / "a.toml").write_text(HEADING + lever)
    [board] = load_boards([tmp_path], dialects())
    assert "runs from -1 to 1" in board.cautions[0].text


def test_a_fault_in_an_included_file_is_placed_there(tmp_path):
    [fault] = faults(tmp_path, 'include = ["b.toml"]\n' + HEADING, b="\n[switch.s]\npin = 6")
    assert (fault.path.name, fault.line) == ("b.toml", 3)


def test_the_including_file_wins_key_by_key_and_a_folder_skips_fragments(tmp_path):
    (tmp_path / "b.toml").write_text(KNOB + 'flightgear = {adjust = "/a", step = 5}\n' + SWITCH)
    (tmp_path / "a.toml").write_text(
        f'include = ["b.toml"]\n{HEADING}{LED}[knob.k]\nflightgear = "/b"'
    )
    [board] = load_boards([tmp_path], dialects())
    [act] = board.wiring("flightgear").inputs["k"]
    assert (list(board.controls), act.targets[0].name, act.table.step) == (
        ["k", "s", "l"],
        "/b",
        None,
    )


def test_two_files_may_not_share_a_boards_name(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.toml").write_text(HEADING)
    with pytest.raises(ConfigError, match="is named `a` too"):
        load_boards([tmp_path], dialects())


def test_nasal_is_pointed_out_but_passes(tmp_path):
    (tmp_path / "a.toml").write_text(HEADING + '[button.b]\npin = 4\nflightgear.nasal = "print(1)"')
    checked = pitlink("check", tmp_path / "a.toml")
    assert (checked.returncode, "a.toml:6: warning" in checked.stderr) == (0, True)
    assert "Nasal" in checked.stderr


@pytest.mark.parametrize("resave", [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "# Übung für die Cessna\n" + text.rstrip(),
    lambda text: text.replace("pin = 13", 'pin = "GPIO13"').replace("pin = 14", 'pin = "14"'),
    lambda text: text.replace('"esp32"', '"ESP32"').replace("max7219", "MAX7219"),
])  # fmt: skip
def test_a_file_as_people_save_it_means_the_same(tmp_path, resave):
    (tmp_path / "a.toml").write_bytes(resave(TRAINER.read_text()).encode())
    [theirs], [ours] = (load_boards([Path(it)], dialects()) for it in (tmp_path, TRAINER))
    assert (theirs.mcu, theirs.chips, theirs.controls) == (ours.mcu, ours.chips, ours.controls)


@pytest.mark.parametrize(("text", "count"), [(SWITCH, "1 control;"), (SWITCH + LED, "2 controls;")])
def test_check_counts_in_plain_english(tmp_path, text, count):
    (tmp_path / "a.toml").write_text(HEADING + text)
    assert f"has {count}" in pitlink("check", tmp_path / "a.toml").stdout
