import pytest
from hypothesis import settings

settings.register_profile("pitlink", derandomize=True, deadline=None, database=None)
settings.load_profile("pitlink")


@pytest.fixture(autouse=True)
def pitlink_home(tmp_path, monkeypatch):
    """No test may touch the user's own stored state."""
    home = tmp_path / "pitlink-home"
    monkeypatch.setenv("PITLINK_HOME", str(home))
    return home
