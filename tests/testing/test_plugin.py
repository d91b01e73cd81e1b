"""The plugin, as a user's project meets it."""

import re
import shutil

import pytest

from pitlink.testing import NotSeen
from tests.support import ROOT, TRAINER
from tests.testing.conftest import python
from tools.standins.devicelink.server import StandIn as Il2
from tools.standins.flightgear.server import StandIn as FlightGear
from tools.standins.xplane import cessna
from tools.standins.xplane.server import StandIn as XPlane

pytestmark = pytest.mark.pitlink_board(TRAINER)


@pytest.fixture
def project(tmp_path):
    """Runs pytest on one file, in a folder that has the trainer as panel.toml."""
    shutil.copy(TRAINER, tmp_path / "panel.toml")

    def run(source, *args, ini=""):
        (tmp_path / "pytest.ini").write_text(f"[pytest]\npitlink_timeout = 20\n{ini}", "utf-8")
        (tmp_path / "test_it.py").write_text(source, "utf-8")
        return python("-m", "pytest", *args, cwd=tmp_path)

    return run


def test_a_project_that_does_not_use_it_does_not_notice_it(project):
    source = """
import sys, pytest
@pytest.fixture
def panel(): return "mine"
def test_it(panel):
    assert panel == "mine"
    ours = [name for name in sys.modules if name.startswith("pit")]
    assert ours == ["pitlink", "pitlink.testing", "pitlink.testing.plugin"]
"""
    status, said = project(source)
    assert status == 0, said
    assert "pitlink:" not in said and "= pitlink =" not in said


def test_the_manuals_example_passes(project):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/testing.md").read_text("utf-8"), re.S)
    status, said = project(example[1])
    assert status == 0, said
    assert "pitlink: a virtual board; the bench sim" in said
    assert "tested on: a virtual board; the bench sim" in said


def test_a_marker_beats_the_option_which_beats_the_ini_key(project):
    source = """
import pytest
def test_plain(panel): pass
@pytest.mark.pitlink_board("by-marker.toml")
def test_marked(panel): pass
"""
    _, said = project(source, "--pitlink-board=by-option.toml", ini="pitlink_board = by-ini.toml")
    assert re.findall(r"^\S*by-(\w+).toml:1: error", said, re.M) == ["option", "marker"], said
    assert "Traceback" not in said and "ConfigError" not in said


def test_a_running_flightgear_by_option(project):
    source = """
def test_it(panel, sim):
    assert not sim.is_bench
    panel.set("battery", True)
    sim.wait_for("/controls/switches/master-bat", True)
    sim.set("/sim/alarms/stall-warning", True)
    panel.wait_for("lamp", 1.0)
    assert sim.read("/not/on/the/panel") == 42
"""
    values = {
        "/controls/switches/master-bat": False,
        "/sim/alarms/stall-warning": False,
        "/not/on/the/panel": 42,
    }
    with FlightGear(values) as sim:
        option = f"--pitlink-flightgear={sim.host}:{sim.port}"
        status, said = project(source, option, ini="pitlink_board = panel.toml")
        assert status == 0, said
        assert f"FlightGear at {sim.host}:{sim.port}" in said
        assert sim.get("/controls/switches/master-bat")


def test_a_running_il2_by_option(project):
    source = """
import pytest
def test_it(panel, sim):
    panel.set("magnetos", 2)
    sim.wait_for("magnetos", 2)
    with pytest.raises(ValueError, match="no way to give `gear` a value"):
        sim.set("gear", 0)
"""
    with Il2() as sim:
        option = f"--pitlink-devicelink={sim.port}"
        status, said = project(source, option, "--pitlink-board=panel.toml")
        assert status == 0, said
        assert sim.game.engines[0].magnetos == 2


