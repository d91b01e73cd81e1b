"""Matches each board that answers to its file by name, and passes events and commands along."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager

from pitlink.config.model import Board
from pitlink.contract.board import BoardEvent, OutputState
from pitlink.contract.notices import Notifier, Severity
from pitlink.link import matching
from pitlink.link.endpoint import SerialEndpoint
from pitlink.link.health import BoardHealth
from pitlink.link.interface import Endpoint
from pitlink.link.joysticks import is_joystick_port
from pitlink.link.joysticks.discovery import Joysticks
from pitlink.link.protocol.events import Event, Hello, Lost, Stats
from pitlink.link.proxy import BoardProxy
from pitlink.link.serial.discovery import Discovery
from pitlink.link.serial.errors import PortError

# How long a board waits for other ports that have just opened, in case one has the same name.
_SAME_NAME_WAIT = 0.4
_BORROWED = "being set up"

Tap = Callable[[str, Event], None]


class Hub:
    """The `BoardLink` for serial ports and joysticks. Every call and every `emit` happens on the
    event loop."""

    def __init__(
        self, boards: Sequence[Board], ports: Sequence[str] = (), *, expects_board: bool = True
    ) -> None:
        self.taps: list[Tap] = []
        """Each tap is given a board's name and everything that its connection reports."""
        self.before_update: list[Callable[[Sequence[Board]], None]] = []
        """Each is given the new files, before any board is configured from them."""
        self.opens_known_boards = True
        """False keeps the hub to the ports that it was given."""
        self.virtual_ports: set[str] = set()
        """A board on one of these ports gives way to a real board of the same name."""
        self._borrowers: dict[str, BoardProxy] = {}
        self._listener: Callable[[BoardEvent], None] = lambda event: None
        self._notifier = Notifier(self._emit)
        serial_ports = [it for it in ports if not is_joystick_port(it)]
        self._discovery = Discovery(serial_ports, self._notifier, self._serve)
        self._joysticks = Joysticks(
            filter(is_joystick_port, ports), self._notifier, self._handle_joystick
        )
        self._expects_board = expects_board
        self._endpoints: dict[str, Endpoint] = {}
        self._proxies = {it.name: BoardProxy(it, self._emit) for it in self._with_hardware(boards)}
        self._attached_at: dict[str, float] = {}
        self._refusals: dict[str, str] = {}

    def _with_hardware(self, boards: Sequence[Board]) -> list[Board]:
        """The others are only on the page, and are never looked for."""
        self._on_page = [it.name for it in boards if not it.has_hardware]
        wired = [it for it in boards if it.has_hardware]
        has_serial = any(not it.is_joystick for it in wired)
        self._discovery.expects_board = self._expects_board and (has_serial or not boards)
        self._joysticks.seek([it for it in wired if it.is_joystick])
        return wired

    async def run(self, emit: Callable[[BoardEvent], None]) -> None:
        """Serve until cancelled, and leave the panels showing no data."""
        self._listener = emit
        try:
            async with self._joysticks.running(self.opens_known_boards):
                await self._discovery.run(self._seeks_board)
        finally:
            for proxy in self._users().values():
                proxy.close()

    def _emit(self, event: BoardEvent) -> None:
        self._listener(event)

    def _seeks_board(self) -> bool:
        ends = (it.endpoint for it in self._users().values() if not it.board.is_joystick)
        return self.opens_known_boards and any(
            not it or it.port in self.virtual_ports for it in ends
        )

    def _users(self) -> dict[str, BoardProxy]:
        """The proxy that each board is to be attached to."""
        return self._proxies | self._borrowers

    @contextmanager
    def borrow(self, board: Board, emit: Callable[[BoardEvent], None]) -> Iterator[BoardProxy]:
        """Give a board to a proxy of its own for a while. To the listener it is away meanwhile,
        and joins again afterwards, so that nothing done to it reaches a sim as a move."""
        assert not self.is_borrowed(board.name)
        self._proxies[board.name].detach(f"it is {_BORROWED}")
        borrower = self._borrowers[board.name] = BoardProxy(board, emit)
        try:
            self._match()
            yield borrower
        finally:
            self._borrowers.pop(board.name).detach("it was given back")
            self._match()

    def is_borrowed(self, board: str) -> bool:
        return board in self._borrowers

    @property
    def named_ports(self) -> Sequence[str]:
        return self._discovery.named

    def open_port(self, port: str) -> None:
        (self._joysticks if is_joystick_port(port) else self._discovery).open(port)

    def close_port(self, port: str, reason: str) -> list[asyncio.Task[None]]:
        """Its board is lost at once, and the port is free when these tasks have ended."""
        self._joysticks.close(port, reason)
        closing = self._discovery.close(port)
        for name in closing:
            self._detach_from(self._endpoints.pop(name, None), reason)
        return list(closing.values())

    @asynccontextmanager
    async def released(self, port: str, reason: str) -> AsyncIterator[None]:
        """Leave a port to another user. A board may change its port when it is reset, so no known
        board's is opened meanwhile."""
        before = list(self.named_ports)
        self._discovery.is_paused = True
        try:
            closing = self.close_port(port, reason)
            before = [it for it in before if it not in self.named_ports]
            await asyncio.gather(*closing, return_exceptions=True)
            yield
        finally:
            self._discovery.is_paused = False
            for name in before:
                self.open_port(name)

    def _detach_from(self, endpoint: Endpoint | None, reason: str) -> None:
        for proxy in self._users().values():
            if endpoint and proxy.endpoint is endpoint:
                proxy.detach(reason)

    def show(self, board: str, states: Mapping[str, OutputState]) -> None:
        """A board that is away gets these states when it returns."""
        if board in self._proxies:
            self._proxies[board].show(states)

    def ask_time(self, board: str) -> None:
        """Requests made while one is under way share the next answer. An absent board gets none."""
        if board in self._proxies:
            self._proxies[board].ask_time()

    def home(self) -> None:
        for proxy in self._proxies.values():
            proxy.home()

    def renew_lease(self, may_be_paused: bool = False) -> None:
        for proxy in self._proxies.values():
            if proxy.board.layout.has_leases and not (may_be_paused and proxy.board.is_joystick):
                proxy.command(lambda it: it.renew_lease())

    def update(self, boards: Sequence[Board]) -> None:
        for listener in self.before_update:
            listener(boards)
        boards = self._with_hardware(boards)
        for name in self._proxies.keys() - {board.name for board in boards}:
            self._proxies.pop(name).detach("its file is gone")
        for board in boards:
            if board.name in self._proxies:
                if (hello := self.identity(board.name)) and matching.psram_clash(hello, board):
                    self._proxies[board.name].detach("its file now uses a pin that PSRAM has")
                self._proxies[board.name].replace(board)
            else:
                self._proxies[board.name] = BoardProxy(board, self._emit)
        self._match()

    def identity(self, board: str) -> Hello | None:
        """What the board has said of itself. None while it is away or refused."""
        endpoint = self._proxies[board].endpoint if board in self._proxies else None
        return endpoint.hello if endpoint else None

    def health(self) -> Mapping[str, BoardHealth]:
        waiting = ", ".join(self._discovery.faults.values()) or "waiting"
        refusals = self._joysticks.absent | self._refusals
        return (
            dict.fromkeys(self._on_page, BoardHealth("only on the page", live=True))
            | {
                name: proxy.health(refusals.get(name, waiting))
                for name, proxy in self._proxies.items()
            }
            | {name: BoardHealth(_BORROWED) for name, it in self._borrowers.items() if it.endpoint}
        )

    def pin_values(self, board: str) -> Mapping[int, int]:
        """The latest value of each input pin, by `Layout.number`. Empty while the board is away."""
        controls = self._proxies[board].controls
        return dict(controls.values) if controls else {}

    def inject(self, board: str, pin: int, value: int | None) -> None:
        """Override a pin where the firmware samples it. None ends that."""
        self._proxies[board].command(lambda connection: connection.inject(pin, value))

    async def stats(self, board: str, timeout: float = 2.0) -> Stats:
        """Measure the loop since the last call. Raises TimeoutError if the board is away."""
        answer: asyncio.Future[Stats] = asyncio.get_running_loop().create_future()

        def tap(name: str, event: Event) -> None:
            if name == board and isinstance(event, Stats) and not answer.done():
                answer.set_result(event)

        self.taps.append(tap)
        try:
            self._users()[board].command(lambda it: it.request_stats())
            return await asyncio.wait_for(answer, timeout)
        finally:
            self.taps.remove(tap)

    async def _serve(self, port: str) -> PortError:
        endpoint = self._endpoints[port] = SerialEndpoint(port, self._handle)
        try:
            error = await endpoint.serve()
        finally:
            self._endpoints.pop(port, None)
        self._detach_from(endpoint, f"{port} is gone")
        if endpoint.hello:
            self._notifier.forget(f"board on {port}")
        self._match()
        return error

    def _handle(self, endpoint: Endpoint, event: Event | PortError) -> None:
        port, name = endpoint.port, endpoint.hello.name if endpoint.hello else None
        if isinstance(event, PortError):
            text = matching.explain(event, port, name, self._boards())
            self._discovery.note_fault(port, event, text)
            return
        if isinstance(event, Hello):
            warnings = matching.outdated(port, event), *matching.warnings(port, event)
            for warning in filter(None, warnings):
                text = matching.explain(warning, port, name, self._boards())
                self._notifier.once(text, subject=event.name)
            self._discovery.note_board(port, event.name, event.unique_id)
        self._pass_on(endpoint, event)

    def _handle_joystick(self, endpoint: Endpoint, event: Event) -> None:
        """A joystick's endpoint lasts from its `Hello` to its `Lost`."""
        if isinstance(event, Lost):
            self._detach_from(self._endpoints.pop(endpoint.port, None), event.reason)
            asyncio.get_running_loop().call_soon(self._match)
        else:
            self._endpoints[endpoint.port] = endpoint
            self._pass_on(endpoint, event)

    def _pass_on(self, endpoint: Endpoint, event: Event) -> None:
        name = endpoint.hello.name if endpoint.hello else ""
        proxy = self._borrowers.get(name) or self._proxies.get(name)
        # Attaching configures the board, so the Hello that causes it must not do so again.
        was_attached = proxy and proxy.endpoint is endpoint
        if isinstance(event, Hello):
            self._match()
        if proxy and proxy.endpoint is endpoint:
            if was_attached:
                proxy.handle(event)
            for tap in self.taps:
                tap(proxy.board.name, event)

    def _boards(self) -> dict[str, Board]:
        return {name: proxy.board for name, proxy in self._users().items()}

    def _match(self) -> None:
        """Give each proxy the one endpoint whose board is its own, or none."""
        boards = self._boards()
        claims: dict[str, list[Endpoint]] = {name: [] for name in boards}
        self._refusals.clear()
        wait = 0.0
        for endpoint in self._endpoints.values():
            if not endpoint.is_open:
                continue
            if not endpoint.hello:
                wait = max(wait, endpoint.began_at + _SAME_NAME_WAIT - time.monotonic())
            elif refusal := matching.mismatch(endpoint.port, endpoint.hello, boards):
                self._refuse(endpoint, "wrong chip", refusal)
            elif refusal := matching.psram_clash(endpoint.hello, boards[endpoint.hello.name]):
                self._refuse(endpoint, "PSRAM pin", refusal)
            else:
                claims[endpoint.hello.name].append(endpoint)
        for name, proxy in self._users().items():
            real = [it for it in claims[name] if it.port not in self.virtual_ports]
            chosen = self._choose(proxy, real or claims[name])
            if proxy.endpoint and proxy.endpoint is not chosen:
                gives_way = proxy.endpoint.port in self.virtual_ports
                cause = "the real board takes over" if gives_way else "another board is on its port"
                proxy.detach(self._refusals.get(name, cause))
            if chosen and not proxy.endpoint and not wait:
                self._attached_at[name] = time.monotonic()
                if len(claims[name]) == 1:  # If the same mistake returns, it is reported again.
                    self._notifier.forget(f"board on {chosen.port}")
                proxy.attach(chosen)
        if wait and any(claims[name] and not p.endpoint for name, p in self._users().items()):
            asyncio.get_running_loop().call_later(wait, self._match)

    def _choose(self, proxy: BoardProxy, claims: Sequence[Endpoint]) -> Endpoint | None:
        """Boards that share a name are all refused, unless one was in use before the rest came."""
        if len(claims) < 2:
            return claims[0] if claims else None
        name = proxy.board.name
        others_began = [it.began_at for it in claims if it is not proxy.endpoint]
        late = proxy.endpoint in claims and min(others_began) > self._attached_at[name]
        kept = proxy.endpoint if late else None
        ports = [it.port for it in claims]
        text = matching.shared_name(name, ports, kept.port if kept else None)
        self._refuse(max(claims, key=lambda it: it.began_at), "name shared", text, ports)
        return kept

    def _refuse(self, endpoint: Endpoint, state: str, text: str, twins: Sequence[str] = ()) -> None:
        assert endpoint.hello
        self._refusals[endpoint.hello.name] = state
        ports = twins or [endpoint.port]
        self._notifier.once(text, Severity.ERROR, subject=f"board on {endpoint.port}", ports=ports)
