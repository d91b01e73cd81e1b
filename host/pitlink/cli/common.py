"""What the commands share: their options, and how they fail."""

import contextlib
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from pitlink.contract.notices import for_terminal
from pitlink.sims import dialects, parse_address

if TYPE_CHECKING:
    from pitlink.config.model import Board


Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Board files, or folders of them.")
]
Ports = Annotated[
    list[str] | None,
    typer.Option("--port", help="A serial port or pyserial URL to open, besides known boards'."),
]
WEB_PORT = "8737"
Web = Annotated[
    str,
    typer.Option(metavar="PORT|off", envvar="PITLINK_WEB", help="Where the live page is served."),
]
Lan = Annotated[
    str | None,
    typer.Option(
        metavar="auto|ADDRESS", help="Let a tablet on the home network open the page, with its key."
    ),
]


def echo(text: str, err: bool = False) -> None:
    """Print text that may have come from a file, a board or a sim."""
    typer.echo(for_terminal(text), err=err)


def fail(text: str) -> NoReturn:
    echo(text, err=True)
    raise typer.Exit(1)


def load_or_exit(paths: Iterable[Path], *, may_be_broken: bool = False) -> "list[Board]":
    """Print every fault and caution, and exit if there is a fault. Files that may be broken give
    no boards instead, and their faults are left for the bridge to tell."""
    from pitlink.config.board_set import load_boards
    from pitlink.config.faults import ConfigError

    try:
        boards = load_boards(paths, dialects())
    except ConfigError as error:
        if may_be_broken:
            return []
        fail(str(error))
    # A log on a full disk is no reason not to fly.
    with contextlib.suppress(OSError):
        for caution in (caution for board in boards for caution in board.cautions):
            echo(str(caution), err=True)
    return boards


def verbose_option(text: str) -> Any:
    return typer.Option("--verbose", "-v", count=True, show_default=False, help=text)


def sim_option(name: str) -> Any:
    """A sim's `--NAME HOST:PORT`."""
    dialect = dialects()[name]
    text = f"{dialect.title}'s {dialect.listener}."
    return typer.Option(f"--{name}", metavar="HOST:PORT", help=text)


def with_sim_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every sim's option, in place of the `**` parameter that receives them."""
    *fixed, _ = inspect.signature(command).parameters.values()
    options = [
        inspect.Parameter(
            dialect.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, sim_option(dialect.name)],
        )
        for dialect in sorted(dialects().values(), key=lambda dialect: dialect.title)
    ]
    command.__signature__ = inspect.Signature([*fixed, *options])  # type: ignore[attr-defined]
    return command


def sim_addresses(**written: str | None) -> dict[str, tuple[str, int]]:
    """The sims that were named or, with none named, each of those offered, on this PC."""
    named = {name: text for name, text in written.items() if text is not None}
    chosen = named or dict.fromkeys(written, "")
    try:
        return {name: parse_address(name, text, f"--{name}") for name, text in chosen.items()}
    except ValueError as fault:
        fail(str(fault))
