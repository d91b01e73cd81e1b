import pytest

from tests.link.forces.motors import Motors
from tests.link.forces.rig import Rig, board_with


@pytest.fixture
def rig_with(tmp_path, monkeypatch):
    def build(tables, motors=None, **options):
        return Rig(board_with(tmp_path, tables), motors or Motors(), monkeypatch, **options)

    return build
