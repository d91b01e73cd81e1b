"""An expander's outputs that other drivers work."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def lend(levels: bytearray, stale: memoryview, index: int, level: int) -> "Callable[[int], object]":
    """The function that sets bit `index` of `levels`, and has the expander written."""
    port, bit = index >> 3, 1 << (index & 7)

    def drive(level: int) -> None:
        levels[port] = levels[port] & ~bit | (bit if level else 0)
        stale[0] = 1

    drive(level)
    return drive
