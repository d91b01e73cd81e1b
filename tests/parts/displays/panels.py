"""A board with every display on it."""

from contextlib import contextmanager

from pitlink.contract.board import OutputState
from tools.firmware.rig import Rig

HEAD = 'board = { name = "displays", chip = "esp32" }\nswitch.spare.pin = 13\n'
BUS = "pins = { sda = 21, scl = 22 }"
DISPLAYS = {
    "tm4": 'digits.it = { chip = "tm1637", pins = { clk = 18, dio = 19 }, width = 4 }',
    "tm6": 'digits.it = { chip = "tm1637", pins = { clk = 18, dio = 19 }, digits = 6, width = 6 }',
    "clock": 'digits.it = {chip = "tm1637", pins = {clk = 18, dio = 19}, colon = true, width = 4}',
    "tm1638": 'digits.it = {chip = "tm1638", pins = {stb = 17, clk = 18, dio = 19}, width = 8}',
    "ht7": f'digits.it = {{ chip = "ht16k33", {BUS}, width = 4 }}',
    "ht14": f'digits.it = {{ chip = "ht16k33", {BUS}, segments = 14, width = 4 }}',
    "lcd": f'text.it = {{ chip = "hd44780", {BUS}, rows = 4, columns = 20, row = 3, width = 20 }}',
    "small": f'text.it = {{ chip = "ssd1306", {BUS}, height = 32, row = 3, width = 21 }}',
    "medium": f'text.it = {{ chip = "ssd1306", {BUS}, flip = true, font = "medium", width = 8 }}',
    "large": f'text.it = {{ chip = "sh1106", {BUS}, row = 2, font = "large", width = 7 }}',
    "strip": 'pixel.it = { chip = "ws2812", pin = 4, length = 8, index = 2, color = "amber" }',
}


def write_board(folder, tables):
    path = folder / "board.toml"
    path.write_text(HEAD + tables, encoding="utf-8")
    return path


@contextmanager
def running(folder, tables, **options):
    rig = Rig(write_board(folder, tables), **options)
    with rig.board:
        rig.connect()
        rig.run(300)
        yield rig


def show(rig, name, *look, ms=80):
    rig.layout.painters[name](rig.memory, OutputState(*look))
    rig.host.show(rig.memory)
    rig.run(ms)
    return rig.board.read(name)
