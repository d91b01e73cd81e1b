"""What the firmware's own code costs on a board. `make counts` writes the table, from the
instructions that the shipped RV32 build runs in QEMU."""

import json
from functools import cache
from pathlib import Path
from typing import Any

TABLE = Path(__file__).with_name("counts.json")
CYCLES_AN_INSTRUCTION = 2.2
"""Assumed. MicroPython's published benchmark scores on real ESP32s imply 1.8 to 2.6."""
PASS_US = 15
"""What each pass spends inside the ESP32 port, on polling the serial line and on yielding."""


@cache
def table() -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads(TABLE.read_bytes())
    return loaded


def scale(function: str) -> float:
    """The instructions for each unit of weight that a function runs on CPython, where the emulator
    weighs its lines. Functions are named as in `pitwire.link:Link.emit`."""
    return float(table()["scales"].get(function, table()["other_scale"]))


def microseconds(instructions: int, mcu: str) -> float:
    """The C3 and C6 go no faster than 160 MHz."""
    return instructions * CYCLES_AN_INSTRUCTION / (160 if mcu.startswith("esp32c") else 240)
