"""The binding editor and the status line in Chromium. One bridge serves all of these tests."""

import re
import socket
import sys

import pytest
from playwright.sync_api import expect

from tests.support import stopping
from tests.support.daemon import Daemon, address_of, link_of
from tests.web.editor import Editor, named
from tools.standins.flightgear.aircraft import FILES
from tools.standins.flightgear.server import StandIn

pytestmark = pytest.mark.chromium

PANEL = """\
# The owner's comment.
[board]
name = "p"
chip = "esp32"

[switch.battery]  # by the door
pin = 13
flightgear = "/controls/battery"

[switch.spare]
pin = 14

[button.sync]
pin = 4
panel = "pitlink.sync"

[button.swap]
pin = 26

[knob.course]
pins = [32, 33]

[lever.throttle]
pin = 34

[digits.readout]
chip = "max7219"
pins = { din = 23, clk = 18, cs = 19 }
width = 6
flightgear = { value = "/radio/active", format = ".3f" }
"""
PROPERTIES = {
    "/controls/battery": False,
    "/controls/pump": False,
    "/controls/throttle": 0.0,
    "/lights/beacon": False,
    "/radio/active": 120.5,
    "/radio/standby": 118.3,
    "/checklist/label": "Beacon light",
}


@pytest.fixture(scope="module")
def flying(tmp_path_factory):
    (path := tmp_path_factory.mktemp("editor") / "panel.toml").write_text(PANEL)
    with (
        StandIn(PROPERTIES, FILES) as sim,
        socket.socket(type=socket.SOCK_DGRAM) as silent_il2,
    ):
        silent_il2.bind((sim.host, 0))
        sims = {"flightgear": sim.port, "devicelink": silent_il2.getsockname()[1]}
        flags = (f"--{name}={sim.host}:{port}" for name, port in sims.items())
        with Daemon(path, "--virtual", *flags) as daemon:
            daemon.wait_for("running")
            yield path, sim, daemon


@pytest.fixture
def path(flying):
    path, _, daemon = flying
    yield path
    if path.read_text() != PANEL:
        write(path, daemon, PANEL)


@pytest.fixture
def sim(flying):
    return flying[1]


@pytest.fixture
def daemon(flying):
    return flying[2]


@pytest.fixture
def page(open_page, daemon, path):
    return open_page(daemon)


def write(path, daemon, text):
    """As a text editor would."""
    applied = daemon.said("Applied")
    path.write_text(text)
    daemon.wait_for("Applied", applied + 1)


def test_a_control_is_wired_undone_and_redone_by_keyboard_alone(page, path, sim):
    label = named(page, "button", "Wire battery")
    label.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(f"[switch.battery] in {path}")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("pump\n")
    expect(page.get_by_role("list", name="Matches")).to_contain_text("/controls/pump")
    for key in ("ArrowDown", "Enter", "Control+Enter"):
        page.keyboard.press(key)
    expect(named(page, "status", "Outcome")).to_have_text(f"Saved in {path}. It acts now.")
    assert path.read_text() == (wired := PANEL.replace("/controls/battery", "/controls/pump"))
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(label).to_be_focused()
    named(page, "switch", "battery").press("Space")
    sim.wait_for("/controls/pump", True)
    page.keyboard.press("Space")
    sim.wait_for("/controls/pump", False)

    page.keyboard.press("Control+z")
    expect(named(page, "button", "Redo")).to_be_visible()
    assert path.read_text() == PANEL
    page.keyboard.press("Control+Shift+z")
    expect(named(page, "button", "Redo")).to_be_hidden()
    assert path.read_text() == wired


