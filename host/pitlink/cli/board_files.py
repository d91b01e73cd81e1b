"""`pitlink init`, `check` and `schema`: the commands that need only board files."""

import json
import re
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from pitlink.cli.common import Files, echo, fail, load_or_exit
from pitlink.contract.notices import counted, for_terminal, unknown
from pitlink.home import write_atomically
from pitlink.sims import dialects


def _faults(file: Path, text: str) -> str:
    from pitlink.config.board_set import load_boards
    from pitlink.config.faults import ConfigError

    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.toml")
        draft.write_text(text, encoding="utf-8")
        try:
            load_boards([draft], dialects())
        except ConfigError as error:
            return str(error).replace(str(draft), str(file))
    return ""


def _create(file: Path, text: str) -> None:
    try:
        file.touch(exist_ok=False)
        try:
            write_atomically(file, text, durable=True)
        except OSError:
            file.unlink()
            raise
    except FileExistsError:
        fail(f"{file} exists already, and is left as it is. Give another FILE")
    except OSError as error:
        fail(f"cannot write {file}: {error.strerror}")


def init(
    board: Annotated[
        str | None, typer.Argument(help="A shipped board, or `blank`. Leave it out for the list.")
    ] = None,
    file: Annotated[
        Path | None, typer.Argument(help="The new file. By default, NAME.toml.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The board's name. By default, FILE's.")] = None,
    chip: Annotated[str | None, typer.Option(help="Such as esp32 or esp32s3.")] = None,
) -> None:
    """Start a board file from a shipped board. It never overwrites a file."""
    import tomllib

    from pitlink.config.editing.starters import BLANK, starters, summary
    from pitlink.config.editing.toml_edit import with_key
    from pitlink.config.load import MAX_NAME_BYTES
    from pitlink.config.model import NO_CHIP

    templates = starters()
    if board is None:
        for each in templates:
            typer.echo(f"{each:<16}{summary(templates[each])}")
        typer.echo("\nStart from one with `pitlink init BOARD [FILE]`.")
        return
    if (text := templates.get(board.removesuffix(".toml"))) is None:
        fail(unknown("board", board, list(templates)))
    is_blank = text is BLANK
    if name is None:
        stem = file.stem if file else "panel" if is_blank else board.removesuffix(".toml")
        name = re.sub(r"[^\w-]+", "-", stem)[:MAX_NAME_BYTES]
    file = file or Path(f"{name}.toml")
    for key, value, remedy in ("name", name, "\nGive another with --name"), ("chip", chip, ""):
        if value is not None:
            setting = ("board", key), for_terminal(value)
            text = with_key(text, *setting)
            if wrong := _faults(file, with_key(BLANK, *setting)):
                fail(wrong + remedy)
    _create(file, text)
    echo(f"Wrote {file}, for a board named `{name}`.")
    if wrong := _faults(file, text):
        fail(f"{wrong}\nThis board was drawn for another chip. Move those pins in the new file")
    if is_blank:
        echo(f"To add its controls on a page: pitlink build {file}")
    has_chip = tomllib.loads(text)["board"].get("chip", NO_CHIP) != NO_CHIP
    echo(f"Next: pitlink flash {file} --port PORT" if has_chip else f"Next: pitlink run {file}")


def check(files: Files) -> None:
    """Find every fault in board files, without touching a board or a sim."""
    from pitlink.config.sync_policy import left_by_a_sync, rivals
    from pitlink.parts.timing import estimate
    from pitlink.platforms.blinka import BLINKA, describe_adapter
    from pitlink.platforms.esp32 import MCUS

    boards = load_or_exit(files)
    for board in boards:
        if board.mcu in MCUS:
            timing = str(estimate(board.layout, MCUS[board.mcu].counters))
        elif board.mcu == BLINKA:
            timing = describe_adapter(board.layout)
        else:
            timing = "it is only on the page, and needs no board"
        controls = counted(len(board.controls), "control")
        summary = f"{board.path}: ok: `{board.name}` has {controls}; {timing}"
        echo(summary)
        for (control, reason), sims in left_by_a_sync(board).items():
            titles = [dialects()[sim].title for sim in sims]
            where = " and ".join(filter(None, [", ".join(titles[:-1]), titles[-1]]))
            echo(f"  A sync leaves `{control}` alone in {where}: {reason}")
    for target, names in rivals(boards).items():
        text = f"{' and '.join(names)} give their positions to the same thing, {target}"
        winner = f"The one that moved last wins, and a sync follows {names[-1]}"
        echo(f"{text}. {winner}")


def schema() -> None:
    """Print the JSON Schema of board files, with which editors complete and check them."""
    from pitlink.config.schema import board_schema

    typer.echo(json.dumps(board_schema(dialects()), indent=1))
