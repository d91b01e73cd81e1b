"""Adds, changes, renames and removes the parts of a board, and offers pins for them."""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from pydantic import BaseModel, Field, JsonValue

from pitlink.config.editing.changes import Change, Move, Rename, SetKey
from pitlink.config.editing.references import changes_by, parts_renamed
from pitlink.config.editing.toml_edit import statements_of
from pitlink.config.editing.toml_values import value_at
from pitlink.config.hardware import fold
from pitlink.config.load import NAME, NAME_RULE, BoardReader
from pitlink.config.modules.expansion import can_be_on_page
from pitlink.config.source import Source, resolved
from pitlink.contract.notices import Severity
from pitlink.link.protocol.events import Hello
from pitlink.parts.base import Chip
from pitlink.parts.pins import JOYSTICK, PinRef
from pitlink.platforms.esp32 import MCUS
from pitlink.platforms.pin_choices import PinChoice, PinChooser
from pitlink.sims import dialects
from pitlink.web.builder.boards import other_sources
from pitlink.web.builder.forms import forms
from pitlink.web.builder.overview import PartKey, made_by, written_parts
from pitlink.web.calls import Json, call
from pitlink.web.context import PageContext
from pitlink.web.edits import Edits, describe


class _Board(BaseModel):
    board: str


class _Part(_Board):
    kind: str
    name: str
    version: str

    @property
    def key(self) -> PartKey:
        return self.kind, self.name


class _Draft(_Part):
    is_new: bool
    keys: dict[str, JsonValue]
    """Those that are to change. None removes one."""

    def changes(self) -> list[Change]:
        """People know an I2C address only in hexadecimal."""
        return [
            SetKey(key=(*self.key, key), toml=f"{value:#04x}")
            if key == "address" and isinstance(value, int)
            else SetKey(key=(*self.key, key), value=value)
            for key, value in self.keys.items()
        ]

    def made_in(self, source: Source) -> Source:
        path, text = source.files[-1].path, source.files[-1].text
        for change in self.changes():
            text = change.made_in(text, source)
        return Source(path, {resolved(path): text})


class _Save(_Draft):
    new_name: str
    check_only: bool = False


class _PinRequest(_Draft):
    placeholders: list[int] = Field(min_length=1, max_length=200)
    """The numbers that stand in `keys` for the pins in question."""


@call("/build/forms")
async def _forms(context: PageContext, request: _Board) -> Json:
    source, _ = await context.service(Edits).read(path := context.path_of(request.board))
    in_use = {table["type"] for table in source.written.get("module", {}).values()}
    is_joystick = fold(value_at(source.table, ("board", "chip"))) == JOYSTICK
    return {"forms": await asyncio.to_thread(forms, path.parent, in_use, is_joystick)}


def _require_free(source: Source, name: str) -> None:
    if not NAME.fullmatch(name):
        raise ValueError(NAME_RULE.capitalize())
    for table in (source.table, source.written):
        for kind in table.keys() - {"board", "aircraft", "include"}:
            if value_at(table, (kind, name)) is not None:
                raise ValueError(f"There is already a {kind} named `{name}`. Choose another name")


def _placement(source: Source, part: PartKey) -> Move:
    """People write chips before the controls that use them, and overrides last."""
    headers = {it.key for it in statements_of(source.files[-1].text) if it.is_header}
    later = (it for it in written_parts(source) if it[0] != "chip" and it in headers)
    return Move(move=part, before=next(later, None) if part[0] == "chip" else None)


def _written_for(source: Source, parts: Sequence[PartKey]) -> Iterator[PartKey]:
    """Those of a module's parts for which the board's own file has a table or an override."""
    own = source.files[-1].table
    places = [own, *own.get("aircraft", {}).values()]
    return (it for it in parts if any(value_at(place, it) is not None for place in places))


def _left_out(request: _Draft, source: Source) -> list[PartKey]:
    """The parts that a module no longer has. What the file says of them must go with them."""
    before = made_by(source, request.key)
    after = made_by(request.made_in(source), request.key) if before else []
    return [it for it in before if it not in after]


def _new_names(source: Source, part: PartKey, to: str) -> dict[PartKey, str]:
    """A module's parts are named after it, and so are renamed with it."""
    old = part[1]
    made = [it for it in made_by(source, part) if f"{it[1]}_".startswith(f"{old}_")]
    return {it: to + it[1].removeprefix(old) for it in (part, *made)}


