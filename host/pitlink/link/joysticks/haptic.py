"""Every call to SDL's haptic functions. docs/dev/force-feedback.md says what each system does."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sdl2

from pitlink.link.joysticks import board_on
from pitlink.link.joysticks.sdl import last_error
from pitlink.parts.force import Effect

LENGTH = 0.15
"""The seconds for which the joystick plays an effect, before it stops it by itself."""

_FULL, _FULL_SATURATION = 0x7FFF, 0xFFFF
_TYPES: dict[Effect, int] = {
    "spring": sdl2.SDL_HAPTIC_SPRING,
    "push": sdl2.SDL_HAPTIC_CONSTANT,
    "vibration": sdl2.SDL_HAPTIC_SINE,
}


class HapticError(Exception):
    """It holds SDL's words for what went wrong."""


class Setting(NamedTuple):
    """What one effect does on one axis. Strength and centre are from -1 to 1."""

    axis: int
    strength: float = 0.0
    centre: float = 0.0
    period_ms: int = 0


def _error() -> HapticError:
    return HapticError(last_error().removeprefix("Haptic: "))


def _checked(result: int) -> int:
    if result < 0:
        raise _error()
    return result


def _describe(kind: Effect, settings: Sequence[Setting]) -> Any:
    """A spring has a setting for each axis that it acts on. The others have just one."""
    effect = sdl2.SDL_HapticEffect()
    first = settings[0]
    if kind == "spring":
        part, along = effect.condition, 0
        for axis, strength, centre, _ in settings:
            part.right_coeff[axis] = part.left_coeff[axis] = round(strength * _FULL)
            at_far_stop = round(min(1, strength * (1 + abs(centre))) * _FULL_SATURATION)
            part.right_sat[axis] = part.left_sat[axis] = at_far_stop
            part.center[axis] = round(centre * _FULL)
    elif kind == "push":
        part, along = effect.constant, first.axis
        # SDL's direction is where a force comes from, so a positive level pushes the other way.
        part.level = -round(first.strength * _FULL)
    else:
        part, along = effect.periodic, first.axis
        part.magnitude, part.period = round(first.strength * _FULL), first.period_ms
    part.type, part.length = _TYPES[kind], round(LENGTH * 1000)
    part.direction.type = sdl2.SDL_HAPTIC_CARTESIAN
    part.direction.dir[along] = 1
    return effect


def is_virtual(joystick: Any) -> bool:
    """Whether it is pitlink's own stand-in for a joystick, of which nobody expects a force."""
    return board_on((sdl2.SDL_JoystickName(joystick) or b"").decode(errors="replace")) is not None


def has_motors(joystick: Any) -> bool:
    return bool(sdl2.SDL_JoystickIsHaptic(joystick) == 1)


class Haptic:
    """The motors of an open joystick. Whatever fails raises HapticError."""

    def __init__(self, joystick: Any) -> None:
        # Starting the subsystem afresh also makes SDL find a joystick that was plugged in late.
        _checked(sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_HAPTIC))
        self._handle = sdl2.SDL_HapticOpenFromJoystick(joystick)
        if not self._handle:
            error = _error()
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_HAPTIC)
            raise error
        self._features: int = sdl2.SDL_HapticQuery(self._handle)
        self.axis_count: int = sdl2.SDL_HapticNumAxes(self._handle)

    def can_play(self, kind: Effect) -> bool:
        return bool(self._features & _TYPES[kind])

    def release_own_spring(self) -> None:
        """Switch off the centring that the joystick does by itself, if it lets us."""
        if self._features & sdl2.SDL_HAPTIC_AUTOCENTER:
            _checked(sdl2.SDL_HapticSetAutocenter(self._handle, 0))

    def create(self, kind: Effect, settings: Sequence[Setting]) -> int:
        """Returns the effect's number. It does not play yet."""
        return _checked(sdl2.SDL_HapticNewEffect(self._handle, _describe(kind, settings)))

    def update(self, number: int, kind: Effect, settings: Sequence[Setting]) -> None:
        """Some drivers also start a playing effect's time again, and others do not."""
        _checked(sdl2.SDL_HapticUpdateEffect(self._handle, number, _describe(kind, settings)))

    def run(self, number: int) -> None:
        """Play it for `LENGTH` from now, whether or not it is playing."""
        _checked(sdl2.SDL_HapticRunEffect(self._handle, number, 1))

    def close(self) -> None:
        """SDL removes the effects from the joystick, which stops them."""
        sdl2.SDL_HapticClose(self._handle)
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_HAPTIC)
