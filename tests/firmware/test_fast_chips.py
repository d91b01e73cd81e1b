"""The GPIO registers and the clock of each chip, and pulses that rely on no call being slow."""

import pytest

from pitlink.emulator.panel import HardwareError
from pitlink.emulator.virtual import processor
from pitlink.link.protocol.events import ConsoleLine, FirmwareError
from tools.rv32.board import Rv32Board

# The lowest and highest GPIOs that a contact may have, then STEP and DIR, and the top speed in MHz.
CHIPS = {
    "esp32": ((4, 33), (32, 27), 240),
    "esp32s2": ((1, 42), (41, 21), 240),
    "esp32s3": ((1, 48), (47, 21), 240),
    "esp32c3": ((0, 10), (7, 1), 160),
    "esp32c6": ((0, 23), (22, 1), 160),
}
NEEDLE = 'stepper.it = { motor = "step-dir", range = [0, 150], pins = %s }\n'
# The tables of each part that is timed by the firmware, and what its model says if it is hurried.
TIMED = {
    "step-dir": (NEEDLE % [4, 5], "STEP or DIR stood for under 2 us"),
    "max7219": (
        'digits.it = { chip = "max7219", pins = { din = 4, clk = 5, cs = 13 }, width = 4 }',
        "LOAD lasted under 1 us",
    ),
    "tm1637": (
        'digits.it = { chip = "tm1637", pins = { clk = 4, dio = 5 }, width = 4 }',
        "faster than 250 kHz|under 1 us",
    ),
    "tm1638": (
        'digits.it = { chip = "tm1638", pins = { stb = 4, clk = 5, dio = 13 }, width = 4 }',
        "STB lasted under 1 us",
    ),
    "74hc595": (
        'chip.c = { type = "74hc595", pins = { din = 4, clk = 5, latch = 13 } }\n'
        'led.it.pin = "c.1"',
        "the latch lasted under 1 us",
    ),
    "74hc165": (
        'chip.c = { type = "74hc165", pins = { data = 4, clk = 5, load = 13 } }\n'
        'switch.s.pin = "c.1"',
        "the load line lasted under 1 us",
    ),
}
SETTLING = {
    "4051": 'chip.c = { type = "4051", pins = { signal = 4, select = [5, 13, 14] } }',
    "matrix": 'chip.c = { type = "matrix", pins = { rows = [4, 5], columns = [13] } }',
}


@pytest.mark.parametrize("chip", CHIPS)
def test_each_chip_is_read_and_stepped_through_its_registers_at_its_top_speed(build, chip):
    (low, high), pins, megahertz = CHIPS[chip]
    rig = build(f"switch.low.pin = {low}\nswitch.high.pin = {high}\n" + NEEDLE % list(pins), chip)
    for name in ("low", "high", "low"):
        rig.board.set(name, not rig.board.read(name))
    rig.show(it=20)
    rig.run(800)
    assert (rig.values("low"), rig.values("high"), rig.board.read("it")) == ([1, 0], [1], 20)
    assert rig.board.modules["machine"].freq() == megahertz * 1_000_000


def test_coils_may_lie_in_both_registers(build):
    rig = build('stepper.it = { motor = "28byj-48", pins = [4, 32, 5, 33], range = [0, 1536] }')
    rig.show(it=30)
    rig.run(800)
    assert rig.board.read("it") == 30


@pytest.mark.parametrize(
    ("name", "megahertz", "has_pins"),
    [
        ("ESP32-PICO-D4", 240, True),
        ("ESP32-D2WD", 160, True),
        ("ESP32-UNICORE", 160, True),
        ("ESP32-H2", 160, False),
    ],
)
def test_a_makers_name_for_its_chip_is_understood(build, name, megahertz, has_pins):
    main = f"import sys\nsys.implementation._machine = 'A board with {name}'\n"
    main += "import pitboard.main\npitboard.main.run()"
    rig = build("switch.it.pin = 4", connect=has_pins, files={"/main.py": main})
    if not has_pins:
        with pytest.raises(TimeoutError):
            rig.connect()
        assert "pins of an ESP32H2 are not known" in rig.events(FirmwareError)[0].text
    assert rig.board.modules["machine"].freq() == megahertz * 1_000_000


@pytest.fixture
def instant(build, monkeypatch):
    """Makes a rig on which a call to a pin or to the clock takes no time at all."""
    monkeypatch.setattr(processor, "CALL_US", 0)
    return build


def forget_pauses(rig):
    rig.board.modules["pitboard.clock"].sleep_us = lambda duration: None


def work(rig, value):
    if "it" in rig.layout.painters:
        rig.show(it=str(value) if rig.board.board.controls["it"].kind == "digits" else value)
    else:
        rig.board.set("s", bool(value))
    rig.run(150)


@pytest.mark.parametrize("part", TIMED)
def test_no_pulse_is_too_short_on_an_instant_processor(instant, part):
    rig = instant(TIMED[part][0])
    work(rig, 1)
    assert float(rig.board.read("it") if "it" in rig.layout.painters else rig.values("s")[0]) == 1


@pytest.mark.parametrize("part", ["step-dir", "tm1637", "74hc595", "74hc165"])
def test_the_models_notice_when_the_pauses_are_left_out(instant, part):
    tables, complaint = TIMED[part]
    rig = instant(tables)
    forget_pauses(rig)
    with pytest.raises(HardwareError, match=complaint):
        work(rig, 1)


@pytest.mark.parametrize(("part", "pin"), [("max7219", 13), ("tm1638", 4)])
def test_the_models_notice_a_strobe_that_takes_no_time(instant, part, pin):
    tables, complaint = TIMED[part]
    main = f"from machine import Pin\nline = Pin({pin}, Pin.OUT, value=1)\nline(0)\nline(1)"
    with pytest.raises(HardwareError, match=complaint):
        instant(tables, connect=False, files={"/main.py": main}).run(200)


@pytest.mark.parametrize("part", SETTLING)
def test_a_line_settles_only_because_of_its_pause(instant, part):
    rig = instant(f'{SETTLING[part]}\nswitch.s.pin = "c.0"\nswitch.next.pin = "c.1"')
    work(rig, 1)
    assert (rig.values("s"), rig.values("next")) == ([1], [])
    forget_pauses(rig)
    rig.run(150)
    assert (rig.values("s"), rig.values("next")) != ([1], [])


def test_soft_spi_without_its_delays_is_too_fast(build):
    main = "import pitboard.main, pitboard.pins\npitboard.pins.SPI_HERTZ = 1_200_000\n"
    with pytest.raises(HardwareError, match="the clock is 20000000 Hz"):
        build(TIMED["max7219"][0], files={"/main.py": main + "pitboard.main.run()"}).run(100)


@pytest.mark.rv32
def test_ctrl_c_stops_machine_code_that_has_more_steps_than_time(build):
    motor = 'motor = "step-dir", microsteps = 256, range = [0, 38400], smooth_ms = 20'
    pins = ([0, 1], [3, 4], [5, 6], [7, 10])
    tables = "".join(f"stepper.m{n} = {{ {motor}, pins = {it} }}\n" for n, it in enumerate(pins))
    rig = build(tables, "esp32c3", runner=Rv32Board)
    rig.show(m0=38400, m1=38400, m2=38400, m3=38400)
    rig.run(150)
    rig.board.write(b"\r\3")
    rig.run(100)
    stopped_at = rig.board.read("m3")
    rig.run(500)
    assert any(line.is_repl for line in rig.events(ConsoleLine))
    assert rig.board.read("m3") == stopped_at > 100
