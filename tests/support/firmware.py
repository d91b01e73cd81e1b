"""A pytest plugin whose fixtures run the firmware on a simulated clock."""

import random
from contextlib import ExitStack

import pytest

from tests.support import TRAINER
from tools.firmware.rig import Rig


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("firmware-home")


@pytest.fixture
def build(tmp_path, monkeypatch, shared_home):
    """Makes a live rig from a board file's tables, or from the trainer."""
    monkeypatch.setenv("PITLINK_HOME", str(shared_home))  # so the firmware is compiled only once
    # The session's number and the board's id set the length of frames, and so shift all times.
    random.seed(0)
    with ExitStack() as boards:

        def make(tables=None, chip="esp32", connect=True, kind=Rig, **options):
            path = TRAINER
            if tables is not None:
                path = tmp_path / "board.toml"
                path.write_text(f'board = {{ name = "rig", chip = "{chip}" }}\n{tables}', "utf-8")
            rig = kind(path, **{"unique_id": b"rig-01"} | options)
            boards.enter_context(rig.board)
            if connect:
                rig.connect()
            return rig

        yield make


@pytest.fixture
def trainer(build):
    return build()
