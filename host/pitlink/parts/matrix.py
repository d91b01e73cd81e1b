"""A key matrix. Its pins are its crossings, numbered along each row in turn."""

from collections.abc import Iterator, Mapping

from pydantic import Field

from pitlink.parts.base import Chip, Key, Part, Table
from pitlink.parts.circuit import (
    SIGNAL_DIODE,
    Circuit,
    Component,
    Lead,
    Socket,
    Terminal,
)
from pitlink.parts.expander import Expander
from pitlink.parts.layout import Layout
from pitlink.parts.pins import Pin, PinRef, PinUse, Role

_MOST_KEYS = 128
_ROW_US = 30


class MatrixPins(Table):
    rows: tuple[Pin, ...] = Field(min_length=1, max_length=16, description="Pulled low in turn.")
    columns: tuple[Pin, ...] = Field(min_length=1, max_length=16, description="Read, pulled up.")


class Matrix(Expander):
    kind = "matrix"
    roles = frozenset({Role.CONTACT})

    pins: MatrixPins
    diodes: bool = Field(False, description="Each key has a diode, with its cathode to the row.")
    external_pullup: bool = Field(False, description="Each column has a resistor to 3.3 V.")

    @property
    def pin_count(self) -> int:
        return len(self.pins.rows) * len(self.pins.columns)

    def pin_uses(self) -> Iterator[PinUse]:
        for index, pin in enumerate(self.pins.rows):
            yield PinUse(pin, Role.OUTPUT, ("pins", "rows", index))
        for index, pin in enumerate(self.pins.columns):
            key = ("pins", "columns", index)
            yield PinUse(pin, Role.CONTACT, key, pulled_up=self.external_pullup)

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if self.pin_count > _MOST_KEYS:
            yield ("pins",), f"a matrix has at most {_MOST_KEYS} crossings. Split it in two"

    def objection(self, user: Part, pin: PinRef, parts: list[Part]) -> str | None:
        if not self.diodes and any(use.urgent for use in user.pin_uses()):
            return "a knob in a matrix would hide other keys. Fit diodes, and say `diodes = true`"
        return None

    def attach(self, layout: Layout) -> None:
        rows = len(self.pins.rows)
        layout.add(
            "matrix",
            (self.first_pin(layout), self.diodes, rows, *(u.pin.number for u in self.pin_uses())),
            label=self.name,
            cost=self.read_cost(layout, _ROW_US * rows, units=6 * rows + self.pin_count),
        )

    def socket(self, number: int) -> Socket:
        row, column = divmod(number, len(self.pins.columns))
        leads = Lead(self.name, f"column {column}"), Lead(self.name, f"row {row}")
        return Socket(*leads, diode=SIGNAL_DIODE if self.diodes else None)

    def connect(self, circuit: Circuit) -> None:
        terminals = [
            Terminal(f"{line} {index}", circuit.lead(pin))
            for line, pins in (("row", self.pins.rows), ("column", self.pins.columns))
            for index, pin in enumerate(pins)
        ]
        what = f"key matrix, {len(self.pins.rows)} by {len(self.pins.columns)}"
        notes = ["Each row and column is one wire. A bought keypad has its keys wired already."]
        circuit.add(Component(self.name, what, terminals, notes=notes))
        for pin in self.pins.columns if self.external_pullup else ():
            circuit.pull_up(circuit.lead(pin))
