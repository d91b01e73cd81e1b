"""Board files that are made to a size."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from pitlink.config.load import load_board
from pitlink.config.model import Board
from pitlink.home import home, shipped_boards
from pitlink.sims import dialects

TRAINER = shipped_boards() / "trainer.toml"
KNOB_PIN = 32
KNOB_PATH = "/benchmark/knob"
LARGE = 230
_NEEDLES_AND_WINDOWS = 16

_PARTS = f"""\
knob.knob = {{ pins = [{KNOB_PIN}, 33], flightgear.adjust = "{KNOB_PATH}" }}
chip.windows = {{ type = "max7219", pins = {{ din = 23, clk = 18, cs = 19 }}, chain = 8 }}
chip.lamps = {{ type = "max7219", pins = {{ din = 23, clk = 18, cs = 17 }}, chain = 4 }}
chip.servos = {{ type = "pca9685", pins = {{ sda = 21, scl = 22 }} }}
"""


def shipped() -> list[Board]:
    boards = (load_board(path, dialects()) for path in sorted(shipped_boards().glob("*.toml")))
    return [it for it in boards if it.has_hardware]


def scratch() -> Path:
    """A new folder, which goes with the run's own home."""
    return Path(tempfile.mkdtemp(dir=home()))


def value_paths(count: int) -> list[str]:
    return [f"/benchmark/group{number // 50}/value{number % 50}" for number in range(count)]


def _output(slot: int, path: str) -> str:
    place, is_servo = divmod(slot, 2)
    if slot >= _NEEDLES_AND_WINDOWS:
        return f'led.lamp{slot} = {{ pin = "lamps.{slot}", flightgear = "{path}" }}'
    if is_servo:
        dial = f'pin = "servos.{place}", range = [0, 100]'
        return f'servo.needle{place} = {{ {dial}, flightgear = "{path}" }}'
    window = f'chip = "windows", offset = {8 * place}, width = 6'
    binding = f'{{ value = "{path}", format = ".2f" }}'
    return f"digits.window{place} = {{ {window}, flightgear = {binding} }}"


def _switches(count: int) -> list[str]:
    pins = "pins = { data = 25, clk = 26, load = 27 }"
    return [f'chip.keys = {{ type = "74hc165", {pins}, chain = 16 }}'] * bool(count) + [
        f'switch.switch{n} = {{ pin = "keys.{n}", flightgear = "/benchmark/switch{n}" }}'
        for n in range(count)
    ]


def write_board(folder: Path, name: str, paths: Sequence[str], switches: int = 0) -> Path:
    """A knob, and an output for each path: six digits and a needle by turns, and then lamps."""
    lines = [f'board = {{ name = "{name}", chip = "esp32" }}', _PARTS, *_switches(switches)]
    lines += [_output(slot, path) for slot, path in enumerate(paths)]
    (file := folder / f"{name}.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return file


def write_cockpit(boards: int, values: int) -> list[Path]:
    """The values are dealt round, so the first hundred are digits and needles on every board."""
    folder, paths = scratch(), value_paths(values)
    return [write_board(folder, f"board{n}", paths[n::boards]) for n in range(boards)]


def write_large() -> tuple[Path, int]:
    """One board with as many controls as a full overhead panel, and their number."""
    controls = LARGE
    switches = min(128, controls // 2)
    return write_board(scratch(), "large", value_paths(controls - switches - 1), switches), controls
