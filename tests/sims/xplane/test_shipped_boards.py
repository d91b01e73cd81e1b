"""Each shipped board's X-Plane wiring, from a virtual board through `pitlink run`.

X-Plane 11 has UDP alone, and 12 has the web API as well."""

import asyncio
import re
import threading
from contextlib import ExitStack, contextmanager

import pytest
from pytest import approx

from pitlink.config.source import Source
from pitlink.testing import VirtualBoard
from tests.support import BOARDS
from tests.support.daemon import Daemon
from tools.standins.xplane import cessna as xp
from tools.standins.xplane.model import KEY, STARTER
from tools.standins.xplane.server import StandIn
from tools.standins.xplane.web_server import WebStandIn
from tools.waiting import until

PATIENCE = 30
BATTERY, AVIONICS = xp.ELECTRICAL + "battery_on", xp.SWITCHES + "avionics_power_on"
NO_STARTER = f"cannot hold {STARTER}"


@contextmanager
def web_api(model):
    loop, web = asyncio.new_event_loop(), WebStandIn(model)
    web.held = model.held
    loop.run_until_complete(web.start())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield web.port
    finally:
        asyncio.run_coroutine_threadsafe(web.stop(), loop).result(PATIENCE)
        loop.call_soon_threadsafe(loop.stop)
        thread.join(PATIENCE)
        loop.close()


class Flight:
    """An array stands for its first element. `used` has the controls that were moved or read."""

    def __init__(self, sim, board, bridge):
        self.sim, self.board, self.bridge, self.used = sim, board, bridge, set()

    def get(self, name):
        value = self.sim.model.datarefs[name]
        return value[0] if isinstance(value, list) else value

    def put(self, name, value):
        with self.sim.lock:
            values = self.sim.model.datarefs
            is_array = isinstance(values[name], list)
            values[name] = [value, *values[name][1:]] if is_array else value

    def expect(self, name, wanted):
        until(lambda: self.get(name) == wanted or self.sim.model.breaches, PATIENCE)
        assert self.sim.model.breaches == []

    def move(self, verb, control, *how):
        self.used.add(control)
        getattr(self.board, verb)(control, *how)

    def shows(self, **outputs):
        self.used |= outputs.keys()
        for output, wanted in outputs.items():
            self.board.wait_for(output, lambda shown, it=wanted: shown == it, timeout=PATIENCE)


def switches(flight):
    for switch, name in {
        "battery": BATTERY,
        "alternator": xp.ELECTRICAL + "generator_on",
        "avionics": AVIONICS,
        "pitot_heat": xp.PITOT_HEAT,
        "nav_lights": xp.SWITCHES + "navigation_lights_on",
        "beacon": xp.SWITCHES + "beacon_on",
        "strobes": xp.SWITCHES + "strobe_lights_on",
        "taxi_light": xp.SWITCHES + "taxi_light_on",
        "landing_light": xp.SWITCHES + "landing_lights_on",
        "primer": xp.ENGINE + "primer_ratio",
        "carb_heat": xp.ENGINE + "carb_heat_ratio",
        "parking_brake": xp.CONTROLS + "parking_brake_ratio",
    }.items():
        for position in (True, False):
            flight.expect(name, int(not position))
            flight.move("set", switch, position)
        flight.expect(name, 0)
    for lever, travel in (("throttle", 0.2), ("mixture", 0.9)):
        flight.move("set", lever, travel)
        flight.expect(f"{xp.ENGINE}{lever}_ratio_all", approx(travel, abs=0.03))
    for selector, name, values in (
        ("fuel", xp.FUEL, [xp.TANK[it] for it in ("none", "left", "all", "right")]),
        ("flaps", xp.FLAPS, [approx(degrees / 30, abs=0.001) for degrees in (0, 10, 20, 30)]),
        ("key", KEY, [xp.MAGNETO[it] for it in ("off", "right", "left", "both")]),
    ):
        for position, value in enumerate(values):
            flight.move("set", selector, position)
            flight.expect(name, value)
    flight.move("set", "key", 4)
    if not flight.bridge.said(NO_STARTER):
        flight.expect(KEY, xp.CRANKING)
    flight.move("turn", "trim", 5)
    flight.expect(xp.CONTROLS + "elevator_trim", approx(-0.05))
    flight.move("set", "key", 3)
    flight.expect(KEY, xp.MAGNETO["both"])

    lamps = {it: it for it in ("low_voltage", "low_vacuum", "oil_pressure")}
    lamps["low_fuel"] = "fuel_quantity"
    lit = dict.fromkeys(lamps, 0.0)
    flight.move("set", "battery", True)
    for lamp, name in lamps.items():
        flight.put(xp.LAMPS + name, 1)
        lit[lamp] = 1.0
        flight.shows(**lit)
    flight.move("set", "battery", False)
    flight.shows(**dict.fromkeys(lamps, 0.0))


def six_pack(flight):
    needles = {  # each one's dataref, a reading, and how near it must come
        "airspeed": ("airspeed_kts_pilot", 62.0, 1),
        "pitch": ("pitch_vacuum_deg_pilot", 8.0, 1),
        "bank": ("roll_vacuum_deg_pilot", -30.0, 3),
        "altimeter": ("altitude_ft_pilot", 120.0, 3),
        "turn": ("turn_rate_roll_deg_pilot", -20.0, 1),
        "ball": ("slip_deg", 4.0, 0.3),
        "heading": ("heading_vacuum_deg_mag_pilot", 20.0, 1),
        "climb": ("vvi_fpm_pilot", -500.0, 20),
    }
    for name, reading, _ in needles.values():
        flight.put(xp.NEEDLES + name, reading)
    flight.put(xp.GROUND_SPEED, 60 * 1852 / 3600)
    flight.shows(yoke=approx(0.2 + 0.8 * 0.4, abs=0.02))
    flight.put(xp.ON_GROUND, 0)
    flight.shows(yoke=0.0)
    flight.put(xp.LAMPS + "stall_warning", 1)
    flight.shows(yoke=1.0)
    flight.move("turn", "pressure", -7)
    flight.expect(xp.SETTINGS + "barometer_setting_in_hg_pilot", approx(29.85))
    flight.move("turn", "horizon", 10)
    flight.shows(wings=approx(2, abs=0.2))
    for detents, heading in ((6, 26), (-6, 20)):
        flight.move("turn", "gyro", detents)
        flight.expect(xp.GYRO, heading)
    for needle, (_, reading, near) in needles.items():
        flight.shows(**{needle: approx(reading, abs=near)})


