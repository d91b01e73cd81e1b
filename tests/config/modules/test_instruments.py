"""The library's instruments, and files that have no board."""

import math

import pytest

from pitlink.config.editing.channels import share_of, with_share
from pitlink.config.faults import ConfigError
from pitlink.config.load import load_board
from pitlink.parts.instruments import Compass
from pitlink.sims import dialects
from pitlink.wiring.outputs import Outputs
from tests.support import BOARDS
from tests.support.daemon import pitlink

SHIPPED = BOARDS / "instruments.toml"
SIX = ["airspeed", "attitude", "altimeter", "turn", "heading", "climb"]
SCREEN = 'chip = "gc9a01", pins = { din = 23, clk = 18, cs = 19, dc = 16 }'
NEEDLES, ENGINE = "sim/cockpit2/gauges/indicators/", "sim/cockpit2/engine/indicators/"
# Each sim is in the same climbing turn to the right.
FLIGHT = {
    "flight_airspeed": 100,
    "flight_attitude.roll": 20,
    "flight_turn": 1,
    "flight_climb": 1000,
    "engine_rpm": 2400,
    "engine_oil_temperature": 212,
}
FLIGHTGEAR = {
    "/instrumentation/airspeed-indicator/indicated-speed-kt": 100,
    "/instrumentation/attitude-indicator/indicated-roll-deg": 20,
    "/instrumentation/turn-indicator/indicated-turn-rate": 1,
    "/instrumentation/vertical-speed-indicator/indicated-speed-fpm": 1000,
}
XPLANE = {
    NEEDLES + "airspeed_kts_pilot": 100,
    NEEDLES + "roll_vacuum_deg_pilot": 20,
    NEEDLES + "turn_rate_roll_deg_pilot": 20,
    NEEDLES + "vvi_fpm_pilot": 1000,
    ENGINE + "engine_speed_rpm[0]": 2400,
}
OIL, IN_CELSIUS = ENGINE + "oil_temperature_deg_C[0]", "sim/aircraft/engine/acf_oilT_is_C"
C172P_OIL = "/engines/active-engine/indicated-oil-final-temperature-degf"
IL2 = {"airspeed_indicated": 185.2, "roll": -20, "turn_rate": -math.radians(3)}


def load(tmp_path, text):
    (path := tmp_path / "p.toml").write_text(f'[board]\nname = "p"\n{text}', encoding="utf-8")
    return load_board(path, dialects())


@pytest.mark.parametrize(
    ("sim", "aircraft", "values"),
    [
        (
            "flightgear",
            "pa28",
            FLIGHTGEAR | {"/engines/engine/rpm": 2400, "/engines/engine/oil-temperature-degf": 212},
        ),
        ("flightgear", "c172p", FLIGHTGEAR | {"/engines/active-engine/rpm": 2400, C172P_OIL: 212}),
        ("xplane", None, XPLANE | {OIL: 100, IN_CELSIUS: 1}),
        ("xplane", None, XPLANE | {OIL: 212, IN_CELSIUS: 0}),
        (
            "devicelink",
            None,
            IL2 | {"vertical_speed": 5.08, "engine_rpm[0]": 2400, "oil_temp_out[0]": 100},
        ),
    ],
)
def test_every_sim_gives_the_same_readings(sim, aircraft, values):
    board = load_board(SHIPPED, dialects())
    states = Outputs([(board, board.wiring(sim, aircraft).outputs)]).refresh(values, (), True, 0)
    assert {it: states[board.name][it].value for it in FLIGHT} == pytest.approx(FLIGHT, rel=1e-3)


@pytest.mark.parametrize(
    ("keys", "names"),
    [("", SIX), ("turn = []", SIX[:3] + SIX[4:]), ("climb = {}\nheading = {}", SIX[4:])],
)
def test_a_module_of_instruments_is_whole_unless_some_are_chosen(tmp_path, keys, names):
    board = load(tmp_path, f'[module.m]\ntype = "six-pack"\n{keys}')
    assert list(board.controls) == [f"m_{it}" for it in names]


@pytest.mark.parametrize(
    ("module", "part"), [*(("six-pack", it) for it in SIX), ("engine-gauges", "fuel")]
)
def test_each_fits_a_screen_on_a_board_of_its_own(tmp_path, module, part):
    board = load(
        tmp_path, f'chip = "esp32"\n[module.m]\ntype = "{module}"\n{part} = {{ {SCREEN} }}'
    )
    assert [it.driver for it in board.layout.devices] == ["screen"]


@pytest.mark.parametrize("row", [SIX[:3], SIX[3:]])
def test_each_row_of_the_six_pack_fits_a_plain_esp32(tmp_path, row):
    parts = (
        f"{it} = {{ {SCREEN.replace('19', cs)} }}"
        for it, cs in zip(row, ("19", "21", "22"), strict=True)
    )
    board = load(tmp_path, 'chip = "esp32"\n[module.m]\ntype = "six-pack"\n' + "\n".join(parts))
    assert len(board.layout.devices) == 3


@pytest.mark.parametrize("text", ["", "[led.a]\npin = 4", f"[compass]\na = {{ {SCREEN} }}"])
def test_anything_else_still_needs_a_chip(tmp_path, text):
    with pytest.raises(ConfigError, match="`chip` is missing"):
        load(tmp_path, text)


@pytest.mark.parametrize("command", ["flash", "test", "virtual"])
def test_commands_for_a_board_say_that_there_is_none(command):
    refused = pitlink(command, SHIPPED)
    assert (refused.returncode, "is only on the page" in refused.stderr) == (1, True)


def test_init_does_not_advise_flashing_them(tmp_path):
    assert "Next: pitlink run" in pitlink("init", "instruments", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("was", "channel", "share", "wanted"),
    [
        ('"/a"', "bug", '"/b"', '{ value = "/a", bug = "/b" }'),
        ('{ value = "/a", bug = "/b" }', "", "", '{ bug = "/b" }'),
        ('{ value = "/a", bug = "/b" }', "bug", "", '{ value = "/a" }'),
        ('{ bug = "/b" }', "bug", "", ""),
        ('"/a"', "", '["/c", "/d"]', '["/c", "/d"]'),
    ],
)
def test_one_reading_is_edited_and_the_other_kept(was, channel, share, wanted):
    compass = Compass(name="c")
    assert with_share(compass, channel, was, share) == wanted
    assert share_of(compass, channel, wanted) == share


def test_choices_that_the_file_could_not_hold_are_refused_and_not_lost():
    with pytest.raises(ValueError, match="several choices"):
        with_share(Compass(name="c"), "bug", '[{ when = "{/x}", value = "/c" }, "/d"]', '"/b"')


@pytest.mark.parametrize("names", [SIX[:3], SIX[3:]])
def test_each_row_of_the_six_pack_fits_a_plain_esp32_as_the_manual_says(tmp_path, names):
    parts = [
        f"{name} = {{ {SCREEN.replace('19', cs)} }}"
        for name, cs in zip(names, ("19", "21", "22"), strict=True)
    ]
    board = load(tmp_path, "\n".join(['chip = "esp32"', '[module.f]\ntype = "six-pack"', *parts]))
    assert [it.driver for it in board.layout.devices] == ["screen"] * 3
