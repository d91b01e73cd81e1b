"""A chip whose pins go wherever a pin goes, as in "left.3"."""

from typing import TYPE_CHECKING, ClassVar

from pitlink.contract.board import OutputState
from pitlink.parts.base import Chip, Part
from pitlink.parts.layout import Cost, Layout, Painter
from pitlink.parts.pins import PinRef, PinUse, Role

if TYPE_CHECKING:
    from pitlink.parts.led import Led


class Expander(Chip):
    """A subclass gives `roles` and `pin_count`."""

    roles: ClassVar[frozenset[Role]]

    def objection(self, user: Part, pin: PinRef, parts: list[Part]) -> str | None:
        """Why a part cannot have a pin, although the role suits it."""
        return None

    def caution(self, use: PinUse) -> str | None:
        """Why this use of one of its pins may not work."""
        return None

    def first_pin(self, layout: Layout) -> int:
        return layout.number(PinRef(0, self.name))

    def mask(self, layout: Layout, *roles: Role) -> int:
        """A bit for each of its pins that some part uses in one of these roles."""
        return sum({1 << use.pin.number for use in layout.uses[self.name] if use.role in roles})

    def read_cost(self, layout: Layout, read_us: int, write_us: int = 0, units: int = 1) -> Cost:
        """An expander with a knob is read between all jobs rather than once a round."""
        if any(use.urgent for use in layout.uses[self.name]):
            return Cost(tick=read_us, write=write_us, units=units)
        is_read = self.mask(layout, Role.CONTACT, Role.ANALOG)
        return Cost(scan=read_us if is_read else 0, write=write_us, units=units)

    def lamp_painter(self, address: int, lamp: "Led") -> Painter:
        """By default, the memory has a bit for each pin's level, with pin 0 lowest in byte 0."""
        offset, bit = divmod(lamp.pin.number, 8)

        def paint(memory: bytearray, state: OutputState) -> None:
            is_high = (lamp.level(state) > 0) != lamp.invert
            memory[address + offset] = memory[address + offset] & ~(1 << bit) | is_high << bit

        return paint
