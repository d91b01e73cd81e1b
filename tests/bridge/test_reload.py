"""Which saves the reloader notices, and which of them wait for the user's word."""

import asyncio
import contextlib
from types import SimpleNamespace

import pytest

from pitlink.bridge import reload
from pitlink.config.board_set import load_boards
from pitlink.sims import dialects

HEADING = '[board]\nname = "a"\nchip = "esp32"\n'


class Bridge:
    def __init__(self, boards):
        self.status, self.news = SimpleNamespace(board_files=boards), asyncio.Queue()

    def tell(self, notice):
        self.news.put_nowait(notice.text)

    def rewire(self, boards):
        self.status.board_files = boards
        self.news.put_nowait("applied")


@contextlib.asynccontextmanager
async def watching(path, text):
    path.write_text(text)
    bridge = Bridge(load_boards([path], dialects()))
    running = asyncio.create_task(reload.Reloader(bridge, [path], dialects()).run())

    async def save(file, text):
        file.write_text(text)
        return await asyncio.wait_for(bridge.news.get(), 10)

    try:
        yield save
    finally:
        running.cancel()


@pytest.fixture(autouse=True)
def quick_checks(monkeypatch):
    monkeypatch.setattr(reload, "_CHECK_EVERY", 0.01)


def chip(name, address=0x20, kind="mcp23017", more=""):
    pins = "pins = { sda = 21, scl = 22 }"
    return f'[chip.{name}]\ntype = "{kind}"\n{pins}\naddress = {address}\n{more}\n'


def switch(on):
    return f'[switch.pump]\npin = "{on}.3"\n'


def lamp(on):
    return f'[led.lamp]\npin = "{on}.3"\n'


def behind(hub, channel):
    return chip(hub, 0x70, "tca9548a") + chip(f"{hub}{channel}", more=f'mux = "{hub}.{channel}"')


@pytest.mark.parametrize(
    ("before", "after", "waits"),
    [
        (chip("old") + switch("old"), chip("new") + lamp("new"), True),
        (
            chip("old") + switch("old"),
            chip("new", kind="pcf8575") + lamp("new") + "invert = true",
            True,
        ),
        (chip("old") + switch("old"), chip("old", 0x21) + lamp("old"), True),
        (chip("old") + switch("old"), chip("new") + switch("new") + "# renamed", False),
        (behind("hub", 1) + switch("hub1"), behind("mux", 1) + lamp("mux1"), True),
        (behind("hub", 1) + switch("hub1"), behind("hub", 2) + lamp("hub2"), False),
        (
            chip("l") + chip("r", 0x21) + switch("l") + lamp("r"),
            chip("r") + chip("l", 0x21) + switch("r") + lamp("l") + "# names swapped",
            False,
        ),
        (
            chip("l") + chip("r", 0x21) + switch("l") + lamp("r"),
            chip("r") + chip("l", 0x21) + switch("l") + lamp("r") + "# addresses swapped",
            True,
        ),
    ],
    ids=range(8),
)
async def test_a_pin_is_known_by_its_wiring_and_not_by_its_name(tmp_path, before, after, waits):
    async with watching(path := tmp_path / "a.toml", HEADING + before) as save:
        outcome = await save(path, HEADING + after)
    assert ("turns an input into an output" if waits else "applied") in outcome


async def test_a_missing_include_is_noticed_when_it_is_created(tmp_path):
    async with watching(path := tmp_path / "a.toml", HEADING) as save:
        assert "no file" in await save(path, f'include = ["more.toml"]\n{HEADING}')
        assert await save(tmp_path / "more.toml", "[switch.s]\npin = 13") == "applied"


async def test_a_new_include_is_followed_although_the_fault_is_in_another_file(tmp_path):
    (tmp_path / "chips.toml").write_text("")
    async with watching(path := tmp_path / "a.toml", HEADING) as save:
        text = f'include = ["chips.toml"]\n{HEADING}{switch("left")}'
        assert "unknown chip" in await save(path, text)
        assert await save(tmp_path / "chips.toml", chip("left")) == "applied"


async def test_a_modules_file_is_followed(tmp_path):
    module, lamp = tmp_path / "lamp.toml", '[led.lamp]\nflightgear = "/a"\n'
    module.write_text(lamp)
    use = '[module.m]\ntype = "lamp.toml"\nlamp = 4\n'
    async with watching(tmp_path / "a.toml", HEADING + use) as save:
        assert "lamp.toml:3" in await save(module, lamp + "invret = true")
        assert await save(module, lamp + "invert = true\n") == "applied"
        assert "there is no file" in await save(
            tmp_path / "a.toml", HEADING + use.replace("lamp.toml", "new.toml")
        )
        assert await save(tmp_path / "new.toml", lamp) == "applied"
