"""How long a gear selection that the game refuses is worth trying."""

import math
from dataclasses import replace

from pitlink.contract.actions import Value
from pitlink.contract.sim import Described
from pitlink.sims.devicelink.dialect import target

_LONGEST_TRAVEL = 12.0
_GRACE = 2.0
_BRIEF = target("gear")
_PATIENT = replace(_BRIEF, patience=_LONGEST_TRAVEL + _GRACE)


class GearPatience:
    """The game refuses alike on the ground and while the legs travel. The first must be given up
    soon and the second waited out, so patience is long only around a travel, and while
    it is not known that the last toggle even arrived."""

    def __init__(self) -> None:
        self._lever: Value | None = None
        self._until = -math.inf
        self._actual = _BRIEF
        self._unanswered: int | None = None

    def toggled(self, tag: int) -> None:
        self._unanswered = tag

    def answered(self, tag: int) -> None:
        if tag == self._unanswered:
            self._unanswered = None

    def lever_at(self, lever: Value | None, now: float) -> None:
        """Online the legs cannot be seen, so a moved lever is the only sign of travel."""
        if None not in (lever, self._lever) and lever != self._lever:
            self._until = now + _PATIENT.patience
        self._lever = lever

    def legs_at(self, travel: float, now: float) -> None:
        self._until = now + _GRACE if 0 < travel < 1 else min(self._until, now + _GRACE)

    def new_flight(self) -> None:
        self._lever, self._until = None, -math.inf

    def news(self, now: float) -> Described | None:
        patient = now < self._until or self._unanswered is not None
        actual = _PATIENT if patient and self._lever is not None else _BRIEF
        if actual is self._actual:
            return None
        self._actual = actual
        return Described(_BRIEF, actual)
