"""Reading an aircraft: the names of its controls, and files that are broken or hostile."""

import functools
import json
import posixpath
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitlink.sims.flightgear import aircraft, clicks
from pitlink.sims.flightgear.animations import controls_of
from pitlink.sims.flightgear.controls import find_control
from pitlink.sims.flightgear.dialect import indication
from pitlink.sims.flightgear.indications import WiredIndications
from pitlink.sims.flightgear.indicators import Model, Surroundings
from pitlink.sims.flightgear.interaction import Cockpit
from pitlink.sims.flightgear.listing import Listing
from pitlink.sims.flightgear.paths import normal_path
from pitlink.sims.flightgear.property_list import Budget, Prop, parse_xml
from pitlink.sims.flightgear.web import Web
from tools.standins.flightgear.aircraft import MAIN, animation, binding, model, pick, script, xml
from tools.standins.flightgear.server import StandIn

ENTITIES = b'<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><PropertyList>&c;</PropertyList>'
DOUBLING = {f"{n}.xml": xml(f'<a include="{n + 1}.xml"/>' * 2) for n in range(25)} | {
    "25.xml": xml("")
}


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        (
            {"0.xml": xml("", 'include="1.xml"'), "1.xml": xml('<a include="0.xml"/>')},
            "includes itself",
        ),
        ({"0.xml": xml(model("standin.xml"))}, "contains itself"),
        ({"0.xml": xml("<a>" * 5000 + "</a>" * 5000)}, "nests more than"),
        ({"0.xml": ENTITIES}, "DOCTYPE"),
        ({"0.xml": b"<PropertyList>"}, "not XML"),
        ({"0.xml": xml(" " * 9_000_000)}, "larger than 8 MB"),
        (
            {"0.xml": xml("", 'include="../../../../secret.xml"'), "/secret.xml": xml("")},
            "no file",
        ),
        (DOUBLING, "too large"),
    ],
)
async def test_a_bad_file_is_refused_by_name_and_the_rest_is_read(files, fault, monkeypatch):
    monkeypatch.setattr(aircraft, "MAX_NODES", 40_000)
    served = {posixpath.join("/aircraft-dir/Models", name): raw for name, raw in files.items()}
    served[MAIN] = xml(pick("Good", script("good()")) + model("0.xml"))
    with StandIn(files=served) as sim:
        async with Web(sim.host, sim.port) as web:
            read = await aircraft.AircraftCache().aircraft(web)
    assert [fault in text for text in read.faults] == [True]
    assert [control.name for control in read.controls] == ["standin/Good"]


async def test_a_name_needs_its_files_index_only_where_it_tells_two_controls_apart():
    def picks(*names):
        return "".join(pick(name, script(name)) for name in names)

    served = {
        MAIN: xml(picks("Door", "Key") + model("A/standin.xml") + model("B/standin.xml")),
        "/aircraft-dir/Models/A/standin.xml": xml(picks("Beacon", "Key", "Horn")),
        "/aircraft-dir/Models/B/standin.xml": xml(picks("Horn")),
    }
    with StandIn(files=served) as sim:
        async with Web(sim.host, sim.port) as web:
            read = await aircraft.AircraftCache().aircraft(web)
    assert [control.name.removeprefix("standin") for control in read.controls] == [
        *("/Door", "/Key", "/Beacon", "[1]/Key", "[1]/Horn", "[2]/Horn")
    ]
    for name, place in [("/Beacon", 2), ("[1]/Beacon", 2), ("/Key", 1), ("[1]/Key", 3)]:
        assert find_control(read, f"standin{name}") is read.controls[place]
    with pytest.raises(ValueError, match=r"use standin\[1]/Horn or standin\[2]/Horn"):
        find_control(read, "standin/Horn")
    with pytest.raises(ValueError, match="none of that name"):
        find_control(read, "standin[1]/Door")


