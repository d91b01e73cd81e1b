"""A needle with neither a stop nor a sensor. It never homes, but starts from where it was left.

Its parameters and memory are those of `stepper`. The step in its idle image is where it parks."""

from time import sleep_us

from esp32 import NVS

from pitboard.clock import ticks_ms, ticks_us
from pitboard.drivers import stepper
from pitboard.drivers.stepper import (
    AT,
    FOLLOWING,
    HALF_WAY,
    IS_AWAKE,
    MODE,
    PHASE,
    POSITIONS,
    STEPPED_AT,
    TARGET,
)
from pitwire import TICKS
from pitwire.records import NEEDLE_DOUBTFUL, NEEDLE_UNSAVED

_PHASE_BITS = 3  # enough for any coils, and a driver chip keeps its own phase
_PHASE_MASK = (1 << _PHASE_BITS) - 1
_FOLLOW_US = 10_000  # for the rotor to line up with its coils
_SAVE_EVERY_MS = 5000  # a reading that hovers about the parking place must not wear out the flash
_ON_THE_MOVE = 0  # a place is stored as an odd number

# These outlast a configuration, so a needle keeps its place even if the storage fails.
stores: "dict[int, NeedleStore]" = {}


class NeedleStore:
    """Where a needle was left. It is kept in the ESP32's non-volatile storage, which spreads its
    own wear and, unlike a file, takes a number without allocating."""

    def __init__(self, pin: int) -> None:
        self.place: "int | None" = None  # the last one that was saved, if it can be trusted
        self.is_moving = False
        self.warnings = 0
        self._key = "needle%d" % pin
        self._stored: "int | None" = None
        self._nvs: "NVS | None" = None
        try:
            self._nvs = NVS("pitlink")
            self._stored = self._nvs.get_i32(self._key)
        except OSError as error:
            if error.args[0] != stepper.NOT_FOUND:
                self._nvs = None  # what cannot be read is never overwritten
                self.warnings = NEEDLE_UNSAVED
            return
        if self._stored == _ON_THE_MOVE:
            self.warnings = NEEDLE_DOUBTFUL
        else:
            self.place = self._stored >> 1

    def leave(self) -> None:
        """Call this before the needle's first step, so that a loss of power is known afterwards."""
        self.is_moving = True
        self._write(_ON_THE_MOVE)

    def doubt(self) -> None:
        self.warnings |= NEEDLE_DOUBTFUL
        self._write(_ON_THE_MOVE)

    def trust(self) -> None:
        """The needle is known to be right, so its place is to be saved afresh."""
        self.warnings &= ~NEEDLE_DOUBTFUL
        self.leave()

    def save(self, place: int) -> None:
        """A doubtful place is not stored, so the doubt lasts until somebody has set the zero."""
        self.place = place
        self.is_moving = False
        if not self.warnings & NEEDLE_DOUBTFUL:
            self._write(place << 1 | 1)

    def _write(self, value: int) -> None:
        if self._nvs and value != self._stored:
            try:
                self._nvs.set_i32(self._key, value)
                self._nvs.commit()
                self._stored = value
            except OSError:
                self.warnings |= NEEDLE_UNSAVED


class Device(stepper.Device):
    _can_home = False

    def attach(self, *params: int) -> None:
        super().attach(*params)
        self._park = self.idle[1] << 16 | self.idle[2] << 8 | self.idle[3]
        # A place is counted in the motor's own direction, so that changing `reverse` keeps it.
        self._sign = -1 if self._is_reversed else 1
        self._saved_at = ticks_ms() - _SAVE_EVERY_MS & TICKS
        if self._state[MODE] != FOLLOWING:  # An earlier configuration may have homed it.
            self._state[MODE] = FOLLOWING
            self._resume(self._store.place)
        self.warnings = self._store.warnings
        self._energise()  # The rotor may have crept while the coils were off. This draws it back,
        self._face(1)  # and this gives it the time.

    def _take_over(self, pins: "tuple[int, ...]", signature: int) -> None:
        lowest = min(pins)
        self._store = stores[lowest] = stores.get(lowest) or NeedleStore(lowest)
        if self._state[MODE] == FOLLOWING:
            self._store.trust()
        elif any(stepper.last_driver(pin) not in (None, 0, signature) for pin in pins):
            self._store.doubt()
        super()._take_over(pins, signature)

    def _resume(self, place: "int | None") -> None:
        if place is None:
            self._assume(self._park, self._sign * self._park)
        else:
            self._assume(self._sign * (place >> _PHASE_BITS), place & _PHASE_MASK)

    def write(self, offset: int) -> int:
        self._read_target()
        self._set_off()
        return 4 - offset

    def shift(self, steps: int) -> None:
        """Move the needle's zero, and the needle with it. No steps means that it is right now."""
        self._state[AT] = self._wrapped(self._state[AT] - steps)
        if not steps:
            self._store.trust()
        self._set_off()

    def refresh(self) -> None:
        if not self._state[IS_AWAKE]:
            self._arrive()
        if self.warnings != self._store.warnings:
            self.warnings = self._store.warnings
            self.health_unsent = True

    def stop(self) -> None:
        """A step that has been counted must also be made, before the coils go off."""
        sleep_us(max(0, _FOLLOW_US - (ticks_us() - self._state[STEPPED_AT] & TICKS)))
        super().stop()

    def _set_off(self) -> None:
        self._wake()
        if self._state[AT] != self._state[TARGET] and not self._store.is_moving:
            self._store.leave()

    def _arrive(self) -> None:
        if self._state[AT] != self._park or not self._store.is_moving:
            return
        now = ticks_ms()
        if now - self._saved_at & TICKS >= _SAVE_EVERY_MS or not self.board.outbox.is_open:
            self._saved_at = now
            self._remember()

    def _remember(self) -> None:
        at = (self._state[AT] + HALF_WAY & POSITIONS) - HALF_WAY
        self._store.save(self._sign * at << _PHASE_BITS | self._state[PHASE] & _PHASE_MASK)
