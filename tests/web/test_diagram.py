"""What the wiring diagram says. The legs and addresses are those of the chips' data sheets."""

from dataclasses import replace
from pathlib import Path

import pytest

from pitlink.config.board_set import load_boards
from pitlink.config.load import load_board
from pitlink.parts.base import Output, OutputKind
from pitlink.parts.circuit import BOARD, Circuit, Lead, Rail
from pitlink.parts.pins import Pin, PinUse, Role
from pitlink.sims import dialects
from pitlink.web.diagram import diagram
from tests.support import BOARDS, TRAINER


@pytest.fixture(scope="module")
def every_part():
    return load_board(Path(__file__).with_name("every_part.toml"), dialects())


def table(board, title):
    (rows,) = (it["rows"] for it in diagram(board)["tables"] if it["title"] == title)
    return {first: rest for first, *rest in rows}


@pytest.mark.parametrize(
    ("start", "written", "end"),
    [
        ("io: GPB0 (1)", "io.8", "fuel"),
        ("io: GPA1 (22)", "io.1", "heading: B or DT"),
        ("io: GPA3 (24)", "io.3", "trim: position 2"),
        ("GPIO1", "", "4.7 kΩ resistor to 3.3 V"),
        ("GPIO1", "", "adc: ADDR"),
        ("hub: SC3", "", "io: SCL (12)"),
        ("hub: SC3", "", "4.7 kΩ resistor to 3.3 V"),
        ("side: P4 (9)", "side.4", "gear: cathode, through a 330 Ω resistor"),
        ("keys, chip 0: SER or DS (10)", "", "keys, chip 1: QH or Q7 (9)"),
        ("keys, chip 1: B or D1 (12)", "keys.9", "10 kΩ resistor to 3.3 V"),
        ("lamps, chip 0: QH' or Q7S (9)", "", "lamps, chip 1: SER or DS (14)"),
        ("lamps, chip 1: QA or Q0 (15)", "lamps.8", "far_lamp: anode, through a 330 Ω resistor"),
        ("GPIO11", "", "shifter 2: 3A (9)"),
        ("shifter 2: 3Y (8)", "", "windows, module 1: CS or LOAD"),
        ("windows, module 0: DOUT", "", "windows, module 1: DIN"),
        ("windows, module 1: SEG G", "", "marker: anode"),
        ("windows, module 1: DIG 0", "", "marker: cathode"),
        ("shifter 2: 4Y (11)", "", "strip: DIN, through a 330 Ω resistor"),
        ("shifter 1: HV2", "", "line: SCL"),
        ("mux: channel 3 (12)", "mux.3", "100 nF capacitor to GND"),
        ("mode: position 2", "", "1 kΩ resistor to mode: position 3"),
        ("pad: column 0", "", "three, through a 1N4148 diode"),
        ("pad: row 1", "", "three"),
        ("yoke's MOSFET: drain", "", "anode of a 1N5819 diode to 5 V"),
    ],
)
def test_a_wire(every_part, start, written, end):
    in_the_file, ends = table(every_part, "Wires")[start]
    assert in_the_file == written
    assert end in ends.splitlines()


@pytest.mark.parametrize(
    ("part", "ground", "logic", "five"),
    [
        ("the board", "GND", "3V3", ""),
        ("power supply", "-", "", "+"),
        ("io", "VSS (10), A1 (16)", "VDD (9), RESET (18), A0 (15), A2 (17)", ""),
        ("gear", "", "anode", ""),
        ("fuel", "its other side", "", ""),
        ("throttle", "end at 0%", "end at 100%, through a 3.3 kΩ resistor", ""),
        ("shifter 1", "GND", "LV", "HV"),
        ("line", "GND", "", "VCC"),
    ],
)
def test_a_parts_supply(every_part, part, ground, logic, five):
    assert table(every_part, "Power and ground")[part] == [ground, logic, five, ""]


def test_only_the_last_74hc165_has_its_serial_input_grounded(every_part):
    power = table(every_part, "Power and ground")
    assert ["SER" in power[f"keys, chip {it}"][0] for it in (0, 1)] == [False, True]


def test_the_parts_are_counted_and_the_supply_is_sized(every_part):
    parts = {what: count for what, (count, _) in table(every_part, "Parts").items()}
    assert parts["4.7 kΩ resistor"] == "4"
    assert parts["1 kΩ resistor"] == "3"
    assert parts["MAX7219 module"] == parts["1N4148 diode"] == "2"
    assert parts["PCF8574A"] == parts["5 V supply of at least 2 A"] == "1"


def test_one_display_runs_from_usb_and_its_spare_gate_is_grounded():
    power = table(load_board(TRAINER, dialects()), "Power and ground")
    assert power["the board"] == ["GND", "3V3", "5V or VIN"]
    assert power["shifter 1"][0].endswith("4OE (13), 4A (12)")


def test_every_pin_is_wired_and_no_5_volt_display_meets_a_gpio(every_part):
    takes_3_volts = ("shifter", "servo", "ULN2003")
    for board in [every_part, *load_boards([BOARDS], dialects())]:
        circuit = Circuit(board.mcu, board.chips, board.controls.values())
        wired = {terminal.to for it in circuit.components for terminal in it.terminals}
        sockets = [circuit.socket(pin) for pin in circuit.used]
        assert {it.lead for it in sockets if not it.is_fitted} <= wired
        for it in circuit.components:
            nets = {terminal.to for terminal in it.terminals}
            if it.milliamps and not any(word in it.what for word in takes_3_volts):
                assert BOARD not in {net.owner for net in nets if isinstance(net, Lead)}, it.name
        drawn = sum(len(figure["blocks"]) for figure in diagram(board)["figures"])
        assert drawn > len(circuit.components)
        assert (Rail.GROUND in wired) == board.has_hardware


def test_a_new_part_is_drawn_from_its_pins(every_part):
    class Buzzer(Output):
        shows = OutputKind.LEVEL
        kind = "buzzer"
        pin: Pin

        def pin_uses(self):
            yield PinUse(self.pin, Role.OUTPUT, ("pin",))

        def attach(self, layout):
            pass

    board = replace(every_part, chips={}, controls={"horn": Buzzer(name="horn", pin=4)})
    assert table(board, "Wires") == {"GPIO4": ["", "horn: PIN"]}
    assert table(board, "Power and ground")["horn"] == ["GND", "VCC"]
