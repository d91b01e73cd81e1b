"""The page in Chromium, on a real bridge and virtual boards."""

import pytest
from playwright.sync_api import expect

from tests.support import TRAINER
from tests.support.daemon import Daemon

pytestmark = pytest.mark.chromium


def named(page, role, name):
    return page.get_by_role(role, name=name, exact=True)


def shows(page, words):
    expect(named(page, "img", words)).to_be_visible()


def test_a_page_that_closes_lets_go_and_one_left_behind_says_so(open_page, daemon):
    watcher, page = open_page(daemon), open_page(daemon)
    named(page, "button", "horn").hover()
    page.mouse.down()
    shows(watcher, "lamp: lit")
    page.close()
    shows(watcher, "lamp: dark")
    assert daemon.stop() == 0
    expect(watcher.get_by_role("alert")).to_contain_text("does not answer")


def test_a_risky_edit_waits_for_the_button_and_the_diagram_follows(open_page, daemon, panel_file):
    page = open_page(daemon)
    panel_file.write_text(panel_file.read_text().replace("[switch.spare]", "[led.spare]"))
    confirm = named(page, "button", "Apply the risky edit")
    expect(confirm).to_be_visible()
    assert not daemon.said("Applied")
    confirm.click()
    shows(page, "spare: dark")
    named(page, "button", "Wiring diagram").click()
    expect(page.get_by_role("row", name="GPIO14 spare: anode, through a 330 Ω")).to_be_visible()


def test_the_demo_flies_on_a_copy(open_page):
    shipped = TRAINER.read_bytes()
    with Daemon(verb="demo") as demo:
        page = open_page(demo)
        shows(page, "com active: 120.500")
        needle = page.get_by_role("img", name="bank:")
        expect(needle).not_to_have_attribute("aria-label", needle.get_attribute("aria-label"))
        named(page, "button", "Wire readout").click()
        expect(named(page, "textbox", "Binding")).not_to_be_empty()
        named(page, "textbox", "Binding").fill('"/instrumentation/transponder/id-code"')
        named(page, "button", "Save to the file").click()
        shows(page, "readout: 1200")
        assert demo.stop() == 0
    assert TRAINER.read_bytes() == shipped
