"""Joysticks as boards, through real SDL and its virtual devices."""

import sys
import time

import pytest

from pitlink.contract.board import BoardJoined, BoardLost, Moved, PositionsRead
from pitlink.link.controls import Controls
from pitlink.link.hub import Hub
from pitlink.link.joysticks import sdl
from tests.support.joysticks import NAME, REPORTED
from tools.standins.joystick import between_polls

UP, RIGHT, DOWN = 1, 2, 4
QUADRANT = """
switch.battery.pin = "button.3"
switch.gear = { pin = "button.4", invert = true }
button.primer.pin = "button.0"
button.view.pin = "hat.0.right"
selector.trim = { pins = ["hat.0.up", "hat.0.down"], centre_off = true, spring = [0, 2] }
selector.fuel = { pin = "axis.1", positions = 3 }
switch.brake.pin = "axis.2"
lever.throttle.pin = "axis.0"
knob.heading.pins = ["button.6", "button.7"]
"""
AT_REST = {"axis.0": -32768, "axis.1": -32768, "axis.2": -32768, "button.3": 1}


def test_every_kind_of_input_reports_its_position_and_then_its_moves(desk):
    stick = desk.joined(QUADRANT, AT_REST)
    assert desk.wait(BoardJoined).positions == {
        "battery": True,
        "gear": True,
        "primer": False,
        "view": False,
        "trim": 1,
        "fuel": 0,
        "brake": False,
        "throttle": 0.0,
    }
    stick.move("button.3", 0)
    stick.move("button.0", 1, 0)
    stick.move("button.6", 1, 0, 1, 0)
    stick.move("button.7", 1, 0)
    stick.move("axis.2", 20000, 12000, 2000)
    stick.move("axis.0", 32767)
    assert desk.moves() == [
        *[("battery", False), ("primer", True), ("primer", False)],
        *[("heading", 1), ("heading", 1), ("heading", -1)],
        *[("brake", True), ("brake", False), ("throttle", 1.0)],
    ]
    desk.events.clear()
    stick.move("hat.0", DOWN | RIGHT)
    desk.wait(Moved, 2)
    stick.move("axis.1", 32767)
    desk.wait(Moved, 3)
    assert desk.moves() == [("view", True), ("trim", 2), ("fuel", 2)]


def test_unplugging_is_no_move_although_sdl_releases_everything(desk):
    stick = desk.joined(QUADRANT, AT_REST)
    stick.move("axis.0", 32767)
    stick.move("button.4", 1)
    desk.wait(Moved, 2)
    stick.unplug()
    assert desk.wait(BoardLost).reason == "it was unplugged"
    stick.state["button.3"] = 0
    stick.plug()
    positions = desk.wait(BoardJoined, 2).positions
    assert (positions["battery"], positions["gear"], positions["throttle"]) == (False, False, 1.0)
    assert desk.moves() == [("throttle", 1.0), ("gear", False)]


@pytest.mark.parametrize("unreported_axis", [0, -32768, 128], ids=["windows", "linux", "8 bits"])
def test_a_device_that_reads_zero_until_touched_has_no_positions_until_then(desk, unreported_axis):
    stick = desk.joined(QUADRANT, {f"axis.{n}": unreported_axis for n in range(4)})
    assert desk.wait(BoardJoined).positions == {}
    stick.send({"button.3": 1, "button.0": 1, "axis.0": 32767})
    found = desk.wait(PositionsRead).positions
    assert (found["battery"], found["gear"], found["throttle"]) == (True, True, 1.0)
    desk.hear("press again")
    assert desk.moves() == []
    stick.move("button.3", 0)
    assert desk.moves() == [("battery", False)]


def test_an_axis_that_reads_zero_until_touched_is_not_taken_for_half_way(desk):
    stick = desk.joined('lever.throttle.pin = "axis.0"\nswitch.battery.pin = "button.3"')
    assert desk.wait(BoardJoined).positions == {"battery": False}
    stick.move("axis.0", 32767)
    assert desk.wait(PositionsRead).positions == {"throttle": 1.0}
    desk.hear("the first report of axis.0")
    assert desk.moves() == []
    stick.move("axis.0", -32768)
    assert desk.moves() == [("throttle", 0.0)]


def test_the_first_push_of_an_axis_that_springs_back_to_its_middle_counts(desk):
    stick = desk.joined(
        'button.fire.pin = "axis.0"\nbutton.inverted = { pin = "axis.2", invert = true }\n'
        'selector.trim = { pin = "axis.1", positions = 3, spring = [0, 2] }'
    )
    assert desk.wait(BoardJoined).positions == {"fire": False, "trim": 1}
    stick.move("axis.0", 32767)
    stick.move("axis.1", -32768)
    desk.wait(Moved, 2)
    assert desk.moves() == [("fire", True), ("trim", 0)]


@pytest.mark.parametrize(
    ("keys", "name", "ends"),
    [
        ('pin = "axis.1", positions = 3', "axis.1", (-32768, 32767)),
        ('pins = ["hat.0.up", "hat.0.down"], centre_off = true', "hat.0", (UP, DOWN)),
    ],
)
def test_every_tap_of_a_rocker_counts_however_short(desk, keys, name, ends):
    stick = desk.joined(f"selector.trim = {{ {keys}, spring = [0, 2] }}")
    stick.move(name, ends[0], 0, ends[0], 0, ends[1], 0)
    assert desk.moves() == [("trim", it) for it in (0, 1, 0, 1, 2, 1)]


