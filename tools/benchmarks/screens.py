"""Colour screens on a plain ESP32, by counted instructions and bus time."""

import random
import string
from collections.abc import Callable

from pitlink.contract.styled import style
from pitlink.link.protocol.events import Stats
from tools.benchmarks.report import heading, row
from tools.firmware.rig import Rig
from tools.firmware.scenes import Scene, board_of
from tools.rv32.board import Rv32Board

PINS = "pins = { din = 23, clk = 18, cs = 19, dc = 16 }"
_INPUTS = "button.button.pin = 13\nknob.knob.pins = [32, 33]"
_SECONDS = 1
_COLORS = "#ffffff", "#00ff00", "#00ffff", "#ff9900"


def _moving(
    readings: Callable[[float], dict[str, float]], sprites: int, step_ms: int
) -> Callable[[Rig], object]:
    def play(rig: Rig) -> tuple[float, float, bool]:
        assert isinstance(rig.board, Rv32Board) and rig.host
        rig.board.profile()
        rig.host.request_stats()
        rig.board.turn("knob", 50, 100, wait=False)
        rig.board.press("button", hold_ms=30, wait=False)
        for step in range(1000 * _SECONDS // step_ms):
            rig.show(**readings(step * step_ms / 1000))
            rig.run(step_ms)
        # A sprite takes a sine and a cosine for each frame in which it has moved.
        frames = rig.board.profile()["pitboard.raster:sine"].calls / 2 / sprites / _SECONDS
        is_whole = rig.detents("knob") == [1] * 50 and rig.values("button") == [1, 0]
        return frames, _longest_ms(rig), is_whole

    return play


def _longest_ms(rig: Rig) -> float:
    assert rig.host
    rig.host.request_stats()
    return rig.wait(Stats).longest_pass_us / 1000


def _drawn_in_ms(rig: Rig, text: str) -> float:
    """From the host's having the text until the last of its pixels has reached the screen."""
    began = ended = rig.board.now
    written = rig.board.read("screen")["pixels_written"]
    rig.show(it=text)
    while rig.board.now - ended < 40_000:
        rig.run(1)
        if written != (written := rig.board.read("screen")["pixels_written"]):
            ended = rig.board.now
    return (ended - began) / 1000


def _typing(rig: Rig) -> tuple[float, float, float]:
    chance = random.Random(1)

    def page() -> str:
        return "\n".join(
            style(chance.choice(_COLORS), small=line % 2 == 1)
            + "".join(chance.choices(string.ascii_uppercase + string.digits, k=24))
            for line in range(13)
        )

    _longest_ms(rig)
    pages = [_drawn_in_ms(rig, text := page()) for _ in range(3)]
    # The median leaves out a keystroke that the screen's own refresh follows closely.
    keys = sorted(_drawn_in_ms(rig, f"{text}\n{'EGLL/KJFK'[:count]}") for count in range(1, 10))
    return max(pages), keys[4], _longest_ms(rig)


def _scene(tables: str, play: Callable[[Rig], object]) -> Scene:
    return Scene(board_of(f"{_INPUTS}\n{tables}", "esp32"), play, lambda rig: rig.run(800))


def round_scenes() -> dict[str, tuple[Scene, int]]:
    screen = f'chip = "gc9a01", {PINS}'
    needle = _moving(lambda at: {"it": 50 + 45 * at}, 1, 10)
    attitude = _moving(lambda at: {"it.pitch": 20 * at - 10, "it.roll": 60 * at - 30}, 2, 16)
    card = _moving(lambda at: {"it": 90 * at, "it.bug": 40}, 2, 16)
    return {
        "a needle": (_scene(f"dial.it = {{ {screen}, range = [0, 200] }}", needle), 60),
        "attitude": (_scene(f"attitude.it = {{ {screen} }}", attitude), 13),
        "a compass card": (_scene(f"compass.it = {{ {screen} }}", card), 13),
    }


def other_scenes() -> dict[str, Scene]:
    """These have no target for their frames. They show what a larger or fuller panel costs."""
    large, six_pack = f'chip = "st7796", {PINS}', 'module.six.type = "six-pack"\n'

    def on_screens(*names: str) -> str:
        return six_pack + "\n".join(
            f'dial.six_{name} = {{ chip = "gc9a01", {PINS.replace("19", str(cs))} }}'
            for name, cs in zip(names, (19, 21, 22), strict=False)
        )

    level, setting = {"six_turn.slip": 0.0}, {"six_altimeter.setting": 29.92}

    def three(at: float) -> dict[str, float]:
        return {"six_airspeed": 60 + 45 * at, "six_climb": 900 * at, "six_turn": at} | level

    needle = _moving(lambda at: {"it": 200 * at}, 1, 10)
    attitude = _moving(lambda at: {"it.pitch": 60 * at - 30, "it.roll": 360 * at}, 2, 16)
    card = _moving(lambda at: {"it": 90 * at, "it.bug": 40}, 2, 16)
    climb = _moving(lambda at: {"six_altimeter": 3000 + 3000 * at} | setting, 3, 10)
    return {
        "the six-pack's altimeter, with its three hands": _scene(on_screens("altimeter"), climb),
        "three of its dials, on a screen each": _scene(
            on_screens("airspeed", "climb", "turn"), _moving(three, 3, 16)
        ),
        "a needle, 320 pixels across": _scene(f"dial.it = {{ {large}, range = [0, 200] }}", needle),
        "attitude, likewise, in a full roll": _scene(f"attitude.it = {{ {large} }}", attitude),
        "a compass card, likewise": _scene(f"compass.it = {{ {large} }}", card),
    }


def _measure_round(name: str, scene: Scene, target: int | None = None) -> None:
    frames, longest, is_whole = scene.measure(runner=Rv32Board)
    row(name, frames, "frames/s", at_least=target)
    row("  the loop's longest pass", longest, "ms", at_most=3)
    row("  detents or presses were lost", not is_whole, at_most=0)


def measure() -> None:
    heading("Colour screens at 115200 baud, on an ESP32 at 240 MHz with SPI at 40 MHz")
    for name, (scene, target) in round_scenes().items():
        _measure_round(name, scene, target)
    tables = f'chip.screen = {{ type = "st7796", rotation = 90, {PINS} }}\ngrid.it.chip = "screen"'
    page, key, longest = _scene(tables, _typing).measure(runner=Rv32Board)
    row("a new CDU page, with every cell filled", page, "ms", at_most=500)
    row("one keystroke", key, "ms", at_most=20)
    row("  the loop's longest pass", longest, "ms", at_most=3)
    for name, scene in other_scenes().items():
        _measure_round(name, scene)
