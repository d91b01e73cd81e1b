"""A binding as the fields of a form. The fields come from the models that check a board file.

An entry is one action of an input, or one choice of an output. The page holds each of its keys as
the text in a field, and only this module turns that text into a value and back.
"""

import contextlib
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import BaseModel

from pitlink.config.action_table import VERBS, ActionTable, events_of
from pitlink.config.editing.toml_values import fingerprint, inline_toml, parsed, with_value
from pitlink.config.fields import listed
from pitlink.config.output_bindings import OutputBinding, output_binding_faults
from pitlink.contract.sim import Dialect
from pitlink.expressions.formulas import constant
from pitlink.parts.base import Chip, Control, Input, Motion, Output
from pitlink.web.calls import Json

Entry = dict[str, str | list[str]]

_SOURCES = ("value", "text", "control")
_EVERYDAY = {"on", "value", "values", "step", "min", "max", "wrap", "channels", "format", "units"}
_FORMATS = [".0f", ".1f", ".2f", ".3f", "03d", "04d", "+05d", "mm:ss", "hh:mm"]
_LONGEST_LINE = 80


@cache
def _schemas(model: type[BaseModel]) -> dict[str, Json]:
    return dict(model.model_json_schema()["properties"])


def _forms(schema: Json) -> list[Json]:
    forms = [form for it in schema.get("anyOf", ()) for form in _forms(it)] or [schema]
    return [form for form in forms if form.get("type") != "null"]


def _types(schema: Json) -> set[str]:
    return {form.get("type", "string") for form in _forms(schema)}


def _boxes(schema: Json) -> int:
    """How many boxes a key of several names takes, such as the two of `swap`. Otherwise 0."""
    items = _forms(schema)[0].get("prefixItems", ())
    return len(items) if all(it.get("type") == "string" for it in items) else 0


def _value(key: str, text: str, schema: Json) -> Any:
    types = _types(schema)
    if types == {"string"}:
        # An empty field leaves its key out, so blank text has to be written in quotes.
        return text[1:-1] if re.fullmatch(r'" *"', text) else text
    if re.fullmatch(r"[-+\d.,\s\[\]]*\d,\d[-+\d.,\s\[\]]*", text):
        raise ValueError(f"In `{key}`, write a fraction as 0.5, and put a space after each comma")
    value: Any = text.strip()
    try:
        value = parsed(value)
    except (ValueError, RecursionError):
        if "array" in types and "," in text and "{" not in text:
            try:
                value = parsed(f"[{text}]")
            except (ValueError, RecursionError):
                value = [_value(key, it, {"type": "number"}) for it in text.split(",")]
    return listed(value) if types == {"array"} else value


def _text(key: str, value: Any, schema: Json) -> str | list[str]:
    if isinstance(value, list) and len(value) == _boxes(schema) > 0:
        return [str(it) for it in value]
    with contextlib.suppress(ValueError):
        if isinstance(value, str) and value.strip() and _value(key, value, schema) == value:
            return value
    return inline_toml(value)


def _unread(output: Output, chips: Mapping[str, Chip], /, **source: Any) -> set[str]:
    """The keys that do nothing for an output whose binding has this source."""
    everything = OutputBinding.model_construct(set(OutputBinding.model_fields), **source)
    return {key for key, _ in output_binding_faults(everything, output, chips)}


class BindingForm:
    """For one control and one sim. With no dialect, it is for the `panel` key."""

    def __init__(
        self, control: Control, dialect: Dialect | None, chips: Mapping[str, Chip]
    ) -> None:
        self._control = control
        self._verbs: dict[str, list[str]] = {}
        """The keys that each choice of verb brings with it. The first names what it acts on."""
        if isinstance(control, Output):
            self._bare, self._schemas = "value", _schemas(OutputBinding)
            unread = _unread(control, chips, value=constant(1))
            if dialect and dialect.indication:
                unread &= _unread(control, chips, control="")
            else:
                unread.add("control")
            self._schemas = {k: it for k, it in self._schemas.items() if k not in unread}
            self._verbs = {key: [key] for key in _SOURCES if key in self._schemas}
        else:
            self._bare, self._schemas = "set", dict(_schemas(ActionTable))
            self._verbs = {verb: [verb] for verb in VERBS}
            for model in dict.fromkeys(dialect.verbs.values() if dialect else ()):
                self._schemas |= (own := _schemas(model))
                self._verbs[next(iter(own))] = list(own)

    def describe(self) -> Json:
        turns = isinstance(self._control, Input) and self._control.motion is Motion.ROTARY
        return {
            "verbs": self._verbs,
            "own": [it for it in self._verbs if it not in (*VERBS, "value", "text")],
            "first": "adjust" if turns else self._bare,
            "fields": {key: self._field(key, schema) for key, schema in self._schemas.items()},
        }

    def _field(self, key: str, schema: Json) -> Json:
        events = events_of(self._control) if isinstance(self._control, Input) else {}
        suggested = {"on": [*dict.fromkeys(map(str, events))], "format": _FORMATS}
        choices = ["true", "false"] if _types(schema) == {"boolean"} else None
        default = schema.get("default")
        return {
            "description": schema.get("description", ""),
            "choices": _forms(schema)[0].get("enum", choices),
            "suggestions": suggested.get(key, schema.get("examples", [])),
            "default": "" if default in (None, []) else _text(key, default, schema),
            "boxes": _boxes(schema),
            "lines": _forms(schema)[0].get("maxLength", 0) > 1000,
            "required": "default" not in schema and _types(schema) == {"string"},
            "everyday": key in _EVERYDAY,
        }

    def tables(self, toml: str) -> list[dict[str, Any]]:
        items = listed(parsed(toml)) if toml else []
        return [it if isinstance(it, dict) else {self._bare: it} for it in items]

    def entries(self, toml: str) -> list[Entry]:
        return [
            {key: _text(key, value, self._schemas.get(key, {})) for key, value in table.items()}
            for table in self.tables(toml)
        ]

    def table(self, entry: Mapping[str, str | list[str]]) -> dict[str, Any]:
        """An empty field leaves its key out. Raises ValueError."""
        table = {
            key: text if isinstance(text, list) else _value(key, text, self._schemas.get(key, {}))
            for key, text in entry.items()
            if "".join(text).strip()
        }
        for verb in (it for it in self._verbs if it in entry and it != "value"):
            if table and not all(text.strip() for text in listed(entry[verb])):
                raise ValueError(f"`{verb}` needs a name. Search for one, or type it")
        return dict(sorted(table.items(), key=lambda it: it[0] not in self._verbs))

    def _shortest(self, table: dict[str, Any]) -> Any:
        is_bare = list(table) == [self._bare] and isinstance(table[self._bare], str)
        return table[self._bare] if is_bare else table

    def toml(self, entries: list[Entry], was: str) -> str:
        """The text for these fields, with as much of the layout of `was` as still fits."""
        tables = [table for table in map(self.table, entries) if table]
        if fingerprint(tables) == fingerprint(self.tables(was)):
            return was
        spelt_out = listed(parsed(was)) if was else []
        items = [it if it in spelt_out else self._shortest(it) for it in tables]
        if not items:
            return ""
        if "\n" in was and isinstance(parsed(was), list):
            return with_value(was, (), items)
        line = inline_toml(items if len(items) > 1 else items[0])
        if len(items) == 1 or len(line) <= _LONGEST_LINE:
            return line
        return "[\n" + "".join(f"  {inline_toml(it)},\n" for it in items) + "]"
