"""The client against the stand-in, one bad habit at a time."""

import asyncio
import math

import pytest

from pitlink.contract.actions import (
    Adjust,
    Cause,
    Cycle,
    Intent,
    Pulse,
    Set,
    Swap,
    Target,
    Toggle,
    Way,
)
from pitlink.contract.sim import Phase, Readings, SimState, Undelivered
from pitlink.sims.flightgear.client import connect
from tests.sims.flightgear.pilot import Pilot, flying, prop, verb
from tools.standins.flightgear.server import StandIn, Untyped

FLAPS, LIGHT, COURSE, SPARE = "/controls/flaps", "/controls/light", "/nav/course", "/nav/spare"


@pytest.fixture
def sim():
    with StandIn({FLAPS: 0.0, LIGHT: False, COURSE: 10.0, SPARE: 99.0}) as standin:
        yield standin


async def test_first_values_and_parked_come_before_the_first_state_that_takes_input(sim):
    async with flying(sim, [FLAPS, "/not/there"], [prop(LIGHT)]) as pilot:
        before = pilot.events[: pilot.events.index(pilot.state)]
        sent = {k: v for it in before if isinstance(it, Readings) for k, v in it.changed.items()}
        assert sent == {FLAPS: 0.0, LIGHT: False, "/not/there": None}
        assert not any(isinstance(it, SimState) and it.phase.takes_input for it in before)
        assert (pilot.state.parked, pilot.state.aircraft) == (True, "standin")


async def test_no_change_is_lost_even_after_a_reset(sim):
    async with flying(sim, [COURSE]) as pilot:
        flights = []
        for _ in range(2):
            flights.append(pilot.state.flight)
            for value in range(20):
                sim.set(COURSE, value + 0.5)
                await pilot.reads(COURSE, value + 0.5)
            await asyncio.to_thread(sim.restart, loading=True)
            await pilot.phase(Phase.LOADING)
            pilot.send(Set(prop(FLAPS), 1.0))
            sim.set("/sim/fdm-initialized", True)
            await pilot.phase(Phase.RUNNING)
        await pilot.caught_up()
        assert flights[0] != flights[1]
        assert sim.get(FLAPS) == 0


async def test_every_kind_of_value_is_read(sim):
    given = [
        Untyped("0"),
        Untyped("false"),
        Untyped("1.5"),
        "007",
        None,
        math.inf,
        [1.5],
        "a\udce9",
    ]
    sim.properties.update({f"/v[{n}]": value for n, value in enumerate(given, 1)})
    paths = [f"/v[{n + 1}]" for n in range(len(given))]
    async with flying(sim, [*paths, "/controls[0]/flaps[0]"]) as pilot:
        values = [pilot.values[path] for path in paths]
        assert values == [0, False, 1.5, "007", None, None, 1.5, "a\ufffd"]
        assert pilot.values[FLAPS] == 0


async def test_each_action_lands_in_order(sim):
    course, spare = prop(COURSE), prop(SPARE)
    async with flying(sim, [], [course, spare, prop(LIGHT), prop(FLAPS)]) as pilot:
        pilot.send(*[Adjust(course, -1, 0, 360, wrap=True)] * 1000, Swap(course, spare))
        pilot.send(Toggle(prop(LIGHT)), Set(prop(FLAPS), 0.5), Cycle(prop(FLAPS), (0, 0.5, 1)))
        await pilot.reads(FLAPS, 1)
        await pilot.caught_up(rounds=4)
        assert [sim.get(path) for path in (COURSE, SPARE, LIGHT)] == [99, 90, True]
        assert pilot.notices == []


async def test_a_mistyped_path_is_named_once_never_created_and_taken_up_if_it_appears(sim):
    typo = prop("/contrls/flaps")
    toggle = verb(command="property-toggle", args={"property": typo.name})
    async with flying(sim, [], [typo, toggle]) as pilot:
        pilot.send(
            Set(typo, 1), Adjust(typo, 1), Toggle(typo), Swap(prop(FLAPS), typo), Pulse(toggle)
        )
        await pilot.until(lambda: pilot.notices)
        await pilot.caught_up(rounds=8)
        assert pilot.notices == [f"FlightGear has no property {typo.name}: did you mean {FLAPS}?"]
        assert typo.name not in sim.properties
        sim.set(typo.name, 7)
        await pilot.reads(typo.name, 7)


async def test_a_malformed_path_or_value_never_reaches_the_sim(sim):
    bad = Target("/controls/flap s", frozenset({Way.SET}))
    async with flying(sim, [], [prop(FLAPS)]) as pilot:
        with pytest.raises(ValueError, match="flap s"):
            pilot.client.watch({bad.name}, set())
        pilot.send(Set(bad, 1), Toggle(bad), Set(prop(FLAPS), math.nan), Set(prop(FLAPS), 0.25))
        await pilot.reads(FLAPS, 0.25)
        assert not sim.frozen
        assert [bool(it.refusal) for it in pilot.undelivered] == [True] * 3


@pytest.mark.parametrize("action", [Set(prop(FLAPS), 1), Adjust(prop(FLAPS), 0.1)])
async def test_an_undone_write_is_named_once_the_sim_runs_again(sim, action):
    sim.overwritten[FLAPS] = 0.0
    sim.pause()
    async with flying(sim, [], [prop(FLAPS)], Phase.PAUSED) as pilot:
        pilot.send(action)
        await pilot.caught_up(rounds=4)
        assert pilot.values[FLAPS] > 0 and not pilot.undelivered
        sim.pause(False)
        await pilot.until(lambda: pilot.undelivered)
        [refused] = pilot.undelivered
        assert refused.action is action
        assert f"did not keep what was written to {FLAPS}" in refused.refusal


