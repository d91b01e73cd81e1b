"""Records that wait for the line."""

from pitboard.binding import bind
from pitwire.frames import MAX_PAYLOAD
from pitwire.records import OVERFLOW

_SIZE = 1024
_FOR_INPUTS = 512  # the rest is kept for an exception's text
MAX_TEXT = 400


class Outbox:
    def __init__(self) -> None:
        self._ring = bytearray(_SIZE)
        self._start = 0
        self.waiting = 0
        self._has_overflowed = False
        self.is_open = False  # while it is closed, what is put in it is dropped
        bind(self, "has_room", "put")

    def reset(self, is_open: bool) -> None:
        self.waiting = 0
        self._has_overflowed = False
        self.is_open = is_open

    def has_room(self) -> bool:
        """Ask before each record. An input that finds none keeps its news for later. A press
        may be over by then, so the host is told, once for each time that the queue fills."""
        if self.waiting < _FOR_INPUTS:
            return True
        if not self._has_overflowed:
            self._has_overflowed = True
            self.put(OVERFLOW)
        return False

    def is_short(self) -> bool:
        """Ask instead before a repeat, or a reading that a newer one would replace."""
        return self.waiting < MAX_PAYLOAD

    def put(self, word: int) -> None:
        if self.is_open and self.waiting < _SIZE:
            at = (self._start + self.waiting) % _SIZE
            self._ring[at] = word >> 8
            self._ring[at + 1] = word & 0xFF
            self.waiting += 2

    def put_text(self, code: int, text: str) -> None:
        # A traceback says most at its end.
        data = text.encode()[-MAX_TEXT:]
        length = len(data)
        if self.waiting + length + 4 <= _SIZE:
            self.put(code | length)
            data += b"\0"
            for index in range(0, length, 2):
                self.put(data[index] << 8 | data[index + 1])

    def take(self, slot: bytearray, most: int) -> int:
        """Move a payload to `slot[1:]`, and return its length."""
        length = min(self.waiting, most)
        ring = self._ring
        start = self._start
        for index in range(length):
            slot[index + 1] = ring[(start + index) % _SIZE]
        self._start = (start + length) % _SIZE
        self.waiting -= length
        if self.waiting < MAX_PAYLOAD:
            self._has_overflowed = False
        return length
