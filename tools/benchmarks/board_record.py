# mypy: ignore-errors
"""Run by MicroPython for `board.py`: gives the firmware a workload, and records what it reads.

The board's clock runs only while the firmware does, so many times faster than this PC's, and for as
long as a bus is busy. So slices end where they would on a board."""

import gc
import json
import sys

from board_bare import start_firmware, start_watch, watch_ns, watch_own_ns

from pitlink.link.protocol.outputs import escape
from pitwire.frames import TO_BOARD, cobs_decode, write_greeting
from pitwire.link import Link

BYTE_US = 87
EDGE_US = 10_000  # of a knob: 25 detents a second
FLIP_US = 100_000  # between flips of two switches on one expander of each channel
LONGEST_NS = 15_000  # without a call to a fake. Any more is this PC's other work
MCP23017_GPIO = 0x12

workload = json.loads(sys.stdin.read())
numbers, polls, passes, steps, scanned = [], [], [], [], []
received, sent = bytearray(), bytearray()


class World:
    now = fake_ns = python_us = bus_us = bus_reads = read = arrives_at = 0
    moving_since = 1 << 40


def fake(function: object) -> object:
    def paused(*args: object) -> object:
        spent_ns = min(LONGEST_NS, watch_ns() - World.fake_ns)
        spent_us = max(0, spent_ns) * workload["slower"] // 1000
        World.now += spent_us
        World.python_us += spent_us
        result = function(*args)
        start_watch()
        return result

    return paused


def taped(number: int) -> int:
    numbers.append(number)
    return number


def beats(period_us: int) -> int:
    return max(0, World.now - World.moving_since) // period_us


class Peripheral:
    def __init__(self, pin: int = 0, *args: object, **options: int) -> None:
        self.byte_us = 9_000_000 // (options.get("freq") or options.get("baudrate") or 1)
        self.pin = getattr(pin, "pin", pin)  # an ADC is given a Pin
        read = self._count if "counts" in options else self._level
        self.value = self.duty_u16 = bool
        if "value" not in options:
            self.value = self.read_u16 = fake(lambda: taped(read()))
        elif self.pin == workload["step_pin"]:
            self.value = fake(lambda level: level and steps.append(len(passes)))

    def _count(self) -> int:
        return beats(EDGE_US) if self.pin in workload["turning"] else 0

    def _level(self) -> int:
        return ~(self._count() + self.pin % 2) >> 1 & 1

    def _occupy(self, count: int) -> None:
        World.now += count * self.byte_us
        World.bus_us += count * self.byte_us

    write = fake(lambda self, data: self._occupy(len(data)))
    writeto = fake(lambda self, address, data: self._occupy(1 + len(data)))
    writeto_mem = fake(lambda self, address, register, data: self._occupy(2 + len(data)))

    @fake
    def readfrom_into(self, address: int, into: bytearray) -> None:
        self._occupy(1 + len(into))
        World.bus_reads += 1
        into[0] = into[-1] = taped(0)  # an LCD's backpack at rest

    @fake
    def readfrom_mem_into(self, address: int, register: int, into: bytearray) -> None:
        self._occupy(3 + len(into))
        World.bus_reads += 1
        levels = 0xFF
        if register == MCP23017_GPIO:
            scanned.append((id(into), World.python_us + World.bus_us))
            flips = beats(FLIP_US) + address % 8  # the chips on a channel take turns
            levels ^= flips >> 3 & 1
        into[0] = into[-1] = taped(levels)


@fake
def ipoll(timeout: int) -> tuple[int, ...]:
    waiting = len(received) - World.read
    polls.append(waiting and World.arrives_at - (waiting - 1) * BYTE_US <= World.now)
    return (1,) if polls[-1] else ()


@fake
def readinto(into: bytearray) -> None:
    into[0] = received[World.read]
    World.read += 1


def send(frame: bytearray, length: int) -> None:
    data = escape(frame, length)
    received.extend(data)
    World.arrives_at = max(World.now, World.arrives_at) + len(data) * BYTE_US


def converse(link: Link, payloads: list[str]) -> None:
    """The host's part. It keeps the line full."""
    for chunk in bytes(sent).split(b"\0"):
        frame = cobs_decode(chunk)
        link.accept(frame, len(frame), World.now // 1000)
    sent[:] = b""
    if len(received) - World.read < 100:
        if payloads and (slot := link.slot()):
            payload = bytes.fromhex(payloads.pop(0))
            slot[1 : 1 + len(payload)] = payload
            link.queue(len(payload))
        if length := link.emit(World.now // 1000):
            send(link.frame, length)


def play(step: object, link: Link, payloads: list[str], seconds: int) -> None:
    end, pause = World.now + seconds * 1_000_000, fake(int)
    while World.now < end:
        if len(passes) % 200 == 0:
            gc.collect()  # or the fakes' litter would leave no room for the lists to grow
        World.python_us = World.bus_us = World.bus_reads = 0
        scanned.clear()
        start_watch()
        step()
        pause()
        passes.append((World.python_us, World.bus_us, World.bus_reads, scanned[:]))
        converse(link, payloads)


def main() -> None:
    World.fake_ns = watch_own_ns()
    firmware = start_firmware(
        Peripheral,
        counters=workload["counters"],
        ticks_us=fake(lambda: taped(World.now)),
        ticks_ms=fake(lambda: taped(World.now // 1000)),
        ipoll=ipoll,
        readinto=readinto,
        write=fake(lambda data, start, length: sent.extend(data[start : start + length])),
    )
    link, greeting = Link(TO_BOARD, 20, 100), bytearray(6)
    link.open(1, 0)
    send(greeting, write_greeting(greeting, 1, TO_BOARD))
    play(firmware.step, link, workload["opening"], 6)  # long enough for needles to home
    World.moving_since, first, configured = World.now, len(passes), World.read
    steps.clear()
    play(firmware.step, link, workload["steady"], 3)
    tape = {"numbers": numbers, "polls": polls, "received": received.hex(), "passes": passes}
    print(
        json.dumps(
            tape
            | {
                "first": first,
                "steps": steps,
                "bytes": World.read - configured,
                "counters": workload["counters"],
            }
        )
    )


main()
