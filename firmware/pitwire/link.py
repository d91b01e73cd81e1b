"""One end of a connection: payloads arrive once and in order, over a line that damages bytes.

Nothing is sent to a board again on a timer, since that would overflow one that is merely busy. An
empty frame shows how far the sender has got, and the receiver asks for what it lacks."""

from array import array

from pitwire import TICKS
from pitwire.frames import MAX_FRAME, MAX_PAYLOAD, TO_BOARD, TO_HOST, is_sealed, seal
from pitwire.viper import ptr8, ptr32, viper

WINDOW = 7
HEARTBEAT_MS = 250
DEAD_MS = 2000
DAMAGED = -1

_SHORT_PAYLOAD = 12
_BLOCKED_MS = 30
_ACK_AFTER_FRAMES = 4
_ACK_AFTER_BYTES = 32

# A link keeps its numbers at these places in an array, where machine code reaches them at once.
_ACK_MS = 0
_PROBE_MS = 1
_BLOCKED_AT = 2  # how many frames in flight make it repeat the last, or -1
_SEED_OUT = 3
_SEED_IN = 4
_OLDEST = 5  # the sequence number of the oldest frame that is not acknowledged
_IN_FLIGHT = 6
_CURSOR = 7  # how many of those in flight have been sent
_EXPECTED = 8
_SENT_AT = 9
_OWED_SINCE = 10  # these three describe what has come in and is not yet acknowledged
_OWED_FRAMES = 11
_OWED_BYTES = 12
_GAP = 13  # how far ahead the last frame was, or -1 after damage
_MUST_ASK = 14


