"""What a user does in the Build view."""

from playwright.sync_api import expect

from tests.support.daemon import Daemon


def building(folder, *arguments):
    return Daemon("--no-browser", *arguments, verb="build", cwd=folder)


def named(place, role, name):
    return place.get_by_role(role, name=name, exact=True)


def press(place, name):
    named(place, "button", name).click()


def dialog(page):
    return page.locator("dialog[open]").last


def start_board(page, name, chip="ESP32"):
    named(page, "textbox", "name").fill(name)
    named(page, "radio", chip).check()
    press(page, "Start the board")


def begin_part(page, board, kind, name):
    press(page, f"Add a part to {board}")
    press(dialog(page), kind)
    named(dialog(page), "textbox", "name").fill(name)
    return dialog(page)


def pin_slot(page, slot):
    return dialog(page).locator(f".pin-slot[aria-label^='{slot}:']")


def pick(page, slot, pin):
    pin_slot(page, slot).click()
    press(page.locator("dialog:has(.package)"), pin)
    expect(pin_slot(page, slot)).to_have_text(pin)


def submit(page, label="Add"):
    press(dialog(page), label)
    expect(page.locator("dialog")).to_have_count(0)


def lists(page, *names):
    expect(page.locator("#builder .build-part b")).to_have_text(names)


def is_live(page, board, kind="virtual"):
    line = named(page, "region", f"Board {board}").locator(".health")
    expect(line).to_contain_text(f"{kind} board: live")
