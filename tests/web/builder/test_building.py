"""Boards and parts are made on the page, and the file reads as if it had been typed."""

import re
import sys

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from pitlink.cli import build_app
from tests.support.daemon import Daemon
from tests.web.builder.steps import (
    begin_part,
    building,
    dialog,
    is_live,
    lists,
    named,
    pick,
    pin_slot,
    press,
    start_board,
    submit,
)

pytestmark = pytest.mark.chromium

BUILT = """\
[board]
name = "left"
chip = "esp32s3"

[chip.io]
type = "mcp23017"
pins = { sda = 1, scl = 2 }
address = 0x21

[switch.battery]
pin = 6

[led.lamp]
pin = "io.8"
invert = true
"""
WRITTEN = """\
# The left console.
[board]
name = "left"
chip = "esp32"

[chip.io]
type = "pcf8574"
pins = { sda = 21, scl = 22 }

# Under the red guard.
[switch.gear]
pin = "io.1"  # the blue wire

[led.lamp]
pin = 13
panel = "panel.gear"

[module.com]
type = "com-radio"
swap = 4

[aircraft."c172*".button.com_swap]
flightgear = "/swap"
"""
OTHER = """\
[board]
name = "right"
chip = "esp32"

[led.down]
pin = 13
panel = "{panel.left.gear} or {panel.left.com_swap}"
"""
EVERY_SHAPE = """\
[board]
name = "p"
chip = "esp32s3"

[guard.cover]
pin = 1
cover = "black"
angles = { open = [0, 0.2] }

[servo.fuel]
pin = 2
range = [0, 26]

[digits.clock]
chip = "tm1637"
pins = { clk = 4, dio = 5 }
width = 4

[keypad.pad]
keys = [["1", "2"], ["3", ""]]
pins = { rows = [6, 8], columns = [7, 9] }
"""
NEW_PART = '''
import sys
from typing import Literal
from pitlink.parts import _all_parts, switch
from pitlink.cli import main

class Guard(switch.Switch):
    """A switch under a cover."""
    kind = "guard"
    cover: Literal["red", "black"] = "red"
    angles: dict[str, tuple[float, float]] | None = None

switch.Guard = Guard
_all_parts.cache_clear()
main()
'''


def invoke(*words):
    return CliRunner().invoke(build_app([words[0]]), [*map(str, words)])


def tab_to(page, name):
    """Presses Tab until the focus is on the control of this name."""
    spoken = "(it => it.ariaLabel ?? it.textContent)(document.activeElement)"
    for _ in range(60):
        if page.evaluate(spoken) == name:
            return
        page.keyboard.press("Tab")
    pytest.fail(f"the keyboard does not reach {name}")


def enter(page, name):
    expect(named(page, "button", name).last).to_be_visible()
    tab_to(page, name)
    page.keyboard.press("Enter")


