"""A joystick for tests: one of SDL's virtual devices, which only this process can see."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import sdl2

_PATIENCE = 10
_KINDS = {
    "button": (sdl2.SDL_JoystickSetVirtualButton, sdl2.SDL_JoystickGetButton),
    "axis": (sdl2.SDL_JoystickSetVirtualAxis, sdl2.SDL_JoystickGetAxis),
    "hat": (sdl2.SDL_JoystickSetVirtualHat, sdl2.SDL_JoystickGetHat),
}


@contextmanager
def between_polls() -> Iterator[None]:
    """Nobody can poll SDL meanwhile, as if the PC had frozen."""
    sdl2.SDL_LockJoysticks()
    try:
        yield
    finally:
        sdl2.SDL_UnlockJoysticks()


class Stick:
    """Inputs are named as in a board file, except that a hat is `hat.0`, and takes SDL's bits. An
    axis runs from -32768 to 32767. Whatever is not given reads as zero. The stand-in does not keep
    the device open, so `is_open` tells whether the program under test does."""

    def __init__(self, name: str, state: Mapping[str, int] | None = None) -> None:
        sdl2.SDL_SetHint(sdl2.SDL_HINT_NO_SIGNAL_HANDLERS, b"1")
        sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_JOYSTICK)
        self.state = dict(state or {})
        self._description = sdl2.SDL_VirtualJoystickDesc(
            version=1, name=name.encode(), nbuttons=16, naxes=4, nhats=1
        )
        self._instance = -1
        self.plug()

    def _index(self) -> int:
        instances = map(sdl2.SDL_JoystickGetDeviceInstanceID, range(sdl2.SDL_NumJoysticks()))
        return [*instances].index(self._instance)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with between_polls():
            handle = sdl2.SDL_JoystickOpen(self._index())
            try:
                yield handle
            finally:
                sdl2.SDL_JoystickClose(handle)

    @property
    def is_open(self) -> bool:
        return bool(sdl2.SDL_JoystickFromInstanceID(self._instance))

    def plug(self) -> None:
        with between_polls():
            index = sdl2.SDL_JoystickAttachVirtualEx(self._description)
            self._instance = sdl2.SDL_JoystickGetDeviceInstanceID(index)
            self.send(self.state)

    def unplug(self) -> None:
        with between_polls():
            if self._instance >= 0:
                sdl2.SDL_JoystickDetachVirtual(self._index())
            self._instance = -1

    def send(self, report: Mapping[str, int]) -> None:
        """Change these inputs at one instant."""
        self.state |= report
        with self._opened() as handle:
            for name, value in report.items():
                kind, number = name.split(".")
                _KINDS[kind][0](handle, int(number), value)

    def move(self, name: str, *values: int) -> None:
        """Take an input through these values, and wait until SDL has been polled for each."""
        kind, number = name.split(".")
        for value in values:
            self.send({name: value})
            give_up_at = time.monotonic() + _PATIENCE
            while True:
                with self._opened() as handle:
                    if _KINDS[kind][1](handle, int(number)) == value:
                        break
                if time.monotonic() > give_up_at:
                    raise TimeoutError(f"nobody polled {name}")
                time.sleep(0.001)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()
