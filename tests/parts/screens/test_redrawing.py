"""A board redraws only what has changed, a little at a time, and the picture must not show it."""

import pytest

from tests.parts.screens.test_drawing import PINS, SMALL, lit, settle

_NORTH = (255, 0, 255)


@pytest.mark.parametrize(
    ("kind", "keys", "channels"),
    [
        ("attitude", "", ("it.pitch", "it.roll")),
        ("compass", "", ("it", "it.bug")),
        ("dial", ", range = [-40, 80]", ("it",)),
    ],
)
def test_a_picture_depends_neither_on_the_last_nor_on_where_its_tiles_fall(
    build, kind, keys, channels
):
    # The glass is no whole number of tiles, either way.
    tables = f'{kind}.it = {{ chip = "st7789", size = [103, 107], offset = [0, 0], {PINS}{keys}'
    poses, runs = [(5, 20), (-33, 97), (71, 201), (40, 313)], []
    for x, y in (7, 11), (2, 4):
        rig, pictures = lit(build, f"{tables}, diameter = 96, at = [{x}, {y}] }}"), {}
        for pose in poses:
            settle(rig, **dict(zip(channels, pose, strict=False)))
            pictures[pose] = rig.board.picture("it").crop((x, y, x + 96, y + 96)).tobytes()
        runs.append(pictures)
        poses.reverse()
    assert runs[0] == runs[1] and len(set(runs[0].values())) == len(poses)


def test_a_cards_empty_middle_is_not_drawn_again_and_its_innermost_mark_is_whole(build):
    rig = lit(build, f'chip.glass = {{ type = "gc9a01", {PINS} }}\ncompass.it.chip = "glass"')
    areas, sent = [], []
    for heading in 0, 37, 122, 230, 301:
        before = rig.board.read("glass")["pixels_written"]
        settle(rig, it=heading)
        sent.append(rig.board.read("glass")["pixels_written"] - before)
        areas += [n for n, color in rig.board.picture("it").getcolors(9999) if color == _NORTH]
    assert len(areas) == 5 and min(areas) > 0.8 * max(areas)
    assert min(sent) < 43_000


def test_the_space_between_two_moving_needles_is_not_drawn_again(build):
    dial = 'chip = "glass", range = [0, 10], diameter = 80'
    rig = lit(build, f"""chip.glass = {{ type = "st7796", rotation = 90, {PINS} }}
        dial.left = {{ {dial}, at = [0, 0] }}
        dial.right = {{ {dial}, at = [400, 0] }}""")  # fmt: skip
    sent = []
    for reading in 5, 5.2, 5.4:
        before = rig.board.read("glass")["pixels_written"]
        rig.show(left=reading, right=reading)
        rig.run(40)
        sent.append(rig.board.read("glass")["pixels_written"] - before)
    assert rig.board.snapshot() == pytest.approx({"left": 5.4, "right": 5.4}, abs=0.1)
    assert min(sent) < 80 * 40, "even the move that the screen's refresh did not follow"


def test_two_screens_that_are_slow_to_draw_do_not_spoil_each_others_strips(build):
    second = SMALL.replace("cs = 19", "cs = 21")
    tables = f"compass.card = {{ {SMALL} }}\ndial.dial = {{ {second}, range = [0, 10] }}"
    pictures = []
    for options in {}, {"line_us": 1}:
        rig = lit(build, tables, **options)
        rig.show(card=100, dial=3)
        rig.run(400)
        pictures.append([rig.board.picture(name) for name in ("card", "dial")])
    assert pictures[0] == pictures[1]


def test_text_that_changes_faster_than_it_is_drawn_does_not_freeze_a_needle_below_it(build):
    glass = f'type = "st7789", size = [80, 240], rotation = 90, mhz = 10, {PINS}'
    dial = 'chip = "glass", range = [0, 10], diameter = 64, at = [0, 16]'
    rig = lit(build, f"""chip.glass = {{ {glass} }}
        text.busy = {{ chip = "glass", width = 30 }}
        dial.it = {{ {dial} }}""")  # fmt: skip
    settle(rig, it=2)
    for step in range(30):
        rig.show(busy=f"{step % 10}{step % 10:29}", it=2 if step < 5 else 8)
        rig.run(5)
    assert rig.board.read("it") == pytest.approx(8, abs=0.2)
    settle(rig)
    assert rig.board.read("busy") == f"9{9:29}"
