"""Plays a joystick's forces: capped, at a limited rate, and only while the sim's data is fresh.

Nothing here has to stop a force. The joystick plays each effect for `LENGTH`, and is told to
play it again only within `_FRESH_FOR` of new data. So a force ends by itself at most 200 ms after
the last data, whatever has become of the sim or of this process.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pitlink.link.joysticks.haptic import (
    LENGTH,
    Haptic,
    HapticError,
    Setting,
    has_motors,
    is_virtual,
)
from pitlink.parts.force import AXES, ForceDevice
from pitlink.parts.layout import Device

_FRESH_FOR = 0.05
_UPDATE_EVERY = 0.02
_RUN_EVERY = 0.04
_URGENT_AFTER = 0.07
"""An effect that has waited this long since it was run does not wait for a tick of its own."""
_SOFT_START = 2.0
"""Seconds over which forces grow to their full strength, after any break in the data."""
_RATE = 1.0
"""The most that an axis's force changes in a second, as a share of the joystick's full force."""
_CENTRE_RATE = 0.5
_FADE = 0.08
"""Seconds in which a force that has lost its reading falls from its strongest to nothing."""
_RETRY_AFTER = 1.0
_OPEN_AFTER = 0.05
"""On Windows, closing the motors lets go of the joystick until SDL next polls it, and until then
they cannot be opened again. A saved file does the one straight after the other."""
_LEAST_CHANGE = 0.004


def _towards(value: float, target: float, most: float) -> float:
    return min(value + most, max(value - most, target))


def _listed(forces: Iterable["_Force"]) -> str:
    return ", ".join(f"`{it.device.name}`" for it in forces)


@dataclass(slots=True, eq=False)
class _Force:
    device: ForceDevice
    wanted: float | None = None
    wanted_centre: float = 0.0
    strength: float = 0.0
    centre: float = 0.0

    @property
    def reach(self) -> float:
        """A spring pulls hardest at the stop that is further from its centre."""
        return 1 + abs(self.centre)

    @property
    def allowed(self) -> float:
        """What is wanted, as far as its own cap allows."""
        return _towards(0, self.wanted or 0, self.device.strongest / self.reach)


class _Axis:
    """The forces on one axis, which together never exceed the strongest of them."""

    def __init__(self, forces: Sequence[_Force]) -> None:
        self._forces = forces
        self._steady = [it for it in forces if it.device.effect != "vibration"]
        self._cap = max(it.device.strongest for it in forces)

    def advance(self, force: _Force, seconds: float, gain: float) -> None:
        """Move one of its forces towards what is wanted."""
        if force.strength:
            force.centre = _towards(force.centre, force.wanted_centre, _CENTRE_RATE * seconds)
        else:  # A spring that does not pull yet has no centre to be felt.
            force.centre = force.wanted_centre
        total = sum(abs(it.allowed) * it.reach for it in self._forces)
        scale = gain * self._cap / max(total, self._cap)
        target, rate = force.allowed * scale, _RATE
        if force.wanted is None:
            rate = max(_RATE, force.device.strongest / _FADE)
        elif force in self._steady and target != force.strength:
            # A hand feels their sum, so they share the rate, each by how far it has to go.
            # A centre that is on its way takes its share first.
            gliding = (it.strength for it in self._steady if it.centre != it.wanted_centre)
            rate -= _CENTRE_RATE * sum(gliding)
            ways = (abs(it.allowed * scale - it.strength) * it.reach for it in self._steady)
            rate *= abs(target - force.strength) / sum(ways)
        strength = _towards(force.strength, target, rate * seconds)
        # The others may still be on their way down, and the cap holds meanwhile too.
        taken = sum(abs(it.strength) * it.reach for it in self._forces if it is not force)
        force.strength = _towards(0, strength, max(0, self._cap - taken) / force.reach)


class _Effect:
    """One effect in the joystick's memory: a push, a vibration, or the springs of both axes."""

    def __init__(self, haptic: Haptic, forces: Sequence[_Force]) -> None:
        self.forces = forces
        self.due = self.ran_at = self.advanced_at = -math.inf
        self.failures = 0
        self._haptic, self._kind = haptic, forces[0].device.effect
        self._sent = self._settings()
        self._number = haptic.create(self._kind, self._sent)
        self.interval, self._run_every = _UPDATE_EVERY, _RUN_EVERY
        if self._kind == "vibration":
            # Running a wave again starts it from its beginning, so that is done between two cycles.
            period = forces[0].device.period_ms / 1000
            self.interval, self._run_every = period * math.ceil(_RUN_EVERY / period), 0

    def _settings(self) -> list[Setting]:
        return [
            Setting(it.device.axis, it.strength, it.centre, it.device.period_ms)
            for it in self.forces
        ]

    def forget(self) -> None:
        """It has stopped, or may have, and so it starts from nothing."""
        self.ran_at = -math.inf
        for force in self.forces:
            force.strength = 0.0

    def send(self, now: float, fresh_until: float) -> None:
        settings, is_playing = self._settings(), now < self.ran_at + LENGTH
        is_wanted = any(it.strength for it in settings)
        if not (is_wanted or is_playing):
            return
        is_run_due = is_wanted and now >= self.ran_at + self._run_every
        change = max(
            abs(new.strength - old.strength) + abs(new.centre - old.centre)
            for new, old in zip(settings, self._sent, strict=True)
        )
        if change > (_LEAST_CHANGE if is_wanted and not is_run_due else 0) or not is_playing:
            self._haptic.update(self._number, self._kind, settings)
            self._sent = settings
        else:  # A change too small to feel waits for the next run, and is not counted as made.
            for force, sent in zip(self.forces, self._sent, strict=True):
                force.strength, force.centre = sent.strength, sent.centre
        # The clock is read again, since a call to the joystick can take any time.
        if is_run_due and time.monotonic() <= fresh_until:
            self._haptic.run(self._number)
            self.ran_at = now
        self.failures = 0


