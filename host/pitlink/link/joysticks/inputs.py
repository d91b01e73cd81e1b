"""Tells a joystick's moves from its first reports and its noise, as the firmware does for pins.
It does no I/O, and is told the time."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pitlink.link.protocol.events import Detents, Event, PinsRead, PinValue, RawValue
from pitlink.parts.layout import Device
from pitlink.parts.pins import AXES

CENTRE = 2048
_NEAR_CENTRE = 16  # An axis of eight bits has no reading at its exact middle.
_WAKE = 40  # of 4095: past the flicker of an axis of eight bits, which is two steps of 16
_AWAKE_FOR = 0.3
_REPORT_PERIOD = 0.008  # Some devices report a thousand times a second, which no sim can use.
_CLOSES_AT, _OPENS_AT = 3072, 2560
_HICCUP = 0.05


def is_blank(pin: int, value: int) -> bool:
    """Whether an input may read so only because the device has not reported yet. Until then an
    axis stands at its middle on Windows, and on Linux at a raw 0: its middle or its end."""
    return value == 0 or (pin in AXES and abs(value - CENTRE) <= _NEAR_CENTRE)


@dataclass(slots=True)
class _Axis:
    anchor: int = 0
    awake_until: float = -math.inf
    sent_at: float = -math.inf


class Inputs:
    """One is made for each configuration."""

    def __init__(self, devices: Iterable[Device], send: Callable[[Event], None]) -> None:
        self.values: dict[int, int] = {}
        """As they were last reported. A pin is left out until its value is known."""
        self.sends_raw = False
        self.sprung: set[int] = set()
        """The axes that only a hand holds off their middle."""
        self._send = send
        self._contacts: set[int] = set()
        self._axes: dict[int, _Axis] = {}
        self._pulses: dict[int, tuple[int, int]] = {}
        """For each pin of a knob, the pin that its detents are reported under, and their sign."""
        self._held_back: dict[int, int] = {}
        for device in devices:
            match device.driver, device.params:
                case "contacts", pins:
                    self._contacts.update(pins)
                case "lever", (pin, _):
                    self._axes[pin] = _Axis()
                case "sprung", pins:
                    self.sprung.update(pins)
                case "knob", (first, second, _, invert):
                    sign = -1 if invert else 1
                    self._pulses |= {first: (first, sign), second: (first, -sign)}
        self.pins = {*self._contacts, *self._axes, *self._pulses}

    def is_analog(self, pin: int) -> bool:
        return pin in self._axes

    def place(self, readings: Mapping[int, int]) -> dict[int, int]:
        """Take readings that are no moves, and return those values that are new."""
        values = {pin: self._value(pin, raw) for pin, raw in readings.items() if pin in self.pins}
        new = {pin: value for pin, value in values.items() if self.values.get(pin) != value}
        self.values |= new
        for pin in values:
            self._held_back.pop(pin, None)
        return new

    def find(self, readings: Mapping[int, int]) -> None:
        if new := self.place(readings):
            self._send(PinsRead(new))

    def change(self, changes: Sequence[tuple[int, int]], since: float, now: float) -> bool:
        """Take what happened between two polls. Returns whether any of it was a move."""
        timed: Iterable[tuple[float, int, int]] = ((now, pin, raw) for pin, raw in changes)
        if now - since > _HICCUP:
            timed = sorted(self._timed(changes, since, now), key=lambda it: it[0])
        moved = [self._change(pin, raw, at) for at, pin, raw in timed if pin in self.pins]
        return any(moved)

    def flush(self, now: float) -> None:
        for pin in [*self._held_back]:
            self._slide(pin, self._held_back.pop(pin), now)

    def _timed(
        self, changes: Sequence[tuple[int, int]], since: float, now: float
    ) -> Iterator[tuple[float, int, int]]:
        """A joystick has no clock. After a hiccup of the PC, each change is put where it makes a
        press shortest and a turn slowest, so that no tap seems long and no knob seems fast."""
        pulses, seen, count = sum(pin in self._pulses for pin, _ in changes), set(), 0
        for pin, raw in changes:
            if pin in self._pulses:
                count += 1
                yield since + (now - since) * count / pulses, pin, raw
            else:
                is_release = pin in self._contacts and pin not in seen and not self._value(pin, raw)
                yield since if is_release else now, pin, raw
            seen.add(pin)

    def _value(self, pin: int, raw: int) -> int:
        if pin not in AXES or pin in self._axes:
            return raw
        return int(raw >= (_OPENS_AT if self.values.get(pin) else _CLOSES_AT))

    def _change(self, pin: int, raw: int, at: float) -> bool:
        if self.sends_raw and pin in self._axes:
            self._send(RawValue(pin, raw))
        if pin not in self.values:
            self.find({pin: raw})
            return True
        if pin in self._axes:
            return self._slide(pin, raw, at)
        if (value := self._value(pin, raw)) == self.values[pin]:
            return False
        self.values[pin] = value
        if pin not in self._pulses:
            self._send(PinValue(pin, value, at))
        elif value:
            self._send(Detents(*self._pulses[pin], at))
        return True

    def _slide(self, pin: int, raw: int, at: float) -> bool:
        """An axis is followed finely while it moves, and is silent at rest. Otherwise its flicker
        would keep taking the control back from the mouse or the autopilot."""
        axis = self._axes[pin]
        if abs(raw - (axis.anchor if at < axis.awake_until else self.values[pin])) > _WAKE:
            axis.anchor, axis.awake_until = raw, at + _AWAKE_FOR
        self._held_back.pop(pin, None)
        if at >= axis.awake_until or raw == self.values[pin]:
            return False
        # Thinning out a rocker's reports would lose whole taps.
        if at < axis.sent_at + _REPORT_PERIOD and pin not in self.sprung:
            self._held_back[pin] = raw
        else:
            self.values[pin], axis.sent_at = raw, at
            self._send(PinValue(pin, raw, at))
        return True
