"""The lines that are offered for an aircraft's inputs, each with the part that suits it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pitlink.config.editing.toml_values import inline_toml
from pitlink.contract.actions import Value
from pitlink.sims.flightgear.animations import CockpitControl
from pitlink.sims.flightgear.effects import properties_changed
from pitlink.sims.flightgear.interaction import interaction_with

Part = Literal["switch", "selector", "knob", "button", "lever"]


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
    return [offer for control in controls for offer in _offers(control)]


def _offers(control: CockpitControl) -> Iterator[Offer]:
    for keys in _variants(control):
        it = interaction_with(control, keys.get("mouse"), "shift" in keys)
        kind: Part = "knob" if it.steps else "switch" if it.toggles and it.readback else "button"
        changes = tuple(properties_changed(control))
        yield Offer(control, kind, {"control": control.name, **keys}, (), it.readback, changes)


def _variants(control: CockpitControl) -> Iterator[dict[str, Any]]:
    yield {}
    if control.kind == "pick":
        seen = [interaction_with(control).click]
        for button, gesture in control.gestures.items():
            if gesture not in seen:
                seen.append(gesture)
                yield {"mouse": button}
    elif control.shifted["left"].down != control.gestures["left"].down:
        yield {"shift": True}
