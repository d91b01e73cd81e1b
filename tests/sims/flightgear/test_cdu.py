"""Laying out a CDU's page, and naming one in a board file."""

import pytest

from pitlink.contract.styled import Cell, cells
from pitlink.sims.flightgear.cdu.canvas import labels_of_canvas
from pitlink.sims.flightgear.cdu.page import CENTER, LEFT, RIGHT, Label, page_text
from pitlink.sims.flightgear.cdu.signs import sign_of, strokes_of
from pitlink.sims.flightgear.cdu.tree import Branch, parse_tree
from pitlink.sims.flightgear.dialect import DIALECT


def row_of(labels):
    return cells(page_text(labels, 12, 1), 1, 12, "#123456")[0]


@pytest.mark.parametrize(
    ("labels", "shown"),
    [
        ([Label("AB", 0, 0.47, LEFT), Label("CD", 0, 11.6, RIGHT)], "AB        CD"),
        ([Label("AB   CD", 0, 0, LEFT), Label("   /", 0, 0, LEFT)], "AB / CD     "),
        ([Label("ABCD", 0, 0, LEFT), Label("EF", 0, 3, LEFT)], "ABCDEF      "),
        ([Label("ABCD", 0, 11, RIGHT), Label("EF", 0, 12, RIGHT)], "      ABCDEF"),
        ([Label("AB", 0, 6, CENTER)] * 2, "     AB     "),
        ([Label("        A B", 0, 0, LEFT, pitch=0.75)], "      A B   "),
        ([Label("A B    ", 0, 12, RIGHT, pitch=0.75)], "      A B   "),
        (
            [Label("ABCD", 0, 3, LEFT, pitch=0.75), Label("EFGHI", 0, 12, RIGHT, pitch=0.75)],
            "  ABCD EFGHI",
        ),
        ([Label("ABCDEFG", 0, 0, LEFT), Label("HIJKLMN", 0, 12, RIGHT)], "ABCDEFGHIJKL"),
        ([Label("A", 0, -5, LEFT), Label("B", 0, 14, LEFT), Label("C", 1, 0, LEFT)], " " * 12),
        ([Label("A\nB\U000f0f00C", 0, 0, LEFT)], "A B?C       "),
    ],
)
def test_labels_share_a_row(labels, shown):
    assert "".join(it.character for it in row_of(labels)) == shown


@pytest.mark.parametrize(
    ("commands", "coordinates", "sign"),
    [
        ([2, 7, 9, 7, 0], [0, 0, 0.9, 0.7, -0.9], "□"),
        ([2, 4, 4], [0.5, 0, 0, 0.3, 0.5, 0.6], "<"),
        ([2, 6, 2, 4, 4], [0.9, 0.3, 0.1, 0.5, 0, 0, 0.3, 0.5, 0.6], "←"),
        ([2, 8, 2, 5, 5], [0.3, 0, 0.6, 0, 0.3, 0.3, 0.4, 0.3, -0.4], "↓"),
        ([2, 6, 2, 4, 2, 4], [0, 0.4, 0.8, 0.1, 0.1, 0.7, 0.7, 0.1, 0.7, 0.7, 0.1], "*"),
        ([2, 7, 9, 7, 0], [0, 0, 24, 14, -24], None),
        ([2, 4, 10], [0, 0, 0.5, 0.5, 0, 0, 1, 0], None),
    ],
)
def test_lines_are_taken_for_the_sign_that_they_draw(commands, coordinates, sign):
    assert (sign_of(strokes_of(commands, coordinates)) or [None])[0] == sign


def branch(name, *branches, index=0, **leaves):
    return Branch(
        name, index, {k: dict(enumerate(v.split(","))) for k, v in leaves.items()}, branches
    )


def test_an_elements_transforms_apply_in_the_order_of_their_indexes():
    move, grow = branch("tf", t="1,16"), branch("tf", s="2", index=1)
    text = branch("text", grow, move, text="A", fill="#f00")
    row = row_of(labels_of_canvas(branch("root", text, size="12,64"), 12, 1))
    assert row[2] == Cell("A", "#ff0000")


def test_the_airbus_font_has_signs_in_place_of_some_punctuation():
    down = branch("tf", t="0,32")
    texts = [
        branch("text", down, text="{_}", font="HoneywellMCDU.ttf"),
        branch("text", down, text="    _", font="HoneywellMCDUSmall.ttf"),
        branch("text", down, text="      _"),
        branch("text", down, text="        X", fill="none"),
    ]
    row = row_of(labels_of_canvas(branch("root", *texts, size="12,32"), 12, 1))
    assert "".join(it.character for it in row) == "←□→ □ _     "
    assert [row[0].is_small, row[4].is_small] == [False, True]


@pytest.mark.parametrize("text", ["root 0\x1f", "root 0\x1f\x1f\x1f", "root x\x1f\x1f"])
def test_a_damaged_tree_is_refused(text):
    with pytest.raises(ValueError, match=r"page|invalid"):
        parse_tree(text)


def test_a_path_is_checked_and_may_end_in_output():
    plain = DIALECT.indication("/instrumentation/cdu", (24, 14))
    assert DIALECT.indication("/instrumentation/cdu[0]/output/", (24, 14)) == plain
    for name in "/instrumentation/c du", "", "A\nB":
        with pytest.raises(ValueError, match="path"):
            DIALECT.indication(name, (24, 14))
