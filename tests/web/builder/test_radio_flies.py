"""From an empty folder to a radio in real FlightGear, with no TOML typed."""

import pytest
from playwright.sync_api import expect

from tests.web.builder.steps import (
    begin_part,
    building,
    is_live,
    named,
    pick,
    press,
    start_board,
    submit,
)

pytestmark = [pytest.mark.chromium, pytest.mark.flightgear]

FREQUENCY = "/instrumentation/comm/frequencies/{}-mhz"
POWER = {"/controls/switches/master-bat": True, "/controls/switches/master-avionics": True}
BUILT = """\
[board]
name = "radio"
chip = "esp32"

[chip.windows]
type = "max7219"
pins = { din = 4, clk = 13, cs = 14 }
chain = 2

[module.com]
type = "com-radio"
outer = [16, 17]
inner = [18, 19]
swap = 27
active = { chip = "windows", offset = 8 }
standby = "windows"
"""


def shows(page, display, digits):
    expect(named(page, "img", f"com {display}: {digits}")).to_be_visible()


def test_a_radio_is_built_on_the_page_and_tunes_flightgear(open_page, flightgear, tmp_path):
    flightgear.set_all(
        POWER | {FREQUENCY.format("standby"): 118, FREQUENCY.format("selected"): 121.5}
    )
    (folder := tmp_path / "empty").mkdir()
    with building(folder, "--flightgear", flightgear.address) as daemon:
        page = open_page(daemon, ready="#builder form")
        start_board(page, "radio")
        form = begin_part(page, "radio", "MAX7219", "windows")
        named(form, "spinbutton", "chain").fill("2")
        submit(page)
        expect(named(page, "button", "Edit windows")).to_be_visible()
        form = begin_part(page, "radio", "com-radio", "com")
        for part in ("outer", "inner", "swap", "active", "standby"):
            named(form, "checkbox", part).check()
        for display in ("active", "standby"):
            named(form, "combobox", f"{display} chip").select_option("windows (MAX7219)")
        named(form, "spinbutton", "active offset").fill("8")
        pick(page, "swap pin", "GPIO27")
        submit(page)
        assert (folder / "radio.toml").read_text() == BUILT

        expect(named(page, "button", "Test com_swap")).to_be_visible()
        is_live(page, "radio")
        press(page, "Panels")
        shows(page, "standby", "118.000")
        for knob, detents in ("outer", 2), ("inner", 4):
            for _ in range(detents):
                named(page, "spinbutton", f"com {knob}").press("ArrowUp")
        shows(page, "standby", "120.100")
        named(page, "button", "com swap").first.press("Space", delay=100)
        shows(page, "active", "120.100")
        shows(page, "standby", "121.500")
        assert flightgear.get(FREQUENCY.format("selected")) == pytest.approx(120.1)
    flightgear.cold_and_dark()