def test_a_panel_is_built_from_an_empty_folder_and_its_virtual_board_follows(open_page, tmp_path):
    (folder := tmp_path / "empty").mkdir()
    (folder / "pyproject.toml").write_text('[project]\nname = "no board"\n')
    with building(folder, "--bench") as daemon:
        page = open_page(daemon, ready="#builder form")
        start_board(page, "left", "ESP32-S3")

        # The first part is added by the keyboard alone.
        expect(named(page, "button", "Add a part to left")).to_be_focused()
        page.keyboard.press("Enter")
        enter(page, "switch")
        expect(pin_slot(page, "pin")).to_have_text("GPIO1")
        page.keyboard.type("battery")
        enter(page, "pin: GPIO1")
        expect(named(page, "button", "GPIO1")).to_be_focused()
        page.keyboard.press("ArrowUp")
        page.keyboard.press("Enter")
        expect(page.locator(".pin-reason")).to_contain_text("starts the bootloader")
        for key in [*["ArrowDown"] * 6, "Enter"]:
            page.keyboard.press(key)
        expect(named(page, "button", "pin: GPIO6")).to_be_focused()
        enter(page, "Add")
        expect(named(page, "button", "Wire battery")).to_be_visible()
        expect(named(page, "button", "Add a part to left")).to_be_focused()

        is_live(page, "left")
        press(page, "Panels")
        named(page, "switch", "battery").click()
        expect(named(page, "switch", "battery")).to_be_checked()
        press(page, "Build")

        # The rest is done on a phone.
        page.set_viewport_size({"width": 390, "height": 760})
        form = begin_part(page, "left", "MCP23017", "io")
        named(form, "combobox", "address").select_option("0x21")
        submit(page)
        form = begin_part(page, "left", "led", "battery")
        expect(form.locator(".error")).to_contain_text("already a switch named battery")
        named(form, "textbox", "name").fill("lamp")
        pin_slot(page, "pin").tap()
        named(page, "button", "GPIO6").tap(force=True)
        expect(page.locator(".pin-reason")).to_contain_text("battery already has GPIO6")
        expect(named(page, "button", "io.8")).to_contain_text("GPB0")
        assert dialog(page).evaluate("it => it.lastChild.scrollWidth <= innerWidth")
        named(page, "button", "io.8").tap()

        # A form that is closed, with its page, comes back as it was left.
        expect(pin_slot(page, "pin")).to_have_text("io.8")
        page.reload()
        press(page, "Add a part to left")
        press(page, "led")
        page.get_by_text("More settings").tap()
        named(page, "checkbox", "invert").check()
        submit(page)
        lists(page, "io", "battery", "lamp")
        assert (folder / "left.toml").read_text() == BUILT
        assert page.locator("main").evaluate("it => it.scrollWidth <= innerWidth")

        is_live(page, "left")
        press(page, "Panels")
        expect(named(page, "switch", "battery")).to_be_checked()
        assert not daemon.said("does not answer")


def test_parts_are_renamed_moved_and_removed_with_all_that_belongs_to_them(open_page, tmp_path):
    (left := tmp_path / "left.toml").write_text(WRITTEN)
    (right := tmp_path / "right.toml").write_text(OTHER)

    def rename(old, new):
        press(page, f"Edit {old}")
        named(dialog(page), "textbox", "name").fill(new)
        submit(page, "Save")
        expect(named(page, "button", f"Edit {new}")).to_be_visible()

    with Daemon(left, right, "--bench") as daemon:
        page = open_page(daemon, ready="#views button")
        press(page, "Build")
        rename("gear", "wheels")
        assert "{panel.left.wheels}" in right.read_text()
        press(page, "Undo")
        lists(page, "io", "gear", "lamp", "com", "com_swap", "down")
        assert (left.read_text(), right.read_text()) == (WRITTEN, OTHER)

        rename("io", "bank")
        rename("com", "com1")
        press(page, "Name and chip of left")
        named(dialog(page), "textbox", "name").fill("port")
        submit(page, "Save")
        expect(named(page, "region", "Board port")).to_be_visible()
        expected = re.sub(r"\bio\b", "bank", WRITTEN).replace('"left"', '"port"')
        expected = expected.replace(".com", ".com1")
        assert left.read_text() == expected
        assert right.read_text() == OTHER.replace("left", "port").replace(".com", ".com1")

        press(page, "Move down gear")
        lists(page, "bank", "lamp", "gear", "com1", "com1_swap", "down")
        expect(named(page, "button", "Move down gear")).to_be_focused()
        assert '"panel.gear"\n\n# Under the red guard.\n[switch.gear]' in left.read_text()

        press(page, "Remove bank")
        expect(page.locator("#toast")).to_contain_text("[switch.gear]")
        press(page, "Remove down")
        lists(page, "bank", "lamp", "gear", "com1", "com1_swap")
        # A part that is taken out of a module takes its overrides along.
        press(page, "Edit com1")
        named(dialog(page), "checkbox", "outer").check()
        named(dialog(page), "checkbox", "swap").uncheck()
        submit(page, "Save")
        lists(page, "bank", "lamp", "gear", "com1", "com1_outer")
        assert "swap" not in left.read_text()
        press(page, "Undo")
        press(page, "Wire com1_swap")
        expect(dialog(page)).to_have_accessible_name(re.compile("com1.swap"))
        page.keyboard.press("Escape")
        press(page, "Remove com1")
        lists(page, "bank", "lamp", "gear")
        assert "com" not in left.read_text()

        # An edit in a text editor is merged with the form's, unless it is to the same key.
        press(page, "Edit lamp")
        pick(page, "pin", "GPIO14")
        left.write_text(left.read_text().replace("pin = 13", "pin = 25\ninvert = true"))
        press(dialog(page), "Save")
        expect(dialog(page).locator(".error")).to_contain_text("Save again")
        submit(page, "Save")
        assert "pin = 14\ninvert = true" in left.read_text()


