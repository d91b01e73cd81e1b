"""A board file once it is checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from pydantic import Field

from pitlink.config.compiler import BoundAction
from pitlink.config.faults import Fault
from pitlink.config.fields import PANEL, Formula
from pitlink.config.output_bindings import OutputBinding
from pitlink.config.state import State, Transition
from pitlink.expressions.formulas import Expression
from pitlink.parts.base import Chip, Control, Table
from pitlink.parts.layout import Layout
from pitlink.parts.pins import JOYSTICK
from pitlink.platforms.esp32 import MCUS

NO_CHIP = "none"
"""The `mcu` of a file whose instruments are only on the page."""


class Lighting(Table):
    """The keys of `[board]` that act on all of its outputs."""

    power: Formula | None = Field(None, description="All outputs are dark unless this is true.")
    lamp_test: Formula | None = Field(None, description="Lamps and displays light while true.")
    dimmer: Formula | None = Field(None, description="Scales all brightness, from 0 to 1.")


def split_override(pattern: str) -> tuple[str, str | None]:
    """The aircraft and the version, if any, of `[aircraft."AIRCRAFT@VERSION"]`."""
    aircraft, at, version = pattern.lower().partition("@")
    return (aircraft.strip(), version.strip()) if at else (aircraft, None)


def override_applies(pattern: str, aircraft: str | None, version: str | None) -> bool:
    """A version also stands for its later parts, so that 2020.3 matches 2020.3.16."""
    name, release = split_override(pattern)
    if not (aircraft and fnmatchcase(aircraft.lower(), name)):
        return False
    if release is None or version is None:
        return release is None
    return any(fnmatchcase(version.lower(), it) for it in (release, f"{release}.*"))


@dataclass
class BindingSet:
    """The bindings for one sim, by the name of their control or variable."""

    inputs: dict[str, tuple[BoundAction, ...]] = field(default_factory=dict)
    outputs: dict[str, tuple[OutputBinding, ...]] = field(default_factory=dict)
    derived: dict[str, Expression] = field(default_factory=dict)
    transitions: list[Transition] = field(default_factory=list)


@dataclass(frozen=True)
class Board:
    path: Path
    name: str
    mcu: str
    """The `chip` of its `[board]` table, such as esp32s3 or joystick."""
    chips: Mapping[str, Chip]
    """An inline chip has the name of the control that declared it."""
    controls: Mapping[str, Control]
    """In file order."""
    bindings: Mapping[tuple[str | None, str], BindingSet] = field(default_factory=dict)
    """By aircraft pattern, which is None outside an override, and by dialect or `panel`."""
    state: Mapping[str, State] = field(default_factory=dict)
    lighting: Lighting = field(default_factory=Lighting)
    files: tuple[Path, ...] = ()
    """With those that it includes, and those of its modules."""
    made_by: Mapping[str, str] = field(default_factory=dict)
    """The name of the module or keypad, for each control that one has made."""
    cautions: tuple[Fault, ...] = ()
    """What the user should know, but does not stop the board from running."""
    device: str | None = None
    """A joystick's own name."""
    device_id: str | None = None
    """Which of several joysticks with that name it is."""

    @property
    def is_joystick(self) -> bool:
        return self.mcu == JOYSTICK

    @property
    def has_hardware(self) -> bool:
        return self.mcu != NO_CHIP

    @property
    def nothing_to_flash(self) -> str | None:
        """Why this board takes no firmware, if it takes none."""
        what = "is a joystick" if self.is_joystick else "runs on this computer"
        return None if self.mcu in MCUS else f"`{self.name}` {what}, so there is nothing to flash"

    def require_hardware(self, verb: str) -> None:
        """Raises ValueError."""
        if not self.has_hardware:
            where = "is only on the page, as its [board] has no `chip`"
            raise ValueError(f"`{self.name}` {where}, so there is no board to {verb}")

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.mcu, self.chips, self.controls.values())

    def _overridden(self, key: str, aircraft: str | None, version: str | None) -> BindingSet:
        merged = BindingSet()
        for (pattern, its_key), bindings in self.bindings.items():
            if its_key == key and (pattern is None or override_applies(pattern, aircraft, version)):
                merged.inputs |= bindings.inputs
                merged.outputs |= bindings.outputs
                merged.derived |= bindings.derived
                merged.transitions += bindings.transitions
        return merged

    def wiring(
        self, dialect: str, aircraft: str | None = None, version: str | None = None
    ) -> BindingSet:
        """All that holds in one sim. An input does its `panel` actions and then the sim's. An
        output or a variable follows the sim's binding if it has one."""
        own, sim = (self._overridden(key, aircraft, version) for key in (PANEL, dialect))
        inputs = {it: own.inputs.get(it, ()) + sim.inputs.get(it, ()) for it in self.controls}
        return BindingSet(
            {name: actions for name, actions in inputs.items() if actions},
            own.outputs | sim.outputs,
            own.derived | sim.derived,
            sim.transitions,
        )
