"""A frame's checksum, the greeting, and how frames are marked off in each direction."""

from array import array

from pitwire import PROTOCOL_VERSION
from pitwire.viper import ptr8, ptr16, viper

MAX_PAYLOAD = 48
MAX_FRAME = 1 + MAX_PAYLOAD + 2

# A frame's CRC starts from its direction's seed XOR the session, so that neither an echo nor a
# frame of an earlier connection can pass.
TO_BOARD = 0xFFFF
TO_HOST = 0x1D0F

_RESIDUE = 0xE2F0  # the CRC of any bytes that end with their own CRC
_GREETING_MARK = 0x50
_GREETING_LENGTH = 6


def _crc_of_byte(byte: int) -> int:
    """This is eight rounds of the polynomial 0x1021 in one, since the board waits for the table."""
    byte ^= byte >> 4
    return (byte << 12 ^ byte << 5 ^ byte) & 0xFFFF


_CRC_TABLE = array("H", [_crc_of_byte(byte) for byte in range(256)])


@viper
def crc16(data: bytearray, length: int, seed: int) -> int:
    """-1, which matches no CRC, if the data is shorter than that."""
    if length > int(len(data)):
        return -1
    byte = ptr8(data)
    table = ptr16(_CRC_TABLE)
    seed &= 0xFFFF
    for index in range(length):
        seed = table[byte[index] ^ seed >> 8] ^ (seed & 0xFF) << 8
    return seed ^ 0xFFFF


def word_at(data: "bytearray | memoryview", index: int) -> int:
    return data[index] << 8 | data[index + 1]


@viper
def seal(frame: bytearray, length: int, seed: int) -> int:
    """Append the CRC in place, and return the new length."""
    crc = int(crc16(frame, length, seed))
    if length < 0 or length + 2 > int(len(frame)):
        raise ValueError("the frame has no room for its CRC")
    data = ptr8(frame)
    data[length] = crc >> 8
    data[length + 1] = crc & 0xFF
    return length + 2


def is_sealed(frame: bytearray, length: int, seed: int) -> bool:
    return 3 <= length <= MAX_FRAME and crc16(frame, length, seed) == _RESIDUE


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


@viper
def cobs_encode(frame: bytearray, length: int, out: bytearray) -> int:
    """Towards the host: always two bytes longer, with the closing zero. 0 if it does not fit."""
    if length < 0 or length > MAX_FRAME or length > int(len(frame)) or length + 2 > int(len(out)):
        return 0
    plain = ptr8(frame)
    coded = ptr8(out)
    code_at = 0
    for index in range(length):
        byte = plain[index]
        if byte:
            coded[index + 1] = byte
        else:
            coded[code_at] = index + 1 - code_at
            code_at = index + 1
    coded[code_at] = length + 1 - code_at
    coded[length + 1] = 0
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
_FLIP = 0x40
ESCAPED = bytes(code ^ _MASK for code in range(128) if code < 0x20 or code >= _ESCAPE)
MAX_ESCAPED = 2 * MAX_FRAME


def escape_byte(byte: int) -> bytes:
    if byte in ESCAPED:
        return bytes((_ESCAPE, byte ^ _FLIP ^ _MASK))
    return bytes((byte ^ _MASK,))


@viper
def unescape(line: bytearray, length: int) -> int:
    """Turn what came before an END back into the frame, in place, and return the frame's length."""
    if length > int(len(line)):
        return 0
    data = ptr8(line)
    kept = 0
    mask = _MASK
    for index in range(length):
        byte = data[index]
        if byte == _ESCAPE:
            mask = _MASK ^ _FLIP
        else:
            data[kept] = byte ^ mask
            kept += 1
            mask = _MASK
    return kept
