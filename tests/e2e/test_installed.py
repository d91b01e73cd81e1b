"""Installed outside the checkout, from a wheel and from a git URL."""

import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from pitlink.testing import VirtualBoard
from tests.support import ROOT, TRAINER
from tests.support.daemon import Daemon


def call(*command, cwd=None):
    done = subprocess.run(
        [*map(str, command)], cwd=cwd, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(source, tmp_path):
    """The libraries are borrowed from this environment, so that nothing is downloaded."""
    copy, place = tmp_path / "source", tmp_path / "venv"
    for name in ("host", "firmware", "boards"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
    if source == "git":
        call("git", "init", cwd=copy)
        call("git", "add", ".", cwd=copy)
        call("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "all", cwd=copy)
    built = f"git+{copy.as_uri()}" if source == "git" else copy
    call(sys.executable, "-m", "pip", "wheel", *offline, "--wheel-dir", tmp_path, built)
    shutil.rmtree(copy)
    venv.create(place)
    [wheel] = tmp_path.glob("*.whl")
    call(sys.executable, "-m", "pip", "--python", place / "bin/python", "install", *offline, wheel)
    [packages] = place.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    where = call(
        place / "bin/python", "-c", "import pitlink; print(pitlink.__file__)", cwd=tmp_path
    )
    assert where.startswith(str(packages))
    return place / "bin/pitlink"


@pytest.mark.micropython
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_flash_and_run_work(source, tmp_path):
    program = install(source, tmp_path)
    with Daemon(program=[program], verb="demo", cwd=tmp_path) as demo:
        demo.wait_for("is live")

    call(program, "init", "generic", cwd=tmp_path)
    assert "ok: `generic`" in call(program, "check", "generic.toml", cwd=tmp_path)

    file = shutil.copy(TRAINER, tmp_path)
    with VirtualBoard(file, flashed=False, runtime="micropython") as board:
        call(program, "flash", file, "--port", board.port, cwd=tmp_path)
        with Daemon(file, "--bench", "--port", board.port, program=[program], cwd=tmp_path):
            board.wait_for("readout", "118.300", timeout=60)
            board.press("red")
            board.wait_for("readout", "120.500", timeout=30)
