import codecs
import contextlib
import itertools
import os
import time
import tomllib

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitlink.config.editing import save as edit
from pitlink.config.editing.changes import toml_value
from pitlink.config.editing.save import NewerEditError, edit_board, version_of
from pitlink.config.editing.toml_edit import with_key
from pitlink.config.faults import ConfigError
from pitlink.config.load import load_board
from pitlink.config.schema import board_schema
from pitlink.config.source import Source
from pitlink.home import shipped_boards
from pitlink.sims import dialects

PANEL = """\
[board]
name = "panel"
chip = "esp32"

[switch.a]  # left
pin   = 13  # blue wire

# The knob
[knob.k]
pins = [32, 33]

[switch.b]
pin = 14
"""
A = ("switch", "a")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "panel.toml").write_text(PANEL)
    return tmp_path / "panel.toml"


@pytest.mark.parametrize(("mark", "newline"), [(b"", b"\n"), (codecs.BOM_UTF8, b"\r\n")])
def test_only_the_changed_lines_change(path, mark, newline):
    path.write_bytes(mark + PANEL.encode().replace(b"\n", newline))
    path.chmod(0o640)
    mode = path.stat().st_mode
    changes = {A: {"pin": 4, "flightgear": {"set": "/a"}}, ("switch", "c d"): {"pin": 16}}
    assert edit_board(path, changes, dialects()) == version_of(path)
    wanted = PANEL.replace("13  # blue wire\n", '4  # blue wire\nflightgear = { set = "/a" }\n')
    wanted += '\n[switch."c d"]\npin = 16\n'
    assert path.read_bytes() == mark + wanted.encode().replace(b"\n", newline)
    assert path.stat().st_mode == mode
    assert [it.name for it in path.parent.iterdir()] == ["panel.toml"]


def test_a_change_that_does_not_load_is_not_saved(path):
    with pytest.raises(ConfigError, match="flash"):
        edit_board(path, {A: {"pin": 6}}, dialects())
    assert path.read_text() == PANEL


SHARED = """\
[lever.throttle]
pin = 34
invert = true
raw_centre = 2000
flightgear = "/shared"
[led.lamp]
pin = 4
flightgear = "/lamp"
"""
THROTTLE = ("lever", "throttle")


def including(tmp_path, name, included, more=""):
    path = tmp_path / f"{name}.toml"
    path.write_text(f'include = ["{included}"]\n[board]\nname = "{name}"\nchip = "esp32"\n{more}')
    return path


def calibrate(path, low, high, invert=None, centre=None):
    keys = {"raw_min": low, "raw_max": high, "raw_centre": centre, "invert": invert}
    edit_board(path, {THROTTLE: keys}, dialects())


def calibration(path):
    lever = load_board(path, dialects()).controls["throttle"]
    return lever.raw_min, lever.raw_max, lever.invert, lever.raw_centre


def test_boards_that_share_a_lever_keep_their_own_calibrations(tmp_path):
    (tmp_path / "shared.toml").write_text(SHARED)
    left, right = (including(tmp_path, name, "shared.toml") for name in ("left", "right"))
    calibrate(left, 100, 3000)
    calibrate(right, 500, 3500, True, 1800)
    assert calibration(left) == (100, 3000, False, None)
    jsonschema.validate(tomllib.loads(left.read_text()), board_schema(dialects()))
    assert calibration(right) == (500, 3500, True, 1800)
    assert (tmp_path / "shared.toml").read_text() == SHARED


def test_a_board_that_includes_another_board_keeps_its_calibration(path, tmp_path):
    path.write_text(PANEL + "[lever.throttle]\npin = 34\n")
    copy = including(tmp_path, "copy", path.name)
    calibrate(copy, 100, 3000)
    calibrate(path, 500, 3500, True, 1800)
    assert calibration(copy) == (100, 3000, False, None)


@pytest.mark.parametrize("table", [THROTTLE, ("led", "lamp")])
@pytest.mark.parametrize("overrides", [False, True])
def test_unwiring_changes_only_the_boards_own_file(tmp_path, table, overrides):
    (tmp_path / "shared.toml").write_text(SHARED)
    own = f'[{".".join(table)}]\nflightgear = "/own"\n' * overrides
    left = including(tmp_path, "left", "shared.toml", own)
    edit_board(left, {table: {"flightgear": None}}, dialects())
    assert (tmp_path / "shared.toml").read_text() == SHARED
    assert left.read_text().endswith(f"[{'.'.join(table)}]\nflightgear = []\n")
    assert edit.written_value(Source(left), (*table, "flightgear")) == "[]"


