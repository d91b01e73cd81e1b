"""Encodes mouse clicks as messages. Bindings travel beside a fixed script, never inside it."""

from dataclasses import replace

from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.animations import Gesture
from pitlink.sims.flightgear.interaction import Slider

MAX_CLICKS = 1000

# Not props.runBinding: its conditions differ from the sim's own, and take "true" for unequal to 1.
# An empty condition is never compiled, since FlightGear 2024.1 takes that for an error.
_SCRIPT = """
var job = cmdarg();
var holds = func(node) {
    var condition = node.getNode("condition");
    if (condition == nil or size(condition.getChildren()) == 0) return 1;
    return props.compileCondition(condition).test();
};
var takes = func(gesture) {
    if (!holds(gesture)) return 0;
    foreach (var binding; gesture.getChildren("down")) if (holds(binding)) return 1;
    return !gesture.getValue("may-pass");
};
var fire = func(gesture, name) {
    if (holds(gesture)) foreach (var binding; gesture.getChildren(name))
        if (holds(binding)) fgcommand(binding.getValue("command"), binding);
};
for (var left = job.getValue("times"); left > 0; left -= 1)
    foreach (var gesture; [job] ~ job.getChildren("fallback")) if (takes(gesture)) {
        for (var runs = gesture.getValue("runs"); runs > 0; runs -= 1) fire(gesture, "down");
        fire(gesture, "up");
        break;
    }
"""


def _run(gesture: Gesture, clicks: int = 1, *, lets_go: bool = True) -> str:
    first, *others = (
        {
            "condition": it.condition,
            "down": it.down,
            "up": it.up if lets_go else [],
            "runs": it.times,
            "may-pass": int(it.is_pick),
        }
        for it in (gesture, *gesture.fallbacks)
    )
    times = min(clicks, MAX_CLICKS // max(gesture.times, 1))
    return messages.command(
        "nasal", {"script": _SCRIPT, "times": times, "fallback": others} | first
    )


def press(gesture: Gesture) -> str:
    return _run(gesture, lets_go=False)


def release(gesture: Gesture) -> list[str]:
    """Only the sim knows which of several actions took the press, so all of them are let go."""
    return [_run(Gesture([], it.up, None, it.condition)) for it in (gesture, *gesture.fallbacks)]


def click(gesture: Gesture, count: int = 1) -> str:
    return _run(gesture, count)


def slide(slider: Slider, value: float) -> str:
    if slider.range:
        value = min(max(value, slider.range[0]), slider.range[1])
    assigns = [
        {key: move[key] for key in ("property", "condition") if key in move}
        | {"command": "property-assign", "value": float(value)}
        for move in slider.moves
    ]
    return _run(replace(slider.rest, down=[*assigns, *slider.rest.down]))
