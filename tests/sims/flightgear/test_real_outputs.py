"""Lamps, needles and windows by name, and naming a click, in real FlightGear."""

import asyncio
import itertools
import json

import pytest

from pitlink.sims.flightgear import aircraft, properties
from pitlink.sims.flightgear.client import connect
from pitlink.sims.flightgear.conditions import as_truth, evaluate, read_condition
from pitlink.sims.flightgear.indications import WiredIndications
from pitlink.sims.flightgear.property_list import Budget, Prop, parse_xml
from pitlink.sims.flightgear.replies import value_of
from pitlink.sims.flightgear.web import Web
from pitlink.testing import VirtualBoard
from tests.sims.flightgear.pilot import flying
from tests.support.daemon import Daemon
from tools.standins.flightgear.aircraft import tags, xml
from tools.standins.flightgear.remote import MOUSE_BUTTON

pytestmark = pytest.mark.flightgear

NAMES = "volts fault test glow mode legend group dimmer fuel airspeed feet heading bug knots mach"
AT_REST = dict.fromkeys([*NAMES.split(), "in-mach", "mhz", "climb", "climb-size"], 0) | {"mode": ""}
# Each step changes these properties, and the cockpit then shows this.
STEPS = [
    ({"fault": 1, "dimmer": 1}, {"lamp Fault": False, "lamp Key3": True, "3 speed": ""}),
    ({"volts": 28, "dimmer": 0}, {"lamp Fault": True, "lamp Key3": False, "3 speed": "001"}),
    ({"fault": 0, "knots": 124.9}, {"lamp Fault": False, "3 speed": "250"}),
    ({"in-mach": 1, "mach": 0.784}, {"3 speed": "0.78", "3 mach": "0.78"}),
    ({"test": 1}, {"lamp Fault": True, "3 speed": "888", "lamp Child": False}),
    ({"group": 1}, {"lamp Member": True, "lamp Child": True, "lamp Glow": False}),
    ({"glow": 0.3, "mode": "NAV"}, {"lamp Glow": True, "lamp Bright": True, "8 mode": "[NAV]"}),
    ({"mode": "HDG", "legend": 1}, {"lamp Bright": False, "lamp Legend": True}),
    ({"legend": 0, "fuel": 10}, {"lamp Legend": False, "needle Limited": -25}),
    ({"fuel": 70, "airspeed": 150}, {"needle Limited": 45, "needle Table": 250}),
    ({"airspeed": 900, "feet": 3250}, {"needle Table": 300, "needle Formula": 90}),
    ({"heading": 90, "bug": 120}, {"needle Card": 90, "needle Bug": -30}),
    ({"group": 0}, {"lamp Member": False}),
    ({"bug": 0, "heading": 100}, {"needle Bug": -20}),
    ({"mhz": 118.3}, {"6 com.100": "118.30", "6 com.0.1": "118.30", "1 com.0.1": "3"}),
    ({"mhz": 1018.3}, {"6 com.100": "1018.30", "5 com.100": "018.30"}),
    ({"climb": 700, "climb-size": 700}, {"5 vs.100": "0700", "2 vs.100": "07"}),
    ({"climb": -1500, "climb-size": 1500}, {"5 vs.100": "-1500"}),
]


def reading(short):
    part, name = short.split()
    return f"{part}-character window outputs/{name}" if part.isdigit() else f"{part} outputs/{name}"


def put(sim, values):
    sim.set_all({f"/out/{name}": value for name, value in values.items()})


@pytest.mark.parametrize("listeners", [150, 0], ids=["listened to", "packed"])
async def test_each_idiom_shows_what_the_cockpit_shows(testbed, listeners, monkeypatch):
    monkeypatch.setattr(properties, "MAX_LISTENERS", listeners)
    put(testbed, AT_REST)
    async with flying(testbed, {reading(it) for _, shown in STEPS for it in shown}) as pilot:
        for values, shown in STEPS:
            await asyncio.to_thread(put, testbed, values)
            await pilot.caught_up()
            for short, value in shown.items():
                await pilot.reads(reading(short), value)
        assert pilot.notices == []


def test_a_panel_shows_them_and_its_faults_are_said_at_load(testbed, tmp_path):
    file = tmp_path / "panel.toml"
    file.write_text(
        """
        board = { name = "panel", chip = "esp32" }
        chip.row = { type = "max7219", pins = { din = 23, clk = 18, cs = 19 } }
        led.fault = { pin = 4, flightgear.control = "outputs/Fault" }
        led.typo = { pin = 13, flightgear.control = "outputs/Foult" }
        led.wrong = { pin = 14, flightgear.control = "outputs/Table" }
        servo.fuel = { pin = 25, range = [-45, 45], flightgear.control = "outputs/Limited" }
        digits.com = { chip = "row", width = 5, flightgear.control = "outputs/com.100" }
        """,
        encoding="utf-8",
    )
    put(testbed, AT_REST | {"volts": 28, "fault": 1, "fuel": 30, "mhz": 121.5})
    with (
        VirtualBoard(file) as panel,
        Daemon(file, "--port", panel.port, "--flightgear", testbed.address) as bridge,
    ):
        panel.wait_for("com", "121.50", timeout=60)
        panel.wait_for("fault", True, timeout=30)
        panel.wait_for("fuel", lambda degrees: abs(degrees - 15) < 1, timeout=30)
        bridge.wait_for("because this aircraft has none of that name: did you mean outputs/Fault")
        bridge.wait_for(
            "Table shows nothing, because it does not suit this part: wire it to a gauge"
        )


