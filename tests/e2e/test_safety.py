"""The safety rules, from a virtual board through `pitlink run` to a stand-in sim.

A sleep here is the length of a fault, or the time in which something must not happen.
"""

import asyncio
import json
import os
import sys
import time
from contextlib import ExitStack

import pytest

from pitlink.bridge.daemon import Bridge
from pitlink.link.hub import Hub
from pitlink.sims.bench import Bench
from pitlink.testing import VirtualBoard
from tests.soak.sims import SIMS
from tests.support import BOARDS, TRAINER, posix_only
from tests.support.daemon import Daemon, pitlink
from tests.support.stopping import suspended
from tools.standins.devicelink import game
from tools.standins.xplane import model
from tools.waiting import until

HEADING = 'board = { name = "p", chip = "esp32" }\n'
FIGHTER = BOARDS / "il2-fighter.toml"
IN_FLIGHT = {"/gear/gear/wow": False, "/position/altitude-agl-ft": 3000.0}
BATTERY, MAGNETOS = "/controls/switches/master-bat", "/controls/switches/magnetos"
# Inputs keep their order, so once this switch has reached the sim, so has all that came before.
MARKER = '[switch.marker]\npin = 33\nflightgear = "/marker"\n'
STUTTER = 1.2


class Cockpit(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.file = folder / "panel.toml"

    def start_sim(self, name="flightgear"):
        self.sim, self._sim_name = self.enter_context(SIMS[name]()), name
        return self.sim

    def flightgear(self, properties):
        self.start_sim().properties.update(properties | {"/marker": False})
        return self.sim

    def plug(self, tables, **positions):
        self.file.write_text(tables if "[board]" in tables else HEADING + tables, encoding="utf-8")
        self.board = self.enter_context(VirtualBoard(self.file))
        for name, position in positions.items():
            self.board.set(name, position)
        return self.board

    def run(self, *options):
        arguments = "--port", self.board.port, f"--{self._sim_name}", self.sim.address
        self.bridge = self.enter_context(Daemon(self.file, *arguments, "--web", "off", *options))
        self.bridge.wait_for("is live")
        self.bridge.wait_for(": running")
        return self.bridge

    def stutter(self, work):
        self.sim.stall(True)
        time.sleep(0.3)
        work()
        time.sleep(STUTTER - 0.3)
        self.sim.stall(False)

    def drain(self):
        time.sleep(1)
        self.board.set("marker", position := not self.board.read("marker"))
        self.sim.wait_for("/marker", position)

    def scripts(self):
        return [it["script"][0] for name, it in list(self.sim.commands) if name == "nasal"]

    def save(self, text):
        times = self.bridge.said("Applied the saved")
        self.file.write_text(text, encoding="utf-8")
        self.bridge.wait_for("Applied the saved", times + 1)

    def line_with(self, text):
        self.bridge.wait_for(text)
        return next(line for line in self.bridge.lines if text in line)


@pytest.fixture
def cockpit(tmp_path):
    with Cockpit(tmp_path) as made:
        yield made


def test_an_expander_that_answers_late_does_not_raise_the_gear(cockpit):
    il2 = cockpit.start_sim("devicelink").game
    il2.take_off()
    il2.engines[0].magnetos = 3
    board = cockpit.plug(FIGHTER.read_text(encoding="utf-8"))
    board.detach("panel")
    bridge = cockpit.run()
    board.attach("panel")
    bridge.wait_for("answers again")
    time.sleep(1)
    assert (il2.switches[game.GEAR], il2.engines[0].magnetos, il2.ran) == (1, 3, [])
    bridge.wait_for("il2-fighter.gear is at UP and the sim at DOWN")


def test_a_board_that_returns_cold_in_flight_is_only_listed(cockpit):
    sim = cockpit.flightgear(IN_FLIGHT | {BATTERY: True, MAGNETOS: 3})
    board = cockpit.plug(TRAINER.read_text(encoding="utf-8"), battery=True, magnetos=3)
    bridge = cockpit.run()
    board.unplug()
    bridge.wait_for("is lost")
    board.set("battery", False)
    board.set("magnetos", 0)
    board.plug()
    bridge.wait_for("is live", 2)
    time.sleep(1)
    assert (sim.get(BATTERY), sim.get(MAGNETOS)) == (True, 3)
    assert "trainer.magnetos is at OFF" in cockpit.line_with(
        "trainer.battery is 0 and the sim has 1"
    )
    assert bridge.said("because the aircraft is in the air")


GEAR = f"""
[switch.gear]
pin = 13
flightgear = "/controls/gear/gear-down"
devicelink = "gear"
xplane = "{model.GEAR}"
[selector.key]
pins = [16, 17, 21, 22]
flightgear = "/key"
devicelink = "magnetos"
xplane = "{model.KEY}[0]"
"""


@pytest.mark.parametrize("name", SIMS)
def test_switches_that_are_moved_in_a_stutter_arrive(cockpit, name):
    sim = cockpit.start_sim(name)
    if name == "flightgear":
        sim.properties |= IN_FLIGHT | {"/controls/gear/gear-down": False, "/key": 0}
    elif name == "devicelink":
        sim.game.take_off()
        sim.game.switches[game.GEAR] = sim.game.legs = 0
    else:
        sim.model.datarefs[model.GEAR] = 0
    shown = {
        "flightgear": lambda: (sim.get("/controls/gear/gear-down"), sim.get("/key")),
        "devicelink": lambda: (sim.game.switches[game.GEAR], sim.game.engines[0].magnetos),
        "xplane": lambda: (sim.model.datarefs[model.GEAR], sim.model.datarefs[model.KEY][0]),
    }[name]
    board = cockpit.plug(GEAR)
    cockpit.run()
    time.sleep(1)
    cockpit.stutter(lambda: (board.set("gear", True), board.set("key", 3)))
    until(lambda: shown() == (1, 3), 10)


def test_a_switch_that_is_wired_by_commands_arrives_after_a_stutter(cockpit):
    xplane = cockpit.start_sim("xplane").model
    xplane.datarefs[model.GEAR] = 0
    up, down = model.GEAR_UP, model.GEAR_DOWN
    binding = f'[{{on = "on", command = "{down}"}}, {{on = "off", command = "{up}"}}]'
    board = cockpit.plug(f"[switch.gear]\npin = 13\nxplane = {binding}")
    cockpit.run()
    cockpit.stutter(lambda: board.set("gear", True))
    until(lambda: xplane.datarefs[model.GEAR] == 1, 10)
    assert not xplane.ran[up]


def test_detents_wait_through_a_stutter(cockpit):
    sim = cockpit.flightgear({"/course": 0})
    board = cockpit.plug('[knob.course]\npins = [25, 26]\nflightgear.adjust = "/course"\n' + MARKER)
    cockpit.run()
    cockpit.stutter(lambda: board.turn("course", 10))
    cockpit.drain()
    assert sim.get("/course") == 10


def test_a_brake_stays_held_through_a_stutter(cockpit):
    sim = cockpit.flightgear({"/brake": 0.0})
    board = cockpit.plug('[button.brake]\npin = 4\nflightgear = "/brake"\n' + MARKER)
    cockpit.run()
    board.set("brake", True)
    sim.wait_for("/brake", 1)
    cockpit.stutter(lambda: None)
    cockpit.drain()
    assert sim.get("/brake") == 1
    board.set("brake", False)
    sim.wait_for("/brake", 0)


SCRIPTS = """
[button.b]
pin = 4
flightgear = [{ on = "press", nasal = "on()" }, { on = "release", nasal = "off()" }]
"""


@pytest.mark.parametrize("trouble", ["stutter", "save", "unplug", "stop", "kill"])
def test_a_release_script_follows_its_press(cockpit, trouble):
    cockpit.flightgear({})
    board = cockpit.plug(SCRIPTS)
    bridge = cockpit.run()
    board.set("b", True)
    until(lambda: cockpit.scripts() == ["on()"])
    if trouble == "stutter":
        cockpit.stutter(lambda: None)
    elif trouble == "save":
        cockpit.save(HEADING + SCRIPTS + MARKER)
    elif trouble == "unplug":
        board.unplug()
    elif trouble == "stop" and os.name == "posix":
        bridge.stop()
    else:
        bridge.process.kill()
        bridge.process.wait(30)
        cockpit.run()
    board.set("b", False)
    until(lambda: len(cockpit.scripts()) > 1, 10)
    time.sleep(1)
    assert cockpit.scripts() == ["on()", "off()"]


@posix_only
def test_a_tap_during_a_hiccup_of_the_pc_is_no_long_press(cockpit):
    il2 = cockpit.start_sim("devicelink").game
    binding = '[{set = "bail_out", on = "long", after = 1.2}, "boost"]'
    board = cockpit.plug(f"[button.bail]\npin = 4\ndevicelink = {binding}")
    bridge = cockpit.run()
    board.press("bail", hold_ms=600, wait=False)
    until(lambda: il2.count(105))
    with suspended(bridge.process.pid):
        time.sleep(1.4)
    time.sleep(1)
    assert il2.count(405) == 0
    board.press("bail", hold_ms=1500)
    until(lambda: il2.count(405) == 1)


@pytest.mark.parametrize(("path", "position", "safe"), [
    ("/fdm/jsbsim/gear/gear-cmd-norm", False, 1.0), ("/controls/seat/eject/initiate", True, False),
])  # fmt: skip
def test_a_parked_sync_sets_off_no_hazard(cockpit, path, position, safe):
    sim = cockpit.flightgear({path: safe})
    cockpit.plug(f'[switch.s]\npin = 4\nflightgear = "{path}"\n' + MARKER, s=position)
    cockpit.run()
    cockpit.drain()
    assert sim.get(path) == safe
    assert "only a hand may" in cockpit.line_with("p.s is")
    assert "A sync leaves `s` alone" in pitlink("check", cockpit.file).stdout


WATCHED = '[switch.s]\npin = 4\n[button.mute]\npin = 13\npanel = "pitlink.mute"\n' + MARKER
MACHINE = """
[machine.m]
states = ["a", "b"]
transitions = [
  { when = "{panel.s}", to = "b", flightgear.nasal = "act()" },
  { when = "not {panel.s}", to = "a" },
]
"""


@pytest.mark.parametrize("way", ["saved", "muted"])
def test_a_machine_fires_only_for_a_hand(cockpit, way):
    cockpit.flightgear({})
    board = cockpit.plug(WATCHED + MACHINE * (way == "muted"), s=way == "saved")
    cockpit.run()
    if way == "saved":
        cockpit.save(HEADING + WATCHED + MACHINE)
    else:
        for name, position in [("mute", True), ("s", True), ("mute", False)]:
            board.set(name, position)
    cockpit.drain()
    assert cockpit.scripts() == []
    board.set("s", False)
    time.sleep(0.1)
    board.set("s", True)
    until(lambda: cockpit.scripts() == ["act()"])


def test_a_gear_lever_of_unknown_sense_comes_down_once_that_is_declared(cockpit):
    sim = cockpit.flightgear(IN_FLIGHT | {"/controls/gear/lever": 0})
    tables = '[switch.gear]\npin = 4\nflightgear = { set = "/controls/gear/lever" }\n'
    cockpit.plug(tables, gear=True)
    bridge = cockpit.run("--sync")
    assert "`safe = 1`" in cockpit.line_with("p.gear is 1 and the sim has 0")
    assert (sim.get("/controls/gear/lever"), bridge.said("Synced")) == (0, 0)
    bridge.stop()
    cockpit.file.write_text(HEADING + tables.replace(" }", ", safe = 1 }"), encoding="utf-8")
    cockpit.run("--sync")
    assert "Changed: p.gear" in cockpit.line_with("Synced")
    assert sim.get("/controls/gear/lever") == 1


def test_a_sync_names_what_it_left_and_why(cockpit):
    cockpit.flightgear({"/shared": False, "/shy": True, "/plain": True})
    rows = [("one", 4, "/shared"), ("two", 13, "/shared"), ("plain", 14, "/plain")]
    tables = "".join(f'[switch.{it}]\npin = {pin}\nflightgear = "{to}"\n' for it, pin, to in rows)
    tables += '[switch.shy]\npin = 16\nsync = false\nflightgear = "/shy"\n'
    board = cockpit.plug(tables + '[button.sync]\npin = 17\npanel = "pitlink.sync"', one=True)
    bridge = cockpit.run()
    assert "Changed: p.plain" in cockpit.line_with("p.shy is 0")
    board.press("sync")
    bridge.wait_for("p.one is 1 and the sim has 0 (p.two is wired to the same thing)", 2)
    bridge.wait_for("p.shy is 0 and the sim has 1 (it has `sync = false`)", 2)
    assert not bridge.said("Synced")
    assert "p.one and p.two" in pitlink("check", cockpit.file).stdout


# This is what the first release stored for a held trigger.
FIRST_RELEASE = {
    "name": "weapon_1", "ways": ["hold"], "detail": "", "readback": None, "range": [0.0, 1.0],
    "computes": False, "settle": 0.0, "patience": 0.0, "tolerance": 0.0001, "syncs": False,
    "steps_rise": True, "is_gear": False,
}  # fmt: skip
FULL_DISK = """
import errno, sys
from pitlink.cli import main
def refuse(event, arguments):
    if event == "open" and "held" in str(arguments[0]) and set(str(arguments[1])) & set("wxa+"):
        raise OSError(errno.ENOSPC, "No space left on device")
sys.addaudithook(refuse)
main()
"""


def test_a_stored_key_is_released_although_the_disk_is_full(cockpit, pitlink_home):
    il2 = cockpit.start_sim("devicelink").game
    il2.held[180] = 1
    release = {"sim": "devicelink", "target": FIRST_RELEASE, "value": None}
    (stored := pitlink_home / "held" / "999999999.json").parent.mkdir(parents=True)
    stored.write_text(json.dumps({"format": 1, "started": 1.0, "releases": [release]}))
    board = cockpit.plug('[button.guns]\npin = 4\ndevicelink = "weapon_2"')
    arguments = cockpit.file, "--port", board.port, "--devicelink", cockpit.sim.address
    with Daemon(*arguments, "--web", "off", program=(sys.executable, "-c", FULL_DISK)) as bridge:
        until(lambda: not il2.held[180] and not stored.exists(), 20)
        bridge.wait_for("is live")
        board.set("guns", True)
        until(lambda: il2.held[182])
        bridge.wait_for("Cannot note what is held down")


def test_the_panel_flies_without_a_data_folder(cockpit, pitlink_home):
    pitlink_home.write_text("This is a file, so nothing can be stored below it.")
    sim = cockpit.flightgear({"/brake": False})
    board = cockpit.plug('[button.brake]\npin = 4\nflightgear = "/brake"\n')
    bridge = cockpit.run()
    for down in (True, False, True, False):
        board.set("brake", down)
        sim.wait_for("/brake", down)
    bridge.wait_for("Cannot note what is held down")
    assert bridge.said("Cannot note what is held down") == 1


async def test_a_listener_that_fails_is_logged_once_and_the_panel_flies_on(caplog):
    def broken(event):
        raise RuntimeError("the page has a bug")

    with VirtualBoard(TRAINER) as board:
        sim = Bench()
        bridge = Bridge([board.board], [sim], Hub([board.board], [board.port]))
        bridge.listeners.append(broken)
        running = asyncio.create_task(bridge.run())
        try:
            await asyncio.to_thread(board.wait_for, "readout", "118.300", timeout=20)
            await asyncio.to_thread(board.set, "battery", True)
            await asyncio.to_thread(until, lambda: sim.values[BATTERY])
            assert not running.done()
        finally:
            running.cancel()
            await asyncio.wait([running])
    assert caplog.text.count("RuntimeError: the page has a bug") == 1
