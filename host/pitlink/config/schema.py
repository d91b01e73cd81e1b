"""A JSON Schema for board files, derived from the models that check them."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from pitlink.config.action_table import ActionTable
from pitlink.config.fields import PANEL
from pitlink.config.load import Identity
from pitlink.config.model import Lighting
from pitlink.config.modules.definition import library_names
from pitlink.config.output_bindings import OutputBinding
from pitlink.config.state import Machine, Rule, Timer, Variable
from pitlink.contract.sim import Dialect
from pitlink.parts import kinds_of
from pitlink.parts.base import Chip, Control, Input
from pitlink.parts.force import Force
from pitlink.parts.instruments import Instrument
from pitlink.parts.switch import Button

Schema = dict[str, Any]

_SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_OVERRIDES = 'Other bindings for an aircraft, as in "c172*", or for one version: "c172*@2020.3".'
_MODULE: Schema = {"type": "object", "description": "`pitlink modules TYPE` lists its other keys."}
_KEYPAD: Schema = {
    "keys": {"type": "array", "description": "The keys' names, or a list of them for each row."},
    "pins": {"type": ["array", "object"], "description": "`rows` and `columns`, or one a key."},
    "chip": {"type": "string", "description": "The matrix or expander that the keys are on."},
    "first": {"type": "integer", "minimum": 0, "description": "The chip's pin for the first key."},
    "diodes": {"type": "boolean", "description": "Each key has a diode."},
}


def _module_type() -> Schema:
    text = "A module of the library, or the file of one of your own."
    return {"type": "string", "examples": library_names(), "description": text}


def _table(keys: Schema) -> Schema:
    """Nothing is required, since an included file may give the rest."""
    return {"type": "object", "properties": keys, "additionalProperties": False}


def _named(each: Schema) -> Schema:
    return {"type": "object", "additionalProperties": each}


def _one_or_more(*each: Schema) -> Schema:
    return {"anyOf": [*each, {"type": "array", "items": {"anyOf": list(each)}}]}


def _draft_7(schema: Any) -> Any:
    """TOML editors know draft 7, which writes tuples differently, and TOML has no null."""
    if isinstance(schema, list):
        return [_draft_7(item) for item in schema if item != {"type": "null"}]
    if not isinstance(schema, dict):
        return schema
    renamed = {"prefixItems": "items"}
    return {renamed.get(key, key): _draft_7(it) for key, it in schema.items() if it is not None}


class _Builder:
    def __init__(self) -> None:
        self.shared: Schema = {}

    def keys(self, *models: type[BaseModel]) -> Schema:
        """The keys of several models. One that they define differently takes either form."""
        forms: dict[str, list[Schema]] = {}
        for schema in (model.model_json_schema() for model in models):
            self.shared |= schema.get("$defs", {})
            for key, form in schema["properties"].items():
                if key != "name" and form not in forms.setdefault(key, []):
                    forms[key].append(form)
        return {key: it[0] if len(it) == 1 else {"anyOf": it} for key, it in forms.items()}

    def share(self, name: str, schema: Schema) -> Schema:
        self.shared[name] = schema
        return {"$ref": f"#/$defs/{name}"}


def board_schema(dialects: Mapping[str, Dialect]) -> Schema:
    build = _Builder()
    verbs = {name: tuple(it.verbs.values()) for name, it in dialects.items()} | {PANEL: ()}
    actions = {
        sim: build.share(
            f"{sim}-actions",
            _one_or_more({"type": "string"}, _table(build.keys(ActionTable, *own))),
        )
        for sim, own in verbs.items()
    }
    shown = build.share("shown", _one_or_more(_SCALAR, _table(build.keys(OutputBinding))))
    # An instrument's other readings are wired by their names, beside the keys of its first.
    readings = build.share(
        "readings", {"anyOf": [shown, _table(build.keys(OutputBinding)) | _named(shown)]}
    )
    chips = kinds_of(Chip)  # type: ignore[type-abstract]
    chip_keys, chip_kind = build.keys(*chips.values()), {"type": "string", "examples": list(chips)}
    followed = dict.fromkeys(verbs, _SCALAR)

    tables: Schema = {"var": _named(_table(build.keys(Variable) | followed))}
    overrides: Schema = {"var": _named(_table(followed))}
    for kind, model in kinds_of(Control).items():  # type: ignore[type-abstract]
        output = readings if issubclass(model, Instrument | Force) else shown
        bindings = actions if issubclass(model, Input) else dict.fromkeys(verbs, output)
        own = build.keys(model)
        # `[]` takes back an optional key that an included file sets.
        optional = (key for key, field in model.model_fields.items() if field.default is None)
        own |= {key: own[key] | {"anyOf": [*own[key]["anyOf"], {"const": []}]} for key in optional}
        inline = chip_keys | own | {"chip": chip_kind} if "chip" in own else own
        tables[kind], overrides[kind] = _named(_table(inline | bindings)), _named(_table(bindings))
    transitions = {"type": "array", "items": _table(build.keys(Rule) | actions)}
    keypad = build.keys(Button) | _KEYPAD | actions
    del keypad["pin"]
    overrides["keypad"] = _named(_table(actions))
    tables |= {
        "module": _named(_MODULE | {"properties": {"type": _module_type()}}),
        "keypad": _named(_table(keypad)),
        "include": _one_or_more({"type": "string"}),
        "board": _table(build.keys(Identity, Lighting) | {"name": {"type": "string"}}),
        "chip": _named(_table(chip_keys | {"type": chip_kind})),
        "timer": _named(_table(build.keys(Timer))),
        "machine": _named(_table(build.keys(Machine) | {"transitions": transitions})),
        "aircraft": _named(_table(overrides)) | {"description": _OVERRIDES},
    }
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "pitlink board file"}
    schema: Schema = _draft_7(heading | _table(tables) | {"$defs": build.shared})
    return schema
