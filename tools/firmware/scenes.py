"""The loads under which the firmware's speed is measured, on any board that a rig can run."""

import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pitlink.config.load import load_board
from pitlink.config.model import Board
from pitlink.home import shipped_boards
from pitlink.link.protocol.events import FirmwareError, Lost
from pitlink.sims import dialects
from tools.firmware import busy, fullest
from tools.firmware.rig import Rig

FAST_CHIP, SLOW_CHIP = "esp32s3", "esp32c3"
_SETTLING_MS = 150
_CHANGE_MS = 20
# These take the S3's four hardware counters, so that the next knob is polled.
_COUNTED_KNOBS = "".join(f"knob.counted{n}.pins = [{11 + 2 * n}, {12 + 2 * n}]\n" for n in range(4))
DIGITS = """\
chip.chain = { type = "max7219", pins = { din = 6, clk = 7, cs = 10 }, chain = 8 }
digits.digits = { chip = "chain", width = 64 }
"""
_LCD = 'chip = "hd44780", pins = { sda = 0, scl = 1 }, width = 16'
_MOTOR_PINS = ([0, 1], [3, 4], [5, 6], [7, 10])


@dataclass(frozen=True)
class Scene:
    board: Board
    play: Callable[[Rig], Any]
    """Returns what the scene measures, if anything."""
    prepare: Callable[[Rig], object] = lambda rig: rig.run(_SETTLING_MS)

    @contextmanager
    def staged(self, **options: Any) -> Iterator[Rig]:
        """The options are a `Rig`'s."""
        random.seed(0)  # The session's number shapes the host's frames, and so the timing.
        rig = Rig(self.board, unique_id=bytes(6), **options)
        with rig.board:
            rig.connect()
            self.prepare(rig)
            yield rig
            if failures := [*rig.events(FirmwareError), *rig.events(Lost)]:
                raise RuntimeError(f"the scene did not run undisturbed: {failures[0]}")

    def measure(self, **options: Any) -> Any:
        with self.staged(**options) as rig:
            return self.play(rig)


def board_of(tables: str, chip: str) -> Board:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scene.toml")
        path.write_text(f'board = {{ name = "scene", chip = "{chip}" }}\n{tables}', "utf-8")
        return load_board(path, dialects())


def idle_trainer() -> Scene:
    return Scene(
        load_board(shipped_boards() / "trainer.toml", dialects()), lambda rig: rig.run(250)
    )


def turned_knob(chip: str, rate: int, *, lcd: bool = False, counted: bool = False) -> Scene:
    """Measures whether every detent arrives, through five reversals, while 64 digits and perhaps
    an LCD's row change every 20 ms. The knob bounces, and its phases are uneven."""

    def play(rig: Rig) -> bool:
        expected = rig.detents("knob")
        for detents in (rate // 8, -rate // 16, 1, -1, 3, -rate // 8):
            rig.board.turn("knob", detents, rate, wait=False)
            expected += [1 if detents > 0 else -1] * abs(detents)
            # No hand reverses in an instant, so up to 20 ms pass before the next turn.
            for _ in range(abs(detents) * 1000 // _CHANGE_MS // rate + 1):
                busy.show_next(rig)
                rig.run(_CHANGE_MS)
        rig.run(100)
        return rig.detents("knob") == expected

    tables = _COUNTED_KNOBS if chip == FAST_CHIP and not counted else ""
    tables += f"knob.knob.pins = [4, 5]\n{DIGITS}"
    tables += f"text.lcd = {{ {_LCD} }}" if lcd else ""
    return Scene(board_of(tables, chip), play)


def running_motors(chip: str, count: int, speed: int, *, stop: bool = False) -> Scene:
    """Measures the steps a second of the slowest motor, or 0 if any loses a step."""
    travel = max(600, speed // 2)
    motor = f'motor = "step-dir", speed = {speed}, acceleration = {min(6 * speed, 60_000)}'
    motor += f", microsteps = 16, stop = {str(stop).lower()}"
    dial = "steps_per_turn = 12800, sweep = 360, range = [0, 12800]"

    def play(rig: Rig) -> float:
        needles = busy.names(rig.layout, "stepper")
        for name in needles:
            rig.board.history(name)
        rig.show(**dict.fromkeys(needles, travel))
        for _ in range(40):
            rig.run(100)
            if all(round(rig.board.read(name)) == travel for name in needles):
                return min(busy.step_rate(rig.board.history(name), travel) for name in needles)
        return 0

    tables = [
        f"stepper.needle{n} = {{ {motor}, {dial}, pins = {pins} }}"
        for n, pins in enumerate(_MOTOR_PINS[:count])
    ]
    return Scene(board_of("\n".join(tables), chip), play)


def fullest_board() -> Scene:
    """Every output changes 20 times a second, two knobs turn, switches flip and needles run."""

    def play(rig: Rig) -> None:
        rig.show(**dict.fromkeys(busy.names(rig.layout, "stepper"), 600))
        for name in ("knob0", f"knob{fullest.KNOBS - 1}"):
            rig.board.turn(name, 25, rate=25, wait=False)
        for frame in range(20):
            for switch in (frame * 13, 255 - frame * 11):
                rig.board.set(f"switch{switch}", True, wait=False)
            busy.churn(rig, busy.FRAME_MS)

    return Scene(board_of(fullest.tables(stop=False), fullest.CHIP), play, busy.start_displays)


def every_driver() -> Scene:
    """Each kind of device, with its inputs moving and its outputs changing."""

    def play(rig: Rig) -> None:
        rig.show(servo=80, shaker=1)
        for name in busy.names(rig.layout, "knob"):
            rig.board.turn(name, 6, rate=20, wait=False)
        for frame in range(8):
            for name in busy.names(rig.layout, "switch"):
                rig.board.set(name, frame % 2 == 0, wait=False)
            for name in busy.names(rig.layout, "lever"):
                rig.board.set(name, frame / 8, wait=False)
            busy.churn(rig, busy.FRAME_MS)

    tables = Path(__file__).with_name("every_driver.toml").read_text("utf-8")
    return Scene(board_of(tables, FAST_CHIP), play, busy.start_displays)


def turning_card() -> Scene:
    """A colour screen that is never done, since a compass card is the slowest to draw."""

    def play(rig: Rig) -> None:
        for heading in range(10):
            rig.show(**{"card": heading, "card.bug": 40})
            rig.run(_CHANGE_MS)

    def light_up(rig: Rig) -> None:
        rig.show(card=-1)
        busy.start_displays(rig)

    pins = "{ din = 23, clk = 18, cs = 19, dc = 16 }"
    tables = f'compass.card = {{ chip = "gc9a01", pins = {pins} }}'
    return Scene(board_of(tables, "esp32"), play, light_up)


def power_up() -> Scene:
    """Stage it with a flash that takes time. It measures the seconds since the ROM's first text."""

    def play(rig: Rig) -> float:
        rig.show(readout="118.300")
        while rig.board.read("readout") != "118.300":
            rig.run(2)
        return rig.board.now / 1e6

    return Scene(idle_trainer().board, play, lambda rig: None)
