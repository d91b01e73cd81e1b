"""`pitlink flash` and `forget`: make a board one of pitlink's, and forget it again."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitlink.cli.common import echo, fail, verbose_option
from pitlink.cli.guided import one_board

if TYPE_CHECKING:
    from pitlink.config.model import Board


def flash(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The board's file.")],
    port: Annotated[
        str | None, typer.Option(help="A serial port or pyserial URL. A known board needs none.")
    ] = None,
    image: Annotated[
        Path | None,
        typer.Option(help="The MicroPython .bin to install if needed, instead of a download."),
    ] = None,
    erase: Annotated[
        bool,
        typer.Option("--erase", help="Agree in advance to erase a board that needs MicroPython."),
    ] = False,
    reinstall: Annotated[
        bool,
        typer.Option("--reinstall", help="Install MicroPython even if the board's own will do."),
    ] = False,
    verbose: Annotated[
        int,
        verbose_option("Log each step. Given twice, log all that is exchanged with the board too."),
    ] = 0,
) -> None:
    """Install the firmware and the board's name. Rewiring never needs this again."""
    from pitlink.guided.flashing import FLASH_ERRORS, NotErased, flash_board
    from pitlink.link.flashing.micropython_install import check_image
    from pitlink.log_format import printed_log

    context.with_resource(printed_log(verbose))
    if file.is_dir():
        fail(f"{file} is a folder. A board is flashed from its own file: give that one")
    board = one_board(file, "flash")
    if reason := board.nothing_to_flash:
        fail(f"{reason}. Use `pitlink run`")
    try:
        if image:
            check_image(board.mcu, image)
        with closing(_TerminalReport(erase)) as report:
            flash_board(board, port or _choose_port(board), report, image, reinstall)
    except NotErased as error:
        fail(f"{error}. To erase the board and install MicroPython, add --erase")
    except FLASH_ERRORS as error:
        fail(str(error))


class _TerminalReport:
    def __init__(self, may_erase: bool) -> None:
        from rich.progress import Progress

        self._may_erase = may_erase
        self._bar = Progress(transient=True)
        self._task = self._bar.add_task("Copying", total=None)

    def say(self, text: str) -> None:
        self.close()
        echo(text)

    def progress(self, done: int, total: int) -> None:
        self._bar.start()
        self._bar.update(self._task, completed=done, total=total)

    def agrees(self, question: str) -> bool:
        return self._may_erase or _agreed(question)

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


def _agreed(question: str) -> bool:
    try:
        return typer.confirm(question)
    except typer.Abort:  # Nobody is there to ask.
        typer.echo()
        return False


def _choose_port(board: "Board") -> str:
    from pitlink.guided.flashing import likely_ports
    from pitlink.link.serial import known

    scan = known.scan()
    own = [port for port, name in scan.known.items() if name == board.name]
    if len(own) == 1:
        return own[0]
    if not (choices := likely_ports(scan)):
        fail("no board is plugged in. Use a cable that carries data, or give a port with --port")
    if len(choices) == 1:
        [(port, label)] = choices.items()
        if _agreed(f"Flash {label} as `{board.name}`?"):
            return port
    fail(f"say with --port which board to flash. Likely: {', '.join(choices.values())}")


def forget(
    board: Annotated[
        str | None, typer.Argument(help="A known board's name or port. Leave it out for the list.")
    ] = None,
) -> None:
    """Forget a known board, so that pitlink no longer opens its port unasked."""
    from pitlink.link.serial import known

    try:
        boards = known.boards() if board is None else known.forget(board)
    except known.StoreError as error:
        fail(str(error))
    for identity, name in boards.items():
        echo(f"{'Known' if board is None else 'Forgot'}: `{name}`, USB {identity}")
    if board is None:
        typer.echo("Forget one with `pitlink forget NAME`." if boards else "No board is known.")
    elif not boards:
        fail(f"No known board has the name or the port {board}. `pitlink forget` lists them")
