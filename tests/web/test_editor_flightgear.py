"""The binding editor against the real c172p."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.daemon import Daemon
from tests.web.editor import Editor, named

pytestmark = [pytest.mark.chromium, pytest.mark.flightgear]

PANEL = """\
[board]
name = "p"
chip = "esp32"

[switch.light]
pin = 13

[knob.tune]
pins = [32, 33]

[digits.window]
chip = "max7219"
pins = { din = 23, clk = 18, cs = 19 }
width = 6
"""
BEACON, NAV_LIGHTS = "/controls/lighting/beacon", "/controls/lighting/nav-lights"


def first_match(editor, words):
    editor.field("Search the sim").fill(words)
    editor.press("Search")
    expect(editor.dialog).to_contain_text("Choose one", timeout=120_000)
    return editor.field("Matches").get_by_role("button").first


def test_controls_are_found_by_words_and_by_a_click_and_are_tried(open_page, flightgear, tmp_path):
    (path := tmp_path / "panel.toml").write_text(PANEL)
    flightgear.cold_and_dark()
    power = {f"/controls/switches/master-{it}": 1 for it in ("bat", "avionics")}
    flightgear.set_all({BEACON: 0, NAV_LIGHTS: 0} | power)
    with Daemon(path, "--virtual", "--flightgear", flightgear.address) as daemon:
        daemon.wait_for("running")
        page = open_page(daemon)
        editor = Editor(page, "light")
        editor.toml.fill("/controls/lighting/beakon")
        editor.save(says=f"did you mean {BEACON}?")
        first_match(editor, "beacon light").click()
        editor.save()
        beacon = editor.toml.input_value()
        named(page, "switch", "light").click()
        flightgear.wait_for(BEACON, True)

        editor.press("Click it in the sim")
        expect(editor.dialog).to_contain_text("Now go to FlightGear")
        flightgear.click(f'setprop("{NAV_LIGHTS}", 1)')
        expect(editor.dialog).to_contain_text("Choose one")
        editor.field("Matches").get_by_role("button").first.click()
        editor.save()
        named(page, "switch", "light").click()
        flightgear.wait_for(NAV_LIGHTS, False)
        assert flightgear.get(BEACON)

        editor = Editor(page, "tune")
        editor.toml.fill(beacon)
        editor.save(says="does not suit a knob")
        expect(first_match(editor, "COM kHz")).to_contain_text("COMknobKHZ")

        editor = Editor(page, "window")
        first_match(editor, "com standby frequency").click()
        expect(editor.preview).to_have_text(re.compile(r"1\d\d\.\d"))
