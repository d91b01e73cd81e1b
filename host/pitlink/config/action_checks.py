"""Actions that are well formed, but cannot do what they say on their control or their target."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pitlink.config import operations as ops
from pitlink.config.action_table import ActionTable, events_of
from pitlink.config.compiler import BoundAction
from pitlink.config.fields import is_own
from pitlink.contract.actions import Target, Value, Way
from pitlink.contract.notices import Severity, unknown
from pitlink.expressions.formulas import Expression
from pitlink.parts.base import Motion

_LISTS_OF_NUMBERS = ("values", "detents", "value")
_DECIMAL_POINTS = "A fraction takes a point, as in 0.8, and not a decimal comma"


class Finding(NamedTuple):
    key: str
    text: str
    severity: Severity = Severity.ERROR


def action_findings(action: BoundAction) -> Iterator[Finding]:
    table, control, compiled = action.table, action.control, action.compiled()
    owner = f"a {control.kind}" if control else "a transition"
    for key in action.unused_keys:
        yield Finding(key, f"`{key}` does nothing in this `{table.verb}` on {owner}. Remove it")
    if events := events_of(control):
        for event in table.on:
            if event not in events:
                yield Finding("on", unknown(f"event of {owner},", str(event), map(str, events)))
            elif type(event) is int and events.get(str(event), events[event]) != events[event]:
                text = f"{event} is one position's number and another's label"
                yield Finding("on", f"{text}. Write the label that you mean, in quotes")
    for operation in dict.fromkeys(compiled.operations.values()):
        yield from _operation_findings(operation, compiled.target, table)
    yield from _values_findings(action)
    if caution := _range_caution(table, compiled.target):
        yield Finding(table.verb, caution, Severity.WARNING)


def _operation_findings(
    operation: ops.Operation, target: Target, table: ActionTable
) -> Iterator[Finding]:
    match operation:
        case ops.Unworkable(reason, key):
            yield Finding(key, reason) if key else Finding(table.verb, reason, Severity.WARNING)
        case ops.Assign(value=tuple() as numbers):
            scalar = target.ways != {Way.SET} or target.computes or is_own(target.name)
            if scalar or not numbers:
                yield Finding("value", f"{target.name} takes one value, and not a list")
        case ops.Slide():
            yield from _lever_findings(operation, target, table)
        case ops.NextValue(values) if table.verb == "cycle" and len(values) < 2:
            yield Finding("cycle", "`cycle` needs two or more `values`")
        case ops.Click() | ops.Add() | ops.TuneRadio() | ops.TuneSquawk():
            yield from _step_findings(operation, table)


def _lever_findings(slide: ops.Slide, target: Target, table: ActionTable) -> Iterator[Finding]:
    if slide.pickup and target.ways == {Way.SET} and not target.readback:
        yield Finding("pickup", f"the sim does not report {target.name}, so remove `pickup`")
    values = [value for _, value in slide.points]
    # A cockpit control's range is not known until the aircraft has been read.
    if table.values or table.table or target.ways == {Way.SET}:
        for detent in slide.detents:
            if not min(values) <= detent <= max(values):
                runs = f"the lever runs from {min(values):g} to {max(values):g}"
                yield Finding(
                    "detents", f"{runs}, so it never reaches {detent:g}. {_DECIMAL_POINTS}"
                )
                break


def _step_findings(
    operation: ops.Click | ops.Add | ops.TuneRadio | ops.TuneSquawk, table: ActionTable
) -> Iterator[Finding]:
    step = operation.step({})
    if step is not None and (isinstance(step, str) or not step):
        yield Finding("step", "`step` is a number other than 0")
    elif step and isinstance(operation, ops.TuneSquawk) and abs(step) not in (1, 10, 100, 1000):
        yield Finding("step", "a squawk's `step` is the digit that turns: 1, 10, 100 or 1000")
    elif step and step % 1 and not isinstance(operation, ops.Add):
        yield Finding("step", "`step` counts clicks or channels here, so it is a whole number")
    match operation:
        case ops.TuneRadio() if (table.min is None) != (table.max is None):
            yield Finding("channels", "a band needs both `min` and `max`")
        case ops.TuneRadio(channels="MHz", wrap=True, band=None):
            yield Finding("wrap", "`wrap` needs `min` and `max`")
        case ops.Add(wrap=True) if None in (operation.low, operation.high):
            yield Finding("wrap", "`wrap` needs `min` and `max`")


def _values_findings(action: BoundAction) -> Iterator[Finding]:
    table, control, target = action.table, action.control, action.targets[0]
    operations = action.compiled().operations.values()
    has_own_count = any(isinstance(it, ops.NextValue) for it in operations)
    if has_own_count and table.verb == "toggle" and len(table.values) != 2:
        has_own_count = not (control and control.motion is Motion.LATCHING)
        if has_own_count:
            yield Finding("values", "a `toggle` goes between two `values`. Use `cycle` for more")
    is_counted = control and control.motion is not Motion.SLIDING and not has_own_count
    if control and is_counted and len(table.values) not in (0, count := control.position_count):
        hint = f". {_DECIMAL_POINTS}" * (len(table.values) > count)
        yield Finding("values", f"give one value for each of the {count} positions{hint}")
    if table.min is not None and table.max is not None and table.min >= table.max:
        yield Finding("max", "`max` must be above `min`")
    if sum(map(bool, (table.values, table.table, (table.min, table.max) != (None, None)))) > 1:
        yield Finding("values", "use only one of `values`, `table`, and `min` with `max`")
    # A toggle would be worked again and again towards a value that it can never hold.
    if target.ways == {Way.TOGGLE} and not table.state:
        if not all(value in (0, 1) for value in _constants(table)):
            key = "values" if table.values else "value"
            yield Finding(key, f"{target.name} is 0 or 1. Use only those")
        many = control and control.motion is Motion.LATCHING and control.position_count > 2
        if many and not (table.values or table.on or table.value):
            text = f"{target.name} is 0 or 1. Say which for each position, with `values`"
            yield Finding(table.verb, text)


def _constants(table: ActionTable) -> list[Value]:
    value = table.value({}) if isinstance(table.value, Expression) else None
    return [*table.values, *(() if value is None else (value,))]


def _range_caution(table: ActionTable, target: Target) -> str | None:
    """Only a caution, since the range of a mod's key is a guess."""
    if not (span := target.range):
        return None
    factor, offset = table.units or (1, 0)
    ends = [end for end in (table.min, table.max) if end is not None]
    for value in (*_constants(table), *ends, *(value for _, value in table.table or ())):
        if isinstance(value, str) or not span[0] <= value * factor + offset <= span[1]:
            runs = f"{target.name} runs from {span[0]:g} to {span[1]:g}"
            return f"{runs}, so it cannot take {value!r:.40}. Keep within that"
    return None


