"""The shipped firmware on the simulated clock, charged from the table of instruction counts."""

from pitlink.link.protocol.events import PinValue
from tools.benchmarks import panels
from tools.benchmarks.report import heading, quoted, row
from tools.firmware.rig import Rig

_FRAME_US = 9 * 87
_BATTERY_PIN = 13


def measure_edge() -> None:
    heading("Clean switch edge to frame written (simulated)")
    rig, delays = Rig(panels.TRAINER, counted=True), []
    with rig.board:
        rig.connect()
        for turn in range(200):
            rig.run(20 + turn * 0.013)
            edge, closed = rig.board.now, turn % 2 == 0
            rig.board.waveform(_BATTERY_PIN, [(closed, 1000)], wait=False)
            rig.run(10)
            arrived, event = rig.log[-1]
            assert event == PinValue(_BATTERY_PIN, closed), event
            delays.append((arrived - _FRAME_US - edge) / 1000)
    row("the trainer, mean of 200", sum(delays) / len(delays), "ms")
    row("the trainer, worst", max(delays), "ms", at_most=2.5)
    quoted("buttons are sampled every 10 ms")
