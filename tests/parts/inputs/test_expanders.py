import pytest

from pitlink.link.protocol.events import ChipBack, ChipMissing, PinValue
from pitlink.parts.timing import estimate

BUS = "pins = { sda = 21, scl = 22 }"
GRID = "pins = { rows = [16, 17, 18, 19], columns = [21, 22, 23, 25, 26] }"
READERS = {
    "pcf8574": (f'type = "pcf8574", {BUS}', 8),
    "pcf8575": (f'type = "pcf8575", {BUS}', 16),
    "74hc165": ('type = "74hc165", pins = { data = 34, clk = 18, load = 19 }, chain = 3', 24),
    "4067": ('type = "4067", pins = { select = [16, 17, 18, 19], signal = 23 }', 16),
    "4051": ('type = "4051", pins = { select = [16, 17, 18], signal = 23 }', 8),
    "matrix": (f'type = "matrix", {GRID}, diodes = true', 20),
}
LAMPS = {
    "pcf8574": (READERS["pcf8574"][0], 7),
    "pcf8575": (READERS["pcf8575"][0], 12),
    "74hc595": (
        'type = "74hc595", pins = { din = 23, clk = 18, latch = 19, oe = 4 }, chain = 3',
        17,
    ),
}


def switches(chip, count):
    return f"chip.x = {{ {chip} }}\n" + "".join(
        f'switch.s{n}.pin = "x.{n}"\n' for n in range(count)
    )


@pytest.mark.parametrize("kind", READERS)
def test_each_pin_is_read_as_itself_within_the_estimate(build, kind):
    chip, count = READERS[kind]
    rig = build(switches(chip, count))
    for n in range(count):
        rig.board.set(f"s{n}", True, bounce_ms=0, wait=False)
        rig.run(2 * estimate(rig.layout, 8).scan_ms)
        assert [len(rig.values(f"s{m}")) for m in range(count)] == [m <= n for m in range(count)]


@pytest.mark.parametrize("kind", READERS)
def test_a_knob_keeps_up_with_its_estimate(build, kind):
    rig = build(switches(READERS[kind][0], 6) + 'knob.k.pins = ["x.6", "x.7"]')
    rig.board.turn("k", 6, rate=estimate(rig.layout, 8).knob_rates["k"])
    rig.board.turn("k", -1)
    rig.run(20)
    assert rig.detents("k") == [1] * 6 + [-1]


@pytest.mark.parametrize("kind", ["pcf8574", "pcf8575", "74hc165"])
def test_a_missing_chip_is_named_and_read_afresh(build, kind):
    rig = build(switches(READERS[kind][0], 2))
    rig.board.set("s1", True)
    rig.board.detach("x")
    rig.board.set("s1", False)
    assert rig.events(ChipMissing) == [ChipMissing("x")] and rig.values("s1") == [1]
    rig.board.attach("x")
    rig.wait(ChipBack)
    rig.run(20)
    assert (rig.values("s0"), rig.values("s1")) == ([], [1])
    assert rig.readings("s0") == rig.readings("s1") == [None, 0]


@pytest.mark.parametrize("kind", LAMPS)
def test_lamps_never_glitch_and_come_back_after_a_dip(build, kind):
    chip, pin = LAMPS[kind]
    lamps = {"near": 1, "far": pin}
    rig = build(
        f"chip.x = {{ {chip} }}\n"
        + "".join(f'led.{name} = {{ pin = "x.{n}", invert = true }}\n' for name, n in lamps.items())
    )
    rig.connect()
    assert {look for name in lamps for _, look in rig.board.history(name)} == {0.0}
    rig.show(far=1)
    rig.run(20)
    assert rig.board.snapshot() == {"near": 0.0, "far": 1.0}
    rig.board.detach("x")
    rig.board.attach("x")
    rig.run(700)
    assert rig.board.snapshot() == {"near": 0.0, "far": 1.0}
    rig.board.write(b"\3")
    rig.run(20)
    assert rig.board.read("far") == 0.0


def test_a_closed_input_is_not_latched_low_by_a_write_to_its_neighbour(build):
    rig = build(switches(READERS["pcf8574"][0], 1) + 'led.lamp = { pin = "x.1", invert = true }')
    rig.board.set("s0", True)
    rig.show(lamp=1)
    rig.run(20)
    rig.board.set("s0", False)
    assert rig.values("s0") == [1, 0] and rig.board.read("lamp") == 1.0


def test_a_matrix_without_diodes_holds_back_an_ambiguous_chord(build):
    rig = build(switches(f'type = "matrix", {GRID}', 20))
    for key in ("s0", "s1", "s5", "s19"):  # the first three make a phantom of s6
        rig.board.set(key, True)
    assert len(rig.events(PinValue)) == 3 and rig.values("s19") == [1]
    rig.board.set("s1", False)
    assert [rig.values(key) for key in ("s0", "s1", "s5", "s6")] == [[1], [1, 0], [1], []]


def test_analog_and_digital_multiplexers_share_select_lines_beside_an_ads1115(build):
    pins = [f"pots.{n}" for n in (0, 1, 2, 5, 7)] + [f"adc.{n}" for n in (0, 2, 3)]
    rig = build(
        switches(READERS["4067"][0], 3)
        + 'chip.pots = { type = "4051", pins = { select = [16, 17, 18], signal = 34 }, '
        + f'analog = true }}\nchip.adc = {{ type = "ads1115", {BUS} }}\n'
        + "".join(f'lever.l{n}.pin = "{pin}"\n' for n, pin in enumerate(pins))
    )
    places = [0.2, 1, 0.4, 0.6, 0.8, 0.3, 1, 0.7]
    for n, place in enumerate(places):
        rig.board.set(f"l{n}", place, wait=False)
    rig.board.set("s2", True)
    rig.run(300)
    read = [rig.layout.readers[f"l{n}"].position(rig.values(f"l{n}")[-1:]) for n in range(8)]
    assert read == pytest.approx(places, abs=0.015) and read[1] == read[6] == 1
    assert [rig.values(f"s{n}") for n in range(3)] == [[], [], [1]]
    rig.run(1000)  # for the running average to come to rest
    before = rig.values("l6")
    rig.board.detach("adc")
    assert rig.wait(ChipMissing).label == "adc"
    rig.board.attach("adc")
    rig.wait(ChipBack)
    rig.run(50)
    assert rig.values("l6") == before


@pytest.mark.parametrize("diodes", ["true", "false"])
def test_a_matrix_reads_128_crossings(build, diodes):
    grid = f"pins = {{ rows = [1, 2, 21, 38, 39, 40, 41, 42], columns = {[*range(4, 19), 47]} }}"
    rig = build(switches(f'type = "matrix", {grid}, diodes = {diodes}', 128), chip="esp32s3")
    for key in ("s0", "s63", "s65", "s126"):
        rig.board.set(key, True)
        assert rig.values(key) == [1]
    assert len(rig.events(PinValue)) == 4
