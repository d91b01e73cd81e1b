"""A dialogue's use of one board, apart from any sim. It watches pins and sets outputs."""

import asyncio
import contextlib
import dataclasses
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any

from pitlink.config.editing.save import Changes, edit_board
from pitlink.config.faults import ConfigError
from pitlink.config.load import load_board
from pitlink.config.model import Board
from pitlink.contract.board import BoardEvent, BoardLost, OutputState
from pitlink.contract.notices import Notice, Severity
from pitlink.guided.console import Console, Prompt, StoppedError
from pitlink.guided.moves import ANALOG_NOISE, Change, Move
from pitlink.link.hub import Hub
from pitlink.link.joysticks.inputs import CENTRE
from pitlink.link.matching import psram_clash
from pitlink.link.protocol import events
from pitlink.link.proxy import BoardProxy
from pitlink.parts.base import Chip, Control
from pitlink.parts.lever import Lever
from pitlink.parts.pins import AXES, JOYSTICK, JOYSTICK_PINS, PinRef, Role
from pitlink.parts.switch import Switch
from pitlink.sims import dialects

_JOIN_SECONDS = 20
_REST_SECONDS = 0.6
_POLL_SECONDS = 0.02
_FILTER_SECONDS = 0.25
_MOST_CHANGES = 5000
# A loose analog pin drifts, and must not pass for the move of a contact that is yet to come.
_DRIFT = 500


Save = Callable[[Board, Changes], Awaitable[Board]]
"""Writes changes to a board's file, and returns the board as it now is. Raises ConfigError."""


async def _save_directly(board: Board, changes: Changes) -> Board:
    edit_board(board.path, changes, dialects())
    return load_board(board.path, dialects())


