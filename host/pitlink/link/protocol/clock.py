"""Converts a board's times to the host's clock.

The offset between the two comes from asking the board its time. The board answers after it was
asked, so an offset that puts the answer at the moment of asking never puts anything in the future.
Nor does it depend on when the answer was read, so a stalled PC cannot disturb it."""

import math

from pitwire.records import TIME_MASK, TIME_SHIFT

_UNIT = (1 << TIME_SHIFT) / 1e6
_WRAP = (TIME_MASK + 1) * _UNIT
_MOST_AHEAD = 2.0
"""A time is taken to lie between this far ahead of the present and one wrap before that."""
_ASK_EVERY = 4.0
_FIRST_ASKS = 3
"""This many requests are made in a row, in case one is delayed."""
_ANSWER_TIMEOUT = 2.0
"""Only a wrong frame can lose a request, but the next must not wait for ever."""
_DRIFT = 200e-6
"""No two crystals differ by this much. The offset follows the answers no faster."""
# An emulated board that is starved of CPU loses time. The offset then has to jump, which would
# lengthen a press, so it waits for a pause in the changes unless it is far behind.
_PAUSE = 3.0
_MOST_BEHIND = 1.0


class BoardClock:
    """Each lasts for one connection. `now` is always the host's monotonic time."""

    def __init__(self, now: float) -> None:
        self._offset: float | None = None
        self._board_time = 0.0
        self._latest = now
        self._tag = self._answers = 0
        self._is_waiting = False
        self._asked_at = self._answered_at = self._changed_at = -math.inf
        self._wanted_at = math.inf
        self._owes_answer = False
        self.round_trip: float | None = None
        """How long the latest answer took."""

    def want(self, at: float) -> None:
        """Have the board asked at or after this time. The earliest such time serves for all."""
        self._wanted_at = min(self._wanted_at, at)

    @property
    def next_ask(self) -> float:
        if self._is_waiting:
            return self._asked_at + _ANSWER_TIMEOUT
        pause = _ASK_EVERY if self._answers >= _FIRST_ASKS else 0.0
        return min(self._wanted_at, self._asked_at + pause)

    def ask(self, now: float) -> int:
        """Return the tag for a request that is about to be sent."""
        if self._wanted_at <= now:
            self._wanted_at, self._owes_answer = math.inf, True
        self._is_waiting, self._asked_at = True, now
        self._tag = (self._tag + 1) % 256
        return self._tag

    def take_time(self, stamp: int, now: float) -> None:
        """Take the argument of a TIME record."""
        self._board_time = stamp * _UNIT
        if self._offset is not None:
            limit = now - self._offset + _MOST_AHEAD
            self._board_time = limit - (limit - self._board_time) % _WRAP
        arrival = now - self._board_time
        self._offset = arrival if self._offset is None else min(self._offset, arrival)

    def take_answer(self, tag: int, now: float) -> bool:
        """Take the argument of a NOW record. Return whether `want` asked for it."""
        if tag != self._tag or not self._is_waiting or self._offset is None:
            return False
        error = self._asked_at - self._board_time - self._offset
        may_jump = now - self._changed_at >= _PAUSE or error > _MOST_BEHIND
        if self._answers and not (error > 0 and may_jump):
            most = _DRIFT * (now - self._answered_at)
            error = max(-most, min(most, error))
        self._offset += error
        self._answers += 1
        self.round_trip = now - self._asked_at
        self._is_waiting, self._answered_at = False, now
        was_wanted, self._owes_answer = self._owes_answer, False
        return was_wanted

    def time_of_change(self, now: float) -> float:
        self._changed_at = now
        return self.time(now)

    def time(self, now: float) -> float:
        """The time of the latest TIME record, by the host's clock."""
        return now if self._offset is None else self._board_time + self._offset

    def in_order(self, at: float) -> float:
        """Return this time, or the latest one so far if this would go backwards."""
        self._latest = max(self._latest, at)
        return self._latest
