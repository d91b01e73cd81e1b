"""Moves the insides of every `SteppedBoard` to MicroPython's WebAssembly build."""

import itertools
import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from pitlink import emulator
from pitlink.emulator import stepped_board
from pitlink.emulator.child import BoardCrashed

HERE = Path(__file__).parent
MICROPYTHON = ["node", HERE / "micropython.mjs"]


class _OutOfReach:
    def __getitem__(self, name):
        pytest.skip("it reaches into the firmware, which here is in another process")


class Child:
    """Stands where the world, its clock, its line, the hands and the board's thread would be."""

    def __init__(self, spec):
        self.clock = self.processor = self.uart = self
        self.violations = []
        self._spec = spec
        self._now, self._orders, self._replies = 0, [], {}
        self._numbers = itertools.count()

    def with_handler(self, record):
        self._record = record
        return self

    def start(self, interpreter, meter):
        spec = interpreter.flash.with_name("spec.json")
        spec.write_text(json.dumps(self._spec), encoding="utf-8")
        self._process = subprocess.Popen(
            [*MICROPYTHON, HERE / "stepping.py", spec, interpreter.flash],
            env=os.environ | {"MICROPYPATH": str(Path(emulator.__file__).parent)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._listen()
        return self

    @property
    def now(self):
        return self._now

    @now.setter
    def now(self, time):
        self._now = time
        self._orders.append(["skip_to", time])

    def receive(self, data):
        self._orders.append(["write", list(data)])

    def set_checkpoint(self, time):
        self._orders.append(["pause_at", time])

    def request(self, verb, args, reply):
        self._replies[number := next(self._numbers)] = reply
        self._order("request", [number, verb, args])

    def run_to(self, time):
        self._order("run_to", time)

    def end(self):
        with self._process:
            self._process.kill()

    def _order(self, *order):
        self._orders.append(order)
        self._send()
        self._listen()

    def _send(self):
        orders, self._orders = self._orders, []
        self._process.stdin.write(json.dumps(orders).encode() + b"\n")
        self._process.stdin.flush()

    def _listen(self):
        for line in self._process.stdout:
            kind, content, self._now, self.violations = json.loads(line)
            if kind == "paused":
                return
            if kind == "serial":
                self.on_sent(bytes([content]))
            elif kind == "change":
                self._record(*content)
            else:
                self._replies.pop(content[0])(content[1])
            self._send()
        raise BoardCrashed("MicroPython has ended")


def use_webassembly(monkeypatch, on_start):
    def interpreter(flash, heap):
        on_start()
        return SimpleNamespace(flash=flash, modules=_OutOfReach())

    monkeypatch.setattr(stepped_board, "World", Child)
    monkeypatch.setattr(stepped_board, "RequestHandler", Child.with_handler)
    monkeypatch.setattr(stepped_board, "CPython", interpreter)
    monkeypatch.setattr(stepped_board, "_Turns", Child.start)
