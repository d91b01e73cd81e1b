"""Write the table of instruction counts that the virtual board and `check` charge.

python -m tools.rv32.table

Each scene is played in QEMU, which counts each function's instructions, and then on CPython, which
weighs its lines."""

import json
from collections.abc import Mapping
from statistics import median_high
from typing import Any

from pitlink.emulator.line_meter import LineMeter
from pitlink.parts import counts
from tools.firmware import scenes
from tools.firmware.scenes import FAST_CHIP, SLOW_CHIP, Scene
from tools.rv32 import figures
from tools.rv32.board import Count, Profile, Rv32Board

_LOOP = (figures.PASS, "pitboard.main:Firmware._jobs", "pitboard.ticker:Ticker.tick")
_RUN = "pitboard.main:run"  # It never returns, and goes round once a pass.
_OBEY = "pitboard.commands:Commands.obey"
# These run only as bytecode, where they stand for a pointer or a cast.
_STAND_INS = ("pitwire.viper:", "pitboard.chip:_Words.")


def play_in_qemu(scene: Scene) -> Profile:
    with scene.staged(runner=Rv32Board) as rig:
        return figures.profile_of(rig, scene.play)


def play_on_cpython(scene: Scene) -> Profile:
    """It gives weights in place of instructions."""
    with scene.staged(counted=True) as rig:
        assert isinstance(rig.board.meter, LineMeter)
        tallies = rig.board.meter.tallies
        for tally in tallies.values():
            tally.calls = tally.weight = 0
        scene.play(rig)
        return {function: Count(it.calls, it.weight) for function, it in tallies.items()}


def _scenes() -> dict[str, Scene]:
    return {
        "idle": scenes.idle_trainer(),
        "switch": figures.SWITCH,
        "frame": figures.FRAME,
        "drivers": scenes.every_driver(),
        "knob": scenes.turned_knob(SLOW_CHIP, 100, lcd=True),
        "motors": scenes.running_motors(FAST_CHIP, 4, 2000),
        "screen": scenes.turning_card(),
    }


def _sum(profiles: list[Profile]) -> Profile:
    names = {name for profile in profiles for name in profile}
    return {name: sum((it.get(name, Count()) for it in profiles), Count()) for name in names}


def _scales(counted: Profile, traced: Profile) -> dict[str, float]:
    """The two runs need not keep step, so they are compared for one call."""

    def in_a_call(profile: Profile, name: str) -> float:
        calls = profile[figures.PASS if name == _RUN else name].calls
        return profile[name].own / calls if calls else 0

    return {
        name: round(in_a_call(counted, name) / in_a_call(traced, name), 1)
        for name in counted.keys() & traced.keys()
        if in_a_call(counted, name) and in_a_call(traced, name)
    }


def _mean(profile: Profile, function: str) -> int:
    it = profile.get(function, Count())
    return it.with_callees // max(it.calls, 1)


def _work(profiles: Mapping[str, Profile]) -> dict[str, int]:
    motors, knob, frame = profiles["motors"], profiles["knob"], profiles["frame"]
    stepper, scans = "pitboard.drivers.stepper:Device.", "pitboard.board:ConfiguredBoard.scan"
    scanned = sum(it.calls for name, it in knob.items() if name.endswith(":Device.scan"))
    return {
        "pass": figures.mean_pass(profiles["idle"]),
        "busy_pass": sum(knob[name].own for name in _LOOP) // knob[figures.PASS].calls,
        "scan": knob[scans].own // scanned + _mean(profiles["idle"], "pitboard.ticker:Ticker.tick"),
        "chores": _mean(profiles["idle"], "pitboard.main:Firmware._do_chores"),
        "send": figures.inside(profiles["switch"], figures.SENDING),
        "receive": figures.inside(frame, [*figures.RECEIVING, _OBEY]),
        "step": motors[stepper + "pace"].with_callees // motors[stepper + "_step"].calls,
        "detent": _mean(knob, "pitboard.drivers.knob:Device._report"),
        "gap": max(
            profiles[name][figures.PASS].longest_gap for name in ("idle", "switch", "frame")
        ),
    }


def _drivers(scene: Scene, profile: Profile) -> dict[str, dict[str, int]]:
    """For each unit of a device's size."""
    table = {}
    for device in scene.board.layout.devices:
        module, units = f"pitboard.drivers.{device.driver}:", device.cost.units
        gaps = [it.longest_gap for name, it in profile.items() if name.startswith(module)]
        table[device.driver] = {
            "scan": _mean(profile, module + "Device.scan") // units,
            "write": _mean(profile, module + "Device.write") // units,
            "gap": max(gaps, default=0),
        }
    return table


def make_table() -> dict[str, Any]:
    played = _scenes()
    profiles = {name: play_in_qemu(scene) for name, scene in played.items()}
    both = [name for name in played if name != "frame"]  # Only QEMU's board has `preload`.
    traced = _sum([play_on_cpython(played[name]) for name in both])
    scales = _scales(_sum([profiles[name] for name in both]), traced)
    free = {name: 0 for name, it in traced.items() if it.own and name.startswith(_STAND_INS)}
    return {
        "scales": scales | free,
        "other_scale": median_high(scales.values()),
        "work": _work(profiles),
        "drivers": _drivers(played["drivers"], profiles["drivers"])
        | _drivers(played["screen"], profiles["screen"]),
    }


def main() -> None:
    counts.TABLE.write_text(json.dumps(make_table(), indent=1, sort_keys=True) + "\n", "utf-8")


if __name__ == "__main__":
    main()
