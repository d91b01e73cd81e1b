"""`pitlink virtual`: a virtual board, worked by typed lines."""

import contextlib
import inspect
import shlex
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitlink.cli.common import echo, fail
from pitlink.cli.guided import one_board
from pitlink.contract.notices import did_you_mean
from pitlink.home import shipped_boards

if TYPE_CHECKING:
    from pitlink.emulator.virtual_board import VirtualBoard

HELP = """\
  set NAME on|off|NUMBER...   a switch, a position from 0 or its label, or a lever from 0 to 1
  press NAME                  a button
  turn NAME CLICKS            a knob; clockwise is positive
  show [NAME]                 what outputs show, and where inputs stand
  cut PIN, swap PIN PIN, rattle PIN, detach CHIP, attach CHIP, mend   wiring faults
  quit"""

_CLICKS_A_SECOND = 8
_MOST_CLICKS = 1000
_STOP_SECONDS = 0.4
_LONGEST_LINE = 1000


def _number(word: str) -> float:
    if word in ("on", "off"):
        return word == "on"
    try:
        return float(word) if "." in word else int(word)
    except ValueError:
        raise ValueError(f"{word!r} is not on, off or a number") from None


def _set(board: "VirtualBoard", name: str, first: str, *more: str) -> None:
    from pitlink.parts.base import Input

    control = board.board.controls.get(name)
    labels = control.position_labels if isinstance(control, Input) else ()

    def move(word: str) -> None:
        is_label = word in labels or (labels and word.isalpha() and word not in ("on", "off"))
        board.set(name, word if is_label else _number(word))

    move(first)
    for word in more:
        time.sleep(_STOP_SECONDS)
        move(word)


def _turn(board: "VirtualBoard", name: str, clicks: str) -> None:
    if (count := _number(clicks)) % 1 or abs(count) > _MOST_CLICKS:
        raise ValueError(f"turn a whole number of clicks, and at most {_MOST_CLICKS}")
    board.turn(name, int(count), _CLICKS_A_SECOND)


def _show(board: "VirtualBoard", name: str | None = None) -> str:
    states = {name: board.read(name)} if name else board.snapshot()
    return "\n".join(f"{name}: {state}" for name, state in states.items())


def run_line(board: "VirtualBoard", line: str) -> str:
    """Do what a line says, and return the answer to it."""
    methods = ("press", "cut", "swap", "rattle", "detach", "attach", "mend")
    verbs = {verb: getattr(type(board), verb) for verb in methods}
    verbs |= {"set": _set, "turn": _turn, "show": _show}
    try:
        verb, *words = shlex.split(line) or ["help"]
        if verb not in verbs:
            return f"Type one of these.{did_you_mean(verb, verbs)}\n{HELP}"
        try:
            inspect.signature(verbs[verb]).bind(board, *words)
        except TypeError:
            return f"`{verb}` is not written like that.\n{HELP}"
        return verbs[verb](board, *words) or "ok"
    except ValueError as error:
        return f"Not done: {error}"


def _typed_line() -> str:
    if sys.stdin.isatty():
        typer.echo("> ", nl=False)
    return sys.stdin.buffer.readline(_LONGEST_LINE).decode(errors="replace")


def virtual(
    file: Annotated[Path, typer.Argument(help="A board file, or a shipped board's name.")],
    empty: Annotated[
        bool, typer.Option("--empty", help="Start with MicroPython alone, as if never flashed.")
    ] = False,
) -> None:
    """Run a virtual board that is wired as the file says. It has a port, and obeys typed lines."""
    from pitlink.emulator.child import BoardCrashed
    from pitlink.emulator.virtual_board import VirtualBoard

    shipped = {path.stem: path for path in shipped_boards().glob("*.toml")}
    board = one_board(file if file.exists() else shipped.get(str(file), file), "stand in for")
    if board.is_joystick:
        fail(f"a virtual joystick has no port to offer. Use `pitlink run {board.path} --virtual`")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            contextlib.suppress(KeyboardInterrupt),
            VirtualBoard(board, flashed=not empty, strict=False) as panel,
        ):
            controls = ", ".join(f"{it.kind} {name}" for name, it in board.controls.items())
            echo(f"Port: {panel.port}\nWired to it: {controls}\n{HELP}")
            reported = 0
            while line := _typed_line():
                if line.strip() == "quit":
                    return
                echo(run_line(panel, line))
                for violation in panel.violations()[reported:]:
                    echo(f"This would harm a real board: {violation}")
                    reported += 1
            # In the background of a script there are no lines, but the port is still wanted.
            while not sys.stdin.isatty():
                time.sleep(3600)
    except (BoardCrashed, TimeoutError) as error:
        fail(f"the virtual board failed: {error}")
