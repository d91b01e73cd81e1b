"""Sets up one test's board, rig, bridge and sim, and takes them down in the opposite order."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from pitlink import sims
from pitlink.blinka.supervisor import NoAdapter, Supervisor
from pitlink.bridge.daemon import Bridge
from pitlink.bridge.status import Acted, BridgeEvent, Shown, SimChanged
from pitlink.config.faults import ConfigError
from pitlink.config.load import load_board
from pitlink.config.model import Board, Lighting
from pitlink.contract.actions import Target
from pitlink.emulator.virtual_board import VirtualBoard
from pitlink.link.flashing import firmware as flashing
from pitlink.link.flashing.image import CompileError
from pitlink.link.flashing.remote import FlashError
from pitlink.link.hub import Hub
from pitlink.link.serial.errors import PortError
from pitlink.parts.pins import JOYSTICK
from pitlink.platforms.blinka import BLINKA
from pitlink.sims.bench import Bench
from pitlink.testing.hil.attached import JOIN_PATIENCE, Attached
from pitlink.testing.hil.background import Background
from pitlink.testing.hil.panel_fixture import PanelFixture
from pitlink.testing.hil.real_panel import RealPanel
from pitlink.testing.hil.routes import ControlRoutes
from pitlink.testing.hil.settings import Settings
from pitlink.testing.hil.sim_fixture import SimFixture, Tapped
from pitlink.testing.hil.waiting import NotSeen, Waiter

SETUP_FAULTS = (CompileError, ConfigError, FlashError, NoAdapter, NotSeen, PortError)
"""These errors explain themselves, so they need no traceback."""


def open_fixtures(
    stack: ExitStack, settings: Settings, path: Path, report: Callable[[str, str], None]
) -> tuple[PanelFixture, SimFixture]:
    report("tested on", str(settings))
    setup = _Setup(stack, settings, load_board(path, sims.dialects()))
    if not setup.board.has_hardware:
        panel = setup.page_panel()
    elif settings.port:
        routes = ControlRoutes(setup.board, settings.rig)
        for way, names in routes.summary().items():
            report(f"`{setup.board.name}`, {way}", ", ".join(names))
        panel = setup.real_panel(settings.port, routes)
    else:
        panel = setup.virtual_panel()
    return panel, setup.wire_to_sim(panel)


class _Setup:
    def __init__(self, stack: ExitStack, settings: Settings, board: Board) -> None:
        self._stack, self._settings, self.board = stack, settings, board
        self._loop = stack.enter_context(closing(Background()))
        self._waiter = Waiter(settings.timeout)
        self._waiter.checks.append(self._loop.raise_failure)
        self._link = Attached(board, "the board", self._loop, self._waiter)
        self._sim = Tapped(sims.connect(*settings.sim) if settings.sim else Bench())
        self._twin: Attached | None = None
        self._unwired = replace(board, bindings={}, state={}, lighting=Lighting())

    def virtual_panel(self) -> PanelFixture:
        virtual = self._stack.enter_context(VirtualBoard(self.board))
        self._start_bridge(virtual.port)
        return PanelFixture(self._link, virtual, lambda _: "")

    def page_panel(self) -> PanelFixture:
        self._start_bridge()
        return PanelFixture(self._link, None, lambda _: "")

    def real_panel(self, port: str, routes: ControlRoutes) -> PanelFixture:
        if self.board.is_joystick != (port == JOYSTICK):
            raise NotSeen("a joystick's file, and no other, takes --pitlink-port joystick")
        if not self.board.is_joystick:
            port = self._prepare(self.board, None if port == self.board.mcu == BLINKA else port)
        rig = twin = None
        # These start first and so stop last: the sim must not see the rig let go.
        if routes.rig:
            rig = Attached(routes.rig_board(), str(routes.rig), self._loop, self._waiter)
            rig.serve(self._stack, self._prepare(rig.board, routes.rig.port))
        if routes.unseen:
            twin = self._stack.enter_context(VirtualBoard(self.board))
            self._twin = Attached(self.board, "the virtual twin", self._loop, self._waiter)
            self._twin.serve(self._stack, twin.port)
            self._sim.on_frame = self._twin.hub.renew_lease
        self._start_bridge(port)
        for attached in filter(None, (self._twin, rig)):
            attached.join()
        for attached in filter(None, (self._link, rig)):
            attached.must_stay()
        self._stack.callback(self._free_knobs, routes)
        backend = RealPanel(routes, self._link, rig, twin)
        backend.rest()
        return PanelFixture(self._link, backend, routes.explain)

    def _free_knobs(self, routes: ControlRoutes) -> None:
        """A knob that was injected stays off its hardware counter until it is configured anew."""
        if knobs := set(routes.injected) & set(self.board.layout.knobs.values()):
            others = {name: it for name, it in self.board.controls.items() if name not in knobs}
            self._loop.call(self._bridge.rewire, [replace(self._unwired, controls=others)])
            with suppress(NotSeen):  # the test has been told that its board is gone
                self._waiter.until(lambda: self._link.health().live, self._waiter.timeout)

    def _prepare(self, board: Board, port: str | None) -> str:
        """Start a Blinka board, which has no port yet, or flash another if that was asked for."""
        if port is None:
            supervisor = Supervisor(board, self._waiter.log.append)
            return self._stack.enter_context(closing(supervisor)).port
        if self._settings.flash and self._settings.flashed.get(port) != board.name:
            flashing.flash(board, port, lambda *_: None, print)
            self._settings.flashed[port] = board.name
        return port

    def _start_bridge(self, *ports: str) -> None:
        """Start with nothing wired, so that bringing the controls to rest fires no action."""
        hub = Hub([self._unwired], ports)
        self._bridge = Bridge([self._unwired], [self._sim], hub)
        self._bridge.listeners += [self._link.hear, self._hear]
        self._link.use(hub)
        self._stack.enter_context(self._loop.running(self._bridge.run()))
        self._link.join()

    def _hear(self, event: BridgeEvent) -> None:
        match event:
            case Shown(board, states) if self._twin:
                self._twin.hub.show(board, states)
            case SimChanged(label, state):
                self._waiter.log.append(f"{label} is {state.phase}")
            case Acted(control, action):
                given = (getattr(action, key) for key in action.__match_args__)
                words = (it.name if isinstance(it, Target) else repr(it) for it in given)
                self._waiter.log.append(f"{control}: {type(action).__name__}({', '.join(words)})")

    def wire_to_sim(self, panel: PanelFixture) -> SimFixture:
        for name in self.board.layout.readers:
            panel.wait_for(name, 0)
        self._link.detents.clear()
        self._loop.call(self._bridge.rewire, [self.board])
        self._loop.call(self._sim.let_in.set)
        patience = JOIN_PATIENCE * self._waiter.timeout
        status = self._bridge.status
        if not self._waiter.until(lambda: status.live and not status.live.state.unready, patience):
            raise self._waiter.failure(f"{self._sim.label} is not ready. {self._sim.dialect.setup}")
        return SimFixture(self._sim, self._loop, self._waiter)
