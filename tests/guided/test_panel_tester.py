import pytest

from pitlink.guided.console import StoppedError
from pitlink.guided.panel_tester import PanelTester
from pitlink.testing import VirtualBoard
from tests.guided.builder import board_file, converse, sleep_on, tester

PANEL = """
[chip.left]
type = "mcp23017"
pins = { sda = 21, scl = 22 }
[switch.battery]
pin = 13
[switch.gear]
pin = 14
invert = true
[button.red]
pin = 4
[switch.fuel]
pin = "left.0"
[selector.key]
pins = [16, 17, "left.1"]
[knob.course]
pins = [32, 33]
[lever.throttle]
pin = 34
[led.green]
pin = 26
[led.amber]
pin = 27
[digits.readout]
chip = "max7219"
pins = { din = 23, clk = 18, cs = 19 }
width = 4
"""
ODD_PARTS = """
[selector.channel]
pins = [13, 14]
code = "gray"
[selector.mode]
pin = 35
positions = 3
[knob.half]
pins = [32, 33]
edges = 2
invert = true
[servo.fuel]
pin = 26
range = [0, 40]
[shaker.yoke]
pin = 27
"""


def walk(tmp_path, plant, names="", tables=PANEL, really=None):
    """Gives the faults in the closing report, and all of that report."""
    path = board_file(tmp_path, tables)
    with VirtualBoard(board_file(tmp_path, really or tables, "really.toml")) as panel:
        plant(panel)
        job = lambda session: PanelTester(session, names.split()).run()  # noqa: E731
        is_sound, said = converse(path, panel, job, tester(panel))
    report = said[said.index("Sound: ") :]
    faults = [line.strip() for line in report.splitlines() if line.startswith("  ")]
    assert is_sound == (not faults)
    return faults, report


def assert_begin(faults, *starts):
    assert len(faults) == len(starts)
    assert [fault[: len(start)] for fault, start in zip(faults, starts, strict=True)] == [*starts]


@pytest.mark.parametrize(("tables", "count"), [(PANEL, 10), (ODD_PARTS, 5)], ids=["plain", "odd"])
def test_a_sound_board_has_no_fault(tmp_path, tables, count):
    _, report = walk(tmp_path, lambda _: None, tables=tables)
    assert report == f"Sound: {count} of {count} controls. Faults: 0.\n"


@pytest.mark.parametrize(
    "table", ["[dial.a]\nrange = [0, 100]", "[attitude.a]", "[compass.a]", "[grid.a]"]
)
def test_what_a_screen_draws_is_tried_and_what_is_only_on_the_page_is_not(tmp_path, table):
    screen = 'chip = "st7789"\nsize = [240, 240]\npins = { din = 23, clk = 18, cs = 19, dc = 16 }'
    _, report = walk(tmp_path, lambda _: None, tables=f"{table}\n{screen}\n[compass.b]\n")
    assert report == "Sound: 1 of 2 controls. Faults: 0.\nNot checked: b.\n"


def test_five_planted_faults_are_each_found(tmp_path):
    def plant(panel):
        panel.cut(34)
        panel.swap(13, 14)
        panel.swap(32, 33)
        panel.rattle(4)
        panel.detach("left")

    faults, report = walk(tmp_path, plant)
    assert_begin(
        faults,
        "Missing chip: `left` (mcp23017) does not answer on sda GPIO21, scl GPIO22. Check",
        "Swapped wires: GPIO13 (`battery`) and GPIO14 (`gear`). Exchange",
        "Noisy contact: GPIO4 (`red`) changes by itself. Resolder",
        "Swapped wires: GPIO32 (`course`) and GPIO33 (`course`) are A and B",
        "Dead pin: GPIO34 (`throttle`) wanders",
    )
    assert "Sound: 3 of 10" in report
    assert "Not checked: fuel, key." in report


