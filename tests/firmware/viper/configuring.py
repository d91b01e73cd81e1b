"""Run by MicroPython: makes a board of a fuzz case's devices, with guards around its buffers."""

import struct
import time

from pitboard import chip
from pitboard.board import ConfiguredBoard
from pitboard.outbox import Outbox
from pitwire.frames import crc16

REFUSED = "refused"
PINS = (1, 2, 4, 5, 15, 16, 17, 21, 33, 38, 47, 48)


def word(fuzz, usual):
    """A parameter: mostly the usual one, and now and then whatever sixteen bits can hold."""
    return usual if fuzz.below(8) else fuzz.choice((0, 1, 255, 256, 65535, fuzz.below(65536)))


def joined(*parts):
    """MicroPython cannot unpack into a list."""
    return [item for part in parts for item in part]


def pins(fuzz, count):
    left = list(PINS)
    return [left.pop(fuzz.below(len(left))) for _ in range(count)]


def wait(fuzz, *choices):
    fuzz.world.clock.spend(fuzz.choice(choices))
    return time.ticks_us()


def configure(fuzz, *devices):
    """Each device is a driver, a size and parameters. The board has `registers` in place of the
    chip's. The result is None if the firmware refuses them."""
    body, address = b"", 0
    for driver, size, params in devices:
        address += fuzz.below(2)
        body += bytes([len(driver)]) + driver.encode()
        body += struct.pack(">%dH" % (3 + len(params)), address, size, len(params), *params)
        address += size
    if address and size and not fuzz.below(16):
        address -= 1  # The last device overhangs the memory.
    outbox = Outbox()
    outbox.reset(True)
    board = ConfiguredBoard(bytearray(struct.pack(">H", address) + body + bytes(address)), outbox)
    registers = board.registers = fuzz.buffer([0] * 17, "I")
    chip.gpio_registers = lambda: registers
    for name in ("memory", "stale"):
        fuzz.guard(board, name)
    fuzz.guard(board.ticker, "state", "I")
    try:
        while not board.is_built:
            board.build_next()
    except ValueError:
        return None
    fuzz.guard(board, "_scan_times", "I")
    fuzz.guard(board.ticker, "_waits", "I")
    for bank in board.pins.banks.values():
        fuzz.guard(bank, "_state", "I")
    return board


def reports(board):
    """A checksum of the records that wait for the host."""
    return crc16(board.outbox._ring, board.outbox.waiting, 1)
