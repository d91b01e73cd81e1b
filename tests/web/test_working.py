"""Working the panels in Chromium. The tests share a bridge, so each has controls of its own or
first puts them where it needs them."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import BOARDS
from tests.support.daemon import Daemon
from tests.web.conftest import page_opener

pytestmark = [pytest.mark.chromium, pytest.mark.xdist_group("working")]

PANEL = """\
board = { name = "p", chip = "esp32" }
chip.io = { type = "mcp23017", pins = { sda = 21, scl = 22 } }
var.lit = { values = [false, true] }

[switch.battery]
pin = "io.8"
flightgear = "/battery"

[switch.spare]
pin = 14

[button.horn]
pin = 4
flightgear = "/horn"

[selector.key]
pins = ["io.0", "io.1", "io.2", "io.3", "io.4"]
labels = ["OFF", "R", "L", "BOTH", "START"]
spring = [4]
flightgear = { set = "/key", values = [0, 1, 4, 5, 2] }

[selector.trim]
pins = [16, 17]
centre_off = true
spring = [0, 2]
flightgear = { set = "/trim", values = [-1, 0, 1] }

[knob.course]
pins = [32, 33]
flightgear = { adjust = "/course-deg" }

[lever.throttle]
pin = 34
flightgear = "/throttle"

[lever.power]
pin = 35
zones = { reverse = [0, 0.2], forward = [0.2, 1] }
flightgear = { on = "forward", set = "/power" }

[keypad.left_pad]
keys = [["A", "B"], ["C", "D"]]
pins = { rows = [2, 5], columns = [12, 15] }
flightgear = { set = "/typed", value = "$key" }

[button.upset]
pin = 26
flightgear = [{ set = "/key", value = 4 }, { set = "/throttle", value = 0.6 }]

[button.light]
pin = 13
panel = { toggle = "var.lit" }

[led.lamp]
pin = 27
flightgear = "{/battery} or {/horn}"

[digits.readout]
chip = "max7219"
pins = { din = 23, clk = 18, cs = 19 }
width = 3
flightgear = { value = "/course-deg", format = "03d" }

[text.line]
chip = "hd44780"
pins = { sda = 21, scl = 22 }
width = 16
flightgear = { text = "<b>key</b> {/key}" }

[servo.needle]
pin = 25
range = [0, 100]
flightgear = { value = "/throttle", units = ["ratio", "%"] }
"""


@pytest.fixture(scope="module")
def shared_page(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("working")
    (folder / "p.toml").write_text(PANEL, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PITLINK_HOME", str(folder))
        daemon = Daemon(folder / "p.toml", "--virtual", "--bench", "--web=0")
    with daemon, page_opener(browser) as open_page:
        yield open_page(daemon)


@pytest.fixture
def page(shared_page):
    """With an empty trail."""
    shared_page.set_viewport_size({"width": 1280, "height": 720})
    shared_page.reload()
    expect(shared_page.locator(".plate .health")).to_contain_text("live")
    return shared_page


def control(page, name):
    return page.locator(f'[data-control$=".{name}"]')


def shows(page, words):
    expect(page.get_by_role("img", name=words, exact=True)).to_be_visible()


def stands_at(element, words):
    expect(element).to_have_attribute("aria-valuetext", words)


def newest_row(page):
    return page.locator("#trail li").first.locator("dd")


def rows_after_a_marker(page):
    """Moves reach the trail in order, so any that was made before the marker's is there too."""
    control(page, "spare").press("Enter")
    expect(newest_row(page).last).to_have_text("none: it is not wired")
    return page.locator("#trail strong").all_text_contents()[1:]


