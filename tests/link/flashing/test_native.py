"""The source that mpy-cross is given for machine code."""

import ast

import mpy_cross
import pytest

from pitlink.link.flashing.image import board_files
from pitlink.link.flashing.native import for_machine_code
from tests.support import ROOT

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


def test_a_function_with_a_handler_is_within_reach_of_xtensas_offsets(tmp_path):
    """mpy-cross finds a handler by a signed offset of 12 bits, and does not check that it fits."""
    folder = ROOT / "firmware"
    sources = {it.relative_to(folder).as_posix(): it.read_bytes() for it in folder.rglob("*.py")}
    text, code, sizes = tmp_path / "one.py", tmp_path / "one.mpy", {}
    for source in for_machine_code(sources).values():
        for node in ast.walk(ast.parse(source)):
            if "micropython.viper" in map(ast.unparse, getattr(node, "decorator_list", ())) and any(
                isinstance(it, ast.Try | ast.With) for it in ast.walk(node)
            ):
                text.write_text(ast.unparse(node), "utf-8")
                assert (
                    mpy_cross.run("-march=xtensawin", "-s", "one", "-o", code, text).wait(60) == 0
                )
                sizes[node.name] = code.stat().st_size
    assert sizes and max(sizes.values()) < 2048, sizes
