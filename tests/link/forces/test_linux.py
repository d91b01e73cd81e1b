"""The whole bridge and SDL's real Linux backend, over a made-up device file. See evdev.c."""

import math
import os
import shutil
import struct
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.daemon import Daemon
from tools.standins.devicelink import server as il2
from tools.standins.flightgear.server import StandIn
from tools.waiting import until

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="it needs Linux and a C compiler"
)

HEAD = 'board = { name = "stick", chip = "joystick", device = "Test Stick" }\n'
FORCES = """
force.s = { effect = "spring", axis = "pitch", flightgear = { value = "/half", centre = "/half" } }
force.back = { effect = "push", axis = "pitch", flightgear = "{/half} / 4" }
force.right = { effect = "push", axis = "roll", flightgear = "/half" }
force.shake = { effect = "vibration", axis = "roll", frequency = 25, flightgear = "{/half} / 2" }
"""
INPUTS = """
board = { name = "stick", chip = "joystick", device = "Test Stick" }
switch.battery = { pin = "button.3", flightgear = "/battery" }
button.view = { pin = "hat.0.left", flightgear = "/view" }
lever.throttle = { pin = "axis.2", flightgear = "/throttle" }
knob.heading = { pins = ["button.6", "button.7"], flightgear = { adjust = "/heading", step = 1 } }
"""
EV_KEY, EV_ABS, TRIGGER, ABS_Z, HAT_X = 1, 3, 0x120, 2, 0x10


class Device:
    def __init__(self, folder, monkeypatch):
        library, self._log = folder / "evdev.so", folder / "motors.log"
        source = Path(__file__).with_name("evdev.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True, timeout=60)
        self._events = folder / "events"
        os.mkfifo(self._events)
        self._log.touch()
        monkeypatch.setenv("LD_PRELOAD", str(library))
        monkeypatch.setenv("EVDEV_FIFO", str(self._events))
        monkeypatch.setenv("EVDEV_LOG", str(self._log))
        monkeypatch.setenv("SDL_JOYSTICK_DEVICE", "/dev/input/event0")

    def report(self, *events):
        """Each is a type, a code and a value, as in linux/input.h."""
        packed = (struct.pack("llHHi", 0, 0, *it) for it in (*events, (0, 0, 0)))
        self._events.write_bytes(b"".join(packed))

    def calls(self, *names):
        """The time, name and numbers of each."""
        lines = map(str.split, self._log.read_text().split("\n")[:-1])
        return [(float(at), name, [*map(int, rest)]) for at, name, *rest in lines if name in names]

    def effects(self, name):
        """The latest numbers of each effect of a kind, after its own number and its length."""
        return [*{numbers[0]: numbers[2:] for _, _, numbers in self.calls(name)}.values()]


def pushed(direction, level):
    """To the right and towards the pilot. In linux/input.h, 0 is down and 0x4000 is left."""
    angle, share = direction / 0x10000 * math.tau, level / 0x7FFF
    return round(-math.sin(angle) * share, 2), round(math.cos(angle) * share, 2)


def test_what_reaches_the_kernel(tmp_path, monkeypatch):
    (tmp_path / "stick.toml").write_text(HEAD + FORCES)
    with StandIn() as sim:
        sim.set("/half", 0.5)
        device = Device(tmp_path, monkeypatch)
        with Daemon(tmp_path / "stick.toml", "--flightgear", f"{sim.host}:{sim.port}") as bridge:

            def is_steady():
                pushes = {pushed(*it) for it in device.effects("constant")}
                springs = [
                    [round(it / 0x7FFF, 2) for it in each[1:]] for each in device.effects("spring")
                ]
                waves = [
                    (way, round(peak / 0x7FFF, 2), ms)
                    for way, peak, ms in device.effects("periodic")
                ]
                return (pushes, springs, waves) == (
                    {(0, 0.05), (0.2, 0)},
                    [[0, 0, 0.2, 0.5]],
                    [(0x4000, 0.1, 40)],
                )

            until(is_steady, 60)
            assert [numbers[1] for _, _, numbers in device.calls("autocentre", "gain")] == [0]

            sim.pause()
            bridge.wait_for("paused")
            paused_at = time.monotonic()
            time.sleep(0.4)
            uploads = device.calls("spring", "constant", "periodic")
            assert {numbers[1] for _, _, numbers in uploads} == {150}
            assert {numbers[1] for _, _, numbers in device.calls("play")} == {1}
            assert max(at for at, _, _ in uploads + device.calls("play")) + 0.15 < paused_at + 0.25

            resumed_at = time.monotonic()
            sim.pause(False)
            until(lambda: device.calls("spring")[-1][0] > resumed_at, 60)
            first = next(numbers for at, _, numbers in device.calls("spring") if at > resumed_at)
            assert first[5] < 0.05 * 0x7FFF
        assert len(device.calls("erase")) == 4
        assert not bridge.said("will not feel")


def test_any_force_ends_when_il2_answers_but_stands_still(tmp_path, monkeypatch):
    (tmp_path / "stick.toml").write_text(
        HEAD + 'force.buffet = { effect = "vibration", axis = "roll", devicelink = "shake" }'
    )
    with il2.StandIn() as sim:
        sim.game.gauges[54] = 0.5
        device = Device(tmp_path, monkeypatch)
        with Daemon(tmp_path / "stick.toml", "--devicelink", sim.address):
            until(lambda: device.calls("play"), 60)
            sim.game.is_paused = True
            until(lambda: device.calls("play")[-1][0] < time.monotonic() - 0.5, 10)
            played = len(device.calls("play"))
            sim.game.is_paused = False
            until(lambda: len(device.calls("play")) > played, 10)


def test_inputs_come_through_the_same_backend_with_every_short_pulse(tmp_path, monkeypatch):
    (tmp_path / "stick.toml").write_text(INPUTS)
    with StandIn() as sim:
        for path in "/battery", "/heading", "/throttle", "/view":
            sim.set(path, 0)
        device = Device(tmp_path, monkeypatch)
        with Daemon(tmp_path / "stick.toml", "--flightgear", f"{sim.host}:{sim.port}") as bridge:
            bridge.wait_for("is live on")
            bridge.wait_for(": running")
            device.report((EV_KEY, TRIGGER + 3, 1), (EV_ABS, ABS_Z, 1023), (EV_ABS, HAT_X, -1))
            device.report(*[(EV_KEY, TRIGGER + 6, down) for down in (1, 0) * 7])
            wanted = {"/battery": 1, "/heading": 7, "/throttle": 1, "/view": 1}
            until(lambda: {path: sim.get(path) for path in wanted} == wanted, 60)


def test_the_panel_tester_asks_first_and_then_pushes_gently(tmp_path, monkeypatch):
    (tmp_path / "stick.toml").write_text(
        f'{HEAD}force.skipped = {{ effect = "vibration", axis = "roll" }}\n'
        'force.pusher = { effect = "push", axis = "pitch", strongest = 1 }'
    )
    device = Device(tmp_path, monkeypatch)
    command = [sys.executable, "-m", "pitlink", "test", tmp_path / "stick.toml"]
    said = subprocess.run(
        command, input="s\ny\nn\n", capture_output=True, encoding="utf-8", timeout=60
    ).stdout
    assert "`pusher` will make the stick push back, gently" in said
    assert "If it went the opposite way, change `invert`" in said
    assert "Not checked: skipped" in said
    assert max(pushed(*numbers[2:]) for _, _, numbers in device.calls("constant")) == (0, 0.25)
    assert {numbers[3] for _, _, numbers in device.calls("periodic")} == {0}
