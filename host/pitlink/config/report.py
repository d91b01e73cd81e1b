"""Collects a file's faults, so that the user hears of all of them at once."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pitlink.config.faults import ConfigError, Fault
from pitlink.config.source import Source
from pitlink.contract.notices import Severity, did_you_mean, unknown
from pitlink.parts.base import Key

MAX_ERRORS = 200

M = TypeVar("M", bound=BaseModel)

_PLAIN_WORDS = {
    "a valid tuple": "a list in [ ]",
    "a valid dictionary or instance of": "a table in { }, namely",
    "a valid dictionary": "a table",
    "a valid string": "text in quotes",
    "a valid boolean": "true or false",
    "Tuple should": "should",
    "Input should": "should",
    " after validation": "",
}


def keys_of(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items() if name != "name"]


def _keys_at(annotation: Any, within: Key) -> list[str]:
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return [key for inner in get_args(annotation) for key in _keys_at(inner, within)]
    names = [part for part in within if part in annotation.model_fields]
    if not names:
        return keys_of(annotation)
    return _keys_at(annotation.model_fields[str(names[0])].annotation, tuple(names[1:]))


def _explain(error: ErrorDetails, model: type[BaseModel], also_known: Iterable[str]) -> str:
    *within, last = error["loc"] or ("",)
    name = ".".join(part for part in error["loc"] if isinstance(part, str))
    match error["type"]:
        case "extra_forbidden":
            known = [*_keys_at(model, tuple(within)), *(() if within else also_known)]
            return unknown("key", str(last), known)
        case "missing":
            return f"`{name}` is missing. Add it" if last == str(last) else f"`{name}` is too short"
        case "value_error":
            return str(error["ctx"]["error"])
    text = error["msg"]
    for theirs, ours in _PLAIN_WORDS.items():
        text = text.replace(theirs, ours)
    return f"`{name}` {text} (it is {error['input']!r:.60})"


def _is_misspelt(error: ErrorDetails, errors: Iterable[ErrorDetails]) -> bool:
    """A key that is there under a wrong spelling is reported as that, and not also as missing."""
    return error["type"] == "missing" and any(
        did_you_mean(str(other["loc"][-1]), [str(error["loc"][-1])])
        for other in errors
        if other["type"] == "extra_forbidden" and other["loc"][:-1] == error["loc"][:-1]
    )


class Report:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.faults: list[Fault] = []
        self._said: set[Fault] = set()
        self._errors = 0

    def add(self, key: Key, text: str, severity: Severity = Severity.ERROR) -> None:
        owner = ".".join(map(str, key[: {"board": 1, "aircraft": 4}.get(str(key[0]), 2)]))
        path, line, note, _ = self.source.locate(key)
        fault = Fault(path, line, f"[{self.source.heading(key) or owner}] {text}{note}", severity)
        # Every key of a keypad has the faults of their one binding.
        if fault in self._said:
            return
        self._said.add(fault)
        self.faults.append(fault)
        self._errors += severity is Severity.ERROR
        if self._errors >= MAX_ERRORS:
            text = f"stopped after {MAX_ERRORS} errors. Mend these, and check again"
            raise ConfigError([*self.faults, Fault(*self.source.place(key), text)])

    def tables(self, key: Key, written: object) -> dict[str, dict[str, Any]]:
        """The named tables under a key, as in [KEY.NAME]."""
        named = written if isinstance(written, dict) else {"": written}
        if strays := [name for name, table in named.items() if not isinstance(table, dict)]:
            example = ".".join(map(str, key))
            self.add((*key, strays[0]), f"each needs a table with a name, as in [{example}.NAME]")
        return {name: table for name, table in named.items() if isinstance(table, dict)}

    def validate(
        self,
        model: type[M],
        table: Mapping[str, Any],
        key: Key,
        *,
        also_known: Iterable[str] = (),
        context: object = None,
    ) -> M | None:
        try:
            return model.model_validate(table, context=context)
        except ValidationError as invalid:
            errors = invalid.errors()
        # A list whose items were refused is not also too short.
        outer = {error["loc"][:-1] for error in errors} - {()}
        for error in errors:
            if error["loc"] not in outer and not _is_misspelt(error, errors):
                self.add(key + error["loc"], _explain(error, model, also_known))
        return None

    def raise_errors(self) -> None:
        if any(fault.severity is Severity.ERROR for fault in self.faults):
            raise ConfigError(self.faults)
