"""A frame's checksum, the greeting, and how frames are marked off in each direction."""

from array import array

from pitwire import PROTOCOL_VERSION

MAX_PAYLOAD = 48
MAX_FRAME = 1 + MAX_PAYLOAD + 2

# A frame's CRC starts from its direction's seed XOR the session, so that neither an echo nor a
# frame of an earlier connection can pass.
TO_BOARD = 0xFFFF
TO_HOST = 0x1D0F

_GREETING_MARK = 0x50
_GREETING_LENGTH = 6


def _crc_of_byte(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ 0x1021 if crc & 0x8000 else crc << 1) & 0xFFFF
    return crc


_CRC_TABLE = array("H", [_crc_of_byte(byte) for byte in range(256)])


def crc16(data: bytearray, length: int, seed: int) -> int:
    for index in range(length):
        seed = _CRC_TABLE[data[index] ^ seed >> 8] ^ (seed & 0xFF) << 8
    return seed ^ 0xFFFF


def word_at(data: bytearray, index: int) -> int:
    return data[index] << 8 | data[index + 1]


def seal(frame: bytearray, length: int, seed: int) -> int:
    """Append the CRC in place, and return the new length."""
    crc = crc16(frame, length, seed)
    frame[length] = crc >> 8
    frame[length + 1] = crc & 0xFF
    return length + 2


def is_sealed(frame: bytearray, length: int, seed: int) -> bool:
    return 3 <= length <= MAX_FRAME and crc16(frame, length - 2, seed) == word_at(frame, length - 2)


def write_greeting(frame: bytearray, session: int, direction: int) -> int:
    frame[0] = _GREETING_MARK
    frame[1] = PROTOCOL_VERSION
    frame[2] = session >> 8
    frame[3] = session & 0xFF
    return seal(frame, 4, direction)


def is_greeting(frame: bytearray, length: int, direction: int) -> bool:
    """If so, byte 1 is the peer's protocol version, and the word at 2 the session."""
    return (
        length == _GREETING_LENGTH
        and frame[0] == _GREETING_MARK
        and is_sealed(frame, length, direction)
    )


def cobs_encode(frame: bytearray, length: int, out: bytearray) -> int:
    """Towards the host: always two bytes longer, with the closing zero."""
    code_at = 0
    for index in range(length):
        byte = frame[index]
        if byte:
            out[index + 1] = byte
        else:
            out[code_at] = index + 1 - code_at
            code_at = index + 1
    out[code_at] = length + 1 - code_at
    out[length + 1] = 0
    return length + 2


def cobs_decode(chunk: bytes) -> bytearray:
    """The frame in what lay between two zeros, or nothing if that is malformed."""
    frame = bytearray(chunk)
    at = 0
    while at < len(frame) and frame[at]:
        step = frame[at]
        frame[at] = 0
        at += step
    return frame[1:] if at == len(frame) else bytearray()


# Towards the board no control character may appear: one is Ctrl-C, and a bare REPL obeys others.
# Small numbers are the commonest bytes, so the mask moves them out of the range that is escaped.
END = 0x7E
_ESCAPE = 0x7D
_MASK = 0xA0
ESCAPED = bytes(code ^ _MASK for code in range(128) if code < 0x20 or code >= _ESCAPE)


def escape(frame: bytearray, length: int) -> bytearray:
    out = bytearray()
    for byte in frame[:length]:
        if byte in ESCAPED:
            out.append(_ESCAPE)
            byte ^= 0x40
        out.append(byte ^ _MASK)
    out.append(END)
    return out


class Unescaper:
    """Gathers the host's frames, a byte at a time."""

    def __init__(self) -> None:
        self.frame = bytearray(MAX_FRAME + 1)
        self._length = 0
        self._mask = _MASK

    def feed(self, byte: int) -> int:
        """The length of the frame that this byte ends, else 0."""
        length = self._length
        if byte == _ESCAPE:
            self._mask = _MASK ^ 0x40
            return 0
        if byte == END:
            self._length, self._mask = 0, _MASK
            return length
        if length <= MAX_FRAME:
            self.frame[length] = byte ^ self._mask
            self._length = length + 1
        self._mask = _MASK
        return 0
