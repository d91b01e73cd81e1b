"""X-Plane's UDP messages."""

import math
import struct

LARGEST_NUMBER = 3.4e38
_SUBSCRIBE = struct.Struct("<4sxii400s")
_WRITE = struct.Struct("<4sxf500s")
_VALUE = struct.Struct("<if")
_HEADER = 5


def subscribe(name: str, number: int, rate: int) -> bytes:
    """A rate of 0 ends the subscription."""
    return _SUBSCRIBE.pack(b"RREF", rate, number, name.encode("ascii"))


def write(name: str, value: float) -> bytes:
    return _WRITE.pack(b"DREF", value, f"{name}\0".encode("ascii").ljust(500))


def command(name: str) -> bytes:
    return f"CMND\0{name}\0".encode("ascii")


def parse_values(packet: bytes) -> list[tuple[int, float]]:
    """Each subscription's number with its value. Any other packet has none."""
    if not packet.startswith(b"RREF") or len(packet) % _VALUE.size != _HEADER:
        return []
    return list(_VALUE.iter_unpack(memoryview(packet)[_HEADER:]))


def tidy(number: float) -> int | float | None:
    """Everything arrives as a 32-bit float, in which 29.92 is 29.920000076 and 3 is 3.0."""
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() else float(f"{number:.7g}")