TAGS = (
    "action increase decrease shift-action release mod-up binding binding condition command "
    "property script value min max button hovered label repeatable interval-sec shift-repeat"
)
TEXTS = [
    *("property-toggle", "property-adjust", "property-cycle", "property-swap", "nasal"),
    *("0", "3", "4", "-1e99", "", "a/b", "a b", "../..", 'setprop("a b", 1)', "é"),
]
tags = st.sampled_from(TAGS.split())
attributes = st.sampled_from(["", "", "", ' n="1"', ' n="x"', ' alias="."', ' alias="../type"'])


def element(content):
    return st.builds("<{0}{1}>{2}</{0}>".format, tags, attributes, content)


def wrapped(tag, content):
    return st.lists(content, max_size=3).map(lambda parts: f"<{tag}>{''.join(parts)}</{tag}>")


elements = st.recursive(
    element(st.sampled_from(TEXTS)),
    lambda inner: element(st.lists(inner, max_size=3).map("".join)),
    max_leaves=4,
)
bindings = st.builds(binding, st.sampled_from(TEXTS[:5]), st.sampled_from(TEXTS), elements)
actions = wrapped("action", bindings | elements | st.just("<button>0</button>"))


@given(st.sampled_from(["pick", "knob", "slider"]), st.lists(actions | elements, max_size=3))
def test_any_animation_is_left_out_or_can_be_listed_and_worked(kind, parts):
    tree = Prop()
    tree.read(parse_xml(xml(animation(kind, "It", "".join(parts)))), {}, Budget(10_000))
    for control in controls_of("file", tree, Budget(10_000)):
        assert {it.name for it in Listing(aircraft.Aircraft([control])).matching("")} <= {"file/It"}
        interaction = Cockpit([control]).interaction(control)
        sent = [
            clicks.click(interaction.click),
            *([clicks.slide(interaction.slide, 0.5)] if interaction.slide else []),
        ]
        sim = StandIn()
        for message in sent:
            sim._handle(None, json.loads(message))
        assert not sim.frozen


@given(st.binary(max_size=30), st.sampled_from([b"", b'<?xml version="1.0" encoding="', b"<a>"]))
def test_any_bytes_are_parsed_or_refused(raw, start):
    with suppress(ValueError):
        assert parse_xml(start + raw + b'"?></a>').tag == "a"


OUTPUT_TAGS = (
    "condition and or not equals less-than property property value expression sum div log table "
    "clip clipMin entry ind dep interpolation factor step bias offset min-deg emission red "
    "factor-prop format truncate scale precision-value name"
)
OUTPUT_TEXTS = ["a", "b", "a b", "", "0", "0.1", "1", "-1e99", "1e-99", "%s%d%%%99.99f%q"]
output_element = functools.partial(st.builds, "<{0}>{1}</{0}>".format)
output_parts = st.recursive(
    output_element(st.sampled_from(OUTPUT_TAGS.split()), st.sampled_from(OUTPUT_TEXTS)),
    lambda inner: output_element(
        st.sampled_from(OUTPUT_TAGS.split()), st.lists(inner, max_size=3).map("".join)
    ),
    max_leaves=6,
)


@given(
    st.sampled_from(["select", "material", "rotate", "textranslate", "number-value", "text-value"]),
    st.lists(output_parts, max_size=4).map("".join),
    st.sampled_from([None, True, 0, -2.5, 1e300, "NAV", "1e99"]),
)
def test_any_output_is_refused_or_can_be_listed_and_shown(kind, parts, held):
    parts += "<property>a</property>"
    text = f"<text><name>It</name><type>{kind}</type>{parts}</text>"
    tree = Prop()
    tree.read(
        parse_xml(xml(text if "-" in kind else animation(kind, "It", parts))), {}, Budget(999)
    )
    model = Model(tree, Surroundings(), Budget(10_000))
    found = model.indicators(model.glow_counts())
    read = aircraft.Aircraft(indicators=[replace(it, names=["f/It"]) for it in found.values()])
    assert {it.name for it in Listing(read).matching("")} <= {"f/It"}
    wired = WiredIndications({}, lambda notice: None)
    readings = {indication("f/It", part) for part in ("lamp", "needle", 1, 5)}
    wired.want(readings, read)
    assert wired.paths == set(map(normal_path, wired.paths))
    assert wired.update(wired.paths, dict.fromkeys(wired.paths, held)).keys() == readings
