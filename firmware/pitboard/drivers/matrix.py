"""A key matrix. Parameters: its first pin's number, 1 if it has diodes, how many rows, the rows'
pins, and the columns' pins."""

from machine import Pin

from pitboard.clock import pause_us
from pitboard.driver import Driver
from pitwire import TICKS

_SETTLE_US = 25  # for the weak pull-ups to undo the row before
_STEADY_US = 3000


class Device(Driver):
    def attach(self, *params: int) -> None:
        first_pin, self._has_diodes, count = params[:3]
        rows, pins = params[3 : 3 + count], self.board.pins
        pins.claimed.update(rows)
        # Open drain, or two keys in one column would short their rows.
        self._rows = [Pin(pin, Pin.OPEN_DRAIN, Pin.PULL_UP, value=1).value for pin in rows]
        self._columns = [pins.pulled_up(pin).value for pin in params[3 + count :]]
        self._banks = pins.provide(self, first_pin, count * len(self._columns))
        self._seen = [-1] * count  # for each row, a bit for each column that it pulls low
        self._closed = [0] * count
        self._changed_at = 0
        self._is_known = self._is_due = False

    def prepare(self) -> None:
        self.ticks = any(bank.urgent for bank in self._banks)
        self.scans = not self.ticks

    def scan(self, now: int) -> None:
        for index in range(len(self._rows)):
            seen = self._read_row(index)
            if seen != self._seen[index]:
                self._seen[index] = seen
                self._changed_at = now
                self._is_due = True
        if self._has_diodes:
            self._feed(self._seen, now)
            return
        # Rows are read one by one, so while a key moves, a phantom can show without its cause.
        if self._is_due and now - self._changed_at & TICKS >= _STEADY_US:
            self._accept_certain_keys()
        if self._is_known:
            self._feed(self._closed, now)

    def _read_row(self, index: int) -> int:
        self._rows[index](0)
        self.board.tick()
        pause_us(_SETTLE_US)
        seen, bit = 0, 1
        for read in self._columns:
            if not read():
                seen |= bit
            bit <<= 1
        self._rows[index](1)
        return seen

    def _accept_certain_keys(self) -> None:
        """Any corner of a closed rectangle may be a phantom, so all four stay as they were."""
        seen = self._seen
        for row in range(len(seen)):
            self.board.tick()
            doubtful = 0
            for other in range(len(seen)):
                shared = seen[row] & seen[other]
                if other != row and shared & shared - 1:
                    doubtful |= shared
            self._closed[row] = seen[row] & ~doubtful | self._closed[row] & doubtful
        self._is_due = False
        self._is_known = True

    def _feed(self, rows: "list[int]", now: int) -> None:
        width = len(self._columns)
        bank = word = filled = 0
        for closed in rows:
            room = 16 - filled
            word |= (closed & (1 << room) - 1) << filled
            filled += width
            if filled >= 16:
                self._banks[bank].feed(word, now)
                bank += 1
                word = closed >> room
                filled -= 16
        if filled:
            self._banks[bank].feed(word, now)
