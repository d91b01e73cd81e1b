"""A model of a board with a loose expander. It reports to the real link, in place of a port."""

import asyncio
from collections import deque

from pitlink.link.health import BoardHealth
from pitlink.link.protocol import events as heard
from pitlink.link.proxy import BoardProxy


class Board:
    """It plays the endpoint and the connection of one panel."""

    port, connected = "model", False

    def __init__(self, board, clock):
        self.proxy = BoardProxy(board, lambda event: self.emit(event))
        self.connection, self._clock = self, clock
        self.positions = dict.fromkeys(board.layout.readers, 0)
        self.has_chip = True
        self._reports = deque()
        self._time_asked = None

    def sees(self, control):
        """Whether the firmware would see this control move."""
        return self.connected and (self.has_chip or not self._is_on_chip(control))

    def move(self, control, position):
        before = self._pins(control)
        self.positions[control] = position
        changes = {pin: it for pin, it in self._pins(control).items() if before[pin] != it}
        # A selector's contact opens before the next one closes.
        for pin in sorted(changes, key=changes.get) if self.sees(control) else ():
            self._reports.append(heard.PinValue(pin, changes[pin], self._clock.now))

    def turn(self, detents):
        [pin] = self.proxy.board.layout.knobs
        if self.connected:
            self._reports.append(heard.Detents(pin, detents, self._clock.now))

    def plug(self, connected):
        if connected != self.connected:
            self.deliver()
            self.connected = connected
            self.proxy.attach(self) if connected else self.proxy.detach("it was unplugged")

    def plug_chip(self, has_chip):
        if has_chip != self.has_chip and self.connected:
            pins = self._all_pins(self._is_on_chip)
            self._reports.append(heard.PinsRead(pins if has_chip else dict.fromkeys(pins)))
        self.has_chip = has_chip

    def frame(self):
        if self._time_asked is not None and self._clock.now >= self._time_asked:
            self._time_asked = None
            self._reports.append(heard.TimeRead(self._clock.now))

    def deliver(self):
        while self._reports:
            self.proxy.handle(self._reports.popleft())

    def _is_on_chip(self, control):
        return any(use.pin.chip for use in self.proxy.board.controls[control].pin_uses())

    def _pins(self, control):
        pins, position = self.proxy.board.layout.readers[control].pins, self.positions[control]
        if self.proxy.board.controls[control].kind == "lever":
            return {pins[0]: round(4095 * position)}
        if len(pins) == 1:
            return {pins[0]: int(position)}
        return {pin: int(place == position) for place, pin in enumerate(pins)}

    def _all_pins(self, wanted):
        return {
            pin: it
            for name in filter(wanted, self.positions)
            for pin, it in self._pins(name).items()
        }

    # What the link asks of a connection.

    def configure(self, devices, idle):
        if devices:
            self._reports.append(heard.Snapshot(self._all_pins(self.sees)))

    def ask_time(self, not_before=0.0):
        if self._time_asked is None or not_before < self._time_asked:
            self._time_asked = not_before

    def show(self, memory):
        pass

    def flush(self):
        pass


class Link:
    """What the bridge asks of its boards, for that one panel."""

    def __init__(self, board):
        self._board, self._proxy = board, board.proxy

    async def run(self, emit):
        self._board.emit = emit
        await asyncio.Event().wait()

    def update(self, boards):
        self._proxy.replace(boards[0])

    def ask_time(self, board):
        self._proxy.ask_time()

    def show(self, board, states):
        self._proxy.show(states)

    def health(self):
        return {"p": BoardHealth("modelled", live=self._board.connected)}

    def renew_lease(self, may_be_paused=False):
        pass