class Link:
    """Times are milliseconds, which may wrap at 2**30."""

    def __init__(self, direction: int, ack_ms: int, probe_ms: int) -> None:
        self._direction = direction
        self._state = state = array("i", [0] * (_MUST_ASK + 1))
        state[_ACK_MS] = ack_ms
        state[_PROBE_MS] = probe_ms
        # A board whose window is full repeats its last frame, which is answered at once. Waiting
        # for the host's heartbeat to replace a lost acknowledgement would let inputs pile up.
        state[_BLOCKED_AT] = WINDOW if direction == TO_HOST else -1
        self._slots = [bytearray(MAX_FRAME) for _ in range(WINDOW + 1)]
        self._lengths = bytearray(WINDOW + 1)
        self._control = bytearray(4)
        self.frame = self._control  # what `emit` last made
        self.resends = 0  # how often the peer asked
        self.open(0, 0)

    def open(self, session: int, now: int) -> None:
        """Start afresh. Session 0 is no connection."""
        state = self._state
        for index in range(_OLDEST, len(state)):
            state[index] = 0
        self.session = session
        state[_SEED_OUT] = self._direction ^ session
        state[_SEED_IN] = state[_SEED_OUT] ^ TO_BOARD ^ TO_HOST
        self.best_payload = MAX_PAYLOAD  # on a noisy line, only short frames get through
        self.heard_at = state[_SENT_AT] = state[_OWED_SINCE] = now

    def in_flight(self) -> int:
        """How many payloads are not yet acknowledged."""
        return self._state[_IN_FLIGHT]

    @viper
    def slot(self) -> "bytearray | None":
        """A buffer for the next payload, which starts at index 1. None while the window is full."""
        state = ptr32(self._state)
        if state[_IN_FLIGHT] >= WINDOW:
            return None
        return self._slots[int(state[_OLDEST] + state[_IN_FLIGHT] & WINDOW)]

    @viper
    def queue(self, length: int) -> None:
        """Send the payload that was put in `slot()`."""
        state = ptr32(self._state)
        if length < 0 or length > MAX_PAYLOAD or state[_IN_FLIGHT] >= WINDOW:
            raise ValueError("the payload has no slot")
        ptr8(self._lengths)[state[_OLDEST] + state[_IN_FLIGHT] & WINDOW] = length
        state[_IN_FLIGHT] += 1

    @viper
    def accept(self, frame: bytearray, length: int, now: int) -> int:
        """The length of the new payload at `frame[1:]`, which may be 0, or DAMAGED."""
        state = ptr32(self._state)
        if not self.session or not is_sealed(frame, length, state[_SEED_IN]):
            return DAMAGED
        data = ptr8(frame)
        acked = data[0] - state[_OLDEST] & 15
        if acked > state[_IN_FLIGHT]:
            return DAMAGED
        self.heard_at = now
        state[_OLDEST] = data[0] & 15
        state[_IN_FLIGHT] -= acked
        state[_CURSOR] = state[_CURSOR] - acked if state[_CURSOR] > acked else 0
        length -= 3
        if length == 1 and not data[1]:
            length = state[_CURSOR] = 0
            self.resends = int(self.resends) + 1 & 0xFFFFFF
            self.best_payload = _SHORT_PAYLOAD
        elif acked and int(self.best_payload) < MAX_PAYLOAD:
            self.best_payload = int(self.best_payload) + 2
        ahead = (data[0] >> 4) - state[_EXPECTED] & 15
        if ahead > WINDOW:  # a repeat, so the peer lacks an acknowledgement
            state[_OWED_FRAMES] = _ACK_AFTER_FRAMES
            return 0
        # Ask once for each run of frames past a gap, and whenever an empty frame shows one.
        if ahead and (not length or not state[_GAP] or ahead <= state[_GAP]):
            state[_MUST_ASK] = 1
        state[_GAP] = ahead
        if ahead or not length:
            return 0
        state[_EXPECTED] = state[_EXPECTED] + 1 & 15
        if not state[_OWED_FRAMES]:
            state[_OWED_SINCE] = now
        state[_OWED_FRAMES] += 1
        state[_OWED_BYTES] += length
        return length

    def note_damage(self) -> None:
        """What could not be read may have been a payload, so ask for it without waiting."""
        if not self._state[_GAP]:
            self._state[_GAP] = -1
            self._state[_MUST_ASK] = 1

    @viper
    def wait(self, now: int) -> int:
        """How long until `emit` has a frame. 0 or less means now."""
        state = ptr32(self._state)
        if (
            state[_CURSOR] < state[_IN_FLIGHT]
            or state[_MUST_ASK]
            or state[_OWED_FRAMES] >= _ACK_AFTER_FRAMES
            or state[_OWED_BYTES] >= _ACK_AFTER_BYTES
        ):
            return 0
        wait: int = state[_PROBE_MS] if state[_IN_FLIGHT] else HEARTBEAT_MS
        if state[_IN_FLIGHT] == state[_BLOCKED_AT]:
            wait = _BLOCKED_MS
        wait -= now - state[_SENT_AT] & TICKS
        to_ack: int = state[_ACK_MS] - (now - state[_OWED_SINCE] & TICKS)
        return to_ack if state[_OWED_FRAMES] and to_ack < wait else wait

    @viper
    def emit(self, now: int) -> int:
        """The length of a frame to send, left in `self.frame`, or 0."""
        state = ptr32(self._state)
        if state[_CURSOR] == state[_IN_FLIGHT] and int(self.wait(now)) > 0:
            return 0
        if state[_CURSOR] == state[_BLOCKED_AT] and not state[_MUST_ASK]:
            state[_CURSOR] -= 1
        sequence: int = state[_OLDEST] + state[_CURSOR] & 15
        if state[_CURSOR] < state[_IN_FLIGHT]:
            state[_CURSOR] += 1
            frame = self._slots[sequence & WINDOW]
            length = ptr8(self._lengths)[sequence & WINDOW]
        else:
            frame = self._control
            ptr8(frame)[1] = 0
            length = state[_MUST_ASK]
            state[_MUST_ASK] = 0
        ptr8(frame)[0] = sequence << 4 | state[_EXPECTED]
        self.frame = frame
        state[_SENT_AT] = now
        state[_OWED_FRAMES] = state[_OWED_BYTES] = 0
        return int(seal(frame, 1 + length, state[_SEED_OUT]))
