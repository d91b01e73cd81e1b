"""What is offered for a cockpit input, as judged from its bindings."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitlink.sims.flightgear.animations import controls_of
from pitlink.sims.flightgear.offers import offers_for
from pitlink.sims.flightgear.property_list import Budget, Prop, parse_xml
from tools.standins.flightgear.aircraft import (
    adjust,
    animation,
    assign,
    binding,
    clicked,
    cycle,
    knob,
    pick,
    script,
    scrolled,
    tags,
    xml,
)

TOGGLE = binding("property-toggle", "a")
SWITCH, BUTTON, KNOB = ("switch", (0, 1)), ("button", ()), ("knob", ())


def offers_in(body):
    tree = Prop()
    tree.read(parse_xml(xml(body)), {}, Budget(100_000))
    return offers_for(controls_of("file", tree, Budget(100_000)))


def offers_of(kind_and_body):
    return offers_in(animation(kind_and_body[0], "It", kind_and_body[1]))


def nasal(text):
    return script(f"<![CDATA[{text}]]>")


def only_if(condition, command, **keys):
    return binding(f"property-{command}", "a", tags(condition=condition, **keys))


def glide(start, end):
    return only_if(tags(equals=tags(property="a", value=start)), "interpolate", value=end, time=1)


POWER = tags(property="power")
NO_POWER = f"<not>{POWER}</not>"


@pytest.mark.parametrize(
    ("control", "expected"),
    [
        (clicked(cycle(1, 2), cycle(2, 1)), [("switch", (1, 2))]),
        (clicked(cycle("on", "off"), numbers=[0]), [("switch", ("off", "on"))]),
        (clicked(adjust(step=1, min=0, max=2, wrap=1), numbers=[0]), [SWITCH]),
        (clicked(cycle(2, 0, 1), numbers=[0]), [("selector", (0, 1, 2))]),
        (knob(action=cycle(0, 1, 4, 5, 2, wrap=0)), [("selector", (0, 1, 4, 5, 2))]),
        (knob(action=adjust(factor=-1, min=-1, max=1)), [("selector", (-1, 0, 1))]),
        (knob(action=adjust(factor=0.333, min=0, max=1)), [("selector", (0, 0.333, 0.666, 0.999))]),
        (knob(action=adjust(factor=0.1, min=0, max=1)), [KNOB]),
        (knob(action=adjust(factor=10, min=70, max=170)), [KNOB]),
        (
            clicked(
                assign(1) + adjust("b", step=1, max=2), assign(0) + adjust("b", step=-1, min=0)
            ),
            [("selector", (0, 1, 2))],
        ),
        (knob(action=adjust(min=0, max=8, wrap="true")), [KNOB]),
        (knob(action=adjust(min="0>", max="2 ")), [("selector", (0, 1, 2))]),
        # The release takes it out of its last position.
        (knob(action=adjust(min=0, max=2), release=adjust(step=0, max=1)), [SWITCH]),
        (knob(action=adjust(min=-1, max=1), release=assign(0)), [BUTTON, BUTTON]),
        (clicked(TOGGLE + tags(**{"mod-up": TOGGLE}), numbers=[0]), [BUTTON]),
        (
            clicked(TOGGLE, adjust("b", step=1), adjust("b", step=-1), numbers=[0, 3, 4]),
            [KNOB, SWITCH],
        ),
        (clicked(TOGGLE, assign(-1) + tags(**{"mod-up": assign(0)})), [SWITCH, BUTTON]),
        (scrolled(script("lamp.toggle()"), script("lamp.toggle()")), [BUTTON]),
        # Of two conditions that exclude each other, only one holds.
        (clicked(only_if(POWER, "toggle") + only_if(NO_POWER, "toggle"), numbers=[0]), [SWITCH]),
        (
            clicked(
                only_if(POWER, "assign", value=1) + only_if(NO_POWER, "assign", value=0),
                numbers=[0],
            ),
            [BUTTON],
        ),
        # The second condition is judged before the first binding's glide has begun.
        (clicked(glide(0, 1) + glide(1, 0), numbers=[0]), [SWITCH]),
        (knob(action=script("lamp.toggle()"), property="a"), [SWITCH]),
        (clicked(adjust(step=-10, min=225), adjust(step=10, max=700)), [KNOB]),
        (clicked(script("controls.gearDown(1)"), script("controls.gearDown(-1)")), [SWITCH]),
        (
            clicked(script("controls.stepMagnetos(1)"), script("controls.stepMagnetos(-1)")),
            [("selector", (0, 1, 2, 3))],
        ),
        (knob(action=script('plane.turn(cmdarg().getValue("offset"))')), [KNOB]),
    ],
)
def test_the_part_and_its_positions_follow_from_the_bindings(control, expected):
    assert [(it.kind, it.positions) for it in offers_of(control)] == expected


@pytest.mark.parametrize(
    ("text", "positions"),
    [
        ('setprop("a", 1 - getprop("a"))', (0, 1)),
        ('setprop("a", getprop("a") > 0 ? -1 : 1);', (-1, 1)),
        ('var p = "/" ~ "a"; # not "b"\n setprop(p, !getprop(p))', (0, 1)),
        ('if (!getprop("power")) return; interpolate("a", getprop("a") < 0.5, 2);', (0, 1)),
        ('var n = props.globals.getNode("a", 1); n.setBoolValue(!n.getBoolValue())', (0, 1)),
        ('setprop("a", math.mod(getprop("a") + 1, 3))', (0, 1, 2)),
        ('var v = getprop("a"); v += 2; if (v > 4 or v < 0) { v = 0 } setprop("a", v)', (0, 2, 4)),
        (
            'var v = getprop("a"); if (v == "L") setprop("a", "R");\n'
            'elsif (v == "R") setprop("a", "BOTH"); else setprop("a", "L");',
            ("L", "R", "BOTH"),
        ),
        (
            'foreach (var x; [1, 2]) f({a: x}); later(func { g() }); setprop("a", !getprop("a"))',
            (0, 1),
        ),
        ('settimer(func setprop("a", !getprop("a")), 1)', ()),
        ('setprop("a", plane.next(getprop("a")))', ()),
        ('setprop("a b", !getprop("a b"))', ()),
        ("(" * 900, ()),
    ],
)
def test_a_script_is_followed_as_far_as_it_can_be(text, positions):
    [offer] = offers_of(clicked(nasal(text), numbers=[0]))
    assert (offer.positions, offer.readback) == (positions, "/a" if positions else None)


WORDS = """setprop( getprop( "a" "" , ) ( { } [ ] ; if else return func var v = + - / ~ ! ? : 0
1e999 . and math.clamp( int( controls.gearDown( cmdarg() .getNode( .setValue( ' nil"""


@given(st.lists(st.sampled_from(WORDS.split()), max_size=25))
def test_any_script_is_offered_as_something(words):
    assert offers_of(scrolled(nasal(" ".join(words)), nasal(" ".join(words[1:]))))


def test_keys_that_each_choose_a_value_stay_buttons():
    offers = offers_in("".join(pick(f"Page{it}", assign(it)) for it in range(3)))
    assert [it.kind for it in offers] == ["button"] * 3


def test_left_and_right_are_opposites_only_for_a_knob():
    calls = ["leftDoor.open()", "rightDoor.open()", "gps.turnLeft()", "gps.turnRight()"]
    offers = offers_in("".join(pick(f"It{at}", script(it)) for at, it in enumerate(calls)))
    assert [it.kind for it in offers] == ["button", "button", "knob", "knob"]
    assert "through file/It3" in offers[2].note


def test_a_binding_that_many_controls_share_is_not_their_position():
    noise = binding("property-toggle", "noise")
    picks = (pick(f"It{at}", noise + binding("property-toggle", f"a{at}")) for at in range(10))
    offers = offers_in("".join(picks))
    assert [(it.readback, it.changes) for it in offers] == [
        (f"/a{at}", (f"/a{at}",)) for at in range(10)
    ]


def test_a_script_is_not_taken_to_flip_what_the_wheel_turns():
    _, body = clicked(script("trim.centre()"), adjust(step=1), adjust(step=-1), numbers=[0, 3, 4])
    turned = animation("rotate", "It", tags(property="a", factor=90))
    assert [it.kind for it in offers_in(animation("pick", "It", body) + turned)] == [
        "knob",
        "button",
    ]


def test_a_guard_is_named():
    [offer] = offers_of(clicked(only_if(tags(property="guard"), "toggle"), numbers=[0]))
    assert (offer.toml, offer.note) == ('{ control = "file/It" }', "it depends on /guard")
