"""The functions that carry the output memory to the chips, and the scan of an expander."""

from configuring import REFUSED, configure, joined, pins, reports, word
from fuzzing import covers

from pitboard.main import Firmware
from pitwire.frames import crc16

_MUX = 0x70


class _Wires:
    """An I2C or SPI bus on which every chip answers, until it is told to fail."""

    def __init__(self, fuzz):
        self._fuzz = fuzz
        self.sent = 0  # a checksum, since the bytes of all rounds would not fit in the heap

    def write(self, data):
        self.sent = crc16(data, len(data), self.sent ^ 1)

    def writeto(self, address, data):
        if not self._fuzz.below(40):
            raise OSError(19)
        self.write(data)

    def readfrom_into(self, address, into):
        into[0] = 0

    def readfrom_mem_into(self, address, register, into):
        into[:] = self._fuzz.bytes(2) if register == 0x12 else b"\xff\xff"


def _on_bus(fuzz, *params):
    """An I2C driver's parameters."""
    khz, mux = fuzz.choice((10, 100, 400, 1000)), fuzz.choice((0, _MUX))
    return joined((41, 42, khz, 0x27, mux, fuzz.below(8) if mux else 0, 2), params)


def _bring_up(fuzz, board, *buffers):
    device, wires = board.devices[0], _Wires(fuzz)
    device.is_up, device._spi = True, wires
    if hasattr(device, "bus"):
        device.bus.wires = wires
    for name in buffers:
        fuzz.guard(device, name)
    return device, wires


def _write(fuzz, driver, size, params, *buffers):
    board = configure(fuzz, (driver, word(fuzz, size) % 300, params), ("led", 1, (14, 0)))
    if not board:
        return REFUSED
    device, wires = _bring_up(fuzz, board, *buffers)
    board.show(fuzz.buffer(fuzz.bytes(len(board.memory))))
    device.next_cell = fuzz.below(device.size + 1)
    wrote = [board.write_next() for _ in range(6)]
    try:
        wrote.append(device.write(fuzz.length(device.size)))
        device.stop()
    except (OSError, IndexError):  # The bus has failed, or bytecode has checked the offset.
        wrote.append(REFUSED)
    return wrote, wires.sent


@covers("pitboard.board:ConfiguredBoard.show")
def image_of_another_size(fuzz):
    board = configure(fuzz, ("led", 1 + fuzz.below(6), (14, 0)))
    try:
        return board and board.show(fuzz.buffer(fuzz.bytes(fuzz.below(8))))
    except ValueError:
        return REFUSED


@covers(
    "pitboard.board:ConfiguredBoard.write_next",
    "pitboard.board:ConfiguredBoard._write",
    "pitboard.drivers.max7219:Device.write",
    "pitboard.drivers.max7219:Device._set_all",
    "pitboard.drivers.max7219:Device._latch",
    "pitboard.pins:TimedOutput.drive",
)
def max7219(fuzz):
    chain = fuzz.below(9)
    return _write(fuzz, "max7219", 9 * chain, joined(pins(fuzz, 3), [word(fuzz, chain)]), "_words")


@covers("pitboard.drivers.ws2812:Device._total", "pitboard.drivers.ws2812:Device._scale")
def ws2812(fuzz):
    fuzz.world.clock.spend(1000)
    board = configure(fuzz, ("ws2812", fuzz.below(40), (4, word(fuzz, 50))))
    if not board:
        return REFUSED
    strip, _ = _bring_up(fuzz, board, "_frame")
    board.show(fuzz.buffer(fuzz.bytes(len(board.memory))))
    fuzz.world.clock.spend(1000)
    return board.write_next(), sum(strip._frame)


@covers("pitboard.drivers.tm1637:Device._send")
def tm1637(fuzz):
    (display,) = configure(fuzz, ("tm1637", 0, pins(fuzz, 2))).devices
    levels = []
    display._data = levels.append
    return display._send(fuzz.length(255)), levels


@covers(
    "pitboard.drivers.hd44780:Device._write_characters",
    "pitboard.drivers.hd44780:Device._encode",
    "pitboard.i2c:I2cDriver._wires",
    "pitboard.i2c:Bus.reach",
)
def lcd(fuzz):
    columns = 1 + fuzz.below(20)
    size = 1 + columns * fuzz.below(5)
    return _write(fuzz, "hd44780", size, _on_bus(fuzz, word(fuzz, columns)), "_both")


@covers("pitboard.drivers.oled:Device._write_characters", "pitboard.drivers.oled:Device._draw")
def oled(fuzz):
    params, size = _on_bus(fuzz, fuzz.below(2), 64, 0), 1
    for _ in range(fuzz.below(3)):
        scale = fuzz.choice((1, 1, 1, 2, 2, 3, 3, 0, 4))
        width = fuzz.below(7)
        column = fuzz.choice((0, max(0, 21 - width * scale), fuzz.below(12)))
        params += [word(fuzz, fuzz.below(8)), column, width, scale]
        size += width * scale
    return _write(fuzz, "oled", size, params, "_packet", "_cells")


@covers("pitboard.drivers.mcp23017:Device.scan")
def expander(fuzz):
    chip = ("mcp23017", 0, _on_bus(fuzz, 64, word(fuzz, 0xFF00)))
    board = configure(fuzz, chip, ("contacts", 0, (64, 67, 79)))
    _bring_up(fuzz, board, "_pair")
    board.resync()
    for _ in range(4):
        fuzz.world.clock.spend(1000)
        board.scan(1000, 500)
    return reports(board)


@covers("pitboard.main:Firmware._compose")
def compose(fuzz):
    firmware = Firmware("fuzzed")
    firmware._owes_greeting = False
    firmware._connect(fuzz.below(3), 0)
    for _ in range(fuzz.below(20)):
        firmware._outbox.put(fuzz.below(0x10000))
    firmware._link.best_payload = fuzz.length(48)
    return [firmware._compose(20 * turn) for turn in range(3)]