def test_a_file_that_is_broken_at_the_start_is_mended_and_loses_nothing(open_page, tmp_path):
    (path := tmp_path / "left.toml").write_text('[board]\nname = "left\n')
    with building(tmp_path, "--bench") as daemon:
        page = open_page(daemon, ready="#builder .error")
        expect(page.locator("#files")).to_contain_text("nothing flies yet. left.toml:2")
        path.write_text(WRITTEN.replace("pin = 13", "pin = 99"))
        press(page, "Edit lamp")
        pick(page, "pin", "GPIO13")
        submit(page, "Save")
        expect(page.locator("#files")).to_have_text("Applied: left.toml")
        assert path.read_text() == WRITTEN

        # An unsaved binding follows its control to a new name, even one from a text editor.
        press(page, "Wire lamp")
        dialog(page).get_by_label("Binding", exact=True).fill('"/half/typed"')
        page.keyboard.press("Escape")
        press(page, "Edit lamp")
        pick(page, "pin", "GPIO14")
        path.write_text(renamed := WRITTEN.replace("led.lamp", "led.light"))
        for _ in range(2):
            with page.expect_response(
                lambda it: it.url.endswith("/save") and "check_only" not in it.request.post_data
            ):
                press(dialog(page), "Save")
            expect(dialog(page).locator(".error")).to_contain_text("renamed or removed")
        assert path.read_text() == renamed
        press(dialog(page), "Discard")
        press(page, "Wire light")
        expect(dialog(page).get_by_label("Binding", exact=True)).to_have_value('"/half/typed"')
        page.keyboard.press("Escape")

        # The second click of a double click may land on another part than the first did.
        named(page, "button", "Remove com").dispatch_event("click", {"detail": 2})
        press(page, "Remove light")
        lists(page, "io", "gear", "com", "com_swap")


def test_each_shape_of_form_makes_a_part_and_a_new_kind_needs_no_page_code(open_page, tmp_path):
    path = tmp_path / "p.toml"
    assert invoke("init", "blank", path, "--chip", "esp32s3").exit_code == 0

    def add(kind, name, **typed):
        form = begin_part(page, "p", kind, name)
        for label, text in typed.items():
            form.get_by_label(label.replace("_", " "), exact=True).fill(text)
        return form

    def added(name):
        submit(page)
        expect(named(page, "button", f"Edit {name}")).to_be_visible()

    with Daemon(path, "--bench", program=(sys.executable, "-c", NEW_PART)) as daemon:
        page = open_page(daemon, ready="#views button")
        # A panel with no controls offers the way to add one.
        press(page, "Add a control")
        form = add("guard", "cover")
        form.get_by_text("More settings").click()
        named(form, "combobox", "cover").select_option("black")
        named(form, "textbox", "Name for angles").fill("open")
        press(form, "More angles")
        for place, end in enumerate(["0", "0.2"], 1):
            named(form, "spinbutton", f"angles open {place}").fill(end)
        added("cover")
        form = add("servo", "fuel", range_2="26")
        added("fuel")
        form = add("digits", "clock", width="4")
        named(form, "combobox", "chip").select_option("its own TM1637")
        added("clock")
        form = add("keypad", "pad", keys="1 2\n3 _")
        form.get_by_label("keys", exact=True).blur()
        expect(pin_slot(page, "pins columns 2")).to_contain_text("GPIO")
        added("pad")
    assert path.read_text() == EVERY_SHAPE


def test_what_cannot_be_opened_or_made_is_refused_with_its_cause(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for arguments, cause in [
        (["no/new.toml"], "no folder"),
        (["radio"], "ends in .toml"),
    ]:
        ended = invoke("build", *arguments)
        assert ended.exit_code == 1 and cause in ended.stderr
