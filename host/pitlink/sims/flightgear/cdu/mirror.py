"""Keeps a script running in the sim for each wired CDU, and reports its page while that answers."""

import asyncio
import secrets
from collections.abc import Callable, Set
from contextlib import suppress
from importlib.resources import files

from pitlink.contract.actions import Value
from pitlink.contract.notices import Notice, Severity
from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.cdu.canvas import labels_of_canvas
from pitlink.sims.flightgear.cdu.lines import labels_of_lines
from pitlink.sims.flightgear.cdu.names import cdu_names, no_such_cdu
from pitlink.sims.flightgear.cdu.page import page_text
from pitlink.sims.flightgear.cdu.tree import parse_tree
from pitlink.sims.flightgear.dialect import CDU
from pitlink.sims.flightgear.web import FAILURES, Web

POLLS_TO_GO_STALE = 8
POLLS_TO_RESTART = 32
POLLS_TO_REPORT_MISSING = 48
"""An aircraft makes its canvases some time after its flight model starts."""

_SCRIPT = files(__package__).joinpath("tree.nas").read_text(encoding="utf-8")


class Mirror:
    def __init__(
        self,
        reading: str,
        send: Callable[[str], None],
        web: Web,
        report: Callable[[dict[str, Value | None]], None],
        emit: Callable[[Notice], None],
    ) -> None:
        asked = CDU.fullmatch(reading)
        assert asked
        self._reading, self._name = reading, asked["name"]
        self._columns, self._rows = int(asked["columns"]), int(asked["rows"])
        self._send, self._web, self._report, self._emit = send, web, report, emit
        self._home = f"/sim/pitlink/cdu-{secrets.token_hex(4)}"
        self._tree, self._answer = f"{self._home}/tree", f"{self._home}/answer"
        self._is_running = self._is_missing = False
        self._unanswered = self._missed = 0
        self._serial = ""
        self._page: str | None = None
        self._shown: str | None = None
        self._naming: asyncio.Task[None] | None = None
        report({reading: None})

    def poll(self) -> None:
        if self._unanswered >= POLLS_TO_RESTART:
            self._say("FlightGear does not run the script that reads it")
            self.stop()
        if not self._is_running:
            self._start()
        self._unanswered += 1
        self._send(messages.assign(f"{self._home}/poll", 1))
        self._missed = self._missed + 1 if self._is_missing else 0
        if self._missed == POLLS_TO_REPORT_MISSING:
            self._naming = asyncio.create_task(self._name_the_others())
        self._show()

    def _start(self) -> None:
        self._is_running = True
        for path in self._tree, self._answer:
            self._send(messages.about("addListener", path))
        args = {"script": _SCRIPT, "home": self._home, "name": self._name}
        self._send(messages.command("nasal", args))

    def stop(self) -> None:
        if self._is_running:
            for path in self._tree, self._answer:
                self._send(messages.about("removeListener", path))
            self._send(messages.assign(f"{self._home}/poll", -1))
        if self._naming:
            self._naming.cancel()
        self._is_running = self._is_missing = False
        self._unanswered, self._serial, self._page = 0, "", None
        self._show()

    def receive(self, path: str, value: Value | None) -> bool:
        """Whether it was this mirror's."""
        if path not in (self._tree, self._answer):
            return False
        serial, _, rest = str(value or "").partition(" ")
        if not (self._is_running and serial):
            return True
        if path == self._tree and serial != self._serial:
            self._serial, self._page = serial, self._read(*rest.partition(" ")[::2])
        # An answer counts only if it vouches for the page that arrived last.
        if serial == self._serial:
            self._unanswered = 0
        else:
            self._send(messages.about("get", self._tree))
        self._show()
        return True

    def _read(self, kind: str, text: str) -> str | None:
        self._is_missing = kind == "missing"
        if kind == "fault":
            self._say(text[:200])
        if kind != "tree":
            return None
        if self._naming:
            self._naming.cancel()
            self._naming = None
            self._emit(Notice(f'This aircraft now has the CDU "{self._name}"', Severity.INFO))
        try:
            tree = parse_tree(text)
            if self._name.startswith("/"):
                labels = labels_of_lines(tree, self._columns)
            else:
                labels = labels_of_canvas(tree, self._columns, self._rows)
            return page_text(labels, self._columns, self._rows)
        except (ValueError, ArithmeticError) as fault:
            self._say(str(fault))
            return None

    def _show(self) -> None:
        shown = self._page if self._unanswered < POLLS_TO_GO_STALE else None
        if shown != self._shown:
            self._shown = shown
            self._report({self._reading: shown})

    def _say(self, cause: str) -> None:
        self._emit(Notice(f'The CDU "{self._name}" shows no data, because {cause}'))

    async def _name_the_others(self) -> None:
        with suppress(*FAILURES):
            self._emit(Notice(no_such_cdu(self._name, await cdu_names(self._web))))


class Mirrors:
    def __init__(self, new_mirror: Callable[[str], Mirror]) -> None:
        self._new_mirror = new_mirror
        self._mirrors: dict[str, Mirror] = {}

    def want(self, readings: Set[str]) -> None:
        for reading in self._mirrors.keys() - readings:
            self._mirrors.pop(reading).stop()
        for reading in readings - self._mirrors.keys():
            self._mirrors[reading] = self._new_mirror(reading)

    def advance(self, nasal_runs: bool) -> None:
        for mirror in self._mirrors.values():
            mirror.poll() if nasal_runs else mirror.stop()

    def receive(self, path: str, value: Value | None) -> bool:
        return any(mirror.receive(path, value) for mirror in self._mirrors.values())
