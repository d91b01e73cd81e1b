"""Every shipped board and every example in the manual, flown against real FlightGear."""

import re
from contextlib import ExitStack

import pytest

from pitlink.bridge.daemon import Bridge
from pitlink.bridge.status import Shown
from pitlink.config.load import load_board
from pitlink.link.hub import Hub
from pitlink.parts.base import Motion
from pitlink.parts.instruments import Instrument
from pitlink.sims import connect, dialects
from pitlink.testing import VirtualBoard
from tests.config.test_shipped import SHIPPED, SNIPPETS, whole_file
from tests.support.daemon import Daemon
from tools.waiting import until

pytestmark = pytest.mark.flightgear

EXAMPLES = {
    name: whole_file(text)
    for name, text in (SHIPPED | SNIPPETS).items()
    # tests/e2e/library flies the 737's panel and the CDUs in their own aircraft.
    if re.search(r"\bflightgear ?[=.\]]", text)
    and name != "737-mcp.toml"
    and not re.search(r'control = "(MCDU1|/instrumentation/cdu)"', text)
}
# A virtual board has a serial port, and a joystick has none.
FORCES = [name for name, text in EXAMPLES.items() if 'chip = "joystick"' in text]
# Where the effect shows, for each target that is not a property.
EFFECTS = {
    "kx165-1/COMknobKHZ": "/instrumentation/comm/frequencies/standby-mhz",
    "magneto-switch/click-S": "/controls/switches/starter",
    "kt76a/KnobMode": "/instrumentation/transponder/inputs/knob-mode",
    "c172p/BeaconSwitch": "/controls/lighting/beacon",
    "Nasal 'controls.applyBrakes(1)'": "/controls/gear/brake-left",
    "Nasal 'controls.applyBrakes(0)'": "/controls/gear/brake-left",
    "command pause": "/sim/freeze/master",
    "command timeofday": "/sim/time/warp",
    "Nasal 'c172p.autostart()'": "/controls/switches/magnetos",
}
# The flight model's own copy shows that a write has reached the engine.
THROTTLE = {"/controls/engines/current-engine/throttle": "/fdm/jsbsim/fcs/throttle-cmd-norm"}


def on_an_esp32(text):
    """The virtual board has no Raspberry Pi's pins."""
    for theirs, ours in {"blinka": '"esp32"', "SDA": "21", "SCL": "22", r"D(\d+)": r"\1"}.items():
        text = re.sub(f'"{theirs}"', ours, text)
    return text


class Flight:
    """Works a control through all that it can do, and waits for each effect in the sim."""

    def __init__(self, sim, panel):
        self.sim, self.panel = sim, panel

    def work(self, control, acts):
        worker = {
            Motion.LATCHING: self.flip,
            Motion.SLIDING: self.slide,
            Motion.ROTARY: self.turn,
            Motion.MOMENTARY: self.press,
        }[control.motion]
        # Of several modes, a panel starts in the first. Each such board has a test of its own.
        worker(control, [act for act in acts if not act.table.when or act is acts[0]])

    def flip(self, control, acts):
        for position in [*range(1, control.position_count), 0]:
            self.panel.set(control.name, position)
            for act in acts:
                wanted = position in act.compiled().operations if act.table.on else position
                wanted = act.table.values[position] if act.table.values else wanted
                self.wait_near(effect_of(self.sim, act), wanted)

    def slide(self, control, acts):
        for travel in (1.0, 0.5, 0.0):
            self.panel.set(control.name, travel)
            for path in (effect_of(self.sim, act) for act in acts):
                self.wait_near(THROTTLE.get(path, path), travel)

    def turn(self, control, acts):
        for detents in (1, -1):
            with self.changing(acts):
                self.panel.turn(control.name, detents)

    def press(self, control, acts):
        for act in acts:
            if "release" in act.table.on:  # It undoes the press that came before it.
                self.wait_near(effect_of(self.sim, act), 0)
                continue
            if act.table.value:
                self.sim.set(effect_of(self.sim, act), act.table.value({}) + 1)
            if act.table.swap:
                self.sim.set(act.targets[0].name, self.sim.get(act.targets[1].name) + 1)
            with self.changing([act]):
                if "short" in act.table.on:
                    self.panel.press(control.name)
                else:
                    self.panel.set(control.name, True)
            self.panel.set(control.name, False)

    def wait_near(self, path, wanted):
        self.sim.wait_for(path, lambda value: abs(float(value or 0) - wanted) < 0.04)

    def changing(self, acts):
        waits = ExitStack()
        for path in (effect_of(self.sim, act) for act in acts):
            # A gyro's offset drifts by itself, though by less than this.
            same = pytest.approx(self.sim.get(path), abs=1e-3)
            waits.callback(self.sim.wait_for, path, lambda value, same=same: value != same)
        return waits


