"""The functions that frames pass through."""

from fuzzing import covers

from pitboard.line import ReplLine
from pitboard.outbox import Outbox
from pitwire import frames

_SPECIAL = b"\0\3\x7d\x7e"


def _some_bytes(fuzz):
    return fuzz.buffer(fuzz.bytes(fuzz.below(frames.MAX_FRAME + 9), _SPECIAL))


@covers("pitwire.frames:crc16")
def crc(fuzz):
    data = _some_bytes(fuzz)
    return frames.crc16(data, fuzz.length(len(data)), fuzz.length(0xFFFF))


@covers("pitwire.frames:cobs_encode")
def encode(fuzz):
    frame, out = _some_bytes(fuzz), _some_bytes(fuzz)
    return frames.cobs_encode(frame, fuzz.length(fuzz.choice((len(frame), len(out)))), out)


@covers("pitwire.frames:unescape")
def unescape(fuzz):
    line = _some_bytes(fuzz)
    return frames.unescape(line, fuzz.length(len(line)))


@covers("pitboard.line:ReplLine.receive")
def receive(fuzz):
    """A run of bytes with no end can be far longer than any frame."""
    line, ring, lengths = ReplLine(), fuzz.world.processor.uart.ring, []
    fuzz.guard(line, "frame")
    fuzz.guard(line, "_byte")
    ring.extend(b"a" * fuzz.choice((0, 0, 0, 98, 130)) + fuzz.bytes(8, _SPECIAL))
    while ring:
        lengths.append(line.receive())
    return lengths


@covers("pitboard.outbox:Outbox.take")
def take(fuzz):
    """The records may run round the end of the ring."""
    outbox, slot = Outbox(), _some_bytes(fuzz)
    outbox.reset(True)
    fuzz.guard(outbox, "_ring")
    outbox._start = len(outbox._ring) - 2 * (1 + fuzz.below(30))
    for _ in range(fuzz.below(30)):
        outbox.put(fuzz.below(0x10000))
    return outbox.take(slot, fuzz.length(len(slot))), outbox.waiting
