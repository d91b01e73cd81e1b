"""A shipped board on a virtual ESP32, flown through `pitlink run`."""

import re
from contextlib import contextmanager

from pitlink.testing import VirtualBoard
from tests.config.modules.test_library import USES, board_text
from tests.support import BOARDS
from tests.support.daemon import Daemon

PATIENCE = 40
TUNED = {
    "com": "/instrumentation/comm/frequencies/selected-mhz",
    "nav": "/instrumentation/nav/frequencies/selected-mhz",
    "transponder": "/instrumentation/transponder/id-code",
}


def complaints(bridge):
    """With an engine running there is no sync, and the bridge rightly says so."""
    pattern = re.compile("(warning|error): (?!Left as they are)", re.I)
    return [line for line in bridge.lines if pattern.search(line)]


class Panel:
    def __init__(self, board, bridge):
        self.board, self.bridge = board, bridge
        self.press, self.set, self.slide = board.press, board.set, board.slide_until

    def turn(self, knob, detents):
        """Too slowly for a knob to accelerate."""
        self.board.turn(knob, detents, rate=4)

    def shows(self, **outputs):
        for output, wanted in outputs.items():
            self.board.wait_for(output, wanted, timeout=PATIENCE)

    def number(self, window):
        """What a window shows, once that is a number."""
        shown = self.board.wait_for(window, re.compile(r"-?[\d.]+").fullmatch, timeout=PATIENCE)
        return float(shown)

    def complaints(self):
        return complaints(self.bridge)


@contextmanager
def flying(name, option, address, **positions):
    path = BOARDS / f"{name}.toml"
    with VirtualBoard(path) as board:
        for control, position in positions.items():
            board.set(control, position)
        with Daemon(path, "--port", board.port, option, address) as bridge:
            bridge.wait_for(f"{name} is live")
            bridge.wait_for("running")
            yield Panel(board, bridge)


def names_that_are_missing(sim, folder):
    """What the bridge has against any part of any module, in the aircraft that is running."""
    # Instruments are left out: an airliner has no piston engine, and so rightly shows their flags.
    uses = [it for it in USES if it[0] not in ("six-pack", "engine-gauges")]
    for number, use in enumerate(uses):
        (folder / f"m{number}.toml").write_text(board_text(*use, f"m{number}"))
    # This is reported once all properties have been looked up and the cockpit has been read.
    (folder / "last.toml").write_text(
        'board = { name = "last", chip = "esp32" }\n'
        'button.last = { pin = 4, flightgear.control = "no/such-control" }\n'
        'led.lamp = { pin = 13, flightgear = "/no/such-property" }'
    )
    with Daemon(folder, "--flightgear", sim.address) as bridge:
        bridge.wait_for("no/such-control", timeout=120)
        bridge.wait_for("no/such-property")
    # The module for force feedback is on a joystick, which is not there.
    return [line for line in complaints(bridge) if not re.search("no/such-|not plugged in", line)]


PARKED = {"gear_lever": True, "throttle_lever": 0.225}
"""The generic panel with its gear down and its throttle at idle."""


def tune_radios(panel, holds):
    """`holds` waits until the sim has a value, given the module's name and the value."""
    for radio, step, digits in (("com", 0.025, 3), ("nav", 0.05, 2)):
        before = panel.number(f"{radio}_standby")
        lowest = 118 if radio == "com" else 108
        panel.turn(f"{radio}_outer", 1 if before < lowest + 5 else -1)
        megahertz = int(before) + (1 if before < lowest + 5 else -1)
        panel.turn(f"{radio}_inner", 2)
        tuned = megahertz + round(before % 1 + 2 * step, 3) % 1
        panel.shows(**{f"{radio}_standby": f"{tuned:.{digits}f}"})
        panel.press(f"{radio}_swap")
        panel.shows(**{f"{radio}_active": f"{tuned:.{digits}f}"})
        holds(radio, tuned)
    code = int(f"{panel.number('transponder_code'):.0f}", 8)
    panel.turn("transponder_outer", 1)
    panel.turn("transponder_inner", 2)
    code = f"{(code + 0o100) & 0o7700 | (code + 2) & 0o77:04o}"
    panel.set("transponder_selector", 3)
    panel.shows(transponder_code=code, transponder_mode="ALt")
    holds("transponder", int(code))
