"""Follows a binding's Nasal script on paper, to see what it would do to properties.

Most such scripts are a few lines of `getprop`, `setprop` and `if`. Whatever lies beyond that, such
as a loop or a function of the aircraft's own, gives an unknown value and is taken to write nothing.
"""

import math
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pitlink.contract.values import number
from pitlink.sims.flightgear.animations import aircraft_path

Known = float | str
Tree = tuple[Any, ...]

MAX_TOKENS = 2000
MAX_TEXT = 250
ARGUMENTS = "/cmdarg"
"""Where `cmdarg()` is taken to point, so that a script can read a knob's `offset`."""
NOTCHED = {
    "controls.flapsDown": "/controls/flight/flaps",
    "controls.stepSlats": "/controls/flight/slats",
    "controls.stepSpoilers": "/controls/flight/spoilers",
}
"""These go to the next notch, which the model does not list, so only their direction is known."""

_GEAR, _BRAKE = '"/controls/gear/gear-down"', '"/controls/gear/brake-parking"'
_KEY = '"/controls/engines/engine/magnetos"'
# What the functions of FlightGear's own library come to, for an argument `v`.
_LIBRARY = {
    **{it: f'setprop("{path}", getprop("{path}") + v / 1000)' for it, path in NOTCHED.items()},
    "controls.gearDown": f"v and setprop({_GEAR}, v > 0)",
    "controls.gearToggle": f"setprop({_GEAR}, !getprop({_GEAR}))",
    "controls.applyParkingBrake": f"v and setprop({_BRAKE}, !getprop({_BRAKE}))",
    "controls.parkingBrakeToggle": f"v and setprop({_BRAKE}, !getprop({_BRAKE}))",
    "controls.stepMagnetos": f"setprop({_KEY}, math.clamp(getprop({_KEY}) + v, 0, 3))",
    "controls.wingsDown": 'v and setprop("/controls/flight/wing-fold", v > 0)',
}
_TOKEN = re.compile(
    r"""#[^\n]*|("(?:\\.|[^"\\])*"|'[^']*'|\d*\.?\d+(?:[eE][-+]?\d+)?\.?|\w+|[-+*/~=!<>]=|\S)""",
    re.ASCII,
)
_LEVELS = ("or", "and", "== !=", "< <= > >=", "+ - ~", "* /")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_ARITHMETIC: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "int": math.trunc,
    "num": float,
    "abs": abs,
    "math.abs": abs,
    "math.min": min,
    "math.max": max,
    "math.mod": operator.mod,
    "math.fmod": math.fmod,
    "math.floor": math.floor,
    "math.round": round,
    "math.clamp": lambda value, low, high: min(max(value, low), high),
}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_GOAL = "goal:"
_UNKNOWN: Tree = ("constant", None)


def known(text: str) -> Known:
    """Text as a property would take it: a number if it spells one."""
    with suppress(ValueError):
        return number(text)
    return text


def calculate(name: str, *arguments: object) -> Known | None:
    """An operator's or a mathematical function's result, or None if that cannot be told."""
    if not all(isinstance(it, float | str) for it in arguments):
        return None
    if name in ("==", "!="):
        return float((arguments[0] == arguments[1]) == (name == "=="))
    if name == "~":
        return _joined("", *arguments)
    with suppress(KeyError, TypeError, ValueError, ArithmeticError):
        if all(isinstance(it, float) for it in arguments):
            result = float(_ARITHMETIC[name](*arguments))
            return result if math.isfinite(result) else None
    return None


def _joined(between: str, *parts: object) -> str | None:
    if not all(isinstance(it, float | str) for it in parts):
        return None
    text = between.join(f"{it:g}" if isinstance(it, float) else str(it) for it in parts)
    return text if len(text) <= MAX_TEXT else None


