"""Run by MicroPython: a virtual board that moves only when tests/firmware/wasm/board.py says so."""

import json
import sys

import pipe
import vfs
from native import Native
from virtual.boot import live
from virtual.clock import Timekeeper
from virtual.requests import RequestHandler
from virtual.world import World


class Stepper(Timekeeper):
    def __init__(self, world):
        self._world = world
        self._handler = RequestHandler(world, lambda *change: self._tell("change", change))
        world.clock.keeper = self
        world.clock.set_checkpoint(0)
        world.processor.uart.burst = 1
        world.processor.uart.on_sent = lambda data: self._tell("serial", data[0])

    def checkpoint(self):
        while not self._tell("paused", None):
            pass

    def _tell(self, kind, content):
        """Obeys the orders that come back. True if one of them is to run on."""
        clock = self._world.clock
        news = json.dumps([kind, content, clock.now, self._world.violations])
        orders = json.loads(pipe.trade(news))
        for verb, argument in orders:
            if verb == "write":
                self._world.processor.uart.receive(bytes(argument))
            elif verb == "request":
                self._request(*argument)
            elif verb == "skip_to":
                clock.now = argument
            else:
                clock.set_checkpoint(argument)
        return orders and orders[-1][0] == "run_to"

    def _request(self, number, verb, args):
        self._handler.request(verb, args, lambda result: self._tell("reply", [number, result]))


def main():
    with open(sys.argv[1]) as file:
        world = World(json.load(file))
    Stepper(world)
    live(world, Native(vfs.VfsPosix(sys.argv[2])))


main()
