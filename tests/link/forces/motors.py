"""A joystick's motors behind SDL's haptic functions, written from SDL_haptic.h and DirectInput's
reference. It shares no logic with pitlink. Forces are shares of the motors' full force."""

import math
from dataclasses import dataclass

import sdl2

EVERYTHING = (
    sdl2.SDL_HAPTIC_SPRING | sdl2.SDL_HAPTIC_CONSTANT | sdl2.SDL_HAPTIC_SINE
) | sdl2.SDL_HAPTIC_AUTOCENTER
X, Y = 0, 1
"""Positive is east and south: to the right, and towards the user."""


@dataclass
class Slot:
    effect: sdl2.SDL_HapticEffect
    began: float = -math.inf
    ends: float = -math.inf


class Motors:
    def __init__(self, features=EVERYTHING, axes=2, room=10, updates_restart=True):
        """Linux's ff-memless restarts a playing effect's time at an update, and others do not."""
        self.features, self.axes, self.room = features, axes, room
        self.updates_restart = updates_restart
        self.now = 1000.0
        self.name, self.slots, self.autocentre, self.calls = b"Stick", [], 100, 0
        self.subsystems, self.is_open, self.is_taken = 0, False, False
        self.call_takes = 0.0

    def install(self, monkeypatch):
        for name in dir(self):
            if name.startswith("SDL_"):
                monkeypatch.setattr(sdl2, name, getattr(self, name))

    def _fail(self, text):
        sdl2.SDL_SetError(b"Haptic: " + text)
        return -1

    def SDL_JoystickName(self, _):
        return self.name

    def SDL_JoystickIsHaptic(self, _):
        return int(self.features != 0)

    def SDL_InitSubSystem(self, flags):
        assert flags == sdl2.SDL_INIT_HAPTIC
        self.subsystems += 1
        return 0

    def SDL_QuitSubSystem(self, flags):
        assert flags == sdl2.SDL_INIT_HAPTIC
        self.subsystems -= 1

    def SDL_HapticOpenFromJoystick(self, _):
        assert self.subsystems
        if self.is_taken:
            self._fail(b"Resetting device")
            return None
        self.is_open = True
        return self

    def SDL_HapticClose(self, _):
        assert self.is_open
        self.is_open, self.slots = False, []

    def SDL_HapticQuery(self, _):
        return self.features

    def SDL_HapticNumAxes(self, _):
        return self.axes

    def SDL_HapticSetAutocenter(self, _, percent):
        assert self.features & sdl2.SDL_HAPTIC_AUTOCENTER
        self.autocentre = percent
        return 0

    def SDL_HapticNewEffect(self, _, effect):
        if not self.features & effect.type:
            return self._fail(b"Effect not supported by haptic device.")
        if len(self.slots) == self.room:
            return self._fail(b"Device has no free space left.")
        self.slots.append(Slot(sdl2.SDL_HapticEffect.from_buffer_copy(effect)))
        return len(self.slots) - 1

    def SDL_HapticUpdateEffect(self, _, number, effect):
        slot = self.slots[number]
        assert effect.type == slot.effect.type
        if self.is_taken:
            return self._fail(b"Unable to update effect")
        slot.effect = sdl2.SDL_HapticEffect.from_buffer_copy(effect)
        if self.updates_restart and self.now < slot.ends:
            self._start(slot, 1)
        return self._take_time()

    def SDL_HapticRunEffect(self, _, number, iterations):
        if self.is_taken:
            return self._fail(b"Running the effect")
        self._start(self.slots[number], iterations)
        return self._take_time()

    def _take_time(self):
        self.calls += 1
        self.now += self.call_takes
        return 0

    def _start(self, slot, iterations):
        # Every kind of effect has the same header. Linux takes a length of 0 as endless.
        seconds = (slot.effect.constant.length or math.inf) / 1000
        slot.began, slot.ends = self.now, self.now + seconds * iterations

    def _playing(self, kind):
        return [it for it in self.slots if it.effect.type == kind and self.now < it.ends]

    def _along(self, part, axis):
        """A direction says where a force comes from."""
        assert part.direction.type == sdl2.SDL_HAPTIC_CARTESIAN
        source = part.direction.dir[: self.axes]
        return -source[axis] / math.hypot(*source) if axis < self.axes else 0

    def spring(self, axis, position):
        """Saturation is ignored, as DirectInput allows."""
        conditions = [it.effect.condition for it in self._playing(sdl2.SDL_HAPTIC_SPRING)]
        force = 0
        for it in conditions:
            offset = position - it.center[axis] / 32767
            force -= offset * (it.right_coeff if offset > 0 else it.left_coeff)[axis] / 32767
        return force

    def stiffness(self, axis):
        return (self.spring(axis, -1) - self.spring(axis, 1)) / 2

    def centre(self, axis):
        return self.spring(axis, 0) / self.stiffness(axis)

    def push(self, axis):
        parts = [it.effect.constant for it in self._playing(sdl2.SDL_HAPTIC_CONSTANT)]
        return sum(it.level / 32767 * self._along(it, axis) for it in parts)

    def vibration(self, axis):
        """Its peak."""
        parts = [it.effect.periodic for it in self._playing(sdl2.SDL_HAPTIC_SINE)]
        return sum(abs(it.magnitude / 32767 * self._along(it, axis)) for it in parts)

    def wave(self, axis):
        """Where the vibration is at this moment."""
        return sum(
            (it := slot.effect.periodic).magnitude
            / 32767
            * self._along(it, axis)
            * math.sin(math.tau * (self.now - slot.began) * 1000 / it.period)
            for slot in self._playing(sdl2.SDL_HAPTIC_SINE)
        )

    def hardest(self, axis):
        """The most that a hand could feel, wherever the stick is."""
        steady = max(abs(self.spring(axis, stop) + self.push(axis)) for stop in (-1, 1))
        return steady + self.vibration(axis)

    @property
    def is_limp(self):
        return not (self.hardest(X) or self.hardest(Y))