@call("/build/save")
async def _save(context: PageContext, request: _Save) -> Json:
    edits, path = context.service(Edits), context.path_of(request.board)
    source, _ = await edits.read(path)
    # Saving the form would bring back a part that has only the keys which were changed in it.
    if not request.is_new and value_at(source.written, request.key) is None:
        raise ValueError(f"`{request.name}` was renamed or removed meanwhile in {path.name}")
    gone = await asyncio.to_thread(_left_out, request, source)
    own = [*request.changes(), *(SetKey(key=it) for it in _written_for(source, gone))]
    name, label = request.new_name, f"change {request.name}"
    if request.is_new or name != request.name:
        _require_free(source, name)
    if request.is_new:
        if all(value is None for value in request.keys.values()):
            if not can_be_on_page(request.kind):
                raise ValueError("Choose its pins first")
            own.append(SetKey(key=(*request.key, "chip"), value=[]))
        own.append(_placement(source, request.key))
        label = f"add {name}"
    if request.check_only:
        return describe(await edits.check(path, own, request.version))
    changes: dict[Path, list[Change]] = {path: []}
    if name != request.name:
        names = _new_names(source, request.key, name)
        for its_path, it in ({path: source} | await other_sources(context, path)).items():
            rewrite = parts_renamed(request.board, names, dialects(), in_own_file=it is source)
            changes[its_path] = [*changes_by(rewrite, it.files[-1].table)]
        tables = dict.fromkeys([request.key, *_written_for(source, [*names])])
        own += [Rename(rename=it, to=names[it]) for it in tables if it not in gone]
        label = f"rename {request.name} to {name}"
    changes[path] += own
    return await edits.apply_all(changes, label, {path: request.version})


@call("/build/remove")
async def _remove(context: PageContext, request: _Part) -> Json:
    edits, path = context.service(Edits), context.path_of(request.board)
    source, _ = await edits.read(path)
    tables = dict.fromkeys([*_written_for(source, made_by(source, request.key)), request.key])
    changes = [SetKey(key=it) for it in tables]
    return await edits.apply(path, changes, f"remove {request.name}", request.version)


class _Chooser(PinChooser):
    """It reads the file as it would be with the draft in it, whatever faults that has."""

    def __init__(self, path: Path, request: _PinRequest, hello: Hello | None) -> None:
        reader = BoardReader(request.made_in(Source(path)), dialects())
        if not reader.identity:
            reader.report.raise_errors()
        assert reader.identity
        self.mcu, self.chips = reader.identity.chip, reader.hardware.chips
        parts = [*self.chips.values(), *reader.hardware.controls.values()]
        found = (hello.psram_pins, hello.joystick_pins) if hello else ()
        super().__init__(self.mcu, parts, *found)
        if not all(self.has(PinRef(it)) for it in request.placeholders):
            errors = (it.text for it in reader.report.faults if it.severity is Severity.ERROR)
            reasons = [it for it in errors if f".{request.name}" in it and "GPIO9" not in it]
            raise ValueError("\n".join(["Mend this before you choose a pin:", *reasons]))


async def _chooser(context: PageContext, request: _PinRequest) -> _Chooser:
    is_known = request.board in context.status.boards()
    hello = context.hub.identity(request.board) if is_known else None
    return await asyncio.to_thread(_Chooser, context.path_of(request.board), request, hello)


def _drawn(choice: PinChoice, chip: Chip | None) -> Json:
    has_socket = chip and choice.pin.number < chip.pin_count
    return {
        "value": choice.pin.written,
        "label": str(choice.pin),
        "printed": chip.socket(choice.pin.number).lead.name if chip and has_socket else "",
        "users": choice.users,
        "severity": choice.severity,
        "reason": choice.reason,
    }


@call("/build/pins")
async def _pins(context: PageContext, request: _PinRequest) -> Json:
    chooser = await _chooser(context, request)
    choices = await asyncio.to_thread(list, chooser.choices(PinRef(request.placeholders[0])))
    titles = {JOYSTICK: "Joystick"} | {name: it.title for name, it in MCUS.items()}
    own = titles.get(chooser.mcu, "This computer")
    return {
        "packages": [
            {
                "title": f"{name} ({chooser.chips[name].kind.upper()})" if name else own,
                "is_board": not name,
                "pins": [_drawn(it, chooser.chips.get(name or "")) for it in pins],
            }
            for name, pins in groupby(choices, key=lambda it: it.pin.chip)
        ]
    }


@call("/build/suggest")
async def _suggest(context: PageContext, request: _PinRequest) -> Json:
    chooser = await _chooser(context, request)
    best = (chooser.take_best(PinRef(it)) for it in request.placeholders)
    return {"pins": [it and it.written for it in await asyncio.to_thread(list, best)]}
