"""The functions that frames pass through."""

from fuzzing import covers

from pitboard.commands import Commands
from pitboard.line import ReplLine
from pitboard.outbox import Outbox
from pitwire import frames
from pitwire.link import Link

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


@covers("pitboard.outbox:Outbox.take", "pitboard.outbox:Outbox.put")
def take(fuzz):
    """The records may run round the end of the ring."""
    outbox, slot = Outbox(), _some_bytes(fuzz)
    outbox.reset(True)
    fuzz.guard(outbox, "_ring")
    outbox._start = len(outbox._ring) - 2 * (1 + fuzz.below(30))
    for _ in range(fuzz.below(30)):
        outbox.put(fuzz.below(0x10000))
    return outbox.take(slot, fuzz.length(len(slot))), outbox.waiting


def _outcome(function, *arguments):
    try:
        return function(*arguments)
    except (ValueError, IndexError) as error:
        return type(error).__name__


@covers("pitwire.frames:seal")
def seal(fuzz):
    frame = _some_bytes(fuzz)
    return _outcome(frames.seal, frame, fuzz.length(len(frame)), fuzz.below(0x10000))


@covers("pitboard.line:ReplLine.can_send", "pitboard.line:ReplLine.send")
def can_send(fuzz):
    line, answers = ReplLine(), []
    fuzz.guard(line, "_out")
    line._write = lambda data, start, length: answers.append(length)
    for _ in range(4):
        frame = _some_bytes(fuzz)
        line.send(frame, fuzz.length(len(frame)))
        answers.append(line.can_send(fuzz.length(20)))
    return answers


@covers(
    "pitwire.link:Link.slot",
    "pitwire.link:Link.queue",
    "pitwire.link:Link.accept",
    "pitwire.link:Link.wait",
    "pitwire.link:Link.emit",
)
def link(fuzz):
    """Most frames pass their check, and so can carry any header to the state behind it."""
    end, results, now = Link(frames.TO_HOST, 50, 100), [], fuzz.length(1000) & 0x3FFFFF00
    fuzz.guard(end, "_state", "i")
    fuzz.guard(end, "_lengths")
    fuzz.guard(end, "_control")
    end._slots = [fuzz.buffer(it) for it in end._slots]
    end.open(7, now)
    for _ in range(12):
        now += fuzz.below(20)
        frame = fuzz.buffer(fuzz.bytes(fuzz.choice((3, 4, 9)), b"\0\1\x10\x11"))
        frames.seal(frame, len(frame) - 2, frames.TO_BOARD ^ 7)
        length = fuzz.choice((len(frame), len(frame), fuzz.length(len(frame))))
        results += [
            end.slot() is None,
            _outcome(end.queue, fuzz.choice((2, fuzz.length(frames.MAX_PAYLOAD)))),
            end.wait(now),
            end.emit(now),
            end.accept(frame, length, now),
        ]
    return hash(repr(results))


@covers("pitboard.commands:Commands.obey")
def obey(fuzz):
    """Writes, skips and nudges, which may reach past the frame or the memory."""
    commands, size = Commands(Outbox()), 1 + fuzz.below(80)
    commands.board.memory, commands.board.stale = fuzz.buffer(bytes(size)), fuzz.buffer(bytes(size))
    if not fuzz.below(3):
        commands._staged = fuzz.buffer(bytes(1 + fuzz.below(80)))
    codes = [max(0x10, it) for it in fuzz.bytes(fuzz.below(24), b"\x10\x11\x40\x80\x81\x87")]
    frame = fuzz.buffer(codes)
    end = fuzz.choice((len(frame), fuzz.length(len(frame))))
    return _outcome(commands.obey, frame, end, 0)
