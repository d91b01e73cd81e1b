"""The one loop. It takes no interrupts, so Ctrl-C always reaches it."""

import io
import sys

from machine import idle, unique_id

from pitboard.clock import ticks_ms, ticks_us
from pitboard.commands import Commands
from pitboard.line import Line
from pitboard.outbox import Outbox
from pitwire import FIRMWARE_VERSION, PROTOCOL_VERSION, TICKS
from pitwire.frames import TO_BOARD, TO_HOST, is_greeting, word_at, write_greeting
from pitwire.link import DAMAGED, DEAD_MS, HEARTBEAT_MS, Link
from pitwire.records import ERROR, IDENTITY

_SILENCE_MS = 1000
_PROBE_MS = 100
_CHORES_MS = 10
_MAX_TOTAL_US = 1 << 28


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
        self._now_ms = self._chores_at = ticks_ms()
        self._is_writing = False

    def step(self) -> None:
        """One pass. Inputs are sampled after each slice of slower work."""
        try:
            began = ticks_us()
            is_busy = self._pass()
            commands = self._commands
            took = ticks_us() - began & TICKS
            if took > commands.longest_us:
                commands.longest_us = took
            if commands.total_us < _MAX_TOTAL_US and commands.passes < _MAX_TOTAL_US:
                commands.total_us += took
                commands.passes += 1
            if not is_busy:
                idle()
        except Exception as error:
            self._recover(error)

    def stop(self) -> None:
        self._commands.panel.stop()

    def _pass(self) -> bool:
        is_busy = False
        now = ticks_ms()
        is_new_ms = now != self._now_ms
        self._now_ms = now
        for _event in self._line.poll(0):
            is_busy = True
        if is_busy:
            self._receive(now)
        panel = self._commands.panel
        if not panel.is_built:
            self._commands.build(now)
            self._transmit(now)
            return True
        panel.tick()
        if is_new_ms:
            self._keep_time(now)
            panel.begin_round()
        if panel.round_left:
            panel.scan_slice()
            if is_busy or self._is_writing or panel.down or self._outbox.waiting:
                panel.tick()
        if is_busy or is_new_ms or self._outbox.waiting:
            self._transmit(now)
        if panel.down and panel.mend_slice():
            is_busy = True
            panel.tick()
        if is_busy or is_new_ms or self._is_writing:
            self._is_writing = panel.write_slice()
            if self._is_writing:
                panel.tick()
        return is_busy or self._is_writing or panel.round_left > 0

    def _keep_time(self, now: int) -> None:
        commands = self._commands
        commands.keep_time(now)
        if now - self._chores_at & TICKS < _CHORES_MS:
            return
        self._chores_at = now
        commands.panel.refresh_next()
        if self._link.session:
            silence = now - self._link.heard_at & TICKS
            if silence >= DEAD_MS:
                self._connect(0, now)
                self._owes_greeting = True
            elif silence >= _SILENCE_MS:
                commands.hide()

    def _receive(self, now: int) -> None:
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
        if self._owes_greeting:
            if line.can_send(now):
                self._owes_greeting = False
                line.end_text()
                line.send(self._greeting, write_greeting(self._greeting, link.session, TO_HOST))
        elif link.session and (self._outbox.waiting or link.wait(now) <= 0) and line.can_send(now):
            slot = link.slot()
            if slot is not None and self._outbox.waiting:
                link.queue(self._outbox.take(slot))
            length = link.emit(now)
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
    firmware = Firmware(_stored_name())
    try:
        while True:
            firmware.step()
    finally:
        firmware.stop()
