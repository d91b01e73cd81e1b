import pytest

from pitlink.contract.actions import Hold, Set
from pitlink.sims import connect
from pitlink.sims.xplane.dialect import Held, Tap, target
from tests.sims.live import running
from tools.standins.xplane.model import HEADING, STARTER, TAIL
from tools.standins.xplane.server import StandIn
from tools.standins.xplane.web_server import WebStandIn
from tools.waiting import until_async

CRANK = Held(hold=STARTER).target()


@pytest.fixture
def xplane(monkeypatch):
    monkeypatch.delenv("PITLINK_XPLANE_WEB_PORT", raising=False)
    with StandIn() as standin:
        yield standin
    assert standin.model.breaches == []


@pytest.fixture
async def web(xplane, monkeypatch):
    standin = await WebStandIn(xplane.model).start()
    monkeypatch.setenv("PITLINK_XPLANE_WEB_PORT", str(standin.port))
    yield standin
    await standin.stop()


def client(xplane):
    return connect("xplane", "127.0.0.1", xplane.port)


def told(seen, *words):
    return sum(all(word in text for word in words) for text in seen.notices)


def test_the_usual_web_port_goes_only_with_the_usual_udp_port(xplane):
    assert client(xplane).web_port == 0
    assert connect("xplane", "127.0.0.1", 49000).web_port == 8086  # which is never run


async def test_it_follows_a_restart_and_unsubscribes_on_exit(xplane):
    async with running(client(xplane), [HEADING]) as seen:
        xplane.stop()
        await until_async(lambda: not seen.state.phase.takes_input)
        xplane.model.datarefs[HEADING] = 271.0
        xplane.start()
        await until_async(lambda: seen.values[HEADING] == 271)
    await until_async(lambda: not xplane.model.subscriptions)


async def test_without_the_web_api_holds_and_text_are_refused_by_name(xplane):
    sim = client(xplane)
    async with running(sim, [f"{TAIL}[text]"], [CRANK]) as seen:
        sim.send([Hold(CRANK, True), Set(target("a/b"), "words"), Set(target(HEADING), 5)])
        await until_async(
            lambda: len(seen.undelivered) == 2 and xplane.model.datarefs[HEADING] == 5
        )
    held, text = (it.refusal for it in seen.undelivered)
    assert STARTER in held and "text of a/b" in text
    assert told(seen, "cannot hold", STARTER) == told(seen, "text of", TAIL) == 1
    assert (seen.values, xplane.model.ran) == ({f"{TAIL}[text]": None}, {})


async def test_version_1_has_text_but_no_holds(xplane, web):
    await web.stop()
    web.version = 1
    await web.start()
    async with running(client(xplane), [TAIL], [CRANK]) as seen:
        await until_async(lambda: seen.values[TAIL] == "N172SP")
    assert len(seen.notices) == told(seen, "cannot hold", STARTER, "12.1.4") == 1


async def test_a_command_is_held_and_released_also_on_exit(xplane, web):
    sim = client(xplane)
    async with running(sim, [f"{TAIL}[text]"], [CRANK]) as seen:
        await until_async(lambda: seen.values[f"{TAIL}[text]"])
        sim.send([Hold(CRANK, True), Hold(CRANK, False), Hold(CRANK, True)])
        await until_async(lambda: len(web.presses) == 2)
        assert web.held == {STARTER}
    assert (web.held, seen.notices) == (set(), [])


async def test_a_release_survives_a_broken_connection_and_new_ids(xplane, web):
    sim = client(xplane)
    async with running(sim, [TAIL], [CRANK]) as seen:
        await until_async(lambda: seen.values[TAIL] == "N172SP")
        sim.send([Hold(CRANK, True)])
        await until_async(lambda: web.held)
        await web.stop()
        await until_async(lambda: seen.values[TAIL] is None)
        sim.send([Hold(CRANK, False)])
        await web.start()
        await until_async(lambda: not web.held and seen.values[TAIL] == "N172SP")
    assert web.presses == [STARTER]


async def test_text_is_written_and_read_back_without_control_characters(xplane, web):
    sim = client(xplane)
    async with running(sim, [TAIL]) as seen:
        await until_async(lambda: seen.values[TAIL] == "N172SP")
        sim.send([Set(target(TAIL), "D-E\x1b")])
        await until_async(lambda: seen.values[TAIL] == "D-E")
        sim.watch({f"{TAIL}[text]"}, set())
        await until_async(lambda: seen.values.get(f"{TAIL}[text]") == "D-E")


async def test_names_are_checked(xplane, web):
    targets = [Tap(command="sim/no/such_command").target(), target("sim/time/paused")]
    async with running(client(xplane), [f"{HEADING}[text]", "sim/no/such"], targets) as seen:
        await until_async(lambda: told(seen, "sim/time/paused", "written"))
    assert told(seen, "no command sim/no/such_command") == told(seen, "no dataref sim/no/such") == 1
    assert told(seen, "a number in", HEADING) == 1


async def test_a_probe_names_what_the_sim_lacks_and_changes_nothing(xplane, web):
    sim, absent = client(xplane), Tap(command="sim/no/command").target()
    assert await sim.probe({HEADING}, set()) is None
    async with running(sim, [HEADING]):
        found = await sim.probe({HEADING, "sim/no/dataref[2]"}, {CRANK, absent, target(HEADING)})
    assert found.faults.keys() == {"sim/no/dataref[2]", "sim/no/command"}
    assert xplane.model.ran == {}
