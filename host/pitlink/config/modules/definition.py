"""A module's file: what it is for, its parameters and its parts."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pitlink.config.faults import ConfigError, Fault
from pitlink.config.modules.entries import LIBRARY
from pitlink.config.toml_file import File
from pitlink.contract.notices import unknown
from pitlink.parts import kinds_of
from pitlink.parts.base import Control, Key

MAX_PARAMETER = 2000
"""Characters in the value of one parameter."""

RESERVED = ("type", "name", "kind", "key")
STATE = ("var", "timer", "machine")
_TYPES = {
    "number": "a number",
    "text": "text in quotes",
    "boolean": "true or false",
    "list": "a list in [ ]",
}
_PARAMETER_KEYS = ("description", "default", "type", "values", "min", "max")
_HEADING_KEYS = ("description", "parameter", "choice")


def library_names() -> list[str]:
    return sorted(path.stem for path in LIBRARY.glob("*.toml"))


def module_path(written: object, beside: Path) -> Path:
    """The file that a `type` stands for. Raises ValueError."""
    if not isinstance(written, str) or not written.isprintable():
        raise ValueError('`type` names a module, as in "com-radio", or a file, as in "mine.toml"')
    if written.lower().endswith(".toml"):
        return beside.parent / written.replace("\\", "/")
    if (name := re.sub("[ _]", "-", written.strip().lower())) not in library_names():
        own = 'For a module of your own, give its file, as in "mine.toml"'
        problem = unknown("module", written, library_names())
        raise ValueError(f"{problem}{'' if problem.endswith('?') else '.'} {own}")
    return LIBRARY / f"{name}.toml"


def is_module(table: Mapping[str, Any]) -> bool:
    """Whether a file is a module's, and neither a board's nor one to include."""
    return "board" not in table and any(key in table for key in _HEADING_KEYS)


def _type_of(value: object) -> str | None:
    if isinstance(value, list):
        return "list" if all(map(_type_of, value)) else None
    names = {bool: "boolean", int: "number", float: "number", str: "text"}
    return names.get(type(value))


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str = ""
    type: str | None = None
    """`number`, `text`, `boolean` or `list`. None if it takes any of them."""
    default: Any = None
    """None if it has to be given."""
    choices: Mapping[Any, str] = field(default_factory=dict)
    """The only values that it takes, if it has any, each with its description."""
    min: float | None = None
    max: float | None = None

    def objection(self, value: Any) -> str | None:
        found = _type_of(value)
        if found is None or len(str(value)) > MAX_PARAMETER:
            return (
                f"`{self.name}` takes a number, text, true, false or a list of those, in at most "
                f"{MAX_PARAMETER:,} characters"
            )
        if self.choices:
            known = [str(choice) for choice in self.choices]
            return None if str(value) in known else unknown(self.name, str(value), known)
        if self.type not in (None, found):
            return f"`{self.name}` should be {_TYPES[str(self.type)]} (it is {value!r:.60})"
        if found == "number" and not abs(value) < 1e300:
            return f"`{self.name}` should be an ordinary number"
        if found == "number" and self.min is not None and value < self.min:
            return f"`{self.name}` should be at least {self.min} (it is {value})"
        if found == "number" and self.max is not None and value > self.max:
            return f"`{self.name}` should be at most {self.max} (it is {value})"
        return None

    def normal(self, value: Any) -> Any:
        """A choice as the module spells it, so that "2" is the number 2."""
        return next((choice for choice in self.choices if str(choice) == str(value)), value)


@dataclass(frozen=True)
class Table:
    """A table of a module's file, before any parameter is put in."""

    kind: str
    name: str
    key: Key
    written: dict[str, Any]
    aircraft: str | None = None


