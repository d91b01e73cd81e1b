"""A remote control for the real FlightGear, over plain HTTP."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request

from tools.flightgear import Running, open_url
from tools.standins.flightgear.properties import PropertyTree
from tools.waiting import until

# Which of these the c172p copies to the others depends on the version.
THROTTLES = [
    f"/controls/engines/{engine}/throttle" for engine in ("current-engine", "engine", "engine[1]")
]
COLD_AND_DARK = {
    "/sim/freeze/master": 0,
    "/sim/freeze/clock": 0,
    "/controls/switches/starter": 0,
    "/controls/switches/magnetos": 0,
    "/controls/switches/master-bat": 0,
    "/controls/switches/master-alt": 0,
    "/controls/switches/master-avionics": 0,
    **dict.fromkeys(THROTTLES, 0),
    "/controls/engines/current-engine/mixture": 0,
    "/controls/engines/current-engine/carb-heat": 0,
    "/controls/engines/engine/primer": 0,
    "/controls/engines/engine/primer-lever": 0,
    "/controls/gear/gear-down-command": 1,
    "/controls/flight/flaps": 0,
    "/instrumentation/comm/power-btn": 1,
    "/instrumentation/nav/power-btn": 1,
    "/engines/active-engine/auto-start": 0,
    "/fdm/jsbsim/atmosphere/gust-down-fps": 0,
}
RUNNING = "/engines/active-engine/running"
MOUSE_BUTTON = "/devices/status/mice/mouse/button"


class RealSim(PropertyTree):
    def __init__(self, running: Running) -> None:
        self.host, self.port, self.pid = running.host, running.port, running.process.pid
        self.address = f"{self.host}:{self.port}"
        self.log = running.log
        self.running = running
        self.version = self.get("/sim/version/flightgear")
        self.is_2020 = self.version.startswith("2020.")
        self.parking_brake = (
            "/sim/model/c172p/brake-parking" if self.is_2020 else "/controls/gear/brake-parking"
        )

    def _ask(self, path: str, body: object = None) -> bytes:
        data = None if body is None else json.dumps(body).encode()
        with open_url(Request(f"http://{self.address}{path}", data), timeout=60) as reply:
            return bytes(reply.read())

    def node(self, path: str) -> Any:
        """None if it does not exist."""
        try:
            return json.loads(self._ask(f"/json{quote(path)}"))
        except HTTPError:
            return None

    def get(self, path: str) -> Any:
        return (self.node(path) or {}).get("value")

    def set(self, path: str, value: object) -> None:
        """Creates the property if need be."""
        try:
            self._ask(f"/json{quote(path)}", {"value": value})
        except HTTPError:
            self.set_all({path: value})

    def command(self, name: str, **arguments: object) -> None:
        children = [{"name": key, "value": value} for key, value in arguments.items()]
        self._ask(f"/run.cgi?value={name}", {"children": children})

    def nasal(self, script: str) -> None:
        self.command("nasal", script=script)

    def click(self, *scripts: str) -> None:
        """The mouse reports its button, and runs all of a control's bindings in the same frame."""
        self.nasal(
            f'setprop("{MOUSE_BUTTON}", 1);'
            f"foreach (var script; {json.dumps(scripts)})"
            '    fgcommand("nasal", props.Node.new({script: script}));'
            f'setprop("{MOUSE_BUTTON}", 0);'
        )

    def set_all(self, values: Mapping[str, object]) -> None:
        plain = {path: int(it) if type(it) is bool else it for path, it in values.items()}
        calls = (f'setprop("{path}", {json.dumps(it)});' for path, it in plain.items())
        self.nasal("".join(calls))

    def start_engine(self) -> None:
        self.nasal(f'c172p.autostart(0); setprop("{self.parking_brake}", 1);')
        self.wait_for(RUNNING, True, timeout=60)

    def cold_and_dark(self) -> None:
        """Parked with the engine stopped, in far less time than a reset."""
        self.set_all(COLD_AND_DARK | {self.parking_brake: 1})
        self.wait_for(RUNNING, False, timeout=60)
        if self.get("/velocities/groundspeed-kt") > 0.5:
            self.reposition()
        self.wait_for("/velocities/groundspeed-kt", lambda knots: knots < 0.5, timeout=60)

    def reposition(self) -> None:
        self.command("reposition")
        self.running.wait_until_ready()

    def reset(self) -> None:
        """The menu's Reset. It closes every socket, and takes about 15 s."""
        self.set("/test/before-reset", True)
        self.command("reset")
        until(self._has_reset, 300, "FlightGear to reset")
        self.running.wait_until_ready()

    def _has_reset(self) -> bool:
        self.running.wait_until_ready()
        with suppress(OSError):
            return self.node("/test/before-reset") is None
        return False
