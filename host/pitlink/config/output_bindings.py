"""What an output shows: one choice of a binding."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from pydantic import Field, model_validator

from pitlink.config.fields import Formatter, Formula, Labels, Points, Template, Units
from pitlink.contract.actions import Value
from pitlink.contract.sim import Dialect, ShownAs
from pitlink.contract.values import truth
from pitlink.expressions.formulas import Expression, Lookup, reference
from pitlink.parts.base import Chip, Output, OutputKind, Table
from pitlink.parts.colors import Color
from pitlink.parts.grid import Grid


class OutputBinding(Table):
    value: Formula | None = Field(None, description="A value's name, or an expression.")
    control: str | None = Field(None, description="A lamp, needle, window or CDU in the cockpit.")
    text: Template | None = Field(None, description="Text with {name:format} fields.")
    when: Formula | None = Field(None, description="The first choice that holds is shown.")
    units: Units | None = Field(None, description="From the sim's unit to the one shown.")
    table: Points | None = Field(None, description="[value, shown] pairs, interpolated.")
    labels: Labels | None = Field(None, description="A word to show for each value.")
    format: Formatter | None = Field(None, description='Such as ".3f", "+05d" or "mm:ss".')
    dashes: Formula | None = Field(None, description="Shows dashes while this is true.")
    blink: Formula | None = Field(None, description="Blinks while this is true.")
    brightness: Formula | None = Field(None, description="From 0 to 1.")
    color: Color | None = None

    @model_validator(mode="before")
    @classmethod
    def _words_are_labels(cls, written: dict[str, Any]) -> dict[str, Any]:
        """A `table` that gives a word for each value can only be meant as `labels`."""
        match written:
            case {"table": [[_, str()], *_] as words, **others} if "labels" not in others:
                return others | {"labels": words}
        return written

    @cached_property
    def references(self) -> frozenset[str]:
        formulas = (it for it in vars(self).values() if isinstance(it, Expression))
        return frozenset[str]().union(*(formula.references for formula in formulas))


_KEYS_READ = {
    OutputKind.LEVEL: {"value", "when", "units", "table", "blink", "brightness"},
    OutputKind.TEXT: set(OutputBinding.model_fields) - {"color"},
    OutputKind.NUMBER: {"value", "when", "units", "table"},
}


def output_binding_faults(
    choice: OutputBinding, control: Output, chips: Mapping[str, Chip]
) -> Iterator[tuple[str, str]]:
    read = _KEYS_READ[control.shows] | ({"color"} if control.has_colors(chips) else set())
    if choice.text and control.shows is OutputKind.TEXT:
        read -= {"value", "units", "table", "labels", "format"}
    if choice.control is not None:
        read = read - {"value", "text"} | {"control"}
    for key in choice.model_fields_set - read:
        cause = "its display has one colour, so " * (key == "color" and control.kind == "text")
        yield key, f"{cause}`{key}` does nothing in this binding of a {control.kind}. Remove it"
    is_dimmed = choice.brightness and control.shows is OutputKind.LEVEL
    if not (choice.value or choice.text or is_dimmed or choice.control is not None):
        yield "value", "say what to show, with `value`"


def with_control(
    choice: OutputBinding, output: Output, dialect: Dialect | None, is_last: bool
) -> OutputBinding:
    """Puts the reading for its `control` in `value`. A dark lamp or a blank window leaves the
    output to the next choice. Raises ValueError."""
    assert choice.control is not None
    if not (dialect and dialect.indication):
        whose = f"{dialect.title} has" if dialect else "`panel` has"
        raise ValueError(f"{whose} no cockpit whose outputs have names. Wire this with `value`")
    shown_as: ShownAs = "needle" if output.shows is OutputKind.NUMBER else "lamp"
    if isinstance(output, Grid):
        shown_as = output.columns, output.rows
    elif output.shows is OutputKind.TEXT:
        shown_as = getattr(output, "width", 0)
    value = reference(dialect.indication(choice.control, shown_as))
    if shown_as == "needle" or (shown_as == "lamp" and is_last):
        return choice.model_copy(update={"value": value})

    def applies(values: Lookup) -> Value:
        if choice.when and not truth(choice.when.run(values)):
            return False
        shown = value.run(values)
        is_showing = truth(shown) if shown_as == "lamp" else shown != ""
        return is_showing or bool(choice.dashes and truth(choice.dashes(values)))

    references = value.references | (choice.when.references if choice.when else set())
    when = Expression(choice.when.source if choice.when else value.source, references, applies)
    return choice.model_copy(update={"value": value, "when": when})
