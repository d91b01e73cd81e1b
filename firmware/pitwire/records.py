"""The codes of the records that frames carry. docs/dev/protocol.md gives their meaning."""

# To the host: a stream of 16-bit words. A record's first word is its code, plus a 10-bit argument.
ARGUMENT = 0x03FF
OPEN = 0x0000
CLOSED = 0x0400
ANALOG = 0x0800
RAW = 0x0C00
MISSING = 0x1000
BACK = 0x1400
BEGIN = 0x1800
READY = 0x1C00
IDENTITY = 0x2000
ERROR = 0x2400
STATS = 0x2800
OVERFLOW = 0x2C00
FOUND_OPEN = 0x3000
FOUND_CLOSED = 0x3400
UNREADABLE = 0x3800
NOW = 0x3C00
TIME = 0x4000  # with 14 bits of the microsecond clock, from bit TIME_SHIFT up
DETENTS = 0x8000  # with a signed count in bits 14 to 10
MAX_DETENTS = 15
TIME_MASK = 0x3FFF
TIME_SHIFT = 10
FOUND_VALUE = 0x8000  # in ANALOG's second word, when the value was not seen to change
# In the argument of MISSING or BACK, above the device's place:
DEVICE_MASK = 0x00FF
NEEDLE_DOUBTFUL = 0x0100
NEEDLE_UNSAVED = 0x0200

# To the board: a code byte and its arguments, whole within a frame.
CONFIGURE = 0x01
APPLY = 0x02
LEASE = 0x03
ASK_STATS = 0x04
WATCH_RAW = 0x05
INJECT = 0x06
RESYNC = 0x07
END_OVERRIDES = 0x08
ASK_TIME = 0x09
SHIFT_NEEDLE = 0x0A
LONG_SKIP = 0x0B
NUDGE = 0x10  # plus 2 * s + u: move on by s bytes, then add 1 to a byte if u is set, else take 1
SKIP = 0x40  # 01nnnnnn: move on by 16 * (n + 1) bytes
WRITE = 0x80  # 1ssssnnn: move on by s bytes, then write the n + 1 that follow

NOT_INJECTED = 0xFFFF
FIRST_EXPANDER_PIN = 64
PIN_LIMIT = 1024
MAX_DEVICES = 255
MAX_MEMORY = 8192
HAS_DATA = 0x8000  # in a device's count of parameters, when a block of data follows them
MAX_CONFIG = 0xFFFF
SMALL_CONFIG = 16384  # A heap has room for two of this size, the old beside the new, and no more.
