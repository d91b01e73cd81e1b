"""The serial line, which is the REPL's own: frames in and out, without ever blocking."""

import select
import sys

from pitwire import TICKS
from pitwire.frames import MAX_FRAME, Unescaper, cobs_encode

_BYTES_A_SLICE = 16  # about a millisecond's work
# A write past the UART's 128 bytes would sleep for 10 ms, and credit can be a millisecond early.
_FIFO = 116
_BYTES_A_MS = 11


class Line:
    def __init__(self) -> None:
        poller = select.poll()
        poller.register(sys.stdin.buffer, select.POLLIN)
        self._poller = poller
        self.poll = poller.ipoll
        self._read = sys.stdin.buffer.readinto
        self._write = sys.stdout.buffer.write
        self._byte = bytearray(1)
        self._unescaper = Unescaper()
        self.frame = self._unescaper.frame
        self._out = bytearray(MAX_FRAME + 2)
        self._credit = _FIFO
        self._credited_at = 0

    def receive(self) -> int:
        """Read for a slice, once `poll` has shown a byte. The length of a whole frame, or 0."""
        byte = self._byte
        for _ in range(_BYTES_A_SLICE):
            # One byte at a time: a longer read would block, and could eat what mpremote sends.
            self._read(byte)
            length = self._unescaper.feed(byte[0])
            if length:
                return length
            for _event in self.poll(0):
                break
            else:
                break
        return 0

    def can_send(self, now_ms: int) -> bool:
        elapsed = min(now_ms - self._credited_at & TICKS, _FIFO)
        self._credited_at = now_ms
        self._credit = min(_FIFO, self._credit + elapsed * _BYTES_A_MS)
        return self._credit > MAX_FRAME + 2

    def send(self, frame: bytearray, length: int) -> None:
        self._put(cobs_encode(frame, length, self._out))

    def end_text(self) -> None:
        """Close off any boot text, so that it does not spoil the next frame."""
        self._out[0] = 0
        self._put(1)

    def _put(self, length: int) -> None:
        self._credit -= length
        self._write(self._out, 0, length)
