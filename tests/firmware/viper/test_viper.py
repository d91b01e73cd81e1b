"""Machine code checks no index, so every viper function is fuzzed. `fuzzing.py` says how."""

import ast
import json
import os
import platform
import subprocess
from pathlib import Path

import pytest

from pitlink.emulator.spec import fill_flash, world_spec
from pitlink.link.flashing.image import board_files
from tools.firmware.scenes import board_of
from tools.firmware.sources import viper_functions
from tools.rv32.board import emulator_files
from tools.rv32.qemu import ARCHITECTURE, Qemu

HERE = Path(__file__).parent
CASE_FILES = sorted(HERE.glob("cases/*.py"))
GUEST_FILES = ("fuzzing.py", "configuring.py", "runner.py")
ROUNDS = int(os.environ.get("PITLINK_FUZZ_ROUNDS", "150"))

OVERRUN = b"""
from fuzzing import covers

@micropython.viper
def clear(data: ptr8, index: int):
    data[index] = 0

@covers()
def overrun(fuzz):
    clear(fuzz.buffer(bytes(4)), fuzz.below(5))
"""


def files(architecture, cases, rounds=ROUNDS):
    spec = world_spec(board_of("", "esp32s3"), "esp32s3", bytes(6), 1)
    settings = f"MODULES, ROUNDS, SPEC = {list(cases)}, {rounds}, {json.dumps(spec)!r}"
    return {
        **{path: it for path, it in board_files("", architecture).items() if "/lib/" in path},
        **emulator_files(),
        **{f"/guest/{it}": (HERE / it).read_bytes() for it in GUEST_FILES},
        **{f"/guest/cases/{name}.py": source for name, source in cases.items()},
        "/guest/settings.py": settings.encode(),
    }


def on_the_unix_port(is_native, cases, folder):
    if platform.machine() != "x86_64":
        pytest.skip("the unix port makes machine code only for x86")
    folder /= str(is_native)
    fill_flash(folder, files("x64" if is_native else None, cases))
    done = subprocess.run(
        ["micropython", "-X", "heapsize=16m", "-c", "import runner; runner.run(print)"],
        env=os.environ | {"MICROPYPATH": f"{folder}/guest:{folder}/lib"},
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("[")]


def on_rv32(is_native, cases, _):
    program = b"import host, runner; runner.run(host.send); host.send('null')"
    rounds = ROUNDS // 5  # QEMU takes over ten times as long for each.
    qemu = Qemu(program, files(ARCHITECTURE if is_native else None, cases, rounds))
    try:
        return list(iter(qemu.receive, None))
    finally:
        qemu.close()


on_each_processor = pytest.mark.parametrize(
    "run",
    [
        pytest.param(on_the_unix_port, marks=pytest.mark.micropython),
        pytest.param(on_rv32, marks=pytest.mark.rv32),
    ],
)


@pytest.fixture(autouse=True)
def compile_once(monkeypatch, shared_home, pitlink_home):
    monkeypatch.setenv("PITLINK_HOME", str(shared_home))


@on_each_processor
def test_machine_code_keeps_to_its_buffers_and_agrees_with_bytecode(run, tmp_path):
    cases = {path.stem: path.read_bytes() for path in CASE_FILES}
    native, bytecode = run(True, cases, tmp_path), run(False, cases, tmp_path)
    assert len(native) >= len(cases)
    for (case, outcome), (_, checked) in zip(native, bytecode, strict=True):
        assert "failure" not in checked, f"{case}, as bytecode: {checked['failure']}"
        assert "failure" not in outcome, f"{case}: {outcome['failure']}"
        assert outcome["results"] == checked["results"], case
        assert len(set(outcome["results"])) > 1, f"{case} does the same in every round"


@on_each_processor
def test_a_write_past_a_buffer_is_caught(run, tmp_path):
    [(_, outcome)] = run(True, {"overrun": OVERRUN}, tmp_path)
    assert "a guard was overwritten" in outcome["failure"]


def test_every_viper_function_has_a_case():
    covered = {
        argument.value
        for path in CASE_FILES
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "covers"
        for argument in node.args
    }
    assert covered == viper_functions()
