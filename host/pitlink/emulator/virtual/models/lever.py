"""A potentiometer between the supply and ground, whose stops are where its calibration says.
Without one, they are at the ends of its track."""

from ..model import InputModel
from ..sensing import FOLLOWED_US, curve_of, volts_at, volts_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..clock import Script

_OVERRUN_VOLTS = 0.25


class Model(InputModel):
    def setup(self) -> None:
        self._wiper = self.world.wire(self.spec["pin"])
        self._high = self.spec["raw_max"] or 4095
        if self._high == 4095:
            # A short end that the converter cannot see counts as lying past the lever's stop.
            curve, top = curve_of(self), volts_at(self, self.spec["ohms"], self.spec["ohms"])
            if not curve.full_volts <= top <= curve.full_volts + _OVERRUN_VOLTS:
                self._high = curve.counts(top)
        self._middle: float = self.spec["raw_centre"] or (self.spec["raw_min"] + self._high) / 2
        self._place(0.0)

    def move(self, value: float, bounce_us: int) -> "Script":
        self._place(value)
        self.changed()
        self.world.clock.stir(FOLLOWED_US)
        yield 0

    def travel_at(self, reading: float) -> float:
        """Where it stands when the converter gives this reading."""
        stop = self.spec["raw_min"] if reading < self._middle else self._high
        travel = 0.5 + (reading - self._middle) / abs(stop - self._middle) / 2
        travel = min(1.0, max(0.0, travel))
        return 1 - travel if self.spec["invert"] else travel

    def _place(self, position: float) -> None:
        self._position = position
        travel = 1 - position if self.spec["invert"] else position
        middle, stop = self._middle, self.spec["raw_min"] if travel < 0.5 else self._high
        self._wiper.source = volts_for(self, middle + (stop - middle) * abs(2 * travel - 1))

    def show(self) -> float:
        return self._position
