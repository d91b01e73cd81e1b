"""The firmware's loop. It takes no interrupts, so Ctrl-C always reaches it.

Each pass is a tick, which samples contacts and steps motors, and then a slice of about a
millisecond for all other work. `_passes` decides how long a slice lasts, and `_jobs` what is done
in it. Both are generators that never end, since MicroPython would take their large frames from the
heap at every call. `pitlink.parts.timing` estimates a board's speed from copies of the limits."""

import io
import sys

from machine import Pin, idle, unique_id

from pitboard.binding import bind
from pitboard.board import SCAN_EVERY_US, SLICE_US
from pitboard.clock import ticks_ms, ticks_us
from pitboard.commands import CHORES_MS, Commands
from pitboard.line import ReplLine
from pitboard.outbox import Outbox
from pitwire import FIRMWARE_VERSION, PROTOCOL_VERSION, TICKS
from pitwire.frames import TO_BOARD, TO_HOST, is_greeting, word_at, write_greeting
from pitwire.link import DAMAGED, DEAD_MS, HEARTBEAT_MS, Link
from pitwire.records import ERROR, IDENTITY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PSRAM_GPIOS = (16, 17, 33, 34, 35, 36, 37)  # The host knows which of these a chip has.
_SILENCE_MS = 1000
_PROBE_MS = 100
_CHORES_US = 1000 * CHORES_MS
_MOST_PAYLOAD = 32  # A longer frame would take too long to check and copy.
_HURRY_US = 20_000  # Once in this time, a report goes before all other work.
_CROWDED = 4  # With this many frames unacknowledged, reports wait their turn.
_READS_A_TURN = 5  # This reads a whole frame, since acknowledgements queue behind it.
_SHORT_FRAME = 7  # A frame of more bytes is made in one pass, and sent in the next.
_LATE_US = 11_000  # A scan that has waited this long takes the whole slice,
_MOST_LATE_SLICES = 4  # but only for this many slices in a row.


def _is_refused(gpio: int) -> bool:
    try:
        Pin(gpio)  # without a mode, this leaves the pin as it is
    except ValueError:
        return True
    return False


def _identity(name: str) -> str:
    serial = "".join(["%02x" % byte for byte in unique_id()])
    micropython = "%d.%d.%d" % sys.implementation.version[:3]
    refused = " ".join([str(gpio) for gpio in _PSRAM_GPIOS if _is_refused(gpio)])
    machine = sys.implementation._machine
    return "\n".join((name, machine, serial, FIRMWARE_VERSION, micropython, refused))


