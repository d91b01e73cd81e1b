"""The work that cannot wait: sampling GPIO, following polled knobs and stepping motors.

A tick that finds nothing to do costs a few microseconds. The loop makes one between any two jobs,
and a driver makes one between the parts of a long job."""

from array import array

from pitboard import chip
from pitboard.chip import INPUT
from pitboard.clock import ticks_us
from pitwire import TICKS
from pitwire.viper import ptr32, viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from pitboard.bank import Bank

# The words of `Ticker.state`. A bank sets the first two, to ask for work in the next tick.
MUST_FEED = 0  # A GPIO bank has work to do, even if no pin changes.
CHANGED = 1  # These bits have changed in some bank that has a knob on it.
_IS_RUNNING = 2
_PACED_AT = 3  # The motors' waits count from this time,
_SHORTEST_WAIT = 4  # and this is the shortest.
_USED = 5  # Two words have a bit for each GPIO that is sampled,
_CLOSED = 7  # and two have those that were low.
_WORDS = 9


class Ticker:
    def __init__(self) -> None:
        self.state = array("I", [0] * _WORDS)
        self._registers: object = self.state  # Nothing is read until a pin is watched.
        self._banks: "list[Bank]" = []
        self._knobs: "list[Callable[[int], None]]" = []
        self._knob_bits = array("I")
        self._waits = array("I")
        self._motors: "list[Callable[[int], int]]" = []

    def watch(self, gpio: int, bank: "Bank") -> None:
        self._registers = chip.gpio_registers()
        if bank not in self._banks:
            self._banks.append(bank)
        self.state[_USED + (gpio >> 5)] |= 1 << (gpio & 31)
        self.state[MUST_FEED] = 1

    def add_knob(self, follow: "Callable[[int], None]", bits: int) -> None:
        """`follow(now)` is called when one of those bits has changed, in any bank."""
        self._knob_bits.append(bits)
        self._knobs.append(follow)
        self.state[CHANGED] |= bits

    def add_motor(self, pace: "Callable[[int], int]") -> int:
        """`pace(now)` makes any step that is due, and gives the microseconds until the next. The
        result is the motor's number, for `wake`."""
        self._waits.append(0)
        self._motors.append(pace)
        return len(self._motors) - 1

    def wake(self, motor: int) -> None:
        self._waits[motor] = self.state[_SHORTEST_WAIT] = 0

    def start(self) -> None:
        """No bank may be sampled until it has all its pins."""
        self.state[_IS_RUNNING] = 1

    def stop(self) -> None:
        """No motor may step once it has been turned off."""
        self.state[_IS_RUNNING] = 0

    @viper
    def tick(self) -> int:
        """The result is the time at which it began."""
        now = int(ticks_us())
        state = ptr32(self.state)
        if not state[_IS_RUNNING]:
            return now
        registers = ptr32(self._registers)
        lower = state[_USED]
        if lower:
            lower ^= lower & registers[INPUT]
        upper = state[_USED + 1]
        if upper:
            upper ^= upper & registers[INPUT + 1]
        if lower != state[_CLOSED] or upper != state[_CLOSED + 1] or state[MUST_FEED]:
            state[_CLOSED] = lower
            state[_CLOSED + 1] = upper
            state[MUST_FEED] = 0
            for bank in self._banks:
                first = int(bank.first_pin)
                bank.feed(state[_CLOSED + (first >> 5 & 1)] >> (first & 16) & 0xFFFF, now)
        changed = state[CHANGED]
        if changed:
            state[CHANGED] = 0
            bits = ptr32(self._knob_bits)
            index = 0
            for follow in self._knobs:
                if bits[index] & changed:
                    follow(now)
                index += 1
        elapsed = now - state[_PACED_AT] & TICKS
        if elapsed >= state[_SHORTEST_WAIT]:
            waits = ptr32(self._waits)
            shortest = TICKS
            index = 0
            for pace in self._motors:
                wait = waits[index] - elapsed
                if wait <= 0:
                    wait = int(pace(now))
                if wait < shortest:
                    shortest = wait
                waits[index] = wait
                index += 1
            state[_PACED_AT] = now
            state[_SHORTEST_WAIT] = shortest
        return now
