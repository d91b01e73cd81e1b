import codecs
import contextlib
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitlink.config import edit
from pitlink.config.edit import NewerEditError, edit_board, toml_value, version_of
from pitlink.config.faults import ConfigError
from pitlink.config.toml_edit import with_key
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
    changes = {A: {"pin": 4, "flightgear": {"set": "/a"}}, ("switch", "c d"): {"pin": 16}}
    assert edit_board(path, changes, dialects()) == version_of(path)
    wanted = PANEL.replace("13  # blue wire\n", '4  # blue wire\nflightgear = { set = "/a" }\n')
    wanted += '\n[switch."c d"]\npin = 16\n'
    assert path.read_bytes() == mark + wanted.encode().replace(b"\n", newline)
    assert path.stat().st_mode & 0o777 == 0o640
    assert [it.name for it in path.parent.iterdir()] == ["panel.toml"]


def test_a_change_that_does_not_load_is_not_saved(path):
    with pytest.raises(ConfigError, match="flash"):
        edit_board(path, {A: {"pin": 6}}, dialects())
    assert path.read_text() == PANEL


def test_a_change_lands_in_the_included_file_behind_its_link(path, tmp_path):
    top, link = tmp_path / "top.toml", tmp_path / "link.toml"
    link.symlink_to(path)
    top.write_text('include = ["link.toml"]\n[switch.a]\npin = 16\n')
    edit_board(top, {A: {"pin": 17, "sync": False}}, dialects())
    assert top.read_text() == 'include = ["link.toml"]\n[switch.a]\npin = 17\n'
    assert path.read_text() == PANEL.replace("wire\n", "wire\nsync = false\n")
    assert link.is_symlink()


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
