"""The one loop. It takes no interrupts, so Ctrl-C always reaches it."""

import io
import sys

from machine import idle, unique_id

from pitboard.clock import ticks_ms, ticks_us
from pitboard.commands import CHORES_MS, Commands
from pitboard.driver import STALE
from pitboard.line import Line
from pitboard.outbox import Outbox
from pitwire import FIRMWARE_VERSION, PROTOCOL_VERSION, TICKS
from pitwire.frames import TO_BOARD, TO_HOST, is_greeting, word_at, write_greeting
from pitwire.link import DAMAGED, DEAD_MS, HEARTBEAT_MS, Link
from pitwire.records import ERROR, IDENTITY

_SILENCE_MS = 1000
_PROBE_MS = 100
_ROUND_MS = 8  # outputs wait while a round of scans is behind this pace


def _identity(name: str) -> str:
    serial = "".join(["%02x" % byte for byte in unique_id()])
    micropython = "%d.%d.%d" % sys.implementation.version[:3]
    return "\n".join((name, sys.implementation._machine, serial, FIRMWARE_VERSION, micropython))


class Firmware:
    def __init__(self, name: str) -> None:
        self._identity = _identity(name)
        self._line = Line()
        self._link = Link(TO_HOST, HEARTBEAT_MS, _PROBE_MS)
        self._outbox = Outbox()
        self._commands = Commands(self._outbox)
        self._greeting = bytearray(6)
        self._owes_greeting = True  # a host that is waiting learns at once of the restart
        self._unreported = ""
        self._now_ms = self._chores_at = self._round_at = ticks_ms()
        self._must_transmit = True
        self._poll = self._line.poll

    def step(self) -> None:
        """One pass. Inputs are sampled after each slice of slower work.

        It is one function, since calls are much of what an idle pass costs."""
        try:
            began = ticks_us()
            now = ticks_ms()
            is_busy = False
            for _event in self._poll(0):
                is_busy = True
            commands = self._commands
            panel = commands.panel
            panel.tick()
            if is_busy:
                self._receive(now)
                panel = commands.panel
                panel.tick()
            if not panel.is_built:
                commands.build(now)
                self._transmit(now)
                return
            if now != self._now_ms:
                self._now_ms = now
                if now - self._chores_at & TICKS >= CHORES_MS:
                    self._do_chores(now)
                    panel.tick()
                if not panel.round_left:
                    panel.round_left = len(panel.scanned)
                    self._round_at = now
            may_write = True
            if panel.round_left and panel.scan_slice():
                is_busy = True
                count = len(panel.scanned)
                due = _ROUND_MS * (count - panel.round_left) // count
                may_write = now - self._round_at & TICKS < due
            if self._must_transmit or self._outbox.waiting:
                self._transmit(now)
            if panel.down and may_write and panel.mend_slice():
                is_busy = True
                panel.tick()
            if STALE in panel.stale and may_write and panel.write_slice():
                is_busy = True
            took = ticks_us() - began & TICKS
            commands.passes += 1
            commands.total_us += took
            if took > commands.longest_us:
                commands.longest_us = took
            if not is_busy:
                idle()
        except Exception as error:
            self._recover(error)

    def stop(self) -> None:
        self._commands.panel.stop()

    def _do_chores(self, now: int) -> None:
        commands = self._commands
        self._chores_at = now
        self._must_transmit = True
        commands.keep_time(now)
        commands.panel.refresh_next()
        if self._link.session:
            silence = now - self._link.heard_at & TICKS
            if silence >= DEAD_MS:
                self._connect(0, now)
                self._owes_greeting = True
            elif silence >= _SILENCE_MS:
                commands.hide()

    def _receive(self, now: int) -> None:
        self._must_transmit = True
        length = self._line.receive()
        if not length:
            return
        self._commands.panel.tick()
        frame = self._line.frame
        link = self._link
        payload = link.accept(frame, length, now)
        if payload != DAMAGED:
            self._commands.reveal()
            self._commands.obey(frame, 1 + payload, now)
        elif is_greeting(frame, length, TO_BOARD):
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

    def _transmit(self, now: int) -> None:
        link = self._link
        line = self._line
        if not line.can_send(now):
            return
        if self._owes_greeting:
            self._owes_greeting = False
            line.end_text()
            line.send(self._greeting, write_greeting(self._greeting, link.session, TO_HOST))
            return
        slot = link.slot() if self._outbox.waiting else None
        if slot is not None:
            link.queue(self._outbox.take(slot, link.best_payload))
        length = link.emit(now) if link.session else 0
        self._must_transmit = length > 0
        if length:
            line.send(link.frame, length)

    def _recover(self, error: Exception) -> None:
        self._commands.drop_panel()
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