def radios(flight):
    flight.put(BATTERY, 1)
    flight.put(AVIONICS, 1)
    for radio, name, active, tuned, value in (
        ("com", "com1_frequency_hz_833", "119.300", "118.025", 118_025),
        ("nav", "nav1_frequency_hz", "110.30", "108.05", 10_805),
        ("adf", "adf1_frequency_hz", "341", "253", 253),
    ):
        flight.shows(**{f"{radio}_active": active})
        flight.move("turn", f"{radio}_outer", 2)
        flight.move("turn", f"{radio}_inner", 3)
        flight.shows(**{f"{radio}_standby": tuned})
        flight.move("press", f"{radio}_swap")
        flight.expect(xp.RADIOS + name, value)
        flight.shows(**{f"{radio}_active": tuned, f"{radio}_standby": active})
    flight.move("turn", "squawk_outer", 2)
    flight.move("turn", "squawk_inner", 3)
    flight.expect(xp.RADIOS + "transponder_code", 1)
    flight.shows(squawk="0001")
    modes = {"off": "0FF", "standby": "5by", "on": "0n", "altitude": "ALt", "test": "t5t"}
    for position, (mode, text) in enumerate(modes.items()):
        flight.move("set", "transponder", position)
        flight.expect(xp.RADIOS + "transponder_mode", xp.TRANSPONDER[mode])
        flight.shows(mode=text)
    windows = [f"{it}_{side}" for it in ("com", "nav", "adf") for side in ("active", "standby")]
    for supply in (AVIONICS, BATTERY):
        flight.put(supply, 0)
        flight.shows(**dict.fromkeys([*windows, "squawk", "mode"], ""))
        flight.put(supply, 1)
        flight.shows(squawk="0001")


def multi_radio(flight):
    for letter, name, active, tuned, value in (
        ("C", "com1_frequency_hz_833", "119.300", "118.965", 118_965),
        ("n", "nav1_frequency_hz", "110.30", "108.05", 10_805),
        ("A", "adf1_frequency_hz", "341", "253", 253),
        ("t", "transponder_code", "7676", "0001", 1),
    ):
        flight.shows(letter=letter, active=active)
        flight.move("turn", "outer", 2)
        flight.move("turn", "inner", 3)
        if letter != "t":
            flight.shows(standby=tuned)
            flight.move("press", "swap")
            flight.shows(standby=active)
        flight.expect(xp.RADIOS + name, value)
        flight.shows(active=tuned)
        flight.move("press", "mode")


def clock(flight):
    flight.put(xp.ZULU, (13 * 60 + 47) * 60 + 5.5)
    flight.shows(face="13.47")


FLIGHTS = {
    "c172p-switches": switches,
    "c172p-six-pack": six_pack,
    "c172p-radios": radios,
    "multi-radio": multi_radio,
    "clock": clock,
}


def wired_controls(path):
    tables = Source(path).table
    controls = (it for kind in tables.keys() - {"board", "var"} for it in tables[kind].items())
    return {name for name, keys in controls if "xplane" in keys}


def is_wired(path):
    return wired_controls(path) or "\nxplane" in path.read_text("utf-8")


def test_every_board_with_x_plane_wiring_is_flown():
    wired = {it.stem for it in BOARDS.glob("*.toml") if is_wired(it)}
    # tests/e2e/library flies the boards that are made for airliners, and tests/config/modules
    # gives X-Plane's values to the instruments, which have no board.
    assert wired == FLIGHTS.keys() | {"instruments", "generic", "a320-fcu", "737-mcp"}


# X-Plane 11 has the fewer names, and only the switches hold a command.
@pytest.mark.parametrize(
    ("name", "version"), [*((name, 11) for name in FLIGHTS), ("c172p-switches", 12)]
)
def test_a_shipped_board_flies(name, version, monkeypatch):
    path, model = BOARDS / f"{name}.toml", xp.Cessna(version)
    with ExitStack() as stack:
        web_port = stack.enter_context(web_api(model)) if version >= 12 else 0
        monkeypatch.setenv("PITLINK_XPLANE_WEB_PORT", str(web_port))
        sim, board = stack.enter_context(StandIn(model)), stack.enter_context(VirtualBoard(path))
        bridge = stack.enter_context(Daemon(path, "--port", board.port, "--xplane", sim.address))
        bridge.wait_for(f"{name} is live")
        bridge.wait_for("running, C172")
        lacks_starter = (name, version) == ("c172p-switches", 11)
        if lacks_starter:
            bridge.wait_for(NO_STARTER, timeout=PATIENCE)
        flight = Flight(sim, board, bridge)
        FLIGHTS[name](flight)
    assert wired_controls(path) <= flight.used
    assert (model.breaches, model.held) == ([], set())
    complaints = [line for line in bridge.lines if re.search("warning:|error:", line, re.I)]
    assert [line for line in complaints if not (lacks_starter and NO_STARTER in line)] == []
