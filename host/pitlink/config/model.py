"""A board file once it is checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pitlink.config.faults import Fault
from pitlink.parts.base import Chip, Control
from pitlink.parts.layout import Layout

if TYPE_CHECKING:
    from pitlink.config.bindings import Wires


@dataclass(frozen=True)
class Board:
    path: Path
    name: str
    mcu: str
    """The `chip` of its `[board]` table: esp32, esp32s2, esp32s3, esp32c3 or esp32c6."""
    chips: Mapping[str, Chip]
    """An inline chip has the name of the control that declared it."""
    controls: Mapping[str, Control]
    """In file order."""
    wires: Mapping[str, "Wires"] = field(default_factory=dict)
    """By dialect."""
    cautions: tuple[Fault, ...] = ()
    """What the user should know, but does not stop the board from running."""

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.mcu, self.chips, self.controls.values())
