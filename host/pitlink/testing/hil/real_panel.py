"""Moves and reads a real board's controls: by a rig, or else by injection and a virtual twin."""

import itertools
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pitlink.contract.board import OutputState, Position
from pitlink.emulator.virtual_board import VirtualBoard
from pitlink.parts.adc import FULL_SCALE
from pitlink.parts.knob import Knob
from pitlink.parts.layout import Layout
from pitlink.parts.pins import Role
from pitlink.testing.hil.attached import Attached
from pitlink.testing.hil.routes import ControlRoutes

__tracebackhide__ = True

_QUADRATURE = ((0, 0), (1, 0), (1, 1), (0, 1))
_MOST_CODED_PINS = 8


class RealPanel:
    def __init__(
        self,
        routes: ControlRoutes,
        panel: Attached,
        rig: Attached | None,
        twin: VirtualBoard | None,
    ) -> None:
        board = routes.board
        self._routes, self._panel, self._rig, self._twin = routes, panel, rig, twin
        # A layout of its own, since the bridge's readers belong to another thread.
        self._layout = Layout(board.mcu, board.chips, board.controls.values())
        self._uses = {
            self._layout.number(use.pin): use
            for control in board.controls.values()
            for use in control.pin_uses()
        }
        self._values: dict[int, int] = {}
        self._positions: dict[str, Position] = dict.fromkeys(self._layout.readers, 0)
        self._edges = dict.fromkeys(self._layout.knobs.values(), 0)

    def rest(self) -> None:
        """Put every control where a virtual board's starts."""
        for name in self._positions:
            self.set(name, 0)
        for name in self._edges:
            self._place_knob(name)

    def set(self, name: str, value: Position) -> None:
        self._positions[name] = value
        pins = self._layout.readers[name].pins
        self._apply(name, dict(zip(pins, self._values_for(name), strict=True)))

    def turn(self, name: str, detents: int, rate: float) -> None:
        is_joystick = self._routes.board.is_joystick
        edges = 2 if is_joystick else self._knob(name).edges
        for _ in range(abs(detents) * edges):
            due = time.monotonic() + 1 / (rate * edges)
            self._edges[name] += 1 if detents > 0 else -1
            self._place_knob(name, is_back=detents < 0)
            time.sleep(max(0, due - time.monotonic()))

    def read(self, name: str) -> Any:
        control = self._routes.board.controls[name]
        chips = {getattr(control, "chip", None), *(use.pin.chip for use in control.pin_uses())}
        for chip in self._panel.health().missing_chips & chips:
            raise self._panel.waiter.failure(f"`{name}` is on chip `{chip}`, which does not answer")
        if self._rig and (lamp := self._routes.sensed.get(name)):
            is_low = self._rig.positions[str(lamp.pin)]
            return float(is_low == lamp.invert)
        assert self._twin
        return self._twin.read(name)

    def _knob(self, name: str) -> Knob:
        knob = self._routes.board.controls[name]
        assert isinstance(knob, Knob)
        return knob

    def _place_knob(self, name: str, is_back: bool = False) -> None:
        knob, edge = self._knob(name), self._edges[name]
        values = _QUADRATURE[edge % 4]
        if self._routes.board.is_joystick:
            values = (0, edge % 2) if is_back else (edge % 2, 0)
        pins = map(self._layout.number, reversed(knob.pins) if knob.invert else knob.pins)
        self._apply(name, dict(zip(pins, values, strict=True)))

    def _apply(self, name: str, values: Mapping[int, int]) -> None:
        changed = {pin: value for pin, value in values.items() if self._values.get(pin) != value}
        self._values |= changed
        if self._rig and name in self._routes.pulled:
            states = {str(self._uses[pin].pin): OutputState(it) for pin, it in changed.items()}
            self._rig.call(self._rig.hub.show, states)
            # Of outputs only the newest is sent, so a knob's next edge must wait for this one.
            self._rig.round_trip()
        else:
            for pin, value in changed.items():
                self._panel.call(self._panel.hub.inject, pin, value)
            self._panel.round_trip()

    def _values_for(self, name: str) -> Sequence[int]:
        """Search for pin values, so that any part works, however it is coded or calibrated.
        Controls that share its pins keep their places if they can."""
        readers = self._layout.readers
        pins = readers[name].pins
        sharers = [it for it in readers if it != name and set(readers[it].pins) == set(pins)]

        def misses(values: Sequence[int]) -> list[float]:
            places = ((it, readers[it].position(values)) for it in (name, *sharers))
            return [
                FULL_SCALE if at is None else abs(at - self._positions[it]) for it, at in places
            ]

        scores = {values: misses(values) for values in self._candidates(pins)}
        best = min(scores.values())
        fitting = [values for values, score in scores.items() if score == best]
        # A lever at a stop goes to the rail, so that the firmware's filter takes it for a move.
        rails = [values for values in fitting if values in ((0,), (FULL_SCALE,))]
        return (rails or fitting[len(fitting) // 2 :])[0]

    def _candidates(self, pins: Sequence[int]) -> Iterable[tuple[int, ...]]:
        if self._uses[pins[0]].role is Role.ANALOG:
            return ((raw,) for raw in range(FULL_SCALE + 1))
        if len(pins) <= _MOST_CODED_PINS:
            return itertools.product((0, 1), repeat=len(pins))
        return (tuple(int(pin == closed) for pin in pins) for closed in (None, *pins))
