"""Describes the form of each kind of part, from the schema by which its table is checked.

A form is a list of fields. Each has a `key` and a `type`, which is boolean, number, text, choice,
pin, chip, list, table, named, grid or any. `blank` does in place of a value not yet given.
A field with a `start` is filled in at once, and a list then has that many items.
"""

import contextlib
import sys
from collections.abc import Iterator, Mapping, Set
from copy import deepcopy
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pitlink.config.modules.catalogue import ModuleInfo, ModulePart, describe_module, list_modules
from pitlink.config.modules.definition import Parameter
from pitlink.config.modules.expansion import can_be_on_page, short_form
from pitlink.parts import kinds_of
from pitlink.parts.base import Chip, Control, Input, Part
from pitlink.parts.digits import DigitChip
from pitlink.parts.expander import Expander
from pitlink.parts.instruments import Instrument
from pitlink.parts.screens import Screen
from pitlink.web.calls import Json

CHIPS = kinds_of(Chip)  # type: ignore[type-abstract]
CONTROLS = kinds_of(Control)  # type: ignore[type-abstract]

_GROUPS = ("Inputs", "Outputs", "Modules", "Expanders", "Other chips")
_LONGEST_PIN_LIST = 8
_COMMONEST_CHIP = "max7219"
_SELDOM_LEFT_OUT = {"chip", "cs"}
# These keys have defaults, which are wrong for most builders.
_USUAL = {"range", "offset", "chain", "row", "column", "labels"}
_USUAL_ON_SCREENS = {"range", "title", "unit", "rotation"}
_SIMPLE = {"boolean": "boolean", "string": "text", "integer": "number", "number": "number"}


def _choice(values: Mapping[Any, str]) -> Json:
    choices = [{"value": value, "label": label} for value, label in values.items()]
    return {"type": "choice", "choices": choices, "blank": choices[0]["value"]}


def _number(schema: Json) -> Json:
    least = schema.get("minimum", schema.get("exclusiveMinimum"))
    most = schema.get("maximum", schema.get("exclusiveMaximum"))
    blank = max(least or 0, 1) if most is None else min(max(least or 0, 1), most)
    return {"whole": schema.get("type") == "integer", "min": least, "max": most, "blank": blank}


def _shape(schema: Json, shared: Json) -> Json:
    schema = shared.get(schema.get("$ref", "").rpartition("/")[2], {}) | schema
    options = [it for it in schema.get("anyOf", ()) if it.get("type") != "null"]
    if schema.get("format") == "pin":
        return {"type": "pin"}
    if len(options) == 1:
        shape = _shape(options[0], shared)
        return _choice({True: "yes", False: "no"}) if shape["type"] == "boolean" else shape
    if choices := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return _choice({it: str(it) for it in choices})
    if "properties" in schema:
        return {"type": "table", "fields": _fields(schema, shared)}
    if isinstance(each := schema.get("additionalProperties"), dict):
        return {"type": "named", "item": _shape(each, shared), "blank": {}}
    if schema.get("type") == "array":
        item = schema.get("items") or schema.get("prefixItems", [{}])[0]
        least, most = schema.get("minItems", 0), schema.get("maxItems")
        item = _shape(item, shared) | {"required": True}
        return {"type": "list", "item": item, "least": least, "most": most}
    kind = _SIMPLE.get(str(schema.get("type")), "any")
    return {"type": kind} | (_number(schema) if kind == "number" else {"blank": "x"})


def _has_pins(field: Json) -> bool:
    inner = field.get("fields") or ([field["item"]] if "item" in field else [])
    return field["type"] == "pin" or any(map(_has_pins, inner))


def _fields(schema: Json, shared: Json) -> list[Json]:
    return [
        _shape(each, shared)
        | {"key": key, "required": key in schema.get("required", ())}
        | {"default": each.get("default"), "description": each.get("description", "")}
        | ({"start": 1} if key in _SELDOM_LEFT_OUT else {})
        for key, each in schema["properties"].items()
    ]


def _blank(field: Json, pins: Iterator[int]) -> Any:
    match field["type"]:
        case "pin":
            return next(pins)
        case "list":
            length = field.get("start") or field["least"]
            items = [_blank(field["item"], pins) for _ in range(length)]
            # Numbers in a list usually have to rise, as those of a range do.
            rises = field["item"]["type"] == "number"
            return [it + index for index, it in enumerate(items)] if rises else items
        case "table":
            return {it["key"]: _blank(it, pins) for it in field["fields"] if _is_needed(it)}
    return field["blank"]


def _is_needed(field: Json) -> bool:
    return bool(field["required"] or field.get("start"))


def _sample(model: type[Part], fields: list[Json], given: Mapping[str, Any]) -> Part | None:
    with contextlib.suppress(ValidationError):
        table = _blank({"type": "table", "fields": fields}, count())
        return model.model_validate({**table, **given, "name": "x"})
    return None


def _size_pin_lists(model: type[Part], fields: list[Json], given: Mapping[str, Any]) -> None:
    """The schema does not say that a 4067 has four select pins, but the part's own checks do."""
    nested = [inner for field in fields for inner in field.get("fields", ())]
    pin_lists = [it for it in (*fields, *nested) if it["type"] == "list" and _has_pins(it)]
    for field in pin_lists:
        for length in range(field["least"], _LONGEST_PIN_LIST + 1):
            field["start"] = length
            part = _sample(model, fields, given)
            if part and (hasattr(part, "chip") or not any(part.faults({}))):
                break
        else:
            field["start"] = field["least"]


