"""The table of instruction counts still describes the firmware. `make counts` renews it."""

from dataclasses import replace

import pytest

from pitlink.parts import counts
from pitlink.testing import SteppedBoard
from tests.support import TRAINER
from tools.firmware import scenes, sources
from tools.rv32 import figures, table
from tools.rv32.qemu import GuestError, Qemu

STALE = "the table is out of date. Run `make counts`"


def set_off(rig):
    rig.show(**{f"needle{n}": 1000 for n in range(4)})
    rig.run(200)


SCENES = {
    "idle": lambda: replace(scenes.idle_trainer(), play=lambda rig: rig.run(100)),
    "knob": lambda: scenes.turned_knob(scenes.SLOW_CHIP, 100, lcd=True),
    "motors": lambda: replace(scenes.running_motors(scenes.FAST_CHIP, 4, 2000), play=set_off),
}


@pytest.fixture(autouse=True)
def compile_once(monkeypatch, shared_home, pitlink_home):
    monkeypatch.setenv("PITLINK_HOME", str(shared_home))


def test_it_lists_no_method_that_has_gone():
    listed = set(counts.table()["scales"])
    assert {it for it in listed if "." in it.split(":")[1]} <= set(sources.functions()), STALE


@pytest.mark.rv32
@pytest.mark.parametrize("name", SCENES)
def test_the_lines_that_it_charges_add_up_to_what_qemu_counts(name):
    scene = SCENES[name]()
    counted, lines = table.play_in_qemu(scene), table.play_on_cpython(scene)
    charged = sum(it.own * counts.scale(function) for function, it in lines.items())
    mean_pass = figures.mean_pass(counted)
    assert charged / lines[figures.PASS].calls == pytest.approx(mean_pass, rel=0.1), STALE
    if name == "idle":
        assert counts.table()["work"]["pass"] == pytest.approx(mean_pass, rel=0.1), STALE


def test_a_counted_board_takes_longer_at_a_slower_clock():
    def passes(top_mhz):
        scene = SCENES["idle"]()
        with scene.staged(counted=True, top_mhz=top_mhz) as rig:
            before = rig.board.meter.tallies[figures.PASS].calls
            scene.play(rig)
            return rig.board.meter.tallies[figures.PASS].calls - before

    assert 1.5 < passes(240) / passes(120) < 2.5


def test_two_ways_of_charging_a_line_are_refused():
    with pytest.raises(ValueError, match="Remove `line_us`"):
        SteppedBoard(TRAINER, counted=True, line_us=8)


METERED = b"""
import host, meter, pitwire
def fake(rounds):
    for _ in range(rounds):
        pass
meter.install(fake)
counts = []
for own, other in ((0, 0), (100, 0), (100, 0), (100, 1000), (200, 0)):
    pitwire.work(own, fake, other)
    counts.append(meter.take())
host.send(repr(counts))
"""
WORK = b"def work(own, fake, other):\n    for _ in range(own):\n        pass\n    fake(other)"


@pytest.mark.rv32
def test_the_meter_counts_the_firmware_exactly_and_the_fakes_not_at_all():
    qemu = Qemu(METERED, {"/lib/pitwire.py": WORK})
    _, _, hundred, beside_a_slow_fake, two_hundred = qemu.receive()
    qemu.close()
    assert hundred == beside_a_slow_fake > 10_000
    assert two_hundred == pytest.approx(2 * hundred, rel=0.05)


@pytest.mark.rv32
def test_a_failure_in_qemu_gives_its_traceback():
    with pytest.raises(GuestError, match="ZeroDivisionError"):
        Qemu(b"1 // 0", {}).receive()