class Firmware:
    def __init__(self, name: str) -> None:
        self._identity = _identity(name)
        self._line = ReplLine()
        self._link = Link(TO_HOST, HEARTBEAT_MS, _PROBE_MS)
        self._outbox = Outbox()
        self._commands = Commands(self._outbox)
        self._greeting = bytearray(6)
        self._owes_greeting = True  # a host that is waiting learns at once of the restart
        self._unreported = ""
        self._must_transmit = True
        self._unsent = 0  # the length of a frame that is made, and is sent in the next pass
        bind(self, "_do_chores", "_transmit", "_compose")
        bind(self._link, "emit", "wait")
        self.step = self._passes().__next__

    def _passes(self) -> "Iterator[None]":
        """Each `next` runs one pass."""
        commands, outbox = self._commands, self._outbox
        work = self._jobs().__next__
        late_slices = hurried_at = 0
        while True:
            try:
                began = ticks_us()
                board = commands.board
                board.tick()
                now = ticks_us()
                # Costly ticks earn longer slices, or they would leave no time for anything else.
                slice_us = SLICE_US + ((now - began & TICKS) >> 2)
                # First, finish a frame that is made, or hurry a report. That uses up the slice.
                if self._unsent or (
                    outbox.waiting
                    and now - hurried_at & TICKS >= _HURRY_US
                    and self._link.in_flight() < _CROWDED
                ):
                    hurried_at = now
                    self._transmit()
                # Late scans get two and a half slices. Otherwise jobs run until the slice is over.
                if (
                    now - board.scanned_at & TICKS >= _LATE_US
                    and board.scans
                    and late_slices < _MOST_LATE_SLICES
                ):
                    late_slices += 1
                    board.catch_up((5 * slice_us >> 1) - (ticks_us() - now & TICKS))
                    is_busy = True
                else:
                    late_slices = 0
                    is_busy = hurried_at == now or work()
                    while is_busy and ticks_us() - now & TICKS < slice_us:
                        is_busy = work()
                # The host may ask for these figures. A longest of -1 asks to leave this pass out.
                took = ticks_us() - began & TICKS
                if took > commands.longest_us:
                    if commands.longest_us < 0:
                        took = 0
                    commands.longest_us = took
                commands.passes += 1
                commands.total_us += took
                if not is_busy:
                    idle()
            except Exception as error:
                # The heap may be full, so the devices are let go of before anything is allocated.
                work = board = None  # type: ignore[assignment]
                self._recover(error)
                work = self._jobs().__next__
            yield

    def _jobs(self) -> "Iterator[bool]":
        """Each `next` does one job, with the kinds in turn, and gives False if all is done."""
        commands, outbox, line = self._commands, self._outbox, self._line
        poll, receive = line.poll, line.receive
        chores_at = ticks_us()
        while True:
            is_busy = False
            # 1. Read a frame from the host, check it and obey it. Each is a job of its own.
            reads = 0
            while reads < _READS_A_TURN:
                for _event in poll(0):  # This asks whether a byte waits, without allocating.
                    break
                else:
                    break
                reads += 1
                is_busy = self._must_transmit = True
                length = receive()
                yield True
                if length:
                    length = self._accept(length, ticks_ms())
                    yield True
                if length:
                    commands.obey(line.frame, 1 + length, ticks_ms())
                    yield True
                    break
            # 2. After a new configuration, make one device a turn, and skip the jobs below.
            board = commands.board
            if not board.is_built:
                commands.build(ticks_ms())
                self._transmit()
                yield True
                continue
            # 3. Every 10 ms, check the time-outs and refresh one device.
            now = ticks_us()
            if now - chores_at & TICKS >= _CHORES_US:
                chores_at = now
                self._do_chores(ticks_ms())
                yield True
            # 4. Read levers, counters and expanders.
            if now - board.scanned_at & TICKS >= SCAN_EVERY_US and board.scans:
                if board.scan_slice():
                    is_busy = True
                yield True
            # 5. Send reports, acknowledgements and heartbeats.
            if self._must_transmit or outbox.waiting:
                self._transmit()
                yield True
            # 6. Start a chip that is new or missing.
            if board.down and board.setup_slice():
                is_busy = True
                yield True
            # 7. Write changed output memory to the chips.
            if board.stale != board.none_stale and board.write_slice():
                is_busy = True
            yield is_busy

    def stop(self) -> None:
        self._commands.board.stop()

    def _do_chores(self, now: int) -> None:
        commands = self._commands
        commands.keep_time(now)
        commands.board.refresh_next()
        if self._link.session:
            if self._link.wait(now) <= 0:
                self._must_transmit = True
            silence = now - self._link.heard_at & TICKS
            if silence >= DEAD_MS:
                self._connect(0, now)
                self._owes_greeting = self._must_transmit = True
            elif silence >= _SILENCE_MS:
                commands.hide()

    def _accept(self, length: int, now: int) -> int:
        """The length of the frame's records, if they are new."""
        payload = self._link.accept(self._line.frame, length, now)
        if payload == DAMAGED:
            self._take_stray(self._line.frame, length, now)
            return 0
        self._commands.reveal()
        return payload

    def _take_stray(self, frame: bytearray, length: int, now: int) -> None:
        """A frame that fails the session's check is a greeting, or else is damaged."""
        link = self._link
        if is_greeting(frame, length, TO_BOARD):
            session = word_at(frame, 2)
            self._owes_greeting = session != 0
            if frame[1] != PROTOCOL_VERSION:
                session = 0
            if session != link.session:
                self._connect(session, now)
        elif link.session:
            link.note_damage()
        else:
            self._owes_greeting = True

    def _connect(self, session: int, now: int) -> None:
        self._link.open(session, now)
        self._unsent = 0
        self._outbox.reset(session != 0)
        self._commands.rest()
        if session:
            self._outbox.put_text(IDENTITY, self._identity)
            self._report_error()

    def _transmit(self) -> None:
        length = self._unsent or self._compose(ticks_ms())
        self._unsent = length if length > _SHORT_FRAME and not self._unsent else 0
        if length and not self._unsent:
            self._line.send(self._link.frame, length)

    def _compose(self, now: int) -> int:
        """The length of the link's next frame, or 0."""
        link = self._link
        if not self._line.can_send(now):
            return 0
        if self._owes_greeting:
            self._greet()
            return 0
        slot = link.slot() if self._outbox.waiting else None
        if slot is not None:
            link.queue(self._outbox.take(slot, min(link.best_payload, _MOST_PAYLOAD)))
        length = link.emit(now) if link.session else 0
        self._must_transmit = length > 0
        return length

    def _greet(self) -> None:
        self._owes_greeting = False
        self._line.end_text()
        self._line.send(self._greeting, write_greeting(self._greeting, self._link.session, TO_HOST))

    def _recover(self, error: Exception) -> None:
        self._commands.drop_devices()
        text = io.StringIO()
        sys.print_exception(error, text)
        self._unreported = text.getvalue()
        self._report_error()

    def _report_error(self) -> None:
        if self._unreported and self._link.session:
            self._outbox.put_text(ERROR, self._unreported)
            self._unreported = ""


def _stored_name() -> str:
    try:
        with open("/pitlink.name") as file:
            return str(file.read(64)).strip()
    except OSError:  # the host then says that the board has no name, and how to give it one
        return ""


def run() -> None:
    import esp

    esp.osdebug(0, esp.LOG_NONE)  # ESP-IDF would print its errors among the frames
    firmware = Firmware(_stored_name())
    try:
        while True:
            firmware.step()
    finally:
        firmware.stop()
