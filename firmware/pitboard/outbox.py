"""Records that wait for the line, and the times at which their changes happened."""

from pitboard.binding import bind
from pitwire.frames import MAX_PAYLOAD
from pitwire.records import NOW, OVERFLOW, TIME, TIME_MASK, TIME_SHIFT
from pitwire.viper import ptr8, viper

_SIZE = 2048
_FOR_INPUTS = 1536  # the rest is kept for an exception's text
_FOR_DETENTS = 1024  # a knob loses nothing by waiting, so it leaves room for presses
MAX_TEXT = 400
_LEVER_GRAIN = 64  # a lever's time may be this many of TIME's units early, which saves bytes
_CATCH_UP_CHORES = 5  # long enough for every input to be scanned again


class Outbox:
    def __init__(self) -> None:
        self._ring = bytearray(_SIZE)
        self._start = 0
        self.reset(False)
        bind(self, "has_room", "put", "put_timed")

    def reset(self, is_open: bool) -> None:
        self.waiting = 0
        self.is_open = is_open  # while it is closed, what is put in it is dropped
        self.is_late = 0  # true from an overflow until the changes that it held up are queued
        self._has_overflowed = False
        self._time = self._asked_tag = -1

    def has_room(self) -> bool:
        """Ask before each record. An input that finds no room reports later. A press may be over
        by then, so the host is told each time that the queue fills. The queue then stays shut
        until it has drained, so that all the waiting inputs find room together."""
        if self._has_overflowed:
            return False
        if self.waiting < _FOR_INPUTS:
            return True
        self._has_overflowed = True
        self.is_late = _CATCH_UP_CHORES
        self.put(OVERFLOW)
        return False

    def has_room_for_detents(self) -> bool:
        return self.waiting < _FOR_DETENTS and not self._has_overflowed

    def is_short(self) -> bool:
        """Ask instead before a repeat, or a reading that a newer one would replace."""
        return self.waiting < MAX_PAYLOAD

    @viper
    def put(self, word: int) -> None:
        waiting = int(self.waiting)
        if self.is_open and waiting < _SIZE:
            ring = ptr8(self._ring)
            at = int(self._start) + waiting
            ring[at & _SIZE - 1] = word >> 8 & 0xFF
            ring[at + 1 & _SIZE - 1] = word & 0xFF
            self.waiting = waiting + 2

    def put_timed(self, word: int, at_us: int) -> None:
        """Put a record after the time at which it happened. The host asks the time every few
        seconds, so a time that looks like the last one is the same time, and is left out."""
        time = at_us >> TIME_SHIFT & TIME_MASK
        if time != self._time:
            self._time = time
            self.put(TIME | time)
        self.put(word)

    def put_roughly_timed(self, word: int, now: int) -> None:
        if (now >> TIME_SHIFT) - self._time & TIME_MASK < _LEVER_GRAIN:
            self.put(word)
        else:
            self.put_timed(word, now)

    def ask_time(self, tag: int, now: int) -> None:
        self._asked_tag = tag
        self._answer(now)

    def catch_up(self, now: int) -> None:
        """Call this with each round of chores while `is_late`."""
        if not self._has_overflowed:
            self.is_late -= 1
            self._answer(now)

    def _answer(self, now: int) -> None:
        """NOW promises that every earlier change has gone before it."""
        if self._asked_tag >= 0 and self.has_room() and not self.is_late:
            self._time = -1
            self.put_timed(NOW | self._asked_tag, now)
            self._asked_tag = -1

    def put_text(self, code: int, text: str) -> None:
        # A traceback says most at its end.
        data = text.encode()[-MAX_TEXT:]
        length = len(data)
        if self.waiting + length + 4 <= _SIZE:
            self.put(code | length)
            data += b"\0"
            for index in range(0, length, 2):
                self.put(data[index] << 8 | data[index + 1])

    @viper
    def take(self, slot: bytearray, most: int) -> int:
        """Move a payload to `slot[1:]`, and return its length."""
        if most < 0 or most >= int(len(slot)):
            return 0
        waiting = int(self.waiting)
        length = waiting if waiting < most else most
        ring = ptr8(self._ring)
        payload = ptr8(slot)
        start = int(self._start)
        for index in range(length):
            payload[index + 1] = ring[start + index & _SIZE - 1]
        self._start = start + length & _SIZE - 1
        self.waiting = waiting - length
        if self._has_overflowed and waiting - length < MAX_PAYLOAD:
            self._has_overflowed = False
        return length
