"""A field of digits on a display chip."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping

from pydantic import Field

from pitlink.parts.base import Chip, Key, Output, Shows
from pitlink.parts.layout import Layout, Painter


class DigitChip(Chip):
    """A chip that drives digits."""

    @property
    @abstractmethod
    def digit_count(self) -> int: ...

    @abstractmethod
    def digit_painter(self, address: int, field: "Digits") -> Painter: ...


class Digits(Output):
    kind = "digits"
    shows = Shows.TEXT

    chip: str
    width: int = Field(ge=1, le=128)
    offset: int = Field(0, ge=0)
    """How many of the chip's digits lie to the right of this field."""
    brightness: float = Field(0.5, ge=0, le=1)

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        chip = chips[self.chip]
        if not isinstance(chip, DigitChip):
            yield ("chip",), f"`{self.chip}` is a {chip.kind}, which drives no digits"
        elif self.offset + self.width > chip.digit_count:
            yield (
                ("width",),
                f"this field needs {self.offset + self.width} digits, and the {chip.kind} has "
                f"{chip.digit_count}. Narrow it, or chain another module",
            )

    def claims(self) -> Iterator[tuple[Key, str]]:
        for digit in range(self.offset, self.offset + self.width):
            yield ("offset",), f"digit {digit} of `{self.chip}`"

    def attach(self, layout: Layout) -> None:
        chip = layout.chips[self.chip]
        assert isinstance(chip, DigitChip)
        layout.painters[self.name] = chip.digit_painter(layout.addresses[self.chip], self)
