"""A quadrature encoder. Parameters: pins A and B, edges a detent, and 1 to reverse its direction.

Edges are summed from the last detent, so bounce cancels itself. On many encoders a detent lies on
an edge of B, so that the knob may rest one edge away from it, and chatter there. Hence:

- With four edges a detent, the third counts. The sum is then -1, and a click back must reach -3.
- With two, the second counts. So does a lone edge of A, once the knob has stopped after it.
- With one, bounce looks like detents, so the newest edge counts once the knob has stopped."""

import machine

from pitboard.driver import Driver
from pitwire import TICKS
from pitwire.records import DETENTS, FIRST_EXPANDER_PIN, MAX_DETENTS
from pitwire.viper import viper

_FILTER_NS = 10_000
# By edges a detent: the sum at which one counts, how long a knob must be still to have stopped, and
# the sum that each phase stands for at rest.
_RULES = {
    4: (3, 200_000, (0, 1, 0, -1)),
    2: (2, 40_000, (0, -1, 0, -1)),
    1: (2, 6000, (0, 0, 0, 0)),
}


@viper
def _phase_of(a: int, b: int) -> int:
    """The place in the cycle, from the lowest bit of each, which is 1 for a closed contact."""
    return (a ^ b) & 1 | (b & 1) << 1


class Device(Driver):
    scans = True

    def attach(self, *params: int) -> None:
        self._a, self._b, self._edges, self._is_reversed = params
        self._enough, self._stopped_us, self._resting_sums = _RULES[self._edges]
        self._sum = self._count = self._moved_at = 0
        self._direction = 0  # of the latest edge, or 0 once the knob has stopped
        self._phase = -1
        self._skipped = self._is_turning = False
        self._counter = self._claim_counter()
        if self._counter is None:
            self._poll()
        else:
            for pin in self._a, self._b:
                self.board.pins.before_injection[pin] = self._leave_counter

    def prepare(self) -> None:
        if self._counter is not None:
            self._count = self._counter.value()
            self._sum = self._resting_sums[self._read_phase()]

    def _claim_counter(self) -> "machine.Encoder | None":
        if max(self._a, self._b) >= FIRST_EXPANDER_PIN or not hasattr(machine, "Encoder"):
            return None
        self._pin_a = self.board.pins.pulled_up(self._a)
        self._pin_b = self.board.pins.pulled_up(self._b)
        unit = self.board.shared.get("counters", 0)
        try:
            counter = machine.Encoder(
                unit, self._pin_a, self._pin_b, phases=4, filter_ns=_FILTER_NS
            )
        except ValueError:  # the chip has no more
            return None
        self.board.shared["counters"] = unit + 1
        return counter

    def _read_phase(self) -> int:
        return _phase_of(self._pin_a.value() ^ 1, self._pin_b.value() ^ 1)

    def _poll(self) -> None:
        self._bank_a = self.board.pins.input(self._a)
        self._bank_b = self.board.pins.input(self._b)
        self._bank_a.urgent = self._bank_b.urgent = True
        for bank in {self._bank_a, self._bank_b}:
            bank.knobs += (self,)
        self.board.ticker.add_knob(self.follow, 1 << (self._a & 15) | 1 << (self._b & 15))

    def _leave_counter(self) -> None:
        """Injected edges never reach the hardware, so the knob is polled from now on."""
        if self._counter is not None:
            self.stop()
            self._poll()
            self.board.tick()

    @viper
    def scan(self, now: int) -> None:
        counter = self._counter
        count = 0
        if counter:
            count = int(counter.value())
            edges = count - int(self._count)
            if edges:
                self._sum = int(self._sum) + edges
                self._count = count
                self._moved_at = now
                self._is_turning = True
        if not self._is_turning:
            return
        total = int(self._sum)
        enough = int(self._enough)
        if total >= enough or total + enough <= 0:
            self._report(enough)
        elif now - int(self._moved_at) & TICKS < int(self._stopped_us):
            return
        elif not counter:
            self._come_to_rest(self._phase)
        else:
            phase = self._read_phase()
            if int(counter.value()) == count:  # or the pins would be an edge ahead of the sum
                self._come_to_rest(phase)

    @viper
    def follow(self, now: int) -> None:
        """Count the edges of a polled knob."""
        a = self._bank_a
        b = self._bank_b
        phase = int(
            _phase_of(int(a.closed) >> (int(self._a) & 15), int(b.closed) >> (int(self._b) & 15))
        )
        before = int(self._phase)
        if phase == before:
            return
        total = int(self._sum)
        direction = int(self._direction)
        is_skip = False
        if before < 0:
            if not (a.is_sampled and b.is_sampled):
                return
            total = int(self._resting_sums[phase])
        elif phase - before & 1:
            direction = 2 - (phase - before & 3)
            self._direction = direction
            total += direction
            if self._skipped:
                total += 2 * direction
        # Two edges at once have no direction of their own. They take that of the edge before
        # them or, from a detent at which the hand may have reversed, that of the next.
        elif self._skipped:
            total += 4 * direction
        elif direction and (before or int(self._edges) < 4):
            total += 2 * direction
        else:
            is_skip = True
        self._skipped = is_skip
        self._sum = total
        self._phase = phase
        self._moved_at = now
        self._is_turning = True
        enough = int(self._enough)
        if total >= enough or total + enough <= 0:
            self._report(enough)

    def _come_to_rest(self, phase: int) -> None:
        edges = self._edges
        is_past_a = edges == 2 and self._sum == 1 and phase & 1
        if (is_past_a or (edges == 1 and self._sum)) and not self._report(1):
            return  # The detent waits for room in the queue.
        # Where the contacts show a detent, a remainder comes from edges that were missed.
        if self._skipped or not phase % edges:
            self._sum = self._resting_sums[phase]
        self._direction = 0
        self._skipped = self._is_turning = False

    def _report(self, first: int) -> bool:
        """Send the detents in the sum, where the first takes `first` edges."""
        outbox = self.board.outbox
        if not outbox.has_room_for_detents():
            return False
        detents = min((abs(self._sum) - first) // self._edges + 1, MAX_DETENTS)
        if self._sum < 0:
            detents = -detents
        self._sum -= detents * self._edges
        count = -detents if self._is_reversed else detents
        outbox.put_timed(DETENTS | (count & 31) << 10 | self._a, self._moved_at)
        return True

    def forget_pins(self) -> None:
        self._phase = -1
        self._direction = 0
        self._skipped = self._is_turning = False

    def stop(self) -> None:
        if self._counter is not None:
            self._counter.deinit()
            self._counter = None
