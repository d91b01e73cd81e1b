"""A mechanical quadrature encoder, with uneven phases. Clockwise, A closes first.

Its detents lie between two edges, or after `rest_on_edge` right on an edge of B. Only A then has a
known state at a detent: each click ends on either side of that edge, and B chatters at rest."""

from ..model import REST_US, InputModel
from ..sensing import contact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..clock import Script

_CLOSED = ((False, False), (True, False), (True, True), (False, True))
_PERCENT_OF_EVEN = (115, 85, 115, 85)
_CHATTER_US = (300, 3000, 30_000, 600_000)  # from a bounce to a knock on the desk


class Model(InputModel):
    def setup(self) -> None:
        self._contacts = [contact(self, pin) for pin in self.spec["pins"]]
        if self.spec["invert"]:
            self._contacts.reverse()
        self._edges = self._turns = 0
        self._across_b = 0  # the step from a detent's usual place to the other side of B's edge

    def rest_on_edge(self) -> None:
        self._across_b = 1 if self.spec["invert"] else -1
        self.world.clock.play(self._chatter(self._turns))

    def turn(self, detents: int, detent_us: int, bounce_us: int) -> "Script":
        self._turns += 1
        even = detent_us // self.spec["edges"]
        bounce_us = min(bounce_us, even // 5)
        end = (self.show() + detents) * self.spec["edges"]
        if self._across_b:
            end += self._across_b * self.world.random(2)
            yield even  # A's next edge lies a whole phase beyond the one on which it chatters.
        while self._edges != end:
            yield from self._step(1 if end > self._edges else -1, bounce_us)
            yield even * _PERCENT_OF_EVEN[self._edges % 4] // 100 - bounce_us
        self.changed()
        if self._across_b:
            self.world.clock.play(self._chatter(self._turns))

    def show(self) -> int:
        """Detents clockwise from where it started."""
        return int((self._edges + (self._across_b < 0)) // self.spec["edges"])

    def _step(self, step: int, bounce_us: int) -> "Script":
        self._edges += step
        for line in (0, 1):
            yield from self.throw(self._contacts[line], _CLOSED[self._edges % 4][line], bounce_us)

    def _chatter(self, turns: int) -> "Script":
        """Until the next turn."""
        random = self.world.random
        while True:
            yield 100 + random(_CHATTER_US[random(len(_CHATTER_US))])
            if turns != self._turns:
                return
            is_across = self._edges % self.spec["edges"]
            yield from self._step(-self._across_b if is_across else self._across_b, 0)
            self.world.clock.stir(REST_US)