async def test_a_stall_becomes_an_outage_in_which_only_releases_are_sent(sim):
    async with flying(sim, [], [prop(LIGHT), prop(FLAPS)]) as pilot:
        flight, sim.stalled = pilot.state.flight, True
        await pilot.phase(Phase.SILENT)
        pilot.send(Toggle(prop(LIGHT)), Set(prop(FLAPS), 1, cause=Cause(intent=Intent.RELEASE)))
        sim.stalled = False
        await pilot.phase(Phase.RUNNING)
        await pilot.caught_up()
        assert (sim.get(LIGHT), sim.get(FLAPS), pilot.state.flight) == (False, 1, flight)
        assert pilot.undelivered == [Undelivered(Toggle(prop(LIGHT)))]


async def test_a_replay_takes_no_input_and_a_reposition_is_a_new_flight(sim):
    async with flying(sim, [], [prop(LIGHT)]) as pilot:
        flight = pilot.state.flight
        sim.replay()
        await pilot.phase(Phase.REPLAY)
        pilot.send(Toggle(prop(LIGHT)))
        sim.replay(False)
        await pilot.phase(Phase.RUNNING)
        await pilot.caught_up()
        assert (sim.get(LIGHT), pilot.state.flight) == (False, flight)
        sim.set("/position/altitude-agl-ft", 3000.0)
        sim.set("/gear/gear/wow", False)
        await asyncio.to_thread(sim.reposition)
        await pilot.until(lambda: pilot.state.flight != flight and pilot.state.phase.takes_input)
        assert pilot.state.parked is False


# A YASim jet says that it runs even when it is cold.
JET = {"/sim/flight-model": "yasim", "/engines/engine/running": True}
BURNING = {"/engines/engine/fuel-flow-gph": 300.0}
CUTOFF = "/controls/engines/engine/cutoff"


@pytest.mark.parametrize(
    ("changes", "parked"),
    [
        ({"/gear/gear/wow": False}, True),
        ({"/position/altitude-agl-ft": 17.0}, True),
        ({"/gear/gear/wow": False, "/position/altitude-agl-ft": 50.0}, False),
        ({"/velocities/groundspeed-kt": 40.0}, False),
        ({"/engines/engine[3]/running": True}, False),
        ({"/velocities/groundspeed-kt": None}, None),
        ({"/rotors/main/rpm": 4.0}, True),
        ({"/rotors/main/rpm": 380.0}, False),
        (JET | {"/engines/engine/rpm": 0.0, CUTOFF: False}, True),
        (JET | {CUTOFF: True}, True),
        (JET | {CUTOFF: False, "/engines/engine/out-of-fuel": True}, True),
        (JET | {CUTOFF: False}, False),
        (JET | {CUTOFF: True, "/engines/engine/rpm": 22.0}, False),
        (JET | BURNING | {CUTOFF: True, "/controls/engines/engine/throttle": 0.0}, True),
        (JET | BURNING | {CUTOFF: True, "/controls/engines/engine/throttle": 0.6}, False),
        (JET | {"/sim/flight-model": "jsb", "/engines/engine/rpm": 0.0}, False),
    ],
)
async def test_parked(sim, changes, parked):
    sim.properties.update(changes)
    async with flying(sim) as pilot:
        assert pilot.state.parked is parked


async def test_watching_anew_gives_first_values_and_drops_old_listeners(sim):
    async with flying(sim, [FLAPS]) as pilot:
        pilot.client.watch({COURSE, "/sim/freeze/master"}, set())
        await pilot.reads(COURSE, 10)
        await pilot.reads("/sim/freeze/master", False)
        await pilot.until(lambda: FLAPS not in sim.listened)
        sim.set(FLAPS, 0.75)
        pilot.client.watch({FLAPS}, set())
        await pilot.reads(FLAPS, 0.75)


async def test_many_values_fall_back_on_listeners_where_nasal_does_not_run(sim):
    paths = [f"/many/value[{n}]" for n in range(1, 200)]
    sim.properties.update(dict.fromkeys(paths, 1.5))
    async with flying(sim, paths) as pilot:
        sim.set(paths[-1], 2.5)
        await pilot.reads(paths[-1], 2.5)


async def test_what_was_sent_is_delivered_before_stopping(sim):
    beep = verb(command="show-message", args={"label": 'a"b', "item": [1, {"x": True}]})
    async with flying(sim, [], [prop(FLAPS), beep]) as pilot:
        await pilot.until(pilot.client._session.is_answering)
        pilot.send(Pulse(beep), Set(prop(FLAPS), 1))
    sim.wait_for(FLAPS, 1)
    assert sim.commands[-1] == ("show-message", {"label": ['a"b'], "item": [1, {"x": [True]}]})


async def test_going_away_is_reported_and_the_same_flight_is_joined_again(sim):
    async with flying(sim, [FLAPS]) as pilot:
        flight = pilot.state.flight
        await asyncio.to_thread(sim.stop)
        await pilot.phase(Phase.AWAY)
        sim.set(FLAPS, 0.5)
        sim.start()
        await pilot.phase(Phase.RUNNING)
        assert (pilot.values[FLAPS], pilot.state.flight) == (0.5, flight)
        await asyncio.to_thread(sim.restart)
        await pilot.until(lambda: pilot.state.phase.takes_input and pilot.state.flight != flight)


async def test_another_server_on_the_port_is_named_once():
    visits = []

    async def refuse(reader, writer):
        visits.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as server:
        pilot = Pilot(connect(*server.sockets[0].getsockname()))
        await pilot.until(lambda: len(visits) >= 3)
        await pilot.stop()
    assert ["is not FlightGear" in text for text in pilot.notices] == [True]
