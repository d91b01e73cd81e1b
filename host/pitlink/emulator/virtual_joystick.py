"""A stand-in for a joystick. It is one of SDL's own virtual devices, so pitlink reads it through
SDL as it does a real one, but only within this process."""

import itertools
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pitlink.emulator.panel import BoardSource
from pitlink.emulator.virtual.models.selector import closed_bits
from pitlink.emulator.virtual_board import VirtualBoard
from pitlink.link.joysticks import SdlError, poller, virtual_port
from pitlink.parts.base import Input
from pitlink.parts.knob import Knob
from pitlink.parts.lever import Lever
from pitlink.parts.pins import AXES, BUTTONS, HATS, PinRef
from pitlink.parts.selector import Selector
from pitlink.parts.switch import OneContact

_TOP = 4095
_LEAST = {BUTTONS: 32, AXES: 8, HATS: 4}
_numbers = itertools.count(1)


def _lever_stops(lever: Lever) -> tuple[float, float, float]:
    high = lever.raw_max or _TOP
    return lever.raw_min, lever.raw_centre or (lever.raw_min + high) / 2, high


def _readings(control: Input, position: float) -> dict[PinRef, float]:
    """What its pins read in a position, from 0 to 4095. A closed contact reads the most."""
    match control:
        case Lever():
            travel = 1 - position if control.invert else position
            low, middle, high = _lever_stops(control)
            return {
                control.pin: middle + abs(2 * travel - 1) * ((low, high)[travel > 0.5] - middle)
            }
        case OneContact():
            return {control.pin: _TOP * (bool(position) != control.invert)}
        case Selector(pin=PinRef() as pin):
            even = _TOP * position / (control.position_count - 1)
            return {pin: control.levels[int(position)] if control.levels else even}
        case Selector():
            bits = closed_bits(dict(control), int(position))
            return {pin: _TOP * (bits >> bit & 1) for bit, pin in enumerate(control.pins)}
    return {}


class VirtualJoystick(VirtualBoard):
    """`VirtualBoard` gives one of these for a joystick's file. It has no motors."""

    def __init__(self, board: BoardSource, *, strict: bool = True) -> None:
        self._closed, self._strict, self._reported = False, strict, 0
        self.port = virtual_port(next(_numbers), self.board.name)
        try:
            self._poller = poller()
        except SdlError as error:
            raise ValueError(str(error)) from error
        self._hand = ThreadPoolExecutor(1, thread_name_prefix="virtual joystick")
        self._inputs = {n: it for n, it in self.board.controls.items() if isinstance(it, Input)}
        self._positions: dict[str, Any] = {}
        used = {use.pin.number for it in self._inputs.values() for use in it.pin_uses()}
        self._sizes = {
            kind: max([least, *(it - kind.start + 1 for it in used if it in kind)])
            for kind, least in _LEAST.items()
        }
        self._values = dict.fromkeys(AXES[: self._sizes[AXES]], 0.0)
        self._handle: Any = None
        for name, control in self._inputs.items():
            resting = next(it for it in itertools.count() if it not in control.sprung)
            self._move(name, False if isinstance(control, OneContact) else resting)
        self.plug()

    def plug(self) -> None:
        self._poller.call(self._attach).result()

    def unplug(self) -> None:
        self._poller.call(self._detach).result()

    def power_cycle(self) -> None:
        self.unplug()
        self.plug()

    def violations(self) -> list[str]:
        return []

    def _attach(self) -> None:
        import sdl2

        if not self._handle:
            description = sdl2.SDL_VirtualJoystickDesc(
                version=sdl2.SDL_VIRTUAL_JOYSTICK_DESC_VERSION,
                name=self.port.encode(),
                nbuttons=self._sizes[BUTTONS],
                naxes=self._sizes[AXES],
                nhats=-(-self._sizes[HATS] // 4),
            )
            self._handle = sdl2.SDL_JoystickOpen(sdl2.SDL_JoystickAttachVirtualEx(description))
            self._report_values(self._values)
            self._poller.survey()

    def _detach(self) -> None:
        import sdl2

        from pitlink.link.joysticks.sdl import index_of

        if handle := self._handle:
            self._handle = None
            sdl2.SDL_JoystickDetachVirtual(index_of(sdl2.SDL_JoystickInstanceID(handle)))
            sdl2.SDL_JoystickClose(handle)
            self._poller.survey()

    def _report_values(self, values: dict[int, float]) -> None:
        import sdl2

        self._values |= values
        for pin, value in values.items() if self._handle else ():
            if pin in AXES:
                axis = round(value) * 16 - 0x8000
                sdl2.SDL_JoystickSetVirtualAxis(self._handle, pin - AXES.start, axis)
            elif pin in BUTTONS:
                sdl2.SDL_JoystickSetVirtualButton(self._handle, pin - BUTTONS.start, bool(value))
            else:
                hat = (pin - HATS.start) // 4
                sides = enumerate(HATS[4 * hat :][:4])
                bits = sum(bool(self._values.get(it)) << bit for bit, it in sides)
                sdl2.SDL_JoystickSetVirtualHat(self._handle, hat, bits)

    def _put(self, readings: dict[PinRef, float]) -> None:
        values = {pin.number: value for pin, value in readings.items()}
        self._poller.call(self._report_values, values).result()

    def _move(self, name: str, position: float, bounce_us: int = 0) -> None:
        control = self._inputs[name]
        self._put(_readings(control, position))
        self._positions[name] = float(position) if isinstance(control, Lever) else position

    def _slide_to(self, name: str, reading: float) -> None:
        lever = self._inputs[name]
        assert isinstance(lever, Lever)
        low, middle, high = _lever_stops(lever)
        travel = 0.5 + (reading - middle) / abs((low, high)[reading > middle] - middle) / 2
        self._move(name, 1 - travel if lever.invert else travel)

    def _press(self, name: str, hold_us: int, bounce_us: int) -> None:
        self._move(name, True)
        time.sleep(hold_us / 1e6)
        self._move(name, False)

    def _turn(self, name: str, detents: int, period_us: int, bounce_us: int) -> None:
        knob = self._inputs[name]
        assert isinstance(knob, Knob)
        for _ in range(abs(detents)):
            for value in (_TOP, 0):
                self._put({knob.pins[(detents < 0) != knob.invert]: value})
                time.sleep(period_us / 2e6)
            self._positions[name] += 1 if detents > 0 else -1

    def _request(self, verb: str, args: list[Any], wait: bool) -> Any:
        moves: dict[str, Callable[..., None]] = {
            "move": self._move,
            "slide_to": self._slide_to,
            "press": self._press,
            "turn": self._turn,
        }
        if verb in moves:
            done = self._hand.submit(moves[verb], *args)
            return done.result() if wait else None
        if verb == "snapshot":
            return dict(self._positions)
        if verb == "read" and args[0] in self._positions:
            return self._positions[args[0]]
        raise ValueError("a virtual joystick has only its inputs, and no wires, motors or clock")

    def _pin(self, written: int | str) -> str:
        return str(written)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._hand.shutdown(cancel_futures=True)
            self.unplug()
