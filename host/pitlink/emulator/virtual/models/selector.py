"""A break-before-make switch. A sprung position is held until another is set."""

from ..model import InputModel
from ..nets import Terminal
from ..sensing import FOLLOWED_US, contact, volts_at, volts_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..clock import Script

_GAP_US = 15_000
_SKEW_US = 2000
_STAY_US = 500_000


def closed_bits(spec: "dict[str, Any]", position: int) -> int:
    """A bit for each of its pins, which is set if that pin is closed in this position."""
    if spec["code"]:
        return position ^ position >> 1 if spec["code"] == "gray" else position
    bare = 1 if spec["centre_off"] else spec["open_position"]
    wired = [place for place in range(len(spec["pins"]) + 1) if place != bare]
    return 1 << wired.index(position) if position in wired else 0


class Model(InputModel):
    def setup(self) -> None:
        # No hand is on it yet, so it cannot stand in a sprung position.
        self._position = 0
        while self._position in self.spec["spring"]:
            self._position += 1
        self._contacts = [contact(self, pin) for pin in self.spec["pins"]]
        for terminal in self._closed_at(self._position):
            terminal.close(True)
        if self.spec["pin"]:
            self._tap(self._position)

    def move(self, value: int, bounce_us: int) -> "Script":
        if value == self._position:
            return
        leaving, reaching = self._closed_at(self._position), self._closed_at(value)
        distance, self._position = abs(value - self._position), value
        self.changed()
        if self.spec["pin"]:
            self._tap(value)
            self.world.clock.stir(FOLLOWED_US)
            yield 10 * _GAP_US
        # The contacts of a coded switch never move together, so it passes through other codes.
        for terminal in leaving:
            if terminal not in reaching:
                yield from self.throw(terminal, False, bounce_us)
        yield _GAP_US
        for terminal in reaching:
            yield from self.throw(terminal, True, bounce_us)
            if self.spec["code"]:
                yield _SKEW_US
        if self.spec["code"] or not reaching or value in self.spec["spring"]:
            yield 4 * _GAP_US  # a hand that stops at a place stays longer than one that passes
        if value == self.spec["open_position"]:
            yield _STAY_US * (1 if distance == 1 else 3)

    def _closed_at(self, position: int) -> "list[Terminal]":
        bits = closed_bits(self.spec, position)
        return [terminal for bit, terminal in enumerate(self._contacts) if bits >> bit & 1]

    def _tap(self, position: int) -> None:
        if self.spec["levels"]:
            volts = volts_for(self, self.spec["levels"][position])
        else:
            rung = self.spec["ohms"]
            volts = volts_at(self, rung * position, rung * (self.spec["positions"] - 1))
        self.world.wire(self.spec["pin"]).source = volts

    def show(self) -> int:
        return self._position
