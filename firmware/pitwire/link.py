"""One end of a connection: payloads arrive once and in order, over a line that damages bytes.

Nothing is sent to a board again on a timer, since that would overflow one that is merely busy. An
empty frame shows how far the sender has got, and the receiver asks for what it lacks."""

from pitwire import TICKS
from pitwire.frames import MAX_FRAME, MAX_PAYLOAD, TO_BOARD, TO_HOST, is_sealed, seal

WINDOW = 7
HEARTBEAT_MS = 250
DEAD_MS = 2000
DAMAGED = -1

_SHORT_PAYLOAD = 12
_BLOCKED_MS = 30
_ACK_AFTER_FRAMES = 4
_ACK_AFTER_BYTES = 32


class Link:
    """Times are milliseconds, which may wrap at 2**30."""

    def __init__(self, direction: int, ack_ms: int, probe_ms: int) -> None:
        self._direction = direction
        self._ack_ms = ack_ms
        self._probe_ms = probe_ms
        # A board whose window is full repeats its last frame, which is answered at once. Waiting
        # for the host's heartbeat to replace a lost acknowledgement would let inputs pile up.
        self._blocked_at = WINDOW if direction == TO_HOST else -1
        self._slots = [bytearray(MAX_FRAME) for _ in range(WINDOW + 1)]
        self._lengths = bytearray(WINDOW + 1)
        self._control = bytearray(4)
        self.frame = self._control  # what `emit` last made
        self.resends = 0  # how often the peer asked
        self.open(0, 0)

    def open(self, session: int, now: int) -> None:
        """Start afresh. Session 0 is no connection."""
        self.session = session
        self._seed_out = self._direction ^ session
        self._seed_in = self._seed_out ^ TO_BOARD ^ TO_HOST
        self._oldest = self._cursor = self._expected = 0
        self.in_flight = 0
        self.best_payload = MAX_PAYLOAD  # on a noisy line, only short frames get through
        self.heard_at = self._sent_at = self._owed_since = now
        self._owed_frames = self._owed_bytes = 0
        self._gap = 0
        self._must_ask = False

    def slot(self) -> "bytearray | None":
        """A buffer for the next payload, which starts at index 1. None while the window is full."""
        if self.in_flight == WINDOW:
            return None
        return self._slots[(self._oldest + self.in_flight) & WINDOW]

    def queue(self, length: int) -> None:
        """Send the payload that was put in `slot()`."""
        self._lengths[(self._oldest + self.in_flight) & WINDOW] = length
        self.in_flight += 1

    def accept(self, frame: bytearray, length: int, now: int) -> int:
        """The length of the new payload at `frame[1:]`, which may be 0, or DAMAGED."""
        if not self.session or not is_sealed(frame, length, self._seed_in):
            return DAMAGED
        acked = (frame[0] - self._oldest) & 15
        if acked > self.in_flight:
            return DAMAGED
        self.heard_at = now
        self._oldest = frame[0] & 15
        self.in_flight -= acked
        self._cursor = max(0, self._cursor - acked)
        length -= 3
        if length == 1 and not frame[1]:
            length = self._cursor = 0
            self.resends = (self.resends + 1) & 0xFFFFFF
            self.best_payload = _SHORT_PAYLOAD
        elif acked and self.best_payload < MAX_PAYLOAD:
            self.best_payload += 2
        ahead = ((frame[0] >> 4) - self._expected) & 15
        if ahead > WINDOW:  # a repeat, so the peer lacks an acknowledgement
            self._owed_frames = _ACK_AFTER_FRAMES
            return 0
        # Ask once for each run of frames past a gap, and whenever an empty frame shows one.
        if ahead and (not length or not self._gap or ahead <= self._gap):
            self._must_ask = True
        self._gap = ahead
        if ahead or not length:
            return 0
        self._expected = (self._expected + 1) & 15
        if not self._owed_frames:
            self._owed_since = now
        self._owed_frames += 1
        self._owed_bytes += length
        return length

    def note_damage(self) -> None:
        """What could not be read may have been a payload, so ask for it without waiting."""
        if not self._gap:
            self._gap = -1
            self._must_ask = True

    def wait(self, now: int) -> int:
        """How long until `emit` has a frame. 0 or less means now."""
        if (
            self._cursor < self.in_flight
            or self._must_ask
            or self._owed_frames >= _ACK_AFTER_FRAMES
            or self._owed_bytes >= _ACK_AFTER_BYTES
        ):
            return 0
        wait = self._probe_ms if self.in_flight else HEARTBEAT_MS
        if self.in_flight == self._blocked_at:
            wait = _BLOCKED_MS
        wait -= now - self._sent_at & TICKS
        if self._owed_frames:
            return min(wait, self._ack_ms - (now - self._owed_since & TICKS))
        return wait

    def emit(self, now: int) -> int:
        """The length of a frame to send, left in `self.frame`, or 0."""
        if self.wait(now) > 0:
            return 0
        if self._cursor == self._blocked_at and not self._must_ask:
            self._cursor -= 1
        sequence = (self._oldest + self._cursor) & 15
        if self._cursor < self.in_flight:
            self._cursor += 1
            self.frame = self._slots[sequence & WINDOW]
            length = self._lengths[sequence & WINDOW]
        else:
            self.frame = self._control
            self.frame[1] = 0
            length = 1 if self._must_ask else 0
            self._must_ask = False
        self.frame[0] = sequence << 4 | self._expected
        self._sent_at = now
        self._owed_frames = self._owed_bytes = 0
        return seal(self.frame, 1 + length, self._seed_out)