def test_the_action_range_and_condition_come_from_fields(page, path, sim):
    editor = Editor(page, "course")
    editor.choose("standby", "/radio/standby")
    editor.field("channels").select_option("25kHz")
    editor.press("Find when")
    editor.choose("active", "/radio/active")
    editor.field("when it").select_option("is above")
    editor.field("compared with").fill("100")
    editor.save()
    knob = '{ adjust = "/radio/standby", channels = "25kHz", when = "{/radio/active} > 100" }'
    assert f"pins = [32, 33]\nflightgear = {knob}\n" in path.read_text()

    editor = Editor(page, "swap")
    editor.field("Action").select_option("swap")
    editor.choose("radio", "/radio/active")
    editor.choose("radio", "/radio/standby")
    editor.save()
    assert 'flightgear = { swap = ["/radio/active", "/radio/standby"] }' in path.read_text()

    editor = Editor(page, "throttle")
    editor.field("set").fill("/controls/throttle")
    editor.field("max").fill("0,8")
    expect(editor.findings).to_contain_text("write a fraction as 0.5")
    editor.field("max").fill("0.8")
    expect(editor.toml).to_have_value('{ set = "/controls/throttle", max = 0.8 }')


def test_an_output_keeps_its_format_and_is_previewed_on_a_phone(page, path, sim):
    page.set_viewport_size({"width": 390, "height": 780})
    editor = Editor(page, "readout")
    expect(editor.preview).to_have_text("120.500")
    editor.choose("standby", "/radio/standby")
    expect(editor.preview).to_have_text("118.300")
    editor.field("format").fill(".1f")
    expect(editor.preview).to_have_text("118.3")
    sim.set("/radio/standby", 119.1)
    expect(editor.preview).to_have_text("119.1")
    assert path.read_text() == PANEL
    body = editor.dialog.locator(".dialog-body")
    assert body.evaluate("it => it.scrollWidth <= it.clientWidth && it.clientWidth <= 390")
    expect(named(editor.dialog, "button", "Save to the file")).to_be_in_viewport(ratio=1)
    editor.save()
    assert '{ value = "/radio/standby", format = ".1f" }' in path.read_text()


def test_a_binding_that_cannot_work_does_not_replace_one_that_does(page, path, sim):
    editor = Editor(page, "battery")
    for typed, reason in [
        ("/controls/batery", "did you mean /controls/battery?"),
        ('flightgear = { control = "standin/Beakon" }', "did you mean standin/Beacon?"),
        ('{ control = "standin/Door" }', "does not suit a switch"),
        ('"/checklist/label"', 'holds the text "Beacon light"'),
        ('"/radio"', "holds other properties"),
        ('{ set = "/controls/pump"', "the closing } is missing"),
        ('"no slash"', "start it with /"),
    ]:
        editor.toml.fill(typed)
        editor.save(says=reason)
        assert path.read_text() == PANEL
    editor.toml.fill("/controls/later")
    expect(editor.findings).to_contain_text("has no property /controls/later")
    editor.save(says="Not saved")
    editor.press("Save it anyway")
    expect(editor.outcome).to_contain_text("Saved in")
    assert '"/controls/later"' in path.read_text()
    assert sim.get("/controls/batery") is None


def test_overrides_are_shown_and_edited_and_say_when_they_win(page, path, daemon):
    override = '\n[aircraft."stand*".switch.battery]\nflightgear = "/lights/beacon"\n'
    write(path, daemon, PANEL + override)
    editor = Editor(page, "battery")
    expect(editor.field("Aircraft")).to_have_value("stand*")
    editor.toml.fill("/controls/pump")
    editor.save()
    assert path.read_text() == PANEL + override.replace("/lights/beacon", "/controls/pump")
    editor.field("Aircraft").select_option(label="Every aircraft")
    expect(editor.toml).to_have_value('"/controls/battery"')
    editor.save(says="in standin, the override for stand* wins over it")

    editor.field("Aircraft").select_option(label="Another…")
    editor.field("Which aircraft").fill("c172*")
    editor.field("Which aircraft").press("Enter")
    editor.toml.fill("/only/there")
    editor.save(says="standin does not match c172*")
    editor.press("FlightGear, only in stand* · acts now")
    editor.press("Remove")
    editor.save(says="Saved in")
    other = '\n[aircraft."c172*".switch.battery]\nflightgear = "/only/there"\n'
    assert path.read_text() == PANEL + other


