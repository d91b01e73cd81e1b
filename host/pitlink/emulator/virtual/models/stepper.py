"""A stepper motor and its needle. The rotor follows the coils' field only as far as it can."""

import math

from ..model import PartModel, reading_at
from ..nets import FLOAT, HIGH, LOW

# Full steps in a turn and in an electrical cycle; the rate that it can jump by, and its top rate.
_MOTORS = {
    "x27": (1080, 6, 350, 1800),
    "28byj-48": (2048, 4, 300, 500),
    "step-dir": (200, 4, 300, 1500),
}
_MOST_ACCELERATION = 8000
_COIL_RISE_US = 150
_SHORTEST_LEVEL_US = 2  # a DRV8825's, which is the slowest of the driver chips
_AT_REST_US = 20_000
_SENSOR_DEGREES = 8
_MICROSTEPPED_TURNS = (1600, 3200, 6400, 12800, 25600, 51200)


class Model(PartModel):
    def setup(self) -> None:
        spec = self.spec
        turn, self._cycle, self._pull_in, self._top = _MOTORS[spec["motor"]]
        self._microsteps = spec["microsteps"] or 1
        if spec["motor"] == "step-dir" and spec["steps_per_turn"] in _MICROSTEPPED_TURNS:
            self._microsteps = spec["microsteps"] or spec["steps_per_turn"] // turn
        self._cycle *= self._microsteps
        self._turn = spec["steps_per_turn"] or turn * self._microsteps
        low, high = spec["range"]
        turns = (spec["sweep"] or 270) / 360
        if spec["wrap"] or spec["per_turn"]:
            turns = (high - low) / (spec["per_turn"] or high - low)
        self._marks = spec["calibration"] or [[low, 0], [high, turns * self._turn]]
        # Of these motors only an X27 has stops, and they are taken out of one that goes round.
        is_x27 = spec["motor"] == "x27" and not (spec["sensor"] or spec["wrap"])
        self._has_stop = is_x27 if spec["stop"] is None else spec["stop"]
        self._far_stop = self._turn * 7 // 8 if spec["motor"] == "x27" else math.inf
        self._sign = -1 if spec["reverse"] else 1
        # Wherever it was left, if it can find its own zero. Otherwise its builder has parked it.
        self._rotor = self._turn // 5 if self._has_stop or spec["sensor"] else self._parked()
        self._rate = 0.0
        self._edge_at = self._pulls = 0
        self._pulled_at = [0] * self._microsteps  # the times within the last full step
        self._pulses = self._sign * self._rotor
        self._field: int | None = None
        self._is_rising = False
        self._nets = [self.world.wire(pin) for pin in spec["pins"]]
        if spec["motor"] == "step-dir":
            self._nets[0].on_edge(self._pulse)
            self._nets[1].on_edge(self._note_edge)
        else:
            for net in self._nets:
                net.watchers.append(self._coil_changed)
        self._sense()

    def _parked(self) -> int:
        spec = self.spec
        reading = spec["range"][0] if spec["park"] is None else spec["park"]
        step: int = round(reading_at([[at, it] for it, at in self._marks], reading) + spec["trim"])
        return step % self._turn if spec["wrap"] else max(0, step)

    def _note_edge(self, level: int) -> None:
        self._edge_at = self.world.clock.now

    def _pulse(self, level: int) -> None:
        if self.world.clock.now - self._edge_at < _SHORTEST_LEVEL_US:
            self.world.violate(f"stepper `{self.name}`: STEP or DIR stood for under 2 us")
        self._note_edge(level)
        if level:
            self._pulses += 1 if self._nets[1].level else -1
            self._pull(self._pulses)

    def _coil_changed(self) -> None:
        if not self._is_rising:
            self._is_rising = True
            self.world.clock.at(self.world.clock.now + _COIL_RISE_US, self._energise)

    def _energise(self) -> None:
        self._is_rising = False
        high = [1 if net.forces & HIGH else 0 for net in self._nets]
        if self.spec["motor"] == "x27":  # two coils, 60 electrical degrees apart
            driven = [1 if net.forces & (HIGH | LOW) else 0 for net in self._nets]
            one = (high[0] - high[1]) * driven[0] * driven[1]
            other = (high[3] - high[2]) * driven[2] * driven[3]
            x, y = (one + other) / math.sqrt(3), float(one - other)
        else:  # four windings at right angles, with step 0 between the first two
            east, north = high[0] - high[2], high[1] - high[3]
            x, y = east + north, north - east
        if x or y:
            field = math.floor(math.atan2(y, x) / (2 * math.pi) * self._cycle + 0.6)
            if field != self._field:
                self._field = field
                self._pull(field)

    def _pull(self, field: int) -> None:
        """The rotor falls into the nearest line with the field, which may be behind it."""
        half = self._cycle // 2
        move = (field * self._sign - self._rotor + half) % self._cycle - half
        can_follow = self._keeps_up(1 if move > 0 else -1)
        self.world.clock.stir(60_000)
        if move == -half or not can_follow:
            self._rate = 0.0
            return
        was = self._rotor
        self._rotor += move
        if self._has_stop:
            self._rotor = int(max(0, min(self._far_stop, self._rotor)))
        if self._rotor != was:
            self._sense()
            self.changed()

    def _keeps_up(self, direction: int) -> bool:
        """Rates are in full steps a second. The rotor is held to its field as by a spring, so it
        feels how long the last full step took, and not each microstep."""
        self._pulls = (self._pulls + 1) % self._microsteps
        interval = max(1, self.world.clock.now - self._pulled_at[self._pulls])
        self._pulled_at[self._pulls] = self.world.clock.now
        if interval > _AT_REST_US:
            self._rate = 0.0
        asked, rate = 1_000_000 / interval, self._rate * direction
        if rate < -self._pull_in or asked > min(self._top, max(0, rate) + self._pull_in):
            return False
        gain = _MOST_ACCELERATION * interval / self._microsteps / 1_000_000
        self._rate = direction * (rate + max(-gain, min(gain, asked - rate)))
        return True

    def _sense(self) -> None:
        """A flag covers the sensor from step 0 down. On a geared dial it is on the slowest hand."""
        if self.spec["sensor"]:
            below = -self._rotor % self._turn if self.spec["wrap"] else -self._rotor
            is_covered = 0 <= below <= self._turn * _SENSOR_DEGREES / 360
            force = LOW if is_covered != self.spec["sensor_invert"] else FLOAT
            self.world.wire(self.spec["sensor"]).drive(self, force)

    def show(self) -> float:
        step = self._rotor - self.spec["trim"]
        return reading_at(self._marks, step % self._turn if self.spec["wrap"] else step)
