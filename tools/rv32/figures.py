"""The instructions in the firmware's commonest pieces of work."""

import statistics
from collections.abc import Callable, Iterable

from pitlink.link.protocol.events import PinValue
from pitwire.frames import END, MAX_FRAME
from tools.firmware import scenes
from tools.firmware.rig import Rig
from tools.firmware.scenes import Scene
from tools.rv32.board import Profile, Rv32Board

PASS = "pitboard.main:Firmware._passes"
SENDING = ("pitboard.main:Firmware._compose", "pitboard.line:ReplLine.send")
RECEIVING = ("pitboard.line:ReplLine.receive", "pitboard.main:Firmware._accept")
_BATTERY_PIN = 13
_TRIES = 5
_FULL_FRAME_CELLS = 42  # With the heads of their six records, these fill a frame.


def profile_of(rig: Rig, work: Callable[[Rig], object]) -> Profile:
    assert isinstance(rig.board, Rv32Board)
    rig.board.profile()
    work(rig)
    return rig.board.profile()


def total(profile: Profile) -> int:
    return sum(count.own for count in profile.values())


def inside(profile: Profile, functions: Iterable[str]) -> int:
    return sum(profile[name].with_callees for name in functions)


def mean_pass(profile: Profile) -> int:
    return total(profile) // profile[PASS].calls


def flip_switch(rig: Rig) -> None:
    """The board sends one frame, with the record and its time."""
    seen = rig.events(PinValue)
    rig.board.waveform(_BATTERY_PIN, [(len(seen) % 2 == 0, 1000)], wait=False)
    rig.wait(PinValue)


def send_full_frame(rig: Rig) -> None:
    """All its bytes are waiting when the board looks."""
    assert isinstance(rig.board, Rv32Board) and rig.host
    rig.frame += 1
    rig.memory[:_FULL_FRAME_CELLS] = range(rig.frame, rig.frame + 3 * _FULL_FRAME_CELLS, 3)
    rig.host.show(rig.memory)
    data = rig.host.outgoing(rig.board.now / 1e6)
    assert data.count(END) == 1 and len(data) > MAX_FRAME, "the host did not make one full frame"
    rig.board.preload(data)
    rig.run(10)


def _median(scene: Scene, functions: Iterable[str]) -> int:
    """The median leaves out the tries into which a heartbeat falls."""
    counts = []
    with scene.staged(runner=Rv32Board) as rig:
        for _ in range(_TRIES):
            rig.run(20)
            counts.append(inside(profile_of(rig, scene.play), functions))
    return round(statistics.median(counts))


SWITCH = Scene(scenes.idle_trainer().board, flip_switch)
FRAME = Scene(scenes.turned_knob(scenes.SLOW_CHIP, 0).board, send_full_frame)


def idle_pass(top_mhz: int) -> int:
    """The work of each millisecond is shared among more passes on a faster chip."""
    scene = scenes.idle_trainer()
    with scene.staged(runner=Rv32Board, top_mhz=top_mhz) as rig:
        return mean_pass(profile_of(rig, scene.play))


def sending() -> int:
    return _median(SWITCH, SENDING)


def receiving() -> int:
    return _median(FRAME, RECEIVING)
