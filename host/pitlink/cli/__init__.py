"""The `pitlink` command. Each subcommand is the function, or Typer app, of that name."""

import contextlib
import errno
import importlib
import io
import os
import sys
import time
from typing import TYPE_CHECKING

from pitlink import sims

# Typer is imported only once `main` is ready for a Ctrl-C.
if TYPE_CHECKING:
    import typer

INTERRUPTED = 130
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)

# The module of each command, in the order of `--help`.
_MODULES = {
    "demo": "demo",
    "build": "build",
    "init": "board_files",
    "modules": "modules",
    "joysticks": "joysticks",
    "check": "board_files",
    "flash": "boards",
    "run": "run",
    "learn": "guided",
    "calibrate": "guided",
    "test": "guided",
    "virtual": "virtual",
    "doctor": "doctor",
    "forget": "boards",
    "schema": "board_files",
}


def _command_modules() -> dict[str, str]:
    return {name: f"{__name__}.{module}" for name, module in _MODULES.items()} | sims.commands()


def build_app(names: list[str]) -> "typer.Typer":
    import typer

    def show_version(asked: bool) -> None:
        if asked:
            from importlib.metadata import version

            typer.echo(f"pitlink {version('pitlink')}")
            raise typer.Exit

    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def pitlink(
        version: bool = typer.Option(False, "--version", callback=show_version, is_eager=True),
    ) -> None:
        """Connect ESP32 cockpit panels and joysticks to flight simulators."""

    modules = _command_modules()
    for name in names:
        command = getattr(importlib.import_module(modules[name]), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _was_interrupted(error: BaseException | None) -> bool:
    """An import can wrap a Ctrl-C in another error, as it does while it makes a class."""
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _was_interrupted(error.__context__)
    )


def _exit_with_file_error(error: OSError) -> None:
    what = f"use {error.filename}" if error.filename else "write its output"
    with contextlib.suppress(OSError):
        print(f"pitlink cannot {what}: {error.strerror}", file=sys.stderr, flush=True)
    # Python would try once more to write what is left of the output, and complain again.
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    sys.exit(1)


def main() -> None:
    # These are the same clock, except on Windows before Python 3.13. There `monotonic` moves in
    # steps of 16 ms, so a reading from just before a write could pass for one from after it.
    time.monotonic = time.perf_counter
    # A program that is started with no console, as by pythonw.exe, has no standard streams.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    try:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        # Importing only the command that was asked for keeps every command quick to start.
        names = list(_command_modules())
        asked = [name for name in sys.argv[1:2] if name in names]
        build_app([] if sys.argv[1:] == ["--version"] else asked or names)(prog_name="pitlink")
    except (Exception, KeyboardInterrupt) as error:
        if _was_interrupted(error):
            sys.exit(INTERRUPTED)
        if isinstance(error, OSError) and (error.filename or error.errno in _DISK_ERRORS):
            _exit_with_file_error(error)
        raise
