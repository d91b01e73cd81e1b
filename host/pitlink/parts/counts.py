"""What the firmware's own code costs on a board."""

CYCLES_AN_INSTRUCTION = 2.2
"""Assumed. MicroPython's published benchmark scores on real ESP32s imply 1.8 to 2.6."""
PASS_US = 15
"""What each pass spends inside the ESP32 port, on polling the serial line and on yielding."""
