"""The hub against the real firmware."""

import asyncio
import shlex
import time
from asyncio import to_thread

import pytest

from pitlink.contract.board import (
    BoardJoined,
    BoardLost,
    BoardTime,
    Moved,
    OutputState,
    PositionsRead,
    Turned,
)
from pitlink.link.endpoint import examine
from pitlink.link.serial import known
from pitlink.testing import VirtualBoard
from tests.link.rig import Heard, Stranger, load, running, shows, trainer_with
from tests.support import TRAINER
from tools.waiting import until_async


@pytest.fixture
def board():
    with VirtualBoard(TRAINER) as virtual:
        yield virtual


@pytest.mark.parametrize("transport", [None, "socket"])
async def test_state_on_join_changes_after_and_no_data_at_the_end(transport):
    with VirtualBoard(TRAINER, **({"transport": transport} if transport else {})) as board:
        board.set("battery", True)
        board.set("magnetos", 2)
        async with running([load()], [board.port]) as (hub, heard):
            hub.show("trainer", {"readout": OutputState("119.300")})
            joined = await heard.wait(BoardJoined)
            assert joined.positions == {
                "battery": True,
                "gear": False,
                "magnetos": 2,
                "red": False,
                "throttle": 0.0,
            }
            await shows(board, "readout", "119.300")
            await to_thread(board.set, "magnetos", 3)
            await to_thread(board.press, "red")
            await to_thread(board.turn, "course", -3)
            await until_async(lambda: sum(turn.detents for turn in heard.of(Turned)) == -3)
            moves = [(moved.control, moved.position) for moved in heard.of(Moved)]
            assert moves == [("magnetos", 3), ("red", True), ("red", False)]
            hub.show("trainer", {"lamp": OutputState(1.0)})
            await shows(board, "lamp", 1.0)
            health = hub.health()["trainer"]
            assert (health.state, health.port) == ("live", board.port)
            assert health.counters.bytes_in > 0
        await shows(board, "readout", "------")
        assert board.read("lamp") == 0


async def test_a_board_comes_and_goes_and_shows_the_newest_look(board):
    async with running([load()], [board.port]) as (hub, heard):
        await heard.wait(BoardJoined)
        await to_thread(board.power_cycle)
        await heard.wait(BoardJoined, 2)
        await to_thread(board.unplug)
        await heard.wait(BoardLost, 2)
        assert not hub.health()["trainer"].live and hub.pin_values("trainer") == {}
        hub.show("trainer", {"readout": OutputState("1")})
        hub.show("trainer", {"readout": OutputState("121.500")})
        await to_thread(board.set, "gear", True)
        await to_thread(board.plug)
        assert (await heard.wait(BoardJoined, 3)).positions["gear"] is True
        await shows(board, "readout", "121.500")


async def test_a_reload_disturbs_a_board_no_more_than_it_must(board, tmp_path):
    async with running([load()], [board.port]) as (hub, heard):
        await heard.wait(BoardJoined)
        hub.show("trainer", {"readout": OutputState("119.300")})
        hub.update([load(trainer_with(tmp_path, ("master-bat", "master-alt")))])
        await to_thread(board.set, "gear", True)
        await heard.wait(Moved)
        assert len(heard.of(BoardJoined)) == 1

        hub.update([load(trainer_with(tmp_path, ("pin = 13", "pin = 13\ninvert = true")))])
        assert (await heard.wait(BoardJoined, 2)).positions["battery"] is True

        await shows(board, "readout", "119.300")
        shown_before = len(board.history("readout"))
        swapped = [("pin = 13", "pin = X"), ("pin = 14", "pin = 25"), ("pin = X", "pin = 14")]
        hub.update([load(trainer_with(tmp_path, *swapped))])
        positions = (await heard.wait(BoardJoined, 3)).positions
        assert (positions["battery"], positions["gear"]) == (True, False)
        await shows(board, "readout", "119.300")
        assert heard.of(BoardLost) == []
        assert "------" not in [shown for _, shown in board.history("readout")[shown_before:]]

        hub.update([])
        assert heard.of(BoardLost) and hub.health() == {}
        await shows(board, "readout", lambda text: text != "119.300")
        hub.update([load()])
        await heard.wait(BoardJoined, 4)


async def test_injection_and_stats(board):
    async with running([load()], [board.port]) as (hub, heard):
        await heard.wait(BoardJoined)
        hub.inject("trainer", 13, 1)
        assert await heard.wait(Moved) == Moved("trainer", "battery", True)
        assert hub.pin_values("trainer")[13] == 1
        assert (await hub.stats("trainer", timeout=30)).longest_pass_us > 0


async def test_moves_of_a_borrowed_board_return_as_positions_and_its_outputs_are_kept(board):
    async with running([load()], [board.port]) as (hub, heard):
        await heard.wait(BoardJoined)
        borrower_heard = Heard()
        with hub.borrow(load(), borrower_heard.append):
            await borrower_heard.wait(BoardJoined)
            assert hub.health()["trainer"].state == "being set up"
            hub.show("trainer", {"lamp": OutputState(1)})
            await to_thread(board.set, "battery", True)
            await borrower_heard.wait(Moved)
            assert not board.read("lamp")
        assert (await heard.wait(BoardJoined, 2)).positions["battery"] is True
        assert len(heard.of(BoardLost)) == 1 and not heard.of(Moved)
        await shows(board, "lamp", 1)


