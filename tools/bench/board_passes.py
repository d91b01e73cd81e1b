# mypy: ignore-errors
"""Run by MicroPython for `board.py`: times each pass of the firmware, over fakes that do nothing.

It reads the host's payloads as JSON, and prints, for each pass once the board is configured, this
PC's microseconds without the fakes' own, and the microseconds for which a bus was busy."""

import gc
import io
import json
import sys
from time import ticks_us

from pitwire.frames import TO_BOARD, cobs_decode, escape, write_greeting
from pitwire.link import Link

PASS_US = 400
CALL_US = 100
BYTE_US = 87

# A stream's position serves as a number that is read with no Python, as a real clock or pin is.
micros, millis, high, sent = io.BytesIO(), io.BytesIO(), io.BytesIO(), io.BytesIO()
high.seek(1)


class World:
    calls = bus_us = at = arrived = 0
    incoming = b""


class Peripheral:
    IN = OUT = OPEN_DRAIN = PULL_UP = ATTN_11DB = MSB = 0

    def __init__(self, *args: object, freq: int = 0, baudrate: int = 0, **kwargs: object) -> None:
        self.byte_us = 9_000_000 // (freq or baudrate or 1)
        self.value = bool if "value" in kwargs else high.tell
        self.read_u16, self.duty_u16 = high.tell, bool

    def write(self, data: bytearray, header: int = 0) -> None:
        World.calls += 1
        World.bus_us += (header + len(data)) * self.byte_us
        micros.seek((header + len(data)) * self.byte_us + CALL_US, 1)

    def writeto(self, address: int, data: bytearray) -> None:
        self.write(data, 1)

    def writeto_mem(self, address: int, register: int, data: bytearray) -> None:
        self.write(data, 2)

    def readfrom_into(self, address: int, into: bytearray, header: int = 1) -> None:
        # An expander's pins are all open, and an LCD's backpack is at rest.
        into[0] = into[-1] = 0xFF if header > 1 else 0
        self.write(into, header)

    def readfrom_mem_into(self, address: int, register: int, into: bytearray) -> None:
        self.readfrom_into(address, into, 3)


class Serial:
    def register(self, stream: object, events: int) -> None:
        pass

    def ipoll(self, timeout: int) -> tuple[int, ...]:
        World.calls += 1
        return (1,) if World.at < World.arrived else ()

    def readinto(self, into: bytearray) -> None:
        World.calls += 1
        into[0] = World.incoming[World.at]
        World.at += 1


def module(**members: object) -> type:
    return type("module", (), members)


def fake_call_us() -> float:
    """The cheapest fake's own time, so that too little is taken off rather than too much."""
    poll, costs = Serial().ipoll, []
    for call in (poll, bool) * 20:
        began = ticks_us()
        for _ in range(1000):
            call(0)
        costs.append((ticks_us() - began) / 1000)
    return min(costs[::2]) - min(costs[1::2])


def converse(link: Link, payloads: list[str]) -> None:
    """The host's part, at the pace of the line."""
    for chunk in sent.getvalue()[: sent.tell()].split(b"\0"):
        frame = cobs_decode(chunk)
        link.accept(frame, len(frame), millis.tell())
    sent.seek(0)
    if World.at == len(World.incoming):
        if payloads and (slot := link.slot()):
            payload = bytes.fromhex(payloads.pop(0))
            slot[1 : 1 + len(payload)] = payload
            link.queue(len(payload))
        length = link.emit(millis.tell())
        World.incoming = escape(link.frame, length) if length else b""
        World.at = World.arrived = 0


def play(firmware: object, link: Link, payloads: list[str], passes: int) -> list[tuple[float, int]]:
    fake_us, times, step = fake_call_us(), [], firmware.step
    while payloads or len(times) < passes:
        if len(times) % 100 == 0:
            gc.collect()  # the host's litter would slow the allocation of the firmware's frames
        World.calls = World.bus_us = 0
        before = micros.tell()
        began = ticks_us()
        step()
        times.append((ticks_us() - began - World.calls * fake_us, World.bus_us))
        millis.seek(micros.seek(PASS_US, 1) // 1000)
        World.arrived = min(
            len(World.incoming), World.arrived + (micros.tell() - before) // BYTE_US
        )
        converse(link, payloads)
    return times


def main() -> None:
    script = json.loads(sys.stdin.read())
    kinds = ("Pin", "ADC", "PWM", "SoftSPI", "I2C", "SoftI2C", "Encoder")
    sys.modules["machine"] = module(idle=int, unique_id=bytes, **dict.fromkeys(kinds, Peripheral))
    sys.modules["time"] = module(ticks_us=micros.tell, ticks_ms=millis.tell, sleep_us=bool)
    sys.modules["select"] = module(poll=Serial, POLLIN=1)
    sys.modules["sys"] = module(
        stdin=module(buffer=Serial()),
        stdout=module(buffer=sent),
        implementation=sys.implementation,
        print_exception=lambda error, _: sys.exit(sys.print_exception(error) or 1),
    )
    from pitboard.main import Firmware

    firmware, link, greeting = Firmware("bench"), Link(TO_BOARD, 20, 100), bytearray(6)
    link.open(1, 0)
    World.incoming = escape(greeting, write_greeting(greeting, 1, TO_BOARD))
    play(firmware, link, script["opening"], 8000)
    print(json.dumps(play(firmware, link, script["steady"], 2000)))


main()
