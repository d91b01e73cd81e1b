"""The serial line, which is the REPL's own: frames in and out, without ever blocking."""

import select
import sys

from pitwire import TICKS
from pitwire.frames import END, MAX_ESCAPED, MAX_FRAME, cobs_encode, unescape
from pitwire.viper import ptr8, viper

_BYTES_A_SLICE = 6  # Each takes two calls into the port, and the next tick waits for them.
_SPACE = 0x20
# A write past the UART's 128 bytes would sleep for 10 ms, and credit can be a millisecond early.
_FIFO = 116
_BYTES_A_MS = 11


class ReplLine:
    def __init__(self) -> None:
        poller = select.poll()
        poller.register(sys.stdin.buffer, select.POLLIN)
        self._poller = poller
        self.poll = poller.ipoll
        self._write = sys.stdout.buffer.write
        self._read = sys.stdin.buffer.readinto
        self._byte = bytearray(1)
        self.frame = bytearray(MAX_ESCAPED + 1)  # what fills it is too long to pass for a frame
        self._gathered = 0
        self._out = bytearray(MAX_FRAME + 2)
        self._credit = _FIFO
        self._credited_at = 0

    @viper
    def receive(self) -> int:
        """Read a little, once `poll` has shown a byte. The result is the length of a whole frame,
        which lasts until the next call, or 0."""
        read = self._read
        poll = self.poll
        buffer = self._byte
        latest = ptr8(buffer)
        frame = ptr8(self.frame)
        length = int(self._gathered)
        for _ in range(_BYTES_A_SLICE):
            # One byte at a time: a longer read would block for as long as a lost byte is missing.
            read(buffer)
            byte = latest[0]
            if byte == END:
                self._gathered = 0
                return int(unescape(self.frame, length))
            if length <= MAX_ESCAPED:
                frame[length] = byte
                length += 1
            # Machine code does not notice a Ctrl-C, and must leave what mpremote sends after one.
            # That begins with a control character, which no frame has.
            if byte < _SPACE:
                break
            for _event in poll(0):
                break
            else:
                break
        self._gathered = length
        return 0

    @viper
    def can_send(self, now_ms: int) -> bool:
        elapsed = now_ms - int(self._credited_at) & TICKS
        self._credited_at = now_ms
        credit = int(self._credit) + elapsed * _BYTES_A_MS if elapsed < _FIFO else _FIFO
        self._credit = credit if credit < _FIFO else _FIFO
        return credit > MAX_FRAME + 2

    @viper
    def send(self, frame: bytearray, length: int) -> None:
        out = self._out
        length = int(cobs_encode(frame, length, out))
        self._credit = int(self._credit) - length
        write = self._write  # A call of an attribute would first look for a method.
        write(out, 0, length)

    def end_text(self) -> None:
        """Close off any boot text, so that it does not spoil the next frame."""
        self._credit -= 1
        self._write(b"\0", 0, 1)
