"""Marks the functions that `pitlink flash` compiles to machine code, with MicroPython's viper.

Such a function is also plain Python, which is how it runs on the PC, on WebAssembly and on a board
that takes only bytecode. So the mark does nothing here, and a cast gives back its buffer. A `ptr8`
is a `bytearray`, a `ptr16` an `array("H")` and a `ptr32` an `array("i")`.

Machine code checks no index, so each function must hold its own to the size of its buffers.
docs/dev/firmware.md has the other rules."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable
    from typing import Any, TypeVar

    _Function = TypeVar("_Function", bound=Callable[..., object])

    def viper(function: _Function) -> _Function: ...

    ptr8 = bytearray
    ptr16: Any

    def ptr32(words: object) -> "array[int]": ...

    uint = int
else:

    def _unchanged(thing: object) -> object:
        return thing

    viper = ptr8 = ptr16 = ptr32 = uint = _unchanged
