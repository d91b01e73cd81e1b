"""The board's clocks, typed as the plain integers that they are. `(now - then) & TICKS` is an age,
and is cheaper than a call to `ticks_diff`."""

import time
from time import sleep_us

from pitwire.viper import viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

ticks_ms: "Callable[[], int]" = time.ticks_ms  # type: ignore[assignment]
ticks_us: "Callable[[], int]" = time.ticks_us  # type: ignore[assignment]

# The ESP32's `sleep_us` takes 5 µs off, which it supposes that the call has cost. It then counts
# whole microseconds, of which the first may be nearly over.
_SLEEP_SHORTFALL_US = 6


@viper
def pause_us(duration: int) -> None:
    """Block for at least this long, however fast the processor is."""
    sleep_us(duration + _SLEEP_SHORTFALL_US)
