"""The board's clocks, typed as the plain integers that they are. `(now - then) & TICKS` is an age,
and is cheaper than a call to `ticks_diff`."""

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

ticks_ms: "Callable[[], int]" = time.ticks_ms  # type: ignore[assignment]
ticks_us: "Callable[[], int]" = time.ticks_us  # type: ignore[assignment]
