"""A running hub or bridge, with joysticks that are plugged in through real SDL."""

import itertools
from contextlib import ExitStack, closing

import pytest

from pitlink import sims
from pitlink.config.load import load_board
from pitlink.contract.board import BoardJoined, Moved, Turned
from pitlink.contract.notices import Notice
from pitlink.link.hub import Hub
from pitlink.link.joysticks import poller
from pitlink.testing.hil.background import Background
from tools.waiting import until

NAME = "Test Quadrant"
REPORTED = {"axis.3": 9000}
"""A spare axis off its middle, as on a device that has sent a report."""


class Desk:
    def __init__(self, stack, folder):
        self.stack, self.folder = stack, folder
        self.events = []
        self.loop = stack.enter_context(closing(Background()))
        self._numbers = itertools.count()

    def plug(self, state=REPORTED, name=NAME):
        poller()
        from tools.standins.joystick import Stick

        return self.stack.enter_context(Stick(name, state))

    def file(self, tables="", name="box", **heading):
        keys = {"name": name, "chip": "joystick", "device": NAME} | heading
        lines = "".join(f"{key} = {value!r}\n" for key, value in keys.items())
        path = self.folder / f"{name}.toml"
        path.write_text(f"{tables}\n[board]\n{lines}", encoding="utf-8")
        return path

    def board(self, *args, **keys):
        return load_board(self.file(*args, **keys), sims.dialects())

    def serve(self, *boards):
        self.hub = Hub(boards)
        self.stack.enter_context(self.loop.running(self.hub.run(self.events.append)))

    def of(self, kind):
        return [it for it in self.events if isinstance(it, kind)]

    def wait(self, kind, count=1):
        until(lambda: len(self.of(kind)) >= count, 10, f"{count} of {kind}")
        return self.of(kind)[count - 1]

    def hear(self, text):
        until(lambda: any(text in it.text for it in self.of(Notice)), 10, text)

    def joined(self, tables, state=REPORTED):
        stick = self.plug(state)
        self.serve(self.board(tables))
        self.wait(BoardJoined)
        return stick

    def moves(self, board="box"):
        """Every move so far. The round trip brings in any that are still on their way."""
        self.loop.wait(self.hub.stats(board, 10))
        return [
            (it.control, it.position if isinstance(it, Moved) else it.detents)
            for it in self.of(Moved | Turned)
        ]


@pytest.fixture
def desk(tmp_path):
    with ExitStack() as stack:
        yield Desk(stack, tmp_path)