class BoardSession:
    proxy: BoardProxy
    _hub: Hub

    def __init__(
        self, board: Board, console: Console, pause: float, wait: float, save: Save = _save_directly
    ) -> None:
        """A move has `wait` seconds to begin, and `pause` seconds of stillness end it."""
        self.board = board
        self.console, self.say = console, console.say
        self.missing: set[str] = set()
        """Each chip that has failed to answer at any time."""
        self.psram_pins: frozenset[int] = frozenset()
        """The GPIOs that this board keeps for its PSRAM, which must not even be read."""
        self.joystick_pins: dict[PinRef, Role] = {}
        """Every input that it has, if it is a joystick."""
        self._ports: Sequence[str] = ()
        self._save = save
        self._pause, self._wait = pause, wait
        self._failure: str | None = None
        self._pins: dict[int, PinRef] = {}
        self._analog: set[PinRef] = set()
        self._unsteady: set[PinRef] = set()
        self._move = Move({}, set())
        self._running = dataclasses.replace(board, chips={}, controls={})

    @contextlib.asynccontextmanager
    async def connected(self, ports: Sequence[str]) -> AsyncIterator[None]:
        """Connect to the board while no bridge runs."""
        self._ports = ports = [JOYSTICK] if self.board.is_joystick else ports
        hub = Hub([self._running], ports)
        serving = asyncio.create_task(hub.run(self._hear))

        async def disconnect() -> None:
            serving.cancel()
            await asyncio.wait([serving])

        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(disconnect)
            await stack.enter_async_context(self.borrowed(hub))
            # Closing the port first leaves the board running, so that its needles can park.
            stack.push_async_callback(disconnect)
            yield

    @contextlib.asynccontextmanager
    async def borrowed(self, hub: Hub) -> AsyncIterator[None]:
        """Take the board from a hub that runs, with no pin in use at first."""
        self._hub = hub
        hub.taps.append(self._tap)
        try:
            with hub.borrow(self._running, self._hear) as self.proxy:
                await self.use({}, ())
                hello = self.proxy.endpoint and self.proxy.endpoint.hello
                assert hello
                if refusal := psram_clash(hello, self.board):
                    raise StoppedError(refusal)
                self.psram_pins = hello.psram_pins
                if hello.joystick_pins:
                    await self._await_first_report(hello.joystick_pins)
                yield
        finally:
            hub.taps.remove(self._tap)

    async def _await_first_report(self, numbers: Sequence[int]) -> None:
        """Otherwise all of a joystick's switches would seem to move with the first of them."""
        roles = {it: Role.ANALOG if it in AXES else Role.CONTACT for it in numbers}
        self.joystick_pins = {JOYSTICK_PINS[it]: role for it, role in roles.items()}
        await self.watch(self.joystick_pins, {})
        if not (self.proxy.controls and self.proxy.controls.values):
            self.say("The joystick has not said where its controls stand. Move any one of them.")
        deadline = time.monotonic() + self._wait
        while not (self.proxy.controls and self.proxy.controls.values):
            if time.monotonic() > deadline:
                raise StoppedError(f"nothing was moved on `{self.board.name}`")
            await self.sleep()

    def _hear(self, event: BoardEvent) -> None:
        if isinstance(event, BoardLost):
            self._failure = f"`{event.board}` was lost: {event.reason}. Check its cable and power"
        elif isinstance(event, Notice) and not self.proxy.health("").live:
            if event.severity is Severity.ERROR and any(it in event.ports for it in self._ports):
                self._failure = event.text
            elif not self.proxy.health("").missing_chips:
                self.say(event.text)

    def _tap(self, board: str, event: events.Event) -> None:
        if board != self.board.name:
            return
        if isinstance(event, events.ChipMissing):
            self.missing.add(event.label)
        elif isinstance(event, events.PinValue):
            self._note_change(event.pin, event.value)
        elif isinstance(event, events.PinsRead) and self.board.is_joystick:
            for number, value in event.values.items():
                self._note_change(number, value or 0)

    def _note_change(self, number: int, value: int) -> None:
        pin = self._pins.get(number)
        if pin and pin in self._move.start and len(self._move.changes) < _MOST_CHANGES:
            self._move.add(Change(time.monotonic(), pin, value))

    async def sleep(self, seconds: float = _POLL_SECONDS) -> None:
        """Raises StoppedError if the board has gone, so that no wire is blamed for its silence."""
        await asyncio.sleep(seconds)
        if self._failure:
            raise StoppedError(self._failure)

    async def catch_up(self, seconds: float = _FILTER_SECONDS) -> None:
        """Wait, and then receive every event that the board had sent by then."""
        await self.sleep(seconds)
        for _ in range(_JOIN_SECONDS):
            with contextlib.suppress(TimeoutError):
                await self._hub.stats(self.board.name, 1)
                return
            await self.sleep(0)
        raise StoppedError("the board has stopped answering. Plug it in again")

    async def use(self, chips: Mapping[str, Chip], controls: Iterable[Control]) -> None:
        by_name = {control.name: control for control in controls}
        self._running = dataclasses.replace(self.board, chips=chips, controls=by_name)
        self._pins = {}
        self.proxy.replace(self._running)
        deadline = time.monotonic() + _JOIN_SECONDS
        while not self.proxy.controls:
            if time.monotonic() > deadline:
                health = self.proxy.health(self._hub.health()[self.board.name].state)
                remedy = "Give its port with --port, or try `pitlink doctor`"
                remedy = "See `pitlink joysticks`" if self.board.is_joystick else remedy
                raise StoppedError(f"`{self.board.name}` was not found ({health.state}). {remedy}")
            await self.sleep()

    async def watch(self, roles: Mapping[PinRef, Role], chips: Mapping[str, Chip]) -> None:
        """Read each pin by itself, whatever the file makes of it."""
        self._analog = {pin for pin, role in roles.items() if role is Role.ANALOG}
        self._unsteady = set()
        probes = [(Lever if it in self._analog else Switch)(name=str(it), pin=it) for it in roles]
        await self.use(chips, probes)
        self._pins = {self._running.layout.number(pin): pin for pin in roles}

    async def watch_steady(
        self, roles: Mapping[PinRef, Role], chips: Mapping[str, Chip]
    ) -> list[PinRef]:
        """Watch the pins, and return those that change while nothing is touched. Such an analog
        pin is left out of the moves that follow, and such a contact is marked in them."""
        await self.watch(roles, chips)
        rest = self._begin_move()
        await self.catch_up(_REST_SECONDS)
        unsteady = [
            pin
            for pin in rest.start
            if rest.span(pin) > (ANALOG_NOISE if pin in rest.analog else 0)
        ]
        if wandering := self._analog.intersection(unsteady):
            await self.watch({pin: it for pin, it in roles.items() if pin not in wandering}, chips)
        self._unsteady = set(unsteady) - wandering
        return unsteady

    def values(self) -> dict[PinRef, int]:
        values = self.proxy.controls.values if self.proxy.controls else {}
        # A joystick's axis has no value for as long as it has not left its middle.
        axes = (it for it in self._pins.values() if it in self.joystick_pins and it.number in AXES)
        untouched = {pin: CENTRE if pin in self._analog else 0 for pin in axes}
        return untouched | {pin: values[it] for it, pin in self._pins.items() if it in values}

    def raw_value(self, pin: PinRef) -> int | None:
        return self.proxy.raw_values.get(self._running.layout.number(pin))

    def show(self, name: str, state: OutputState) -> None:
        self.proxy.show({name: state})

    def say_cautions(self, name: str) -> None:
        """Say the advice that `check` has about a control, such as a resistor to add."""
        for _, text in self.board.controls[name].cautions(self.board.mcu, self.board.chips):
            self.say(f"`{name}`: {text}.")

    async def save(self, kind: str, name: str, keys: Mapping[str, Any]) -> bool:
        """Write a control's keys to the board file, and say whether that worked."""
        path = self.board.path
        try:
            self.board = await self._save(self.board, {(kind, name): keys})
        except ConfigError as error:
            self.say(f"Not saved, and {path} is as it was:\n{error}")
            return False
        self.say(f"Saved `{name}` in {path}.")
        return True

    def _begin_move(self) -> Move:
        self._move = Move(self.values(), self._analog, unsteady=self._unsteady)
        return self._move

    async def follow(
        self, request: str, seems_done: Callable[[Move], bool] = lambda _: False, hint: str = ""
    ) -> Move | None:
        """Ask for a move, and follow it to its end. Returns None if it is skipped.

        Piped answers may all have come already, so only a terminal's can end a move.
        """
        move = self._begin_move()
        self.console.pose(Prompt(request, {"Done": "", "Skip": "s"}, f"{hint}."))
        anchors, seen = dict(move.start), 0
        least = _DRIFT if move.start.keys() - move.analog else ANALOG_NOISE
        deadline = time.monotonic() + self._wait
        while time.monotonic() < deadline:
            await self.sleep()
            if self.console.is_terminal and not self.console.lines.empty():
                if (await self.console.line()).lower() in ("s", "skip"):
                    self.console.withdraw()
                    return None
                break
            changes = move.steady_changes()
            fresh, seen, moved = changes[seen:], len(changes), False
            flickering = move.flickering() if fresh else ()
            for _, pin, value in fresh:
                if pin in flickering:
                    continue
                if pin not in move.analog or abs(value - anchors[pin]) > least:
                    anchors[pin], moved = value, True
            if moved and (wiper := move.wiper()) and move.chatters(wiper):
                break  # A chattering wiper would never come to rest.
            if moved:
                deadline = time.monotonic() + self._pause / (4 if seems_done(move) else 1)
        self.console.withdraw()
        await self.catch_up(_FILTER_SECONDS if move.wiper() else 0)
        self._begin_move()
        return move
