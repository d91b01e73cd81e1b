"""Carrying out one action of a binding when its event comes."""

from collections.abc import Hashable

from pitlink.config.acts import Act
from pitlink.contract.actions import Adjust, Cycle, Hold, Pulse, Step, Swap, Target, Toggle, Way
from pitlink.contract.outcomes import bounded
from pitlink.contract.values import number, truth
from pitlink.wiring.actuator import Actuator
from pitlink.wiring.seek import way_to_seek
from pitlink.wiring.tuning import KHZ_IN, snapped, squawk, tune

# With no `step`, a knob crosses a target's range in this many detents.
_DETENTS_A_RANGE = 100


def allowed(act: Act, actuator: Actuator) -> bool:
    return act.when is None or truth(act.when(actuator.values.latest))


def perform(act: Act, actuator: Actuator, count: int = 1, holder: Hashable = None) -> None:
    """`count` is negative for a knob that is turned back. With a `holder`, a key stays down."""
    target = actuator.actual(act.targets[0], act.state)
    if act.verb == "adjust" or act.step or (act.verb == "set" and not act.value and _steps(target)):
        adjust(act, target, count, actuator)
        return
    for _ in range(abs(count)):
        if act.verb == "swap":
            actuator.do(Swap(target, actuator.actual(act.targets[1])))
        elif act.verb == "cycle" or (act.verb == "toggle" and act.values):
            actuator.do(Cycle(target, act.values if count > 0 else act.values[::-1]))
        elif act.value is not None:
            _give_value(act, target, actuator, holder)
        elif Way.SET not in target.ways:
            _press(target, actuator, holder)
        elif act.verb == "toggle":
            actuator.do(Toggle(target))
        else:
            actuator.bring(act.targets[0], act.state, True)


def _steps(target: Target) -> bool:
    return Way.STEP in target.ways and Way.HOLD not in target.ways


def _press(target: Target, actuator: Actuator, holder: Hashable) -> None:
    if Way.HOLD in target.ways and holder:
        actuator.hold(holder, target)
    elif target.ways == {Way.HOLD}:
        actuator.hold(target, target)
        actuator.let_go(target)
        actuator.send_releases()
    else:
        actuator.do(Step(target, 1) if target.ways == {Way.STEP} else Pulse(target))


def _give_value(act: Act, target: Target, actuator: Actuator, holder: Hashable) -> None:
    assert act.value is not None
    if isinstance(act.value, tuple):
        actuator.set(target, act.value)
    elif (value := act.value(actuator.values.latest)) is None:
        actuator.complain(f"{act.value.source} has no value, so {target.name} is left alone")
    elif way_to_seek(target):
        actuator.bring(act.targets[0], act.state, value)
    elif Way.HOLD not in target.ways or Way.PULSE in target.ways:
        actuator.complain(f"{target.name} takes a `value` only if `state` says where it shows")
    elif truth(value):
        _press(target, actuator, holder)
    else:
        actuator.do(Hold(target, down=False))


def adjust(act: Act, target: Target, count: int, actuator: Actuator) -> None:
    low, high = target.range or (None, None)
    span = (high - low) / _DETENTS_A_RANGE if low is not None and high is not None else 1
    by_steps = Way.STEP in target.ways and (act.verb == "set" or Way.SET not in target.ways)
    plain_size = 1 if by_steps or act.channels else span
    size = act.step.number(actuator.values.latest) if act.step else plain_size
    if not size:
        return
    low, high = low if act.min is None else act.min, high if act.max is None else act.max
    if by_steps:
        actuator.do(Step(target, round(count * size)))
        return
    if Way.SET not in target.ways:
        actuator.complain(f"{target.name} cannot be turned. Wire it to a button or a switch")
        return
    if target.computes and not (act.channels or act.snap):
        actuator.do(Adjust(target, count * size, low, high, act.wrap))
        return
    held = actuator.values.held(target) if target.readback else actuator.values.held(target) or 0
    try:
        present = number("" if held is None else held)
        if act.channels:
            moved = _tuned(act, present, count, size)
        else:
            steps = count if size > 0 else -count
            moved = snapped(present, steps, abs(size)) if act.snap else present + count * size
            moved = bounded(moved, low, high, act.wrap)
    except (ValueError, ArithmeticError):
        actuator.complain(f"{target.name} holds no number to adjust")
        return
    actuator.set(target, moved)


def _tuned(act: Act, present: float, count: int, size: float) -> float:
    if act.channels == "squawk":
        return squawk(round(present), count if size > 0 else -count, round(abs(size)), act.digits)
    khz = KHZ_IN[act.unit]
    # A sim that counts in 10 kHz drops the last 5 of a 25 kHz channel.
    frequency = round(present * khz)
    frequency += 5 if khz == 10 and frequency % 50 == 20 else 0
    band = None
    if act.min is not None and act.max is not None:
        band = round(act.min * khz), round(act.max * khz)
    tuned = tune(frequency, round(count * size), act.channels or "", band, act.wrap)
    return tuned / khz if act.unit == "MHz" else tuned // khz
