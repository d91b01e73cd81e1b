"""A field of digits on a display chip."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from operator import call

from pydantic import Field

from pitlink.contract.board import OutputState
from pitlink.parts.base import Chip, Key, Output, OutputKind
from pitlink.parts.circuit import (
    Circuit,
)
from pitlink.parts.layout import Layout
from pitlink.parts.segments import fit

_Writes = tuple[tuple[int, int], ...]


def lit_text(state: OutputState, own_brightness: float) -> tuple[str | None, float]:
    """A chip's lowest brightness still glows, so darkness takes blank cells."""
    brightness = own_brightness if state.brightness is None else state.brightness
    return "" if brightness == 0 else None if state.value is None else str(state.value), brightness


class DigitChip(Chip):
    @property
    @abstractmethod
    def digit_count(self) -> int: ...

    @property
    def module_digits(self) -> int:
        """How many digits each module of a chain has."""
        return self.digit_count

    @abstractmethod
    def put(self, memory: dict[int, int], digit: int, character: str, mark: str) -> None:
        """Write a digit, counted from the right of a module that is wired in the usual order, and
        the point or colon after it. `memory` starts empty, and takes bytes by their address."""

    def put_colon(self, memory: dict[int, int], place: int, mark: str) -> str:
        """For a colon that belongs to no digit, and so stays where it is however the digits are
        wired. `place` counts from the right. Returns the mark that is left for the digit."""
        return mark

    @abstractmethod
    def dim(self, memory: dict[int, int], digits: range, brightness: float) -> None:
        """Set the brightness of the modules that have these digits."""

    def cells(self, text: str | None, width: int) -> list[tuple[str, str]]:
        return fit(text, width)

    def fields_note(self, circuit: Circuit, module: int = 0) -> list[str]:
        """Which fields a module shows, from the left."""
        first, size = module * self.module_digits, self.module_digits
        fields = [it for it in circuit.controls if isinstance(it, Digits) and it.chip == self.name]
        names = [
            field.name
            for field in sorted(fields, key=lambda field: -field.offset)
            if first - field.width < field.offset < first + size
        ]
        return [f"It shows {', then '.join(names)}."] if names else []


class Digits(Output):
    kind = "digits"
    shows = OutputKind.TEXT

    chip: str
    width: int = Field(ge=1, le=128, description="Digits, not counting points.")
    offset: int = Field(0, ge=0, description="How many of the chip's digits lie to its right.")
    brightness: float = Field(0.5, ge=0, le=1, description="Unless a binding gives one.")
    reverse: bool = Field(
        False, description="The digits of this module are wired in the opposite order."
    )

    def wired_digits(self, chip: DigitChip) -> list[int]:
        """The chip's number for each digit of the field, from the right."""
        places, size = range(self.offset, self.offset + self.width), chip.module_digits
        return [at + size - 1 - 2 * (at % size) if self.reverse else at for at in places]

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

    def claims(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if isinstance(chip := chips.get(self.chip), DigitChip):
            for digit in self.wired_digits(chip):
                yield ("offset",), f"digit {digit} of `{self.chip}`"

    def attach(self, layout: Layout) -> None:
        chip = layout.chips[self.chip]
        assert isinstance(chip, DigitChip)
        address = layout.addresses[self.chip]
        places = range(self.offset, self.offset + self.width)

        # What each character writes in each place is worked out once, since numbers change often.
        def writes_in(place: int, digit: int) -> Callable[[tuple[str, str]], _Writes]:
            @lru_cache
            def writes(cell: tuple[str, str]) -> _Writes:
                own: dict[int, int] = {}
                chip.put(own, digit, cell[0], chip.put_colon(own, place, cell[1]))
                return tuple((address + at, byte) for at, byte in own.items())

            return writes

        @lru_cache
        def dimming(brightness: float) -> _Writes:
            own: dict[int, int] = {}
            if brightness:
                chip.dim(own, places, brightness)
            return tuple((address + at, byte) for at, byte in own.items())

        from_the_left = [*map(writes_in, places, self.wired_digits(chip))][::-1]
        cells, width, own_brightness = chip.cells, self.width, self.brightness

        def paint(memory: bytearray, state: OutputState) -> None:
            text, brightness = lit_text(state, own_brightness)
            for writes in *map(call, from_the_left, cells(text, width)), dimming(brightness):
                for at, byte in writes:
                    memory[at] = byte

        layout.painters[self.name] = paint