def test_dead_contacts_and_swapped_lamps_are_named_by_pin(tmp_path):
    def plant(panel):
        for pin in (13, "left.0", 17, 33, 23):
            panel.cut(pin)
        panel.swap(26, 27)

    faults, _ = walk(tmp_path, plant, "battery fuel key course green amber readout")
    assert_begin(
        faults,
        "Dead pin: GPIO13 (`battery`) never closes",
        "Dead pin: left.0 (`fuel`) never closes",
        "Dead pin: GPIO17 (`key`) never closes",
        "Dead pin: GPIO33 (`course`) never closes",
        "Swapped wires: GPIO27 (`amber`) and GPIO26 (`green`)",
        "Dead output: `readout` does not show 1234. Check its power, and these wires: din GPIO23",
    )


def test_a_lamp_pin_that_has_a_switch_on_it_is_never_driven(tmp_path):
    def plant(panel):
        panel.swap(13, 26)
        panel.swap(16, 17)
        panel.cut(27)

    faults, report = walk(tmp_path, plant, "battery key green amber")
    assert_begin(
        faults,
        "Wrong pin: the wire for GPIO13 (`battery`) is on GPIO26 (`green`)",
        "Swapped wires: GPIO16 (`key`) and GPIO17 (`key`)",
        "Dead pin: GPIO27 (`amber`) lights nothing",
    )
    assert "Not checked: green." in report


def test_parts_that_differ_from_their_tables_are_found(tmp_path):
    really = PANEL.replace("33]\n", "33]\nedges = 2\n")
    for pin in (13, 34, 26):
        really = really.replace(f"pin = {pin}\n", f"pin = {pin}\ninvert = true\n")
    faults, _ = walk(tmp_path, lambda _: None, "battery course throttle green", really=really)
    assert_begin(
        faults,
        "Backwards: GPIO13 (`battery`) is on at rest",
        "Wrong detents: `course` (GPIO32, GPIO33) made 8 edges",
        "Swapped wires: GPIO34 (`throttle`) runs backwards",
        "Backwards: GPIO26 (`green`) is lit when it should be dark",
    )


def test_a_contact_or_wiper_that_chatters_only_as_it_moves_is_found(tmp_path):
    def plant(panel):
        def shakily(name, position, move=panel.set):
            move(name, position)
            pin, period = {"battery": (13, 14_000), "throttle": (34, 40_000)}[name]
            panel.waveform(pin, [(False, period), (True, period)] * 8)

        panel.set = shakily

    faults, _ = walk(tmp_path, plant, "battery throttle")
    assert_begin(
        faults,
        "Noisy contact: GPIO13 (`battery`) chatters",
        "Noisy contact: GPIO34 (`throttle`) chatters",
    )


@pytest.mark.parametrize("keys", ["edges = 4", "edges = 2", "edges = 2\ninvert = true"])
def test_a_knob_that_rests_on_an_edge_is_sound(tmp_path, keys):
    tables = f"[switch.battery]\npin = 13\n[knob.course]\npins = [32, 33]\n{keys}"
    _, report = walk(tmp_path, lambda panel: panel.rest_on_edge("course"), tables=tables)
    assert report.startswith("Sound: 2 of 2 controls. Faults: 0.")


def test_a_flickering_contact_must_be_second_with_two_edges_a_click(tmp_path):
    def plant(panel):
        def turn_and_rest(*arguments, turn=panel.turn, **options):
            turn(*arguments, **options)
            sleep_on(panel, 1_000_000)

        panel.rest_on_edge("course")
        panel.turn = turn_and_rest

    really = "[knob.course]\npins = [32, 33]\nedges = 2\n"
    tables = really.replace("32, 33", "33, 32") + "invert = true"
    faults, _ = walk(tmp_path, plant, tables=tables, really=really)
    assert_begin(faults, "Wrong order: GPIO33 (`course`) flickers")


def test_a_lost_board_is_blamed_on_no_wire(tmp_path, capsys):
    def plant(panel):
        panel.set = lambda *_: panel.unplug()

    with pytest.raises(ExceptionGroup) as stopped:
        walk(tmp_path, plant, "battery")
    assert stopped.group_contains(StoppedError, match="`bench` was lost")
    assert "Faults: 0.\nNot checked: battery." in capsys.readouterr().out
