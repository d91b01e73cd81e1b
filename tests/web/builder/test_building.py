"""Boards and parts are made on the page, and the file reads as if it had been typed."""

import re
import sys
import tomllib

import pytest
from playwright.sync_api import expect

from pitlink.config.load import load_board
from pitlink.sims import dialects
from tests.support.daemon import Daemon, pitlink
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
NEW_PART = '''
import sys
from typing import Literal
from pitlink.parts import _all_parts, switch
from pitlink.cli import main

class Guard(switch.Switch):
    """A switch under a cover."""
    kind = "guard"
    cover: Literal["red", "black"] = "red"

switch.Guard = Guard
_all_parts.cache_clear()
main()
'''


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
        expect(page.locator(".pin-reason")).to_contain_text("battery already has it")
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


def test_every_form_makes_a_sound_part_and_a_new_kind_needs_no_page_code(open_page, tmp_path):
    path = tmp_path / "p.toml"
    assert pitlink("init", "blank", path).returncode == 0
    path.write_text(path.read_text() + '\n[chip.strip]\ntype = "ws2812"\npin = 13\nlength = 8\n')
    with Daemon(path, "--bench", program=(sys.executable, "-c", NEW_PART)) as daemon:
        page = open_page(daemon, ready="#views button")
        # A panel with no controls offers the way to add one.
        press(page, "Add a control")
        press(page, "Add a part to p")
        offers = dialog(page).locator("h3:not(:text('Modules')) + .build-offers b")
        expect(offers.first).to_be_visible()
        kinds = offers.all_inner_texts()
        page.keyboard.press("Escape")
        assert {"guard", "keypad", "digits", "4067"} < set(kinds)
        for kind in kinds:
            form = begin_part(page, "p", kind, "new")
            for field in form.locator(":is(input, textarea):required").all()[1:]:
                field.fill("1")
            if kind == "guard":
                form.get_by_text("More settings").click()
                named(form, "combobox", "cover").select_option("black")
            submit(page)
            expect(named(page, "button", "Edit new")).to_be_visible()
            if kind == "guard":
                assert tomllib.loads(path.read_text())["guard"]["new"]["cover"] == "black"
            press(page, "Undo")
            lists(page, "strip")
    assert list(load_board(path, dialects()).chips) == ["strip"]


def test_what_cannot_be_opened_or_made_is_refused_with_its_cause(tmp_path):
    (tmp_path / "broken.toml").write_text('[board]\nname = "p\n')
    for arguments, cause in [
        ([], "broken.toml:2"),
        (["no/new.toml"], "no folder"),
        (["radio"], "ends in .toml"),
    ]:
        ended = pitlink("build", *arguments, cwd=tmp_path)
        assert ended.returncode == 1 and cause in ended.stderr
