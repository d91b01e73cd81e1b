"""Turns each `[module.NAME]` and `[keypad.NAME]` into the tables that it stands for.

A key that is written nearer to the board's own file replaces one that is written deeper in, as
with includes. A binding that is replaced takes the deeper overrides for single aircraft with it,
so that a control which the user has wired anew does what they wrote in every aircraft.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pitlink.config.faults import ConfigError, Fault
from pitlink.config.modules.definition import STATE, Module, Table, module_path
from pitlink.config.modules.entries import Entry, ModulePattern, Origin, Setting, values_of
from pitlink.config.modules.keypad import Keypad
from pitlink.config.modules.substitution import Substitution, SubstitutionError
from pitlink.config.toml_file import File
from pitlink.contract.notices import unknown
from pitlink.parts import kinds_of
from pitlink.parts.base import Control, Key
from pitlink.parts.force import Force
from pitlink.parts.selector import Selector

MAX_DEPTH = 8
TOO_DEEP = f"modules can be inside each other at most {MAX_DEPTH} deep"
MAX_TABLES = 4000
"""What all the modules and keypads of a board may make, counting each use of a module too."""
MAX_CHARACTERS = 4_000_000
MAX_FAULTS = 200

_WIRES = {"pin", "pins", "chip"}
_COUNTED_BY = {"pin", "pins", "centre_off", "open_position", "code", "positions", "levels"}
"""The keys that decide how many positions a selector has."""
_BECOMES = {"lens": "color"}
"""What a key is called in a part of another kind."""


def short_form(kind: str, value: object) -> str:
    """The key that a part's value stands for when it is no table, as in `swap = 4`."""
    model = kinds_of(Control).get(kind)  # type: ignore[type-abstract]
    if model is None:
        return "pins" if isinstance(value, list) or kind == "chip" else "chip"
    return next((key for key in ("chip", "pins") if key in model.model_fields), "pin")


def can_be_on_page(kind: str) -> bool:
    """Whether this kind of control can do without wires."""
    model = kinds_of(Control).get(kind)  # type: ignore[type-abstract]
    chip = model.model_fields.get("chip") if model else None
    return bool(chip and not chip.is_required())


@dataclass
class _Use:
    """One `[module.NAME]`, while it is expanded."""

    name: str
    given: dict[str, Setting]
    origin: Origin
    root: Key
    outer: tuple[Module, ...] = ()
    names: dict[str, str] = field(default_factory=dict)
    """What the board calls each table that the module has."""
    unfitted: set[str] = field(default_factory=set)
    """The parts that were given no pins, and so are left out."""
    inner: list[str] = field(default_factory=list)
    """The names of the modules that it uses itself."""