LISTED = """\
flightgear = [  # in this order
    # The pump comes first.
    { set = '/pump' },   # left

    { set = '/fan' },    # right
]  # done
"""


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ('[{set="/pump"}, {set="/fan"}]', LISTED),
        ('[{set="/pump"}, {set="/horn"}]', LISTED.replace("'/fan'", '"/horn"')),
        ('[{set="/fan"}]', LISTED.replace("{ set = '/pump' },   ", "")),
        (
            '[{set="/pump"}, "/horn", {set="/fan", value=true}]',
            LISTED.replace("left\n", 'left\n    "/horn",\n').replace("n' ", "n', value = true "),
        ),
        ('[\n  "/a",  # mine\n]', 'flightgear = [\n  "/a",  # mine\n]  # done\n'),
        (
            '"/a"',
            "# in this order\n# The pump comes first.\n# left\n# right\n"
            'flightgear = "/a"  # done\n',
        ),
    ],
)
def test_a_list_over_several_lines_keeps_its_layout(path, typed, wanted):
    path.write_text(PANEL + LISTED, newline="\r\n")
    edit_board(path, {("switch", "b"): {"flightgear": toml_value(typed)}}, dialects())
    assert path.read_bytes() == (PANEL + wanted).replace("\n", "\r\n").encode()


def test_a_binding_is_offered_as_it_is_written(path):
    path.write_text(PANEL + LISTED, newline="\r\n")
    written = edit.written_value(Source(path), ("switch", "b", "flightgear"))
    assert f"flightgear = {written}  # done\n" == LISTED


def test_a_comment_stays_with_its_calibration_point():
    text = "[servo.s]\ncalibration = [\n\t[0, 600],  # empty\n\t[9, 2400]  # full\n]"
    changed = with_key(text, ("servo", "s", "calibration"), [[0, 610], [5, 1500], [9, 2390]])
    assert changed.split("\n\t")[1:] == ["[0, 610],  # empty", "[5, 1500],", "[9, 2390]  # full\n]"]


@pytest.mark.parametrize(
    ("refusals", "saved_by_other", "complaint"),
    [(2, "", None), (99, "", "Close any program"), (1, "# theirs\n", "changed meanwhile")],
)
def test_a_save_waits_for_a_program_that_holds_the_file(
    path, monkeypatch, refusals, saved_by_other, complaint
):
    replace, tries = os.replace, itertools.count()

    def locked(scratch, target):
        if next(tries) < refusals:
            path.write_text(PANEL + saved_by_other)
            raise PermissionError(13, "Access is denied")
        replace(scratch, target)

    monkeypatch.setattr(os, "replace", locked)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with pytest.raises(ConfigError, match=complaint) if complaint else contextlib.nullcontext():
        edit_board(path, {A: {"pin": 4}}, dialects())
    assert path.read_text() == (PANEL + saved_by_other if complaint else PANEL.replace("13", "4"))
    assert list(path.parent.iterdir()) == [path]


def test_a_newer_edit_is_kept(path, monkeypatch):
    seen = version_of(path)
    path.write_text(PANEL + "# mine\n")
    with pytest.raises(NewerEditError):
        edit_board(path, {A: {"pin": 4}}, dialects(), version=seen)
    monkeypatch.setattr(edit, "load_boards", lambda *_: path.write_text(PANEL + "# later\n"))
    with pytest.raises(NewerEditError):
        edit_board(path, {A: {"pin": 4}}, dialects())
    assert path.read_text() == PANEL + "# later\n"


SPELLINGS = [
    "[switch.a]\npin = 1\nfg.set = 'x'  # kept\nfg.on = 'y'\n",
    "[switch.a]\npin = 1\n[switch.a.fg]  # kept\nset = 'x'\n[led.z]\npin = 2",
    "[switch.a]\npin = 1\n[[switch.a.fg]]\nset = 'x'  # kept\n[[switch.a.fg]]\nset = 'y'\n",
    "[switch.a]\nfg = [\n  'x',  # kept\n  ']',\n]\npin = 1\n",
    "[switch]\na = { pin = 1, fg = 'x' }  # kept\n",
    "switch.a.pin = 1  # kept\n[led.z]\npin = 2\n",
    "[ switch . 'a' . fg ]\nset = '''\n[x]\n'''  # kept\n",
    "# kept\n",
]
VALUES = st.recursive(
    st.integers(-99, 99) | st.booleans() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@given(st.sampled_from(SPELLINGS), st.sampled_from(["fg", "pin", "new"]), VALUES | st.none())
def test_every_spelling_takes_any_value(text, name, value):
    changed = with_key(text, (*A, name), value)
    tables = [tomllib.loads(it) for it in (text, changed)]
    wanted, got = (it.pop("switch", {}).get("a", {}) for it in tables)
    assert got == {key: it for key, it in (wanted | {name: value}).items() if it is not None}
    assert tables[0] == tables[1]
    assert "# kept" in changed


@pytest.mark.parametrize("board", sorted(shipped_boards().glob("*.toml")), ids=lambda it: it.stem)
def test_a_shipped_board_keeps_every_byte(board):
    text = board.read_text(encoding="utf-8")
    assert with_key(with_key(text, ("board", "x"), 1), ("board", "x"), None) == text


@given(st.text("[]{}=,\"'1a.#\n ", max_size=12))
def test_typed_text_is_one_value_or_refused(text):
    with contextlib.suppress(ValueError):
        assert "\nb" not in toml_value(text + "\nb = 1").as_string()


def test_a_typed_value_keeps_its_spelling(path):
    edit_board(path, {A: {"flightgear": toml_value("{set='/a'}")}}, dialects())
    assert "flightgear = {set='/a'}\n" in path.read_text()
