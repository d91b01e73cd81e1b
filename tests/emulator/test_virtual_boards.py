"""Virtual boards follow their files. A position that was lost would reach the sim in a sync."""

import asyncio
from contextlib import closing

from pitlink.config.board_set import load_boards
from pitlink.emulator.virtual_boards import VirtualBoards
from pitlink.sims import dialects

HEAD = '[board]\nname = "{}"\nchip = "esp32"\n'
FUEL = "[switch.fuel]\npin = 13\n"


class Ports:
    """Stands for the hub, and reports each board that is plugged in."""

    def __init__(self):
        self.before_update, self.virtual_ports = [], set()
        self.opened = asyncio.Queue()
        self.open_port = self.opened.put_nowait

    def close_port(self, port, reason):
        pass

    def is_borrowed(self, name):
        return False


def saved(path, text):
    path.write_text(text)
    return load_boards([path], dialects())


async def test_a_switch_stays_where_it_was_through_an_undo_and_a_new_board_name(tmp_path):
    path, hub = tmp_path / "p.toml", Ports()
    with closing(VirtualBoards(hub, by_default=True)) as virtual:
        virtual.start(saved(path, HEAD.format("p") + FUEL))
        hub.opened.get_nowait()
        virtual["p"].set("fuel", True)
        running = asyncio.create_task(virtual.run(print))
        for text in (HEAD.format("p"), HEAD.format("q") + FUEL):
            hub.before_update[0](saved(path, text))
            await asyncio.wait_for(hub.opened.get(), 30)
        running.cancel()
        assert virtual["q"].read("fuel")


def test_a_new_name_for_a_real_board_brings_no_virtual_one(tmp_path):
    path, hub = tmp_path / "p.toml", Ports()
    with closing(VirtualBoards(hub, by_default=True)) as virtual:
        virtual.choose("p", virtual=False)
        virtual.start(saved(path, HEAD.format("p")))
        hub.before_update[0](saved(path, HEAD.format("q")))
        assert not virtual.is_wanted("q")
