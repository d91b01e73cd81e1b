# mypy: ignore-errors
"""The virtual board inside QEMU. Its clock moves by the instructions that the firmware runs."""

import json
import sys

import meter
import scans
from native import Native
from virtual.boot import live
from virtual.clock import Timekeeper
from virtual.fakes.pin import Registers
from virtual.requests import RequestHandler
from virtual.world import World

import host
from __main__ import Files

_FUNCTIONS = ("function", "generator")


class Uncollected(Native):
    def collect(self) -> None:
        """The models share this heap, so a collection would only slow the run."""


def _names() -> dict:
    """A viper function does not know its name, so it is looked for in its module or class."""
    names = {}
    for module_name, module in sys.modules.items():
        if module_name.startswith("pit"):
            for name, member in module.__dict__.items():
                if isinstance(member, type):
                    for method, function in member.__dict__.items():
                        names[id(function)] = member.__name__ + "." + method
                elif type(member).__name__ in _FUNCTIONS:
                    names[id(member)] = name
    return names


class Lockstep(Timekeeper):
    """Stops at each checkpoint and each frame, and obeys the host until it says to run on."""

    def __init__(self, world: World) -> None:
        self._world, self._clock = world, world.clock
        self._uart = world.processor.uart
        self._changes, self._replies = [], []
        self._handler = RequestHandler(world, lambda *change: self._changes.append(change))
        self._uart.on_sent = self._serve
        world.clock.keeper = self
        world.clock.set_checkpoint(0)

    def checkpoint(self) -> None:
        self._serve(b"")

    def _serve(self, sent: bytes) -> None:
        while True:
            now, violations = self._clock.now, self._world.violations
            host.send(json.dumps((now, sent.hex(), self._changes, self._replies, violations)))
            sent, self._changes, self._replies = b"", [], []
            verb, args = json.loads(host.receive())
            if verb == "run":
                self._clock.set_checkpoint(args[0])
                return
            getattr(self, verb)(*args)

    def write(self, text: str) -> None:
        self._uart.receive(bytes.fromhex(text))

    def preload(self, text: str) -> None:
        self._uart.ring.extend(bytes.fromhex(text))

    def request(self, verb: str, args: list, wait: bool) -> None:
        def reply(result: object) -> None:
            if wait:
                self._replies.append(result)
                self._clock.set_checkpoint(self._clock.now)

        self._handler.request(verb, args, reply)

    def watch_scans(self) -> None:
        self._longest_scan = scans.watch(sys.modules, lambda: self._clock.now)

    def longest_scan(self) -> None:
        self._replies.append(self._longest_scan())

    def profile(self) -> None:
        names = _names()
        meter.mark(sys.modules["pitboard.ticker"].Ticker.tick)
        self._replies.append(
            [
                (scope["__name__"], names.get(id(function)) or function.__name__, counts)
                for function, scope, *counts in meter.rows()
            ]
        )


def main() -> None:
    flash, spec = Files(), json.loads(host.receive())
    world = World(spec)
    Lockstep(world)
    registers = Registers(world.processor)
    meter.trap_registers(registers.__getitem__, registers.__setitem__)
    meter.install(main)
    world.processor.charge(meter.take, spec["cycles_each"])
    live(world, Uncollected(flash))


main()