@dataclass
class Properties:
    """The property tree as far as it is known. A missing value is unknown."""

    values: dict[str, Known | None] = field(default_factory=dict)
    watched: str | None = None
    """Where a condition cannot be judged, the branch that writes this property is followed."""
    writes: int = 0
    """How often the watched property has been written."""
    written: dict[str, None] = field(default_factory=dict)
    """All that was written, in branches that were not followed too."""

    def write(self, path: str, value: Known | None) -> None:
        self.values[path], self.written[path] = value, None
        self.writes += path == self.watched

    def glide(self, path: str, value: Known | None) -> None:
        """An interpolation takes time, so the rest of the click still sees the old value."""
        self.write(path, self.values.get(path))
        self.values[_GOAL + path] = value

    def at_rest(self, path: str) -> Known | None:
        return self.values.get(_GOAL + path, self.values.get(path))


def tokens(script: str) -> list[str]:
    return [token for token in _TOKEN.findall(script) if token]


def run(script: str, properties: Properties) -> None:
    with suppress(_Return, RecursionError):
        _Run(properties, {}).value(_parse(script))


@lru_cache(maxsize=4096)
def _parse(script: str) -> Tree:
    if len(words := tokens(script)) <= MAX_TOKENS:
        with suppress(IndexError, ValueError, RecursionError):
            return _Parser(["{", *words, "}"]).statement()
    return _UNKNOWN


class _Parser:
    def __init__(self, words: list[str]) -> None:
        self._left = words[::-1]

    def _takes(self, *words: str) -> str | None:
        return self._left.pop() if self._left and self._left[-1] in words else None

    def _skip(self, opening: str) -> None:
        """Pass over a bracket and all that it holds, if that comes next."""
        depth = int(bool(self._takes(opening)))
        while depth:
            word = self._left.pop()
            depth += (word == opening) - (word == _CLOSING[opening])

    def statement(self) -> Tree:
        if self._takes("{"):
            body = []
            while not self._takes("}"):
                body.append(self.statement())
            return ("block", *body)
        if self._takes("if", "elsif"):
            self._takes("(")
            test = self._expression()
            self._takes(")")
            then = self.statement()
            has_other = self._takes("else") or self._left[-1] == "elsif"
            return "if", test, then, self.statement() if has_other else _UNKNOWN
        if self._takes("for", "foreach", "forindex", "while"):
            self._skip("(")
            self.statement()
            return _UNKNOWN
        returns = self._takes("return")
        tree = _UNKNOWN if self._left[-1] in (";", "}") else self._expression()
        self._takes(";")
        return ("return", tree) if returns else tree

    def _expression(self) -> Tree:
        self._takes("var")
        tree = self._operation(0)
        if self._takes("?"):
            then = self._expression()
            self._takes(":")
            return "if", tree, then, self._expression()
        if sign := self._takes("=", "+=", "-=", "*=", "/=", "~="):
            value = self._expression()
            return "assign", tree, value if sign == "=" else ("operator", sign[0], tree, value)
        return tree

    def _operation(self, above: int) -> Tree:
        tree = self._operand()
        while (level := _PRECEDENCE.get(self._left[-1], 0)) > above:
            tree = "operator", self._left.pop(), tree, self._operation(level)
        return tree

    def _operand(self) -> Tree:
        if self._takes("!"):
            return "not", self._operand()
        if self._takes("-"):
            return "operator", "-", ("constant", 0.0), self._operand()
        tree = self._atom()
        while self._left[-1] in (".", "(", "["):
            if self._takes("."):
                name = self._left.pop()
                tree = "member", tree, name
            elif self._takes("("):
                arguments = []
                while not self._takes(")"):
                    arguments.append(self._expression())
                    self._takes(",")
                tree = "call", tree, *arguments
            else:
                self._skip("[")
                tree = _UNKNOWN
        return tree

    def _atom(self) -> Tree:
        if self._left[-1] in ("[", "{"):
            self._skip(self._left[-1])
            return _UNKNOWN
        word = self._left.pop()
        if word == "(":
            tree = self._expression()
            self._takes(")")
            return tree
        if word == "func":
            self._skip("(")
            self._expression()
            return _UNKNOWN
        if word[0] in "\"'":
            return "constant", known(word[1:-1])
        if word.isidentifier():
            return "name", word
        return "constant", float(word)


class _Return(Exception):
    pass


@dataclass(frozen=True)
class _Node:
    path: str


