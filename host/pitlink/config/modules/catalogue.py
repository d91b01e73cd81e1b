"""The modules that a board file can use, described for a list or a form."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from pitlink.config.faults import ConfigError
from pitlink.config.modules.definition import (
    STATE,
    Module,
    Parameter,
    is_module,
    library_names,
    module_path,
)
from pitlink.config.modules.expansion import MAX_DEPTH, TOO_DEEP
from pitlink.config.toml_file import read_file
from pitlink.parts import kinds_of
from pitlink.parts.base import Control

_MOST_PARTS = 500


@dataclass(frozen=True)
class ModulePart:
    name: str
    """Its key in `[module.NAME]`. That of a module within the module has a dot: `speed.knob`."""
    kind: str
    """A control's kind, `chip` or `keypad`. It takes that kind's keys, as in `pins` or `invert`."""
    description: str
    settings: Mapping[str, Any]
    """The keys other than bindings that the module sets itself, such as `width`."""

    def needs(self) -> list[str]:
        """The keys that have to be given to fit this part."""
        model = kinds_of(Control).get(self.kind)  # type: ignore[type-abstract]
        fields = model.model_fields.items() if model else ()
        keys = [key for key, it in fields if it.is_required() and key != "name"] or ["pins"]
        return [key for key in keys if key not in self.settings]


@dataclass(frozen=True)
class ModuleInfo:
    type: str
    """What follows `type = `."""
    description: str
    parameters: tuple[Parameter, ...]
    parts: tuple[ModulePart, ...]
    path: Path

    def control_names(self, name: str) -> list[str]:
        """What `[module.NAME]` calls its parts, unless one is given a `name` of its own."""
        return [f"{name}_{part.name.replace('.', '_')}" for part in self.parts]

    def as_json(self) -> dict[str, Any]:
        return {
            "type": self.type,
            "description": self.description,
            "parameters": [
                vars(it)
                | {
                    "choices": [
                        {"value": key, "description": it.choices[key]} for key in it.choices
                    ]
                }
                for it in self.parameters
            ],
            "parts": [vars(part) | {"needs": part.needs()} for part in self.parts],
        }


def _read(written: str, beside: Path) -> Module:
    return Module(read_file(module_path(written, beside)))


def _parts(module: Module, prefix: str, depth: int) -> Iterator[ModulePart]:
    parameters = module.parameters.values()
    usual = {it.name: it.default or next(iter(it.choices), None) for it in parameters}
    merged: dict[tuple[str, str], dict[str, Any]] = {}
    for table in sorted(module.tables(usual), key=lambda it: module.file.line(it.key)):
        if table.aircraft is None and table.kind not in STATE:
            merged.setdefault((table.kind, table.name), {}).update(table.written)
    inner = tuple(f"{name}_" for kind, name in merged if kind == "module")
    for (kind, name), keys in merged.items():
        if kind == "module":
            if depth >= MAX_DEPTH:
                raise ValueError(TOO_DEEP)
            used = _read(keys.get("type", ""), module.file.path)
            yield from _parts(used, f"{prefix}{name}.", depth + 1)
        elif not name.startswith(inner):
            model = kinds_of(Control).get(kind)  # type: ignore[type-abstract]
            own = model.model_fields if model else ("type", "keys", "pins", "chip")
            settings = {key: value for key, value in keys.items() if key in own}
            yield ModulePart(prefix + name, kind, str(keys.get("description", "")), settings)


def describe_module(written: str, folder: Path = Path()) -> ModuleInfo:
    """`written` is a `type`, as a board file in `folder` would give it. Raises ValueError
    if there is no such module, and ConfigError if its file is broken."""
    module = _read(written, folder / "board.toml")
    parts = tuple(islice(_parts(module, "", 1), _MOST_PARTS))
    parameters = tuple(module.parameters.values())
    return ModuleInfo(written, module.description, parameters, parts, module.file.path)


def list_modules(folder: Path | None = None) -> list[ModuleInfo]:
    """The library's modules, then the user's own in a board file's `folder` and in `modules`
    below it. A file that is broken is left out, since `check` tells of it once it is used."""
    found = [describe_module(name) for name in library_names()]
    if folder is None:
        return found
    for path in sorted([*folder.glob("[!.]*.toml"), *folder.glob("modules/[!.]*.toml")]):
        try:
            if os.path.isfile(path) and is_module(read_file(path).table):
                found.append(describe_module(path.relative_to(folder).as_posix(), folder))
        except (ConfigError, ValueError):
            continue
    return found