class Expansion:
    def __init__(
        self,
        table: dict[str, Any],
        origin_of: Callable[[Key], Origin],
        read: Callable[[Path], File],
    ) -> None:
        """`read` raises ValueError for a file that cannot be had. Raises ConfigError."""
        self.table = {key: value for key, value in table.items() if key not in ("module", "keypad")}
        """The board's table, with the controls of its modules and keypads written out."""
        self.entries: dict[Key, Entry] = {}
        """What modules and keypads bring, without the board's own changes to it."""
        self.overrides: list[Entry] = []
        """Their bindings for single aircraft. A later one wins, and the board's own win last."""
        self._written, self._origin_of, self._read = table, origin_of, read
        self._faults: list[Fault] = []
        self._modules: dict[File, Module] = {}
        self._overrides_of: dict[str, list[Entry]] = defaultdict(list)
        self._owners: dict[str, Entry] = {}
        self._ranks: dict[str | None, int] = {}
        self._tables_left, self._characters_left = MAX_TABLES, MAX_CHARACTERS
        self._root: Key = ()
        if not table.keys() & {"module", "keypad"}:
            return
        self._wired = {
            name
            for kind, named in table.items()
            if isinstance(named, dict) and kind not in ("module", "aircraft")
            for name, keys in named.items()
            if isinstance(keys, dict) and keys.keys() & _WIRES
        }
        for name, given in self._own_tables(("module",)):
            self._root = ("module", name)
            self._expand(_Use(name, given, origin_of(self._root), self._root))
        self._expand_keypads()
        if self._faults:
            raise ConfigError(self._faults)
        self._write_out()

    def _fault(self, origin: Origin, text: str) -> None:
        path, line, note, _ = origin.place()
        self._faults.append(Fault(path, line, f"[{'.'.join(map(str, self._root))}] {text}{note}"))
        if len(self._faults) >= MAX_FAULTS:
            raise ConfigError(self._faults)

    def _spend(self, characters: int, tables: int = 0) -> None:
        self._characters_left -= characters
        self._tables_left -= tables
        if self._characters_left < 0 or self._tables_left < 0:
            limit = f"{MAX_TABLES:,} tables, with {MAX_CHARACTERS:,} characters in them"
            text = f"the modules and keypads of a board can make at most {limit}. Split the board"
            self._fault(self._origin_of(self._root), text)
            raise ConfigError(self._faults)

    def _own_tables(self, key: Key) -> Iterable[tuple[str, dict[str, Setting]]]:
        """The board's own tables under a key, with their keys."""
        named: Any = self._written
        for part in key:
            named = named.get(part, {}) if isinstance(named, dict) else {}
        for name, table in named.items() if isinstance(named, dict) else [("", named)]:
            if isinstance(table, dict):
                origins = {it: self._origin_of((*key, name, it)) for it in table}
                yield name, {it: Setting(value, origins[it]) for it, value in table.items()}
            else:
                self._root, example = key, ".".join(map(str, key))
                text = f"each needs a table with a name, as in [{example}.NAME]"
                self._fault(self._origin_of((*key, name)), text)

    def _module(self, use: _Use) -> Module | None:
        if (written := use.given.get("type")) is None:
            text = '`type` is missing. Add one, as in type = "com-radio": see `pitlink modules`'
            self._fault(use.origin, text)
            return None
        try:
            file = self._read(module_path(written.value, written.origin.file.path))
            if file not in self._modules:
                self._modules[file] = Module(file)
            if self._modules[file] in use.outer:
                raise ValueError(f"{file.path.name} uses itself, which would never end")
            if len(use.outer) >= MAX_DEPTH:
                raise ValueError(TOO_DEEP)
        except ValueError as error:
            self._fault(written.origin, str(error))
            return None
        return self._modules[file]

    def _parameters(self, module: Module, use: _Use) -> dict[str, Setting] | None:
        values: dict[str, Setting] = {}
        before = len(self._faults)
        for name, parameter in module.parameters.items():
            default = Origin(module.file, ("parameter", name, "default"), use.origin)
            value, origin = use.given.get(name) or (parameter.default, default)
            if value is None:
                listed = ", ".join(map(str, parameter.choices))
                hint = f"Add one of: {listed}" if listed else f"Add it. {parameter.description}"
                self._fault(use.origin, f"`{name}` is missing. {hint}".strip())
            elif objection := parameter.objection(value):
                self._fault(origin, objection)
            else:
                values[name] = Setting(parameter.normal(value), origin)
                for key, constant in module.constants(name, value).items():
                    here = Origin(module.file, ("choice", name, str(value), key), use.origin)
                    values.setdefault(key, Setting(constant, here))
        return values if len(self._faults) == before else None

    def _expand(self, use: _Use) -> None:
        self._spend(0, tables=1)
        if not (module := self._module(use)):
            return
        if (parameters := self._parameters(module, use)) is None:
            return
        tables = module.tables({name: parameters[name].value for name in module.parameters})
        self._spend(len(tables))
        use.inner = list(dict.fromkeys(it.name for it in tables if it.kind == "module"))
        own = [it for it in tables if it.aircraft is None and not self._is_inner(use, it.name)]
        parts = {it.name: it.kind for it in own if it.kind not in STATE}
        known = ["type", *module.parameters, *parts]
        for stray in [key for key in use.given if key not in known]:
            self._fault(use.given[stray].origin, unknown("part or parameter", stray, known))
        given = {name: self._given(use, kind, name) for name, kind in parts.items()}
        self._name_parts(use, own, given)
        for name in (it for it, kind in parts.items() if kind == "selector"):
            if (key := f"{name}_positions") in module.file.text and name not in use.unfitted:
                if (count := self._positions(use, name, own, given[name])) is None:
                    return
                parameters.setdefault(key, count)
            parameters.setdefault(key, Setting(0, use.origin))
        fill = Substitution(parameters, self._spend, lambda *name: self._rename(use, *name))
        made = len(self._owners)
        try:
            for name in use.inner:
                self._expand_inner(module, use, name, tables, fill, given[name])
            self._add_tables(module, use, [it for it in tables if it.kind != "module"], fill)
        except SubstitutionError as error:
            self._fault(error.origin, str(error))
            return
        for name, settings in given.items():
            if name in use.given and (entry := self._owners.get(use.names.get(name, ""))):
                self._give(entry, settings, use.given[name].origin)
        fitted = (it for it in list(self._owners.values())[made:] if it.kind not in STATE)
        if parts and not (use.outer or self._faults or any(fitted)):
            text = f"give pins to the parts that you have built, out of: {', '.join(parts)}"
            self._fault(use.origin, text)

    def _positions(
        self, use: _Use, name: str, own: list[Table], given: Mapping[str, Setting]
    ) -> Setting | None:
        """How many positions a selector has, as it is wired. None after a fault."""
        origin = use.given[name].origin if name in use.given else use.origin
        if "kind" in given and given["kind"].value != "selector":
            text = f"`{name}` has to be a selector, since the module counts its positions"
            self._fault(given["kind"].origin, text)
            return None
        layers = [
            *(table.written for table in own if table.name == name),
            values_of(given),
            values_of(dict(self._own_tables(("selector",))).get(use.names[name], {})),
        ]
        keys = {key: it for layer in layers for key, it in layer.items() if key in _COUNTED_BY}
        try:
            fitted = {key: it for key, it in keys.items() if it != []}
            return Setting(Selector.model_validate({"name": name} | fitted).position_count, origin)
        except ValidationError as invalid:
            problem = invalid.errors()[0]["msg"].removeprefix("Value error, ")
            self._fault(origin, f"the positions of `{name}` cannot be counted: {problem}")
            return None

    def _is_inner(self, use: _Use, name: str) -> bool:
        """Whether a name is that of a part in one of the modules that this one uses."""
        return name not in use.inner and any(name.startswith(f"{it}_") for it in use.inner)

    def _given(self, use: _Use, kind: str, name: str) -> dict[str, Setting]:
        setting = use.given.get(name)
        if setting is None or setting.value == []:
            return {}
        if isinstance(setting.value, dict):
            return setting.settings()
        if kind == "module":
            self._fault(setting.origin, f"`{name}` has parts. Give each, as in {name}.PART = 4")
            return {}
        if kind == Force.kind:
            text = f"`{name}` is a force, which has no pin. To leave it out, write {name} = []"
            self._fault(setting.origin, text)
            return {}
        return {short_form(kind, setting.value): setting}

    def _name_parts(
        self, use: _Use, own: list[Table], given: Mapping[str, dict[str, Setting]]
    ) -> None:
        wired = {it.name for it in own if it.kind in (*STATE, "chip") or it.written.keys() & _WIRES}
        parts = [it for it in own if it.kind not in STATE]
        is_named = (use.given[it.name].value != [] for it in parts if it.name in use.given)
        # Instruments need no wires, so a module of nothing else is whole unless some are chosen.
        if all(can_be_on_page(it.kind) for it in parts) and not any(is_named):
            wired |= {it.name for it in parts}
        wired |= {it.name for it in parts if it.kind == Force.kind}  # These have no pins to give.
        for name in {table.name: None for table in own if table.kind != "module"}:
            chosen = given.get(name, {}).pop("name", None)
            use.names[name] = str(chosen.value) if chosen else f"{use.name}_{name}"
            is_refused = name in use.given and use.given[name].value == []
            is_wired = name in wired or use.names[name] in self._wired
            if is_refused or not (is_wired or name in use.given):
                use.unfitted.add(name)
        for table in own:
            if table.written.keys() & _WIRES:
                self._wired.add(use.names.get(table.name, ""))

    def _rename(self, use: _Use, family: str, name: str) -> str:
        if name not in use.names:
            return (
                f"{family}.{use.name}_{name}" if self._is_inner(use, name) else f"{family}.{name}"
            )
        if family == "panel" and name in use.unfitted:
            # A switch that is not fitted is always off, as is a variable that nothing sets.
            stand_in = Entry("var", use.names[name], use.origin, use.root)
            if stand_in.name not in self._owners:
                self._add(stand_in)
            family = "var"
        return f"{family}.{use.names[name]}"

    def _settings(
        self, module: Module, use: _Use, table: Table, fill: Substitution
    ) -> dict[str, Setting]:
        written = Setting(table.written, Origin(module.file, table.key, use.origin)).settings()
        written.pop("description", None)
        return {
            key: fill(setting, for_keypad=table.kind == "keypad")
            for key, setting in written.items()
        }

    def _expand_inner(
        self,
        module: Module,
        use: _Use,
        name: str,
        tables: list[Table],
        fill: Substitution,
        given: dict[str, Setting],
    ) -> None:
        own = [table for table in tables if (table.kind, table.name) == ("module", name)]
        settings: dict[str, Setting] = {}
        for layer in (*(self._settings(module, use, table, fill) for table in own), given):
            for key, new in layer.items():
                old = settings.get(key)
                if old and isinstance(old.value, dict) and isinstance(new.value, dict):
                    new = Setting(old.value | new.value, new.origin)
                settings[key] = new
        if name in use.given and use.given[name].value == []:
            return
        for table in tables:
            if self._is_inner(use, table.name) and table.written.keys() & _WIRES:
                self._wired.add(f"{use.name}_{table.name}")
        origin = Origin(module.file, own[0].key, use.origin)
        inner = _Use(f"{use.name}_{name}", settings, origin, use.root, (*use.outer, module))
        self._expand(inner)
        use.names |= {f"{name}_{part}": final for part, final in inner.names.items()}
        use.unfitted |= {f"{name}_{part}" for part in inner.unfitted}

    def _add_tables(
        self, module: Module, use: _Use, tables: list[Table], fill: Substitution
    ) -> None:
        written = dict.fromkeys(it.aircraft for it in tables if it.aircraft is not None)
        patterns = {pattern: self._pattern(pattern) for pattern in written}
        mine: set[str] = set()
        for table in sorted(tables, key=lambda it: it.aircraft is not None):
            origin = Origin(module.file, table.key, use.origin)
            if table.name in use.unfitted:
                continue
            if table.name not in use.names:
                if table.name.partition("_")[0] not in use.given:
                    self._fault(origin, unknown("part", table.name, use.names))
                continue
            name, settings = use.names[table.name], self._settings(module, use, table, fill)
            entry = Entry(table.kind, name, origin, use.root, settings)
            is_known = table.name in mine or self._is_inner(use, table.name)
            if table.aircraft is not None:
                entry.aircraft = patterns[table.aircraft]
                self._overrides_of[name].append(entry)
            elif is_known and name in self._owners and self._owners[name].kind == table.kind:
                self._replace(self._owners[name], settings)
            else:
                mine.add(table.name)
                self._add(entry)

    def _pattern(self, written: str) -> ModulePattern:
        """Each one ranks above all that were made before it."""
        pattern = ModulePattern(written)
        self._ranks[pattern] = len(self._ranks)
        return pattern

    def _add(self, entry: Entry) -> None:
        self._spend(0, tables=1)
        if (other := self._owners.setdefault(entry.name, entry)) is not entry:
            owner = ".".join(map(str, other.root))
            text = f"[{owner}] already has a part called `{entry.name}`. Rename one"
            self._fault(entry.origin, text)

    def _replace(self, entry: Entry, settings: Mapping[str, Setting]) -> None:
        entry.settings |= settings
        self._drop_overrides(entry.name, settings)

    def _drop_overrides(self, name: str, keys: Iterable[str]) -> None:
        for key in keys:
            for override in self._overrides_of.get(name, ()):
                override.settings.pop(key, None)

    def _give(self, entry: Entry, settings: dict[str, Setting], origin: Origin) -> None:
        """Add what the user of a module says about one of its parts."""
        for each in (entry, *self._overrides_of[entry.name]):
            each.origin = origin
        controls = kinds_of(Control)  # type: ignore[type-abstract]
        if kind := settings.pop("kind", None):
            if str(kind.value) not in controls:
                self._fault(kind.origin, unknown("kind", str(kind.value), controls))
                return
            old = controls[entry.kind].model_fields if entry.kind in controls else {}
            new = controls[kind.value].model_fields
            for key in [it for it in entry.settings if it in old and it not in new]:
                setting = entry.settings.pop(key)
                if key in _BECOMES and _BECOMES[key] in new:
                    entry.settings[_BECOMES[key]] = setting
            for each in (entry, *self._overrides_of[entry.name]):
                each.kind = kind.value
        self._replace(entry, settings)

    def _expand_keypads(self) -> None:
        for name, settings in self._own_tables(("keypad",)):
            key: Key = ("keypad", name)
            self._root = key
            if name in self._owners and self._owners[name].kind == "keypad":
                self._replace(self._owners[name], settings)
            else:
                self._add(Entry("keypad", name, self._origin_of(key), key, settings))
        keypads = {name: it for name, it in self._owners.items() if it.kind == "keypad"}
        overrides = self.table.get("aircraft")
        for pattern, kinds in overrides.items() if isinstance(overrides, dict) else ():
            rank = self._pattern(pattern)
            for name, settings in self._own_tables(("aircraft", pattern, "keypad")):
                self._root = key = ("aircraft", pattern, "keypad", name)
                entry = Entry("keypad", name, self._origin_of(key), key, settings, rank)
                self._overrides_of[name].append(entry)
                if name not in keypads:
                    self._fault(entry.origin, unknown("keypad", name, keypads))
            if isinstance(kinds, dict):
                others = {kind: it for kind, it in kinds.items() if kind != "keypad"}
                self.table["aircraft"] = self.table["aircraft"] | {pattern: others}
        chips = {name: it.table for name, it in self._owners.items() if it.kind == "chip"}
        for name, settings in self._own_tables(("chip",)) if keypads else ():
            chips[name] = chips.get(name, {}) | {key: it.value for key, it in settings.items()}
        for name, keypad in keypads.items():
            self._root = keypad.root
            del self._owners[name]
            try:
                keys = Keypad(keypad, chips).entries(self._overrides_of.pop(name, ()), self._spend)
                for entry in keys:
                    if entry.aircraft is None:
                        self._add(entry)
                    else:
                        self._overrides_of[entry.name].append(entry)
            except SubstitutionError as error:
                self._fault(error.origin, str(error))

    def _write_out(self) -> None:
        made: dict[str, dict[str, Any]] = defaultdict(dict)
        for name, entry in self._owners.items():
            named = self.table.get(entry.kind, {})
            if not (isinstance(named, dict) and isinstance(own := named.get(name, {}), dict)):
                continue  # The reader of the board says what is wrong with that.
            made[entry.kind][name] = entry.table | own
            self._drop_overrides(name, own)
            overrides = [it for it in self._overrides_of.get(name, ()) if it.settings]
            for each in (entry, *overrides):
                earlier = self.entries.get(each.key)
                settings = earlier.settings | each.settings if earlier else each.settings
                self.entries[each.key] = replace(each, settings=settings)
        self.overrides = [it for it in self.entries.values() if it.aircraft is not None]
        self.overrides.sort(key=lambda it: self._ranks[it.aircraft])
        for kind, named in made.items():
            self.table[kind] = self.table.get(kind, {}) | named
