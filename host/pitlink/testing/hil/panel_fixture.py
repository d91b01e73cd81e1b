"""The `panel` fixture: the same calls on a virtual board and on a real one."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pytest

from pitlink.emulator import arguments
from pitlink.emulator.virtual_board import VirtualBoard
from pitlink.parts.base import Input, Motion
from pitlink.parts.force import Force
from pitlink.parts.screens import is_only_on_page
from pitlink.testing.hil.attached import Attached
from pitlink.testing.hil.page_reading import page_reading
from pitlink.testing.hil.real_panel import RealPanel
from pitlink.testing.hil.waiting import Observed

__tracebackhide__ = True

_LEVER_TOLERANCE = 0.02
_ROUND_TRIPS = 21


@dataclass(frozen=True, slots=True)
class Figures:
    mean_pass_us: int
    longest_pass_us: int
    free_heap: int
    round_trip_ms: float
    """The median, from this PC to the firmware and back."""


class PanelFixture(Observed):
    """A move returns once the firmware has reported it."""

    def __init__(
        self,
        link: Attached,
        backend: VirtualBoard | RealPanel | None,
        explain: Callable[[str], str],
    ) -> None:
        self.board = link.board
        self._link, self._hardware, self._explain = link, backend, explain
        self._waiter = link.waiter

    @property
    def _backend(self) -> VirtualBoard | RealPanel:
        self.board.require_hardware("work")
        assert self._hardware
        return self._hardware

    @property
    def virtual(self) -> VirtualBoard:
        """For what only a model can do, such as `cut`. On a real board it skips the test."""
        if not isinstance(self._hardware, VirtualBoard):
            pytest.skip("this test needs the virtual board")
        return self._hardware

    def set(self, name: str, value: float | str) -> None:
        """A switch or button takes a bool, a selector a position from 0, and a lever 0.0 to 1.0."""
        control = arguments.moved_by(self.board, name, "set")
        position = arguments.position(control, value)
        self._backend.set(name, position)
        slides = control.motion is Motion.SLIDING
        wanted = pytest.approx(position, abs=_LEVER_TOLERANCE) if slides else position
        what = f"the firmware's reading of `{name}`"
        self._waiter.value(what, lambda: self.read(name), wanted, None, self._hint(name))

    def press(self, name: str, *, hold_ms: float = 60) -> None:
        arguments.moved_by(self.board, name, "press")
        hold = arguments.microseconds(hold_ms, "hold_ms") / 1e6
        self.set(name, True)
        time.sleep(hold)
        self.set(name, False)

    def turn(self, name: str, detents: int, rate: float = 10) -> None:
        """Clockwise is positive. `rate` is the most detents a second."""
        arguments.moved_by(self.board, name, "turn")
        detents, rate = arguments.turning(detents, rate)
        start = self.read(name)
        self._backend.turn(name, detents, rate)
        what = f"the firmware's count of this turn of `{name}`"
        self._waiter.value(what, lambda: self.read(name) - start, detents, None, self._hint(name))

    def read(self, name: str) -> Any:
        """What an output shows, where the firmware says an input is, or a knob's net detents."""
        control = arguments.named(name, self.board.controls, "control")
        self._waiter.check()
        if is_only_on_page(control) or isinstance(control, Force):
            return page_reading(control, self._link.shown)
        if not isinstance(control, Input):
            return self._backend.read(name)
        if control.motion is Motion.ROTARY:
            return self._link.detents[name]
        return self._link.positions.get(name)

    def measure(self, seconds: float = 1) -> Figures:
        """Watch the firmware's loop for so long, and then time the link."""
        self.board.require_hardware("measure")
        self._link.round_trip()
        time.sleep(arguments.number(seconds, "seconds", 0, 3600))
        loop = self._link.round_trip()
        trips = []
        for _ in range(_ROUND_TRIPS):
            self._link.round_trip()
            trips.append(1000 * (self._link.health().counters.round_trip or 0))
        return Figures(
            loop.mean_pass_us, loop.longest_pass_us, loop.free_heap, statistics.median(trips)
        )

    def _hint(self, name: str) -> str:
        return self._explain(name)
