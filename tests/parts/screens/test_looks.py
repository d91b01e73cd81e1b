"""Whatever a dial or a grid is given, all that it shows can be read."""

import io
import itertools
import math

import pytest
from PIL import Image, ImageChops

from pitlink.contract.board import OutputState
from pitlink.drawing.art import Art, Label, Readout
from pitlink.drawing.render import open_photo, render
from pitlink.parts.dial import Dial
from pitlink.parts.grid import Grid
from pitlink.parts.screens import Gc9a01, St7796

PINS = {"din": 23, "clk": 18, "dc": 16}
LOGARITHMIC = [[0, -135], [100, -45], [1000, 45], [10000, 135]]


def face(**keys):
    return Dial(name="d", **keys).layers[0].art


def labels(art):
    return [it for it in art.shapes if isinstance(it, Label) and it.text]


def ink(label):
    return render(Art((label,)), 100).getchannel("A").point(lambda level: 255 * (level > 60))


@pytest.mark.parametrize(("keys", "words"), [
    ({"range": [0, 50000], "unit": "FT"}, "0 5 10 15 20 25 30 35 40 45 50 x 1000 FT"),
    ({"range": [0, 20000], "marks": 10000, "divide": 1}, "0 10000 20000"),
    ({"range": [0, 3e-6], "marks": 1e-6}, "0 1 2 3 x 0.000001"),
    ({"range": [-0.3, 0.3], "marks": 0.1}, "-0.3 -0.2 -0.1 0 0.1 0.2 0.3"),
    ({"range": [0, 360], "sweep": 360}, "0 30 60 90 120 150 180 210 240 270 300 330"),
    ({"range": [0, 10000], "scale": LOGARITHMIC}, "0 50 100 500 1000 5000 10000"),
    ({"range": [0, 100], "sweep": 30}, "0 50 100"),
    ({"range": [21, 980], "sweep": 90}, "200 400 600 800"),
])  # fmt: skip
def test_the_numbers_suit_the_scale(keys, words):
    assert " ".join(it.text for it in labels(face(**keys))) == words


@pytest.mark.parametrize("keys", [
    *({"range": it} for it in ([0, 1e-6], [-1e9, 1e9], [29.1, 29.2], [-0.3, 7], [1e5, 100010])),
    {"range": [0, 100], "sweep": 30},
    {"range": [3, 97], "marks": 7},
    {"range": [0, 2400], "marks": 100},
    {"range": [0, 100], "marks": [0, 1, 2, 50, 99, 100]},
    {"range": [0, 50000], "divide": 1, "sweep": 360},
])  # fmt: skip
def test_no_words_touch_one_another_or_the_window(keys):
    dial = Dial(name="d", title="CYLINDER HEAD", unit="GALLONS", window=True, **keys)
    window = Image.new("L", (100, 100))
    window.paste(255, tuple(round(50 + it / 2) for it in dial.layers[1].bounds))
    words = labels(dial.layers[0].art)
    assert len({it.text for it in words}) == len(words) >= 4
    for one, other in itertools.combinations([window, *map(ink, words)], 2):
        assert not ImageChops.darker(one, other).getbbox()
    assert not any("#" in dial.layers[1].text(it) for it in dial.range)
    assert len({dial.layers[1].text(it) for it in dial.range}) == 2


def test_a_window_drops_decimals_before_it_gives_up():
    window = Readout("", (0, 0, 1, 1), digits=4, decimals=1)
    assert [window.text(it) for it in (9, 104.4, -1234)] == [" 9.0", " 104", "####"]


def test_arcs_that_overlap_all_show():
    colors = "#00ff00", "#ff0000", "#0000ff", "#ffff00"
    arcs = [{"range": [0, 100], "color": it} for it in colors]
    picture = render(face(range=[0, 100], marks=[0, 100], divisions=1, arcs=arcs), 200)
    assert set(colors) <= {"#" + bytes(picture.getpixel((100, y))[:3]).hex() for y in range(30)}


def test_an_accent_is_drawn_over_its_letter():
    plain, accented = (ink(Label(it, (0, 0), 60)) for it in ("OL", "ÖL"))
    _, top, right, bottom = ImageChops.difference(plain, accented).getbbox()
    assert top < bottom <= plain.getbbox()[1] and right < 55


def test_a_white_needle_shows_on_a_white_face():
    needle = render(Dial(name="d", range=[0, 1]).layers[1].art, 240)
    seen = Image.alpha_composite(Image.new("RGBA", needle.size, "white"), needle).convert("L")
    assert all(min(seen.crop((0, y, seen.width, y + 1)).tobytes()) < 100 for y in range(9, 90))


def test_a_picture_with_sixteen_bits_keeps_its_greys():
    Image.new("I;16", (4, 4), 0x8000).save(file := io.BytesIO(), "PNG")
    assert open_photo(file.getvalue()).getpixel((0, 0)) == (128, 128, 128, 255)


def test_a_grid_never_shows_part_of_a_number():
    page = Grid(name="g", rows=4, columns=7).page(
        OutputState("ALT 12345\nQNH  29.92\nALTITUDE 1\nHDG 270 M")
    )
    rows = ["".join(it.character for it in row) for row in page]
    assert rows == ["ALT ###", "QNH  ##", "ALTITUD", "HDG 270"]


def test_a_grid_lies_within_a_round_screen():
    left, top, right, bottom = Grid(name="g").box(Gc9a01(name="s", pins=PINS))
    assert 110 < max(math.dist(it, (120, 120)) for it in ((left, top), (right, bottom))) <= 120


def test_a_grid_of_one_row_fits_a_boards_memory():
    (layer,) = Grid(name="g", rows=1, columns=7).board_layers(St7796(name="s", pins=PINS))
    assert len(layer.data) < 40_000


def test_dimmed_text_does_not_vanish():
    grid = Grid(name="g", rows=1, columns=7, color="green")
    (row,) = grid.page(OutputState("A", brightness=0.02))
    assert grid.font(St7796(name="s", pins=PINS)).memory(row)[7] == 0b000_010_00
