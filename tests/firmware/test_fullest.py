"""256 inputs, 8 knobs, 128 lamps, 8 digit modules, 2 LCDs, an OLED and 4 gauges, all at once."""

import time
from contextlib import contextmanager

import pytest
import serial

from pitlink.link.protocol.events import FirmwareError, Snapshot
from pitlink.testing import VirtualBoard
from tools.firmware import busy, fullest
from tools.firmware.rig import Rig

HEAP = 160_000


class WiredRig(Rig):
    """On a virtual board's port. The host keeps the board's time, however slow this PC is."""

    def __init__(self, board, port):
        self._port = port
        self._join(board)

    def _pump(self, data=b""):
        self._exchange(data, self.board.now, self._port.write)

    def run(self, ms):
        end, patience = self.board.now + ms * 1000, time.monotonic() + 60
        while self.board.now < end:
            assert time.monotonic() < patience
            self._pump(self._port.read(4096))


def work_everything(rig):
    switches, knobs, needles = (
        busy.names(rig.layout, kind) for kind in ("switch", "knob", "stepper")
    )
    assert (len(switches), len(knobs), len(needles)) == (256, 8, 4)
    for name in needles:
        rig.board.history(name)
    busy.home_needles(rig)
    began, mark = rig.board.now, len(rig.log)
    rig.show(**dict.fromkeys(needles, 600))
    for index, name in enumerate(knobs):
        rig.board.turn(name, 40 if index % 2 else -40, rate=25, wait=False)
    for position in (True, False, True):
        for first in range(8):
            for name in switches[first::8]:
                rig.board.set(name, position, wait=False)
            busy.churn(rig, 100)
    rig.run(2000)

    assert busy.reported(rig, mark) == {name: [1, 0, 1] for name in switches}
    for index, name in enumerate(knobs):
        assert rig.detents(name) == [1 if index % 2 else -1] * 40
    shown = rig.board.snapshot()
    wanted = busy.output_values(rig.layout, rig.frame) | dict.fromkeys(needles, 600)
    assert len(wanted) == 128 + 8 + 12 + 4
    assert {name: shown[name] for name in wanted} == wanted
    for name in needles:
        assert busy.step_rate(rig.board.history(name), since=began) >= 200
    assert len(rig.events(Snapshot)) == 1 and not rig.events(FirmwareError)


def test_every_input_is_scanned_within_20_ms(build):
    rig = build(fullest.tables(), chip=fullest.CHIP)
    longest_scan_ms = busy.watch_scans(rig)
    work_everything(rig)
    assert longest_scan_ms() <= 20


@contextmanager
def on_micropython(folder, heap):
    path = folder / "fullest.toml"
    path.write_text(fullest.board_file(), "utf-8")
    with (
        VirtualBoard(path, runtime="micropython", heap=heap) as board,
        serial.serial_for_url(board.port, timeout=0.002) as port,
    ):
        rig = WiredRig(board, port)
        rig.connect()
        yield rig


@pytest.mark.micropython
@pytest.mark.timeout(600)
def test_micropython_loses_no_input_while_every_output_changes(tmp_path):
    """The models need room to move and record so much at once. The next test bounds the heap."""
    with on_micropython(tmp_path, heap=2_000_000) as rig:
        work_everything(rig)


@pytest.mark.micropython
@pytest.mark.timeout(600)
def test_it_runs_in_160_kb(tmp_path):
    """The hard case: the unix port's pointers are twice an ESP32's, and whatever the models
    allocate once they are built comes out of the same 160 kB. So few of them are moved
    or read. The firmware itself allocates nothing once its chips are set up."""
    with on_micropython(tmp_path, HEAP) as rig:
        rig.board.set("switch255", True, wait=False)
        rig.board.turn("knob7", 3, wait=False)
        busy.churn(rig, 1000)
        rig.run(1500)
        assert rig.values("switch255") == [1] and rig.detents("knob7") == [1, 1, 1]
        for name in ("led127", "digits7", "lcd1_3"):
            assert rig.board.read(name) == busy.output_values(rig.layout, rig.frame)[name]
        assert len(rig.events(Snapshot)) == 1 and not rig.events(FirmwareError)
