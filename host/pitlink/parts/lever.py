"""A potentiometer between 3.3 V and ground."""

from collections.abc import Iterator, Sequence

from pitlink.parts.base import Input, Motion
from pitlink.parts.layout import Layout, Reader
from pitlink.parts.pins import Pin, PinUse, Role

FULL_SCALE = 4095
# A wiper stops a little short of its track's ends, and must still give exactly 0 and 1.
_END_MARGIN = 40


class Lever(Input):
    kind = "lever"
    motion = Motion.SLIDING

    pin: Pin
    invert: bool = False

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pin, Role.ANALOG, ("pin",))

    def attach(self, layout: Layout) -> None:
        pin = layout.analog(self.pin, label=self.name)
        layout.readers[self.name] = Reader((pin,), self._position)

    def _position(self, raw: Sequence[int]) -> float:
        travel = min(1.0, max(0.0, (raw[0] - _END_MARGIN) / (FULL_SCALE - 2 * _END_MARGIN)))
        return 1.0 - travel if self.invert else travel