def effect_of(sim, act):
    target = act.targets[0]
    effects = EFFECTS | {"c172p/ParkingBrake": sim.parking_brake}
    return act.table.state or target.readback or effects[target.name]


def properties_read(wiring):
    choices = [show for shows in wiring.outputs.values() for show in shows]
    names = {name for it in [*choices, *wiring.derived.values()] for name in it.references}
    return {name for name in names if name.startswith("/")}


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name not in FORCES])
def test_it_takes_effect_with_no_warning(name, flightgear, tmp_path):
    file = tmp_path / "example.toml"
    file.write_text(on_an_esp32(EXAMPLES[name]), encoding="utf-8")
    board = load_board(file, dialects())
    wiring = board.wiring("flightgear", "c172p", flightgear.version)
    inputs = {
        control: for_sim
        for control, acts in wiring.inputs.items()
        if (for_sim := [it for it in acts if it.targets[0].detail or "/" in it.targets[0].name])
    }
    flightgear.cold_and_dark()
    touched = {effect_of(flightgear, act) for acts in inputs.values() for act in acts}
    assert [it for it in touched | properties_read(wiring) if flightgear.node(it) is None] == []
    before = {path: flightgear.get(path) or 0 for path in touched}

    with ExitStack() as stack:
        stack.callback(flightgear.cold_and_dark)
        stack.callback(flightgear.set_all, before)
        panel = stack.enter_context(VirtualBoard(file))
        if "gear" in inputs:
            panel.set("gear", True)
        bridge = stack.enter_context(
            Daemon(file, "--port", panel.port, "--flightgear", flightgear.address)
        )
        bridge.wait_for(f"{board.name} is live")
        bridge.wait_for(": running")
        for control, acts in inputs.items():
            Flight(flightgear, panel).work(board.controls[control], acts)
        for output, choices in wiring.outputs.items():
            control = board.controls[output.partition(".")[0]]
            if isinstance(control, Instrument):
                if control.chip:
                    panel.wait_for(control.name, lambda shown: shown is not None, timeout=30)
            elif not any(choice.dashes for choice in choices):
                panel.wait_for(output, lambda shown: "---" not in str(shown), timeout=30)
        # The bridge judges some frames later whether the aircraft has kept a write.
        flightgear.set_all({"/sim/freeze/master": 0, "/sim/freeze/clock": 0})
        now = flightgear.get("/sim/time/elapsed-sec")
        flightgear.wait_for("/sim/time/elapsed-sec", lambda it: it > now + 0.6 * bool(inputs))
    warnings = [line for line in bridge.lines if re.search("warning|error", line)]
    assert [line for line in warnings if "runs Nasal code" not in line] == []


@pytest.mark.parametrize("name", FORCES)
def test_every_force_gets_its_reading(name, flightgear, desk):
    (file := desk.folder / "example.toml").write_text(EXAMPLES[name], encoding="utf-8")
    board = load_board(file, dialects())
    wiring = board.wiring("flightgear", "c172p", flightgear.version)
    assert wiring.outputs and not wiring.inputs
    assert [it for it in properties_read(wiring) if flightgear.node(it) is None] == []

    def read():
        shown = {name: it.value for event in desk.of(Shown) for name, it in event.states.items()}
        return {name for name, value in shown.items() if value is not None}

    desk.plug(name=board.device)
    sim = connect("flightgear", flightgear.running.host, flightgear.running.port)
    bridge = Bridge([board], [sim], Hub([board]))
    bridge.listeners.append(desk.events.append)
    with desk.loop.running(bridge.run()):
        until(lambda: read() >= wiring.outputs.keys(), 60, "a reading for every force")
