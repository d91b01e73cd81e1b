"""The state that a panel holds for itself: variables, timers and state machines."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from pitlink.config.compiler import BoundAction
from pitlink.config.fields import Constant, Formula, listed
from pitlink.contract.actions import Value
from pitlink.expressions.formulas import Expression
from pitlink.parts.base import Table

_Names = Annotated[tuple[str, ...], BeforeValidator(listed, json_schema_input_type=str | list[str])]


class Variable(Table):
    initial: Constant | None = None
    min: float | None = None
    max: float | None = None
    values: tuple[Constant, ...] = Field((), description="The only values that it can take.")
    shared: bool = Field(False, description="Kept the same on both pilots' panels.")

    @property
    def first(self) -> Value:
        if self.initial is not None:
            return self.initial
        return self.values[0] if self.values else self.min or 0

    def allows(self, value: Value) -> bool:
        if self.values:
            return value in self.values
        if isinstance(value, str):
            return self.min is None and self.max is None and not self.shared
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        ranged = self.values or None not in (self.min, self.max) or isinstance(self.initial, bool)
        if self.shared and not ranged:
            raise ValueError("a shared variable needs `values`, or `min` and `max`")
        if not self.allows(self.first):
            raise ValueError("`initial` must be one of `values`, or lie from `min` to `max`")
        return self


class Timer(Table):
    """`var.NAME` is its seconds, and `var.NAME.running` starts and stops it."""

    running: bool = Field(False, description="Whether it runs from the start.")
    shared: bool = False


class Machine(Table):
    """`var.NAME` is its state."""

    states: tuple[str, ...] = Field(min_length=1, description="It starts in the first.")
    shared: bool = False


class Rule(Table):
    """A transition as it is written, without its actions."""

    on: str | None = Field(None, description='A control and its event, as in "select.press".')
    start: _Names = Field((), alias="from", description="Any state, if left out.")
    to: str | None = None
    when: Formula | None = None


@dataclass(frozen=True, slots=True)
class Transition:
    machine: str
    """As `var.NAME`."""
    control: str | None
    """As `panel.BOARD.NAME`. None for one that its condition alone sets off."""
    event: str | int | None
    """As it is written, until `Bindings` has found the control, which may be on another board."""
    start: tuple[str, ...]
    to: str | None
    when: Expression | None
    actions: tuple[BoundAction, ...]


State = Variable | Timer | Machine
STATE_KINDS: dict[str, type[State]] = {"var": Variable, "timer": Timer, "machine": Machine}
