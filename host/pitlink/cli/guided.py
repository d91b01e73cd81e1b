"""`pitlink learn`, `calibrate` and `test`: guided dialogues with one board."""

import math
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitlink.cli import INTERRUPTED
from pitlink.cli.common import Ports, fail, load_or_exit
from pitlink.guided import PAUSE

if TYPE_CHECKING:
    from pitlink.config.model import Board
    from pitlink.guided.board_session import BoardSession

_PIPED_WAIT = 20.0

File = Annotated[Path, typer.Argument(metavar="FILE", help="The board's file.")]
Names = Annotated[
    list[str] | None, typer.Argument(metavar="[NAME]...", help="Only these controls.")
]
Pause = Annotated[
    float, typer.Option(min=0.1, max=600, help="Seconds of stillness that end a move.")
]
Wait = Annotated[
    float | None,
    typer.Option(
        min=0.1,
        help=f"Seconds to wait for a move: on a terminal until Enter, and else {_PIPED_WAIT:g}.",
    ),
]


def one_board(file: Path, verb: str) -> "Board":
    if file.is_dir():
        fail(f"{file} is a folder. Give the file of one board")
    board = load_or_exit([file])[0]
    with _refusing():
        board.require_hardware(verb)
    return board


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        fail(str(error))


def _run_dialogue(
    board: "Board",
    named_ports: list[str] | None,
    pause: float,
    wait: float | None,
    dialogue: "Callable[[BoardSession], Awaitable[bool]]",
) -> None:
    """Exits with 1 unless the dialogue returns true."""
    import asyncio

    from pitlink.cli.blinka import with_blinka_ports
    from pitlink.guided.board_session import BoardSession
    from pitlink.guided.console import Console, StoppedError

    if math.isnan(pause + (wait or 0)):
        fail("--pause and --wait take a number of seconds")
    is_terminal = bool(sys.stdin and sys.stdin.isatty())
    wait = wait or (math.inf if is_terminal else _PIPED_WAIT)

    async def connect_and_run(ports: list[str]) -> bool:
        console = Console(partial(typer.echo, nl=False), is_terminal=is_terminal)
        console.listen_to_stdin()
        session = BoardSession(board, console, pause, wait)
        async with session.connected(ports):
            return await dialogue(session)

    try:
        with with_blinka_ports([board], named_ports) as ports:
            went_well = asyncio.run(connect_and_run(ports))
    except StoppedError as error:
        fail(f"Stopped: {error}")
    except KeyboardInterrupt:
        typer.echo("\nStopped.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    raise typer.Exit(not went_well)


def learn(
    file: File,
    port: Ports = None,
    expanders: Annotated[
        bool, typer.Option("--expanders", help="Run the file's expanders, and look on those too.")
    ] = False,
    pause: Pause = PAUSE,
    wait: Wait = None,
) -> None:
    """Add controls to a file by moving them. Without --expanders, it drives no pin."""
    from pitlink.guided.learning import check_learnable, learn_controls

    board = one_board(file, "learn from")
    with _refusing():
        check_learnable(board)
    _run_dialogue(board, port, pause, wait, partial(learn_controls, on_chips=expanders))


def calibrate(
    file: File,
    names: Names = None,
    port: Ports = None,
    mark: Annotated[
        list[float] | None,
        typer.Option(help="A reading on a gauge's dial to measure, besides its ends."),
    ] = None,
    pause: Pause = PAUSE,
    wait: Wait = None,
) -> None:
    """Measure levers, resistor ladders and gauges, and save the result in the file."""
    from pitlink.guided.calibration import calibrate_controls, chosen_for_calibration

    board = one_board(file, "calibrate")
    marks = mark or []
    with _refusing():
        chosen = chosen_for_calibration(board, names or [], marks)
    _run_dialogue(
        board, port, pause, wait, lambda session: calibrate_controls(session, chosen, marks)
    )


def test(
    file: File,
    names: Names = None,
    port: Ports = None,
    pause: Pause = PAUSE,
    wait: Wait = None,
) -> None:
    """Walk through every input and output, and name each wiring fault. It works no sim."""
    from pitlink.guided.panel_tester import PanelTester
    from pitlink.guided.part_pins import checked_names

    board = one_board(file, "test")
    with _refusing():
        chosen = checked_names(names or [], board.controls, "control")
    _run_dialogue(board, port, pause, wait, lambda session: PanelTester(session, chosen).run())
