"""Count the firmware's instructions. With no scene, print the main figures.

python -m tools.rv32 [SCENE] [--c3] [--rate N]
"""

import argparse

from tools.firmware import scenes
from tools.firmware.scenes import Scene
from tools.rv32 import figures
from tools.rv32.board import Profile, Rv32Board

_SCENES = ("idle", "send", "receive", "knob", "lcd", "motor", "motors", "fullest", "card")
_SMALLEST_SHARE = 0.002


def _scene(name: str, chip: str, rate: int | None) -> Scene:
    match name:
        case "knob" | "lcd":
            return scenes.turned_knob(chip, rate or 250, lcd=name == "lcd")
        case "motor" | "motors":
            return scenes.running_motors(chip, 1 if name == "motor" else 4, rate or 2000)
        case "fullest":
            return scenes.fullest_board()
        case "card":
            return scenes.turning_card()
    return {"idle": scenes.idle_trainer(), "send": figures.SWITCH, "receive": figures.FRAME}[name]


def _print_profile(profile: Profile) -> None:
    total = figures.total(profile)
    print(f"{total:,} instructions, and {figures.mean_pass(profile):,} in a mean pass")
    print(f"{'share':>6} {'calls':>8} {'own, each':>10} {'with callees':>13} {'longest gap':>12}")
    for name, it in sorted(profile.items(), key=lambda row: -row[1].own):
        if it.own >= _SMALLEST_SHARE * total:
            own, whole = (count // max(it.calls, 1) for count in (it.own, it.with_callees))
            cells = f"{it.calls:>8,} {own:>10,} {whole:>13,} {it.longest_gap:>12,}"
            print(f"{it.own / total:>6.1%} {cells}  {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", choices=_SCENES, help="profile this by function")
    parser.add_argument("--c3", action="store_true", help="run at 160 MHz")
    parser.add_argument("--rate", type=int, help="detents or steps a second")
    args = parser.parse_args()
    top_mhz = 160 if args.c3 else 240
    if not args.scene:
        print(f"{figures.idle_pass(top_mhz):>8,} in the trainer's mean idle pass")
        print(f"{figures.sending():>8,} to send a frame of one record")
        print(f"{figures.receiving():>8,} to unescape and check a full frame")
        return
    scene = _scene(args.scene, scenes.SLOW_CHIP if args.c3 else scenes.FAST_CHIP, args.rate)
    with scene.staged(runner=Rv32Board, top_mhz=top_mhz) as rig:
        profile = figures.profile_of(rig, lambda rig: print("Result:", scene.play(rig)))
    _print_profile(profile)


if __name__ == "__main__":
    main()
