"""The shipped firmware on the simulated clock, charged from the table of instruction counts."""

from pitlink.link.protocol.events import PinValue
from pitlink.parts.timing import estimate
from pitlink.platforms.esp32 import MCUS
from tools.benchmarks import panels
from tools.benchmarks.report import heading, quoted, row
from tools.firmware import busy, scenes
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


def measure_fullest() -> None:
    heading("The fullest board, with everything moving (simulated)")
    scene = scenes.fullest_board()
    for mhz in (240, 160):
        with scene.staged(counted=True, top_mhz=mhz) as rig:
            longest_scan_ms = busy.watch_scans(rig)
            scene.play(rig)
            row(f"at {mhz} MHz: longest scan of every input", longest_scan_ms(), "ms", at_most=10)
            row("  until displays show the last frame", busy.display_lag_ms(rig), "ms", at_most=250)
    promised = estimate(scene.board.layout, MCUS[scene.board.mcu].counters)
    row("longest scan at 240 MHz, by `check`", promised.scan_ms, "ms")
