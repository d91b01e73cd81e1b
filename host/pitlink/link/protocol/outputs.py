"""Encodes commands and output values as payloads. They are made only when the line has room, so
the newest value wins."""

import math
import re
import struct
from collections import deque
from collections.abc import Sequence

from pitlink.parts.adc import FULL_SCALE
from pitlink.parts.layout import Device, encode_config
from pitwire import records
from pitwire.frames import END, ESCAPED, MAX_PAYLOAD, TO_BOARD, crc16, escape_byte

_LEASE = 0.25
_LEASE_GAP = 0.08
_MAX_COMMANDS = 4096
_NUDGE_REACH = (records.SKIP - records.NUDGE) // 2
_REACH_OF_THREE_SKIPS = 3 * 1024
_FLIP = bytes(range(255, -1, -1))
_CHANGED = re.compile(rb"[^\0]+")
_ON_THE_WIRE = [escape_byte(byte).decode("latin-1") for byte in range(256)]


def escape(frame: bytearray, length: int) -> bytes:
    """A frame as it goes to the board. Only text can be translated from one byte to two."""
    return (frame[:length].decode("latin-1").translate(_ON_THE_WIRE) + chr(END)).encode("latin-1")


def wire_cost(payload: bytes | bytearray) -> int:
    return 2 * len(payload) - len(payload.translate(None, ESCAPED))