def test_a_running_x_plane_by_option(project):
    source = """
RADIOS = "sim/cockpit2/radios/actuators/"
def test_a_swap(panel, sim):
    assert (sim.is_bench, sim.dialect) == (False, "xplane")
    sim.set(RADIOS + "com1_standby_frequency_hz_833", 121_500)
    panel.wait_for("standby", "121.500")
    panel.press("swap")
    sim.wait_for(RADIOS + "com1_frequency_hz_833", 121_500)
    assert sim.history(RADIOS + "com1_frequency_hz_833") == [119_300, 121_500]
def test_names_that_are_not_on_the_panel(panel, sim):
    assert sim.read("sim/cockpit2/gauges/actuators/barometer_setting_in_hg_pilot") == 29.92
    assert sim.read("sim/no/such/dataref") is None
    sim.set("sim/cockpit2/electrical/battery_on[0]", True)
    sim.wait_for("sim/cockpit2/electrical/bus_volts[0]", 24)
    panel.wait_for("active", "121.500")
"""
    with XPlane(cessna.Cessna(12)) as sim:
        board = f"--pitlink-board={ROOT / 'boards/multi-radio.toml'}"
        status, said = project(source, f"--pitlink-xplane={sim.address}", board)
        assert status == 0, said
        assert f"X-Plane at {sim.address}" in said
    assert sim.model.datarefs[cessna.RADIOS + "com1_standby_frequency_hz_833"] == 119_300
    assert sim.model.subscriptions == {}


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["--pitlink-rig=rig.toml"], "Add --pitlink-port"),
        (["--pitlink-port="], "is empty"),
        (["--pitlink-port=nowhere", "-n2"], "Leave out -n"),
        (["--pitlink-port=nowhere", "--pitlink-rig=missing.toml"], "missing.toml"),
        (["--pitlink-port=same", "--pitlink-rig=rig.toml"], "a second board"),
        (["--pitlink-xplane=1", "--pitlink-devicelink=2"], "one sim"),
        (["--pitlink-xplane=localhost:99999"], "takes HOST:PORT"),
        (["--pitlink-timeout=nan"], "in seconds"),
    ],
)
def test_a_wrong_option_is_explained(args, complaint, rig_file, monkeypatch, capsys):
    monkeypatch.chdir(rig_file({13: 4}, chip="esp32", port="same").parent)
    assert pytest.main([*args, "--capture=sys"]) == pytest.ExitCode.USAGE_ERROR
    assert complaint in capsys.readouterr().err


def test_a_failure_says_what_was_seen(panel, sim):
    panel.turn("course", 1)
    panel.wait_for("readout", "118.300", timeout=20)
    with pytest.raises(NotSeen, match=r"(?s)`readout` is '118.300', not '1'.*course: Adjust\(/in"):
        panel.wait_for("readout", "1", timeout=0.05)
    with pytest.raises(NotSeen, match="`/x` did not stay 1: it was 0"):
        sim.stays("/x", 1)
    with pytest.raises(ValueError, match="Did you mean `battery`"):
        panel.set("batery", True)
    with pytest.raises(ValueError, match="use turn"):
        panel.press("course")


def test_a_virtual_board_can_be_restarted_under_a_test(panel, sim):
    panel.virtual.unplug()
    panel.virtual.set("battery", True)
    panel.virtual.plug()
    sim.wait_for("/controls/switches/master-bat", True, timeout=20)


@pytest.mark.pitlink_board(ROOT / "boards/instruments.toml")
def test_instruments_that_are_only_on_the_page_are_read(panel, sim):
    sim.set("/instrumentation/altimeter/indicated-altitude-ft", 3450)
    sim.set("/instrumentation/attitude-indicator/indicated-roll-deg", -20)
    sim.set("/instrumentation/heading-indicator/indicated-heading-deg", 370)
    panel.wait_for("flight_altimeter", 450)
    panel.wait_for("flight_attitude", {"pitch": 0, "roll": -20})
    panel.wait_for("flight_heading", {"heading": 10, "bug": 0})
    sim.set("/instrumentation/altimeter/indicated-altitude-ft", float("nan"))
    panel.wait_for("flight_altimeter", None)
