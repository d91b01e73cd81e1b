"""Colour screens on hardware SPI: GC9A01, ST7789, ILI9341 and ST7796.

Each gathers the layers of the controls that are on it. docs/dev/screens.md gives the formats."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import Field

from pitlink.parts.base import Chip, Key, Table
from pitlink.parts.circuit import Circuit, Component, Rail, Terminal, powered
from pitlink.parts.layout import Cost, Layout
from pitlink.parts.pins import Pin, PinRef, PinUse, Role

Pixels = Annotated[Sequence[Annotated[int, Field(ge=0, le=480)]], Field(min_length=2, max_length=2)]

CELL_WIDTH, CELL_HEIGHT = 8, 16
"""The pixels of a small character."""

_NO_PIN = 0xFFFF
_LAYER_WORDS = 12
_TRANSFER_US = 40
# A scan sends one strip, in six transfers. Up to 40 MHz, the firmware narrows the strip as the bus
# slows, so that its pixels take no longer than those of 120 by 16 do at that speed.
_STRIP = Cost(scan=6 * _TRANSFER_US + 120 * 16 * 16 // 40)
_HEAP_A_LAYER = 700
# Only on these clock and data pins does a plain ESP32 bypass its slow pin matrix.
_NATIVE_PINS = {(14, 13): 1, (18, 23): 2}
_MATRIX_MHZ = 26
_BUSES = {"esp32": 2, "esp32s2": 2, "esp32s3": 2, "esp32c3": 1, "esp32c6": 1}
# The bits of MADCTL: mirror the rows, mirror the columns, exchange the two, and blue first.
_MY, _MX, _MV, _BGR = 0x80, 0x40, 0x20, 0x08
_TURNS = {0: 0, 90: _MV | _MX, 180: _MX | _MY, 270: _MV | _MY}


class LayerKind(IntEnum):
    PICTURE = 0
    SPRITE = 1
    CELLS = 2


class BoardLayer(NamedTuple):
    kind: LayerKind
    data: bytes
    box: tuple[int, int, int, int]
    size: int
    """Its bytes of output memory."""
    words: tuple[int, ...]
    heap: int = 0
    """What the board takes for it, besides its data."""


class Drawn(ABC):
    """A control that a colour screen can show."""

    is_lettering: ClassVar[bool] = False
    """Lettering is drawn over the rest."""

    @abstractmethod
    def board_layers(self, screen: "Screen") -> list[BoardLayer]:
        """From the back. Their memory starts at `layout.addresses[f"{chip}.{name}"]`."""


def is_only_on_page(part: object) -> bool:
    return isinstance(part, Drawn) and getattr(part, "chip", None) is None


class ScreenPins(Table):
    din: Pin = Field(description="Marked SDA, SDI, DIN or MOSI.")
    clk: Pin = Field(description="Marked SCL, SCK or CLK.")
    cs: Pin | None = Field(None, description="Leave it out only if the module has no such pin.")
    dc: Pin = Field(description="Marked DC, RS or A0.")
    reset: Pin | None = Field(None, description="Without it, join RST to the board's EN pin.")
    backlight: Pin | None = Field(None, description="Marked BL, BLK or LED.")


class Controller(NamedTuple):
    ram: tuple[int, int]
    fastest_mhz: int
    is_mirrored: bool
    """On the usual glass, its first column is on the right."""
    inverts: bool
    is_bgr: bool
    settings: str
    """Commands in hexadecimal, each with its data. They tune the chip to the usual glass."""


_GC9A01 = Controller(
    (240, 240), 80, False, True, True,
    """ef eb14 fe ef eb14 8440 85ff 86ff 87ff 880a 8921 8a00 8b80 8c01 8d01 8eff 8fff b60020
    9008080808 bd06 bc00 ff600104 c313 c413 c922 be11 e1100e df210c02 f045090808262a
    f143707236376f f245090808262a f343707236376f ed1b0b ae77 cd63 700707040e0f09070803 e834
    62180d71ed7070180f71ef7070 63181171f17070181371f37070 642829f101f10007 663c00cd67454510000000
    67003c0000000154103298 7410858000004e00 983e07 3a05""",
)  # fmt: skip
_ST7789 = Controller((240, 320), 40, False, True, False, "13 3a55")
_ILI9341 = Controller(
    (240, 320), 40, True, False, True,
    """cf00c130 ed64031281 e8850078 cb392c003402 f720 ea0000 c023 c110 c53e28 c786 b10018 b6088227
    f200 2601 e00f312b0c0e084ef1370710030e0900 e1000e1403110731c148080f0c31360f 3a55""",
)  # fmt: skip
_ST7796 = Controller(
    (320, 480), 80, True, False, True,
    """f0c3 f096 b401 b680023b e8408a00002919a533 c106 c2a7 c518 e0f0090b0604152f54423c1714181b
    e1e0090b0604032b43423b1614171b f03c f069 3a55""",
)  # fmt: skip


class Screen(Chip):
    is_built_in: ClassVar[bool] = False
    is_round: ClassVar[bool] = False
    has_fonts: ClassVar[bool] = True

    pins: ScreenPins
    size: Pixels | None = Field(None, description="Its width and height in pixels, held upright.")
    rotation: Literal[0, 90, 180, 270] = Field(0, description="Turns the picture clockwise.")
    offset: Pixels | None = Field(
        None, description="The columns and rows of the chip that lie left of and above the glass."
    )
    mirror: bool = Field(False, description="Set this if lettering comes out backwards.")
    invert: bool = Field(False, description="Set this if black comes out white.")
    swap_colors: bool = Field(False, description="Set this if red comes out blue.")
    backlight: float = Field(1, gt=0, le=1, description="Below 1, it needs a `backlight` pin.")
    mhz: Literal[10, 20, 26, 40, 80] | None = Field(
        None, description="The clock. By default it is 40, or 26 on pins that cannot reach that."
    )

    @property
    @abstractmethod
    def controller(self) -> Controller: ...

    @property
    def upright_size(self) -> tuple[int, int]:
        width, height = sorted(self.size or self.controller.ram)
        return width, height

    @property
    def shown_size(self) -> tuple[int, int]:
        width, height = self.upright_size
        return (height, width) if self.rotation % 180 else (width, height)

    @property
    def grid(self) -> tuple[int, int]:
        """Rows and columns of small characters."""
        width, height = self.shown_size
        return height // CELL_HEIGHT, width // CELL_WIDTH

    def lacks(self, x: float, y: float, radius: float = 0) -> bool:
        """Whether a point, or a disc around it, lies beyond the rim of a round glass."""
        columns, rows = self.controller.ram
        left, top = self._origin()
        middle = columns / 2 - left, rows / 2 - top
        return self.is_round and math.dist((x, y), middle) + radius > columns / 2 + 1

    @property
    def margins(self) -> tuple[int, int, int, int]:
        """The chip's unused columns and rows: left, top, right and bottom. Glass is centred, but
        for the square kind, which takes the first rows."""
        (columns, rows), (width, height) = self.controller.ram, self.upright_size
        left, top = self.offset or (
            (columns - width) // 2,
            (rows - height) // 2 * (width != height),
        )
        return left, top, columns - width - left, rows - height - top

    def pin_uses(self) -> Iterator[PinUse]:
        for line, pin in self.pins:
            if pin:
                role = Role.PWM if line == "backlight" and self.backlight < 1 else Role.OUTPUT
                shared = None if line == "cs" else f"a screen's {line}"
                key, fastest = ("pins", line), {"din": 23, "clk": 18}.get(line)
                yield PinUse(pin, role, key, shared, fastest=fastest, is_built_in=self.is_built_in)

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if min(self.margins) < 0 or min(self.upright_size) < 32:
            columns, rows = self.controller.ram
            text = f"a {self.kind} has from 32 by 32 to {columns} by {rows} pixels"
            yield ("offset" if self.offset else "size",), f"{text}, with its `offset`"
        if self.backlight < 1 and not self.pins.backlight:
            yield ("backlight",), "dimming needs a pin. Add `backlight` to `pins`"
        if (self.mhz or 0) > (most := self.controller.fastest_mhz):
            yield ("mhz",), f"a {self.kind} is not reliable above {most} MHz. Write mhz = {most}"
        for other in chips.values():
            if other is self:
                break
            if isinstance(other, Screen) and (fault := self._sharing_fault(other)):
                yield fault

    def _sharing_fault(self, other: "Screen") -> tuple[Key, str] | None:
        ours, theirs = self.pins, other.pins
        if ours.backlight and ours.backlight == theirs.backlight:  # noqa: SIM102
            if self.backlight != other.backlight:
                return ("backlight",), f"`{other.name}` shares this light. Dim both alike"
        if (ours.clk == theirs.clk) != (ours.din == theirs.din):
            return ("pins",), f"share both `din` and `clk` with `{other.name}`, or neither"
        if ours.clk != theirs.clk:
            return None
        if not (ours.cs and theirs.cs):
            remedy = "Give that screen a `din` and a `clk` of its own"
            return (
                "pins",
            ), f"a screen with no `cs` cannot share a bus, as with `{other.name}`. {remedy}"
        if self.mhz != other.mhz:
            return ("mhz",), f"`{other.name}` is on the same bus. Give both the same `mhz`"
        return None

    def mcu_faults(self, mcu: str, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if mcu not in _BUSES:
            yield (), "a colour screen needs an ESP32's hardware SPI. Move it to one"
        elif self._bus(mcu, chips) > _BUSES[mcu]:
            has = "one SPI bus" if _BUSES[mcu] == 1 else "two SPI buses"
            remedy = "Share `din` and `clk` with another screen, and give each its own `cs`"
            yield ("pins", "clk"), f"this chip has {has} for screens, and no more. {remedy}"
        elif (self.mhz or 0) > _MATRIX_MHZ and self._is_routed(mcu):
            remedy = "Use clk = 18 with din = 23, or clk = 14 with din = 13, or remove `mhz`"
            yield ("mhz",), f"on these pins an ESP32 reaches only {_MATRIX_MHZ} MHz. {remedy}"

    @property
    def _lines(self) -> tuple[int, int]:
        return self.pins.clk.number, self.pins.din.number

    def _is_routed(self, mcu: str) -> bool:
        return mcu == "esp32" and self._lines not in _NATIVE_PINS

    def _bus(self, mcu: str, chips: Mapping[str, Chip]) -> int:
        """Each pair of native pins belongs to one bus, and other pairs take what is left."""
        pairs = dict.fromkeys(it._lines for it in chips.values() if isinstance(it, Screen))
        buses = {it: _NATIVE_PINS[it] for it in pairs if mcu == "esp32" and it in _NATIVE_PINS}
        for pair in pairs:
            buses.setdefault(pair, min(set(range(1, len(pairs) + 3)) - set(buses.values())))
        return buses[self._lines]

    def _table(self) -> bytes:
        chip = self.controller
        order = _TURNS[self.rotation] ^ _MX * chip.is_mirrored | _BGR * (
            chip.is_bgr != self.swap_colors
        )
        order ^= self.mirror * (_MY if order & _MV else _MX)
        commands = [*map(bytes.fromhex, chip.settings.split()), bytes((0x36, order))]
        commands.append(b"\x21" if chip.inverts != self.invert else b"\x20")
        return b"".join(bytes((it[0], len(it) - 1)) + it[1:] for it in commands)

    def _origin(self) -> tuple[int, int]:
        """The address of the picture's top left corner."""
        margins, turns = self.margins, self.rotation // 90
        return margins[(turns + 2 * self.mirror) % 4], margins[(turns + 1) % 4]

    def _layers(self, layout: Layout) -> dict[str, list[BoardLayer]]:
        own = [it for it in layout.controls if getattr(it, "chip", None) == self.name]
        drawn = {it.name: it for it in own if isinstance(it, Drawn)}
        order = sorted(drawn, key=lambda name: drawn[name].is_lettering)
        return {name: drawn[name].board_layers(self) for name in order}

    def attach(self, layout: Layout) -> None:
        pins = [layout.number(pin) if pin else _NO_PIN for _, pin in self.pins]
        mhz = self.mhz or (_MATRIX_MHZ if self._is_routed(layout.mcu) else 40)
        bus = self._bus(layout.mcu, layout.chips), 80 // mhz, round(self.backlight * 0xFFFF)
        data, size, heap, firsts = self._table(), 0, 0, {}
        params = [*pins, *bus, *self.shown_size, *self._origin(), len(data)]
        for name, layers in self._layers(layout).items():
            firsts[name] = size
            for layer in layers:
                start = data.find(layer.data)  # Fields share a font, and needles a picture.
                if start < 0:
                    start, data = len(data), data + layer.data
                words = (size, *layer.box, *layer.words, *[0] * _LAYER_WORDS)[:_LAYER_WORDS]
                params += [layer.kind, start, start + len(layer.data), *words]
                size += layer.size
                heap += _HEAP_A_LAYER + layer.heap
        address = layout.add(
            "screen", params, label=self.name, size=size, cost=_STRIP, data=data, heap=heap
        )
        for name, first in firsts.items():
            layout.addresses[f"{self.name}.{name}"] = address + first

    def connect(self, circuit: Circuit) -> None:
        if self.is_built_in:
            return
        terminals, notes = [*self.signals(circuit), *powered()], ["Keep its wires under 20 cm."]
        if not self.pins.reset:
            notes.append("Join its RST pin to the board's EN pin.")
        if not self.pins.backlight:
            terminals.append(Terminal("BACKLIGHT", Rail.LOGIC))
        what = "{} screen, {} by {}".format(self.kind.upper(), *self.upright_size)
        circuit.add(Component(self.name, what, terminals, notes=notes))


