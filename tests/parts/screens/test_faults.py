"""What `check` refuses of screens and instruments, and how their readings are wired."""

import random

import pytest
from PIL import Image

from pitlink.config.faults import ConfigError
from pitlink.config.load import load_board
from pitlink.contract.board import OutputState
from pitlink.contract.sim import Phase
from pitlink.sims import dialects
from tests.wiring.rig import Cockpit

BUS = "din = 23, clk = 18, dc = 16"
SCREEN = f'chip.s = {{ type = "gc9a01", pins = {{ {BUS}, cs = 19 }} }}\n'


def load(folder, tables, chip="esp32"):
    path = folder / "board.toml"
    path.write_text(f'board = {{ name = "b", chip = "{chip}" }}\n{tables}', encoding="utf-8")
    return load_board(path, dialects())


def second(pins, keys=""):
    return f'chip.t = {{ type = "st7789", pins = {{ {pins} }}{keys} }}\n'


def dial(keys):
    return f'dial.a = {{ chip = "s", range = [0, 100], {keys} }}\n'


@pytest.mark.parametrize(("tables", "message"), [
    (second("din = 25, clk = 26, dc = 27", ", mhz = 40"), "reaches only 26 MHz"),
    (second("din = 13, clk = 14, dc = 27", ", mhz = 80"), "not reliable above 40"),
    (second(BUS), "no `cs` cannot share"),
    (second(f"{BUS}, cs = 21", ", mhz = 20"), "same `mhz`"),
    (second("din = 25, clk = 18, dc = 16, cs = 21"), "both `din` and `clk`"),
    (second(f"{BUS}, cs = 19"), "GPIO19 is used twice"),
    (second(f"{BUS}, cs = 21", ", size = [320, 480]"), "to 240 by 320 pixels"),
    (second(f"{BUS}, cs = 21", ", backlight = 0.5"), "dimming needs a pin"),
    (second("din = 25, clk = 26, dc = 27")
     + second("din = 32, clk = 33, dc = 27").replace(".t", ".u"), "two SPI buses"),
    ('chip.m = { type = "max7219", pins = { din = 23, clk = 18, cs = 21 } }', "cannot share it"),
    (dial("diameter = 200, at = [50, 0]"), "does not fit"),
    (dial("title = 'A'") + 'compass.b.chip = "s"', "it would hide `a`"),
    (dial("marks = 1"), "over 24 marks"),
    (dial("marks = 0"), "must be above 0"),
    ("dial.a.range = [0, 5e-324]", "too close for a scale"),
    (dial("unit = 'км/ч'"), "lettering has no `к`"),
    (dial('title = "A\\nB"'), "on one line"),
    (dial("marks = [0, 120]"), "off the dial"),
    (dial("marks = 50, labels = ['E', 'F']"), "one for each mark: 0, 50, 100"),
    (dial("scale = [[0, 0], [50, 200], [100, 150]]"), "all rise or all fall"),
    (dial("scale = [[0, 0], [50, 200]]"), "covers less"),
    (dial("scale = [[0, 0], [100, 200]], sweep = 90"), "Remove `sweep`"),
    (dial("arcs = [{ range = [90, 120], color = 'red' }]"), "within the dial"),
    (dial("needles = [{ name = 'when' }]"), "already means something"),
    (dial("picture = 'absent.png'"), "absent.png: No such file"),
    (dial("picture = 'board.toml'"), "not a whole PNG"),
    ('dial.a.chip = "s"', "range"),
    ('attitude.a = { chip = "s", flightgear = "/orientation/pitch-deg" }', "by name, as in"),
    ('grid.a = { chip = "s", columns = 29 }', "room for 28 columns"),
    ('text.a = { chip = "ssd1306", pins = { sda = 21, scl = 22 }, width = 2, '
     'flightgear = { value = "/a", color = "red" } }', "one colour, so `color` does nothing"),
    ('text.a = { chip = "s", row = 14, width = 2, font = "medium" }', "reaches row 15"),
    ('text.a = { chip = "ssd1306", pins = { sda = 21, scl = 22 }, width = 2, color = "red" }',
     "has one colour"),
    ('dial.a = { chip = "ssd1306", pins = { sda = 21, scl = 22 }, range = [0, 1] }',
     "needs a colour screen"),
])  # fmt: skip
def test_what_cannot_work_is_refused(tmp_path, tables, message):
    with pytest.raises(ConfigError, match=message):
        load(tmp_path, SCREEN + tables)


@pytest.mark.parametrize(("tables", "is_cut"), [
    ('text.a = { chip = "s", width = 4 }', True),
    ('text.a = { chip = "s", width = 30, row = 7 }', False),
    (dial("diameter = 100, at = [0, 0]"), True),
    (dial("diameter = 100, at = [0, 70]"), False),
    (dial("title = 'A'"), False),
])  # fmt: skip
def test_what_a_round_screen_would_cut_off_is_pointed_out(tmp_path, tables, is_cut):
    assert ("screen is round" in str(load(tmp_path, SCREEN + tables).cautions)) == is_cut


def test_a_chip_with_too_little_heap_is_refused(tmp_path):
    tables = "".join(
        f'{kind}.{kind} = {{ chip = "gc9a01", pins = {{ din = 1, clk = 2, dc = 4, cs = {cs} }} }}\n'
        for cs, kind in enumerate(("attitude", "compass"), 5)
    )
    assert load(tmp_path, tables, "esp32s3").layout.devices
    with pytest.raises(ConfigError, match=r"bytes of heap for its screens, and one takes 65000"):
        load(tmp_path, tables, "esp32s2")


def test_a_grainy_photograph_is_smoothed_until_it_fits(tmp_path):
    Image.frombytes("RGB", (240, 240), random.Random(0).randbytes(240 * 720)).save(
        tmp_path / "a.png"
    )
    assert len(load(tmp_path, SCREEN + dial("picture = 'a.png'")).layout.devices[0].data) < 30_000


def test_each_reading_has_a_binding_of_its_own_and_goes_with_the_sim():
    cockpit = Cockpit(
        """
        [attitude.adi]
        sim = { pitch = "p", roll = { value = "r", units = ["rad", "deg"] } }
        [compass.card]
        sim = { value = "h", bug = "b" }
        [aircraft.other.compass.card]
        sim = { bug = "h" }
        """,
        values={"p": 3, "r": 0, "h": 90, "b": 120},
    )
    shown = {"adi.pitch": 3, "adi.roll": 0, "card": 90, "card.bug": 120}
    assert cockpit.outputs == {name: OutputState(value) for name, value in shown.items()}
    cockpit.sim(aircraft="other")
    assert cockpit.outputs["card.bug"] == cockpit.outputs["card"] == OutputState(90)
    cockpit.sim(phase=Phase.SILENT)
    assert cockpit.outputs == dict.fromkeys(shown, OutputState())
