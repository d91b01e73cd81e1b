import socket
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from yarl import URL

from tests.support.daemon import Daemon, link_of
from tools.chromium import chromium

expect.set_options(timeout=30_000)

PANEL = """\
# The owner's comment.
[board]
name = "p"
chip = "esp32"

[chip.lcd]
type = "hd44780"
pins = { sda = 21, scl = 22 }

[switch.battery]  # by the door
pin = 13
flightgear = "/battery"

[switch.spare]
pin = 14

[button.horn]
pin = 4
flightgear = "/horn"

[selector.key]
pins = [16, 17, 5]
spring = [2]
flightgear = "/key"

[knob.course]
pins = [32, 33]
flightgear = { adjust = "/course" }

[lever.throttle]
pin = 34
flightgear = "/throttle"

[button.drain]
pin = 26
flightgear = { set = "/battery", value = false }

[led.lamp]
pin = 27
flightgear = "{/battery} or {/horn}"

[digits.readout]
chip = "max7219"
pins = { din = 23, clk = 18, cs = 19 }
width = 3
flightgear = { value = "/course", format = "03d" }

[text.line]
chip = "lcd"
width = 16
flightgear = { text = "<b>key</b> {/key}" }

[servo.needle]
pin = 25
range = [0, 100]
sweep = 180
flightgear = "{/throttle} * 100"
"""


@pytest.fixture
def panel_file(tmp_path):
    (path := tmp_path / "panel.toml").write_text(PANEL, encoding="utf-8")
    return path


@pytest.fixture
def lan():
    """A second loopback address, which stands for the PC's own on the home network."""
    try:
        socket.create_server(("127.0.0.2", 0)).close()
    except OSError:
        pytest.skip("this system has only one loopback address")
    return "127.0.0.2"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@contextmanager
def page_opener(browser):
    """Opens pages, which may neither fail nor fetch from anywhere else."""
    context, faults = browser.new_context(has_touch=True), []

    def open_page(daemon, link=None, ready=".plate .health:has-text('live')"):
        link, page = link or link_of(daemon), context.new_page()
        address = (str(URL(link).origin()) + "/", "data:")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda it: "Content Security" in it.text and faults.append(it.text))
        page.on("request", lambda it: it.url.startswith(address) or faults.append(it.url))
        page.goto(link)
        expect(page.locator(ready).first).to_be_visible()
        return page

    yield open_page
    context.close()
    assert not faults


@pytest.fixture
def open_page(browser):
    with page_opener(browser) as open_page:
        yield open_page


@pytest.fixture
def daemon(panel_file):
    with Daemon(panel_file, "--virtual", "--bench") as daemon:
        yield daemon
