"""Watches how often a running firmware reads its expanders. MicroPython runs this in QEMU too."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def watch(modules: "dict[str, Any]", now: "Callable[[], int]") -> "Callable[[], float]":
    """Returns a function that gives the longest ms for which any bank has since gone unread."""
    bank = modules["pitboard.bank"].Bank
    first_expander_pin = modules["pitwire.records"].FIRST_EXPANDER_PIN
    feed = bank.feed
    read_at: dict[int, int] = {}
    longest = 0

    def timed(self: "Any", closed: int, time: int) -> None:
        nonlocal longest
        if self.first_pin >= first_expander_pin:
            longest = max(longest, now() - read_at.get(self.first_pin, now()))
            read_at[self.first_pin] = now()
        feed(self, closed, time)

    bank.feed = timed
    return lambda: longest / 1000
