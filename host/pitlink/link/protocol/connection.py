"""Speaks the protocol on one port: bytes and the time go in, and events and bytes come out.
Times are monotonic seconds. A connection is not thread-safe."""

import math
import random
import re
from collections import deque
from collections.abc import Sequence

from pitlink.link.protocol.clock import BoardClock
from pitlink.link.protocol.events import (
    ConsoleLine,
    Counters,
    Event,
    FirmwareError,
    Hello,
    Incompatible,
    Lost,
    Stats,
)
from pitlink.link.protocol.inputs import InputDecoder
from pitlink.link.protocol.outputs import OutputEncoder, escape, wire_cost
from pitlink.parts.layout import Device
from pitwire import PROTOCOL_VERSION, TICKS, frames
from pitwire.link import DAMAGED, DEAD_MS, HEARTBEAT_MS, Link

# The window is half of the board's 259-byte buffer, so that a full resend fits there too.
_WINDOW_BYTES = 128
_FRAME_OVERHEAD = 7  # The header and CRC, all escaped, and the end mark.
_ACK_MS = 50
_FIRST_GREETING_GAP = 0.1
_LONGEST_GREETING_GAP = 0.5
_PAUSE_AFTER_ERROR = 1.0
# A wrong frame passes its CRC once in a long while, so damage is followed by a repeat of all state.
_REPAIR_DELAY = 2.0
# A wrong frame shows no damage itself, so a line that has once been noisy is repaired regularly.
_REPAIR_PERIOD = 30.0
_REPAIR_TIMEOUT = 10.0
_QUIET = 0.06  # No frame pauses for this long, so what is held by then may be a prompt.
_MAX_HELD = 1024
_MAX_LINE = 200
_PRINTABLE = re.compile(rb"[ -~]+")


def _ms(now: float) -> int:
    return int(now * 1000) & TICKS


def _greeting(session: int) -> bytes:
    frame = bytearray(6)
    length = frames.write_greeting(frame, session, frames.TO_BOARD)
    return bytes([frames.END]) + escape(frame, length)


class _Splitter:
    """Cuts what a board sends into possible frames, and finds the text among them."""

    def __init__(self) -> None:
        self._held = b""
        self.deadline = math.inf

    def feed(self, data: bytes, now: float) -> list[bytes]:
        if not data:
            return []
        *chunks, self._held = (self._held + data).split(b"\0")
        if len(self._held) > _MAX_HELD:
            chunks.append(self._held)
            self._held = b""
        self.deadline = now + _QUIET if self._held else math.inf
        return [chunk for chunk in chunks if chunk]

    def overdue_text(self, now: float) -> list[Event]:
        if now < self.deadline:
            return []
        self.deadline = math.inf
        text = self.text(self._held)
        if text:
            self._held = b""
        return text

    @staticmethod
    def text(chunk: bytes) -> list[Event]:
        """The lines that are wholly printable. A damaged frame seldom has one."""
        lines = [line.rstrip() for line in chunk.splitlines()]
        return [
            ConsoleLine(line[:_MAX_LINE].decode())
            for line in lines
            if (len(line) > 7 or line.startswith((b">>>", b"~"))) and _PRINTABLE.fullmatch(line)
        ]


