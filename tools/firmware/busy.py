"""Keeps every output of a rig changing, and measures the board meanwhile."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from pitlink.link.protocol.events import PinValue
from pitlink.parts.base import Output, OutputKind
from pitlink.parts.layout import Layout
from tools.firmware import scans
from tools.firmware.rig import Rig

FRAME_MS = 50
_STRIDE = 100


def names(layout: Layout, kind: str) -> list[str]:
    return [control.name for control in layout.controls if control.kind == kind]


def output_values(layout: Layout, frame: int) -> dict[str, int | str]:
    """Each lamp, digit and character differs from the frame before."""
    outputs: list[Any] = [control for control in layout.controls if isinstance(control, Output)]
    shown: dict[str, int | str] = {
        it.name: (frame + n) % 2 for n, it in enumerate(outputs) if it.shows is OutputKind.LEVEL
    }
    for field in (it for it in outputs if it.shows is OutputKind.TEXT):
        shown[field.name] = "".join(str((frame + at) % 9 + 1) for at in range(field.width))
    return shown


def show_next(rig: Rig) -> None:
    rig.frame += 1
    rig.show(**output_values(rig.layout, rig.frame))


def churn(rig: Rig, ms: int) -> None:
    for _ in range(-(-ms // FRAME_MS)):
        show_next(rig)
        rig.run(FRAME_MS)


def display_lag_ms(rig: Rig) -> float:
    """How long it now takes until every display shows the last frame."""
    began, values = rig.board.now, output_values(rig.layout, rig.frame)
    for name, text in values.items():
        while isinstance(text, str) and rig.board.read(name) != text:
            assert rig.board.now - began < 20_000_000, f"{name} never shows {text}"
            rig.run(2)
    return (rig.board.now - began) / 1000


def start_displays(rig: Rig) -> None:
    """Each is set up and then written whole."""
    rig.run(600)


def home_needles(rig: Rig) -> None:
    rig.show(**dict.fromkeys(names(rig.layout, "stepper"), 5))
    for name in names(rig.layout, "stepper"):
        while rig.board.read(name) != 5 or rig.board.now < 4_000_000:
            assert rig.board.now < 20_000_000, f"{name} has not come home"
            rig.run(100)


def step_rate(history: Iterable[tuple[int, int]], travel: int = 600, since: int = 0) -> float:
    """Steps a second over the needle's slowest stretch, bar its start and its arrival."""
    times = [
        time for time, step in history if time > since and travel / 4 <= step <= travel * 3 / 4
    ]
    assert len(times) > 2 * _STRIDE
    return _STRIDE * 1e6 / max(b - a for a, b in zip(times, times[_STRIDE:], strict=False))


def watch_scans(rig: Rig) -> Callable[[], float]:
    return scans.watch(rig.board.modules, lambda: rig.board.now)


def reported(rig: Rig, since: int) -> dict[str, list[int]]:
    """The values that each switch has reported, from that place in the log."""
    values = defaultdict(list)
    for _, event in rig.log[since:]:
        if isinstance(event, PinValue):
            values[event.pin].append(event.value)
    return {name: values[rig.layout.readers[name].pins[0]] for name in names(rig.layout, "switch")}
