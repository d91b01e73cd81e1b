import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from pitlink.contract.board import OutputState
from pitlink.parts.checks import sharing_faults, size_faults
from pitlink.parts.digits import Digits
from pitlink.parts.ht16k33 import Ht16k33
from pitlink.parts.knob import Knob
from pitlink.parts.layout import Layout
from pitlink.parts.led import Led
from pitlink.parts.lever import Lever
from pitlink.parts.max7219 import Max7219
from pitlink.parts.mcp23017 import Mcp23017
from pitlink.parts.pca9685 import Pca9685
from pitlink.parts.pins import PinRef
from pitlink.parts.segments import fit, seven_segments
from pitlink.parts.selector import Selector
from pitlink.parts.switch import Switch
from pitlink.parts.tca9548a import Tca9548a
from pitlink.parts.timing import estimate

BUS = {"sda": 21, "scl": 22}
HUB = Tca9548a(name="hub", pins=BUS)
PWM = Pca9685(name="pwm", pins=BUS)
MAX = Max7219(name="max", pins={"din": 23, "clk": 18, "cs": 19})


def mcp(name, **fields):
    return Mcp23017(name=name, **{"pins": BUS} | fields)


def named(chips):
    return {chip.name: chip for chip in chips}


def faults(chips, *controls):
    parts = [*chips, *controls]
    own = [text for part in parts for _, text in part.faults(named(chips))]
    return own + [text for _, _, text in sharing_faults(named(chips), parts)]


@pytest.mark.parametrize(
    ("chips", "controls", "expected"),
    [
        ([mcp("a"), mcp("b")], [], "`a` already answers at 0x20"),
        ([HUB, mcp("a"), mcp("b", mux="hub.1")], [], "`a` already answers"),
        ([HUB, mcp("a", mux="hub.1"), mcp("b", mux="hub.1")], [], "`a` already answers"),
        ([PWM, Ht16k33(name="a", pins=BUS)], [], "`a` is at 0x70, where the pca9685 `pwm` also"),
        ([HUB, Pca9685(name="pwm", pins=BUS, mux="hub.1")], [], "Give `hub` another address"),
        ([mcp("a", address=0x40)], [], "cannot be at 0x40. Use 0x20, "),
        ([mcp("a"), mcp("b", pins={"sda": 21, "scl": 4})], [], "half a bus"),
        ([HUB, mcp("a", mux="hub.8")], [], "channels 0 to 7"),
        ([mcp("a", mux=3)], [], "name of an I2C multiplexer"),
        ([HUB, mcp("a", mux="hub.1", pins={"sda": 4, "scl": 13})], [], "on other pins"),
        ([HUB, Tca9548a(name="b", pins=BUS, address=0x71, mux="hub.0")], [], "behind another"),
        ([mcp("a")], [Switch(name="s", pin="a.16")], "pins 0 to 15"),
        ([mcp("a")], [Lever(name="s", pin="a.1")], "cannot read a voltage"),
        ([mcp("a")], [Led(name="s", pin="a.1", dimmed=True)], "cannot give PWM"),
        ([HUB], [Switch(name="s", pin="hub.1")], "no pins to offer"),
        ([mcp("a"), mcp("b", pins={"sda": "a.0", "scl": 4})], [], "Use a GPIO"),
        ([MAX], [Digits(name="s", chip="max", width=9)], "needs 9 digits"),
        ([MAX], [Digits(name=n, chip="max", width=4) for n in "st"], "`s` already has digit 0"),
    ],
)
def test_what_cannot_work_is_refused(chips, controls, expected):
    (text,) = faults(chips, *controls)
    assert expected in text


def test_one_address_may_repeat_on_other_channels_and_buses():
    other_bus = mcp("c", pins={"sda": 4, "scl": 13})
    assert faults([HUB, mcp("a", mux="hub.0"), mcp("b", mux="hub.1"), other_bus]) == []


def test_the_all_call_address_may_be_shared_by_pca9685s_and_used_on_another_bus():
    second = Pca9685(name="second", pins=BUS, address=0x41)
    assert faults([PWM, second, Ht16k33(name="a", pins={"sda": 4, "scl": 13})]) == []


def test_a_multiplexer_goes_first_and_a_bus_runs_at_its_slowest_chips_pace():
    layout = Layout("esp32", named([mcp("a", mux="hub.3", khz=100), HUB]), [])
    assert [(device.label, device.params[:6]) for device in layout.devices] == [
        ("hub", (21, 22, 100, 0x70, 0, 0)),
        ("a", (21, 22, 100, 0x20, 0x70, 3)),
    ]


def test_lamps_on_an_expander_are_bits_that_idle_dark():
    lamps = [Led(name="high", pin="a.0"), Led(name="low", pin="a.9", invert=True)]
    layout = Layout("esp32", named([mcp("a")]), lamps)
    memory = layout.idle_memory()
    assert memory == b"\0\2"
    for paint in layout.painters.values():
        paint(memory, OutputState(0.3))
    assert memory == b"\1\0"


def test_a_device_of_several_bytes_starts_at_an_even_address():
    second = Max7219(name="second", pins={"din": 23, "clk": 18, "cs": 5})
    assert Layout("esp32", named([MAX, second]), []).addresses["second"] == 10


def test_a_board_past_the_firmwares_limits_is_refused():
    def levers(count):
        return Layout("esp32", {}, [Lever(name=str(index), pin=34) for index in range(count)])

    assert list(size_faults(levers(255))) == []
    assert "256 devices" in next(size_faults(levers(256)))


def test_the_estimate_tells_counted_knobs_from_polled_ones():
    pins = {"far": ["a.0", "a.1"], "first": [32, 33], "second": [16, 17]}
    layout = Layout("esp32", named([mcp("a")]), [Knob(name=n, pins=p) for n, p in pins.items()])
    rates = estimate(layout, counters=1).knob_rates
    assert rates["first"] == 1000 and 100 <= rates["far"] < rates["second"] < 1000


@pytest.mark.parametrize(
    ("fields", "closed", "position"),
    [
        ({"pins": [1, 2, 3]}, (0, 1, 0), 1),
        ({"pins": [1, 2, 3]}, (0, 0, 0), None),
        ({"pins": [1, 2, 3]}, (1, 1, 0), None),
        ({"pins": [1, 2], "centre_off": True}, (0, 0), 1),
        ({"pins": [1, 2], "centre_off": True}, (0, 1), 2),
    ],
)
def test_a_selector_between_contacts_has_no_position(fields, closed, position):
    layout = Layout("esp32", {}, [Selector(name="s", **fields)])
    assert layout.readers["s"].position(closed) == position


def test_a_number_too_wide_is_overflow_and_points_take_no_digit():
    assert "".join(character for character, _ in fit("1234567", 6)) == "EEEEEE"
    assert [seven_segments(*cell) for cell in fit("1.1", 3)] == [0, 0x86, 0x06]


@given(st.text(max_size=20), st.integers(1, 16))
def test_any_text_fills_its_field_exactly(text, width):
    assert len(bytes(seven_segments(*cell) for cell in fit(text, width))) == width


@given(st.text(max_size=12) | st.from_regex(r"(GPIO|left\.)?[0-9]{1,4}", fullmatch=True))
def test_a_pin_is_refused_or_round_trips(written):
    try:
        pin = Switch(name="s", pin=written).pin
    except ValidationError as error:
        assert "is not a pin" in str(error)
    else:
        assert isinstance(pin, PinRef) and Switch(name="s", pin=str(pin)).pin == pin