class Connection:
    def __init__(self, now: float) -> None:
        self._now = now
        self._link = Link(frames.TO_BOARD, _ACK_MS, HEARTBEAT_MS)
        self._splitter = _Splitter()
        self._session = random.randrange(0xFFFF)
        self._bytes_in = self._bytes_out = self._bad_frames = self._connections = 0
        self._asked_at: float | None = None
        self._last_protocol = PROTOCOL_VERSION
        self._start_over(now)

    def receive(self, data: bytes, now: float) -> list[Event]:
        """Take what the port gave. Call it with no bytes when `deadline` has come."""
        self._now = now
        self._bytes_in += len(data)
        # This comes first: what waited in a buffer for so long is too old to act on.
        events = self._lose("it stopped answering") if now >= self._dead_at() else []
        if self._inputs.awaits_repair and now >= self._repaired_at + _REPAIR_TIMEOUT:
            events += self._lose("noise on its line has put it out of step")
        for chunk in self._splitter.feed(data, now):
            taken = self._take(frames.cobs_decode(chunk))
            if taken is None:
                taken = self._take_noise(chunk)
            events += taken
        return events + self._splitter.overdue_text(now)

    def outgoing(self, now: float) -> bytes:
        """What to write to the port. Call it after any other method."""
        self._now = now
        data = self._frames() if self._link.session else self._greet()
        self._bytes_out += len(data)
        return data

    def deadline(self) -> float:
        """When `receive` and `outgoing` are next due, if nothing happens before."""
        if not self._link.session:
            return min(self._greet_at, self._splitter.deadline)
        link_due = self._now + max(0, self._link.wait(_ms(self._now))) / 1000
        ask_due = max(self._now, self._clock.next_ask) if self._is_greeted else link_due
        return min(link_due, ask_due, self._dead_at(), self._splitter.deadline)

    def configure(self, devices: Sequence[Device], idle: bytes | bytearray) -> None:
        """Answer a `Hello`, or rewire a live board. A `Snapshot` follows."""
        if self._is_greeted:
            tag = self._inputs.expect([device.label for device in devices])
            self._outputs.configure(devices, bytes(idle), tag)

    def show(self, memory: bytes | bytearray) -> None:
        """Set the whole output memory. The newest wins, and only differences are sent."""
        self._outputs.show(bytes(memory))

    def renew_lease(self) -> None:
        """Let leased outputs, such as a shaker, run for another 250 ms."""
        self._outputs.renew_lease()

    def request_stats(self) -> None:
        """`Stats` follows, and the round trip is measured again."""
        if self._is_greeted:
            self._outputs.ask_stats()
            self._asked_at = None

    def ask_time(self, at: float = -math.inf) -> None:
        """Ask the board its time, now or at a later moment, and `TimeRead` follows. One answer
        serves all requests that were waiting when the board was asked, even later-timed ones."""
        self._clock.want(at)

    def watch_raw(self, on: bool) -> None:
        """This lasts until the next configuration or connection, as `inject` does."""
        self._outputs.watch_raw(on)

    def inject(self, pin: int, value: int | None) -> None:
        """Override a pin where the firmware samples it, in `PinValue`'s units. None ends that."""
        self._outputs.inject(pin, value)

    def shift_needle(self, device: int, steps: int) -> None:
        """Move the zero of a needle that cannot home, given its place in the device list."""
        self._outputs.shift_needle(device, steps)

    def held_text(self) -> list[Event]:
        """The lines that were being held back in case they began a frame."""
        return self._splitter.overdue_text(math.inf)

    def close(self) -> bytes:
        """The last bytes to write: they put the board's outputs to idle at once."""
        self._start_over(self._now)
        return _greeting(0)

    @property
    def counters(self) -> Counters:
        return Counters(
            self._bytes_in,
            self._bytes_out,
            self._bad_frames,
            self._link.resends,
            self._connections,
            self._clock.round_trip,
        )

    def _start_over(self, greet_at: float) -> None:
        self._link.open(0, 0)
        self._session = self._session % 0xFFFF + 1
        self._clock = BoardClock(self._now)
        self._inputs = InputDecoder(self._clock)
        self._outputs = OutputEncoder()
        self._costs: deque[int] = deque()
        self._is_greeted = False
        self._greet_at = self._heard_at = greet_at
        self._greeting_gap = _FIRST_GREETING_GAP
        self._repair_at = self._repaired_at = math.inf

    def _dead_at(self) -> float:
        return self._heard_at + DEAD_MS / 1000 if self._link.session else math.inf

    def _lose(self, reason: str, pause: float = 0.0) -> list[Event]:
        was_greeted = self._is_greeted
        self._start_over(self._now + pause)
        return [Lost(reason)] if was_greeted else []

    def _greet(self) -> bytes:
        if self._now < self._greet_at:
            return b""
        self._greet_at = self._now + self._greeting_gap
        self._greeting_gap = min(_LONGEST_GREETING_GAP, self._greeting_gap * 1.25)
        return _greeting(self._session)

    def _frames(self) -> bytes:
        link = self._link
        if self._now >= self._repair_at and not self._inputs.awaits_repair:
            self._repair()
        if self._asked_at is None:
            self._asked_at = self._now
        if self._is_greeted and self._now >= self._clock.next_ask:
            self._outputs.ask_time(self._clock.ask(self._now))
        self._outputs.set_time(self._now)
        while len(self._costs) > link.in_flight():
            self._costs.popleft()
        while self._outputs.may_have_more and (slot := link.slot()) is not None:
            room = _WINDOW_BYTES - sum(self._costs) - _FRAME_OVERHEAD
            payload = self._outputs.take(min(room, link.best_payload)) or self._outputs.take(room)
            if not payload:
                break
            slot[1 : 1 + len(payload)] = payload
            link.queue(len(payload))
            self._costs.append(wire_cost(payload) + _FRAME_OVERHEAD)
        data, now_ms = b"", _ms(self._now)
        while length := link.emit(now_ms):
            data += escape(link.frame, length)
        return data

    def _take(self, frame: bytearray) -> list[Event] | None:
        """Return None if this is not a frame of this connection."""
        resends = self._link.resends
        length = self._link.accept(frame, len(frame), _ms(self._now))
        if length == DAMAGED:
            is_greeting = frames.is_greeting(frame, len(frame), frames.TO_HOST)
            return self._take_greeting(frame[1], frames.word_at(frame, 2)) if is_greeting else None
        if self._link.resends != resends:
            self._plan_repair()
        try:
            events = self._inputs.feed(frame[1 : 1 + length], self._now) if length else []
        except ValueError as error:
            return self._lose(f"it sent {error}")
        for index, event in enumerate(events):
            if isinstance(event, Hello):
                self._is_greeted = True
                self._connections += 1
            elif isinstance(event, Stats) and self._asked_at is not None:
                self._clock.round_trip = self._now - self._asked_at
            elif isinstance(event, FirmwareError):
                return events[: index + 1] + self._lose("its firmware failed", _PAUSE_AFTER_ERROR)
        if self._is_greeted:  # Heartbeats alone must not hold a handshake open.
            self._heard_at = self._now
        return events

    def _take_greeting(self, protocol: int, session: int) -> list[Event]:
        events: list[Event] = []
        is_new = protocol != self._last_protocol
        self._last_protocol = protocol
        if self._link.session and not session:
            events += self._lose("it restarted, or stopped hearing this PC")
        if protocol != PROTOCOL_VERSION:
            return [*events, Incompatible(protocol)] if is_new else events
        if session == self._session and not self._link.session:
            self._link.open(session, _ms(self._now))
            self._heard_at = self._now
        elif not session and self._greeting_gap > _FIRST_GREETING_GAP:
            self._greet_at = min(self._greet_at, self._now + 0.01)  # The board has just started.
        return events

    def _take_noise(self, chunk: bytes) -> list[Event]:
        text = self._splitter.text(chunk)
        if self._link.session:
            self._bad_frames += 1
            self._link.note_damage()
            self._plan_repair()
        return text

    def _plan_repair(self) -> None:
        self._repair_at = min(self._repair_at, self._now + _REPAIR_DELAY)

    def _repair(self) -> None:
        if self._outputs.repair():
            self._inputs.expect_repair()
            self._repaired_at, self._repair_at = self._now, self._now + _REPAIR_PERIOD