_Result = Known | _Node | None


def _dotted(tree: Tree) -> str:
    match tree:
        case ("name", name):
            return str(name)
        case ("member", owner, name):
            return f"{_dotted(owner)}.{name}"
    return "?"


def _node(*parts: _Result) -> _Node | None:
    with suppress(ValueError):
        if (path := _joined("/", *parts)) is not None:
            return _Node(aircraft_path(re.sub(r"/(\d+)(?=/|$)", r"[\1]", path)))
    return None


class _Run:
    def __init__(self, properties: Properties, variables: dict[str, _Result]) -> None:
        self._properties, self._variables = properties, variables

    def value(self, tree: Tree) -> _Result:
        match tree:
            case ("constant", float() | str() as value):
                return value
            case ("name", "nil"):
                return ""
            case ("name", name):
                return self._variables.get(name)
            case ("block", *body):
                for statement in body:
                    self.value(statement)
            case ("return", result):
                self.value(result)
                raise _Return
            case ("assign", target, result):
                self._variables[_dotted(target)] = assigned = self.value(result)
                return assigned
            case ("if", test, then, otherwise):
                if (holds := self.value(test)) is not None:
                    return self.value(then if holds else otherwise)
                self._either(then, otherwise)
            case ("not", operand):
                return None if (holds := self.value(operand)) is None else float(not holds)
            case ("operator", "and" | "or" as sign, left, right):
                if (first := self.value(left)) is not None and bool(first) == (sign == "or"):
                    return first
                second = self.value(right)
                return second if first is not None or bool(second) == (sign == "or") else None
            case ("operator", sign, left, right):
                return calculate(sign, self.value(left), self.value(right))
            case ("call", function, *arguments):
                return self._call(function, [self.value(it) for it in arguments])
        return None

    def _either(self, *branches: Tree) -> None:
        """Follow the first branch that writes the watched property, or else none of them."""
        properties, before = self._properties, self._properties.writes
        for branch in branches:
            values, variables, returned = dict(properties.values), dict(self._variables), False
            try:
                self.value(branch)
            except _Return:
                returned = True
            if properties.writes > before:
                if returned:
                    raise _Return
                return
            properties.values, self._variables = values, variables

    def _call(self, function: Tree, arguments: list[_Result]) -> _Result:
        match _dotted(function), arguments:
            case "cmdarg", []:
                return _Node(ARGUMENTS)
            case "getprop", parts:
                return self._read(_node(*parts))
            case "setprop", [*parts, value]:
                return self._write(_node(*parts), value)
            case "interpolate", [place, float() | None as goal, _]:
                if gliding := place if isinstance(place, _Node) else _node(place):
                    self._properties.glide(gliding.path, goal)
            case "props.globals.getNode" | "props.globals.initNode" | "props.getNode", [path, *_]:
                return _node(path)
            case name, _ if name in _LIBRARY:
                given = {"v": arguments[0] if arguments else None}
                return _Run(self._properties, given).value(_parse(_LIBRARY[name]))
            case name, _ if name in _ARITHMETIC:
                return calculate(name, *arguments)
        if function[0] == "member" and isinstance(node := self.value(function[1]), _Node):
            return self._method(node, function[2], arguments)
        return None

    def _method(self, node: _Node, name: str, arguments: list[_Result]) -> _Result:
        match name, arguments:
            case "getNode", [path, *_]:
                return _node(node.path, path)
            case "getValue" | "getBoolValue" | "getIntValue" | "getDoubleValue", parts:
                return self._read(_node(node.path, *parts))
            case "setValue" | "setBoolValue" | "setIntValue" | "setDoubleValue", [*parts, value]:
                return self._write(_node(node.path, *parts), value)
            case "toggleBoolValue", []:
                return self._write(node, calculate("==", self._read(node), 0.0))
        return None

    def _read(self, node: _Node | None) -> Known | None:
        return self._properties.values.get(node.path) if node else None

    def _write(self, node: _Node | None, value: _Result) -> Known:
        if node:
            self._properties.write(node.path, None if isinstance(value, _Node) else value)
        return 1.0