def _record(skip: int, data: bytes, nudge: int) -> bytes:
    """A nudge of 1 or -1 replaces the data, since a needle mostly moves by one."""
    if skip > _REACH_OF_THREE_SKIPS:
        return struct.pack(">BH", records.LONG_SKIP, skip) + _record(0, data, nudge)
    if skip >= (_NUDGE_REACH if nudge else 16):
        sixteens = min(64, skip // 16)
        return (records.SKIP | sixteens - 1).to_bytes() + _record(skip - 16 * sixteens, data, nudge)
    if nudge:
        return (records.NUDGE + 2 * skip + (nudge > 0)).to_bytes()
    return (records.WRITE | skip << 3 | len(data) - 1).to_bytes() + data


class MemoryWriter:
    """Brings a block of the board's memory to `wanted`."""

    def __init__(self, held: bytes, wanted: bytes, *, nudges: bool = False) -> None:
        self.held = bytearray(held)
        self._nudges = nudges
        self.wanted = wanted
        self._resume = 0
        self._doubted = bytearray()

    def doubt(self) -> None:
        """Send every byte again."""
        self._doubted = bytearray(b"\xff" * len(self.held))
        self.want(self.wanted)

    def want(self, wanted: bytes) -> None:
        self.wanted = wanted
        # A byte in doubt must go on differing, whatever is wanted of it now.
        for run in _CHANGED.finditer(self._doubted) if self._doubted else ():
            self.held[run.start() : run.end()] = wanted[run.start() : run.end()].translate(_FLIP)

    @property
    def differs(self) -> bool:
        return self.held != self.wanted

    def fill(self, payload: bytearray, room: int) -> None:
        held, wanted, doubted = self.held, self.wanted, self._doubted
        # Each frame goes on from where the last was full, so that no address is starved.
        first, self._resume = self._resume, 0
        if first and held[first:] == wanted[first:]:
            first = 0
        surely_fits = min(room // 2, MAX_PAYLOAD)
        address = 0
        difference = (int.from_bytes(held) ^ int.from_bytes(wanted)).to_bytes(len(held))
        for run in _CHANGED.finditer(difference, first):
            start, last = run.span()
            while start < last:
                # A cut is at an even address, so that the board never sees half of a 16-bit value.
                end = last if last - start <= 8 else (start + 8) & ~1
                data, nudge = wanted[start:end], 0
                if end - start == 1 and self._nudges and not (doubted and doubted[start]):
                    nudge = data[0] - held[start]
                record = _record(start - address, data, nudge if -1 <= nudge <= 1 else 0)
                if len(payload) + len(record) <= surely_fits:
                    payload += record
                elif not _append(payload, record, room):
                    self._resume = start & ~1
                    return
                held[start:end] = data
                if doubted:
                    doubted[start:end] = bytes(end - start)
                start = address = end


def _append(payload: bytearray, record: bytes, room: int) -> bool:
    fits = len(payload) + len(record) <= MAX_PAYLOAD and wire_cost(payload + record) <= room
    if fits:
        payload += record
    return fits


class OutputEncoder:
    """Each lasts for one connection."""

    def __init__(self) -> None:
        self._steps: deque[bytes | MemoryWriter] = deque()
        self._memory: MemoryWriter | None = None
        self._idle = self._time_ask = b""
        self._leased: list[slice] = []
        self._drawn: list[slice] = []
        self._is_renewed = self._overrides = False
        self._now = self._lease_ends = self._sent_lease_ends = self._lease_sent_at = -math.inf

    def configure(self, devices: Sequence[Device], idle: bytes, tag: int) -> None:
        config = encode_config(devices, idle)
        crc = crc16(bytearray(config), len(config), TO_BOARD)
        self._overrides = False
        self._steps = deque(
            [
                *self._flags(),
                struct.pack(">BH", records.CONFIGURE, len(config)),
                MemoryWriter(bytes(len(config)), config),
                struct.pack(">BBH", records.APPLY, tag, crc),
            ]
        )
        self._memory = MemoryWriter(idle, idle, nudges=True)
        self._idle = idle
        self._leased = [slice(d.address, d.address + d.size) for d in devices if d.leased]
        self._drawn = [slice(d.address, d.address + d.size) for d in devices if d.data]

    def _flags(self) -> list[MemoryWriter]:
        """New pictures take seconds to send, and the old ones must not pass for live meanwhile."""
        is_sending = any(isinstance(it, bytes) and it[0] == records.APPLY for it in self._steps)
        if is_sending or not (self._memory and self._drawn):
            return []
        flagged = bytearray(self._memory.wanted)
        for part in self._drawn:
            flagged[part] = self._idle[part]
        self._memory.want(bytes(flagged))
        return [self._memory]

    def show(self, memory: bytes) -> None:
        if self._memory:
            if len(memory) != len(self._idle):
                raise ValueError(f"the memory has {len(self._idle)} bytes, not {len(memory)}")
            self._memory.want(memory)

    def renew_lease(self) -> None:
        self._is_renewed = True

    def ask_stats(self) -> None:
        self._command(bytes([records.ASK_STATS]))

    def ask_time(self, tag: int) -> None:
        """This request goes first, and a new configuration does not cancel it."""
        self._time_ask = bytes([records.ASK_TIME, tag])

    def watch_raw(self, on: bool) -> None:
        self._overrides = True
        self._command(bytes([records.WATCH_RAW, on]))

    def inject(self, pin: int, value: int | None) -> None:
        if not (0 <= pin < records.PIN_LIMIT and 0 <= (value or 0) <= FULL_SCALE):
            raise ValueError(f"cannot inject {value} at pin {pin}: one is out of range")
        word = records.NOT_INJECTED if value is None else value
        self._overrides = True
        self._command(struct.pack(">BHH", records.INJECT, pin, word))

    def shift_needle(self, device: int, steps: int) -> None:
        self._command(struct.pack(">BBh", records.SHIFT_NEEDLE, device, steps))

    def repair(self) -> bool:
        """Undo whatever a wrong frame may have done. Return False while commands wait."""
        if not self._memory or self._steps:
            return False
        self._memory.doubt()
        if not self._overrides:
            self._command(bytes([records.END_OVERRIDES]))
        self._command(bytes([records.RESYNC]))
        return True

    def set_time(self, now: float) -> None:
        self._now = now
        if self._is_renewed:
            self._is_renewed = False
            self._lease_ends = now + _LEASE

    @property
    def may_have_more(self) -> bool:
        """This is far quicker than a `take` that finds nothing."""
        is_due = self._steps or self._leased or self._time_ask
        return bool(is_due or (self._memory and self._memory.differs))

    def take(self, room: int) -> bytearray:
        """The next payload, which costs at most `room` bytes on the wire. It may be empty."""
        payload = bytearray()
        if self._time_ask and _append(payload, self._time_ask, room):
            self._time_ask = b""
        while self._steps:
            step = self._steps[0]
            if isinstance(step, MemoryWriter):
                step.fill(payload, room)
                if not step.differs:
                    self._steps.popleft()
                # Addresses count on through a frame, so it cannot hold a second block.
                if payload or step.differs:
                    return payload
            elif _append(payload, step, room):
                self._steps.popleft()
            else:
                return payload
        if self._memory:
            if self._leased:
                self._add_lease(self._memory.wanted, payload, room)
            if self._memory.differs:
                self._memory.fill(payload, room)
        return payload

    def _add_lease(self, memory: bytes, payload: bytearray, room: int) -> None:
        """A lease is sent only while a leased output is on, so a quiet panel costs nothing."""
        left = self._lease_ends - self._now
        if (
            left > 0
            and self._lease_ends > self._sent_lease_ends
            and self._now - self._lease_sent_at >= _LEASE_GAP
            and any(memory[part] != self._idle[part] for part in self._leased)
            and _append(payload, bytes([records.LEASE, round(left * 1000)]), room)
        ):
            self._sent_lease_ends = self._lease_ends
            self._lease_sent_at = self._now

    def _command(self, record: bytes) -> None:
        if len(self._steps) >= _MAX_COMMANDS:
            raise OverflowError(f"over {_MAX_COMMANDS} commands are waiting for the board")
        self._steps.append(record)
