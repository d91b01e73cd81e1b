"""What drawn instruments share, and the two that have nothing to choose: attitude and compass."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from pydantic import Field

from pitlink.contract.board import OutputState
from pitlink.contract.styled import Cell
from pitlink.drawing import faces
from pitlink.drawing.art import RADIUS, WHITE, Layer, Readout
from pitlink.parts.base import Chip, Key, Output, OutputKind
from pitlink.parts.gauge import finite
from pitlink.parts.layout import Layout, Painter
from pitlink.parts.lettering import DIGITS, Font
from pitlink.parts.screens import BoardLayer, Drawn, LayerKind, Pixels, Screen

# A pose is two angles, a slide, and a byte for each reading that the layer needs.
_POSE_BYTES, _SLIDE, _NEEDS = 10, 4, 6
_SLIDE_STEPS = 16
_ANGLE_STEPS = 4096
"""Finer steps would move no pixel, and would only make the board draw again."""
_NARROW = 30
_BIAS = 0x8000


class Instrument(Output, Drawn):
    shows = OutputKind.NUMBER

    chip: str | None = Field(None, description="Without one, it is drawn only on the page.")
    diameter: int | None = Field(
        None, ge=64, le=320, description="In pixels. By default, as large as the screen allows."
    )
    at: Pixels | None = Field(
        None, description="Its left and top edges, in pixels. By default, it is centred."
    )

    @abstractmethod
    def describe(self) -> Sequence[Layer | Readout]:
        """From the back."""

    @cached_property
    def layers(self) -> Sequence[Layer | Readout]:
        return self.describe()

    def box(self, screen: Screen) -> tuple[int, int, int, int]:
        width, height = screen.shown_size
        diameter = (self.diameter or min(width, height)) & ~1
        left, top = self.at or ((width - diameter) // 2, (height - diameter) // 2)
        return left, top, left + diameter, top + diameter

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if self.chip is None:
            return
        if not isinstance(screen := chips[self.chip], Screen):
            yield ("chip",), f"`{self.chip}` is a {screen.kind}, and this needs a colour screen"
            return
        (left, top, right, bottom), (width, height) = self.box(screen), screen.shown_size
        if min(left, top, width - right, height - bottom) < 0:
            text = f"it does not fit on the screen, which is {width} pixels wide and {height} high"
            yield ("at" if self.at else "diameter",), f"{text}. Move it, or lower its `diameter`"

    def cautions(self, mcu: str, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if isinstance(screen := chips.get(self.chip or ""), Screen):
            left, top, right, bottom = self.box(screen)
            if screen.lacks((left + right) / 2, (top + bottom) / 2, (right - left) / 2):
                yield ("at",), "the screen is round, and cuts part of it off. Move it inwards"

    def _font(self, readout: Readout, scale: float) -> Font:
        left, top, right, bottom = readout.bounds
        width = int((right - left) * scale / readout.digits)
        return Font(DIGITS, max(width, 1), round((bottom - top) * scale), (1.0,))

    def board_layers(self, screen: Screen) -> list[BoardLayer]:
        from pitlink.drawing.packing import pack

        left, top, right, _ = self.box(screen)
        diameter = right - left
        x, y, scale = left + diameter // 2, top + diameter // 2, diameter / 2 / RADIUS
        built: list[BoardLayer] = []
        for layer in self.layers:
            if isinstance(layer, Readout):
                font = self._font(layer, scale)
                corner = x - font.width * layer.digits // 2, y + round(layer.bounds[1] * scale)
                built.append(font.layer(*corner, layer.digits, 1))
            elif not layer.turns:
                it = pack(layer.art, diameter, turns=False, is_backmost=not built)
                box = x + it.left, y + it.top, x + it.left + it.width, y + it.top + it.height
                built.append(
                    BoardLayer(LayerKind.PICTURE, it.data, box, _POSE_BYTES, (layer.is_flag,))
                )
            else:
                zoom = layer.art.bounds[2] - layer.art.bounds[0] < _NARROW
                it = pack(layer.art, diameter, turns=True, doubled=zoom, is_backmost=not built)
                reach = min(diameter // 2, round(layer.reach * scale) + 1)
                box = x - reach, y - reach, x + reach, y + reach
                pivot = _BIAS - (it.left << zoom), _BIAS - (it.top << zoom)
                words = layer.is_flag, it.width, it.height, *pivot, zoom, layer.is_endless
                heap = (it.width + 1) // 2 * it.height
                built.append(BoardLayer(LayerKind.SPRITE, it.data, box, _POSE_BYTES, words, heap))
        return built

    def attach(self, layout: Layout) -> None:
        if isinstance(screen := layout.chips.get(self.chip or ""), Screen):
            left, _, right, _ = self.box(screen)
            address = layout.addresses[f"{self.chip}.{self.name}"]
            for channel in self.channels:
                painter = self._painter(channel, address, (right - left) / 2 / RADIUS)
                layout.painters[self.channel_name(channel)] = painter

    def _painter(self, channel: str, address: int, scale: float) -> Painter:
        needs, angles, slides, readouts = [], [], [], []
        for layer in self.layers:
            if isinstance(layer, Readout):
                if layer.channel == channel:
                    readouts.append((address, layer, self._font(layer, scale)))
                address += 2 * layer.digits
                continue
            if channel in layer.needs:
                needs.append(address + _NEEDS + layer.needs.index(channel))
            for place, turn in enumerate(layer.turns):
                if turn.channel == channel:
                    angles.append((address + 2 * place, turn.by))
            if layer.slide and layer.slide.channel == channel:
                slides.append((address + _SLIDE, layer.slide.by))
            address += _POSE_BYTES

        def paint(memory: bytearray, state: OutputState) -> None:
            reading = finite(state)
            for at in needs:
                memory[at] = reading is None
            for at, readout, font in readouts:
                own = font.memory([Cell(it, WHITE) for it in readout.text(reading)])
                memory[at : at + len(own)] = own
            if reading is None:
                return
            for at, by in angles:
                steps = round(by(reading) % 360 * _ANGLE_STEPS / 360) % _ANGLE_STEPS
                memory[at : at + 2] = (steps * (0x10000 // _ANGLE_STEPS)).to_bytes(2)
            for at, by in slides:
                quarters = round(by(reading) * scale * 4)
                memory[at : at + 2] = (quarters * _SLIDE_STEPS // 4).to_bytes(2, signed=True)

        return paint


class Attitude(Instrument):
    """An artificial horizon. It takes degrees, with nose up and right wing down as positive."""

    kind = "attitude"

    @property
    def channels(self) -> tuple[str, ...]:
        return "pitch", "roll"

    def describe(self) -> Sequence[Layer | Readout]:
        return faces.attitude()


class Compass(Instrument):
    """A heading indicator. It takes degrees. The bug is hidden unless it is wired."""

    kind = "compass"

    @property
    def channels(self) -> tuple[str, ...]:
        return "", "bug"

    def describe(self) -> Sequence[Layer | Readout]:
        return faces.compass()
