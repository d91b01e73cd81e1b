"""The plugin's fixtures with a joystick's file: virtual, and on a device that is plugged in."""

from pathlib import Path

import pytest

from pitlink.testing.hil.fixture_setup import open_fixtures
from pitlink.testing.hil.settings import Settings

BOX = Path(__file__).parent / "boards/button-box.toml"


def work_every_control(panel, sim):
    for name, position in ("battery", True), ("brake", True), ("trim", 2), ("fuel", 2):
        panel.set(name, position)
        sim.wait_for(f"/{name}", position)
    panel.set("throttle", 0.75)
    sim.wait_for("/throttle", pytest.approx(0.75, abs=0.02))
    panel.turn("heading", 5, rate=100)
    panel.turn("heading", -2, rate=100)
    sim.wait_for("/heading", 3)


@pytest.mark.pitlink_board(BOX)
def test_a_virtual_joystick_is_worked_and_the_real_one_is_left_alone(desk, panel, sim):
    real = desk.plug()
    work_every_control(panel, sim)
    assert not real.is_open
    with pytest.raises(ValueError, match="no wires"):
        panel.virtual.cut("button.3")


def test_a_real_joystick_is_worked_by_injection_even_before_it_has_reported(desk):
    real = desk.plug({})
    settings = Settings(port="joystick", timeout=20)
    panel, sim = open_fixtures(desk.stack, settings, BOX, lambda *_: None)
    work_every_control(panel, sim)
    assert real.is_open


@pytest.mark.pitlink_board(BOX)
def test_a_virtual_lever_at_its_exact_middle_has_a_position_when_it_is_plugged_in(panel):
    panel.virtual.unplug()
    panel.virtual.set("throttle", 0.454)
    panel.virtual.plug()
    panel.wait_for("throttle", pytest.approx(0.454, abs=0.01))
