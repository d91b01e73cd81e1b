"""Carries out a test's requests to move, read and miswire a board. Each method is one."""

from .model import REST_US
from .world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .clock import Script

_POWER_OFF_US = 20_000
_JUMPER_US = 2000


class RequestHandler:
    def __init__(self, world: World, record: "Callable[[str, int, Any], None]") -> None:
        """`record` takes each change that is being followed, so that none is kept on this heap."""
        self._world = world
        self._record = record
        self._followed: set[str] = set()
        self._queues: dict[str, list[tuple[Script, Callable[[Any], None]]]] = {}
        self._mends = 0

    def request(self, verb: str, args: "list[Any]", reply: "Callable[[Any], None]") -> None:
        """A verb that takes time is a script. Those on one control or pin take turns."""
        result = getattr(self, verb)(*args)
        if not hasattr(result, "__next__"):
            reply(result)
            return
        queue = self._queues.setdefault(args[0] if args else verb, [])
        queue.append((result, reply))

        def finish() -> None:
            queue.pop(0)[1](None)
            if queue:
                self._world.clock.play(self._stirring(queue[0][0]), finish)

        if len(queue) == 1:
            self._world.clock.play(self._stirring(result), finish)

    def _stirring(self, script: "Script") -> "Script":
        for delay in script:
            self._world.clock.stir(REST_US)
            yield delay

    def _part(self, name: str) -> "Any":
        return self._world.controls.get(name) or self._world.chips[name]

    def move(self, name: str, value: "Any", bounce_us: int) -> "Script":
        yield from self._part(name).move(value, bounce_us)
        yield REST_US

    def slide_to(self, name: str, reading: float) -> "Script":
        yield from self.move(name, self._part(name).travel_at(reading), 0)

    def press(self, name: str, hold_us: int, bounce_us: int) -> "Script":
        yield from self._part(name).move(True, bounce_us)
        yield hold_us
        yield from self.move(name, False, bounce_us)

    def turn(self, name: str, detents: int, detent_us: int, bounce_us: int) -> "Script":
        yield from self._part(name).turn(detents, detent_us, bounce_us)

    def rest_on_edge(self, name: str) -> None:
        self._part(name).rest_on_edge()

    def waveform(self, pin: str, steps: "list[tuple[bool, int]]") -> "Script":
        for closed, hold_us in steps:
            self._world.terminal(pin).close(closed)
            yield hold_us

    def power_cycle(self) -> "Script":
        self._world.power(False)
        yield _POWER_OFF_US
        self._world.power(True)

    def power(self, on: bool) -> None:
        self._world.power(on)

    def read(self, name: str) -> "Any":
        return self._part(name).show()

    def picture(self, name: str) -> "Any":
        screen = self._world.chips[name]
        for piece in screen.memory():
            self._record("picture", 0, piece)
        return screen.layout()

    def snapshot(self) -> "dict[str, Any]":
        return {name: control.show() for name, control in self._world.controls.items()}

    def follow_part(self, name: str) -> None:
        part = self._part(name)
        self._follow("part " + name, part.show, part.watchers)

    def follow_pin(self, pin: str) -> None:
        net = self._world.wire(pin)
        self._follow("pin " + pin, lambda: net.level, net.watchers)

    def follow_drive(self, pin: str) -> None:
        """What this board puts on a jumper to another."""
        net = self._world.wire(pin)
        self._follow("drive " + pin, lambda: net.forces_besides(self), net.watchers)

    def feed(self, queue: str, pin: str, forces: int) -> "Script":
        """What the other board puts on it. Changes that arrive together are spaced out again."""
        self._world.wire(pin).drive(self, forces)
        yield _JUMPER_US

    def _follow(
        self, key: str, read: "Callable[[], Any]", watchers: "list[Callable[[], None]]"
    ) -> None:
        last = self

        def note() -> None:
            nonlocal last
            value = read()
            if value != last:
                last = value
                self._record(key, self._world.clock.now, value)

        if key not in self._followed:
            self._followed.add(key)
            watchers.append(note)
            note()

    def level(self, pin: str) -> int | None:
        return self._world.wire(pin).level

    def counts(self) -> dict[str, int]:
        return {"now": self._world.clock.now, "dropped": self._world.processor.uart.dropped}

    def attach(self, name: str, attached: bool) -> None:
        chip = self._world.chips[name]
        chip.attached = attached
        chip.supply(self._world.powered)

    def cut(self, pin: str) -> None:
        self._world.terminal(pin).solder(None)

    def swap(self, pin: str, other_pin: str) -> None:
        one, other = self._world.terminal(pin), self._world.terminal(other_pin)
        wire, other_wire = one.soldered_to, other.soldered_to
        one.solder(None)
        other.solder(wire)
        one.solder(other_wire)

    def rattle(self, pin: str) -> None:
        self._world.clock.play(self._rattling(pin, self._mends))

    def _rattling(self, pin: str, mends: int) -> "Script":
        terminal, random = self._world.terminal(pin), self._world.random
        while mends == self._mends:
            terminal.glitch(True)
            self._world.clock.stir(REST_US)
            yield 200 + random(20_000)
            terminal.glitch(False)
            yield 20_000 + random(60_000)

    def mend(self) -> None:
        self._mends += 1
        terminals = self._world.terminals.values()
        faulty = [terminal for terminal in terminals if terminal.soldered_to is not terminal.wire]
        for terminal in faulty:
            terminal.solder(None)
        for terminal in faulty:
            terminal.solder(terminal.wire)
        for terminal in terminals:
            terminal.glitch(False)
