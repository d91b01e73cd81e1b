"""The panel flies while the aircraft is read, and what was read is remembered."""

import asyncio

import pytest

from pitlink.contract.actions import Pulse, Set
from pitlink.contract.sim import Phase
from pitlink.sims.flightgear import aircraft
from pitlink.sims.flightgear.client import connect
from pitlink.sims.flightgear.listing import Listing
from pitlink.sims.flightgear.model_files import Served
from pitlink.sims.flightgear.web import Web
from tests.sims.flightgear.pilot import Pilot, flying, prop, verb
from tools.standins.flightgear.aircraft import MAIN, animation, binding, model, pick, tags, xml
from tools.standins.flightgear.server import StandIn

PART = "/aircraft-dir/Models/part.xml"
SWITCH, LAMP = verb(control="part/Switch"), "lamp part/Lamp"


def part(path):
    lamp = animation("select", "Lamp", tags(condition=tags(property=path)))
    return xml(pick("Switch", binding("property-toggle", path)) + lamp)


@pytest.fixture
def sim():
    files = {MAIN: xml(model("part.xml") + model("later.xml")), PART: part("a")}
    with StandIn({"/a": True, "/b": False, "/flaps": 0.0}, files) as standin:
        yield standin


def slow_files(monkeypatch):
    """They arrive only once the event is set."""
    arrived, fetch = asyncio.Event(), Served.fetch

    async def late(files, url):
        await arrived.wait()
        return await fetch(files, url)

    monkeypatch.setattr(Served, "fetch", late)
    return arrived


async def read(sim):
    async with Web(sim.host, sim.port) as web:
        return await aircraft.AircraftCache().aircraft(web)


async def test_what_needs_no_model_does_not_wait_for_it(sim, monkeypatch):
    arrived = slow_files(monkeypatch)
    client = connect(sim.host, sim.port)
    client.watch({"/flaps", LAMP}, {SWITCH, prop("/flaps")})
    pilot = Pilot(client)
    try:
        await pilot.phase(Phase.RUNNING)
        pilot.send(Pulse(SWITCH), Set(prop("/flaps"), 0.5))
        await pilot.reads("/flaps", 0.5)
        assert (pilot.state.unready, pilot.values[LAMP]) == ({SWITCH}, None)
        arrived.set()
        await pilot.until(lambda: not pilot.state.unready)
        assert (pilot.values["/a"], pilot.values[LAMP]) == (True, True)
    finally:
        await pilot.stop()


async def test_a_known_aircraft_flies_before_its_files_arrive_and_then_follows_them(
    sim, monkeypatch
):
    await read(sim)
    arrived = slow_files(monkeypatch)
    sim.files[PART] = part("b")
    async with flying(sim, [LAMP], [SWITCH]) as pilot:
        assert (pilot.actual[SWITCH].readback, pilot.values[LAMP]) == ("/a", True)
        arrived.set()
        await pilot.reads(LAMP, False)
        assert pilot.actual[SWITCH].readback == "/b"


async def test_an_aircraft_is_read_again_only_if_a_file_has_changed_or_appeared(sim, monkeypatch):
    first = await read(sim)
    with monkeypatch.context() as patch:
        patch.delattr(aircraft, "controls_of")
        assert await read(sim) == first
    sim.files["/aircraft-dir/Models/later.xml"] = part("a")
    assert [it.name for it in (await read(sim)).controls] == ["part/Switch", "later/Switch"]
    sim.files[PART] = xml("")
    assert [it.name for it in (await read(sim)).controls] == ["later/Switch"]


@pytest.mark.parametrize(
    "damage",
    [lambda it: b"", lambda it: it[:-9], lambda it: it.replace(b"Switch", b"Swatch"), None],
    ids=["empty", "cut", "altered", "unwritable"],
)
async def test_a_damaged_or_unwritable_cache_does_no_harm(sim, pitlink_home, damage):
    first = await read(sim)
    [file] = pitlink_home.glob("aircraft/*")
    if damage:
        file.write_bytes(damage(file.read_bytes()))
    else:
        file.unlink()
        file.parent.rmdir()
        file.parent.touch()
    assert await read(sim) == first


async def test_entities_that_cannot_multiply_are_read(sim):
    sim.files[PART] = b'<!DOCTYPE PropertyList [<!ENTITY P "b">]>' + part("&P;")
    assert (await read(sim)).indicators[0].lit == ["property", "/b"]


async def test_a_lamp_is_listed_before_its_dark_face(sim):
    def face(name, value):
        shown = tags(equals=tags(property="caution-lamp", value=value))
        return animation("select", name, tags(condition=shown))

    sim.files[PART] = xml(face("Ctn", "0") + face("CtnLit", "1"))
    found = Listing(await read(sim)).matching("caution")
    assert [(it.name, it.description.split(";")[0]) for it in found] == [
        ("part/CtnLit", "Caution lamp"),
        ("part/Ctn", "Caution lamp"),
    ]
