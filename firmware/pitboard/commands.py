"""Carries out the host's records, and owns the devices that they configure."""

import gc

from pitboard.binding import bind
from pitboard.board import ConfiguredBoard
from pitboard.clock import ticks_us
from pitboard.outbox import Outbox
from pitwire import TICKS, records
from pitwire.frames import TO_BOARD, crc16, word_at
from pitwire.records import LONG_SKIP, NUDGE, SKIP, WRITE
from pitwire.viper import ptr8, viper

CHORES_MS = 10  # how often `keep_time` is called
_LEASE_MARGIN_MS = 2 * CHORES_MS  # for the next chores, and then for the next scan
_SNAPSHOT_LIMIT_MS = 1500
_MAX_WORD = 0xFFFF
_MAX_TOTAL_US = 1 << 28
_PAST_FRAME = "a record runs past its frame"
_SPOILED = "noise on the line has spoiled the configuration"


class Commands:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._earlier_pins: "set[int]" = set()
        self.board = ConfiguredBoard(bytearray(2), outbox)
        self._staged: "bytearray | None" = None
        self._hidden: "bytearray | None" = None
        self._lease_ms = self._leased_at = self._built_at = 0
        self._owes_snapshot = False
        self.passes = self.total_us = self.longest_us = 0
        bind(self, "keep_time")

    @viper
    def obey(self, frame: bytearray, end: int, now_ms: int) -> None:
        if end > int(len(frame)):
            raise ValueError(_PAST_FRAME)
        data = ptr8(frame)
        at = 1
        address = 0
        while at < end:
            # A command may change which memory is written, so each run of writes looks afresh.
            if data[at] < NUDGE:
                if data[at] == LONG_SKIP and at + 2 < end:
                    address += data[at + 1] << 8 | data[at + 2]
                    at += 3
                    continue
                at += 1 + int(self._command(data[at], frame, at + 1, now_ms))
                continue
            target = self._staged
            is_staged = bool(target)
            if not target:
                target = self.board.memory
            size = int(len(target))
            memory = ptr8(target)
            stale = ptr8(self.board.stale)
            while at < end and data[at] >= NUDGE:
                code = data[at]
                at += 1
                count = 0
                if code >= WRITE:
                    address += code >> 3 & 15
                    count = (code & 7) + 1
                elif code >= SKIP:
                    address += (code - SKIP + 1) * 16
                else:
                    address += code - NUDGE >> 1
                    count = 1
                if count and address + count > size:
                    raise ValueError("a record writes past the memory")
                if code >= WRITE and at + count > end:
                    raise ValueError(_PAST_FRAME)
                for _ in range(count):
                    if code >= WRITE:
                        memory[address] = data[at]
                        at += 1
                    else:
                        memory[address] = memory[address] + (code & 1) * 2 - 1 & 0xFF
                    if not is_staged:
                        stale[address] = 1
                    address += 1
        if at != end:
            raise ValueError(_PAST_FRAME)

    def _command(self, code: int, frame: bytearray, at: int, now_ms: int) -> int:
        """Returns the length of its arguments."""
        board = self.board
        if code == records.LEASE:
            board.leased = True
            self._lease_ms = frame[at]
            self._leased_at = now_ms
            return 1
        if code == records.ASK_TIME:
            self._outbox.ask_time(frame[at], ticks_us())
            return 1
        if code == records.CONFIGURE:
            if not word_at(frame, at):
                raise ValueError("the configuration is empty")
            self._staged = None
            if word_at(frame, at) + len(board.config) > 2 * records.SMALL_CONFIG:
                board = None  # type: ignore[assignment]
                self.drop_devices()
            self._staged = bytearray(word_at(frame, at))
            return 2
        if code == records.APPLY:
            self._apply(frame[at], word_at(frame, at + 1), now_ms)
            return 3
        if code == records.INJECT:
            board.pins.inject(word_at(frame, at), word_at(frame, at + 2), ticks_us())
            board.tick()  # a knob must see each edge, however many share a frame
            return 4
        if code == records.SHIFT_NEEDLE:
            board.devices[frame[at]].shift((word_at(frame, at + 1) ^ 0x8000) - 0x8000)
            return 3
        if code == records.WATCH_RAW:
            board.pins.watch_raw(frame[at] != 0)
            return 1
        if code == records.ASK_STATS:
            self._send_stats()
        elif code == records.RESYNC:
            self._resync()
        elif code == records.END_OVERRIDES:
            board.pins.end_overrides(ticks_us())
        else:
            raise ValueError("unknown record %d" % code)
        return 0

    def _resync(self) -> None:
        if self._staged is not None:
            raise ValueError(_SPOILED)
        self.board.resync()
        if not self._owes_snapshot:
            self._outbox.put(records.READY)

    def _apply(self, tag: int, crc: int, now_ms: int) -> None:
        config = self._staged
        if config is None or crc16(config, len(config), TO_BOARD) != crc:
            raise ValueError(_SPOILED)
        self._staged = None
        self._outbox.put(records.BEGIN | tag)
        # The same one again leaves the devices running, so that a needle keeps its place.
        if config == self.board.config:
            self.rest()
            self.board.resync()
        else:
            self.drop_devices()
            self.board = ConfiguredBoard(config, self._outbox)
        self._owes_snapshot = True
        self._built_at = now_ms

    def build(self, now_ms: int) -> None:
        board = self.board
        gc.collect()  # Otherwise lasting objects would be scattered among garbage.
        board.build_next()
        if board.is_built:
            if self._owes_snapshot:  # After a failure, the outputs are best left driven off.
                board.pins.release(self._earlier_pins)
            board.resync()
            self._built_at = now_ms

    def keep_time(self, now_ms: int) -> None:
        board = self.board
        if self._outbox.is_late:
            self._outbox.catch_up(ticks_us())
        if self.total_us + self.passes > _MAX_TOTAL_US:  # a larger number would be allocated
            self.total_us >>= 1
            self.passes >>= 1
        if board.leased and now_ms - self._leased_at & TICKS >= self._lease_ms - _LEASE_MARGIN_MS:
            board.leased = False
        if (
            self._owes_snapshot
            and board.is_built
            and (board.pins.are_reported() or now_ms - self._built_at & TICKS > _SNAPSHOT_LIMIT_MS)
        ):
            self._owes_snapshot = False
            self._outbox.put(records.READY)

    def hide(self) -> None:
        """Show the idle image while the host is silent, and keep the memory for its return."""
        if self._hidden is None:
            self._hidden = bytearray(self.board.memory)
            self.board.show(self.board.idle)

    def reveal(self) -> None:
        if self._hidden is not None:
            self.board.show(self._hidden)
            self._hidden = None

    def rest(self) -> None:
        """Forget all that a connection set, but for the configuration."""
        self._staged = self._hidden = None
        self._owes_snapshot = self.board.leased = False
        self.board.show(self.board.idle)
        self.board.pins.end_overrides(ticks_us())

    def drop_devices(self) -> None:
        self.board.stop()
        self._earlier_pins |= self.board.pins.claimed
        self.board = ConfiguredBoard(bytearray(2), self._outbox)
        self.rest()
        gc.collect()

    def _send_stats(self) -> None:
        outbox = self._outbox
        if outbox.has_room():
            free = min(gc.mem_free(), TICKS)
            outbox.put(records.STATS)
            outbox.put(min(self.total_us // max(self.passes, 1), _MAX_WORD))
            outbox.put(min(max(self.longest_us, 0), _MAX_WORD))
            outbox.put(free >> 16)
            outbox.put(free & _MAX_WORD)
        self.passes = self.total_us = 0
        self.longest_us = -1  # this pass is left out, since `mem_free` has walked the whole heap
