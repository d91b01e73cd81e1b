"""Frames, records and link state. No I/O: the board and the host run these same files."""

FIRMWARE_VERSION = "0.3.0"
PROTOCOL_VERSION = 2

# MicroPython's clocks wrap here, so `(now - then) & TICKS` is an age, whatever the unit.
TICKS = 0x3FFFFFFF
