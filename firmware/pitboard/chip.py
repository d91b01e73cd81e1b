"""What differs from one ESP32 to another: its top speed, and where its GPIO registers are."""

import sys

import machine

from pitwire.viper import ptr8, viper

# The words of the GPIO block, which has this layout on every chip below. Each is for GPIO0 to 31.
# The word for GPIO32 and up comes `NEXT_OUTPUT` later for an output, and at once for the input.
SET = 2
CLEAR = 3
NEXT_OUTPUT = 3
INPUT = 15
# ESP-IDF calls each of these DR_REG_GPIO_BASE. They are in two halves, to be small integers.
_GPIO_BLOCKS = {
    "ESP32": (0x3FF4, 0x4000),
    "ESP32S2": (0x3F40, 0x4000),
    "ESP32S3": (0x6000, 0x4000),
    "ESP32C3": (0x6000, 0x4000),
    "ESP32C6": (0x6009, 0x1000),
    "": (0, 0),  # Blinka is no ESP32, and imitates the block at address 0.
}
_FAST_FAMILIES = ("ESP32", "ESP32S2", "ESP32S3")
_SLOW_BUILDS = ("ESP32D2WD", "ESP32UNICORE")  # These are for chips that may be rated at 160 MHz.
_FAST_HERTZ = 240_000_000

_name = sys.implementation._machine.split(" with ")[-1].upper().replace("-", "")
# A maker's build may add to the name, as in ESP32-S3-FN8 and ESP32-PICO-D4.
_family = _name[: 7 if _name[6:7].isdigit() and _name[5] in "SCHP" else 5]
if not _family.startswith("ESP32"):
    _family = ""


def speed_up() -> None:
    """MicroPython starts every chip at 160 MHz."""
    if _family in _FAST_FAMILIES and _name not in _SLOW_BUILDS:
        machine.freq(_FAST_HERTZ)


class _Words:
    """Bytecode has no pointers, so it reaches the registers through `machine.mem32`."""

    def __init__(self, address: int) -> None:
        self._addresses = [address + 4 * index for index in range(INPUT + 2)]

    def __getitem__(self, index: int) -> int:
        return int(machine.mem32[self._addresses[index]])

    def __setitem__(self, index: int, word: int) -> None:
        machine.mem32[self._addresses[index]] = word


@viper
def _pointer_to(buffer: bytearray) -> ptr8:
    """Machine code gives an address, and bytecode gives the buffer back."""
    return ptr8(buffer)


def _is_bytecode() -> bool:
    return isinstance(_pointer_to(bytearray(1)), bytearray)


def lacks_machine_code() -> bool:
    """True if the firmware is bytecode, on a MicroPython that names an architecture."""
    return _is_bytecode() and getattr(sys.implementation, "_mpy", 0) >> 10 != 0


def gpio_registers() -> object:
    """The GPIO block, for `ptr32` to cast."""
    if _family not in _GPIO_BLOCKS:
        raise ValueError("the pins of an %s are not known" % _family)
    upper, lower = _GPIO_BLOCKS[_family]
    address = upper << 16 | lower
    return _Words(address) if _is_bytecode() else address
