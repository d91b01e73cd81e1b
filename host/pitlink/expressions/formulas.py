"""Expressions over `{name}` references. Python's parser reads them, and they become closures that
do arithmetic on floats, so that nothing in a board file can run code or grow without bound."""

import ast
import itertools
import math
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pitlink.contract.actions import Value
from pitlink.contract.notices import counted, did_you_mean
from pitlink.contract.values import equal, number, truth

MAX_LENGTH = 2000
MAX_DEPTH = 64

Lookup = Mapping[str, Value | None]
Run = Callable[[Lookup], Value]
Resolve = Callable[[str], str]
"""Checks a reference and returns its normal name."""

_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
}
_COMPARISONS: dict[type, Callable[[Value, Value], bool]] = {
    ast.Eq: equal,
    ast.NotEq: lambda left, right: not equal(left, right),
    ast.Lt: lambda left, right: number(left) < number(right),
    ast.LtE: lambda left, right: number(left) <= number(right),
    ast.Gt: lambda left, right: number(left) > number(right),
    ast.GtE: lambda left, right: number(left) >= number(right),
}
# Each with the fewest and the most arguments that it takes.
_FUNCTIONS: dict[str, tuple[Callable[..., float], int, int]] = {
    "abs": (abs, 1, 1),
    "min": (min, 2, 16),
    "max": (max, 2, 16),
    "clamp": (lambda value, low, high: min(high, max(low, value)), 3, 3),
    "round": (lambda value, places=0: round(value, int(places)), 1, 2),
    "int": (math.trunc, 1, 1),
    "floor": (math.floor, 1, 1),
    "ceil": (math.ceil, 1, 1),
    "sqrt": (math.sqrt, 1, 1),
    "sin": (lambda degrees: math.sin(math.radians(degrees)), 1, 1),
    "cos": (lambda degrees: math.cos(math.radians(degrees)), 1, 1),
    "atan2": (lambda y, x: math.degrees(math.atan2(y, x)), 2, 2),
    "bit": (lambda value, place: math.floor(value / math.pow(2, place)) % 2, 2, 2),
}
_TEXT_OR_REFERENCE = re.compile(r"""'[^']*'|"[^"]*"|\{([^{}]*)\}""")


@dataclass(frozen=True, slots=True)
class Expression:
    source: str
    references: frozenset[str]
    run: Run = field(compare=False, repr=False)

    def __call__(self, values: Lookup) -> Value | None:
        """None if a value is missing, or the arithmetic has no answer."""
        try:
            result = self.run(values)
        except (LookupError, ArithmeticError, ValueError):
            return None
        return None if isinstance(result, float) and not math.isfinite(result) else result

    def number(self, values: Lookup) -> float | None:
        try:
            return None if (value := self(values)) is None else number(value)
        except ValueError:
            return None


def constant(value: Value) -> Expression:
    return Expression(repr(value), frozenset(), lambda _: value)


def reference(name: str) -> Expression:
    def read(values: Lookup) -> Value:
        if (value := values[name]) is None:
            raise KeyError(name)
        return value

    return Expression(f"{{{name}}}", frozenset({name}), read)


def _build(node: ast.expr, names: Mapping[str, str], room: int) -> Run:
    if not room:
        raise ValueError(f"it nests more than {MAX_DEPTH} deep")

    def build(inner: ast.expr) -> Run:
        return _build(inner, names, room - 1)

    match node:
        case ast.Constant(value=str() | bool() as value):
            return constant(value).run
        case ast.Constant(value=int() | float() as value):
            return constant(float(value)).run
        case ast.Name(id="true" | "false" as word):
            return constant(word == "true").run
        case ast.Name(id=name) if name in names:
            return reference(names[name]).run
        case ast.Name(id=name):
            raise ValueError(f"`{name}` needs braces if it is a value, or quotes if it is text")
        case ast.UnaryOp(op=ast.Not()):
            denied = build(node.operand)
            return lambda values: not truth(denied(values))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            sign, signed = -1 if isinstance(node.op, ast.USub) else 1, build(node.operand)
            return lambda values: sign * number(signed(values))
        case ast.BinOp() if apply := _ARITHMETIC.get(type(node.op)):
            left, right = build(node.left), build(node.right)
            return lambda values: apply(number(left(values)), number(right(values)))
        case ast.BoolOp():
            join, terms = all if isinstance(node.op, ast.And) else any, [*map(build, node.values)]
            return lambda values: join(truth(term(values)) for term in terms)
        case ast.Compare() if all(type(op) in _COMPARISONS for op in node.ops):
            sides = itertools.pairwise(map(build, [node.left, *node.comparators]))
            tests = [
                (_COMPARISONS[type(op)], *two) for op, two in zip(node.ops, sides, strict=True)
            ]
            return lambda values: all(test(a(values), b(values)) for test, a, b in tests)
        case ast.IfExp():
            condition, yes, no = build(node.test), build(node.body), build(node.orelse)
            return lambda values: yes(values) if truth(condition(values)) else no(values)
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            return _call(name, [*map(build, node.args)])
    raise ValueError("only + - * / // % **, comparisons, and, or, not, if-else and functions work")


def _call(name: str, arguments: list[Run]) -> Run:
    if name not in _FUNCTIONS:
        raise ValueError(f"there is no function `{name}`.{did_you_mean(name, _FUNCTIONS)}")
    function, fewest, most = _FUNCTIONS[name]
    if not fewest <= len(arguments) <= most:
        raise ValueError(f"`{name}` cannot take {counted(len(arguments), 'argument')}")
    return lambda values: float(function(*[number(argument(values)) for argument in arguments]))


def check_length(source: str) -> None:
    if len(source) > MAX_LENGTH:
        raise ValueError(f"this is over {MAX_LENGTH} characters. Split it with a [var.NAME]")


def compile_expression(source: str, resolve: Resolve) -> Expression:
    """Raises ValueError with the cause."""
    check_length(source)
    names: dict[str, str] = {}

    def stand_in(found: re.Match[Any]) -> str:
        if found[1] is None:
            return str(found[0])
        names[f"_{len(names)}_"] = resolve(found[1].strip())
        return f" _{len(names) - 1}_ "

    python = " ".join(_TEXT_OR_REFERENCE.sub(stand_in, source).strip().splitlines())
    try:
        with warnings.catch_warnings(action="ignore"):
            run = _build(ast.parse(python, mode="eval").body, names, MAX_DEPTH)
    except (SyntaxError, RecursionError, MemoryError, OverflowError):
        cause = "check its brackets and braces, and write ==, and, or, not"
    except ValueError as error:
        cause = str(error)
    else:
        return Expression(source, frozenset(names.values()), run)
    raise ValueError(f"{source!r:.80} is not an expression: {cause}")