def test_a_draft_outlasts_everything_and_merges_with_a_text_editor(page, path, daemon):
    editor = Editor(page, "battery")
    editor.toml.fill('"/controls/pump"')
    page.keyboard.press("Escape")
    page.reload()
    write(path, daemon, edited := PANEL.replace("pin = 13", "pin = 27  # moved"))
    editor = Editor(page, "battery")
    expect(editor.toml).to_have_value('"/controls/pump"')
    expect(editor.field("set")).to_have_value("/controls/pump")
    named(editor.dialog, "button", "Save to the file").dblclick()
    expect(editor.outcome).to_contain_text("It acts now")
    assert path.read_text() == edited.replace("/controls/battery", "/controls/pump")

    editor.toml.fill('"/controls/battery"')
    write(path, daemon, theirs := edited.replace("/controls/battery", "/lights/beacon"))
    editor.save(says='The file has: "/lights/beacon"')
    expect(editor.toml).to_have_value('"/controls/battery"')
    assert path.read_text() == theirs
    editor.press("Replace it with mine")
    expect(editor.outcome).to_contain_text("It acts now")
    write(path, daemon, edited + "# later\n")
    named(page, "button", "Undo").click()
    expect(editor.toml).to_have_value('"/lights/beacon"')
    assert path.read_text() == theirs + "# later\n"


def test_one_line_says_whether_the_files_are_applied_broken_or_waiting(page, path):
    line, editor = named(page, "status", "Files"), Editor(page, "battery")
    expect(line).to_have_text("Applied: panel.toml")
    path.write_text(PANEL + "[oops")
    expect(line).to_contain_text(re.compile("Broken, so the old wiring stays.*not valid TOML"))
    expect(editor.dialog).to_contain_text("not valid TOML")
    expect(editor.toml).to_have_value('"/controls/battery"')
    path.write_text(PANEL)
    expect(line).to_have_text("Applied: panel.toml")
    expect(editor.dialog).not_to_contain_text("not valid TOML")
    expect(page.locator("#notices")).not_to_contain_text("The old wiring stays")

    path.write_text(PANEL.replace("[switch.spare]", "[led.spare]"))
    expect(line).to_contain_text("Waiting. This edit turns an input into an output")
    editor.toml.fill("/controls/pump")
    editor.save(says="It does not act yet. This edit turns an input into an output")
    # Only the edit that the status line knows of can be confirmed.
    expect(named(page, "button", "Undo")).to_have_attribute("title", "Undo wiring battery")
    named(page, "button", "Apply the risky edit").click()
    expect(line).to_have_text("Applied: panel.toml")
    expect(editor.outcome).not_to_contain_text("does not act")


def test_a_panel_binding_is_shown_and_the_choice_of_sim_is_remembered(page):
    editor = Editor(page, "sync")
    expect(editor.toml).to_have_value('"pitlink.sync"')
    editor.field("Sim").select_option(label="IL-2")
    expect(editor.field("Its bindings")).to_contain_text("pitlink.sync")
    editor = Editor(page, "spare")
    expect(editor.field("Sim")).to_have_value("devicelink")
    editor.field("Search the sim").fill("landing gear")
    editor.press("Search")
    editor.field("Matches").get_by_role("button").first.click()
    expect(editor.toml).to_have_value('"gear"')
    editor.save(says="was not tried: IL-2 is not running")


def test_a_knobs_shifted_action_is_offered_under_a_name_of_its_own(page):
    editor = Editor(page, "course")
    editor.choose("wing flaps", "shift = true")
    expect(editor.toml).to_have_value(re.compile("shift = true"))
    names = editor.field("Matches").locator("code").all_text_contents()
    assert len(set(names)) == len(names) > 1


