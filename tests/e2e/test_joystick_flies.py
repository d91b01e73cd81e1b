"""The manual's quadrant, through real SDL, works the c172p in real FlightGear."""

import re

import pytest

from pitlink import sims
from pitlink.bridge.daemon import Bridge
from pitlink.config.load import load_board
from pitlink.contract.board import BoardLost
from pitlink.link.hub import Hub
from tests.support import ROOT
from tools.waiting import until

pytestmark = pytest.mark.flightgear

BATTERY = "/controls/switches/master-bat"
THROTTLE = "/controls/engines/current-engine/throttle"
PLUNGER = "/controls/engines/engine/primer-lever"
STROKES = "/controls/engines/engine/primer"


def test_battery_primer_and_throttle(desk, flightgear):
    example = re.search(r"```toml.*\n([^`]*)", (ROOT / "docs/joysticks.md").read_text("utf-8"))[1]
    (path := desk.folder / "quadrant.toml").write_text(example, "utf-8")
    board = load_board(path, sims.dialects())
    flightgear.cold_and_dark()
    flightgear.set_all({STROKES: 0, THROTTLE: 0.5})
    stick = desk.plug({}, board.device)
    sim = sims.connect("flightgear", flightgear.running.host, flightgear.running.port)
    bridge = Bridge([board], [sim], Hub([board]))
    bridge.listeners.append(desk.events.append)
    with desk.loop.running(bridge.run()):
        until(lambda: bridge.status.live and not bridge.status.live.state.unready, 90)
        # Its first report comes late, and the aircraft is parked, so a sync follows it.
        stick.send({"axis.0": -32768, "button.3": 1})
        flightgear.wait_for(THROTTLE, 0.0, timeout=90)
        flightgear.wait_for(BATTERY, True)
        for position in False, True:
            stick.move("button.3", position)
            flightgear.wait_for(BATTERY, position)
        for pulled in (True, False) * 2:
            stick.move("button.4", pulled)
            flightgear.wait_for(PLUNGER, pulled)
        flightgear.wait_for(STROKES, 2)
        stick.move("axis.0", 32767)
        flightgear.wait_for(THROTTLE, 1.0)
        stick.unplug()
        desk.wait(BoardLost)
    assert (flightgear.get(BATTERY), flightgear.get(THROTTLE)) == (True, 1.0)
    flightgear.set(STROKES, 0)
    flightgear.cold_and_dark()
