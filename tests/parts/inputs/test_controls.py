import pytest

from pitlink.link.protocol.events import PinValue, Snapshot
from tests.support.daemon import pitlink

BUS = "pins = { sda = 21, scl = 22 }"
ADC = f'chip.adc = {{ type = "ads1115", {BUS} }}\n'
MUX = 'chip.x = { type = "4051", pins = { select = [16, 17, 18], signal = 32 } }\n'


def standing(rig, name):
    """The positions that stood for as long as the control's reader demands."""
    reader, values = rig.layout.readers[name], dict(rig.events(Snapshot)[0].values)
    changes = [(0, reader.position([values[pin] for pin in reader.pins]))]
    for time, event in rig.log:
        if isinstance(event, PinValue):
            values[event.pin] = event.value
            position = reader.position([values[pin] for pin in reader.pins])
            if position != changes[-1][1]:
                changes.append((time, position))
    ends = [time for time, _ in changes[1:]] + [rig.board.now]
    return [
        position
        for (start, position), end in zip(changes, ends, strict=True)
        if position is not None and end - start >= reader.settle * 1e6
    ]


@pytest.mark.parametrize(
    "keys",
    [
        'pins = [16, 17, 18], code = "binary"',
        'pins = [16, 17, 18], code = "gray"',
        "pin = 34, positions = 8",
        'pin = "adc.1", positions = 8',
        "pin = 34, levels = [4095, 3000, 2200, 1500, 1000, 600, 300, 0]",
    ],
)
def test_a_selector_gives_only_the_positions_that_it_stops_in(build, keys):
    rig = build(f"{ADC}selector.mode = {{ {keys} }}")
    for position in (3, 4, 7, 1, 6):
        rig.board.set("mode", position)
    assert standing(rig, "mode") == [0, 3, 4, 7, 1, 6]


def test_spare_codes_and_readings_between_levels_are_no_position(build):
    readers = build(
        'selector.coded = { pins = [16, 17, 18], code = "gray", positions = 5 }\n'
        "selector.ladder = { pin = 34, levels = [0, 900, 3000] }",
        connect=False,
    ).layout.readers
    codes = [(1, 1, 0), (0, 1, 0), (0, 1, 1), (1, 1, 1)]
    assert [readers["coded"].position(code) for code in codes] == [2, 3, 4, None]
    assert [readers["ladder"].position([raw]) for raw in (290, 450, 700, 1900)] == [
        0,
        None,
        1,
        None,
    ]


@pytest.mark.parametrize("invert", ["false", "true"])
def test_a_calibrated_lever_reaches_its_ends_and_its_centre(build, invert):
    keys = f"raw_min = 700, raw_centre = 1500, raw_max = 3300, invert = {invert}"
    rig = build(f"lever.pitch = {{ pin = 34, {keys} }}")
    assert rig.layout.readers["pitch"].position([1500]) == 0.5
    for place, within in ((1, 0), (0.5, 0.01), (0, 0)):
        rig.board.set("pitch", place)
        rig.run(300)
        assert abs(standing(rig, "pitch")[-1] - place) <= within


def test_contacts_with_their_own_resistors_work_on_input_only_pins(build):
    rig = build(
        "knob.k = { pins = [34, 35], external_pullup = true }\n"
        "button.b = { pin = 39, external_pullup = true }"
    )
    rig.board.turn("k", 3)
    rig.board.press("b")
    assert (rig.detents("k"), rig.values("b")) == ([1, 1, 1], [1, 0])


def check(folder, tables):
    path = folder / "board.toml"
    path.write_text(f'board = {{ name = "b", chip = "esp32" }}\n{tables}', "utf-8")
    done = pitlink("check", path)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def test_check_names_what_cannot_work(tmp_path):
    faults = {
        "switch.a.pin = 34": "external_pullup = true",
        "switch.b = { pin = 12, external_pullup = true }": "strapping pin",
        f'{MUX}lever.c.pin = "x.0"': "analog = true",
        f'chip.p = {{ type = "pcf8574", {BUS} }}\nled.d.pin = "p.0"': "invert = true",
        "lever.e = { pin = 35, raw_min = 3000, raw_max = 100 }": "must each rise",
        "selector.f = { pin = 36, levels = [0, 50] }": "120 apart",
        'selector.g = { pins = [25, 26], code = "gray", positions = 5 }': "spell only 4",
        'chip.m = { type = "matrix", pins = { rows = [4], columns = [13, 14] } }\n'
        'knob.h.pins = ["m.0", "m.1"]': "Fit diodes",
    }
    status, said = check(tmp_path, "\n".join(faults))
    assert status == 1 and [text for text in faults.values() if text not in said] == []


def test_an_mcp23017_full_of_inputs_passes_with_a_warning(tmp_path):
    inputs = "".join(f'switch.s{n}.pin = "x.{n}"\n' for n in range(16))
    status, said = check(tmp_path, f'chip.x = {{ type = "mcp23017", {BUS} }}\n{inputs}')
    assert status == 0 and said.count("as an output only") == 2


@pytest.mark.parametrize(
    "keys",
    ["pins = [16, 17], centre_off = true", "pins = [16, 17, 18]", "pin = 34, positions = 3"],
)
def test_a_selector_that_springs_from_both_ends_starts_in_the_middle(build, keys):
    rig = build(f"selector.it = {{ {keys}, spring = [0, 2] }}")
    rig.board.set("it", 0)
    rig.run(100)
    assert standing(rig, "it") == [1, 0]


@pytest.mark.parametrize(
    "keys", ["", ", invert = true", ", raw_min = 200, raw_centre = 1900, raw_max = 3900"]
)
def test_a_nudged_lever_is_read_where_it_was_asked_for_in_few_reports(build, keys):
    rig = build(f"lever.it = {{ pin = 34{keys} }}")
    for wanted in (0.05, 0.1, 0.15, 0.2, 0.95):
        before = len(rig.events(PinValue))
        rig.board.slide_until("it", wanted)
        rig.run(600)
        assert standing(rig, "it")[-1] == pytest.approx(wanted, abs=0.004)
        assert len(rig.events(PinValue)) - before <= 5
