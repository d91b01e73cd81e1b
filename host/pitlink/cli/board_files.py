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


def _only_joystick() -> dict[str, str]:
    from pitlink.cli.joysticks import plugged_in_or_exit
    from pitlink.link.joysticks.discovery import heading_for

    devices = plugged_in_or_exit()
    if len(names := {it.name for it in devices}) != 1:
        choices = " or ".join(f'--device "{it}"' for it in sorted(names))
        fail(f"say which joystick, with {choices}" if names else "plug the joystick in first")
    return heading_for(devices[0], devices)


def init(
    board: Annotated[
        str | None, typer.Argument(help="A shipped board, or `blank`. Leave it out for the list.")
    ] = None,
    file: Annotated[
        Path | None, typer.Argument(help="The new file. By default, NAME.toml.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The board's name. By default, FILE's.")] = None,
    chip: Annotated[str | None, typer.Option(help="Such as esp32 or esp32s3.")] = None,
    device: Annotated[
        str | None, typer.Option(help="A joystick's name. By default, the one that is plugged in.")
    ] = None,
) -> None:
    """Start a board file from a shipped board. It never overwrites a file."""
    import tomllib

    from pitlink.config.editing.starters import BLANK, starters, summary, with_heading
    from pitlink.config.hardware import fold
    from pitlink.config.load import MAX_NAME_BYTES
    from pitlink.config.model import NO_CHIP
    from pitlink.parts.pins import JOYSTICK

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
    own_chip = tomllib.loads(text)["board"].get("chip", NO_CHIP)
    given = {"chip": chip, "device": device}
    kind = {key: for_terminal(value) for key, value in given.items() if value is not None}
    if is_joystick := fold(chip or own_chip) == JOYSTICK:
        kind = {"chip": JOYSTICK} | kind if device else _only_joystick()
    for keys, remedy in ({"name": for_terminal(name)}, "\nGive another with --name"), (kind, ""):
        text = with_heading(text, keys)
        if wrong := _faults(file, with_heading(BLANK, keys)):
            fail(wrong + remedy)
    _create(file, text)
    echo(f"Wrote {file}, for a board named `{name}`.")
    if wrong := _faults(file, text):
        fail(f"{wrong}\nThis board was drawn for another chip. Move those pins in the new file")
    if is_blank:
        echo(f"To add its controls on a page: pitlink build {file}")
    if is_joystick:
        echo(f"Next, find each control by moving it: pitlink learn {file}")
    elif fold(chip or own_chip) == NO_CHIP:
        echo(f"Next: pitlink run {file}")
    else:
        echo(f"Next: pitlink flash {file} --port PORT")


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
        elif board.is_joystick:
            timing = f'it is the joystick "{board.device}", which was not looked for'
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
