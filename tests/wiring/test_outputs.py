import pytest

from pitlink.contract.board import OutputState
from tests.wiring.rig import HEADING, Cockpit, panel


@pytest.mark.parametrize(("binding", "x", "text"), [
    ('"x"', 118.025, "118.025"),
    ('"x"', 1234.56789, "1234.57"),
    ('"x"', 7.0, "7"),
    ('"x"', None, None),
    ('"1 / {x}"', 0, None),
    ('{value = "x", format = ".3f"}', "118.3", "118.300"),
    ('{value = "x", format = ".0f"}', -0.2, "0"),
    ('{value = "x", format = "+05d"}', 499.6, "+0500"),
    ('{value = "x", format = "03d"}', "north", None),
    ('{value = "x", format = "mm:ss"}', 754.9, "12:34"),
    ('{value = "x", units = ["m", "ft"], format = "d"}', 1000, "3281"),
    ('{value = "x", units = ["degF", "degC"]}', 212, "100"),
    ('{value = "x", table = [[0, 10], [2, 30]]}', 0.5, "15"),
    ('{value = "x", when = "{x} > 20"}', 3, ""),
    ('{value = "x", when = "{missing} > 20"}', 3, None),
    ('{value = "x", dashes = "{x} < 0"}', -1, None),
    ('[{when = "{x} > 1", text = "HI"}, {text = "LO"}]', 0, "LO"),
    ('{text = "F{({x} / 100):03d} {{{x}}}"}', 3500, "F035 {3500}"),
    ('{text = "{x}"}', "{x.__class__}", "{x.__class__}"),
])  # fmt: skip
def test_text(binding, x, text):
    cockpit = Cockpit(
        panel(("digits.d", binding), ("led.other", '"1 + {y}"')), values={"x": x, "y": 0}
    )
    assert (cockpit.shows("d"), cockpit.shows("other")) == (text, 1)


@pytest.mark.parametrize(("binding", "x", "level"), [
    ('"x"', 0.01, 1), ('"x"', -1, 0), ('"x"', "0", 0), ('"x"', "true", 1), ('"not {x}"', "0", 1),
    ('{brightness = "x"}', 0.4, 0.4), ('{value = "x", brightness = 0.2}', 5, 0.2),
])  # fmt: skip
def test_lamps(binding, x, level):
    cockpit = Cockpit(panel(("led.l", binding)), values={"x": x})
    assert cockpit.shows("l") == level
    assert cockpit.boards[0].controls["l"].dimmed == ("brightness" in binding)


def test_blinking_wakes_the_wiring_only_while_it_blinks():
    cockpit = Cockpit(panel(("led.l", '{value = 1, blink = "x"}')), values={"x": 1})
    seen = []
    for _ in range(4):
        cockpit.now = cockpit.wiring.deadline()
        cockpit.tell(None)
        seen.append(cockpit.shows("l"))
    assert seen in ([0, 1, 0, 1], [1, 0, 1, 0])
    cockpit.run(x=0)
    assert (cockpit.shows("l"), cockpit.wiring.deadline()) == (1, None)


def test_the_lamp_test_fills_a_text_field():
    heading = HEADING.format(name="a") + 'lamp_test = "panel.test"\n'
    field = '[text.t]\nchip = "ssd1306"\npins = {sda = 21, scl = 22}\nwidth = 3\nsim = "x"\n'
    cockpit = Cockpit(heading + panel(("button.test", "")) + field, values={"x": 1})
    cockpit.move("test", True)
    assert cockpit.outputs == {"t": OutputState("888")}


def test_power_lamp_test_and_dimmer():
    heading = HEADING.format(name="a") + (
        'power = "var.on"\nlamp_test = "panel.test"\ndimmer = "var.level"\n'
        '[var.on]\nsim = "{volts} > 20"\n[var.level]\ninitial = 1\nmin = 0\nmax = 1\n'
    )
    controls = panel(
        ("led.l", '"x"'), ("digits.d", '"x"'), ("button.test", ""),
        ("knob.dim", "", 'panel = {adjust = "var.level", step = 0.25}'),
    )  # fmt: skip
    cockpit = Cockpit(heading + controls, values={"x": 1, "volts": 24})
    cockpit.turn("dim", 3)
    cockpit.turn("dim", -2)
    assert cockpit.outputs == {"l": OutputState(0.5), "d": OutputState("1", 0.25)}
    cockpit.move("test", True)
    assert cockpit.outputs == {"l": OutputState(1.0), "d": OutputState("8.8.8.8.8.8.")}
    cockpit.run(volts=0)
    assert cockpit.outputs == {"l": OutputState(0.0), "d": OutputState("")}


def test_machines_follow_conditions_and_keep_their_state_over_a_reload():
    text = panel(("digits.d", '{value = "var.t", format = "mm:ss"}')) + (
        '[var.fast]\nsim = "{speed} > 30"\n[timer.t]\n[machine.m]\nstates = ["ground", "air"]\n'
        'transitions = [{when = "var.fast", to = "air", sim = "pulse", panel = "var.t.running"}]'
    )
    cockpit = Cockpit(text, values={"speed": 0})
    cockpit.run(5)
    cockpit.run(3.1, speed=60)
    cockpit.rewire(text)
    cockpit.run(2)
    assert (cockpit.shows("d"), cockpit.take()) == ("00:05", [("pulse", "fired")])


def test_conditions_that_chase_each_other_are_named_and_do_not_hang():
    cockpit = Cockpit(
        '[machine.m]\nstates = ["x", "y"]\n'
        'transitions = [{when = true, from = "x", to = "y"}, {when = true, from = "y", to = "x"}]'
    )
    cockpit.run(0.1)
    assert cockpit.notices == ["var.m: this never comes to rest. Break the loop in its conditions"]


@pytest.mark.parametrize(
    ("labels", "shown"),
    [
        ('labels = ["OFF", "Sby"]', {0: "OFF", True: "Sby", 7: "07"}),
        ('labels = { -1 = "Lo", 0.333 = "10", nav = "n" }', {-1: "Lo", 1 / 3: "10", "nav": "n"}),
        ('labels = { true = "On", false = "" }', {True: "On", False: ""}),
        ('table = [[0, "OFF"], [4, "On"]]', {0: "OFF", 4.0: "On", 2: "02"}),
    ],
)
def test_labels_give_a_word_for_each_value(labels, shown):
    display = '[digits.mode]\nchip = "tm1637"\npins = { clk = 18, dio = 19 }\nwidth = 3\n'
    cockpit = Cockpit(f'{display}sim = {{ value = "mode", format = "02d", {labels} }}')
    for value, word in shown.items():
        cockpit.values["mode"] = value
        cockpit.run(0.1)
        assert cockpit.outputs["mode"].value == word