def middle(element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def finger_on(page):
    session = page.context.new_cdp_session(page)

    def finger(kind, *points):
        places = [{"x": x, "y": y} for x, y in points]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": places})

    return finger


def choose(page, name, position):
    control(page, name).locator(".position").nth(position).click()
    expect(control(page, name)).to_have_attribute("aria-valuenow", str(position))


def test_a_tap_flips_a_switch_and_the_trail_follows_it_to_the_sim(page):
    battery = control(page, "battery")
    expect(battery.locator(".position")).to_have_text(["ON", "OFF"])
    battery.tap()
    shows(page, "lamp: lit")
    expect(battery.locator(".chosen")).to_have_text("ON")
    steps = ["io.8 (GPB0) closed", "ON", "set /battery to true", "true"]
    expect(newest_row(page)).to_have_text(steps)
    battery.get_by_text("OFF").tap()
    shows(page, "lamp: dark")


def test_scrolling_moves_no_control(page):
    page.set_viewport_size({"width": 390, "height": 300})
    # On a busy machine, the pause between two of these events must not pass for a resting finger.
    page.evaluate("const wait = setTimeout; setTimeout = (then, ms) => wait(then, 20 * ms); 0")
    finger = finger_on(page)

    def roll(x, y):
        page.mouse.move(x, y)
        page.mouse.wheel(0, 60)

    def swipe(x, y):
        finger("touchStart", (x, y))
        for up in (30, 60):
            finger("touchMove", (x, y - up))
        finger("touchEnd")

    for name in ("battery", "horn", "key", "trim", "course", "throttle"):
        for scroll in (roll, swipe):
            control(page, name).evaluate("it => it.scrollIntoView({ block: 'center' })")
            (x, y), before = middle(control(page, name)), page.evaluate("scrollY")
            scroll(x - 12, y)
            page.wait_for_function("before => scrollY > before + 40", arg=before)
    control(page, "key").locator("b").click()
    page.keyboard.press("PageDown")
    assert rows_after_a_marker(page) == []


def test_a_finger_that_rests_holds_a_button_and_drags_a_lever(page):
    finger = finger_on(page)
    finger("touchStart", middle(control(page, "horn")))
    shows(page, "lamp: lit")
    finger("touchEnd")
    shows(page, "lamp: dark")
    x, y = middle(control(page, "throttle").locator("b"))
    finger("touchStart", (x, y))
    expect(page.locator(".gripped")).to_be_visible()
    finger("touchMove", (x, y - 100))
    finger("touchEnd")
    shows(page, "needle: 100")


def test_a_click_on_a_selectors_handle_is_nothing_or_one_step(page):
    choose(page, "key", 2)
    key = control(page, "key")
    x, y = middle(key.locator("b"))
    for right, down in ((0, 0), (-3, 3), (3, 3), (0, 20)):
        page.mouse.click(x + right, y + down)
    page.mouse.click(x - 15, y + 10)
    expect(key).to_have_attribute("aria-valuenow", "1")
    events = page.locator("#trail li dd:nth-of-type(2)").all_text_contents()
    assert events in (["R"], ["R", "L"])


def test_a_sprung_position_is_marked_and_held_until_the_key_is_let_go(page):
    choose(page, "key", 2)
    key = control(page, "key")
    expect(key.locator(".position:has(small)")).to_have_text(re.compile("START↩"))
    for _ in range(3):
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    shows(page, "line: <b>key</b> 5")
    page.keyboard.down("ArrowRight")
    stands_at(key, "START, which springs back")
    page.keyboard.up("ArrowRight")
    stands_at(key, "BOTH")
    assert page.locator("#trail dd", has_text="START").count() == 1


def test_a_centre_off_switch_rests_in_the_middle(page):
    trim = control(page, "trim")
    stands_at(trim, "1")
    trim.focus()
    page.keyboard.down("ArrowUp")
    expect(newest_row(page).nth(2)).to_have_text("set /trim to 1")
    page.keyboard.up("ArrowUp")
    expect(newest_row(page).nth(2)).to_have_text("set /trim to 0")
    trim.locator(".position:has(small)").last.tap()
    expect(page.locator("#trail")).to_contain_text("set /trim to -1")


def test_a_knob_says_how_to_turn_it_and_its_detents_add_up(page):
    knob = control(page, "course")
    expect(page.locator("#hint")).to_contain_text("Turn a knob")
    knob.press("PageUp")
    steps = ["GPIO32, GPIO33", "turned +10", "adjust /course-deg by +10", "10"]
    expect(newest_row(page)).to_have_text(steps)
    knob.locator("span").first.tap()
    shows(page, "readout: 009")
    x, y = middle(knob)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 40)
    page.mouse.up()
    shows(page, "readout: 013")


def test_each_arrow_key_moves_a_lever_five_percent(page):
    lever = control(page, "throttle")
    for _ in range(2):
        lever.press("PageDown")
    stands_at(lever, "0%")
    for percent in (5, 10, 15, 20):
        lever.press("ArrowUp")
        stands_at(lever, f"{percent}%")
    expect(newest_row(page).nth(2)).to_have_text(re.compile(r"^set /throttle to 0\.(19|2)\d*$"))


def test_mismatches_are_listed_as_positions_and_a_sync_shows_only_what_it_changed(page):
    choose(page, "key", 3)
    for _ in range(2):
        control(page, "throttle").press("PageDown")
    shows(page, "needle: 0")
    control(page, "upset").press("Enter")
    listed = page.locator("#mismatches button")
    expect(listed).to_have_text(
        [
            "p.keyThe panel is at BOTH, and the sim at L.",
            "p.throttleThe panel is at 0%, and the sim at 60%.",
        ]
    )
    expect(control(page, "key").locator(".in-sim")).to_have_text("L")
    listed.first.press("Enter")
    expect(control(page, "key")).to_be_focused()
    page.locator(".flag").first.tap()
    expect(page.locator("#toast")).to_contain_text("the sim at L")
    page.get_by_role("button", name="Force a sync").click()
    expect(page.locator("#mismatch-board")).to_be_hidden()
    synced = page.locator("#trail li", has_text="a sync").locator("strong")
    expect(synced).to_have_text(["p.throttle", "p.key"])