class Module:
    def __init__(self, file: File) -> None:
        """Raises ConfigError, with lines of the module's own file."""
        self.file = file
        self._faults: list[Fault] = []
        self._kinds = ["chip", *kinds_of(Control), *STATE, "keypad", "module"]  # type: ignore[type-abstract]
        self.description = str(file.table.get("description", ""))
        body = {key: it for key, it in file.table.items() if key not in _HEADING_KEYS}
        # TOML groups tables by kind, and a panel shows its parts as they were written.
        self._common = sorted(
            self._tables(body, ()),
            key=lambda it: file.line(it.key) if it.aircraft is None else math.inf,
        )
        self._chosen: dict[tuple[str, str], list[Table]] = {}
        self._constants: dict[tuple[str, str], dict[str, Any]] = {}
        choices = self._named(file.table.get("choice", {}), ("choice",))
        declared = self._named(file.table.get("parameter", {}), ("parameter",))
        self.parameters = {
            name: self._parameter(name, declared.get(name, {}), choices.get(name, {}))
            for name in (*declared, *choices)
        }
        for table in (*self._common, *(it for each in self._chosen.values() for it in each)):
            if table.kind not in STATE and table.name in (*self.parameters, *RESERVED):
                self._fault(table.key, f"`{table.name}` already has a meaning. Rename this part")
        if self._faults:
            raise ConfigError(self._faults)

    def tables(self, values: Mapping[str, Any]) -> list[Table]:
        """Those that hold with these parameters. A later one adds to an earlier."""
        chosen = (self._chosen.get((name, str(value)), ()) for name, value in values.items())
        return [*self._common, *(table for tables in chosen for table in tables)]

    def constants(self, name: str, value: Any) -> dict[str, Any]:
        """The further values that a choice brings with it."""
        return self._constants.get((name, str(value)), {})

    def _fault(self, key: Key, text: str) -> None:
        heading = ".".join(map(str, key[:2]))
        self._faults.append(Fault(self.file.path, self.file.line(key), f"[{heading}] {text}"))

    def _named(self, written: object, key: Key) -> dict[str, dict[str, Any]]:
        named = written if isinstance(written, dict) else {"": written}
        for stray in (name for name, table in named.items() if not isinstance(table, dict)):
            example = ".".join(map(str, key))
            self._fault((*key, stray), f"each needs a table with a name, as in [{example}.NAME]")
        return {name: table for name, table in named.items() if isinstance(table, dict)}

    def _tables(self, body: Mapping[str, Any], key: Key, craft: str | None = None) -> list[Table]:
        found: list[Table] = []
        for kind, written in body.items():
            here = (*key, kind)
            if kind == "aircraft" and craft is None:
                for pattern, kinds in self._named(written, here).items():
                    found += self._tables(kinds, (*here, pattern), pattern)
            elif kind in self._kinds and not (kind == "module" and craft):
                named = self._named(written, here).items()
                found += [Table(kind, name, (*here, name), it, craft) for name, it in named]
            elif kind in ("board", "include"):
                self._fault(here, "a module cannot have this. It can use others, as [module.NAME]")
            else:
                self._fault(here, unknown("kind", kind, [*self._kinds, "aircraft", *_HEADING_KEYS]))
        return found

    def _choices(self, name: str, written: dict[str, Any]) -> Iterator[tuple[Any, str]]:
        for choice, body in self._named(written, ("choice", name)).items():
            tables = {key: it for key, it in body.items() if isinstance(it, dict)}
            constants = {key: it for key, it in body.items() if key not in tables}
            description = str(constants.pop("description", ""))
            for key, value in constants.items():
                if objection := Parameter(key).objection(value):
                    self._fault(("choice", name, choice, key), objection)
            self._chosen[name, choice] = self._tables(tables, ("choice", name, choice))
            self._constants[name, choice] = constants
            yield int(choice) if re.fullmatch(r"0|[1-9]\d{0,8}", choice) else choice, description

    def _parameter(self, name: str, table: dict[str, Any], chosen: dict[str, Any]) -> Parameter:
        key = ("parameter" if table or not chosen else "choice", name)
        if name in RESERVED or not re.fullmatch(r"[A-Za-z_]\w*", name):
            rule = f"is made of letters, digits and _, and is none of {', '.join(RESERVED)}"
            self._fault(key, f"a parameter's name {rule}")
        for stray in table.keys() - _PARAMETER_KEYS:
            self._fault((*key, stray), unknown("key", stray, _PARAMETER_KEYS))
        if (kind := table.get("type")) not in (None, *_TYPES):
            self._fault((*key, "type"), unknown("type", str(kind), _TYPES))
            kind = None
        ends = {end: table[end] for end in ("min", "max") if end in table}
        values = table.get("values", [])
        if any(_type_of(end) != "number" for end in ends.values()):
            self._fault(key, "`min` and `max` are numbers")
            ends = {}
        if _type_of(values) != "list" or "list" in map(_type_of, values):
            self._fault((*key, "values"), "`values` is a list of numbers or words")
            values = []
        choices = dict.fromkeys(values, "") | dict(self._choices(name, chosen))
        default = table.get("default")
        parameter = Parameter(
            name,
            str(table.get("description", "")),
            kind or _type_of(default) or ("number" if ends else None),
            default,
            choices,
            **ends,
        )
        if default is not None and (objection := parameter.objection(default)):
            self._fault((*key, "default"), objection)
        return parameter
