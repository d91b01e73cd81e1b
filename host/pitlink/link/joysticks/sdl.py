"""The one thread that calls SDL: it lists the joysticks, and polls those that are open.

Windows and macOS tie a device to the thread that found it, and a search for devices can take long
enough to be felt, so none of this runs on the event loop."""

import itertools
import logging
import threading
import time
import zlib
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

import sdl2

from pitlink.contract.notices import printable
from pitlink.link.joysticks import SdlError
from pitlink.parts.pins import AXES, BUTTONS, HAT_SIDES, HATS

log = logging.getLogger(__name__)

T = TypeVar("T")
Change = tuple[int, int]
"""A pin's number, and 0 or 1 for a button or a side of a hat, or 0 to 4095 for an axis."""

_HINTS = {
    sdl2.SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS: b"1",
    sdl2.SDL_HINT_NO_SIGNAL_HANDLERS: b"1",
    # With no window, only SDL's own thread hears from Windows that a device has come or gone.
    sdl2.SDL_HINT_JOYSTICK_THREAD: b"1",
    # These drivers are for gamepads, and take hold of every one that they find, named or not.
    sdl2.SDL_HINT_JOYSTICK_HIDAPI: b"0",
    sdl2.SDL_HINT_JOYSTICK_RAWINPUT: b"0",
    # This one works only while the main thread runs a macOS event loop.
    b"SDL_JOYSTICK_MFI": b"0",
}
# SDL 2 cannot wait for a joystick. It has to be polled, and each poll costs the same.
_BUSY_PERIOD = 0.001
_IDLE_PERIOD = 0.003
_BUSY_FOR = 2.0
_SURVEY_PERIOD = 0.25
_EVENTS_AT_ONCE = 128
_SYSFS = Path("/sys/class/input")


def last_error() -> str:
    return printable(sdl2.SDL_GetError().decode(errors="replace"))


@dataclass(frozen=True, slots=True)
class Listed:
    """A joystick that is plugged in. Nothing here needs it to be opened."""

    instance: int
    """SDL's number for it, which is new each time that it is plugged in."""
    name: str
    device_id: str


def _socket_of(path: bytes | None) -> str | None:
    """Windows' path to a device stays the same while it is in the same USB socket. Linux numbers
    its files as the devices come, but says where each is. macOS gives no path."""
    place = path and path.decode(errors="replace").lower()
    if place and place.startswith("/dev/input/"):
        phys = _SYSFS / Path(place).name / "device" / "phys"
        try:
            place = phys.read_text().strip()
        except OSError:
            return None
    return f"{zlib.crc32(place.encode()):08x}" if place else None


def _scaled(axis: int) -> int:
    return axis + 0x8000 >> 4


def _sides(hat: int, bits: int) -> Iterator[Change]:
    """SDL's four bits for a hat are in the order of `HAT_SIDES`."""
    first = HATS.start + hat * len(HAT_SIDES)
    return ((first + side, bits >> side & 1) for side in range(len(HAT_SIDES)))


def index_of(instance: int) -> int:
    """It changes when another device goes, so it must be used at once. It is -1 for none."""
    instances = map(sdl2.SDL_JoystickGetDeviceInstanceID, range(sdl2.SDL_NumJoysticks()))
    return next((index for index, it in enumerate(instances) if it == instance), -1)


