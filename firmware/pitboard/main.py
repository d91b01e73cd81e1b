"""The firmware's loop. It takes no interrupts, so Ctrl-C always reaches it.

Each pass is a tick, which samples GPIO and steps motors, and then one short job. `_passes` makes
room for the scans that cannot wait, and `_jobs` gives all other work its turn. Both are bytecode,
since machine code never looks for a Ctrl-C. They are generators that never end, since MicroPython
would take their large frames from the heap at every call."""

import io
import sys

from machine import Pin, idle, unique_id

from pitboard import chip
from pitboard.binding import bind
from pitboard.clock import ticks_ms, ticks_us
from pitboard.commands import CHORES_MS, Commands
from pitboard.line import ReplLine
from pitboard.outbox import Outbox
from pitwire import FIRMWARE_VERSION, PROTOCOL_VERSION, TICKS
from pitwire.frames import TO_BOARD, TO_HOST, is_greeting, word_at, write_greeting
from pitwire.link import DAMAGED, DEAD_MS, HEARTBEAT_MS, Link
from pitwire.records import ERROR, IDENTITY
from pitwire.viper import viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PSRAM_GPIOS = (16, 17, 33, 34, 35, 36, 37)  # The host knows which of these a chip has.
_SILENCE_MS = 1000
_PROBE_MS = 100
_CHORES_US = 1000 * CHORES_MS
_MOST_PAYLOAD = 32  # A longer frame would take too long to check and copy.
_READS_A_TURN = 5  # This reads most frames whole, since acknowledgements queue behind it.
_WRITES_A_TURN = 4  # Reading frames faster than the displays can show them would be a waste.
_SCAN_EVERY_US = 1000
_SCAN_TURN_US = 150
_LATE_US = 7600  # A scan that has waited this long does not wait for its turn,
_LATE_TURN_US = 8000  # but after this long, such scans leave a quarter as long to the jobs.
_URGENT_REST_US = 200  # Other jobs get this long between two readings of the urgent chips.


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
    firmware = FIRMWARE_VERSION + (" bytecode" if chip.lacks_machine_code() else "")
    return "\n".join((name, machine, serial, firmware, micropython, refused))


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
        bind(self, "_do_chores", "_compose")
        bind(self._link, "emit", "wait", "slot", "queue")
        bind(self._line, "can_send", "send")
        bind(self._outbox, "take")
        self.step = self._passes().__next__

    def _passes(self) -> "Iterator[None]":
        """Each `next` runs one pass."""
        commands, outbox, poll = self._commands, self._outbox, self._line.poll
        work = self._jobs().__next__
        urgent_at = rest_us = free_us = cut_at = 0
        while True:
            try:
                board = commands.board
                tick = board.tick
                began = tick()
                late_turn_us = _LATE_TURN_US
                if board.urgent:
                    if free_us or began - urgent_at & TICKS >= rest_us:
                        board.scan_urgent()
                        urgent_at = ticks_us()
                        # Slow readings earn a longer rest, or they would crowd out the jobs.
                        rest_us = _URGENT_REST_US + ((urgent_at - began & TICKS) >> 2)
                    late_turn_us = rest_us
                if (
                    began - board.scanned_at & TICKS >= _LATE_US
                    and board.scanned
                    and began - cut_at & TICKS >= late_turn_us >> 2
                    and board.scan(_LATE_US, late_turn_us)
                ):
                    cut_at = ticks_us()
                free_us = work()
                # The host may ask for these figures. A longest of -1 asks to leave this pass out.
                ended = ticks_us()
                took = ended - began & TICKS
                if took > commands.longest_us:
                    if commands.longest_us < 0:
                        took = 0
                    commands.longest_us = took
                passes = 1
                if board.urgent:
                    if free_us:
                        idle()
                elif free_us:
                    # Until that time is up, only a tick or the host can make any work.
                    while free_us:
                        idle()
                        yield
                        passes += 1
                        if tick() - ended & TICKS >= free_us or outbox.waiting:
                            break
                        for _event in poll(0):
                            free_us = 0
                    # Time that was spent asleep in `idle` is no part of a pass.
                    took = min(ticks_us() - began & TICKS, passes * took)
                commands.passes += passes
                commands.total_us += took
            except Exception as error:
                # The heap may be full, so the devices are let go of before anything is allocated.
                work = board = tick = None  # type: ignore[assignment]
                self._recover(error)
                work = self._jobs().__next__
            yield

    def _jobs(self) -> "Iterator[int]":
        """Each `next` does one job, with the kinds in turn, and gives 0. After a round in which
        there was little to do, it gives the microseconds for which there will be nothing."""
        commands, outbox, line = self._commands, self._outbox, self._line
        poll, receive = line.poll, line.receive
        chores_at = ticks_us()
        while True:
            is_busy = False
            # 1. Send reports, acknowledgements and heartbeats.
            if self._must_transmit or outbox.waiting:
                length = self._compose(ticks_ms())
                yield 0
                if length:
                    line.send(self._link.frame, length)
                    yield 0
            # 2. Read a frame from the host, check it and obey it. Each is a job of its own.
            reads = 0
            while reads < _READS_A_TURN:
                for _event in poll(0):  # This asks whether a byte waits, without allocating.
                    break
                else:
                    break
                reads += 1
                is_busy = self._must_transmit = True
                length = receive()
                yield 0
                if length:
                    length = self._accept(length, ticks_ms())
                    yield 0
                if length:
                    commands.obey(line.frame, 1 + length, ticks_ms())
                    yield 0
                    break
            # 3. After a new configuration, make one device a turn, and skip the jobs below.
            board = commands.board
            if not board.is_built:
                commands.build(ticks_ms())
                self._must_transmit = True
                yield 0
                continue
            # 4. Every 10 ms, check the time-outs and refresh one device.
            now = ticks_us()
            if now - chores_at & TICKS >= _CHORES_US:
                chores_at = now
                self._do_chores(ticks_ms())
                yield 0
            # 5. Read levers, counters and expanders.
            if now - board.scanned_at & TICKS >= _SCAN_EVERY_US and board.scanned:
                if board.scan(_SCAN_EVERY_US, _SCAN_TURN_US):
                    is_busy = True
                yield 0
            # 6. Start a chip that is new or missing.
            if board.down and board.setup_slice():
                is_busy = True
                yield 0
            # 7. Write changed output memory to the chips.
            writes = 0
            while (
                writes < _WRITES_A_TURN and board.stale != board.none_stale and board.write_next()
            ):
                is_busy = True
                writes += _WRITES_A_TURN if outbox.waiting else 1
                yield 0
            if is_busy:
                continue
            if self._must_transmit or board.down or board.stale != board.none_stale:
                yield 1
            elif board.scanned:
                yield max(1, _SCAN_EVERY_US - (ticks_us() - board.scanned_at & TICKS))
            else:
                yield _SCAN_EVERY_US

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
        self._outbox.reset(session != 0)
        self._commands.rest()
        if session:
            self._outbox.put_text(IDENTITY, self._identity)
            self._report_error()

    @viper
    def _compose(self, now: int) -> int:
        """The length of the link's next frame, or 0."""
        link = self._link
        outbox = self._outbox
        if not self._line.can_send(now):
            return 0
        if self._owes_greeting:
            self._greet()
            return 0
        if outbox.waiting:
            slot = link.slot()
            if slot:
                most = int(link.best_payload)
                link.queue(outbox.take(slot, most if most < _MOST_PAYLOAD else _MOST_PAYLOAD))
        length = int(link.emit(now)) if link.session else 0
        self._must_transmit = length > 0 and int(link.wait(now)) <= 0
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
    chip.speed_up()
    firmware = Firmware(_stored_name())
    try:
        step = firmware.step
        while True:
            step()
    finally:
        firmware.stop()
