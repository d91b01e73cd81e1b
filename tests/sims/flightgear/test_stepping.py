"""How a cockpit control is stepped and slid, as judged from its bindings."""

import json

import pytest

from pitlink.contract.actions import Way
from pitlink.sims.flightgear import clicks
from pitlink.sims.flightgear.animations import controls_of
from pitlink.sims.flightgear.interaction import Cockpit
from pitlink.sims.flightgear.property_list import Budget, Prop, parse_xml
from tests.sims.flightgear.pilot import verb
from tools.standins.flightgear.aircraft import (
    adjust,
    animation,
    assign,
    binding,
    clicked,
    cycle,
    knob,
    script,
    scrolled,
    tags,
    xml,
)

FLAPS = "/controls/flight/flaps"
RISES, FALLS, UNKNOWN = (True, False), (False, True), (False, False)


def interaction_of(kind_and_body, mouse=None):
    kind, body = kind_and_body
    tree = Prop()
    tree.read(parse_xml(xml(animation(kind, "It", body))), {}, Budget(10_000))
    [control] = controls_of("file", tree, Budget(10_000))
    return Cockpit([control]).interaction(control, mouse)


def nasal_step(sign):
    return script(f'setprop("a", getprop("a") {sign} 1)')


@pytest.mark.parametrize(
    ("control", "readback", "direction"),
    [
        (clicked(adjust(step=1, max=5, wrap=1), adjust(step=-1, max=4, wrap=1)), "/a", RISES),
        (clicked(adjust(step=1), adjust(step=-1), numbers=(0, 2)), "/a", RISES),
        (clicked(cycle(0, 1, 2), cycle(2, 1, 0)), "/a", RISES),
        (clicked(cycle(0, 1, 2), cycle(0, 1, 2)), "/a", RISES),
        (clicked(cycle(1, 2, 0), cycle(0, 2, 1)), "/a", RISES),
        (clicked(cycle(0, 1, 2), cycle(0, 1, 2, offset=-1)), "/a", RISES),
        (clicked(cycle(0, 1, wrap="false"), cycle(1, 0, wrap="false")), "/a", RISES),
        (clicked(cycle("off", "on", "auto"), cycle("auto", "on", "off")), "/a", UNKNOWN),
        (clicked(assign(2, 1) + assign(1, 0), assign(0, 1) + assign(1, 2)), "/a", RISES),
        (clicked(assign(1), assign(0)), "/a", RISES),
        (clicked(nasal_step("+"), nasal_step("-")), "/a", RISES),
        (clicked(script("controls.flapsDown(1)"), script("controls.flapsDown(-1)")), FLAPS, RISES),
        (clicked(script("radio.tune(1);"), script("radio.tune( -1 )")), None, UNKNOWN),
        (clicked(script("radio.knobUp()"), script("radio.knobDown()")), None, UNKNOWN),
        (scrolled(cycle(0, 0.5, 1), cycle(1, 0.5, 0)), "/a", RISES),
        (scrolled(adjust(step=-1), adjust(step=1)), "/a", FALLS),
        (
            scrolled(script("controls.flapsDown(-1)"), script("controls.flapsDown(1)")),
            FLAPS,
            FALLS,
        ),
        (knob(action=adjust(factor=5)), "/a", RISES),
        (knob(action=adjust(factor=-0.1)), "/a", FALLS),
        (knob(action=adjust(step=1)), "/a", UNKNOWN),
        (knob(action=cycle(3, 2, 1, wrap=0)), "/a", FALLS),
        (knob(action=cycle(0, 1, 4, 5, 2, wrap=0)), "/a", UNKNOWN),
        (knob(increase=adjust(step=-2), decrease=adjust(step=2)), "/a", FALLS),
        (
            knob(
                action=adjust(),
                increase=script('plane.click("forward")'),
                decrease=script('plane.click("back")'),
            ),
            "/a",
            RISES,
        ),
        (knob(action=adjust(), increase=script("up()"), decrease=script("down()")), None, UNKNOWN),
        (
            knob(property="picture", increase=nasal_step("+"), decrease=nasal_step("-")),
            "/picture",
            UNKNOWN,
        ),
    ],
)
def test_a_control_that_goes_both_ways_steps_and_says_which_way(control, readback, direction):
    target = interaction_of(control).describe(verb(control="file/It"))
    assert Way.STEP in target.ways
    assert (target.readback, (target.steps_rise, target.steps_fall)) == (readback, direction)


