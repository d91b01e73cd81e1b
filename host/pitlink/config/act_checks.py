"""Actions that are well formed, but cannot do what they say on their control or their target."""

from collections.abc import Iterator

from pitlink.config.acts import Act, events_of
from pitlink.config.expressions import Expression
from pitlink.config.fields import is_own
from pitlink.config.report import unknown
from pitlink.contract.actions import Value, Way
from pitlink.parts.base import Input, Motion

_TUNING = {"step", "min", "max", "wrap", "channels", "unit"}
_ADJUSTING: dict[str | None, set[str]] = {
    None: {"step", "min", "max", "wrap", "snap"},
    "squawk": {"step", "wrap", "channels", "digits"},
}
_SHAPING = {"table", "deadzone", "curve", "detents", "pickup", "units"}


def _keys_read(act: Act, motion: Motion | None) -> set[str]:
    keys = {act.verb, "when"}
    if motion is Motion.SLIDING:
        return keys | _SHAPING | {"values", "min", "max"}
    keys |= {"on"} if motion else set()
    keys |= {"after"} if {"long", "short", "repeat"} & set(act.on) else set()
    keys |= {"every"} if "repeat" in act.on else set()
    if act.verb == "set" and act.value is not None:
        return keys | {"value", "state"}
    ways, turns = act.targets[0].ways, motion is Motion.ROTARY
    if act.verb in ("set", "adjust") and Way.STEP in ways:
        if act.verb == "adjust" or act.on or motion is not Motion.LATCHING:
            keys |= {"step", "accelerate"} if turns else {"step"}
    elif act.verb == "adjust" or (act.verb == "set" and turns and (act.step or not act.on)):
        keys |= _ADJUSTING.get(act.channels, _TUNING) | ({"accelerate"} if turns else set())
    follows = act.verb in ("set", "toggle") and not act.on and not act.step
    if motion is Motion.LATCHING and follows:
        keys |= {"values"} if act.state or ways != {Way.PULSE} else set()
    elif act.verb == "cycle" or (Way.SET in ways and (act.verb == "toggle" or follows)):
        keys |= {"values"} if act.verb != "set" or motion is Motion.MOMENTARY else set()
    if act.verb in ("set", "toggle") and motion in (Motion.LATCHING, Motion.MOMENTARY):
        keys |= {"state"}
    return keys


def _value_faults(act: Act, control: Input | None) -> Iterator[tuple[str, str]]:
    """Values that the target can never hold, towards which it would be worked again and again."""
    target, motion = act.targets[0], control.motion if control else None
    scalar = target.ways != {Way.SET} or target.computes or is_own(target.name)
    if isinstance(act.value, tuple) and (scalar or not act.value):
        yield "value", f"{target.name} takes one value, and not a list"
    elif act.value is not None and target.ways == {Way.PULSE} and not act.state:
        yield "value", f"{target.name} only fires. Remove `value`, or add `state` to read it back"
    if target.ways == {Way.TOGGLE} and not act.state:
        if not all(value in (0, 1) for value in _constants(act)):
            yield "values" if act.values else "value", f"{target.name} is 0 or 1. Use only those"
        many = control and motion is Motion.LATCHING and control.position_count > 2
        if many and not (act.values or act.on or act.value):
            yield act.verb, f"{target.name} is 0 or 1. Say which for each position, with `values`"
    if act.pickup and target.ways == {Way.SET} and not target.readback:
        yield "pickup", f"the sim does not report {target.name}, so remove `pickup`"


def _step_faults(act: Act) -> Iterator[tuple[str, str]]:
    step = act.step({}) if act.step else None
    if step is not None and (isinstance(step, str) or not step):
        yield "step", "`step` is a number other than 0"
    elif step and act.channels == "squawk" and abs(step) not in (1, 10, 100, 1000):
        yield "step", "a squawk's `step` is the digit that turns: 1, 10, 100 or 1000"
    elif step and step % 1 and (act.channels or Way.STEP in act.targets[0].ways):
        yield "step", "`step` counts clicks or channels here, so it is a whole number"
    if act.channels and (act.min is None) != (act.max is None):
        yield "channels", "a band needs both `min` and `max`"
    if act.min is not None and act.max is not None and act.min >= act.max:
        yield "max", "`max` must be above `min`"
    goes_round = act.targets[0].range or act.channels not in (None, "MHz")
    if act.wrap and None in (act.min, act.max) and not goes_round:
        yield "wrap", "`wrap` needs `min` and `max`"


def _constants(act: Act) -> list[Value]:
    value = act.value({}) if isinstance(act.value, Expression) else None
    return [*act.values, *(() if value is None else (value,))]


def range_caution(act: Act) -> str | None:
    """Only a caution, since the range of a mod's key is a guess."""
    if not (span := act.targets[0].range):
        return None
    factor, offset = act.units or (1, 0)
    ends = [end for end in (act.min, act.max) if end is not None]
    for value in (*_constants(act), *ends, *(value for _, value in act.table or ())):
        if isinstance(value, str) or not span[0] <= value * factor + offset <= span[1]:
            runs = f"{act.targets[0].name} runs from {span[0]:g} to {span[1]:g}"
            return f"{runs}, so it cannot take {value!r:.40}. Keep within that"
    return None


def act_faults(act: Act, control: Input | None) -> Iterator[tuple[str, str]]:
    """What cannot work on this kind of control, or in a transition, each with its key."""
    motion, target = control.motion if control else None, act.targets[0]
    owner = f"a {control.kind}" if control else "a transition"
    for key in act.model_fields_set - _keys_read(act, motion):
        yield key, f"`{key}` does nothing in this `{act.verb}` on {owner}. Remove it"
    if events := events_of(control):
        for event in act.on:
            if event not in events:
                yield "on", unknown(f"event of {owner},", str(event), map(str, events))
    if motion is Motion.SLIDING and (act.verb != "set" or Way.SET not in target.ways):
        yield act.verb, f"a lever can only `set` something that takes a value, unlike {target.name}"
    if motion is Motion.SLIDING and act.values:
        if len(act.values) < 2 or any(isinstance(value, str) for value in act.values):
            yield "values", "a lever's `values` are two or more numbers, from one end to the other"
    elif act.verb == "cycle":
        if len(act.values) < 2:
            yield "cycle", "`cycle` needs two or more `values`"
    elif act.verb == "toggle" and act.values and motion is not Motion.LATCHING:
        if len(act.values) != 2:
            yield "values", "a `toggle` goes between two `values`. Use `cycle` for more"
    elif act.values and control and len(act.values) != control.position_count:
        yield "values", f"give one value for each of the {control.position_count} positions"
    if sum(map(bool, (act.values, act.table, (act.min, act.max) != (None, None)))) > 1:
        yield "values", "use only one of `values`, `table`, and `min` with `max`"
    needed = {"adjust": {Way.SET, Way.STEP}, "swap": {Way.SET}, "cycle": {Way.SET}}.get(act.verb)
    for each in act.targets:
        if needed and not (needed & each.ways and (each.readback or act.verb == "adjust")):
            yield act.verb, f"{each.name} cannot be used with `{act.verb}`. Write it bare"
    yield from _value_faults(act, control)
    yield from _step_faults(act)
    if motion is Motion.ROTARY and not act.on and not {Way.SET, Way.STEP} & target.ways:
        yield act.verb, f'{target.name} has no direction. Add on = "cw" or on = "ccw"'
