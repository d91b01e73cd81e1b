"""How a running bridge shows itself: live on a terminal, and as plain lines anywhere else."""

import asyncio
from functools import partial

from pitlink.bridge.daemon import Bridge
from pitlink.bridge.status import BridgeEvent, Rewired, SimChanged
from pitlink.cli.printer import Printer
from pitlink.contract.board import BoardJoined, BoardLost, Moved, Turned
from pitlink.contract.notices import Notice, Severity, for_terminal
from pitlink.contract.sim import Phase, SimState
from pitlink.contract.values import Labelled
from pitlink.expressions.templates import plain

_REDRAW_EVERY = 0.25
_HINT = "Type sync to give the sim the panel's positions. Ctrl-C stops"
_STYLES = {Severity.INFO: "", Severity.WARNING: "yellow", Severity.ERROR: "red"}


def _describe(state: SimState) -> str:
    if state.phase is Phase.AWAY:
        return "not answering"
    # On one line, so that a sim's text cannot pass for a line of the log.
    aircraft = " ".join((state.aircraft or "").split())[:80]
    phase = f"reading the cockpit while {state.phase}" if state.unready else state.phase
    return ", ".join(filter(None, (phase, aircraft)))


class StatusLog:
    def __init__(self, bridge: Bridge) -> None:
        self._status = bridge.status
        self._sims = {it.sim.label: _describe(it.state) for it in bridge.status.sims}
        self._printer = Printer(self.write)
        bridge.listeners.append(self.hear)

    def close(self) -> None:
        self._printer.close()

    async def run(self) -> None:
        boards = ", ".join(board.name for board in self._status.board_files if board.has_hardware)
        sought = f"{boards}, and for " if boards else ""
        self.say(f"Looking for {sought}{' or '.join(self._sims)}. Ctrl-C stops")

    def say(self, text: str, severity: Severity = Severity.INFO) -> None:
        self._printer.say(text, severity)

    def write(self, line: str, severity: Severity) -> None:
        print(line, file=self._printer.stream, flush=True)

    def hear(self, event: BridgeEvent) -> None:
        match event:
            case Notice():
                self.say(event.text, event.severity)
            case BoardJoined():
                self.say(f"Board {event.board} is live on {event.port}")
            case BoardLost():
                self.say(f"Board {event.board} is lost: {event.reason}", Severity.WARNING)
            case SimChanged():
                idle = event.state.phase.takes_input and not event.live
                text = _describe(event.state) + ", but another sim is live" * idle
                if self._sims.get(event.label) != text:
                    self._sims[event.label] = text
                    self.say(f"{event.label}: {text}")
            case Rewired():
                self.say("Applied the saved board files")


class StatusScreen(StatusLog):
    def __init__(self, bridge: Bridge) -> None:
        from rich.console import Console

        super().__init__(bridge)
        self._console = Console(
            file=self._printer.stream, markup=False, highlight=False, emoji=False
        )
        self._last_moved: dict[str, str] = {}

    def write(self, line: str, severity: Severity) -> None:
        self._console.print(line, style=_STYLES[severity])

    def hear(self, event: BridgeEvent) -> None:
        if isinstance(event, Moved):
            position = self._status.values.get(f"panel.{event.board}.{event.control}")
            words = position.label if isinstance(position, Labelled) else plain(event.position, 4)
            self._last_moved[event.board] = f"{event.control} = {words}"
        elif isinstance(event, Turned):
            self._last_moved[event.board] = f"{event.control} {event.detents:+}"
        else:
            super().hear(event)

    def _rows(self) -> list[tuple[bool, str]]:
        rows = [
            (it is self._status.live, f"{it.sim.label}: {self._sims[it.sim.label]}")
            for it in self._status.sims
        ]
        for name, health in self._status.boards().items():
            missing = [f"{chip} is missing" for chip in sorted(health.missing_chips)]
            facts = (health.state, health.port, *missing, self._last_moved.get(name))
            rows.append((health.live, f"{name}: {', '.join(filter(None, facts))}"))
        return rows

    async def run(self) -> None:
        from rich.live import Live
        from rich.text import Text

        live, shown = Live(console=self._console, auto_refresh=False), None
        self._printer.submit(live.start)
        try:
            while True:
                if shown != (shown := self._rows()):
                    text = Text()
                    for good, row in shown:
                        text.append(f"{'*' if good else '-'} {for_terminal(row)}\n", "green" * good)
                    text.append(_HINT, "dim")
                    self._printer.submit(partial(live.update, text, refresh=True))
                await asyncio.sleep(_REDRAW_EVERY)
        finally:
            self._printer.submit(live.stop)
