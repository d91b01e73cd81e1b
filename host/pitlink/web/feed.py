"""Builds one page's frames. Events only mark what is stale, so a slow page gets fewer."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from pitlink.bridge.status import Acted, ActedOnPanel, BridgeEvent, Rewired, Shown
from pitlink.config.model import Board
from pitlink.contract.board import NO_DATA, BoardJoined, BoardLost, Moved, PositionsRead, Turned
from pitlink.parts.base import Control, Input, Output
from pitlink.parts.force import Force
from pitlink.parts.instruments import Instrument
from pitlink.web.context import PageContext
from pitlink.web.diagram import diagram
from pitlink.web.instruments import instrument_state
from pitlink.web.legends import Legends
from pitlink.web.pins import describe_pins
from pitlink.web.trail import Trail
from pitlink.web.widgets import Json, force_state, widget_layout, widget_state, zones_at

_FRAME = 1 / 30
_STATUS_EVERY = 0.25
_LONGEST_NOTICE = 4000


class Feed:
    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._legends = context.service(Legends)
        self._trail = Trail(context)
        self._boards: dict[str, Board] = {}
        """The boards as the page has drawn them."""
        self._files: Sequence[Board] | None = None
        self._virtual: set[str] = set()
        self._stale: set[tuple[str, str]] = set()
        self._turned: Counter[str] = Counter()
        self._sent: Json = {}
        self._framed_at = self._status_at = 0.0
        self._wake = asyncio.Event()

    def hear(self, event: BridgeEvent) -> None:
        match event:
            case Shown():
                self._stale.update((event.board, it.partition(".")[0]) for it in event.states)
            case PositionsRead():
                self._stale.update((event.board, name) for name in event.positions)
            case Moved() | Turned():
                self._stale.add((event.board, event.control))
                if isinstance(event, Turned):
                    self._turned[f"{event.board}.{event.control}"] += event.detents
                # A move may still arrive from a control that an edit has just removed.
                with contextlib.suppress(ValueError):
                    self._trail.moved(event, time.monotonic())
            case Acted() | ActedOnPanel():
                self._trail.acted(event.action, time.monotonic())
            case BoardJoined() | BoardLost() if event.board in self._boards:
                self._mark_stale(self._boards[event.board])
            case Rewired():
                self._boards = {}
            case _:
                return
        self._wake.set()

    def _mark_stale(self, board: Board) -> None:
        self._stale.update((board.name, name) for name in board.controls)

    async def frame(self) -> Json:
        """Wait until something has changed, and return only that."""
        while True:
            await asyncio.sleep(self._framed_at + _FRAME - time.monotonic())
            self._wake.clear()
            self._framed_at = time.monotonic()
            if changes := self._changes(self._framed_at):
                return changes
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_STATUS_EVERY):
                    await self._wake.wait()

    def _changes(self, now: float) -> Json:
        frame: Json = {}
        files, is_virtual = self._context.status.board_files, self._context.virtual.is_wanted
        virtual = {board.name for board in files if is_virtual(board.name)}
        if files is not self._files or virtual != self._virtual:
            self._files, self._virtual = files, virtual
            self._boards = {board.name: board for board in files}
            self._sent, self._status_at = {}, 0.0
            self._stale.clear()
            for board in self._boards.values():
                self._mark_stale(board)
            frame["boards"] = [self._layout(board) for board in self._boards.values()]
        if self._stale:
            frame["states"] = {
                f"{board}.{name}": self._widget_state(board, name) for board, name in self._stale
            }
            self._stale.clear()
        whole: Json = {"trail": self._trail.rows(now)}
        if now >= self._status_at + _STATUS_EVERY:
            self._status_at = now
            whole |= self._status()
        frame |= {key: value for key, value in whole.items() if self._sent.get(key) != value}
        self._sent |= whole
        return frame

    def _layout(self, board: Board) -> Json:
        virtual = board.name in self._virtual

        def drawn(control: Control) -> Json:
            return widget_layout(board, control) | {
                "id": f"{board.name}.{control.name}",
                "name": control.name,
                "kind": control.kind,
                "module": board.made_by.get(control.name),
                "pins": describe_pins(board, control),
                "workable": virtual,
            }

        return {
            "name": board.name,
            "mcu": board.mcu,
            "file": board.path.name,
            "virtual": virtual,
            "controls": [drawn(control) for control in board.controls.values()],
            "diagram": diagram(board) if board.has_hardware and not board.is_joystick else None,
        }

    def _widget_state(self, board: str, name: str) -> Json:
        control = self._boards[board].controls.get(name) if board in self._boards else None
        if isinstance(control, Instrument):
            return instrument_state(control, self._context.outputs[board])
        if isinstance(control, Force):
            return force_state(control, self._context.outputs[board])
        if isinstance(control, Output):
            return widget_state(
                self._boards[board], control, self._context.outputs[board].get(name, NO_DATA)
            )
        if isinstance(control, Input):
            position = self._context.status.values.get(f"panel.{board}.{name}")
            detents = self._turned[f"{board}.{name}"]
            return {"position": position, "detents": detents, "zones": zones_at(control, position)}
        return {}

    def _status(self) -> Json:
        status = self._context.status
        return {
            "links": {
                name: asdict(health) | {"missing_chips": sorted(health.missing_chips)}
                for name, health in status.boards().items()
            },
            "sims": [
                {
                    "label": it.sim.label,
                    "dialect": it.sim.dialect.name,
                    "phase": it.state.phase,
                    "aircraft": it.state.aircraft,
                    "live": it is status.live,
                }
                for it in status.sims
            ],
            "mismatches": self._legends.mismatches(),
            "legends": self._legends.wiring(),
            "notices": [
                {"at": at, "text": it.text[:_LONGEST_NOTICE], "severity": it.severity}
                for at, it in self._context.notices
            ],
            **{key: read() for key, read in self._context.feeds.items()},
        }
