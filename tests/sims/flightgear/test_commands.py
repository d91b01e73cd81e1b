"""`pitlink prop` and `pitlink controls`."""

import json
import subprocess
import sys
import tomllib

import pytest
from typer.testing import CliRunner

from pitlink.cli import build_app
from pitlink.sims.flightgear.commands import prop
from tests.sims.flightgear.pilot import verb
from tests.support.flightgear import TESTBED
from tools.standins.flightgear.aircraft import FILES
from tools.standins.flightgear.server import StandIn

APP = build_app(["prop", "controls"])
FLAPS = "/controls/flaps"


@pytest.fixture
def sim():
    values = {FLAPS: 0.5, "/controls/light[1]/on": False, "/atc/text": "KSFO \x1b[2J\x9b"}
    with StandIn(values, FILES) as standin:
        yield standin


def run(sim, *words):
    result = CliRunner().invoke(APP, [*words, "--flightgear", f"{sim.host}:{sim.port}"])
    assert result.exception is None or isinstance(result.exception, SystemExit), result.exception
    return result.exit_code, result.output


def completions(*words):
    line = {"COMP_WORDS": " ".join(["pitlink", *words]), "COMP_CWORD": str(len(words))}
    env = line | {"_PITLINK_COMPLETE": "complete_bash"}
    return CliRunner().invoke(APP, env=env, prog_name="pitlink").output.split()


def test_get_set_ls_and_find(sim):
    assert run(sim, "prop", "set", FLAPS, "-1") == (0, f"{FLAPS} = -1.0\n")
    assert run(sim, "prop", "get", "/controls[0]/flaps") == (0, "-1.0\n")
    assert run(sim, "prop", "ls", "/controls") == (0, f"{FLAPS} = -1.0\n/controls/light[1]/\n")
    assert run(sim, "prop", "find", "LIGHT") == (0, "/controls/light[1]/on = false\n")
    assert run(sim, "prop", "find", "ksfo") == (0, '/atc/text = "KSFO \\u001b[2J?"\n')
    assert run(sim, "prop", "get", "/atc/text") == (0, "KSFO ?[2J?\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["prop", "get", "/controls/flap s"], "cannot be part of a property path"),
        (["prop", "set", "/controls/flap", "1"], f"did you mean {FLAPS}?"),
        (["prop", "watch", "/nothing"], "no property /nothing"),
        (["prop", "set", FLAPS, "down"], "takes a number"),
        (["prop", "set", FLAPS, "1"], "did not keep"),
        (["prop", "get", "/controls"], "prop ls /controls"),
        (["prop", "find", "zzz"], "No path or value"),
        (["controls", "--aircraft", str(TESTBED)], "testbed-set.xml"),
        (["controls", "--aircraft", str(TESTBED / "Models/inputs.xml")], "not an aircraft's -set"),
        (["controls", "--aircraft", str(TESTBED / "testbed.nas")], "not XML"),
        (["controls", "--fg-root", "."], "goes with --aircraft"),
        (["controls", "--click", "flaps"], "takes no words"),
        (["controls", "zzz"], "control matches 'zzz'"),
    ],
)
def test_bad_input_is_explained_and_leaves_the_sim_alone(sim, words, cause):
    sim.overwritten[FLAPS] = 0.5
    code, output = run(sim, *words)
    assert (code, cause in output) == (1, True), output
    assert not sim.frozen and not {"/controls/flap", "/nothing"} & sim.properties.keys()


def test_an_absent_sim_gets_the_launch_flag(sim):
    sim.stop()
    code, output = run(sim, "prop", "ls")
    assert code == 1 and "--httpd=127.0.0.1:5400" in output


def test_diff_leaves_out_what_changes_by_itself(sim, monkeypatch):
    def click():
        sim.properties |= {FLAPS: 1.0, "/devices/status/mice/x": 9, "/engines/spooling": 0}

    def time_passes(seconds):
        sim.set("/position/altitude-agl-ft", sim.get("/position/altitude-agl-ft") + 1)
        if sim.get("/engines/spooling") is not None:
            sim.set("/engines/spooling", sim.get("/engines/spooling") + 1)

    monkeypatch.setattr(prop, "sleep", time_passes)
    monkeypatch.setattr(prop, "_wait_for_enter", click)
    code, output = run(sim, "prop", "diff")
    assert (code, output.splitlines()[2:]) == (0, [f"{FLAPS}: 0.5 -> 1.0"])


def test_watch_prints_a_folder_and_then_each_change(sim):
    words = ["prop", "watch", "/controls", "--flightgear", f"{sim.host}:{sim.port}"]
    command = [sys.executable, "-c", "from pitlink.cli import main; main()", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            first = {process.stdout.readline() for _ in range(2)}
            assert first == {f"{FLAPS} = 0.5\n", "/controls/light[1]/on = false\n"}
            sim.set(FLAPS, 0.75)
            assert process.stdout.readline() == f"{FLAPS} = 0.75\n"
        finally:
            process.kill()


def test_controls_prints_lines_that_a_board_file_takes(sim):
    code, output = run(sim, "controls", "flaps", "wing")
    assert code == 0 and "knob: Wing flaps" in output
    lines = [tomllib.loads(line) for line in output.splitlines() if "flightgear =" in line]
    names = [verb(**line["flightgear"]).name for line in lines]
    assert names == ["standin/Flaps", "standin/Flaps (shift)"]
    assert completions("controls", "radio") == ["radio/Vol", "radio[1]/Vol"]


def listed(*words):
    aircraft = ["--aircraft", str(TESTBED / "testbed-set.xml")]
    result = CliRunner().invoke(APP, ["controls", "--json", *aircraft, *words])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_controls_lists_inputs_and_outputs_with_no_sim():
    found = {it["name"]: it for it in listed()}
    outputs = {name[8:]: it["kind"] for name, it in found.items() if name.startswith("outputs/")}
    assert outputs == {
        **dict.fromkeys(["Fault", "Glow", "Bright", "Legend", "Member", "Key0"], "led"),
        **dict.fromkeys(["vs.minus", "speed-test", "Inner", "Child"], "led"),
        "Limited": "servo",
        "Table": "stepper",
        "Formula": "stepper",
        "Bug": "stepper",
        **dict.fromkeys(["speed", "mach", "com.100", "vs.1000"], "digits"),
        "mode": "text",
        "Card": "stepper",
    }
    assert found["outputs/Table"] == {
        "name": "outputs/Table",
        "description": "Out airspeed needle; turns from 0 to 300 degrees with /out/airspeed",
        "toml": '{ control = "outputs/Table" }',
        "kind": "stepper",
        "positions": [0, 300],
    }
    assert {"switch", "selector", "knob", "button"} <= {it["kind"] for it in found.values()}
    assert not any("sound" in it["description"] for it in found.values())
    assert [it["name"] for it in listed("lamp", "fault")] == ["outputs/Fault"]
    assert listed("zzz") == []


def test_paths_complete_from_the_running_sim(sim):
    get = ["prop", "get", "--flightgear", str(sim.port)]
    assert completions(*get, "/controls/f") == [FLAPS]
    assert completions(*get, "/a") == ["/atc/", "/atc/text"]
    assert completions(*get, "/a?b/") == [] and not sim.frozen
    sim.stop()
    assert completions(*get, "/a") == []
