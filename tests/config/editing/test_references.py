"""A new name is followed by all that refers to the old one, and by nothing else."""

import tomllib

from pitlink.config.editing.references import board_renamed, changes_by, parts_renamed
from pitlink.config.editing.toml_edit import with_key
from pitlink.sims import dialects

TEXT = """\
[board]
name = "p"
chip = "esp32"
power = "panel.GEAR"

[chip.lcd]
type = "hd44780"
mux = "IO.3"

[selector.mode]
pins = ["IO.1", 4, "radio.2"]  # by the door
labels = ["io.1", "panel.gear"]
flightgear = { set = "/io.1", value = "panel.gear", when = "{panel.gears} or {panel.BOARD.GEAR}" }

[text.line]
chip = "IO"
panel.text = "panel.gear {{panel.gear}} {panel.GEAR:d} {({ panel.GEAR } + {panel.q.gear})}"

[[machine.m.transitions]]
on = "GEAR.on"  # down

[[machine.m.transitions]]
on = "BOARD.GEAR.off"

[aircraft."c172*".led.lamp]
flightgear = { value = "panel.GEAR" }
"""


def text_with(gear="gear", io="io", board="p"):
    return TEXT.replace("GEAR", gear).replace("IO", io).replace("BOARD", board)


def rewritten(rewrite):
    text = text_with()
    for change in changes_by(rewrite, tomllib.loads(text)):
        text = with_key(text, change.key, change.value)
    return text


def test_a_control_is_followed_in_values_expressions_templates_and_transitions():
    rewrite = parts_renamed("p", {("switch", "gear"): "wheels"}, dialects(), in_own_file=True)
    assert rewritten(rewrite) == text_with(gear="wheels")


def test_a_chip_is_followed_in_pins_channels_and_displays():
    rewrite = parts_renamed("p", {("chip", "io"): "left"}, dialects(), in_own_file=True)
    assert rewritten(rewrite) == text_with(io="left")


def test_another_boards_file_follows_only_the_names_that_include_the_board():
    names = {("switch", "gear"): "wheels", ("chip", "io"): "left"}
    rewrite = parts_renamed("p", names, dialects(), in_own_file=False)
    assert rewritten(rewrite) == text_with().replace("p.gear", "p.wheels")


def test_a_board_is_followed():
    assert rewritten(board_renamed("p", "left")) == text_with(board="left")
