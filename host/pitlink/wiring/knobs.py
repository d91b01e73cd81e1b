"""Knobs: every detent is a step, or several in a fast spin if the binding asks for that."""

import math

from pitlink.contract.values import interpolate
from pitlink.wiring.inputs import Wired
from pitlink.wiring.perform import adjust, perform

# Detents a second, and the share of `accelerate` that each then gets.
_ACCELERATION = ((10.0, 0.0), (40.0, 1.0))
# Detents that arrive together were not turned infinitely fast, so the rate is taken over a while.
_RATE_WINDOW = 0.15


class WiredKnob(Wired):
    _turned_at = -math.inf
    _recent = 0.0
    """Detents in the present direction, the older ones counting less."""

    def turn(self, detents: int) -> frozenset[str]:
        """Returns the values on which the actions that ran were conditional."""
        now = self.actuator.now
        fading = math.exp((self._turned_at - now) / _RATE_WINDOW)
        earlier = self._recent * fading if self._recent * detents > 0 else 0.0
        self._recent, self._turned_at = earlier + detents, now
        haste = interpolate(_ACCELERATION, abs(earlier) / _RATE_WINDOW)

        event = "cw" if detents > 0 else "ccw"
        acts = self.ready(act for act in self.acts if not act.on or event in act.on)
        for act in acts:
            count = abs(detents) if len(act.on) == 1 else detents
            count *= 1 + round((act.accelerate - 1) * haste)
            if act.verb == "set" and act.value is None and not act.on:
                adjust(act, self.actuator.actual(act.targets[0]), count, self.actuator)
            else:
                perform(act, self.actuator, count)
        for _ in range(abs(detents)):
            self.announce(event)
        return frozenset[str]().union(*(act.references for act in acts))
