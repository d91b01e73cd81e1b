"""A pytest plugin that starts real FlightGear once for each aircraft that the tests fly."""

import signal

import pytest

from tests.support import ROOT
from tools.flightgear import launch
from tools.standins.flightgear.remote import RealSim

TESTBED = ROOT / "tests/sims/flightgear/testbed"
_processes = {}


@pytest.fixture(scope="session")
def flightgear():
    """Shared, so call `cold_and_dark()` first if the state matters."""
    with launch() as running:
        _processes["flightgear"] = running.process
        yield RealSim(running)


@pytest.fixture(scope="session")
def testbed():
    """Our own small aircraft. It is shared, so each test sets the properties that it relies on."""
    # After a reset, FlightGear looks for the aircraft only in its folders of aircraft.
    folders = f"--aircraft-dir={TESTBED}", f"--fg-aircraft={TESTBED.parent}"
    with launch("--aircraft=testbed", *folders) as running:
        _processes["testbed"] = running.process
        yield RealSim(running)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"flightgear", "testbed"} & set(item.fixturenames):
            # The first such test also waits for the start, and all must share one worker.
            item.add_marker(pytest.mark.timeout(600), append=True)
            item.add_marker(pytest.mark.xdist_group("flightgear"))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """An idle FlightGear takes up to half a core, so each runs only while a test uses it."""
    for fixture, process in _processes.items():
        process.send_signal(signal.SIGCONT if fixture in item.fixturenames else signal.SIGSTOP)
