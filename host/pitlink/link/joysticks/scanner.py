"""Does for one open joystick what the firmware's loop does for a board, on SDL's thread."""

import math
import time
from collections.abc import Callable, Mapping, Sequence

from pitlink.contract.notices import Severity
from pitlink.link.joysticks import SdlError, board_on
from pitlink.link.joysticks.forces import Forces
from pitlink.link.joysticks.inputs import CENTRE, Inputs, is_blank
from pitlink.link.joysticks.sdl import Change, Joystick, Listed, Poller
from pitlink.link.protocol import events
from pitlink.parts.adc import FULL_SCALE
from pitlink.parts.layout import Device
from pitlink.parts.pins import AXES, BUTTONS, HAT_SIDES, HATS, JOYSTICK, JOYSTICK_PINS
from pitwire.link import DEAD_MS

# A device with many inputs spreads its first report over several packets.
_FIRST_REPORT_TAKES = 0.1
_CHECK_PERIOD = 0.25
_AGAIN = "If you pressed, press again"


class Scanner:
    def __init__(
        self, poller: Poller, device: Listed, send: Callable[[int, events.Event], None]
    ) -> None:
        """`send` gets each event with the tag of the configuration that it belongs to."""
        self.instance = device.instance
        self._is_virtual = board_on(device.name) is not None
        """pitlink's own virtual joystick has reported every input from the start."""
        self._poller, self._send_tagged = poller, send
        self._tag = 0
        self._inputs = Inputs((), self._send)
        self._forces: Forces | None = None
        self._raw: dict[int, int] = {}
        self._injected: dict[int, int] = {}
        self._untouched: set[int] = set()
        """The axes that have stood at their middle ever since, as one that never reported does."""
        self._is_read = self._has_reported = self._is_live = self._owes_snapshot = False
        self._read_at = self._time_wanted = math.inf
        self._check_at = self._scanned_at = self._measured_from = self._longest_gap = 0.0
        self._scans = 0

    def _send(self, event: events.Event) -> None:
        self._send_tagged(self._tag, event)

    def _say(self, text: str, severity: Severity = Severity.WARNING) -> None:
        self._send(events.Remark(text, severity))

    def open(self, board: str, device_id: str) -> None:
        try:
            self._joystick = Joystick(self.instance)
        except SdlError as error:
            self._send(events.Lost(str(error)))
            return
        self._raw = self._joystick.read()
        self._scanned_at = self._measured_from = time.monotonic()
        self._read_at = self._scanned_at + _FIRST_REPORT_TAKES
        self._poller.polled.append(self)
        self._send(events.Hello(board, JOYSTICK, device_id, "", "", joystick_pins=(*self._raw,)))

    def end(self, reason: str) -> None:
        if self in self._poller.polled:
            self._poller.polled.remove(self)
            self._close_forces()
            self._joystick.close()
            self._send(events.Lost(reason))

    def _close_forces(self) -> None:
        if self._forces:
            self._forces.close()
        self._forces = None

    def configure(self, tag: int, devices: Sequence[Device], idle: bytes) -> None:
        self._tag, self._owes_snapshot = tag, True
        self._inputs = Inputs(devices, self._send)
        self._injected.clear()
        self._close_forces()
        if (leased := [it for it in devices if it.leased]) and self in self._poller.polled:
            self._forces = Forces(self._joystick.handle, leased, self._say)
        if lacking := sorted(self._inputs.pins - self._raw.keys()):
            names = ", ".join(str(JOYSTICK_PINS[pin]) for pin in lacking)
            self._say(f"the joystick has no {names}. {_inventory(self._raw)}. The rest works")

    def show(self, memory: bytes) -> None:
        if self._forces:
            self._forces.show(memory)

    def renew_lease(self, at: float) -> None:
        if self._forces:
            self._forces.renew(at)

    def ask_time(self, at: float) -> None:
        self._time_wanted = min(self._time_wanted, at)

    def watch_raw(self, on: bool) -> None:
        self._inputs.sends_raw = on
        for pin in self._inputs.pins.intersection(AXES, self._raw) if on else ():
            self._send(events.RawValue(pin, self._raw[pin]))

    def inject(self, pin: int, value: int | None) -> None:
        if value is None:
            self._injected.pop(pin, None)
            self._inputs.find({it: raw for it, raw in self._known().items() if it == pin})
        else:
            is_contact = pin in AXES and not self._inputs.is_analog(pin)
            self._injected[pin] = value * FULL_SCALE if is_contact else value
            self._inputs.change([(pin, self._injected[pin])], self._scanned_at, self._scanned_at)

    def request_stats(self) -> None:
        mean = (self._scanned_at - self._measured_from) / max(1, self._scans)
        self._send(events.Stats(round(mean * 1e6), round(self._longest_gap * 1e6), 0))
        self._measured_from, self._scans, self._longest_gap = self._scanned_at, 0, 0.0

    def scan(self, changes: Sequence[Change], now: float) -> bool:
        since, self._scanned_at = self._scanned_at, now
        self._scans += 1
        self._longest_gap = max(self._longest_gap, now - since)
        moved = False
        if changes or now >= self._check_at:
            # As a device goes, SDL makes up events that release its buttons and centre its axes.
            # Those would raise a gear or switch a battery off, so the whole poll is dropped.
            if not self._joystick.is_attached:
                self.end("it was unplugged")
                return False
            moved = self._take(changes, since, now)
        if now >= self._read_at:
            self._read_all()
        if self._owes_snapshot and self._is_read:
            self._owes_snapshot = False
            self._send(events.Snapshot(self._inputs.place(self._known())))
        self._inputs.flush(now)
        if now >= self._time_wanted:
            self._time_wanted = math.inf
            self._send(events.TimeRead(now))
        if self._forces:  # This is last, so that no move of this poll waits for a motor.
            self._forces.tick(now)
        return moved

    def _take(self, changes: Sequence[Change], since: float, now: float) -> bool:
        changes = self._note(changes)
        unannounced: Sequence[Change] = ()
        if now >= self._check_at:
            # If an axis seems to start at an end and jumps to its middle, SDL takes that for a
            # late first report, and changes its value without an event.
            self._check_at = now + _CHECK_PERIOD
            unannounced = self._note([*self._joystick.read_axes().items()])
        if not self._is_live:
            news = [it for it in (*changes, *unannounced) if self._is_read or not is_blank(*it)]
            if news and not self._has_reported:
                self._has_reported, self._read_at = True, now + _FIRST_REPORT_TAKES
            return False
        if self._owes_snapshot:
            return False
        if changes and now - since > DEAD_MS / 1000:
            self._say(f"this PC froze for {now - since:.0f} s, so moves in that time were dropped")
            self._inputs.find(self._known())
            return False
        for pin, raw in changes:
            is_first = pin in self._inputs.pins and pin not in self._inputs.values
            if is_first and abs(raw - CENTRE) > FULL_SCALE / 4:
                text = f"the first report of {JOYSTICK_PINS[pin]} only says where it stands"
                self._say(f"{text}. {_AGAIN}", Severity.INFO)
        moved = self._inputs.change(
            [it for it in changes if it[0] not in self._injected], since, now
        )
        self._inputs.find({pin: raw for pin, raw in unannounced if pin not in self._injected})
        return moved

    def _note(self, changes: Sequence[Change]) -> Sequence[Change]:
        """Store them, and return those that changed anything."""
        real = []
        for pin, raw in changes:
            if self._raw.get(pin, raw) != raw:
                self._raw[pin] = raw
                self._untouched.discard(pin)
                real.append((pin, raw))
        return real

    def _read_all(self) -> None:
        was_late, self._is_read, self._read_at = self._is_read, True, math.inf
        self._raw = self._joystick.read()
        blank = {it[0] for it in self._raw.items() if is_blank(*it) and not self._is_virtual}
        self._has_reported |= blank != self._raw.keys()
        self._is_live = self._has_reported
        self._untouched = {pin for pin in blank if self._raw[pin]}
        if was_late and not self._owes_snapshot:
            self._inputs.find(self._known())
            self._say(f"its first report only says where things stand. {_AGAIN}", Severity.INFO)

    def _known(self) -> dict[int, int]:
        raw = self._raw if self._is_live else {}
        doubtful = self._untouched - self._inputs.sprung
        return {pin: it for pin, it in raw.items() if pin not in doubtful} | self._injected


def _inventory(pins: Mapping[int, int]) -> str:
    buttons, axes, sides = (sum(pin in kind for pin in pins) for kind in (BUTTONS, AXES, HATS))
    counts = f"buttons: {buttons}, axes: {axes}, hats: {sides // len(HAT_SIDES)}"
    return f"Each kind is counted from 0, and it has {counts}"
