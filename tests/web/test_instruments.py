"""Instruments on the page, read back from the browser's pixels as a screen's are."""

import io
import re
import tomllib

import pytest
from PIL import Image
from playwright.sync_api import expect

from pitlink.config.load import load_board
from pitlink.emulator.screen_reading import read_from
from pitlink.parts.screens import Gc9a01
from pitlink.sims import dialects
from tests.support.daemon import Daemon, address_of, link_of
from tests.web.builder.steps import begin_part, building, lists, press, start_board, submit
from tests.web.editor import Editor, named
from tools.waiting import until

GLASS = """\
[board]
name = "p"

[dial.speed]
range = [0, 200]
window = true
flightgear = "{/nothing} + 120"

[dial.photo]
range = [0, 10]
picture = "face.png"

[attitude.horizon]
flightgear = { pitch = "{/nothing} + 10", roll = "{/nothing} - 30" }

[compass.heading.flightgear]
value = "{/nothing} + 250"  # the owner's comment

[grid.cdu]
color = "green"
flightgear = { text = "<b>INIT</b>\\n{/nothing:.0f}" }
"""
TEXT = """\
[board]
name = "q"
chip = "esp32"

[text.warning]
chip = "st7789"
pins = { din = 23, clk = 18, cs = 19, dc = 16 }
width = 4
flightgear = { text = "FIRE", color = "red" }
"""
SCREEN = Gc9a01(name="s", pins={"din": 23, "clk": 18, "dc": 16})


@pytest.fixture
def file(tmp_path):
    Image.new("RGB", (90, 60), "#0000ff").save(tmp_path / "face.png")
    (path := tmp_path / "p.toml").write_text(GLASS, encoding="utf-8")
    return path


def part(page, name):
    return page.locator(f"[data-control='{name}']")


def pixels(element):
    return Image.open(io.BytesIO(element.screenshot())).convert("RGB")


def shown(page, file, name):
    control = load_board(file, dialects()).controls[name]
    return read_from(pixels(part(page, f"p.{name}")).resize((240, 240)), SCREEN, control)


def test_they_fill_a_window_with_no_board_and_are_flagged_without_the_bridge(open_page, file):
    with Daemon(file, "--bench") as daemon:
        page = open_page(daemon, ready=".health:has-text('only on the page')")
        expect(part(page, "p.cdu")).to_have_attribute("aria-label", "cdu: <b>INIT</b>\n0")
        expect(part(page, "p.cdu").locator("text").first).to_have_attribute("fill", "#00ff00")
        expect(page.locator(".label.unwired")).to_have_text(["photo"])
        link = named(page, "link", "Show speed in a window of its own").get_attribute("href")
        alone = open_page(daemon, address_of(daemon) + link[1:], ready="[aria-label='speed: 120']")
        box = alone.locator(".glass").bounding_box()
        assert box["width"] == box["height"] == alone.viewport_size["height"]
        assert shown(alone, file, "speed") == pytest.approx(120, abs=1)
        expect(alone.locator(".readout")).to_have_text("120")

        every = open_page(daemon, address_of(daemon) + "window.html#show=p", ready="image[href]")
        assert shown(every, file, "horizon") == pytest.approx({"pitch": 10, "roll": -30}, abs=1.5)
        assert shown(every, file, "heading") == {"heading": pytest.approx(250, abs=1), "bug": None}
        assert shown(every, file, "photo") is None
        assert pixels(part(every, "p.photo")).getpixel((5, 5)) == (0, 0, 255)

        wrong = open_page(daemon, address_of(daemon) + "window.html#show=p.sped", ready="header")
        expect(wrong.get_by_role("alert")).to_contain_text("no instrument p.sped. These can be")
        assert not (daemon.said("plugged") or daemon.said("warning") or daemon.said("for p"))

    for each in (page, every):
        expect(each.locator(".no-data:visible")).to_have_count(4)
        expect(part(each, "p.cdu")).to_have_attribute("aria-label", "cdu: NO DATA")
    assert [shown(every, file, it) for it in ("speed", "horizon", "heading")] == [None] * 3
    expect(alone.locator(".readout")).to_have_text("---")


