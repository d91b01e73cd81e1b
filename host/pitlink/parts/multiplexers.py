"""4067 and 4051: one of the board's pins, switched to each of sixteen or eight channels in turn."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from pydantic import Field

from pitlink.parts.base import Chip, Key, Part, Table
from pitlink.parts.expander import Expander
from pitlink.parts.layout import Cost, Layout
from pitlink.parts.pins import Pin, PinRef, PinUse, Role

_CONTACT_US = 170
_ANALOG_US = 450
_ANALOGS_A_SLICE = 4


class MultiplexerPins(Table):
    select: tuple[Pin, ...] = Field(description="S0 upwards. Multiplexers may share them.")
    signal: Pin = Field(description="The common pin: SIG, COM or Z.")


class Multiplexer(Expander):
    roles = frozenset({Role.CONTACT, Role.ANALOG})
    select_lines: ClassVar[int]

    pins: MultiplexerPins
    analog: bool = Field(False, description="It carries levers and ladders, rather than contacts.")
    external_pullup: bool = Field(False, description="The signal pin has a resistor to 3.3 V.")

    @property
    def pin_count(self) -> int:
        return 1 << self.select_lines

    @property
    def _role(self) -> Role:
        return Role.ANALOG if self.analog else Role.CONTACT

    def pin_uses(self) -> Iterator[PinUse]:
        for index, pin in enumerate(self.pins.select):
            yield PinUse(pin, Role.OUTPUT, ("pins", "select", index), bus_line=f"select {index}")
        key = ("pins", "signal")
        yield PinUse(self.pins.signal, self._role, key, pulled_up=self.external_pullup)

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if len(self.pins.select) != self.select_lines:
            yield (
                ("pins", "select"),
                f"a {self.kind} has {self.select_lines} select pins. List each",
            )
        if self.analog and self.external_pullup:
            yield ("external_pullup",), "a pull-up would bend every analog reading. Remove it"

    def objection(self, user: Part, pin: PinRef, parts: list[Part]) -> str | None:
        if all(use.role is self._role for use in user.pin_uses() if use.pin == pin):
            return None
        return (
            f"`{self.name}` carries either contacts or, with `analog = true`, voltages. "
            "Change that, or use a second multiplexer on the same select pins"
        )

    def attach(self, layout: Layout) -> None:
        wires = (self.pins.signal.number, self.select_lines, *(p.number for p in self.pins.select))
        pins = sorted(layout.number(use.pin) for use in layout.uses[self.name])
        size = _ANALOGS_A_SLICE if self.analog else self.pin_count
        for group in (pins[at : at + size] for at in range(0, len(pins), size)):
            layout.add(
                "multiplexer",
                (self.analog, *wires, *group),
                label=self.name,
                cost=Cost(scan=_ANALOG_US * len(group))
                if self.analog
                else self.read_cost(layout, _CONTACT_US * (1 + len(group))),
            )


class Mux4067(Multiplexer):
    kind = "4067"
    select_lines = 4


class Mux4051(Multiplexer):
    kind = "4051"
    select_lines = 3
