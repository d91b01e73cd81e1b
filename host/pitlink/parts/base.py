"""What every kind of control or chip has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from pitlink.contract.board import Position
from pitlink.contract.values import Labelled
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Lead,
    Socket,
    Terminal,
    powered,
)
from pitlink.parts.layout import Layout
from pitlink.parts.pins import PinUse

Key = tuple[str | int, ...]


class Table(BaseModel):
    """A table in a board file. A key that nothing reads is an error."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
        use_attribute_docstrings=False,
    )


class Part(Table, ABC):
    kind: ClassVar[str]
    """A control's table, as in `[switch.NAME]`, or a chip's `type`."""

    file_keys: ClassVar[tuple[str, ...]] = ()
    """Keys that name a file, which is looked for beside the board file that has the key."""

    joystick_only: ClassVar[bool] = False
    """It is a joystick's own motor, which no other board has."""

    name: str

    def pin_uses(self) -> Iterator[PinUse]:
        return iter(())

    def faults(self, chips: Mapping[str, "Chip"]) -> Iterator[tuple[Key, str]]:
        """What cannot work with the chips that the board has, each with the key to blame."""
        return iter(())

    def mcu_faults(self, mcu: str, chips: Mapping[str, "Chip"]) -> Iterator[tuple[Key, str]]:
        """What cannot work on this kind of board, each with the key to blame."""
        return iter(())

    def cautions(self, mcu: str, chips: Mapping[str, "Chip"]) -> Iterator[tuple[Key, str]]:
        """What will work only in part on this kind of board, each with the key to blame."""
        return iter(())

    def claims(self, chips: Mapping[str, "Chip"]) -> Iterator[tuple[Key, str]]:
        """Things other than pins that only one part may have, each by its name in a message."""
        return iter(())

    @abstractmethod
    def attach(self, layout: Layout) -> None:
        """Add this part's devices, and its reader or painter, to a board's layout."""

    def connect(self, circuit: Circuit) -> None:
        """Add what must be soldered for it. By default, that is a module on 3.3 V."""
        if terminals := self.signals(circuit):
            circuit.add(Component(self.name, self.kind, [*terminals, *powered()]))

    def signals(self, circuit: Circuit) -> list[Terminal]:
        """A terminal for each of its pins, named after the pin's key."""
        return [
            Terminal(" ".join(map(str, use.key[1:] or use.key)).upper(), circuit.lead(use.pin))
            for use in self.pin_uses()
        ]


class Chip(Part):
    start_order: ClassVar[int] = 2
    """Chips with a lower number are set up sooner."""

    @property
    def pin_count(self) -> int:
        """How many pins it offers to other parts. See `Expander`."""
        return 0

    def socket(self, number: int) -> Socket:
        """One of the pins that it offers, by the name that is printed on the chip."""
        return Socket(Lead(self.name, f"P{number}"))


class Control(Part):
    """A part that is wired to a sim."""


class Motion(StrEnum):
    """What an input physically does, which decides how it acts on a sim."""

    LATCHING = "latching"
    MOMENTARY = "momentary"
    ROTARY = "rotary"
    SLIDING = "sliding"


class Input(Control):
    motion: ClassVar[Motion]

    sync: bool = True

    @property
    def position_count(self) -> int:
        """How many places a latching or momentary input can stand in."""
        return 2

    @property
    def position_labels(self) -> tuple[str, ...]:
        """What the board file calls each position, if it names them."""
        return ()

    def value_at(self, position: Position) -> Position:
        """A position as formulas see it."""
        if position < len(labels := self.position_labels):
            return Labelled(int(position), labels[int(position)])
        return position

    @property
    def sprung(self) -> frozenset[int]:
        """The positions that it leaves by itself when let go."""
        return frozenset()

    def rest_position(self, sprung: int) -> int:
        """Where it goes when it is let go of in a spring-loaded position."""
        resting = set(range(self.position_count)) - self.sprung
        return min(resting, key=lambda position: (abs(position - sprung), position))


class OutputKind(StrEnum):
    """What wiring puts in an output's `OutputState.value`."""

    LEVEL = "level"
    TEXT = "text"
    NUMBER = "number"


class Output(Control):
    shows: ClassVar[OutputKind]

    @property
    def channels(self) -> tuple[str, ...]:
        """The readings that it shows, each wired by its name. "" is the one that needs no name."""
        return ("",)

    def has_colors(self, chips: Mapping[str, Chip]) -> bool:
        """Whether a binding can choose its colour."""
        return "color" in type(self).model_fields

    def channel_name(self, channel: str) -> str:
        """What bindings, states and painters call one of its readings."""
        return f"{self.name}.{channel}" if channel else self.name
