"""The types of a binding's keys. Each is compiled as it is checked, within a `Scope`."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, PlainValidator, ValidationInfo

from pitlink.contract.actions import Target, Value, Way
from pitlink.contract.sim import Dialect
from pitlink.expressions.formulas import Expression, compile_expression, constant, reference
from pitlink.expressions.templates import Format, compile_format, compile_template
from pitlink.expressions.units import Conversion, conversion

PANEL = "panel"
"""The key for wiring that needs no sim's names, and so holds for them all."""

MAX_LABELS = 256

SYNC = Target("pitlink.sync", frozenset({Way.PULSE}), syncs=False)
HOME = Target("pitlink.home", frozenset({Way.PULSE}), syncs=False)
MUTE = Target("pitlink.mute", frozenset({Way.HOLD}), syncs=False)


def is_own(name: str) -> bool:
    """Whether the panel, and no sim, holds a value or target."""
    return name.startswith(("var.", "panel.", "pitlink."))


@dataclass
class Scope:
    board: str
    dialect: Dialect | None = None
    own_names: list[str] = field(default_factory=list)
    """The panel's own values that were named, to be checked once every file is read."""

    def _sim(self, name: str) -> Dialect:
        if self.dialect is None:
            raise ValueError(
                f"`{name}` is not `var.NAME` or `panel.NAME`, and no sim is named here. "
                "A [var.NAME] can follow a sim's value"
            )
        return self.dialect

    def reading(self, name: str) -> str:
        if not is_own(name):
            return self._sim(name).reading(name)
        if name.startswith("panel.") and name.count(".") == 1:
            name = name.replace(".", f".{self.board}.")
        self.own_names.append(name)
        return name

    def target(self, name: str) -> Target:
        if name.startswith("var."):
            self.own_names.append(f"={name}")
            return Target(name, frozenset({Way.SET}), readback=name)
        if not is_own(name):
            return self._sim(name).target(name)
        if built_in := {SYNC.name: SYNC, HOME.name: HOME, MUTE.name: MUTE}.get(name):
            return built_in
        raise ValueError(
            f"`{name}` cannot be set. Use var.NAME, {SYNC.name}, {HOME.name} or {MUTE.name}"
        )


def _refuse_decimal_comma(written: object) -> None:
    if isinstance(written, str) and re.fullmatch(r"[-+]?\d{1,20},\d{1,20}", written.strip()):
        number = written.strip().replace(",", ".")
        raise ValueError(f'"{written}" has a decimal comma. Write {number}, without quotes')


def _constant(written: object) -> Value:
    _refuse_decimal_comma(written)
    if isinstance(written, str | bool) or (
        isinstance(written, int | float) and abs(written) < 1e300
    ):
        return written
    raise ValueError(f"{written!r:.60} is not a number, text, true or false")


def _text(written: object) -> str:
    if not isinstance(written, str):
        raise ValueError(f"{written!r:.60} should be text in quotes")
    return written


def _formula(written: object, scope: Scope) -> Expression:
    if not isinstance(written, str):
        return constant(_constant(written))
    _refuse_decimal_comma(written)
    if re.fullmatch(r"[-+]?\d{1,20}\.\d{1,20}", written.strip()):
        raise ValueError(f'"{written}" is a number, so write it without quotes')
    if "{" in written or "}" in written:
        return compile_expression(written, scope.reading)
    try:
        return reference(scope.reading(written.strip()))
    except ValueError:
        if not re.search(r"[<>=*+]| (and|or|[-/]) |^not ", written):
            raise
    raise ValueError(f'{written!r:.60} needs braces around each name, as in "{{NAME}} > 20"')


def _argument(written: object, scope: Scope) -> Expression | tuple[float, ...]:
    if isinstance(written, list) and all(type(_constant(it)) in (int, float) for it in written):
        return tuple(written)
    if isinstance(written, str) and "{" in written:
        return compile_expression(written, scope.reading)
    return constant(_constant(written))


def _scoped(build: Callable[[Any, Scope], object], schema: Any) -> PlainValidator:
    def validate(written: object, info: ValidationInfo) -> object:
        assert isinstance(info.context, Scope)
        return build(written, info.context)

    return PlainValidator(validate, json_schema_input_type=schema)


def _rising(points: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    if len(points) < 2 or any(a[0] >= b[0] for a, b in itertools.pairwise(points)):
        raise ValueError("`table` takes two or more [in, out] pairs, with `in` rising")
    return points


def _conversion(units: object) -> Conversion:
    if not (isinstance(units, list) and len(units) == 2):
        raise ValueError('`units` takes two, from and to, as in ["m", "ft"]')
    return conversion(*map(_text, units))


def _label_pairs(written: object) -> list[Any]:
    if isinstance(written, list):
        return (
            written
            if written and isinstance(written[0], list)
            else [*map(list, enumerate(written))]
        )
    if not isinstance(written, dict):
        return []
    pairs = []
    for key, word in written.items():
        # TOML reads the key 0.5 as a table named 0 that holds a 5.
        inner = word.items() if isinstance(word, dict) else [("", word)]
        pairs += [[f"{key}.{rest}" if rest else key, each] for rest, each in inner]
    return [[{"true": 1, "false": 0}.get(key, key), word] for key, word in pairs]


def _labels(written: object) -> tuple[tuple[Value, str], ...]:
    pairs = _label_pairs(written)
    if not 0 < len(pairs) <= MAX_LABELS or not all(
        isinstance(pair, list) and len(pair) == 2 and isinstance(pair[1], str) for pair in pairs
    ):
        raise ValueError(
            f'`labels` takes up to {MAX_LABELS} words in quotes, as in ["OFF", "On"] for 0 '
            'and 1, or with their values, as in { 0 = "OFF", 4 = "On" }'
        )
    return tuple((_constant(value), word) for value, word in pairs)


def listed(written: object) -> list[Any]:
    return written if isinstance(written, list) else [written]


Constant = Annotated[Value, PlainValidator(_constant, json_schema_input_type=Value)]
Formula = Annotated[Expression, _scoped(_formula, Value)]
"""A constant, the name of a value, or an expression."""
Argument = Annotated[Expression | tuple[float, ...], _scoped(_argument, Value | list[float])]
"""A constant, where text is itself, or an expression."""
Template = Annotated[
    Expression, _scoped(lambda it, scope: compile_template(_text(it), scope.reading), str)
]
Reading = Annotated[str, _scoped(lambda it, scope: scope.reading(_text(it).strip()), str)]
TargetName = Annotated[Target, _scoped(lambda it, scope: scope.target(_text(it).strip()), str)]
Formatter = Annotated[Format, _scoped(lambda it, _: compile_format(_text(it)), str)]
Points = Annotated[tuple[tuple[float, float], ...], AfterValidator(_rising)]
Labels = Annotated[
    tuple[tuple[Value, str], ...],
    PlainValidator(
        _labels,
        json_schema_input_type=list[str | tuple[Value, str]] | dict[str, str | dict[str, str]],
    ),
]
"""A word for each value."""
Units = Annotated[Conversion, PlainValidator(_conversion, json_schema_input_type=tuple[str, str])]
Constants = Annotated[
    tuple[Constant, ...], BeforeValidator(listed, json_schema_input_type=Value | list[Value])
]
"""One constant, or a list of them."""