@pytest.mark.parametrize(
    "control",
    [
        clicked(adjust(step=1), adjust(step=10)),
        clicked(adjust(step=1), adjust("b", step=-1)),
        clicked(cycle(0, 1, 2) + script("next()"), cycle(0, 1, 2) + script("next()")),
        clicked(cycle(0, 1), cycle(1, 0)),
        clicked(script("knob.push()"), script("knob.pull()")),
        clicked(*(assign(it) + f"<mod-up>{assign(0)}</mod-up>" for it in (1, -1))),
    ],
)
def test_two_buttons_that_are_not_opposites_make_no_steps(control):
    assert Way.STEP not in interaction_of(control).ways


def amounts(*gestures):
    return [float(gesture.down[0]["step"]) for gesture in gestures]


def test_a_click_stays_the_left_buttons_and_a_positive_step_counts_up():
    interaction = interaction_of(clicked(adjust(step=-1), adjust(step=1)))
    assert (amounts(interaction.click, *interaction.steps), interaction.direction) == (
        [-1, 1, -1],
        1,
    )
    assert Way.SET not in interaction.ways


def test_a_positive_step_is_the_mouse_button_that_was_named():
    interaction = interaction_of(clicked(adjust(step=1), adjust(step=-1)), mouse="middle")
    assert (amounts(interaction.click, *interaction.steps), interaction.direction) == (
        [-1, -1, 1],
        -1,
    )


def test_a_positive_step_stays_the_wheel_up_though_it_counts_down():
    assert amounts(*interaction_of(scrolled(adjust(step=-1), adjust(step=1))).steps) == [-1, 1]


@pytest.mark.parametrize(("command", "repeat"), [("adjust", 0.1), ("toggle", None), ("swap", None)])
def test_a_held_button_repeats_unless_that_would_undo_its_press(command, repeat):
    action = tags(repeatable="true") + binding(f"property-{command}", "a", tags(step=1))
    assert interaction_of(clicked(action, numbers=[0])).repeat == repeat


def flattened(node):
    if "children" not in node:
        return node["value"]
    return [(child["name"], flattened(child)) for child in node["children"]]


def test_a_lever_sets_each_of_a_sliders_bindings_under_its_own_condition():
    moves = [
        adjust(path, factor=factor, min=0, max=1, condition=tags(property=condition))
        for path, factor, condition in [("a", 0.05, "coarse"), ("a", 0.01, "fine"), ("b", 1, "on")]
    ]
    interaction = interaction_of(("slider", tags(action="".join(moves))))
    assert (interaction.readback, interaction.slide.range) == ("/a", (0, 1))
    job = flattened(json.loads(clicks.slide(interaction.slide, 1.5)))
    assert [dict(it) for name, it in job if name == "down"] == [
        {
            "command": "property-assign",
            "property": path,
            "value": 1,
            "condition": [("property", condition)],
        }
        for path, condition in [("/a", "/coarse"), ("/a", "/fine"), ("/b", "/on")]
    ]


@pytest.mark.parametrize(
    "moves",
    [
        adjust(min=0, max=35000) + adjust("b", min=28, max=31),
        adjust() + adjust("b"),
        adjust(factor=1, min=0, max=1) + adjust("b", factor=-1, min=0, max=1),
        adjust(min=0, max=1, mask="decimal"),
    ],
)
def test_no_lever_works_bindings_that_one_value_would_not_suit(moves):
    assert Way.SET not in interaction_of(knob(action=moves)).ways
