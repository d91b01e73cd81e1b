"""Changes to whole parts, how they meet another editor's, and how they are taken back."""

import pytest

from pitlink.config.editing.changes import Move, Rename, SetKey, clashes
from pitlink.config.editing.save import Draft, NewerEditError, Revision
from pitlink.config.editing.typed_binding import understood
from pitlink.config.editing.undo import reverted
from pitlink.config.faults import ConfigError
from pitlink.config.source import Source
from pitlink.sims import dialects

HEAD = '# My panel.\n[board]\nname = "p"\nchip = "esp32"\n'
A = '\n# By the door.\n[switch.a]  # red\npin = 13\nflightgear = "/a"\n'
B = '\n[button.b]\npin = 14\n\n[[button.b.flightgear]]\nset = "/b"\n'
C = "\n[switch.c]\npin = 4\n"
OVERRIDE = '\n[aircraft."c172*".switch.a]\nflightgear = "/other"\n'
PANEL = HEAD + A + B + C + OVERRIDE

CHANGES = [
    (SetKey(key=("switch", "a")), HEAD + B + C),
    (SetKey(key=("button", "b")), HEAD + A + C + OVERRIDE),
    (SetKey(key=("aircraft", "c172*", "switch", "a", "flightgear")), HEAD + A + B + C),
    (SetKey(key=("led", "d"), value={"pin": 27}), PANEL + "\n[led.d]\npin = 27\n"),
    (SetKey(key=("switch", "c", "pin"), toml="0x10"), PANEL.replace("pin = 4", "pin = 0x10")),
    (Rename(rename=("switch", "a"), to="é x"), PANEL.replace("switch.a]", 'switch."é x"]')),
    (Rename(rename=("button", "b"), to="z"), PANEL.replace("button.b", "button.z")),
    (Move(move=("switch", "c"), before=("switch", "a")), HEAD + C + A + B + OVERRIDE),
    (Move(move=("switch", "a")), HEAD + B + C + A + OVERRIDE),
]


def source_of(text, path):
    path.write_bytes(text.encode())
    return Source(path)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("change", "wanted"), CHANGES)
def test_a_change_reads_as_if_typed_and_is_undone_around_later_ones(
    tmp_path, change, wanted, line_end
):
    before, wanted = (it.replace("\n", line_end) for it in (PANEL, wanted))
    after = change.made_in(before, source_of(before, tmp_path / "p.toml"))
    assert after == wanted
    assert reverted(after, before, after) == before
    later = after.replace('"esp32"', '"esp32s3"  # new')
    assert reverted(later, before, after) == before.replace('"esp32"', '"esp32s3"  # new')


def test_an_undo_never_overwrites_a_later_change_to_its_key():
    after = PANEL.replace('"/a"', '"/mine"')
    with pytest.raises(ValueError, match=r"switch\.a\.flightgear.*changed again"):
        reverted(PANEL.replace('"/a"', '"/theirs"'), PANEL, after)
    remarked = reverted(after.replace('"/mine"', '"/mine"  # why'), PANEL, after)
    assert remarked == PANEL.replace('"/a"', '"/a"  # why')


def test_an_undo_does_not_bring_back_a_key_of_a_part_that_has_gone():
    after = PANEL.replace('flightgear = "/a"\n', "")
    with pytest.raises(ValueError, match="changed again"):
        reverted(HEAD + B + C, PANEL, after)


@pytest.mark.parametrize(
    ("theirs", "clashing"),
    [
        (PANEL.replace("pin = 13", "pin = 27"), []),
        (PANEL.replace('"/a"', "'/a'  # the same"), []),
        (PANEL.replace('"/a"', '"/mine"'), []),
        (PANEL.replace('"/a"', '"/theirs"'), [("switch", "a", "flightgear")]),
        (PANEL.replace("switch.c", "switch.renamed"), [("switch", "c")]),
    ],
)
def test_only_the_same_key_clashes(tmp_path, theirs, clashing):
    seen, now = (source_of(text, tmp_path / "p.toml") for text in (PANEL, theirs))
    mine = [SetKey(key=("switch", name, "flightgear"), value="/mine") for name in "ac"]
    assert clashes(mine, seen, now) == clashing


def test_an_included_part_is_left_to_its_own_file(tmp_path):
    (tmp_path / "shared.toml").write_text(C)
    source = source_of(text := f'include = "shared.toml"\n{HEAD}{A}', tmp_path / "p.toml")
    part = ("switch", "c")
    for change in (SetKey(key=part), Rename(rename=part, to="x"), Move(move=part)):
        with pytest.raises(ValueError, match=r"comes from shared\.toml"):
            change.made_in(text, source)


def test_several_files_are_saved_all_or_not_at_all(tmp_path):
    one, two = tmp_path / "one.toml", tmp_path / "two.toml"
    other = HEAD.replace('"p"', '"q"')
    one.write_bytes(HEAD.encode())
    with pytest.raises(ConfigError, match="already a file"):
        Draft([Revision(one, None, other)], dialects())
    draft = Draft([Revision(one, HEAD, HEAD + C), Revision(two, None, other)], dialects())
    two.write_text("# Someone else's.")
    with pytest.raises(NewerEditError):
        draft.save()
    assert (one.read_text(), two.read_text()) == (HEAD, "# Someone else's.")


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("/controls/gear[1]/down", '"/controls/gear[1]/down"'),
        ("{/a} == 1 and {/b}", '"{/a} == 1 and {/b}"'),
        ('  flightgear = { control = "a/b" }  # a switch\n', '{ control = "a/b" }'),
        ("flightgear=/a", '"/a"'),
        ('flightgear.control = "a/b"  # a knob', '{ control = "a/b" }'),
        ('flightgear.set = "/a"\nflightgear.value = 1', '{ set = "/a", value = 1 }'),
        ("flightgear.control = \u201ca\u201d", '{ control = "a" }'),
        ('set = "/a", value = 1', '{ set = "/a", value = 1 }'),
        ("{ set = \u201c/a\u201d }", '{ set = "/a" }'),
        ("\u201c/a\u201d", '"/a"'),
        ('[\r\n  "/a",  # one\r\n]', '[\n  "/a",  # one\n]'),
        (" \n", ""),
    ],
)
def test_a_binding_is_taken_as_people_type_it(typed, wanted):
    assert understood(typed, "flightgear", dialects()) == wanted


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ('{ set = "/a"', "closing } is missing"),
        ('set = "/a" }', "opening { is missing"),
        ('["/a", "/b"', "closing ] is missing"),
        ('"/a', "quote is opened"),
        ("{ set = /a }", '/a needs quotes, as in "/a"'),
        ('{ set = "/a", }', "comma before the closing"),
        ('{ set = "/a" value = 1 }', "comma is missing"),
        ('{ set = "/a", value = 0,5 }', "takes a point"),
        ('{ set = "/a",\n value = 1 }', "on one line"),
        ('"/a"\npin = 4', "should be a name in quotes"),
        ('xplane = "sim/a"', "binding for `xplane`"),
        ('xplane.command = "sim/a"', "binding for `xplane`"),
        ("flightgear.control = a/b", "needs quotes"),
    ],
)
def test_or_else_the_cause_is_named(typed, cause):
    with pytest.raises(ValueError) as refusal:
        understood(typed, "flightgear", dialects())
    assert cause in str(refusal.value)