def _chips_that_drive(model: type[Part], fields: list[Json]) -> list[str]:
    """The kinds of chip against which the control's own checks have nothing."""
    control = _sample(model, fields, {})
    chips = {kind: _sample(chip, fields_of(chip), {}) for kind, chip in CHIPS.items()}
    return [
        kind
        for kind, chip in sorted(chips.items(), key=lambda it: it[0] != _COMMONEST_CHIP)
        if not (control and isinstance(chip, Chip))
        or all(key != ("chip",) for key, _ in control.faults({"x": chip}))
    ]


@cache
def fields_of(model: type[Part]) -> list[Json]:
    """What has to be given comes first, and is marked `main`."""
    schema = model.model_json_schema()
    fields = [it for it in _fields(schema, schema.get("$defs", {})) if it["key"] != "name"]
    _size_pin_lists(model, fields, {})
    usual = _USUAL_ON_SCREENS if issubclass(model, Screen | Instrument) else _USUAL
    for field in fields:
        if field["key"] == "address" and (addresses := getattr(model, "addresses", None)):
            field |= _choice({it: f"{it:#04x}" for it in addresses}) | {"main": True}
        if field["key"] == "chip":
            field |= {"type": "chip", "kinds": _chips_that_drive(model, fields)}
        field["main"] = field.get("main") or _is_needed(field) or field["key"] in usual
    return sorted(fields, key=lambda it: (not it["main"], it["key"] != "chip", not _is_needed(it)))


def _keypad_fields() -> list[Json]:
    matrix = {it["key"]: it for it in fields_of(CHIPS["matrix"])}
    keys = {"key": "keys", "type": "grid", "required": True, "main": True, "blank": [["1"]]}
    keys["description"] = "A line for each row, with spaces between the names. _ is a gap."
    keys["sizes"] = [["pins", "rows"], ["pins", "columns"]]
    return [keys, *matrix.values()]


def _parameter(parameter: Parameter) -> Json:
    shape: Json = {"type": {"list": "any", None: "any"}.get(parameter.type, parameter.type)}
    if parameter.choices:
        described = parameter.choices.items()
        shape = _choice({it: f"{it}: {text}" if text else str(it) for it, text in described})
    elif parameter.type == "number":
        shape |= _number({"minimum": parameter.min, "maximum": parameter.max})
    return (
        {"blank": "x"}
        | shape
        | {
            "key": parameter.name,
            "description": parameter.description,
            "default": parameter.default,
            "required": parameter.default is None,
            "main": True,
        }
    )


def _fitting(part: ModulePart) -> Json:
    """A module's part takes the keys of its kind. What the module sets is their default."""
    model = CONTROLS.get(part.kind) or CHIPS.get(part.settings.get("type", ""))
    fields = fields_of(model) if model else _keypad_fields() if part.kind == "keypad" else []
    if model:
        # A selector for which the module has five labels needs five pins.
        _size_pin_lists(model, fields := deepcopy(fields), part.settings)
    given = {"required": False, "start": 0, "main": False}
    return {
        "key": part.name.rpartition(".")[2],
        "type": "table",
        "description": f"{part.description} Tick this if you have it.".strip(),
        "fields": [
            it | given | {"default": part.settings[it["key"]]} if it["key"] in part.settings else it
            for it in fields
        ],
        "main": True,
        "optional": True,
        "built_in": part.kind in ("chip", "force")
        or bool(part.settings.keys() & {"pin", "pins", "chip"}),
        "short": [short_form(part.kind, []), short_form(part.kind, 0)],
    }


def _module_fields(module: ModuleInfo) -> list[Json]:
    fields = [*map(_parameter, module.parameters)]
    for part in module.parts:
        level = fields
        for outer in part.name.split(".")[:-1]:
            if not any(it["key"] == outer for it in level):
                level.append({"key": outer, "type": "table", "fields": [], "main": True})
            level = next(it for it in level if it["key"] == outer)["fields"]
        level.append(_fitting(part))
    return fields


def _form(group: str, kind: str, type_: str | None, summary: str, fields: list[Json]) -> Json:
    return {"group": group, "kind": kind, "type": type_, "summary": summary, "fields": fields}


def _part_form(model: type[Part]) -> Json:
    text = model.__doc__ or sys.modules[model.__module__].__doc__ or ""
    summary = " ".join(text.partition("\n\n")[0].split())
    if issubclass(model, Chip):
        offers_pins = issubclass(model, Expander) and not issubclass(model, DigitChip)
        return _form(
            "Expanders" if offers_pins else "Other chips",
            "chip",
            model.kind,
            summary,
            fields_of(model),
        )
    is_input = issubclass(model, Input)
    form = _form("Inputs" if is_input else "Outputs", model.kind, None, summary, fields_of(model))
    return form | {"learnable": is_input}


def _suits(model: type[Part], is_joystick: bool) -> bool:
    if model.joystick_only:
        return is_joystick
    return not is_joystick or issubclass(model, Input) or can_be_on_page(model.kind)


def forms(folder: Path, modules_in_use: Set[str], is_joystick: bool = False) -> list[Json]:
    """All that a board file in this folder can have. `kind` is its table, as in `[chip.NAME]`."""
    keypad = _form("Inputs", "keypad", None, "A button for each key of a matrix.", _keypad_fields())
    modules = list_modules(folder)
    modules += [describe_module(it, folder) for it in modules_in_use - {it.type for it in modules}]
    models = [it for it in (*CONTROLS.values(), *CHIPS.values()) if _suits(it, is_joystick)]
    found = [*map(_part_form, models), *([] if is_joystick else [keypad])]
    found += [
        _form("Modules", "module", it.type, it.description, _module_fields(it)) for it in modules
    ]
    return sorted(found, key=lambda it: (_GROUPS.index(it["group"]), it["type"] or it["kind"]))
