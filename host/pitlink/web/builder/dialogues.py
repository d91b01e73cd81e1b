"""Runs the guided dialogues and flashing for a page, while the bridge flies on."""

import asyncio
import contextlib
import logging
import math
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from pitlink.config.editing.changes import SetKey
from pitlink.config.editing.save import Changes
from pitlink.config.model import Board
from pitlink.emulator.child import BoardCrashed
from pitlink.guided import PAUSE
from pitlink.guided.board_session import BoardSession
from pitlink.guided.calibration import calibrate_controls, chosen_for_calibration
from pitlink.guided.console import Console, NoAnswerError, Prompt, StoppedError
from pitlink.guided.flashing import FLASH_ERRORS, flash_board, likely_ports
from pitlink.guided.learning import check_learnable, learn_controls
from pitlink.guided.panel_tester import PanelTester
from pitlink.guided.part_pins import checked_names
from pitlink.link.serial import known
from pitlink.parts.base import Input
from pitlink.web.calls import Json, call
from pitlink.web.context import PageContext
from pitlink.web.edits import Edits

log = logging.getLogger(__name__)

_PERIOD = 0.05
# Only writing to a page shows that it has gone.
_QUIET_PERIODS = 10
_LINES_KEPT = 2000


class PageConsole(Console):
    """Keeps what a dialogue says and asks, for a page to fetch."""

    def __init__(self) -> None:
        super().__init__(lambda _: None, is_terminal=True)
        self.said: deque[str] = deque(maxlen=_LINES_KEPT)
        """What the page has not been sent yet."""
        self.prompt: Prompt | None = None
        self.number = 0
        """Tells one prompt from the next, so that a second click cannot answer that too."""
        self.reading = ""
        self.share: float | None = None
        """How much of the work is done, if that is known."""

    def say(self, text: str = "", end: str = "\n") -> None:
        self.said.extend([text] * bool(text))

    def explain_keys(self, text: str, for_buttons: str = "") -> None:
        self.say(for_buttons)

    def pose(self, prompt: Prompt, end: str = "\n") -> None:
        self.forget_typing()
        self.prompt, self.number = prompt, self.number + 1

    def withdraw(self) -> None:
        self.prompt = None

    def answer(self, number: int, line: str) -> None:
        if self.prompt and number == self.number:
            labels = {it: label for label, it in self.prompt.answers.items()}
            self.say(f"{self.prompt.text.rstrip('.')} → {labels.get(line, line)}")
            self.prompt = None
            self.lines.put_nowait(line)

    async def show_live(self, reading: Callable[[], str]) -> None:
        try:
            while True:
                self.reading = reading()
                await asyncio.sleep(_PERIOD)
        finally:
            self.reading = ""

    def state(self) -> Json:
        prompt = self.prompt and {
            "number": self.number,
            "text": self.prompt.text,
            "answers": [*self.prompt.answers.items()],
            "field": self.prompt.field,
        }
        return {"prompt": prompt, "reading": self.reading, "share": self.share}


class PageFlashReport:
    """Its methods are called on the thread that flashes."""

    def __init__(self, console: PageConsole) -> None:
        self._console, self._loop = console, asyncio.get_running_loop()

    def say(self, text: str) -> None:
        self._console.say(text)

    def progress(self, done: int, total: int) -> None:
        self._console.share = done / total

    def agrees(self, question: str) -> bool:
        asking = self._console.choose(question, "y/N")
        with contextlib.suppress(NoAnswerError):
            return asyncio.run_coroutine_threadsafe(asking, self._loop).result() == "y"
        return False


Work = Callable[[PageConsole], Awaitable[bool]]


class Dialogues:
    """One runs at a time, since a builder has one pair of hands."""

    def __init__(self, _: PageContext) -> None:
        self._task: asyncio.Task[bool] | None = None
        self.console = PageConsole()

    async def run(
        self, work: Work, shown: Callable[[], Awaitable[Json]] | None = None, may_stop: bool = True
    ) -> AsyncGenerator[Json, None]:
        """Start the work, and report on it until it ends or the page goes."""
        if self._task and not self._task.done():
            # The last page may have gone only a moment ago.
            await asyncio.wait([self._task], timeout=2 * _PERIOD * _QUIET_PERIODS)
        if self._task and not self._task.done():
            raise ValueError("A board is being flashed or set up already. Finish that first")
        console = self.console = PageConsole()
        task = self._task = asyncio.create_task(self._explaining(work, console))
        try:
            sent, quiet, has_ended = Json(), 0, False
            while not has_ended:
                await asyncio.wait([task], timeout=_PERIOD)
                has_ended, state = task.done(), console.state() | (await shown() if shown else {})
                said = [console.said.popleft() for _ in range(len(console.said))]
                if said or state != sent or (quiet := quiet + 1) >= _QUIET_PERIODS:
                    sent, quiet = state, 0
                    yield state | {"said": said}
            yield {"went_well": task.result()}
        finally:
            console.withdraw()
            if may_stop:
                task.cancel()
            else:
                console.lines.put_nowait(None)

    async def _explaining(self, work: Work, console: PageConsole) -> bool:
        try:
            return await work(console)
        except (StoppedError, *FLASH_ERRORS) as error:
            console.say(f"Stopped: {error}.")
        except Exception:
            log.exception("A dialogue failed, and the panel flies on")
            console.say("pitlink failed. Its terminal says why.")
        return False


