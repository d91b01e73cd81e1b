"""Decodes the board's records into events."""

import struct
from collections.abc import Sequence
from dataclasses import replace

from pitlink.contract.notices import printable
from pitlink.link.protocol import events
from pitlink.link.protocol.clock import BoardClock
from pitlink.link.protocol.events import Event
from pitlink.parts.adc import FULL_SCALE
from pitlink.platforms.esp32 import mcu_of, psram_pins
from pitwire import records
from pitwire.frames import word_at

_BODY_BYTES = {records.ANALOG: 2, records.RAW: 2, records.STATS: 8}
_TEXTS = (records.IDENTITY, records.ERROR)
_BANK_PINS = 16
_MOST_HELD = 4096


def _text(body: bytes) -> str:
    return printable(body.decode(errors="replace"), keep_lines=True)


def _hello(text: str) -> events.Hello:
    fields = text.rsplit("\n", 5)
    if len(fields) != 6:
        raise ValueError("a malformed identity")
    name, machine, unique_id, firmware, micropython, refused = fields
    psram = psram_pins(machine, map(int, refused.split()))
    version = firmware.removesuffix(" bytecode")
    return events.Hello(
        name, mcu_of(machine), unique_id, version, micropython, psram, version != firmware
    )


def _join_readings(found: list[Event]) -> list[Event]:
    """A chip that comes back gives a record for each pin, which are reported together."""
    joined: list[Event] = []
    for event in found:
        match joined[-1:], event:
            case [events.PinsRead(old)], events.PinsRead(new) if old.keys().isdisjoint(new):
                joined[-1] = events.PinsRead({**old, **new})
            case _:
                joined.append(event)
    return joined


