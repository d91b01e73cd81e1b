"""The client against real FlightGear: what a stand-in cannot vouch for."""

import asyncio

import pytest

from pitlink.contract.actions import Adjust, Cycle, Pulse, Set, Swap, Toggle
from pitlink.contract.sim import Phase
from tests.sims.flightgear.pilot import flying, prop, verb

pytestmark = pytest.mark.flightgear
COURSE = "/instrumentation/nav/radials/selected-deg"


async def steps_and_changes_are_exact(sim, pilot):
    sim.set(COURSE, 10)
    pilot.send(*[Adjust(prop(COURSE), 1, 0, 360, wrap=True)] * 1000)
    await pilot.reads(COURSE, 290)
    pilot.send(*[Adjust(prop(COURSE), -1, 0, 360, wrap=True)] * 1000)
    await pilot.reads(COURSE, 10)
    for value in range(100, 140):
        await asyncio.to_thread(sim.set, COURSE, value)
        await pilot.reads(COURSE, value)


async def test_nothing_is_lost_before_or_after_a_reset(flightgear):
    async with flying(flightgear, [], [prop(COURSE)]) as pilot:
        await steps_and_changes_are_exact(flightgear, pilot)
        flight = pilot.state.flight
        await asyncio.to_thread(flightgear.reset)
        await pilot.until(
            lambda: pilot.state.flight != flight and pilot.state.phase.takes_input, 90
        )
        assert (pilot.state.parked, pilot.state.aircraft) == (True, "c172p")
        await steps_and_changes_are_exact(flightgear, pilot)
        assert pilot.notices == []


async def test_each_action_and_verb_lands(flightgear):
    flightgear.set_all({"/test/a": 1, "/test/b": 2, "/test/c": 0, "/test/text": ""})
    a, b, c, text = (prop(f"/test/{name}") for name in ("a", "b", "c", "text"))
    double = verb(command="property-multiply", args={"property": a.name, "factor": 2})
    script = verb(
        nasal='setprop("/test/a", getprop("/test/a") + step * size(word))',
        args={"step": 0.125, "word": '");#'},
    )
    awkward = 'é"); setprop("/test/a", 0); #\n'
    async with flying(flightgear, [], [a, b, c, text, double, script]) as pilot:
        pilot.send(Swap(a, b), Pulse(double), Pulse(script), Cycle(b, (0, 1, 7)), Toggle(c))
        pilot.send(Set(text, awkward))
        await pilot.reads(text.name, awkward)
        assert [flightgear.get(each.name) for each in (a, b, c)] == [4.5, 7, 1]


async def test_missing_and_undone_writes_are_named_but_a_rounded_one_is_not(flightgear):
    flightgear.cold_and_dark()
    typo, undone = prop("/controls/flight/flapz"), prop("/controls/engines/engine/mixture")
    radio = prop("/instrumentation/comm/frequencies/standby-mhz")
    async with flying(flightgear, [], [typo, undone, radio]) as pilot:
        pilot.send(Adjust(typo, 1), Set(typo, 1), Set(undone, 0.8), Set(radio, 118.02))
        await pilot.until(lambda: pilot.notices and len(pilot.undelivered) >= 3)
        await pilot.reads(radio.name, pytest.approx(118.015))
        [missing] = pilot.notices
        assert "did you mean /controls/flight/flaps?" in missing
        assert [it.action.target for it in pilot.undelivered] == [typo, typo, undone]
        assert flightgear.node(typo.name) is None and pilot.values[undone.name] == 0


async def test_pause_replay_and_reposition_are_seen(flightgear):
    flightgear.cold_and_dark()
    async with flying(flightgear, [], [prop(COURSE)]) as pilot:
        flight = pilot.state.flight
        flightgear.command("pause")
        await pilot.phase(Phase.PAUSED)
        pilot.send(Set(prop(COURSE), 33))
        await pilot.reads(COURSE, 33)
        flightgear.command("pause")
        flightgear.command("replay")
        await pilot.phase(Phase.REPLAY)
        flightgear.set("/sim/replay/disable", True)
        await pilot.phase(Phase.RUNNING)
        assert pilot.state.flight == flight
        await asyncio.to_thread(flightgear.reposition)
        await pilot.until(lambda: pilot.state.flight != flight and pilot.state.phase.takes_input)
        assert pilot.state.parked


async def test_a_thousand_values_share_one_listener(flightgear):
    paths = [f"/test/many/value[{n}]" for n in range(1, 1001)]
    flightgear.set_all({path: n / 8 for n, path in enumerate(paths)})
    others = {"/sim/aircraft": "c172p", "/controls/flight/auto-coordination": False}
    async with flying(flightgear, [*paths, *others]) as pilot:
        assert pilot.values == {path: n / 8 for n, path in enumerate(paths)} | others

        async def change(turn):
            # A listener would have rounded these to six decimals.
            changes = dict.fromkeys(paths[turn::10], -turn - 1.25e-07)
            flightgear.set_all(changes)
            await pilot.caught_up(rounds=2)
            assert {path: pilot.values[path] for path in changes} == pytest.approx(changes, 1e-10)

        await change(0)
        await pilot.until(lambda: listeners_on(flightgear, paths[1]) == 1)  # quiet values sleep
        await change(1)
        # The script ends by itself if the bridge falls silent, and must then be replaced.
        flightgear.nasal(
            'foreach (var it; props.globals.getNode("/sim/pitlink").getChildren())'
            '    it.getNode("changes").setValue("ended");'
        )
        await pilot.caught_up(rounds=2)
        await change(2)
        await pilot.until(lambda: listeners_on(flightgear, paths[3]) == 1)
    assert any(listeners_on(flightgear, paths[3]) == 0 for _ in range(20))


@pytest.mark.parametrize("others", [0, 200], ids=["listened to", "packed"])
async def test_a_property_that_is_removed_or_replaced_does_not_freeze(testbed, others):
    top = f"/test/removed{others}"
    paths = leaf, branch, swapped = [f"{top}/{name}/value" for name in ("leaf", "branch", "swap")]
    rest = dict.fromkeys((f"{top}/other[{n + 1}]" for n in range(others)), 1)
    testbed.set_all(dict.fromkeys(paths, 50) | rest)
    async with flying(testbed, [*paths, *rest]) as pilot:
        assert [pilot.values[path] for path in paths] == [50] * 3
        # The old nodes are kept, since FlightGear can crash when it frees one that was listened to.
        testbed.nasal(
            f'var top = props.globals.getNode("{top}");'
            f"globals.kept{others} = [];"
            'foreach (var name; ["leaf", "branch", "swap"])'
            f'    append(globals.kept{others}, top.getNode(name), top.getNode(name ~ "/value"));'
            'foreach (var name; ["leaf/value", "branch", "swap"]) top.getNode(name).remove();'
            f'setprop("{swapped}", 60);'
        )
        for path, value in {leaf: None, branch: None, swapped: 60}.items():
            await pilot.reads(path, value)
        assert testbed.node(branch) is None
        for value in 150, 151:
            testbed.set_all(dict.fromkeys(paths, value))
            for path in paths:
                await pilot.reads(path, value)


def listeners_on(sim, path):
    sim.nasal(f'setprop("/test/count", props.globals.getNode("{path}").getAttribute("listeners"))')
    return sim.get("/test/count")
