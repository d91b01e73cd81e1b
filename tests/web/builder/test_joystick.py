"""A joystick's board is started, filled and worked on the page."""

import sys

import pytest
from playwright.sync_api import expect

from tests.support import ROOT
from tests.support.daemon import Daemon
from tests.web.builder.steps import begin_part, dialog, is_live, named, pick, press, submit

pytestmark = pytest.mark.chromium

# A virtual joystick is seen only by its own process.
WITH_A_YOKE = f"""
import sys
sys.path.append({str(ROOT)!r})
from pitlink.cli import main
from tools.standins.joystick import Stick
yoke = Stick("Yoke <b>", {{"button.2": 1}})
main()
"""
BUILT = """\
[board]
name = "yoke"
chip = "joystick"
device = "Yoke <b>"

[switch.battery]
pin = "hat.0.up"
"""


def test_a_joystick_is_chosen_and_given_a_switch(tmp_path, open_page):
    program = sys.executable, "-c", WITH_A_YOKE
    with Daemon("--no-browser", "--bench", program=program, verb="build", cwd=tmp_path) as daemon:
        page = open_page(daemon, ready="h2:text('Start a panel')")
        named(page, "textbox", "name").fill("yoke")
        named(page, "radio", "Joystick").check()
        expect(named(page, "combobox", "joystick")).to_have_text("Yoke <b>")
        press(page, "Start the board")
        is_live(page, "yoke", "real")
        expect(named(page, "button", "Flash yoke")).to_have_count(0)
        begin_part(page, "yoke", "switch", "battery")
        pick(page, "pin", "hat.0.up")
        submit(page)
        assert (tmp_path / "yoke.toml").read_text() == BUILT
        press(page, "Add a part to yoke")
        expect(named(dialog(page), "button", "force")).to_be_visible()
        expect(named(dialog(page), "button", "led")).to_have_count(0)
