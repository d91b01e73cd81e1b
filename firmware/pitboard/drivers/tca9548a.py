"""TCA9548A. The bus does the routing; this starts it closed, and notices when it has gone."""

from pitboard.i2c import I2cDriver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class Device(I2cDriver):
    def attach_chip(self, *params: int) -> None:
        self._channels = bytearray(1)

    def setup(self) -> "Iterator[int]":
        self.refresh()
        self.bus.close(self.chip_address)
        yield 0

    def refresh(self) -> None:
        self.receive(self._channels)