def _applied(context: PageContext, name: str) -> Board:
    for board in context.status.board_files:
        if board.name == name:
            return board
    raise ValueError(f"There is no board {name!r:.80}")


class _Dialogue(BaseModel):
    board: str
    job: Literal["learn", "calibrate", "test"]
    names: list[str] = []
    marks: list[float] = Field([], max_length=62)


def _job(board: Board, request: _Dialogue) -> Callable[[BoardSession], Awaitable[bool]]:
    if request.job == "learn":
        check_learnable(board)
        # The bridge runs the board's expanders already, so there is no harm in doing so here.
        return lambda session: learn_controls(session, request.names, on_chips=True)
    if request.job == "calibrate":
        chosen = chosen_for_calibration(board, request.names, request.marks)
        return lambda session: calibrate_controls(session, chosen, request.marks)
    names = checked_names(request.names, board.controls, "control")
    return lambda session: PanelTester(session, names).run()


async def _virtual_controls(context: PageContext, name: str, chosen: Sequence[str]) -> Json:
    """A virtual board has to be moved and watched in the dialogue itself."""
    shown: list[Json] = []
    if panel := context.virtual.get(name):
        with contextlib.suppress(ValueError, BoardCrashed):
            for its_name, reading in (await asyncio.to_thread(panel.snapshot)).items():
                if its_name in chosen or not chosen:
                    shown.append({"name": its_name, "reading": reading})
                    if isinstance(control := panel.board.controls[its_name], Input):
                        shown[-1] |= {"motion": control.motion, "positions": control.position_count}
    return {"virtual": shown}


@call("/build/dialogue")
async def _dialogue(context: PageContext, request: _Dialogue) -> AsyncGenerator[Json, None]:
    board = _applied(context, request.board)
    board.require_hardware("work with")
    job = _job(board, request)
    if context.reloader.state != "applied":
        raise ValueError(f"The files are {context.reloader.state}. Settle that first")
    name, health = board.name, context.status.boards()[board.name]
    if not (health.port or context.hub.is_borrowed(name) or context.virtual.is_wanted(name)):
        remedy = "Plug it in" if board.is_joystick else "Plug it in, or flash it"
        raise ValueError(f"`{name}` is not connected ({health.state}). {remedy}")

    async def save(board: Board, changes: Changes) -> Board:
        keys = [
            SetKey(key=(*map(str, table), key), value=value)
            for table, values in changes.items()
            for key, value in values.items()
        ]
        label = f"{request.job} {keys[0].key[1]}"
        # A page that goes at this moment must not leave a save that cannot be undone.
        await asyncio.shield(context.service(Edits).apply(board.path, keys, label))
        return _applied(context, board.name)

    async def work(console: PageConsole) -> bool:
        session = BoardSession(board, console, PAUSE, math.inf, save)
        async with session.borrowed(context.hub):
            went_well = await job(session)
            controls = [session.board.controls.get(it) for it in request.names or board.controls]
            if context.status.live and any(isinstance(it, Input) for it in controls):
                # When the board returns, a sync may give a parked aircraft these positions.
                text = "Put the controls back where the sim should find them."
                await console.ask(Prompt(text, {"Done": ""}))
            return went_well

    def shown() -> Awaitable[Json]:
        return _virtual_controls(context, board.name, request.names)

    async with contextlib.aclosing(context.service(Dialogues).run(work, shown)) as steps:
        async for step in steps:
            yield step


class _Answer(BaseModel):
    number: int
    line: str = Field(max_length=200)


@call("/build/answer")
async def _answer(context: PageContext, request: _Answer) -> Json:
    context.service(Dialogues).console.answer(request.number, request.line.strip())
    return {}


class _Board(BaseModel):
    board: str


@call("/build/ports")
async def _ports(context: PageContext, request: _Board) -> Json:
    """No port is opened to find out what is on it."""
    scan, hub = await asyncio.to_thread(known.scan), context.hub
    owners = scan.known | {it.port: name for name, it in hub.health().items() if it.port}
    ports = {it: it for it in hub.named_ports} | likely_ports(scan)
    ports |= {port: f"{port} (now `{name}`)" for port, name in owners.items()}
    joysticks = {it.name for it in context.status.board_files if it.is_joystick}
    real = [it for it in ports if it not in hub.virtual_ports and owners.get(it) not in joysticks]
    own = [it for it in real if owners.get(it) == request.board]
    return {"ports": [{"port": it, "label": ports[it], "is_its_own": it in own} for it in real]}


class _Flash(_Board):
    port: str = Field(min_length=1, max_length=300)
    reinstall: bool = False


@call("/build/flash")
async def _flash(context: PageContext, request: _Flash) -> AsyncGenerator[Json, None]:
    board, port = _applied(context, request.board), request.port.strip()
    board.require_hardware("flash")
    if reason := board.nothing_to_flash:
        raise ValueError(reason)
    if port in context.hub.virtual_ports:
        raise ValueError("That is a virtual board's port. Choose that of a real board")

    async def work(console: PageConsole) -> bool:
        flash = partial(flash_board, report=PageFlashReport(console), reinstall=request.reinstall)
        async with context.hub.released(port, "it is being flashed"):
            context.hub.open_port(await asyncio.to_thread(flash, board, port))
        return True

    # A flash that is cut off leaves the board unable to start, so it outlasts its page.
    async with contextlib.aclosing(context.service(Dialogues).run(work, may_stop=False)) as steps:
        async for step in steps:
            yield step
