"""Each way of writing a cockpit input, from a virtual board through the bridge to the real sim."""

from contextlib import ExitStack
from itertools import count

import pytest

from pitlink.sims.flightgear.animations import controls_of
from pitlink.sims.flightgear.offers import offers_for
from pitlink.sims.flightgear.property_list import Budget, Prop, parse_xml
from pitlink.testing import VirtualBoard
from tests.support.daemon import Daemon
from tests.support.flightgear import TESTBED

pytestmark = pytest.mark.flightgear

# The object, the part that should be offered for it, its property, and that in each position.
POSITIONED = [
    ("Lever", "selector", "lever", [0, 1, 2]),
    ("Autobrake", "selector", "autobrake", [-1, 0, 1, 2, 3, 4]),
    ("Nose", "selector", "nose", [0, 0.5, 1]),
    ("Mode", "selector", "mode", ["off", "standby", "on"]),
    ("Magnetos", "selector", "magnetos", [0, 1, 2, 3]),
    ("Range", "selector", "range", [1, 2, 3]),
    ("PumpOff", "switch", "pump", [0, 1]),
    ("Battery", "switch", "battery", [0, 1]),
    ("Beacon", "switch", "beacon", [0, 1]),
    ("Landing", "switch", "landing", [0, 1]),
    ("Pitot", "switch", "pitot", [0, 1]),
    ("Arm", "switch", "arm", [0, 1]),
    ("Fan", "switch", "fan", [0, 1]),
]
KNOBS = {
    "Adf": "adf",
    "CourseDown": "course",
    "CourseUp": "course",
    "TuneDown": "tune",
    "HeadingKnob": "heading",
}
# Lines that a user wrote, with the number of their pins.
TYPED = [
    ("selector.bare", 3, '{ control = "inputs/Nose" }'),
    ("selector.wrong", 3, '{ control = "inputs/Nose", values = [0, 1, 2] }'),
    ("switch.blind", 1, '{ control = "inputs/Horn" }'),
    ("knob.stuck", 2, '{ control = "inputs/Beacon" }'),
]
FAULTS = [
    "bed.wrong: inputs/Nose has only the positions 0, 0.5, 1. Give `values`",
    "bed.blind: the position of inputs/Horn cannot be told. Add `state`",
    "bed.stuck: inputs/Beacon cannot be turned",
]
HEADING = """
[board]
name = "bed"
chip = "esp32"
[chip.in]
type = "74hc165"
pins = { data = 27, clk = 25, load = 26 }
chain = 8
[selector.lock]
pins = [16, 17]
centre_off = true
spring = [0, 2]
flightgear = [
  { on = 0, control = "inputs/Lock", mouse = "middle" },
  { on = 2, control = "inputs/Lock" },
]
"""


def offered():
    model = Prop()
    model.read(parse_xml((TESTBED / "Models/inputs.xml").read_bytes()), {}, Budget(100_000))
    offers = offers_for(controls_of("inputs", model, Budget(100_000)))
    return {it.control.name.removeprefix("inputs/"): it for it in reversed(offers)}


def board_file():
    offers, free, text = offered(), count(), HEADING
    rows = [
        (f"{kind}.{name.lower()}", len(values) if kind == "selector" else 1, offers[name].toml)
        for name, kind, _, values in POSITIONED
    ]
    rows += [(f"knob.{name.lower()}", 2, offers[name].toml) for name in KNOBS]
    for title, number, line in [*rows, ("button.horn", 1, offers["Horn"].toml), *TYPED]:
        pins = [f"in.{next(free)}" for _ in range(number)]
        text += f"[{title}]\n" + (f"pins = {pins}" if pins[1:] else f"pin = '{pins[0]}'")
        text += f"\nflightgear = {line}\n" + "sync = false\n" * title.startswith("s")
    return f"{text}[lever.dimmer]\npin = 34\nflightgear = {offers['Dimmer'].toml}\n"


@pytest.fixture(scope="module")
def flight(testbed, tmp_path_factory):
    file = tmp_path_factory.mktemp("inputs") / "bed.toml"
    file.write_text(board_file(), encoding="utf-8")
    testbed.set_all({f"/in/{name}": values[0] for _, _, name, values in POSITIONED})
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("PITLINK_HOME", str(file.parent))
        panel = stack.enter_context(VirtualBoard(file, flash_read_us=0))
        bridge = stack.enter_context(
            Daemon(file, "--port", panel.port, "--flightgear", testbed.address)
        )
        for news in ("bed is live", ": running", *FAULTS):
            bridge.wait_for(news)
        yield panel, bridge
        assert not bridge.said("did not take")


def test_each_is_offered_for_the_part_that_suits_it():
    expected = {name: kind for name, kind, _, _ in POSITIONED} | dict.fromkeys(KNOBS, "knob")
    expected |= {"Dimmer": "lever", "Horn": "button", "Lock": "button"}
    offers = offered()
    assert {name: offers[name].kind for name in expected} == expected
    assert [offers[it].changes for it in ("Battery", "Horn")] == [("/in/battery",), ("/in/horn",)]


def test_what_cannot_be_worked_is_said_before_anything_moves(flight):
    for fault in FAULTS:
        assert flight[1].said(fault) == 1


@pytest.mark.parametrize(("name", "kind", "path", "values"), POSITIONED)
def test_it_goes_straight_to_each_position(flight, testbed, name, kind, path, values):
    panel, last = flight[0], len(values) - 1
    testbed.nasal(f'testbed.trace("{path}")')
    for position in dict.fromkeys([last, last - 1, 0]):
        panel.set(name.lower(), position)
        testbed.wait_for(f"/in/{path}", values[position])
    there_and_back = [*values[1:], *values[-2::-1]]
    assert testbed.get(f"/trail/{path}").split() == [str(it) for it in there_and_back]


def test_a_selector_without_values_takes_the_controls_own(flight, testbed):
    testbed.set("/in/nose", 0)
    for position, value in [(1, 0.5), (2, 1), (0, 0)]:
        flight[0].set("bare", position)
        testbed.wait_for("/in/nose", value)


@pytest.mark.parametrize("name", KNOBS)
def test_a_knob_counts_up_clockwise_and_down_again(flight, testbed, name):
    path = f"/in/{KNOBS[name]}"
    testbed.set(path, 300)
    for detents, value in [(2, 302), (-3, 299)]:
        flight[0].turn(name.lower(), detents)
        testbed.wait_for(path, value)


def test_a_sprung_switch_is_held_either_way(flight, testbed):
    testbed.set("/in/lock", 0)
    for position in (2, 1, 0, 1):
        flight[0].set("lock", position)
        testbed.wait_for("/in/lock", position - 1)


def test_a_lever_slides_and_a_button_is_held(flight, testbed):
    panel = flight[0]
    testbed.set_all({"/in/dimmer": 0, "/in/horn": 0})
    for name, position in [("dimmer", 1.0), ("horn", True), ("horn", False)]:
        panel.set(name, position)
        testbed.wait_for(f"/in/{name}", position)