def test_the_plain_address_only_watches_until_the_link_is_pasted(open_page, daemon, sim):
    page = open_page(daemon, address_of(daemon))
    expect(named(page, "status", "Files")).to_contain_text("can only watch")
    named(page, "switch", "battery").click()
    expect(page.locator("#toast")).to_contain_text("open the link that pitlink printed")
    named(page, "button", "Wire battery").click()
    expect(page.get_by_role("dialog")).to_contain_text("can only watch")
    page.goto(address_of(daemon) + "#key=old")
    expect(named(page, "status", "Files")).to_contain_text("out of date")
    page.goto(link_of(daemon))
    expect(named(page, "status", "Files")).to_have_text("Applied: panel.toml")
    expect(named(page, "switch", "battery")).not_to_be_checked()


def test_a_seventeenth_page_is_told_why(page, daemon):
    page.evaluate("""() => Promise.all(Array.from({ length: 15 }, () => new Promise((opened) => {
      (window.others ??= []).push(new WebSocket(`ws://${location.host}/live`));
      others.at(-1).onopen = opened;
    })))""")
    late = page.context.new_page()
    late.goto(link_of(daemon))
    expect(late.get_by_role("alert")).to_contain_text("16 pages are open")
    page.close()
    expect(named(late, "status", "Files")).to_contain_text("Applied")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal that suspends")
def test_a_suspended_bridge_is_noticed_and_a_click_meanwhile_is_dropped(page, daemon, sim):
    corner, switch = page.locator(".plate .health"), named(page, "switch", "battery")
    with stopping.suspended(daemon.process.pid):
        switch.click()
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        expect(corner).not_to_contain_text("live")
    expect(corner).to_contain_text("live")
    daemon.wait_for("p.battery was worked while the bridge did not answer")
    expect(switch).not_to_be_checked()
    assert sim.get("/controls/battery") is False


MODULE = """\
description = "A light."

[switch.lamp]
flightgear = "/controls/pump"

[aircraft."stand*".switch.lamp]
flightgear = "/lights/beacon"
"""


def test_ones_own_save_is_no_conflict_before_the_file_has_been_read_again(page, path):
    editor = Editor(page, "battery")
    page.route("**/binding/read", lambda _: None)  # These get no answer.
    editor.toml.fill("/controls/pump")
    editor.save()
    editor.save()
    assert path.read_text() == PANEL.replace("/controls/battery", "/controls/pump")
    editor.toml.fill("/lights/beacon")
    editor.save()
    assert path.read_text() == PANEL.replace("/controls/battery", "/lights/beacon")


def test_a_control_of_a_module_is_wired_anew_in_the_boards_own_file(page, path, daemon):
    (module := path.with_name("lights.toml")).write_text(MODULE)
    write(path, daemon, used := PANEL + '\n[module.roof]\ntype = "lights.toml"\nlamp = 27\n')
    editor = Editor(page, "roof_lamp")
    expect(editor.field("Its bindings")).to_contain_text("stand* · acts now · from [module.roof]")
    editor.field("Aircraft").select_option(label="Every aircraft")
    editor.toml.fill("/controls/batery")
    editor.save(says="did you mean")
    editor.toml.fill("/controls/battery")
    editor.save()
    assert path.read_text() == used + '\n[switch.roof_lamp]\nflightgear = "/controls/battery"\n'
    editor.toml.fill("")
    editor.save(says="The binding is removed")
    assert path.read_text() == used + "\n[switch.roof_lamp]\nflightgear = []\n"
    editor.press("Go back to that of [module.roof]")
    expect(editor.toml).to_have_value('"/controls/pump"')
    assert (path.read_text(), module.read_text()) == (used, MODULE)


def test_a_shifted_action_has_a_name_of_its_own(page):
    editor = Editor(page, "swap")
    editor.choose("standin", "shift = true")
    expect(editor.field("shift")).to_have_value("true")
    names = editor.field("Matches").locator("code").all_inner_texts()
    assert len(names) == len(set(names))
