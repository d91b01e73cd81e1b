"""Every shipped part can be drawn, and each sim can be searched."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from pitlink.cli.demo import dialect_for
from pitlink.cli.page import has_desktop
from pitlink.config.board_set import load_boards
from pitlink.contract.board import NO_DATA, OutputState
from pitlink.parts.base import Output, OutputKind
from pitlink.sims import connect, demo_flight, dialects
from pitlink.sims.xplane.search import search
from pitlink.web.legends import legends_of
from pitlink.web.widgets import widget_layout, widget_state
from tests.support import BOARDS


@pytest.fixture(scope="module")
def boards():
    return {board.name: board for board in load_boards([BOARDS], dialects())}


def test_every_shipped_control_has_a_widget_of_its_own(boards):
    for board in boards.values():
        for control in board.controls.values():
            assert widget_layout(board, control)["widget"] != "plain"
            if isinstance(control, Output):
                state = OutputState("1" if control.shows is OutputKind.TEXT else 1.0)
                assert widget_state(board, control, NO_DATA) != widget_state(board, control, state)


def test_an_unknown_kind_of_output_is_shown_as_text(boards):
    class Speaker(Output):
        shows = OutputKind.TEXT

        def attach(self, layout):
            pass

    board, speaker = boards["trainer"], Speaker(name="voice")
    assert widget_layout(board, speaker) == {"widget": "plain"}
    assert widget_state(board, speaker, OutputState("pull up")) == {"says": "pull up"}


@pytest.mark.parametrize(
    ("name", "reading", "angle"), [("heading", 90, 90), ("altimeter", 250, 90), ("climb", 0, 0)]
)
def test_needles_point_as_on_the_instrument(boards, name, reading, angle):
    board = boards["c172p-six-pack"]
    assert widget_state(board, board.controls[name], OutputState(reading))["angle"] == angle


def test_no_browser_opens_without_a_display(monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("DISPLAY", ":1")
    assert has_desktop()
    monkeypatch.delenv("DISPLAY")
    assert not has_desktop()


async def test_il2_is_searched_in_its_table():
    search = connect("devicelink", "127.0.0.1", 1).search
    for words in ("Gear", "landing gear", "gear landing", "undercarriage"):
        assert [(it.toml, it.kind) for it in await search(words, 1)] == [('"gear"', "switch")]
    inputs, outputs = [{it.name for it in await search("gear", 50, s)} for s in ("input", "output")]
    assert (inputs & outputs, "gear_crank" in inputs) == ({"gear"}, True)


async def test_xplane_is_searched_through_its_web_api():
    async def listing(request):
        names = {
            "datarefs": ["sim/a/flap_ratio", "sim/a/gear", 'flap"'],
            "commands": ["sim/a/flaps_up"],
        }
        return web.json_response({"data": [{"name": it} for it in names[request.match_info["it"]]]})

    app = web.Application()
    app.router.add_get("/api/{version}/{it}", listing)
    async with TestServer(app, host="127.0.0.1") as server:
        found = await search("127.0.0.1", server.port, "FLAP", 10)
        assert await search("127.0.0.1", server.port, "up flap", 10) == found[1:]
        assert await search("127.0.0.1", server.port, "flap", 10, "output") == found[:1]
    assert [it.toml for it in found] == ['"sim/a/flap_ratio"', '{ command = "sim/a/flaps_up" }']


def test_the_demo_works_or_explains_every_shipped_control(boards):
    for board in boards.values():
        dialect = dialect_for([board])
        assert demo_flight(dialect.name), board.name
        legends = legends_of([board], (dialect.name, None, None))
        assert len(legends["unwired"]) < len(board.controls) * 0.6, board.name
        assert bool(legends["unwired"]) == (board.name in legends["notes"]), board.name


def test_units_come_from_the_bindings_of_any_sim(boards):
    units = legends_of(list(boards.values()), ("devicelink", None, None))["units"]
    gauges = {it: units[f"c172p-six-pack.{it}"] for it in ("airspeed", "climb", "ball", "yoke")}
    assert gauges == {"airspeed": "kt", "climb": "ft/min", "ball": "deg", "yoke": ""}
    assert (units["trainer.readout"], units["il2-fighter.rpm"]) == ("m", "rpm")


def test_a_lamp_is_drawn_in_the_colour_of_its_lens(boards):
    board = boards["generic"]
    assert widget_state(board, board.controls["gear_nose"], OutputState(1))["color"] == "#00ff00"
