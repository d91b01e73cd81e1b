"""The instrument modules read the real c172p."""

import pytest

from pitlink.config.load import load_board
from pitlink.sims import dialects
from pitlink.wiring.outputs import Outputs
from tests.sims.flightgear.pilot import flying
from tests.support import BOARDS


@pytest.mark.flightgear
async def test_every_instrument_has_data_and_the_engines_gauges_are_true(flightgear):
    board = load_board(BOARDS / "instruments.toml", dialects())
    wiring = board.wiring("flightgear", "c172p").outputs
    names = {name for choices in wiring.values() for it in choices for name in it.references}
    switches = {"/controls/switches/master-bat": 1, "/autopilot/settings/heading-bug-deg": 123}
    flightgear.cold_and_dark()
    flightgear.set_all(switches)
    truth = {
        "engine_fuel.left": flightgear.get("/consumables/fuel/tank/level-gal_us"),
        "engine_fuel.right": flightgear.get("/consumables/fuel/tank[1]/level-gal_us"),
        "engine_manifold": flightgear.get("/environment/pressure-inhg"),
        "engine_rpm": 0,
        "flight_heading.bug": 123,
    }

    def shown():
        states = Outputs([(board, wiring)]).refresh(pilot.values, (), True, 0)[board.name]
        return {name: it.value for name, it in states.items()}

    async with flying(flightgear, names) as pilot:
        await pilot.until(lambda: None not in shown().values())
        await pilot.until(lambda: {it: shown()[it] for it in truth} == pytest.approx(truth, abs=1))
    flightgear.set_all(dict.fromkeys(switches, 0))
