"""The firmware on real MicroPython, and the rules that keep it fit for an ESP32."""

import ast
import os
import platform
import subprocess
import sys
from pathlib import Path

import mpy_cross
import pytest

from pitlink.config.load import load_board
from pitlink.emulator.spec import fill_flash
from pitlink.link.flashing.image import board_files
from pitlink.link.protocol.clock import BoardClock
from pitlink.link.protocol.events import Detents, PinValue
from pitlink.link.protocol.inputs import InputDecoder
from pitlink.link.protocol.outputs import MemoryWriter, OutputEncoder
from pitlink.sims import dialects
from tests.support import ROOT, reference

FIRMWARE = ROOT / "firmware"
SOURCES = sorted(FIRMWARE.rglob("*.py"))
SESSION = 9
MICROPYTHON = ["micropython", "-X", "heapsize=2m"]

EVERY_DRIVER = """
board = { name = "locked", chip = "esp32" }
chip.hub = { type = "tca9548a", pins = { sda = 21, scl = 22 }, address = 0x71 }
chip.left = { type = "mcp23017", pins = { sda = 21, scl = 22 }, mux = "hub.0" }
chip.right = { type = "mcp23017", pins = { sda = 21, scl = 22 }, mux = "hub.1" }
switch.near.pin = 13
switch.far.pin = "right.3"
knob.counted.pins = [32, 33]
knob.polled.pins = [16, 17]
knob.expanded.pins = ["left.0", "left.1"]
lever.throttle.pin = 34
led.plain.pin = 27
led.dim = { pin = 26, dimmed = true }
led.remote.pin = "right.9"
chip.pwm = { type = "pca9685", pins = { sda = 21, scl = 22 }, address = 0x6f }
led.flood = { pin = "pwm.0", dimmed = true }
servo.fuel.pin = "pwm.1"
shaker.yoke.pin = 0
stepper.needle = { motor = "x27", pins = [2, 5, 12, 15], steps_per_turn = 24 }
digits.readout = { chip = "max7219", pins = { din = 23, clk = 18, cs = 19 }, chain = 2, width = 9 }
"""


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_it_compiles_and_avoids_what_fails_on_a_board(source, tmp_path):
    assert mpy_cross.run("-o", tmp_path / "module.mpy", source).wait(60) == 0
    for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
        where = f"{source.name}:{getattr(node, 'lineno', 0)}"
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            assert isinstance(node.value, int) and node.value < 2**30, where
        assert not isinstance(getattr(node, "op", None), ast.Div), where
        assert getattr(node, "attr", getattr(node, "id", "")) not in ("irq", "Timer", "flush"), (
            where
        )
        if isinstance(node, ast.ExceptHandler):
            assert node.type and "BaseException" not in ast.dump(node.type), where


class Recording:
    """The host's side of a conversation. It cannot know what to acknowledge, so it tries each
    number in turn: the board drops the frames that acknowledge too much."""

    def __init__(self):
        self.sequence = 0

    def burst(self, payload=b""):
        frames = [bytes([self.sequence % 16 << 4 | ack]) for ack in range(16)]
        frames += [header + payload for header in frames if payload]
        self.sequence += bool(payload)
        return b"".join(reference.to_board(frame, SESSION) for frame in frames) + b"\0"


@pytest.mark.micropython
def test_nothing_allocates_in_the_steady_state(tmp_path):
    (tmp_path / "board.toml").write_text(EVERY_DRIVER, encoding="utf-8")
    layout = load_board(tmp_path / "board.toml", dialects()).layout
    idle = bytes(layout.idle_memory())
    host, outputs = Recording(), OutputEncoder()
    outputs.configure(layout.devices, idle, 1)
    opening = reference.to_board(b"P\2\0" + bytes([SESSION])) + b"\0"
    while payload := outputs.take(100):
        opening += host.burst(payload)
    opening += b"".join(host.burst() for _ in range(60))
    steady = b""
    for turn in range(120):
        payload = bytearray(b"\3\xfa\4\5\1\7\x09\1" if turn % 10 == 0 else b"")
        MemoryWriter(idle, bytes([turn]) * len(idle)).fill(payload, 100)
        steady += host.burst(payload)
    back_to_idle = bytearray()
    MemoryWriter(bytes([turn]) * len(idle), idle).fill(back_to_idle, 100)
    steady += host.burst(back_to_idle) + b"".join(host.burst() for _ in range(30))
    (tmp_path / "opening").write_bytes(opening)
    (tmp_path / "steady").write_bytes(steady)

    script = Path(__file__).with_name("locked_heap.py")
    done = subprocess.run(
        [*MICROPYTHON, script, tmp_path / "opening", tmp_path / "steady"],
        cwd=FIRMWARE,
        env={"MICROPYPATH": str(FIRMWARE), "PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    inputs, expected, found = InputDecoder(BoardClock(0)), 0, []
    inputs.expect([device.label for device in layout.devices])
    for frame in reference.from_board(bytes.fromhex(done.stdout))[2:]:
        if len(frame) > 2 and frame[0] >> 4 == expected % 16:
            expected += 1
            found += inputs.feed(bytearray(frame[1:]), 0)
    kinds = {type(event).__name__ for event in found}
    assert kinds - {"PinsRead"} == {"Hello", "Snapshot", "PinValue", "Detents", "RawValue", "Stats"}
    moved = {event.pin for event in found if isinstance(event, PinValue | Detents)}
    assert moved == {*layout.knobs, *(pin for r in layout.readers.values() for pin in r.pins)}


@pytest.mark.micropython
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the unix port has viper only on x86")
def test_nothing_allocates_in_machine_code(tmp_path, monkeypatch):
    fill_flash(tmp_path / "flash", board_files("locked", "x64"))
    monkeypatch.setattr(sys.modules[__name__], "FIRMWARE", tmp_path / "flash/lib")
    test_nothing_allocates_in_the_steady_state(tmp_path)
