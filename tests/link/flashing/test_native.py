"""The source that mpy-cross is given for machine code."""

import pytest

from pitlink.link.flashing.image import board_files
from pitlink.link.flashing.native import for_machine_code

LIMITS = b"""\
SIZE = 1 << 4
BELOW = -SIZE
NAME = "text"
IS_ON = True
TABLE = bytearray(SIZE)
"""
USER = """\
from pack import BELOW, IS_ON, NAME, SIZE as WIDTH, TABLE
LAST = WIDTH - 1

@viper
def fill(self: "Thing", data: bytearray, words: ptr32, count: int) -> None:
    label = "µs WIDTH"; return 2 ** BELOW, LAST, self.LAST, NAME, IS_ON, TABLE
"""


def test_marks_types_and_whole_numbers_are_written_out_on_the_same_lines():
    built = for_machine_code({"pack/user.py": USER.encode(), "pack/__init__.py": LIMITS})
    assert built["pack/__init__.py"] == LIMITS
    assert built["pack/user.py"].decode().splitlines() == [
        *USER.splitlines()[:3],
        "@micropython.viper",
        "def fill(self: object, data: object, words: ptr32, count: int) -> object:",
        '    label = "µs WIDTH"; return 2 ** (-16), (15), self.LAST, NAME, IS_ON, TABLE',
    ]


@pytest.mark.parametrize("architecture", ["xtensawin", "rv32imc"])
def test_the_whole_firmware_compiles_for_each_chip(architecture):
    native, plain = board_files("it", architecture), board_files("it")
    assert native.keys() == plain.keys()
    assert native["/lib/pitwire/frames.mpy"][2] and not plain["/lib/pitwire/frames.mpy"][2]
