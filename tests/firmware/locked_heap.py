"""Run by MicroPython: the firmware over pins and buses that never allocate, with the heap locked.

Its arguments are two files of the host's bytes. The first configures the board. The second is
played with the heap locked, while every input moves. What the board sent is printed as hex.
The host's bytes come in bursts that end in a zero, one burst every 20 ms."""

import binascii
import sys
from array import array

import micropython

LAST_TICK = 0x3FFFFFFF  # one more would be allocated, where integers have 31 bits
RESTING_HIGH = set()


class World:
    now_us = LAST_TICK - 2_000_000
    now_ms = LAST_TICK - 2000
    incoming = b""
    at = 0
    is_open = False
    moving = False
    passes = 0
    sent = bytearray(400_000)
    sent_length = 0
    registers = None  # Machine code reads these words in place of `mem32`.


def wave(pin):
    """Neighbouring pins are a quarter of a cycle apart, as a knob's are."""
    return (World.passes // 40 + pin) >> 1 & 1 if World.moving else 1


class Pin:
    IN = OUT = PULL_UP = 0
    OPEN_DRAIN = 1

    def __init__(self, number, mode=None, pull=0, value=0):
        self.number = number
        self.init(mode)

    def init(self, mode, pull=0, value=0):
        self.mode = mode

    def value(self, level=None):
        if self.mode is None or self.number in RESTING_HIGH:  # a line of a bus, at rest
            return 1
        return 0 if self.mode == Pin.OPEN_DRAIN else wave(self.number)


class Registers:
    def __getitem__(self, address):
        first, word = (address & 4 == 0) * 32, 0
        for pin in range(28):
            word |= wave(first + pin) << pin
        return word

    def __setitem__(self, address, bits):
        pass


class Peripheral:
    ATTN_11DB = 3

    def __init__(self, *args, **kwargs):
        self.phase = kwargs.get("phase")
        if self.phase:
            RESTING_HIGH.add(kwargs["miso"].number)

    def read_u16(self):
        return World.passes * 37 & 0xFFFF if World.moving else 0

    def value(self):
        return World.passes // 10 if World.moving else 0

    def readfrom_mem_into(self, address, register, into):
        if address == 0x6F:  # a PCA9685 that is awake
            into[0] = 0x20
            return
        into[0] = into[1] = 0xFF if register != 0x12 else 0x55 * wave(0) | 0xAA * wave(1)
        if address == 0x48:  # an ADS1115
            into[0] = self.read_u16() >> 9

    def readfrom_into(self, address, into):
        into[0] = into[-1] = 0xFF * wave(0) * (address != 0x27)  # an LCD's backpack rests low

    def readinto(self, into, sent):
        into[0] = (0x88 if self.phase else 0xFF) * wave(0)  # a TM1638's keys, or a 74HC165's

    def get_i32(self, key):
        return 0 if key.startswith("wiring") else 1  # no other motor used a pin; parked at step 0

    def ignore(self, first=None, second=None, third=None):
        pass

    write = writeto = writeto_mem = duty_u16 = deinit = set_i32 = commit = ignore


class Encoder(Peripheral):
    def __init__(self, unit, *args, **kwargs):
        if unit:
            raise ValueError("only one counter, so that other knobs are polled")


class Serial:
    def register(self, stream, events):
        pass

    def ipoll(self, timeout):
        if World.is_open and not World.incoming[World.at]:
            World.at += 1
            World.is_open = False
        return (1,) if World.is_open else ()

    def readinto(self, into):
        into[0] = World.incoming[World.at]
        World.at += 1

    def write(self, data, start, length):
        for index in range(length):
            World.sent[World.sent_length + index] = data[index]
        World.sent_length += length


def module(**members):
    return type("module", (), members)


stream = module(buffer=Serial())
peripherals = dict.fromkeys(("ADC", "PWM", "SPI", "SoftSPI", "I2C", "SoftI2C"), Peripheral)
sys.modules["machine"] = module(
    Pin=Pin, Encoder=Encoder, idle=lambda: None, unique_id=lambda: b"123456", **peripherals
)
mem32 = sys.modules["machine"].mem32 = Registers()
sys.modules["machine"].bitstream = lambda pin, encoding, timing, data: None
sys.modules["time"] = module(
    ticks_us=lambda: World.now_us, ticks_ms=lambda: World.now_ms, sleep_us=lambda _: None
)
sys.modules["esp32"] = module(NVS=Peripheral)
sys.modules["select"] = module(poll=Serial, POLLIN=1)
sys.modules["sys"] = module(
    stdin=stream,
    stdout=stream,
    implementation=sys.implementation,
    print_exception=sys.print_exception,
)


def play(firmware):
    while World.at < len(World.incoming):
        World.passes += 1
        World.now_us = World.now_us - LAST_TICK + 249 & LAST_TICK
        World.now_ms = World.now_ms - LAST_TICK - (World.passes % 4 != 0) & LAST_TICK
        if World.passes % 80 == 0:
            World.is_open = True
        if World.registers:
            World.registers[15], World.registers[16] = mem32[0x3C], mem32[0x40]
        firmware.step()


def load(path):
    with open(path, "rb") as file:
        World.incoming = file.read()
    World.at = 0


def main():
    from pitboard import chip
    from pitboard.main import Firmware

    if isinstance(chip.gpio_registers(), int):
        World.registers = array("I", [0] * 17)
        chip.gpio_registers = lambda: World.registers
    firmware = Firmware("locked")
    load(sys.argv[1])
    play(firmware)
    load(sys.argv[2])
    World.moving = True
    micropython.heap_lock()
    play(firmware)
    micropython.heap_unlock()
    print(binascii.hexlify(World.sent[: World.sent_length]).decode())


main()