class Joystick:
    """An open device."""

    def __init__(self, instance: int) -> None:
        self.handle = sdl2.SDL_JoystickOpen(index_of(instance))
        if not self.handle:
            raise SdlError(last_error())
        self._buttons = BUTTONS[: sdl2.SDL_JoystickNumButtons(self.handle)]
        self._axes = AXES[: sdl2.SDL_JoystickNumAxes(self.handle)]
        self._hats = min(sdl2.SDL_JoystickNumHats(self.handle), len(HATS) // len(HAT_SIDES))

    @property
    def is_attached(self) -> bool:
        return bool(sdl2.SDL_JoystickGetAttached(self.handle))

    def read_axes(self) -> dict[int, int]:
        get = sdl2.SDL_JoystickGetAxis
        return {pin: _scaled(get(self.handle, index)) for index, pin in enumerate(self._axes)}

    def read(self) -> dict[int, int]:
        get = sdl2.SDL_JoystickGetButton
        values = {pin: get(self.handle, index) for index, pin in enumerate(self._buttons)}
        for hat in range(self._hats):
            values.update(_sides(hat, sdl2.SDL_JoystickGetHat(self.handle, hat)))
        return values | self.read_axes()

    def close(self) -> None:
        sdl2.SDL_JoystickClose(self.handle)


class Polled(Protocol):
    instance: int

    def scan(self, changes: Sequence[Change], now: float) -> bool:
        """Take what one poll found. Returns whether a control moved."""

    def end(self, reason: str) -> None: ...


class Poller:
    """SDL has one queue of events for a whole process, so all hubs share this. Only `call` may be
    used from another thread."""

    _shared: ClassVar["Poller | None"] = None
    _starting = threading.Lock()

    @classmethod
    def shared(cls) -> "Poller":
        with cls._starting:
            cls._shared = cls._shared or cls()
        cls._shared.call(cls._shared._start).result()
        return cls._shared

    def __init__(self) -> None:
        self.polled: list[Polled] = []
        self.watchers: list[Callable[[Sequence[Listed]], None]] = []
        """Each is given the new list whenever a joystick comes or goes."""
        self._listed: list[Listed] = []
        self._calls: deque[tuple[Future[Any], Callable[..., Any], tuple[Any, ...]]] = deque()
        self._has_call = threading.Event()
        self._events = (sdl2.SDL_Event * _EVENTS_AT_ONCE)()
        self._is_started = False
        threading.Thread(target=self._run, name="joysticks", daemon=True).start()

    def call(self, function: Callable[..., T], *args: Any) -> Future[T]:
        """Run it on SDL's thread. A poll comes between a call that has ended and any later one."""
        future: Future[T] = Future()
        self._calls.append((future, function, args))
        self._has_call.set()
        return future

    def survey(self) -> Sequence[Listed]:
        """The joysticks that are plugged in, in the order in which they came."""
        instances = [*map(sdl2.SDL_JoystickGetDeviceInstanceID, range(sdl2.SDL_NumJoysticks()))]
        if {*instances} != {it.instance for it in self._listed}:
            self._listed = [it for it in self._listed if it.instance in instances]
            for instance in sorted({*instances} - {it.instance for it in self._listed}):
                self._listed.append(self._describe(instance))
            for watcher in self.watchers:
                watcher([*self._listed])
        return [*self._listed]

    def _describe(self, instance: int) -> Listed:
        index = index_of(instance)
        written = (sdl2.SDL_JoystickNameForIndex(index) or b"").decode(errors="replace")
        name = printable(" ".join(written.split())) or "Unnamed"
        taken = {it.device_id for it in self._listed if it.name == name}
        # Without a socket of its own, it gets the lowest free number, and keeps it while it stays.
        ids = itertools.chain(
            [_socket_of(sdl2.SDL_JoystickPathForIndex(index))], map(str, itertools.count(1))
        )
        return Listed(instance, name, next(it for it in ids if it and it not in taken))

    def _start(self) -> None:
        if not self._is_started:
            for name, value in _HINTS.items():
                sdl2.SDL_SetHint(name, value)
            if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_JOYSTICK) < 0:
                raise SdlError(f"SDL cannot use joysticks: {last_error()}")
            self._is_started = True

    def _run(self) -> None:
        busy_until = survey_at = 0.0
        while True:
            if self._calls:
                self._make_calls()
            changes = self._poll()
            now = time.monotonic()
            for each in [*self.polled]:
                try:
                    if each.scan(changes.get(each.instance, ()), now):
                        busy_until = now + _BUSY_FOR
                except Exception as error:
                    log.exception("Reading a joystick failed")
                    each.end(f"reading it failed: {error}")
            if now >= survey_at:
                survey_at = now + _SURVEY_PERIOD
                self.survey()
            if self.polled:
                # On Windows only `sleep` is finer than 16 ms.
                time.sleep(_BUSY_PERIOD if now < busy_until else _IDLE_PERIOD)
            elif not self._calls:
                self._has_call.wait(_SURVEY_PERIOD if self.watchers else None)
                self._has_call.clear()

    def _make_calls(self) -> None:
        for future, function, args in [self._calls.popleft() for _ in range(len(self._calls))]:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function(*args))
                except Exception as error:
                    future.set_exception(error)

    def _poll(self) -> Mapping[int, Sequence[Change]]:
        sdl2.SDL_JoystickUpdate()
        changes: dict[int, list[Change]] = defaultdict(list)
        events, kinds = self._events, (sdl2.SDL_JOYAXISMOTION, sdl2.SDL_JOYBATTERYUPDATED)
        while (count := sdl2.SDL_PeepEvents(events, len(events), sdl2.SDL_GETEVENT, *kinds)) > 0:
            for event in events[:count]:
                if event.type == sdl2.SDL_JOYAXISMOTION and event.jaxis.axis < len(AXES):
                    axis = event.jaxis
                    changes[axis.which].append((AXES[axis.axis], _scaled(axis.value)))
                elif event.type in (sdl2.SDL_JOYBUTTONDOWN, sdl2.SDL_JOYBUTTONUP):
                    button = event.jbutton
                    changes[button.which].append((BUTTONS[button.button], button.state))
                elif event.type == sdl2.SDL_JOYHATMOTION:
                    changes[event.jhat.which] += _sides(event.jhat.hat, event.jhat.value)
        return changes
