"""Cockpit controls, as far as a sim without Nasal can show them."""

import pytest

from pitlink.contract.actions import Hold, Pulse, Set, Step, Way
from pitlink.contract.hazards import hazard_of
from pitlink.contract.sim import Described, Phase, SimState
from pitlink.sims.flightgear.client import connect
from tests.sims.flightgear.pilot import flying, verb
from tools.standins.flightgear.aircraft import FILES
from tools.standins.flightgear.server import StandIn

STARTER = verb(control="standin/Starter")


@pytest.fixture
def sim():
    with StandIn({"/one": 0.5, "/two": 0.25, "/lights/beacon": True}, FILES) as standin:
        yield standin


def scripts_run(sim):
    jobs = [args for name, args in sim.commands if name == "nasal"]
    return [
        binding["script"][0]
        for job in jobs
        for binding in job.get("down", []) * job["times"][0] + job.get("up", [])
    ]


async def test_controls_are_described_before_they_are_ready(sim):
    expected = {
        "standin/Beacon": ({Way.TOGGLE}, "/lights/beacon"),
        "standin/Dome": ({Way.TOGGLE}, "/lights/dome"),
        "standin/Door": ({Way.TOGGLE}, None),
        "standin/Gear": ({Way.TOGGLE}, "/controls/gear/gear-down"),
        "standin/Undercarriage": (set(), None),
        "standin/Slats": (set(), "/controls/flight/slats"),
        "standin/Flaps": ({Way.STEP}, "/flaps/lever"),
        "radio/Vol": ({Way.STEP, Way.SET}, "/one"),
        "radio[1]/Vol": ({Way.STEP, Way.SET}, "/two"),
        "clock/Set": (set(), None),
    }
    async with flying(sim, [], [verb(control=name) for name in expected]) as pilot:
        actual = {target.name: target for target in pilot.actual.values()}
        clicks = {Way.HOLD, Way.PULSE}
        assert {name: (it.ways - clicks, it.readback) for name, it in actual.items()} == expected
        assert actual["radio/Vol"].range == (0, 1)
        hazards = {name: hazard_of("a", it) for name, it in actual.items()}
        safe = {name: hazard.safe for name, hazard in hazards.items() if hazard}
        assert safe == {"standin/Gear": (1,), "standin/Undercarriage": ()}
        assert (pilot.values["/two"], pilot.values["/lights/dome"]) == (0.25, 0)
        news = [it for it in pilot.events if isinstance(it, Described | SimState)]
        is_ready = [getattr(it, "phase", None) == "running" and not it.unready for it in news]
        assert is_ready.index(True) == len(news) - 1


async def test_what_the_aircraft_lacks_is_named_and_does_nothing(sim):
    wrong = {
        verb(control="standin/beacon"): "did you mean standin/Beacon?",
        verb(control="standin/Beacon", mouse="right"): "use left or middle",
        verb(control="standin/Beacon", shift=True): "no shifted action",
        verb(control="standin/Typo"): "none of that name",
    }
    async with flying(sim, [], wrong) as pilot:
        pilot.send(*map(Pulse, wrong))
        await pilot.caught_up()
        for target, remedy in wrong.items():
            assert any(f"{target.name} does" in it and remedy in it for it in pilot.notices)
        assert not (scripts_run(sim) or sim.frozen or pilot.actual)


async def test_direction_button_and_shift_choose_the_bindings(sim):
    flaps = verb(control="standin/Flaps")
    others = [
        verb(control="standin/Flaps", shift=True),
        verb(control="standin/Beacon", mouse="middle"),
    ]
    async with flying(sim, [], [flaps, *others]) as pilot:
        pilot.send(
            Step(pilot.actual[flaps], 2), Step(flaps, -1), *map(Pulse, others), Set(flaps, 1)
        )
        await pilot.caught_up()
        assert scripts_run(sim) == ["up()", "up()", "down()", "emergency()", "test()"]
        assert "cannot be worked in that way" in pilot.undelivered[0].refusal


async def test_a_held_control_repeats_and_is_released_when_the_bridge_stops(sim):
    async with flying(sim, [], [STARTER]) as pilot:
        pilot.send(Hold(STARTER, down=True))
        await pilot.until(lambda: len(scripts_run(sim)) >= 4)
    *held, last = scripts_run(sim)
    assert (set(held), last) == ({"crank()"}, "rest()")


async def test_a_release_arrives_though_unwatched_and_sent_in_a_replay(sim):
    sim.replay()
    async with flying(sim, phase=Phase.REPLAY) as pilot:
        pilot.send(Pulse(STARTER), Hold(STARTER, down=False))
        await pilot.caught_up()
        sim.replay(False)
        await pilot.until(lambda: scripts_run(sim))
        assert scripts_run(sim) == ["rest()"]


async def test_search_gives_what_to_paste(sim):
    sim.set("/sim/checklists/item/name", "Beacon light")
    assert await connect(sim.host, sim.port).search("light BEACON") == [
        (
            "standin/Beacon",
            "Lights beacon; positions 0, 1; changes /lights/beacon",
            '{ control = "standin/Beacon" }',
            "switch",
            (0, 1),
        ),
        ("/lights/beacon", "now true", '"/lights/beacon"', "", ()),
    ]
    found = await connect(sim.host, sim.port).search("beacon", 50, "output")
    assert [it.name for it in found] == ["/lights/beacon"]
    sim.stop()
    assert await connect(sim.host, sim.port).search("beacon") == []
