"""A board's end of the protocol on a pty, with no firmware and no line speed behind it. It leaves
the cores to the bridge and the sim, and notes when the bridge's bytes arrive."""

import asyncio
import os
import time
import tty
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from pitwire import FIRMWARE_VERSION, TICKS, frames, records
from pitwire.link import DAMAGED, HEARTBEAT_MS, Link

_RECORD_BYTES = {records.CONFIGURE: 3, records.APPLY: 4, records.LEASE: 2, records.ASK_TIME: 2}


def _now_ms() -> int:
    return int(time.monotonic() * 1000) & TICKS


def _time_record() -> bytes:
    microseconds = time.monotonic_ns() // 1000
    return (records.TIME | microseconds >> records.TIME_SHIFT & records.TIME_MASK).to_bytes(2)


class InstantBoard:
    def __init__(self, name: str) -> None:
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.port = os.ttyname(self._far)
        self.written_at: list[float] = []
        """When each frame that changes an output arrived."""
        self._identity = f"{name}\nGeneric ESP32 module with ESP32\n0\n{FIRMWARE_VERSION}\n1.27.0\n"
        self._link = Link(frames.TO_HOST, HEARTBEAT_MS, HEARTBEAT_MS)
        self._unfinished = b""
        self._unread: list[tuple[float, bytes]] = []
        self._unsent = b""

    def listen(self) -> None:
        asyncio.get_running_loop().add_reader(self._near, self._take)

    def _take(self) -> None:
        with suppress(BlockingIOError):
            self._unread.append((time.perf_counter(), os.read(self._near, 4096)))

    def answer(self) -> None:
        """Apart from `_take`, so that one board's work does not delay the next one's clock."""
        self._take()
        unread, self._unread = self._unread, []
        for at, data in unread:
            *whole, self._unfinished = (self._unfinished + data).split(bytes([frames.END]))
            for frame in map(bytearray, whole):
                self._obey(frame, frames.unescape(frame, len(frame)), at)
        self._transmit()

    def turn(self, pin: int) -> float:
        """Send one detent, and return when it was written."""
        self._unsent += _time_record() + (records.DETENTS | 1 << 10 | pin).to_bytes(2)
        return self._transmit()

    def _obey(self, frame: bytearray, length: int, at: float) -> None:
        payload = self._link.accept(frame, length, _now_ms())
        if payload == DAMAGED and frames.is_greeting(frame, length, frames.TO_BOARD):
            session = frames.word_at(frame, 2)
            self._write(frame, frames.write_greeting(frame, session, frames.TO_HOST))
            if session != self._link.session:
                self._link.open(session, _now_ms())
                text = self._identity.encode()
                self._unsent = (records.IDENTITY | len(text)).to_bytes(2) + text
                self._unsent += bytes(len(text) % 2)
        index = 1
        while index <= payload:
            code = frame[index]
            if code == records.APPLY:
                self._unsent += (records.BEGIN | frame[index + 1]).to_bytes(2)
                self._unsent += records.READY.to_bytes(2)
            elif code == records.ASK_TIME:
                self._unsent += _time_record() + (records.NOW | frame[index + 1]).to_bytes(2)
            elif code >= records.NUDGE and self.written_at[-1:] != [at]:
                self.written_at.append(at)
            index += 2 + (code & 7) if code & records.WRITE else _RECORD_BYTES.get(code, 1)

    def _transmit(self) -> float:
        link, written_at = self._link, 0.0
        while link.session and self._unsent and (slot := link.slot()) is not None:
            payload = self._unsent[: frames.MAX_PAYLOAD]
            self._unsent = self._unsent[len(payload) :]
            slot[1 : 1 + len(payload)] = payload
            link.queue(len(payload))
        while link.session and (length := link.emit(_now_ms())):
            written_at = self._write(link.frame, length)
        return written_at

    def _write(self, frame: bytearray, length: int) -> float:
        out = bytearray(length + 2)
        frames.cobs_encode(frame, length, out)
        now = time.perf_counter()
        with suppress(BlockingIOError):
            os.write(self._near, out)
        return now

    def close(self) -> None:
        os.close(self._near)
        os.close(self._far)


@contextmanager
def instant_boards(files: Sequence[Path]) -> Iterator[list[InstantBoard]]:
    """One for each file, which must be named like its board."""
    with ExitStack() as stack:
        yield [stack.enter_context(closing(InstantBoard(file.stem))) for file in files]


async def keep_answering(boards: Sequence[InstantBoard]) -> None:
    while True:
        for board in boards:
            board.answer()
        await asyncio.sleep(0.015)
