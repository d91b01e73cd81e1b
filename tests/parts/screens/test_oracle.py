"""Adafruit's drivers must bring the models of the controllers to the picture that they meant."""

import pytest
from adafruit_rgb_display import color565
from adafruit_rgb_display.gc9a01a import GC9A01A
from adafruit_rgb_display.ili9341 import ILI9341
from adafruit_rgb_display.st7789 import ST7789

from pitlink.emulator.screen_reading import glass
from tests.emulator.boards import board_from
from tests.support.oracle import oracle

PINS = "pins = { din = 13, clk = 14, cs = 19, dc = 16, reset = 17 }"


@pytest.mark.parametrize(
    ("keys", "driver", "options"),
    [
        ('type = "gc9a01"', GC9A01A, {}),
        ('type = "ili9341"', ILI9341, {}),
        # Adafruit mounts this glass the other way up, and its examples give these offsets.
        (
            'type = "st7789", size = [240, 240], rotation = 180',
            ST7789,
            {"height": 240, "y_offset": 80},
        ),
        (
            'type = "st7789", size = [135, 240], rotation = 180',
            ST7789,
            {"width": 135, "height": 240, "x_offset": 53, "y_offset": 40},
        ),
    ],
)
def test_their_rectangles_land_where_they_meant(tmp_path, keys, driver, options):
    board = board_from(tmp_path, f"[chip]\nscreen = {{ {keys}, {PINS} }}")
    with oracle(board) as bench:
        model = bench.world.chips["screen"]
        # These drivers do not wait after a reset or a wake, which real chips seem to forgive.
        model.busy = lambda *_: None
        theirs = driver(bench.spi(14, 13), bench.pin(16), bench.pin(19), bench.pin(17), **options)
        theirs.fill(color565(0, 0, 255))
        theirs.fill_rectangle(2, 5, 30, 10, color565(255, 0, 0))
        picture = glass(
            board.chips["screen"], model.layout(), bytes.fromhex("".join(model.memory()))
        )
    assert picture.size == (theirs.width, theirs.height)
    assert picture.getchannel("R").getbbox() == (2, 5, 32, 15)
    assert {color for _, color in picture.getcolors()} == {(255, 0, 0), (0, 0, 255)}