TYPED = [
    *(("bool", it) for it in ("true", "false")),
    *(("int", it) for it in (0, 1, 10)),
    *(("double", it) for it in (0, 0.5, 1, -2.25)),
    *((kind, it) for kind in ("string", "unspecified") for it in ("1", "10", "true", "NAV", "0.0")),
    (None, ""),
]
TESTS = [
    "<property>{}</property>",
    "<not><property>{}</property></not><name>ignored</name>",
    "<or><false/><and><true/><property>{}</property></and></or>",
    *(
        f"<{test}><property>{{}}</property>{right}</{test}>"
        for test in ("equals", "not-equals", "less-than", "greater-than-equals")
        for right in (
            *(tags(value=it) for it in (0, 1, 0.5, 9, "true", "NAV", "")),
            '<value type="bool">true</value>',
            "<value>2</value><precision-value>2</precision-value>",
        )
    ),
    *(
        f"<{test}><expression>{formula}</expression><value>{limit}</value></{test}>"
        for test, limit in (("greater-than", 0.6), ("less-than-equals", -0.2))
        for formula in (
            *(f"<{it}><property>{{}}</property></{it}>" for it in ("sin", "floor", "sqr", "abs")),
            *(
                f"<{it}><property>{{}}</property><value>2</value></{it}>"
                for it in ("dif", "div", "mod", "pow", "atan2", "min")
            ),
            "<clip><clipMin>-0.1</clipMin><clipMax>0.55</clipMax><property>{}</property></clip>",
            "<table><property>{}</property><entry><ind>0</ind><dep>-1</dep></entry>"
            "<entry><ind>1</ind><dep>1</dep></entry></table>",
        )
    ),
]


def test_conditions_and_expressions_agree_with_the_sims_own(testbed):
    paths = [f"/oracle/v[{number}]".replace("[0]", "") for number in range(len(TYPED))]
    cases = [test.format(path) for test, path in itertools.product(TESTS, paths)]
    values = "".join(f'<v type="{kind}">{it}</v>' if kind else "<v><x/></v>" for kind, it in TYPED)
    document = xml(values + "".join(tags(condition=it) for it in cases))
    file = testbed.log.with_name("Export") / "oracle.xml"
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(b'<?xml version="1.0"?>' + document)
    testbed.nasal(
        f'var all = io.read_properties({json.dumps(str(file))}, "/oracle"); var says = "x";'
        'foreach (var it; all.getChildren("condition"))'
        '  says ~= props.compileCondition(it).test() ? "1" : "0";'
        'setprop("/oracle/says", says); all.removeChildren("condition");'
    )
    nodes = {path: testbed.node(path) for path in paths}
    typed = WiredIndications(nodes, print)._typed
    held = {path: typed(path, value_of(node)) for path, node in nodes.items()}
    tree = Prop()
    tree.read(parse_xml(document), {}, budget := Budget(10**6))
    ours = [as_truth(evaluate(read_condition(it, budget), held)) for it in tree.each("condition")]
    theirs = [it == "1" for it in testbed.get("/oracle/says")[1:]]
    assert [
        case for case, one, other in zip(cases, ours, theirs, strict=True) if one != other
    ] == []


async def test_an_aircraft_on_this_computer_is_read_from_the_disk(testbed, monkeypatch):
    asked, fetch = [], Web.fetch
    monkeypatch.setattr(
        Web, "fetch", lambda *it, **query: asked.append(it[1]) or fetch(*it, **query)
    )
    async with Web(testbed.host, testbed.port) as web:
        read = await aircraft.AircraftCache().aircraft(web)
    assert [it for it in asked if it.endswith(".xml")] == []
    assert read.controls and read.indicators and not read.faults


FLIP_BEACON, TUNE_UP = 'setprop("/in/beacon", !getprop("/in/beacon"))', "testbed.tune(1)"


@pytest.mark.parametrize(("script", "name"), [(FLIP_BEACON, "Beacon"), (TUNE_UP, "TuneUp")])
async def test_a_click_is_named_by_its_property_or_its_script(testbed, script, name):
    testbed.set_all({"/in/beacon": 0, "/in/tune": 0})
    sim = connect(testbed.host, testbed.port)
    naming = sim.clicked(lambda: testbed.click(script, 'setprop("/sim/sound/click", 1)'))
    assert [it.name for it in await asyncio.wait_for(naming, 60)] == [f"inputs/{name}"]


async def named_after(testbed, *steps):
    """Each step follows the last by half a second, from when the user is asked to click."""
    testbed.set_all({"/in/beacon": 0, "/in/tune": 0})
    asked = asyncio.Event()
    naming = asyncio.create_task(connect(testbed.host, testbed.port).clicked(asked.set))
    await asyncio.wait_for(asked.wait(), 60)
    for step in steps:
        await asyncio.to_thread(step)
        await asyncio.sleep(0.5)
    return [it.name for it in await asyncio.wait_for(naming, 30)]


async def test_what_changes_by_itself_is_not_taken_for_a_click(testbed):
    """The c172p's ADF has a timer that ticks, and that its knobs also set."""

    def tick():
        testbed.nasal(FLIP_BEACON)

    on_nothing = testbed.click
    steps = tick, on_nothing, tick, lambda: testbed.click(TUNE_UP, FLIP_BEACON)
    assert await named_after(testbed, *steps) == ["inputs/TuneUp"]


async def test_a_control_is_named_when_it_is_dragged_long_after_the_press(testbed):
    def press():
        testbed.set(MOUSE_BUTTON, True)

    try:
        names = await named_after(
            testbed, press, *[lambda: None] * 4, lambda: testbed.nasal(FLIP_BEACON)
        )
    finally:
        testbed.set(MOUSE_BUTTON, False)
    assert names == ["inputs/Beacon"]