def test_a_switch_that_stays_at_its_ends_does_not_report_the_centre_that_it_passes(desk):
    board = desk.board('selector.a = { pins = ["button.0", "button.1"], centre_off = true }')
    first, second = board.layout.readers["a"].pins
    moves = []
    controls = Controls(board, {first: 1, second: 0}, moves.append)
    controls.change_pin(first, 0, 1.0)
    controls.change_pin(second, 1, 1.03)
    assert [(it.position, it.at) for it in moves] == [(2, 1.03)]


def test_only_the_named_device_is_opened_and_only_while_it_is_named(desk):
    pedals, stick = desk.plug(name=f"{NAME} Pedals"), desk.plug(name=f" {NAME.upper()}  ")
    desk.serve(desk.board())
    desk.wait(BoardJoined)
    assert (stick.is_open, pedals.is_open) == (True, False)
    desk.loop.call(desk.hub.update, [desk.board(device=f"{NAME} Pedals")])
    desk.wait(BoardJoined, 2)
    assert (stick.is_open, pedals.is_open) == (False, True)


def test_an_absent_device_is_named_with_those_that_are_there_and_joins_when_it_comes(desk):
    desk.plug(name="Rudder Pedals")
    desk.serve(desk.board())
    desk.hear(f'"{NAME}" of `box` is not plugged in. These are: ')
    desk.hear('"Rudder Pedals" (1)')
    assert desk.loop.call(desk.hub.health)["box"].state == "not plugged in"
    desk.plug()
    assert desk.wait(BoardJoined).port == f'"{NAME}" (1)'


def test_twins_are_told_apart_and_one_never_stands_in_for_the_other(desk):
    left, right = desk.plug(), desk.plug()
    switch = 'switch.{}.pin = "button.1"'
    desk.serve(
        desk.board(switch.format("one"), "left", device_id=1),
        desk.board(switch.format("two"), "right", device_id="2"),
    )
    desk.wait(BoardJoined, 2)
    left.unplug()
    assert desk.wait(BoardLost).board == "left"
    desk.hear(f'"{NAME}" (1) of `left` is not plugged in')
    right.move("button.1", 1)
    left.plug()
    assert desk.wait(BoardJoined, 3).board == "left"
    left.move("button.1", 1)
    assert desk.moves("left") == [("two", True), ("one", True)]


def test_twins_with_no_id_are_refused_unless_one_was_there_first(desk):
    first, second = desk.plug(), desk.plug()
    desk.serve(desk.board())
    desk.hear('Add device_id = "1" or device_id = "2"')
    assert not (first.is_open or second.is_open)
    first.unplug()
    desk.wait(BoardJoined)
    desk.events.clear()
    first.plug()
    desk.hear("2 joysticks are called")
    assert (first.is_open, second.is_open, desk.of(BoardLost)) == (False, True, [])


def test_a_twin_is_known_by_its_usb_socket_whatever_file_linux_gives_it(tmp_path, monkeypatch):
    monkeypatch.setattr(sdl, "_SYSFS", tmp_path)
    for event, socket in ("event5", "1.2"), ("event6", "1.3"), ("event9", "1.2"):
        (tmp_path / event / "device").mkdir(parents=True)
        (tmp_path / event / "device/phys").write_text(f"usb-0000:00:14.0-{socket}/input0\n")
    five, six, nine, gone = (sdl._socket_of(b"/dev/input/event%d" % it) for it in (5, 6, 9, 7))
    assert five == nine != six
    assert gone is None


def test_an_input_that_the_device_lacks_is_named_and_the_rest_works(desk):
    stick = desk.joined('switch.far.pin = "button.16"\nswitch.near.pin = "button.15"')
    desk.hear("has no button.16. Each kind is counted from 0, and it has buttons: 16")
    stick.move("button.15", 1)
    assert desk.moves() == [("near", True)]


def test_a_saved_file_gives_positions_and_no_moves(desk):
    desk.joined('switch.gear.pin = "button.1"', REPORTED | {"button.2": 1})
    desk.loop.call(desk.hub.update, [desk.board('switch.gear.pin = "button.2"')])
    assert desk.wait(BoardJoined, 2).positions == {"gear": True}
    assert desk.moves() == []


def test_what_was_moved_while_the_pc_was_frozen_is_a_position(desk, monkeypatch):
    monkeypatch.setattr("pitlink.link.joysticks.scanner.DEAD_MS", 200)
    stick = desk.joined('switch.gear.pin = "button.1"')
    with between_polls():
        stick.send({"button.1": 1})
        time.sleep(0.4)
    assert desk.wait(PositionsRead).positions == {"gear": True}
    desk.hear("this PC froze")
    assert desk.moves() == []


def test_stopping_lets_go_of_the_device(desk):
    stick = desk.plug()
    with desk.loop.running(Hub([desk.board()]).run(desk.events.append)):
        desk.wait(BoardJoined)
        assert stick.is_open
    assert not stick.is_open


def test_without_sdl_the_remedy_is_named(desk, monkeypatch):
    monkeypatch.setitem(sys.modules, "pitlink.link.joysticks.sdl", None)
    desk.serve(desk.board())
    desk.hear("pip install pysdl2 pysdl2-dll")
    assert desk.loop.call(desk.hub.health)["box"].state == "needs SDL"