async def test_a_virtual_board_gives_way_to_a_real_one_and_a_released_port_is_reopened(board):
    async with running([load()], [board.port]) as (hub, heard):
        hub.virtual_ports.add(board.port)
        await heard.wait(BoardJoined)
        with await to_thread(VirtualBoard, TRAINER) as real:
            hub.open_port(real.port)
            assert (await heard.wait(BoardJoined, 2)).port == real.port
            await asyncio.wait(hub.close_port(board.port, "it is put away"))
            async with hub.released(real.port, "it is being flashed"):
                assert heard.of(BoardLost)[-1].reason == "it is being flashed"
                assert (await examine(real.port)).name == "trainer"
            assert (await heard.wait(BoardJoined, 3)).port == real.port


async def test_the_time_is_asked_only_of_a_board_that_has_joined(board):
    async with running([load()], [board.port]) as (hub, heard):
        hub.ask_time("trainer")
        hub.ask_time("no such board")
        began = time.monotonic()
        await heard.wait(BoardJoined)
        await to_thread(board.set, "red", True)
        pressed = await heard.wait(Moved)
        assert heard.of(BoardTime) == []
        hub.ask_time("trainer")
        assert began < pressed.at <= (await heard.wait(BoardTime)).at <= time.monotonic()


RELEASED_GREETING = bytes.fromhex("00 03 50 01 01 03 B3 E4 00")
"""What firmware 0.1.0 answers to a greeting in any other protocol."""


async def test_released_firmware_gets_the_one_command_that_updates_it(tmp_path):
    (folder := tmp_path / "my panels").mkdir()
    path = trainer_with(folder)
    with Stranger(RELEASED_GREETING, pause=0.05) as old:
        async with running([load(path)], [old.port]) as (_, heard):
            await until_async(lambda: heard.saying("old firmware"))
    (text,) = heard.saying("old firmware")
    assert shlex.split(text.split("`")[1]) == ["pitlink", "flash", str(path), "--port", old.port]


@pytest.mark.parametrize(("known_as", "file"), [("other", "panel0.toml"), (None, "flash FILE")])
async def test_among_several_files_only_a_known_boards_is_named(
    tmp_path, monkeypatch, known_as, file
):
    other = load(trainer_with(tmp_path, ('name = "trainer"', 'name = "other"')))
    with Stranger(RELEASED_GREETING, pause=0.05) as old:
        found = known.PortScan({old.port: known_as} if known_as else {}, [])
        monkeypatch.setattr(
            known, "scan", lambda named=(): known.PortScan({}, []) if named else found
        )
        async with running([load(), other], [old.port]) as (_, heard):
            await until_async(lambda: heard.saying("old firmware"))
    assert file in heard.saying("old firmware")[0]


async def test_a_port_that_floods_is_rationed_while_a_board_works(board):
    with Stranger(bytes(range(256)) * 64) as flood, Stranger() as mute:
        async with running([load()], [flood.port, mute.port, board.port]) as (hub, heard):
            began = asyncio.get_running_loop().time()
            await heard.wait(BoardJoined)
            await to_thread(board.turn, "course", 20)
            await until_async(lambda: sum(turn.detents for turn in heard.of(Turned)) == 20)
            taken = hub._endpoints[flood.port].connection.counters.bytes_in
            assert 0 < taken < 24_000 * (asyncio.get_running_loop().time() - began + 1)


EXPANDER = """
[chip.left]
type = "mcp23017"
pins = { sda = 25, scl = 26 }
address = 0x20

[button.horn]
pin = "left.3"

[switch.battery]"""


async def test_a_missing_chip_is_named_and_its_button_has_no_position(tmp_path):
    path = trainer_with(tmp_path, ("[switch.battery]", EXPANDER))
    with VirtualBoard(path) as board:
        async with running([load(path)], [board.port]) as (hub, heard):
            await heard.wait(BoardJoined)
            await to_thread(board.set, "horn", True)
            await heard.wait(Moved)
            await to_thread(board.detach, "left")
            assert await heard.wait(PositionsRead) == PositionsRead("trainer", {"horn": None})
            assert len(heard.saying("`left` does not answer")) == 1
            assert hub.health()["trainer"].missing_chips == {"left"}
            await to_thread(board.attach, "left")
            assert (await heard.wait(PositionsRead, 2)).positions == {"horn": True}
            assert heard.saying("answers again") and len(heard.of(Moved)) == 1
            assert heard.of(BoardLost) == []


async def test_a_press_counts_as_soon_as_the_panel_looks_live(board):
    def press_once_live():
        board.wait_for("readout", "119.300", timeout=30)
        board.press("red")

    async with running([load()], [board.port]) as (hub, heard):
        hub.show("trainer", {"readout": OutputState("119.300")})
        await to_thread(press_once_live)
        await heard.wait(Moved, 2)
        assert [moved.position for moved in heard.of(Moved)] == [True, False]
        assert heard.of(BoardJoined)[0].positions["red"] is False
