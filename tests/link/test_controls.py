import asyncio
from pathlib import Path

from pitlink.config.model import Board
from pitlink.link.controls import Controls
from pitlink.parts.selector import Selector


def selector(values, **fields):
    part = Selector(name="it", pins=tuple(values), **fields)
    moves = []
    board = Board(Path("b.toml"), "b", "esp32", {}, {"it": part})
    return Controls(board, values, lambda moved: moves.append(moved.position)), moves


def test_the_gap_between_contacts_is_no_position():
    controls, moves = selector({4: 0, 13: 0, 14: 0})
    assert controls.positions == {}
    for pin, value in [(4, 1), (4, 0), (4, 1), (13, 1), (4, 0)]:
        controls.set_pin(pin, value)
    assert moves == [0, 1]


async def test_a_switch_thrown_from_end_to_end_does_not_stop_in_the_middle():
    controls, moves = selector({4: 1, 13: 0}, centre_off=True)
    controls.set_pin(4, 0)
    controls.set_pin(13, 1)
    await asyncio.sleep(0.1)
    controls.set_pin(13, 0)
    await asyncio.sleep(0.1)
    assert moves == [2, 1]


async def test_a_position_still_settling_is_dropped_with_the_board():
    controls, moves = selector({4: 1, 13: 0}, centre_off=True)
    controls.set_pin(4, 0)
    controls.stop()
    await asyncio.sleep(0.1)
    assert moves == []
