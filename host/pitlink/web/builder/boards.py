"""Starts a board file, changes a board's name or chip, and chooses its real or virtual board."""

import asyncio
from pathlib import Path

from pydantic import BaseModel

from pitlink.config.editing.changes import Change, SetKey
from pitlink.config.editing.references import board_renamed, changes_by
from pitlink.config.editing.starters import starters, summary, with_heading
from pitlink.config.load import NAME, NAME_RULE
from pitlink.config.model import NO_CHIP
from pitlink.config.source import Source
from pitlink.contract.notices import unknown
from pitlink.link.joysticks import SdlError
from pitlink.link.joysticks.discovery import heading_for, plugged_in
from pitlink.parts.pins import JOYSTICK
from pitlink.platforms.blinka import ADAPTERS, BLINKA
from pitlink.platforms.esp32 import MCUS, Mcu
from pitlink.web.calls import Json, Nothing, call
from pitlink.web.context import PageContext
from pitlink.web.edits import Edits


def _proposed_file(context: PageContext) -> Path | None:
    """A file that was named on the command line, and is yet to be made."""
    return next((it for it in context.new_paths if not it.exists()), None)


def _folder(context: PageContext) -> Path:
    beside = next(iter([*context.new_paths, *context.paths]), Path())
    return beside if beside.is_dir() else beside.parent


def _about(mcu: Mcu) -> str:
    levers = len(mcu.adc & (mcu.safe | mcu.input_only.difference(mcu.doubtful)))
    return f"{len(mcu.safe)} safe pins, up to {levers} levers, {mcu.counters} counters for knobs"


@call("/build/starts")
async def _starts(context: PageContext, request: Nothing) -> Json:
    chips = [{"chip": name, "title": it.title, "about": _about(it)} for name, it in MCUS.items()]
    adapters = " or ".join(it.title for it in ADAPTERS)
    proposed = _proposed_file(context)
    return {
        "chips": [
            *chips,
            {"chip": BLINKA, "title": "Blinka", "about": f"The pins of a {adapters}"},
            {"chip": JOYSTICK, "title": "Joystick", "about": "A USB yoke, quadrant or button box"},
            {"chip": NO_CHIP, "title": "No board", "about": "Instruments on a monitor or a tablet"},
        ],
        "starters": {name: summary(text) for name, text in starters().items() if name != JOYSTICK},
        "folder": str(_folder(context).absolute()),
        "file": proposed and str(proposed),
        "name": proposed.stem if proposed else "panel",
    }


@call("/build/joysticks")
async def _joysticks(context: PageContext, request: Nothing) -> Json:
    try:
        devices = await asyncio.to_thread(plugged_in)
    except SdlError as error:
        raise ValueError(str(error)) from error
    return {"joysticks": [heading_for(it, devices) for it in devices]}


class _Heading(BaseModel):
    name: str
    chip: str
    device: str | None = None
    device_id: str | None = None

    def keys(self) -> dict[str, str | None]:
        return {key: getattr(self, key) for key in _Heading.model_fields}


class _NewBoard(_Heading):
    starter: str = "blank"


@call("/build/new")
async def _new(context: PageContext, request: _NewBoard) -> Json:
    if not NAME.fullmatch(request.name):
        raise ValueError(NAME_RULE.capitalize())
    if (text := starters().get(request.starter)) is None:
        raise ValueError(unknown("board", request.starter, list(starters())))
    text = with_heading(text, request.keys())
    path = _proposed_file(context) or _folder(context) / f"{request.name}.toml"
    return await context.service(Edits).create(path, text, f"start {path.name}")


class _Settings(_Heading):
    board: str
    version: str


async def other_sources(context: PageContext, path: Path) -> dict[Path, Source]:
    others = (it.path for it in context.headings() if it.path != path)
    return {it: await asyncio.to_thread(Source, it) for it in others}


@call("/build/settings")
async def _settings(context: PageContext, request: _Settings) -> Json:
    edits, path = context.service(Edits), context.path_of(request.board)
    source, _ = await edits.read(path)
    rewrite = board_renamed(request.board, request.name)
    changes: dict[Path, list[Change]] = {
        its_path: [*changes_by(rewrite, it.files[-1].table)]
        for its_path, it in ({path: source} | await other_sources(context, path)).items()
    }
    for key, value in request.keys().items():
        if source.table.get("board", {}).get(key) != value:
            changes[path].append(SetKey(key=("board", key), value=value))
    return await edits.apply_all(changes, f"change {request.board}", {path: request.version})


class _Virtual(BaseModel):
    board: str
    virtual: bool


@call("/build/virtual")
async def _virtual(context: PageContext, request: _Virtual) -> Json:
    context.path_of(request.board)
    context.virtual.choose(request.board, virtual=request.virtual)
    return {}
