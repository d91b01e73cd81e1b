"""A pytest plugin that starts real FlightGear once for each aircraft that the tests fly."""

import pytest

from tests.support import ROOT
from tools.flightgear import launch
from tools.standins.flightgear.remote import RealSim

TESTBED = ROOT / "tests/sims/flightgear/testbed"


@pytest.fixture(scope="session")
def flightgear():
    """Shared, so call `cold_and_dark()` first if the state matters."""
    with launch() as running:
        yield RealSim(running)


@pytest.fixture(scope="session")
def testbed():
    """Our own small aircraft. It is shared, so each test sets the properties that it relies on."""
    # After a reset, FlightGear looks for the aircraft only in its folders of aircraft.
    folders = f"--aircraft-dir={TESTBED}", f"--fg-aircraft={TESTBED.parent}"
    with launch("--aircraft=testbed", *folders) as running:
        yield RealSim(running)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"flightgear", "testbed"} & set(item.fixturenames):
            # The first such test also waits for the start, and all must share one worker.
            item.add_marker(pytest.mark.timeout(600), append=True)
            item.add_marker(pytest.mark.xdist_group("flightgear"))
