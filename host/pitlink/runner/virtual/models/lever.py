"""A potentiometer between the supply and ground."""

from ..fakes.analog import BOTTOM_VOLTS, TOP_VOLTS
from ..model import Input
from ..nets import SUPPLY_VOLTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..clock import Script

# The firmware's filter is still following the wiper for a while after it stops.
_FOLLOWED_US = 500_000


class Model(Input):
    def setup(self) -> None:
        self._wiper = self.world.wire(self.spec["pin"])
        self._place(0.0)

    def move(self, value: float, bounce_us: int) -> "Script":
        self._place(value)
        self.changed()
        self.world.clock.stir(_FOLLOWED_US)
        yield 0

    def _place(self, position: float) -> None:
        self._position = position
        travel = 1 - position if self.spec["invert"] else position
        if 0 < travel < 1 and self.spec["pin"].startswith("GPIO"):
            # Positions count within what the ESP32's converter can see. The stops lie beyond it.
            self._wiper.source = BOTTOM_VOLTS + travel * (TOP_VOLTS - BOTTOM_VOLTS)
        else:
            self._wiper.source = travel * SUPPLY_VOLTS

    def show(self) -> float:
        return self._position