def lists_of_any_length(action: BoundAction) -> Iterator[tuple[str, tuple[Value, ...]]]:
    """The lists in which a decimal comma would pass for one more number, each with its key."""
    counted = action.control and not any(
        isinstance(it, ops.Slide | ops.NextValue) for it in action.compiled().operations.values()
    )
    for key in _LISTS_OF_NUMBERS:
        numbers = getattr(action.table, key)
        if isinstance(numbers, tuple) and len(numbers) > 2 and not (counted and key == "values"):
            yield key, numbers


def decimal_comma_fault(key: str, numbers: tuple[Value, ...], text: str) -> str | None:
    """`text` is the file from the key's line on. TOML reads [0, 0,8] as three whole numbers, so
    only the spacing shows what was meant."""
    for found in re.finditer(rf"\b{key}\s*=\s*\[([-+\d.,\s]*)\]", re.sub(r"#.*", "", text)):
        written = found[1].strip().rstrip(",")
        if [float(it) for it in re.findall(r"[-+]?\d+(?:\.\d+)?", written)] != list(numbers):
            continue
        is_mixed = re.search(r"(?<![\d.])\d+,\d+(?![\d.])", written) and re.search(r",\s", written)
        # With no spaces at all, only a 0 in the middle of rising numbers is suspect.
        is_odd = re.search(r"(?:^|,)(?:[\d.]+,0,[1-9]|-1,0,[2-9])\d*(?:,|$)", written)
        if is_mixed or (key == "values" and is_odd):
            return (
                f"`{key}` reads as {len(numbers)} numbers. {_DECIMAL_POINTS}. If that "
                "many are meant, put a space after every comma"
            )
    return None