def test_a_panels_own_binding_counts_as_wired_and_shows_in_the_trail(page):
    expect(page.locator(".label.unwired")).to_have_text(["spare"])
    control(page, "light").press("Enter")
    expect(page.locator("#trail")).to_contain_text("set var.lit to true")


def test_units_are_shown_and_no_needle_covers_the_number(page):
    expect(page.get_by_role("button", name="Wire readout").locator(".unit")).to_have_text("deg")
    dial = control(page, "needle")
    expect(dial.locator(".unit")).to_have_text("%")
    face, number = (dial.locator(it).bounding_box() for it in ("svg", ".reading"))
    assert number["y"] >= face["y"] + face["height"]


def test_a_lever_names_its_zones_and_a_keypad_keeps_its_rows(page):
    power = control(page, "power")
    expect(power.locator(".chosen")).to_have_text("reverse")
    power.press("PageUp")
    stands_at(power, "50%, forward")
    a, b, c = (middle(control(page, f"left_pad_{key}")) for key in "ABC")
    assert a[0] == c[0] < b[0] and a[1] == b[1] < c[1]
    control(page, "left_pad_C").get_by_text("C").click()
    expect(page.locator("#trail")).to_contain_text("set /typed to C")


def test_the_tab_key_reaches_every_input_and_its_name(page):
    page.locator("#to-lists").focus()
    stops = []
    for _ in range(page.locator("#panels :is(button:visible, [tabindex])").count()):
        page.keyboard.press("Tab")
        stops.append(page.evaluate("document.activeElement.ariaLabel"))
    inputs = re.findall(r"\[(?:switch|button|selector|knob|lever)\.(\w+)", PANEL)
    assert {*inputs, *(f"Wire {name}" for name in inputs)} <= set(stops)


@pytest.mark.parametrize(("width", "height"), [(390, 844), (820, 1180), (1920, 1080)])
def test_the_panels_fill_the_screen(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    plate = page.locator(".plate").bounding_box()
    assert plate["y"] < height / 4
    assert plate["width"] > 0.75 * width
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_printing_from_any_view_gives_the_diagram_and_no_blank_page(page):
    pdf = page.pdf(format="A4")
    page.emulate_media(media="print")
    try:
        expect(page.locator("#panels")).to_be_hidden()
        expect(page.locator(".figure text", has_text="GPB0 (1)")).to_be_visible()
        expect(page.get_by_role("row", name="io: GPB0 (1) io.8 battery")).to_be_visible()
    finally:
        page.emulate_media(media="screen")
    # Of a page's objects, only one that has text on it names a font.
    sheets = re.findall(rb"/Type /Page\b.*?endobj", pdf, re.S)
    assert len(sheets) > 2
    assert all(b"/Font" in sheet for sheet in sheets)


def test_the_demo_takes_a_cockpit_control_in_one_action(open_page):
    with Daemon(BOARDS / "c172p-switches.toml", BOARDS / "c172p-radios.toml", verb="demo") as demo:
        page = open_page(demo)
        legends = page.locator('[data-label$=".com_swap"], [data-label$=".transponder"]')
        expect(legends).to_have_text(["swap", "transponder"])
        control(page, "primer").click()
        expect(newest_row(page).nth(2)).to_have_text("set c172p/PrimerLever to true")
        expect(newest_row(page).last).to_have_text("true")
        expect(page.locator("#mismatch-board")).to_be_hidden()
        expect(page.locator("#notices")).to_contain_text("aircraft's own cockpit")
        expect(page.locator("#notices .warning")).to_have_count(0)


def test_the_demo_flies_an_il2_panel_and_says_why_another_is_idle(open_page, tmp_path):
    (other := tmp_path / "other.toml").write_text(
        'board = { name = "other", chip = "esp32" }\nswitch.it = { pin = 4, xplane = "sim/it" }',
        encoding="utf-8",
    )
    with Daemon(BOARDS / "il2-fighter.toml", other, verb="demo") as demo:
        page = open_page(demo)
        note = page.get_by_role("region", name="other").locator(".warning")
        expect(note).to_have_text("This panel is wired for X-Plane, and not for IL-2.")
        control(page, "gear").click()
        shows(page, "gear moving: lit")
        choose(page, "magnetos", 3)
        expect(newest_row(page).last).to_have_text("3")
        shows(page, "rpm: 1000")
        expect(page.locator("#mismatch-board")).to_be_hidden()
