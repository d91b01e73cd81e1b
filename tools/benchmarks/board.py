"""The shipped RV32 build in QEMU, beside MobiFlight's firmware on a 16 MHz ATmega2560."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile

from pitlink.emulator.virtual_board import FLASH_READ_US
from pitlink.parts import counts
from pitlink.parts.timing import estimate
from pitlink.platforms.esp32 import MCUS
from tools.benchmarks import mobiflight
from tools.benchmarks.report import heading, row
from tools.firmware import busy, scenes
from tools.firmware.scenes import FAST_CHIP, SLOW_CHIP, Scene
from tools.rv32 import figures
from tools.rv32.board import Rv32Board

_CHIPS = {FAST_CHIP: "240 MHz", SLOW_CHIP: "a C3, at 160 MHz"}
_DETENT_RATES = (150, 200, 250, 300, 400, 500, 600, 750)
_PAUSES_MS = (0.1, 3.3, 7.1)
_SPEEDS = (1000, 2000, 3000, 4000, 6000, 8000, 12_000)
_BOOTLOADER_S = 0.4
"""Assumed, for the ROM, the bootloader and MicroPython's own start, beyond the simulated 50 ms."""


def _heading(text: str) -> None:
    heading(f"{text} (counted, at {counts.CYCLES_AN_INSTRUCTION} cycles an instruction)")


def measure_counts() -> None:
    heading("Instructions (counted)")
    for mhz in (240, 160):
        row(f"the trainer's mean idle pass, at {mhz} MHz", figures.idle_pass(mhz), at_most=6000)
    row("sending a frame of one record", figures.sending(), at_most=15_000)
    row("unescaping and checking a full frame", figures.receiving(), at_most=15_000)


def _most_detents(scene_at: Callable[[int], Scene], rates: tuple[int, ...]) -> int:
    """The quick virtual board finds the first rate that fails. One below it may pass by luck, so it
    must hold in QEMU too, with the knob starting at several moments."""

    def holds(rate: int) -> bool:
        scene = scene_at(rate)
        with scene.staged(runner=Rv32Board) as rig:
            for pause_ms in _PAUSES_MS:
                rig.run(pause_ms)
                if not scene.play(rig):
                    return False
        return True

    kept = list(takewhile(lambda rate: scene_at(rate).measure(counted=True), rates))
    return next(filter(holds, reversed(kept)), 0)


def measure_knobs() -> None:
    _heading("Detents a second with none lost")
    for chip, title in _CHIPS.items():
        for lcd, beside, target in ((False, "digits", 500), (True, "digits and an LCD", 250)):
            rate = _most_detents(partial(scenes.turned_knob, chip, lcd=lcd), _DETENT_RATES)
            row(f"{title}: polled, beside {beside}", rate, "a second", at_least=target)
    on_a_counter = partial(scenes.turned_knob, FAST_CHIP, lcd=True, counted=True)
    rate = _most_detents(on_a_counter, (1000, 2000, 4000))
    row("on a counter, tried up to 4,000", rate, "a second", at_least=1000)
    row("MobiFlight, beside digits (quoted)", mobiflight.DETENTS_A_SECOND, "a second")


def _most_steps(chip: str, motors: int) -> float:
    """The best pace at any `speed` below the first that loses a step, as QEMU runs it."""
    paces = {}
    for speed in _SPEEDS:
        if not (pace := scenes.running_motors(chip, motors, speed).measure(counted=True)):
            break
        paces[speed] = pace
    best_first = sorted(paces, key=paces.__getitem__, reverse=True)
    counted = (
        scenes.running_motors(chip, motors, it).measure(runner=Rv32Board) for it in best_first
    )
    return float(next(filter(None, counted), 0))


def measure_motors() -> None:
    _heading("Steps a second for each STEP/DIR motor, with none lost")
    for motors, target in ((4, 2000), (1, 6000)):
        for chip, title in _CHIPS.items():
            row(
                f"{title}: {motors} running", _most_steps(chip, motors), "a second", at_least=target
            )
        row(f"MobiFlight: {motors} running (quoted)", mobiflight.STEPS_A_SECOND[motors], "a second")


def measure_fullest() -> None:
    _heading("The fullest board, with everything moving")
    scene = scenes.fullest_board()
    for mhz in (240, 160):
        with scene.staged(runner=Rv32Board, top_mhz=mhz) as rig:
            assert isinstance(rig.board, Rv32Board)
            rig.board.watch_scans()
            scene.play(rig)
            scan_ms = rig.board.longest_scan_ms()
            row(f"at {mhz} MHz: longest scan of every input", scan_ms, "ms", at_most=10)
            row("  until displays show the last frame", busy.display_lag_ms(rig), "ms", at_most=250)
    promised = estimate(scene.board.layout, MCUS[scene.board.mcu].counters)
    row("longest scan at 240 MHz, by `check`", promised.scan_ms, "ms")


def measure_start() -> None:
    _heading("From power-up to a live trainer")
    for mhz in (240, 160):
        seconds = scenes.power_up().measure(
            runner=Rv32Board, top_mhz=mhz, flash_read_us=FLASH_READ_US
        )
        name = f"at {mhz} MHz, with {_BOOTLOADER_S} s assumed for the bootloader"
        row(name, _BOOTLOADER_S + seconds, "s", at_most=1.5)
    row("MobiFlight, at best (quoted)", mobiflight.SECONDS_TO_START, "s")