class Gc9a01(Screen):
    kind = "gc9a01"
    is_round = True

    @property
    def controller(self) -> Controller:
        return _GC9A01


class St7789(Screen):
    kind = "st7789"

    @property
    def controller(self) -> Controller:
        return _ST7789


class Ili9341(Screen):
    kind = "ili9341"

    @property
    def controller(self) -> Controller:
        return _ILI9341


class St7796(Screen):
    kind = "st7796"

    @property
    def controller(self) -> Controller:
        return _ST7796


class CheapYellowDisplay(Screen):
    """The ESP32-2432S028, which is an ESP32 and a screen on one board."""

    kind = "esp32-2432s028"
    is_built_in = True

    pins: ScreenPins = Field(
        default_factory=lambda: ScreenPins(
            din=PinRef(13), clk=PinRef(14), cs=PinRef(15), dc=PinRef(2), backlight=PinRef(21)
        )
    )
    rotation: Literal[0, 90, 180, 270] = Field(90, description="Turns the picture clockwise.")
    usb_sockets: Literal[1, 2] = Field(1, description="The kind with two has another screen.")

    @property
    def controller(self) -> Controller:
        return _ILI9341 if self.usb_sockets == 1 else _ST7789._replace(inverts=False, is_bgr=True)

    def mcu_faults(self, mcu: str, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if mcu != "esp32":
            yield (), 'this screen is part of a plain ESP32. Write chip = "esp32" in [board]'
        else:
            yield from super().mcu_faults(mcu, chips)
