"""A board is flashed, learned, calibrated and tested on the page, while another flies on."""

import tomllib

import pytest
from playwright.sync_api import expect

from pitlink.testing import VirtualBoard
from tests.web.builder.steps import building, dialog, is_live, named, press

HEAD = '[board]\nname = "desk"\nchip = "esp32"\n'
KNOWN = """
[chip.io]
type = "mcp23017"
pins = { sda = 21, scl = 22 }

[led.lamp]
pin = 27
flightgear = "{/throttle} > 0.9"

[stepper.compass]
motor = "28byj-48"
pins = [16, 17, 18, 19]
range = [0, 360]
wrap = true

[lever.throttle]
pin = 34
flightgear = "/throttle"
"""
HORN = '\n[button.horn]\npin = "io.9"\n'
SOLDERED = HEAD + KNOWN + "raw_min = 1000\nraw_max = 3000\n" + HORN
OTHER = """\
[board]
name = "other"
chip = "esp32"

[switch.beacon]
pin = 13
flightgear = "/beacon"

[led.flash]
pin = 14
flightgear = "/beacon"

[led.power]
pin = 4
flightgear = "{/throttle} > 0.9"
"""


def asks(page, words):
    expect(dialog(page).locator(".build-question")).to_contain_text(words)


def answer(page, words, label):
    asks(page, words)
    press(dialog(page), label)


def finish(page, words):
    expect(named(page, "button", "Back to the board")).to_be_focused()
    expect(dialog(page).get_by_role("log")).to_contain_text(words)
    page.keyboard.press("Enter")


def points_at(board, step):
    board.wait_for("compass", lambda it: it == pytest.approx(step / 2048 * 360, abs=0.5), 30)


@pytest.mark.chromium
def test_a_real_board_is_flashed_and_set_up_while_the_bridge_runs(open_page, tmp_path):
    (folder := tmp_path / "panels").mkdir()
    (path := folder / "desk.toml").write_text(HEAD + KNOWN)
    (folder / "other.toml").write_text(OTHER)
    (soldered := tmp_path / "soldered.toml").write_text(SOLDERED)
    with VirtualBoard(soldered, flashed=False) as board, building(folder, "--bench") as daemon:
        page = open_page(daemon, ready="#builder .build-part")
        is_live(page, "desk")
        press(page, "Flash desk")
        named(dialog(page), "textbox", "another port").fill(board.port)
        press(dialog(page), "Flash")
        expect(dialog(page).locator("progress[value]")).to_be_visible(timeout=120_000)
        expect(named(page, "button", "Back to the board")).to_be_visible(timeout=120_000)
        finish(page, "Verified, and desk is running")
        is_live(page, "desk", "real")

        press(page, "Add by moving, to desk")
        named(dialog(page), "textbox", "Name").fill("horn")
        page.keyboard.press("Enter")
        asks(page, "Move horn now")
        board.press("horn")
        press(dialog(page), "Done")
        answer(page, "Save it?", "Yes")
        answer(page, "Name of the next control", "Finish")
        answer(page, "Put the controls back", "Done")
        finish(page, "Saved horn")
        assert path.read_text() == HEAD + KNOWN + HORN

        press(page, "Calibrate throttle")
        asks(page, "Put throttle at its start")
        expect(dialog(page).locator(".build-reading")).to_contain_text("GPIO34 raw")
        press(dialog(page), "Done")
        asks(page, "to its far end")
        board.set("throttle", 1)
        press(dialog(page), "Done")
        answer(page, "Has it a centre?", "No")
        asks(page, "Put the controls back")
        lever = tomllib.loads(path.read_text())["lever"]["throttle"]
        assert (lever["raw_min"], lever["raw_max"]) == pytest.approx((1000, 3000), abs=40)

        # Meanwhile the other board flies, and the sim has not heard of the throttle.
        panels = open_page(daemon, ready="#builder .build-part")
        press(panels, "Panels")
        named(panels, "switch", "beacon").click()
        expect(named(panels, "img", "flash: lit")).to_be_visible()
        expect(named(panels, "img", "power: dark")).to_be_visible()
        panels.close()
        board.set("throttle", 0)
        press(dialog(page), "Done")
        finish(page, "Saved throttle")

        press(page, "Set zero compass")
        answer(page, "moved by 0", "+100")
        answer(page, "moved by 100", "It is on the mark")
        finish(page, "The zero of compass is set")
        points_at(board, 100)

        # A zero that is left half set goes back to where it was.
        press(page, "Set zero compass")
        answer(page, "moved by 0", "+100")
        points_at(board, 200)
        page.keyboard.press("Escape")
        points_at(board, 100)

        press(page, "Test lamp")
        asks(page, "Does lamp light")
        board.wait_for("lamp", 1, timeout=30)
        press(dialog(page), "No")
        answer(page, "lit now?", "No")
        finish(page, "Dead pin: GPIO27")

        # Closing a dialogue half way puts its output out, and gives the board back to the sim.
        press(page, "Test lamp")
        board.wait_for("lamp", 1, timeout=30)
        page.keyboard.press("Escape")
        board.wait_for("lamp", 0, timeout=30)
        is_live(page, "desk", "real")
        board.set("throttle", 1)
        board.wait_for("lamp", 1, timeout=30)

        # A virtual board is worked in the dialogue itself.
        press(page, "Test beacon")
        answer(page, "Put switches off", "Done")
        asks(page, "Turn beacon on")
        press(dialog(page), "Off")
        answer(page, "Put the controls back", "Done")
        finish(page, "Backwards")

        board.unplug()
        press(named(page, "region", "Board desk"), "Use a virtual board")
        is_live(page, "desk")