class InputDecoder:
    """Each lasts for one connection. A record that no firmware sends raises `ValueError`."""

    def __init__(self, clock: BoardClock) -> None:
        self._clock = clock
        self._now = 0.0
        self._held: list[events.PinValue | events.Detents] | None = None
        """After an overflow, changes come out of order. They wait here until the board has caught
        up, since a release that was put after a later change would look like a longer press."""
        self._stream = bytearray()
        self._labels: Sequence[str] = ()
        self._tag = 0
        self._has_identity = False
        self._has_begun = self._is_live = False
        self._values: dict[int, int] = {}
        self._missing: set[int] = set()
        self._unconfirmed: set[int] = set()
        self._needles: set[int] = set()
        self.awaits_repair = False

    def expect(self, labels: Sequence[str]) -> int:
        """Ignore inputs until the board echoes the tag that this returns."""
        self._labels = labels
        self._tag = self._tag % 255 + 1
        self._has_begun = self._is_live = False
        self._values = {}
        self._held = None
        self._missing, self._unconfirmed, self._needles = set(), set(), set()
        self.awaits_repair = False
        return self._tag

    def expect_repair(self) -> None:
        """RESYNC is on its way. A chip that is not reported missing again is not missing."""
        self.awaits_repair = True
        self._unconfirmed = set(self._missing) if self._is_live else set()

    def feed(self, payload: bytearray, now: float) -> list[Event]:
        self._now = now
        if len(payload) % 2:
            raise ValueError("half a word")
        stream = self._stream
        stream += payload
        found: list[Event] = []
        while stream:
            word = word_at(stream, 0)
            code, argument = word & ~records.ARGUMENT, word & records.ARGUMENT
            length = argument if code in _TEXTS else _BODY_BYTES.get(code, 0)
            if len(stream) < 2 + length:
                break
            if code == records.READY:
                found += self._ready()
            elif code == records.NOW:
                found += self._answer(argument)
            elif code == records.UNREADABLE:
                found += self._forget(range(argument, argument + _BANK_PINS))
            elif word & ~records.TIME_MASK == records.TIME:
                self._clock.take_time(word & records.TIME_MASK, now)
            elif event := self._record(code, argument, bytes(stream[2 : 2 + length])):
                found += self._pass_on(event)
            del stream[: 2 + length + length % 2]
        return _join_readings(found)

    def _pass_on(self, event: Event) -> list[Event]:
        if isinstance(event, events.Overflow) and self._is_live:
            self._held = self._held or []
            self._clock.want(self._now)
        if isinstance(event, events.PinsRead):  # It must not overtake a change of the same pin.
            overtakes = any(change.pin in event.values for change in self._held or ())
            return [*self._release(), event] if overtakes else [event]
        if self._held is None or not isinstance(event, events.PinValue | events.Detents):
            return [self._in_order(event)]
        if len(self._held) >= _MOST_HELD:
            raise ValueError("more changes than its line can carry")
        self._held.append(event)
        return []

    def _release(self) -> list[Event]:
        if not self._held:
            return []
        held, self._held = self._held, []
        return [self._in_order(event) for event in sorted(held, key=lambda event: event.at)]

    def _answer(self, tag: int) -> list[Event]:
        found, self._held = self._release(), None
        if self._clock.take_answer(tag, self._now):
            found.append(self._time_read())
        return found

    def _time_read(self) -> Event:
        return self._in_order(events.TimeRead(self._clock.time(self._now)))

    def _in_order(self, event: Event) -> Event:
        if isinstance(event, events.PinValue | events.Detents | events.TimeRead):
            at = self._clock.in_order(event.at)
            return event if at == event.at else replace(event, at=at)
        return event

    def _record(self, code: int, argument: int, body: bytes) -> Event | None:
        match code:
            case records.OPEN | records.CLOSED:
                return self._value(argument, int(code == records.CLOSED), was_seen=True)
            case records.FOUND_OPEN | records.FOUND_CLOSED:
                return self._value(argument, int(code == records.FOUND_CLOSED), was_seen=False)
            case records.ANALOG:
                word = int.from_bytes(body)
                value = word & ~records.FOUND_VALUE
                return self._value(argument, value, was_seen=value == word)
            case _ if code & records.DETENTS:
                count = ((code >> 10 & 31) ^ 16) - 16
                if not self._is_live:
                    return None
                return events.Detents(argument, count, self._clock.time_of_change(self._now))
            case records.RAW:
                return events.RawValue(argument, int.from_bytes(body))
            case records.BACK if argument > records.DEVICE_MASK or argument in self._needles:
                return self._needle(argument & records.DEVICE_MASK, argument & ~records.DEVICE_MASK)
            case records.MISSING | records.BACK:
                return self._chip_event(argument, code == records.MISSING)
            case records.BEGIN:
                if self._has_begun:
                    raise ValueError("a snapshot that was not asked for")
                self._has_begun = argument == self._tag
                return None
            case records.OVERFLOW:
                return events.Overflow()
            case records.STATS:
                return events.Stats(*struct.unpack(">HHI", body))
            case records.IDENTITY:
                if self._has_identity:
                    raise ValueError("a second identity")
                self._has_identity = True
                return _hello(_text(body))
            case records.ERROR:
                return events.FirmwareError(_text(body).strip())
        raise ValueError(f"the unknown record {code:#06x}")

    def _ready(self) -> list[Event]:
        if not self._has_begun:
            return []
        self.awaits_repair = False
        if self._is_live:
            back = [self._chip_event(chip, False) for chip in sorted(self._unconfirmed)]
            return list(filter(None, back))
        self._is_live = True
        return [events.Snapshot(dict(self._values))]

    def _value(self, pin: int, value: int, *, was_seen: bool) -> Event | None:
        if value > FULL_SCALE:
            raise ValueError("a reading that is out of range")
        if not self._has_begun or self._values.get(pin) == value:
            return None
        self._values[pin] = value
        if not self._is_live:
            return None
        if was_seen:
            return events.PinValue(pin, value, self._clock.time_of_change(self._now))
        return events.PinsRead({pin: value})

    def _forget(self, pins: range) -> list[Event]:
        known = [pin for pin in pins if self._values.pop(pin, None) is not None]
        if not (known and self._is_live):
            return []
        found = [self._time_read()] if self._held is None else []
        return found + self._pass_on(events.PinsRead(dict.fromkeys(known)))

    def _needle(self, device: int, warnings: int) -> Event | None:
        if not self._has_begun:
            return None
        self._needles.add(device)
        flags = (records.NEEDLE_DOUBTFUL, records.NEEDLE_UNSAVED)
        return events.NeedleState(self._label(device), *(bool(warnings & it) for it in flags))

    def _label(self, device: int) -> str:
        if device >= len(self._labels):
            raise ValueError("news of a device that it does not have")
        return self._labels[device]

    def _chip_event(self, device: int, is_missing: bool) -> Event | None:
        self._unconfirmed.discard(device)
        if not self._has_begun or is_missing == (device in self._missing):
            return None
        self._missing ^= {device}
        return (events.ChipMissing if is_missing else events.ChipBack)(self._label(device))
