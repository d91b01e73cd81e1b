"""Both kinds of CDU in real FlightGear. testbed/cdu.nas draws them."""

import asyncio

import pytest

from pitlink.contract.styled import Cell, cells, style
from pitlink.sims.flightgear.dialect import DIALECT
from pitlink.testing import VirtualBoard
from tests.sims.flightgear.pilot import flying
from tests.support.daemon import Daemon

pytestmark = pytest.mark.flightgear

CANVAS, LINES, TYPO = (
    DIALECT.indication(name, (24, 14)) for name in ("Test CDU", "/instrumentation/cdu", "MCDU")
)
MENU = {
    0: "          MENU",
    1: "FROM",
    2: "                    KSFO",
    5: "           TWICE",
    8: "□□                     →",
    10: "OLD",
}
IDENT = {
    0: "          IDENT      1/2",
    1: "MODEL",
    2: "777                 GE90",
    12: "<INDEX     OK       SET>",
}


@pytest.fixture
def sim(testbed):
    testbed.nasal("cdu.draw();")
    return testbed


def page_of(pilot, reading):
    return cells(pilot.values.get(reading) or "", 14, 24, "#123456")


async def shows(pilot, reading, rows):
    def shown():
        lines = ("".join(it.character for it in row).rstrip() for row in page_of(pilot, reading))
        return {number: line for number, line in enumerate(lines) if line}

    await pilot.until(lambda: pilot.values.get(reading) is not None and shown() == rows)


async def test_a_canvas_is_followed_through_every_kind_of_change(sim):
    async with flying(sim, {CANVAS}) as pilot:
        await shows(pilot, CANVAS, MENU)
        page = page_of(pilot, CANVAS)
        assert [page[0][10], page[1][0], page[2][20], page[5][11], page[8][0]] == [
            Cell("M", "#ffffff"),
            Cell("F", "#00ff00", is_small=True),
            Cell("K", "#00ffff"),
            Cell("T", "#00ff00"),
            Cell("□", "#ff8800"),
        ]
        rows = dict(MENU)
        for script, changed in [
            ('cdu.scratchpad.setText("1");', {13: "1"}),
            ('cdu.scratchpad.setText("1.");', {13: "1."}),
            (f'cdu.scratchpad.setText("5°\\x1f\\"{style("#ff0000")}%s");', {13: '5°?"?%s'}),
            ("cdu.hidden.show();", {3: "SECRET"}),
            ("cdu.moved.setTranslation(0, 240);", {5: " TWICE"}),
            ('cdu.rebuild("NEW");', {10: "NEW"}),
            ("cdu.title.hide();", {0: ""}),
        ]:
            await asyncio.to_thread(sim.nasal, script)
            rows = {number: line for number, line in (rows | changed).items() if line}
            await shows(pilot, CANVAS, rows)
        await asyncio.to_thread(sim.nasal, "cdu.page.hide();")
        await shows(pilot, CANVAS, {})
        await asyncio.to_thread(sim.nasal, "cdu.screen.del(); cdu.screen = nil;")
        await pilot.reads(CANVAS, None)
        await asyncio.to_thread(sim.nasal, "cdu.draw();")
        await shows(pilot, CANVAS, MENU)


async def test_text_properties_are_followed_and_a_wrong_name_lists_the_right_ones(sim):
    async with flying(sim, {LINES, TYPO}) as pilot:
        await shows(pilot, LINES, IDENT)
        page = page_of(pilot, LINES)
        assert [page[row][0].is_small for row in (1, 2)] == [True, False]
        await asyncio.to_thread(sim.nasal, 'setprop("/instrumentation/cdu/input", "007");')
        await shows(pilot, LINES, IDENT | {13: "007"})
        await pilot.until(lambda: pilot.notices)
        (notice,) = pilot.notices
        assert 'no CDU called "MCDU"' in notice
        assert '"/instrumentation/cdu", "Test CDU"' in notice
        assert pilot.values[TYPO] is None
        assert (await pilot.client.probe({LINES, CANVAS, TYPO}, set())).faults == {TYPO: notice}
        found = await pilot.client.search("cdu", wanted="output")
        assert [it.name for it in found if it.kind == "grid"] == [
            "/instrumentation/cdu",
            "Test CDU",
        ]


async def test_a_script_that_dies_gives_no_data_until_it_is_started_again(sim):
    end_them = (
        'foreach (var it; props.getNode("/sim/pitlink").getChildren()) it.setValue("poll", -1);'
    )
    async with flying(sim, {CANVAS}) as pilot:
        await shows(pilot, CANVAS, MENU)
        await asyncio.to_thread(sim.nasal, end_them + 'cdu.rebuild("NEW");')
        await pilot.reads(CANVAS, None)
        await shows(pilot, CANVAS, MENU | {10: "NEW"})


def test_a_screen_shows_it_before_and_after_a_reset(sim, tmp_path):
    file = tmp_path / "cdu.toml"
    file.write_text(
        """
        board = { name = "cdu", chip = "esp32" }
        [grid.screen]
        chip = "st7796"
        pins = { din = 23, clk = 18, cs = 19, dc = 16 }
        rotation = 90
        flightgear.control = "Test CDU"
        """
    )

    def is_menu(rows):
        return {number: it.rstrip() for number, it in enumerate(rows) if it.strip()} == MENU

    with (
        VirtualBoard(file) as board,
        Daemon(file, "--port", board.port, "--flightgear", sim.address),
    ):
        board.wait_for("screen", is_menu, timeout=60)
        sim.reset()
        board.wait_for("screen", lambda rows: "".join(rows or "").strip() == "NO DATA", timeout=60)
        sim.nasal("cdu.draw();")
        board.wait_for("screen", is_menu, timeout=60)
