"""Start FlightGear with no screen, on a free loopback port, with its downloads off.

python -m tools.flightgear [--port PORT] [FGFS_ARGUMENT...]
"""

import argparse
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

HOST = "127.0.0.1"
START_TIMEOUT = 400.0
NAVIGATION_CACHES = Path(__file__).parents[1] / ".tools/navigation-caches"
"""FlightGear takes 20 s to build one in an empty home, and builds it anew if it is out of date."""
_SWITCHED_OFF = (
    "terrasync real-weather-fetch sentry ai-traffic ai-models sound splash-screen clouds clouds3d "
    "random-objects random-vegetation random-buildings save-on-exit"
)
_NOT_DRAWN = "terrain aircraft models clouds"
ARGUMENTS = [
    "--geometry=64x64",
    "--timeofday=noon",
    "--prop:/sim/frame-rate-throttle-hz=60",
    *(f"--disable-{feature}" for feature in _SWITCHED_OFF.split()),
    *(f"--prop:/sim/rendering/draw-mask/{layer}=false" for layer in _NOT_DRAWN.split()),
]
# An option that is given twice takes its last value, except for these. Developer mode makes errors
# of what the sim would otherwise only report.
_FIRST_WINS = ["--aircraft=c172p", "--developer=true"]
open_url = build_opener(ProxyHandler({})).open


def free_port(kind: socket.SocketKind = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


@dataclass(frozen=True)
class Running:
    host: str
    port: int
    process: subprocess.Popen[bytes]
    """fgfs itself, so that its main thread can be timed."""
    log: Path

    def wait_until_ready(self, timeout: float = START_TIMEOUT) -> None:
        url = f"http://{self.host}:{self.port}/json/sim/fdm-initialized"
        deadline = time.monotonic() + timeout
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), open_url(url, timeout=10) as reply:
                if json.load(reply).get("value") is True:
                    return
            time.sleep(0.2)
        ending = self.log.read_text(encoding="utf-8", errors="replace")[-2000:]
        raise RuntimeError(f"FlightGear did not become ready. Its log ends:\n{ending}")


@contextmanager
def _service(*command: str) -> Iterator[str]:
    """Run a program that prints its address once it serves."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.terminate()


def _keep_navigation_cache(home: Path) -> None:
    for cache in home.glob("navdata*.cache"):
        if not (kept := NAVIGATION_CACHES / cache.name).exists():
            # Another FlightGear may be starting, and must not find half a file.
            with tempfile.TemporaryDirectory(dir=NAVIGATION_CACHES) as folder:
                copy = Path(folder, cache.name)
                with closing(sqlite3.connect(cache)) as live, closing(sqlite3.connect(copy)) as new:
                    live.backup(new)
                copy.replace(kept)


def find_fgfs() -> str | None:
    """None unless what it needs to run without a screen is there too."""
    fgfs = shutil.which("fgfs") or shutil.which("fgfs", path="/usr/games")
    return fgfs if shutil.which("Xvfb") and shutil.which("dbus-daemon") else None


@contextmanager
def launch(*arguments: str, port: int | None = None, wait: bool = True) -> Iterator[Running]:
    """A c172p, parked. `arguments` override the defaults."""
    if not (fgfs := find_fgfs()):
        raise RuntimeError("this needs fgfs, Xvfb and dbus-daemon: see docs/dev/flightgear.md")
    port = port or free_port()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pitlink-fgfs-")))
        NAVIGATION_CACHES.mkdir(parents=True, exist_ok=True)
        for cache in NAVIGATION_CACHES.glob("*.cache"):
            shutil.copy(cache, home)
        display = stack.enter_context(_service("Xvfb", "-displayfd", "1", "-nolisten", "tcp"))
        bus = stack.enter_context(_service("dbus-daemon", "--session", "--print-address"))
        places = {"FG_HOME": str(home), "DISPLAY": f":{display}", "DBUS_SESSION_BUS_ADDRESS": bus}
        log = home / "output.log"
        process = subprocess.Popen(
            [fgfs, *ARGUMENTS, f"--httpd={HOST}:{port}", *arguments, *_FIRST_WINS],
            env=os.environ | places | {"HOME": str(home)},
            stdin=subprocess.DEVNULL,
            stdout=stack.enter_context(log.open("wb")),
            stderr=subprocess.STDOUT,
        )
        stack.callback(process.wait)
        stack.callback(process.kill)
        running = Running(HOST, port, process, log)
        if wait:
            running.wait_until_ready()
            _keep_navigation_cache(home)
        yield running


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--port", type=int)
    options, arguments = parser.parse_known_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(KeyboardInterrupt), launch(*arguments, port=options.port) as sim:
        print(f"FlightGear is ready at {sim.host}:{sim.port}", flush=True)
        print(f"Stop it with Ctrl-C, or kill {os.getpid()}", flush=True)
        sim.process.wait()


if __name__ == "__main__":
    main()
