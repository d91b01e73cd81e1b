"""Lists what each board file holds, in the order in which it is written."""

import asyncio
from pathlib import Path
from typing import Any

from pitlink.config.editing.toml_values import value_at
from pitlink.config.faults import ConfigError
from pitlink.config.fields import PANEL
from pitlink.config.load import BoardReader
from pitlink.config.source import Source
from pitlink.guided.calibration import can_calibrate
from pitlink.guided.part_pins import wires_of
from pitlink.parts.gauge import Gauge
from pitlink.parts.screens import is_only_on_page
from pitlink.parts.stepper import Stepper
from pitlink.sims import dialects
from pitlink.web.builder.forms import CONTROLS
from pitlink.web.calls import Json, Nothing, call
from pitlink.web.context import PageContext
from pitlink.web.edits import Edits

_KINDS = ("chip", "module", "keypad", *CONTROLS)

PartKey = tuple[str, str]


def made_by(source: Source, part: PartKey) -> list[PartKey]:
    """The controls, chips and variables that a module or a keypad stands for."""
    entries = source.expansion.entries.values()
    return [(it.kind, it.name) for it in entries if it.root == part and it.aircraft is None]


def written_parts(source: Source) -> dict[PartKey, Path]:
    """Each part that has a table of its own, with the first file that has it."""
    parts: dict[PartKey, Path] = {}
    for file in source.files:
        keys = [
            (kind, name)
            for kind in _KINDS
            if isinstance(file.table.get(kind), dict)
            for name in file.table[kind]
            if isinstance(value_at(source.written, (kind, name)), dict)
        ]
        for key in sorted(keys, key=file.lines.__getitem__):
            if (entry := source.expansion.entries.get(key)) is None or entry.root == key:
                parts.setdefault(key, file.path)
    return parts


def _described(reader: BoardReader, kind: str, name: str) -> Json:
    hardware = reader.hardware
    control, chip = hardware.controls.get(name), hardware.chips.get(name)
    wires = [wires_of(it) for it in (control, chip) if it]
    if control and not chip and hasattr(control, "chip"):
        wires.append(f"on {control.chip or 'the page'}")
    table = reader.tables.get((kind, name), {})
    titles = {name: it.title for name, it in dialects().items()} | {PANEL: "the panel"}
    goes_round = isinstance(control, Stepper) and (control.wrap or control.per_turn)
    return {
        "kind": kind,
        "name": name,
        "chip": chip and chip.kind,
        "wires": ", ".join(filter(None, wires)),
        "is_control": bool(control),
        "sims": [title for key, title in titles.items() if table.get(key, []) != []],
        "is_on_page": is_only_on_page(control),
        "calibrates": bool(control and can_calibrate(control)),
        "has_dial": isinstance(control, Gauge) and not goes_round,
        "needs_zero": isinstance(control, Stepper) and not control.can_home,
    }


def _board(source: Source) -> Json:
    reader, own = BoardReader(source, dialects()), source.files[-1].path
    parts = [
        _described(reader, *key)
        | {"table": value_at(source.written, key)}
        | {"included_from": None if path == own else path.name}
        | {"parts": [_described(reader, *it) for it in made_by(source, key) if it[0] in _KINDS]}
        for key, path in written_parts(source).items()
    ]
    chips = reader.hardware.chips.items()
    declared = {name: it.kind for name, it in chips if ("chip", name) in reader.tables}
    joystick = reader.identity and reader.identity.model_dump(include={"device", "device_id"})
    return {"parts": parts, "chips": declared, "joystick": joystick}


class _Listings:
    """One edit makes each page ask several times, and a large board takes long to list."""

    def __init__(self, context: PageContext) -> None:
        self._edits = context.service(Edits)
        self._newest: dict[Path, Json] = {}
        self._lock = asyncio.Lock()

    async def of(self, path: Path) -> Json:
        async with self._lock:
            source, version = await self._edits.read(path)
            if self._newest.get(path, {}).get("version") != version:
                self._newest[path] = {"version": version} | await asyncio.to_thread(_board, source)
            return self._newest[path]


@call("/build/boards")
async def _boards(context: PageContext, request: Nothing) -> Json:
    """The files are shown as they are now, even if they are broken or wait to be applied."""
    found: list[dict[str, Any]] = []
    for name, mcu, path in await asyncio.to_thread(context.headings):
        found.append({"name": name, "mcu": mcu, "file": str(path), "path": str(path.absolute())})
        try:
            found[-1] |= await context.service(_Listings).of(path)
        except ConfigError as error:
            found[-1] |= {"fault": str(error)}
    return {"boards": found}