def test_each_reading_is_wired_by_itself_and_a_screen_has_its_text_and_diagram(open_page, file):
    (text := file.with_name("q.toml")).write_text(TEXT, encoding="utf-8")
    with Daemon(file, text, "--bench") as daemon:
        page = open_page(daemon, ready="[aria-label='warning: FIRE']")
        expect(part(page, "q.warning").locator("text").first).to_have_attribute("fill", "#ff0000")
        editor = Editor(page, "heading")
        expect(editor.preview).to_have_text("250")
        editor.field("Reading").select_option("bug")
        expect(editor.toml).to_have_value("")
        editor.toml.fill('"{/nothing} + 300"')
        expect(editor.preview).to_have_text("300")
        editor.save()
        expect(part(page, "p.heading")).to_have_attribute("aria-label", "heading: 250, bug 300")
        editor.press("Close")

        editor = Editor(page, "horizon")
        expect(editor.toml).to_have_value('"{/nothing} + 10"')
        editor.toml.fill('{ value = "{/nothing} + 1", units = ["rad", "deg"] }')
        editor.save()
        label = "horizon: pitch 57.296, roll -30"
        expect(part(page, "p.horizon")).to_have_attribute("aria-label", label)
        editor.press("Close")
        press(page, "Wiring diagram")
        expect(page.locator(".sheet")).to_have_count(1)
        expect(page.locator(".sheet")).to_contain_text("ST7789 screen")
    saved = file.read_text("utf-8")
    assert tomllib.loads(saved)["compass"]["heading"]["flightgear"]["bug"] == "{/nothing} + 300"
    assert "# the owner's comment" in saved


def test_a_needle_glides_the_short_way_round(open_page, file):
    sweeping = "[dial.hand]\nrange = [0, 1]\nsweep = 360\nneedles = [{ per_turn = 1 }]\n"
    heading = "/instrumentation/heading-indicator/indicated-heading-deg"
    file.write_text(f'{GLASS}{sweeping}flightgear = "{heading}"', encoding="utf-8")
    with Daemon(file, verb="demo") as daemon:
        link = address_of(daemon) + "window.html#show=p.hand"
        needle = open_page(daemon, link, ready=".moving").locator(".moving")
        expect(needle).to_have_css("transition-property", "transform")
        # The reading wraps at each turn, and the needle goes on instead of spinning back.
        expect(needle).to_have_attribute("style", re.compile(r"rotate\(-?([4-9]\d\d|\d{4})"))


def test_instruments_are_built_on_the_page_with_no_board(open_page, tmp_path):
    with building(tmp_path, "--bench") as daemon:
        page = open_page(daemon, link_of(daemon), ready="#builder form")
        start_board(page, "p", "No board")
        begin_part(page, "p", "attitude", "horizon")
        submit(page)
        begin_part(page, "p", "engine-gauges", "engine")
        named(page, "checkbox", "rpm").check()
        submit(page)
        lists(page, "horizon", "engine", "engine_rpm")
        expect(named(page, "button", "Flash p")).to_have_count(0)
        press(page, "Panels")
        expect(page.locator(".instrument")).to_have_count(2)


def test_a_tablet_opens_the_page_by_its_link(open_page, file, lan):
    with Daemon(file, "--bench", "--lan", lan) as daemon:
        until(lambda: daemon.said("On a tablet"), 60)
        link = next(it for it in daemon.lines if "On a tablet" in it).split()[-1]
        page = open_page(daemon, link, ready="[aria-label='speed: 120']")
        expect(named(page, "button", "Undo")).to_be_visible()
        with page.context.expect_page() as opened:
            named(page, "link", "Instruments alone").click()
        expect(part(opened.value, "p.photo").locator("image[href]")).to_have_count(1)
        assert link.partition("key=")[2] not in page.locator("body").inner_text()