class Forces:
    """Every method is called on the thread that owns SDL."""

    def __init__(
        self, joystick: Any, devices: Sequence[Device], say: Callable[[str], None]
    ) -> None:
        self._joystick, self._say = joystick, say
        self._forces = [_Force(ForceDevice.of(it)) for it in devices]
        self._haptic: Haptic | None = None
        self._effects: list[_Effect] = []
        self._axes: dict[int, _Axis] = {}
        self._memory: bytes | None = None
        self._renewed_at = self._started_at = -math.inf
        self._open_at: float | None = None

    def show(self, memory: bytes) -> None:
        self._memory = memory

    def renew(self, at: float) -> None:
        """The bridge had fresh data at this time."""
        if at > self._renewed_at + LENGTH + _FRESH_FOR:
            self._started_at = at
        self._renewed_at = max(at, self._renewed_at)

    def tick(self, now: float) -> None:
        if self._open_at is None:
            self._open_at = now + _OPEN_AFTER
        elif now >= self._open_at:
            self._open_at = math.inf
            self._open()
            return
        fresh_until = self._renewed_at + _FRESH_FOR
        if now > fresh_until or not (due := [it for it in self._effects if it.due <= now]):
            return
        if self._memory is not None:
            for force in self._forces:
                force.wanted, force.wanted_centre = force.device.read(self._memory)
            self._memory = None
        for effect in self._effects:
            if now >= effect.ran_at + LENGTH:
                effect.forget()
        # Inputs wait while the joystick is spoken to, so a tick serves one effect if that will do.
        is_served = False
        for effect in sorted(due, key=lambda it: it.due):
            if not any(it.wanted or it.strength for it in effect.forces):
                effect.due = now + _UPDATE_EVERY
            elif not is_served or _URGENT_AFTER <= now - effect.ran_at < LENGTH:
                is_served = True
                self._serve(effect, now, fresh_until)

    def close(self) -> None:
        """Call this before the joystick is closed."""
        self._effects, self._open_at = [], math.inf
        if self._haptic:
            self._haptic.close()
            self._haptic = None

    def _serve(self, effect: _Effect, now: float, fresh_until: float) -> None:
        if time.monotonic() > fresh_until:
            return
        # Time that it spent waiting is not made up for in one large step.
        seconds = min(now - effect.advanced_at, effect.interval + _UPDATE_EVERY)
        gain = min(1.0, max(0.0, now - self._started_at) / _SOFT_START)
        for force in effect.forces:
            self._axes[force.device.axis].advance(force, seconds, gain)
        effect.advanced_at, effect.due = now, now + effect.interval
        try:
            effect.send(now, fresh_until)
        except HapticError as error:
            effect.forget()
            effect.failures += 1
            effect.due = now + _RETRY_AFTER
            # A joystick that is being unplugged fails once, and that needs no message of its own.
            if effect.failures == 2:
                self._say(
                    f"the joystick refuses to play {_listed(effect.forces)} ({error}). Switch off "
                    "force feedback in the sim and in other programs"
                )

    def _open(self) -> None:
        if is_virtual(self._joystick):
            return
        names = _listed(self._forces)
        if not has_motors(self._joystick):
            self._say(f"this joystick has no force feedback, so you will not feel {names}")
            return
        try:
            self._haptic = haptic = Haptic(self._joystick)
        except HapticError as error:
            self._say(
                f"the joystick's motors cannot be opened ({error}), so you will not feel {names}. "
                "Switch off force feedback in the sim, and plug the joystick in again"
            )
            return
        groups: dict[str, list[_Force]] = defaultdict(list)
        lacking: dict[str, list[_Force]] = defaultdict(list)
        for force in self._forces:
            device = force.device
            if not haptic.can_play(device.effect):
                lacking[f"cannot play a {device.effect}"].append(force)
            elif device.axis >= haptic.axis_count:
                lacking[f"has no motor for {AXES[device.axis]}"].append(force)
            else:
                # One spring serves both axes, since a joystick may play only one at a time.
                groups["" if device.effect == "spring" else device.name].append(force)
        for name, forces in groups.items():
            try:
                self._effects.append(_Effect(haptic, forces))
            except HapticError as error:
                lacking[f"refuses an effect ({error})"] += forces
            else:
                if not name:
                    # If it keeps its own spring, ours is still felt on top of that.
                    with suppress(HapticError):
                        haptic.release_own_spring()
        for cause, forces in lacking.items():
            self._say(f"this joystick {cause}, so you will not feel {_listed(forces)}")
        playing = [force for effect in self._effects for force in effect.forces]
        self._axes = {
            axis: _Axis([it for it in playing if it.device.axis == axis])
            for axis in {it.device.axis for it in playing}
        }
        self._started_at = time.monotonic()
