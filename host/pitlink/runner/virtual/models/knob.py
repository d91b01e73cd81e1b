"""A mechanical quadrature encoder, with uneven phases. Clockwise, A closes first."""

from ..model import Input
from ..sensing import contact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..clock import Script

_CLOSED = ((False, False), (True, False), (True, True), (False, True))
_PERCENT_OF_EVEN = (115, 85, 115, 85)


class Model(Input):
    def setup(self) -> None:
        self._contacts = [contact(self, pin) for pin in self.spec["pins"]]
        if self.spec["invert"]:
            self._contacts.reverse()
        self._edges = 0

    def turn(self, detents: int, detent_us: int, bounce_us: int) -> "Script":
        even = detent_us // self.spec["edges"]
        bounce_us = min(bounce_us, even // 5)
        for _ in range(abs(detents) * self.spec["edges"]):
            self._edges += 1 if detents > 0 else -1
            phase = self._edges % 4
            for line in (0, 1):
                yield from self.throw(self._contacts[line], _CLOSED[phase][line], bounce_us)
            yield even * _PERCENT_OF_EVEN[phase] // 100 - bounce_us
        self.changed()

    def show(self) -> int:
        """Detents clockwise from where it started."""
        return int(self._edges // self.spec["edges"])
