"""The lines that are offered for an aircraft's inputs, each with the part that suits it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from pitlink.config.editing.toml_values import inline_toml
from pitlink.contract.actions import Value
from pitlink.sims.flightgear.animations import Args, CockpitControl
from pitlink.sims.flightgear.effects import KEYS_UP, Effect, goes_round, number_in, properties_in
from pitlink.sims.flightgear.interaction import MOVES, Cockpit, Interaction, marked_positions
from pitlink.sims.flightgear.nasal import known

Part = Literal["switch", "selector", "knob", "button", "lever"]

MOST_POSITIONS = 12
"""As many as a rotary switch has. A control with more is offered for a knob."""
_MOST_IN_A_RING = 7
_MOST_NEEDS = 3
_CAP_TRAVEL = 0.05


@dataclass(frozen=True)
class Offer:
    """One way to wire a cockpit control. A knob that can also be pushed has two."""

    control: CockpitControl
    kind: Part
    keys: dict[str, Any]
    """The binding's table."""
    positions: tuple[Value, ...] = ()
    """The value of each position of a switch or selector, or of the two ends of a lever."""
    readback: str | None = None
    """The property that holds its position."""
    changes: tuple[str, ...] = ()
    """The properties that it is seen to change, without sounds and animations."""
    note: str = ""
    """What else the user has to know, as a clause."""

    @property
    def toml(self) -> str:
        """What follows `flightgear = `."""
        return inline_toml(self.keys)


def offers_for(controls: Sequence[CockpitControl]) -> list[Offer]:
    """`controls` are all of one aircraft's, since some work only together with another."""
    cockpit = Cockpit(controls)
    return [offer for control in controls for offer in _offers(cockpit, control)]


def _offers(cockpit: Cockpit, control: CockpitControl) -> Iterator[Offer]:
    """The plain line, and then one for each thing that the mouse can do and no line yet does."""
    covered: list[list[Args]] = []
    variants: list[dict[str, Any]] = [{}, *({"mouse": it} for it in control.gestures)]
    shifted, plain = (it.get("wheel-up") for it in (control.shifted, control.gestures))
    if shifted and (not plain or shifted.down != plain.down):
        variants.append({"shift": True})
    by_button = cockpit.effects(control.gestures)
    for keys in variants:
        if "mouse" in keys and _job(by_button[keys["mouse"]]) in covered:
            continue
        interaction = cockpit.interaction(control, keys.get("mouse"), "shift" in keys)
        click = cockpit.effect(interaction.click)
        if (
            not interaction.positions
            and interaction.readback == control.shown
            and interaction.steps
        ):
            interaction = replace(interaction, positions=marked_positions(control))
        steps = [cockpit.effect(it) for it in interaction.steps or ()]
        is_turned = bool(steps) and (_job(click) in map(_job, steps) or "mouse" not in keys)
        kind = _part_for(control, interaction, steps) if is_turned or not steps else "button"
        if steps and kind == "button" and "shift" not in keys:
            # Each way of a switch that springs back is held by a button of its own.
            interaction = replace(interaction, readback=None, positions=())
        used = [click] if kind == "button" or not steps else steps
        covered += map(_job, used)
        if kind == "switch" and not steps:
            path, ends = interaction.readback or "", list(interaction.positions)
            covered += (_job(it) for it in by_button.values() if _flips(it, path, ends))
        yield _offer(control, kind, keys, interaction, used)


def _job(effect: Effect) -> list[Args]:
    """Buttons whose bindings differ only in their conditions do one job."""
    bindings = effect.down or effect.gesture.down
    return [{key: it[key] for key in it if _matters(key, it)} for it in bindings]


def _matters(key: str, binding: Args) -> bool:
    if key == "offset":
        return binding["command"] in MOVES or "cmdarg" in str(binding.get("script"))
    return key != "condition"


def _flips(effect: Effect, path: str, ends: list[Value]) -> bool:
    values = [known(str(it)) for it in ends]
    return bool(values) and [effect.after(path, it) for it in values] == values[::-1]


def _part_for(control: CockpitControl, interaction: Interaction, steps: list[Effect]) -> Part:
    count = len(interaction.positions)
    if interaction.toggles:
        return "switch" if interaction.readback else "button"
    if not steps:
        return "selector" if 2 < count <= MOST_POSITIONS else "button"
    if count == 2:
        return "switch"
    readback = interaction.readback or ""
    is_endless = count > _MOST_IN_A_RING and goes_round(
        readback, steps[0], [known(str(it)) for it in interaction.positions]
    )
    if 2 < count <= MOST_POSITIONS and not is_endless:
        return "selector"
    if all(it.written and not it.script and _springs_back(it) for it in steps):
        return "button"
    is_slider = control.kind == "slider" and interaction.slide and interaction.slide.range
    return "lever" if is_slider else "knob"


def _springs_back(effect: Effect) -> bool:
    return set(effect.written) <= set(effect.put_back)


def _offer(
    control: CockpitControl,
    kind: Part,
    keys: dict[str, Any],
    interaction: Interaction,
    used: list[Effect],
) -> Offer:
    keys = {"control": control.name, **keys}
    positions: tuple[Value, ...] = ()
    if kind == "lever" and interaction.slide and interaction.slide.range:
        positions = interaction.slide.range
    elif kind in ("switch", "selector"):
        positions = interaction.positions or (0, 1)
        if positions != (0, 1):
            keys["values"] = list(positions)
    changes = tuple(dict.fromkeys(path for effect in used for path in _changes(effect)))
    notes = []
    if interaction.partner and kind != "button":
        notes.append(f"it goes the other way through {interaction.partner}, but not for a button")
    if interaction.toggles and not interaction.readback:
        notes.append("a switch needs `state`")
    elif kind == "button" and control.shown and not changes:
        notes.append(f"a switch needs `state`, which may be {control.shown}")
    if needs := _needs(used[0], changes):
        notes.append(f"it depends on {', '.join(needs)}")
    return Offer(control, kind, keys, positions, interaction.readback, changes, "; ".join(notes))


def _changes(effect: Effect) -> list[str]:
    """A button's cap moves by a millimetre or so, or is put back while something else is not."""
    lasting = [it for it in effect.written if it not in effect.put_back]
    caps = {
        binding.get("property")
        for binding in effect.down
        if lasting or 0 < abs(number_in(binding, "value") or 0) < _CAP_TRAVEL
    }
    return [it for it in effect.written if it in lasting or it not in caps]


def _needs(effect: Effect, changes: Sequence[str]) -> list[str]:
    """What its first binding waits for, such as a guard or a supply of power."""
    conditions = [effect.gesture.condition, *(it.get("condition") for it in effect.down[:1])]
    paths = (path for it in conditions if isinstance(it, dict) for path in properties_in(it))
    others = (it for it in dict.fromkeys(paths) if it not in changes and it not in KEYS_UP)
    return list(others)[:_MOST_NEEDS]
