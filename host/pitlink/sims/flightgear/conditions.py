"""A model's conditions and expressions, worked out as SimGear's `condition.cxx` and
`SGExpression.cxx` do.

A formula is a list of an operator and its operands, so that it can be stored as JSON. What a
property holds keeps the sim's type, since the left side's type decides how two things compare.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any

from pitlink.contract.actions import Value
from pitlink.contract.values import interpolate
from pitlink.sims.flightgear.animations import aircraft_path
from pitlink.sims.flightgear.property_list import Budget, Prop

Formula = list[Any]
Held = Mapping[str, Value | None]

ALWAYS: Formula = ["and"]
# A panel shows the same wherever the pilot looks, and however the sim draws its picture.
_VIEW = ("/sim/current-view/", "/sim/rendering/")
_LEADING_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_COMPARISONS = {
    "equals": ("=", (0,)),
    "not-equals": ("!=", (-1, 1)),
    "less-than": ("<", (-1,)),
    "less-than-equals": ("<=", (-1, 0)),
    "greater-than": (">", (1,)),
    "greater-than-equals": (">=", (0, 1)),
}
_OF_ONE: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(math, name) for name in ("atan", "exp", "log", "log10", "sqrt", "fabs")},
    "acos": lambda x: math.acos(min(1.0, max(-1.0, x))),
    "asin": lambda x: math.asin(min(1.0, max(-1.0, x))),
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "sqr": lambda x: x * x,
    "deg2rad": math.radians,
    "rad2deg": math.degrees,
}
_OF_TWO: dict[str, Callable[[float, float], float]] = {
    "div": operator.truediv,
    "mod": math.fmod,
    "pow": math.pow,
    "atan2": math.atan2,
}
_OF_ANY: dict[str, Callable[[float, float], float]] = {
    "sum": operator.add,
    "difference": operator.sub,
    "dif": operator.sub,
    "product": operator.mul,
    "prod": operator.mul,
    "min": min,
    "max": max,
}


def as_number(value: Value | None) -> float:
    """Text counts as the number with which it begins, or as 0."""
    if not isinstance(value, str):
        return float(value or 0)
    return float(found[0]) if (found := _LEADING_NUMBER.match(value[:60])) else 0.0


def as_truth(value: Value | None) -> bool:
    return value == "true" or as_number(value) != 0


def as_text(value: Value | None) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return f"{value:.10g}" if isinstance(value, float) else "" if value is None else str(value)


def number_at(node: Prop, name: str, default: float) -> float:
    return as_number(text) if (text := node.get(name)) else default


def property_at(text: str) -> Formula:
    """An empty path is the root of the tree, which holds nothing."""
    return ["property", aircraft_path(text)] if text.strip() else ["value", ""]


def all_of(*conditions: Formula) -> Formula:
    terms = [term for it in conditions for term in (it[1:] if it[0] == "and" else [it])]
    return terms[0] if len(terms) == 1 else ["and", *terms]


def read_condition(node: Prop | None, budget: Budget) -> Formula:
    """Raises ValueError for one that the sim would refuse."""
    return (_condition("and", node, budget, 0) if node else None) or ALWAYS


def _condition(name: str, node: Prop, budget: Budget, depth: int) -> Formula | None:
    """None is for what has no say."""
    budget.spend(depth)
    if name in ("true", "false"):
        return ["value", name == "true"]
    if name == "property" or name in _COMPARISONS:
        test = property_at(node.value) if name == "property" else _comparison(name, node, budget)
        return None if any(path.startswith(_VIEW) for path in paths_in(test)) else test
    if name not in ("and", "or", "not"):
        return None
    known = {"and", "or", "not", "property", "true", "false", *_COMPARISONS}
    children = [(key, it) for (key, _), it in node.children.items() if key in known]
    read = [_condition(key, it, budget, depth + 1) for key, it in children]
    terms = [term for term in read if term]
    if name == "not":
        return ["not", read[0]] if read and read[0] else None
    if name == "or":
        return ["or", *terms] if len(terms) == len(read) else None
    return all_of(*terms) if terms or not read else None


def _comparison(name: str, node: Prop, budget: Budget) -> Formula:
    if len(node.children) not in (2, 3):
        raise ValueError(f"its <{name}> does not compare two things")
    sides: list[Formula] = []
    for (key, _), side in node.children.items():
        match key.removeprefix("precision-"):
            case "property":
                sides.append(property_at(side.value))
            case "value":
                sides.append(["value", _typed(side)])
            case "expression":
                sides.append(["sum", read_expression(side, budget)])
            case _:
                raise ValueError(f"its <{name}> holds a <{key}>")
    return [name, *sides]


def _typed(node: Prop) -> Value:
    if node.type == "bool":
        return as_truth(node.value.strip())
    if node.type in ("int", "long"):
        return int(as_number(node.value))
    return as_number(node.value) if node.type in ("float", "double") else node.value


def read_expression(node: Prop, budget: Budget) -> Formula:
    """The number that an <expression> gives. Raises ValueError for one that the sim refuses."""
    for (name, _), child in node.children.items():
        return _expression(name, child, budget, 0)
    raise ValueError("its <expression> is empty")


def _expression(name: str, node: Prop, budget: Budget, depth: int) -> Formula:
    budget.spend(depth)
    if name == "value":
        return ["value", as_number(node.value)]
    if name == "property":
        return property_at(node.value)
    operands = [
        _expression(key, child, budget, depth + 1)
        for (key, _), child in node.children.items()
        if key not in ("entry", "clipMin", "clipMax")
    ]
    if name == "table" and operands:
        return through_table(operands[0], node)
    if name == "clip" and operands:
        return clipped(operands[0], node, "clipMin", "clipMax")
    count = len(operands)
    if not (count and name in _OF_ANY | {1: _OF_ONE, 2: _OF_TWO}.get(count, {})):
        raise ValueError(f"its expression has a <{name}> that FlightGear does not work out")
    return [name, *operands]


def through_table(formula: Formula, table: Prop) -> Formula:
    points = {number_at(it, "ind", 0): number_at(it, "dep", 0) for it in table.each("entry")}
    return ["table", formula, [list(point) for point in sorted(points.items())] or [[0.0, 0.0]]]


def clipped(formula: Formula, node: Prop, low: str, high: str) -> Formula:
    for limit, name in (("max", low), ("min", high)):
        if node.get(name):
            formula = [limit, formula, ["value", number_at(node, name, 0)]]
    return formula


def paths_in(formula: Formula) -> Iterator[str]:
    if formula[0] == "property":
        yield formula[1]
    elif formula[0] != "value":
        for operand in formula[1:2] if formula[0] == "table" else formula[1:]:
            yield from paths_in(operand)


def bounds(formula: Formula) -> tuple[float, float] | None:
    """Its least and greatest value, if a table or two limits fix them."""
    match formula:
        case ["table", _, points]:
            return min(y for _, y in points), max(y for _, y in points)
        case ["min", ["max", _, ["value", low]], ["value", high]]:
            return low, high
    return None


def in_words(condition: Formula) -> str:
    name, *operands = condition
    if name in ("property", "value"):
        return as_text(operands[0]).strip() or '""'
    if name in _COMPARISONS:
        return f" {_COMPARISONS[name][0]} ".join(map(in_words, operands[:2]))
    if name not in ("and", "or", "not"):
        return " with ".join(dict.fromkeys(paths_in(condition))) or "a number"
    terms = [f"({in_words(it)})" if it[0] in ("and", "or") else in_words(it) for it in operands]
    return f"not {terms[0]}" if name == "not" else f" {name} ".join(terms)


def evaluate(formula: Formula, held: Held) -> Value | None:
    """Raises ArithmeticError or ValueError where the sim would get no finite number."""
    name: str = formula[0]
    if name == "property":
        return held.get(formula[1])
    if name == "value":
        value: Value = formula[1]
        return value
    if name == "table":
        return interpolate(formula[2], as_number(evaluate(formula[1], held)))
    operands = (evaluate(operand, held) for operand in formula[1:])
    if name in _COMPARISONS:
        return _order(*operands) in _COMPARISONS[name][1]
    if name in ("and", "or", "not"):
        holds = (all if name == "and" else any)(map(as_truth, operands))
        return holds != (name == "not")
    numbers = map(as_number, operands)
    if name in _OF_ONE:
        return float(_OF_ONE[name](*numbers))
    return reduce(_OF_TWO.get(name) or _OF_ANY[name], numbers)


def _order(left: Value | None, right: Value | None, precision: Value | None = None) -> int:
    """-1, 0 or 1. A property that has never been set is empty text, which does not equal 0."""
    margin = abs(as_number(precision)) / 2
    if isinstance(left, bool):
        return left - as_truth(right)
    if isinstance(left, int):
        difference, margin = float(left - int(as_number(right))), int(margin)
    elif isinstance(left, float):
        # The sim reports six decimals, so finer differences are not real.
        difference = round(left - as_number(right), 6)
    else:
        length = None if precision is None else int(2 * margin)
        one, other = (as_text(side)[:length] for side in (left, right))
        return (one > other) - (one < other)
    return (difference > margin) - (difference < -margin)
