"""FlightGear as a `Sim`: connects, reconnects, and keeps what outlasts a connection."""

import asyncio
import itertools
from collections.abc import Callable, Sequence, Set
from contextlib import suppress

from aiohttp import ClientError, WSServerHandshakeError

from pitlink.contract.actions import Action, Target
from pitlink.contract.notices import Notice, Notifier
from pitlink.contract.sim import Carrier, Match, Probe, Sim, SimEvent, SimState, Wanted
from pitlink.sims.flightgear.aircraft import AircraftCache, BackgroundReading
from pitlink.sims.flightgear.channel import INTERVAL, open_channel
from pitlink.sims.flightgear.clicked import clicked
from pitlink.sims.flightgear.dialect import CDU, DIALECT, INDICATION
from pitlink.sims.flightgear.flight import INITIALIZED
from pitlink.sims.flightgear.listing import Listing
from pitlink.sims.flightgear.multiplayer import Multiplayer
from pitlink.sims.flightgear.probe import probe
from pitlink.sims.flightgear.search import search
from pitlink.sims.flightgear.session import Session
from pitlink.sims.flightgear.web import FAILURES, Web

RECONNECT_AFTER = 0.5


class FlightGear(Sim):
    dialect = DIALECT
    can_name_clicks = True

    def __init__(self, host: str, port: int) -> None:
        self.label = f"FlightGear at {host}:{port}"
        self._address = host, port
        self._watched: tuple[Set[str], Set[Target]] = frozenset(), frozenset()
        self._session: Session | None = None
        self._aircraft_cache = AircraftCache()
        self._listing: tuple[Session | None, Listing] | None = None
        self._flights = itertools.count(1)
        self._flight: int | None = None
        """The flight in which the last connection ended."""

    def watch(self, readings: Set[str], targets: Set[Target]) -> None:
        named = {it for it in readings if INDICATION.fullmatch(it) or CDU.fullmatch(it)}
        checked = named.union(map(DIALECT.reading, readings - named))
        self._watched = frozenset(checked), frozenset(targets)
        if self._session:
            self._session.watch(*self._watched)

    def send(self, actions: Sequence[Action]) -> None:
        if self._session:
            self._session.send(actions)

    def carrier(self, callsign: str) -> Carrier:
        return Multiplayer(*self._address, callsign)

    async def search(self, words: str, limit: int = 50, wanted: Wanted = None) -> list[Match]:
        """The controls, then the properties, that match. Nothing while the sim is away."""
        with suppress(*FAILURES):
            async with Web(*self._address) as web:
                return await search(web, await self._listed(web), words, limit, wanted)
        return []

    async def clicked(self, on_ready: Callable[[], None] = lambda: None) -> list[Match]:
        try:
            async with Web(*self._address) as web:
                listing = await self._listed(web)
            async with open_channel(*self._address) as channel:
                return await clicked(channel, listing, on_ready)
        except (ClientError, OSError):
            raise ValueError(f"{self.label} does not answer. {DIALECT.setup}") from None

    async def _listed(self, web: Web) -> Listing:
        """The aircraft cannot change while one connection lasts, so its listing is kept."""
        session = self._session
        if not (session and self._listing and self._listing[0] is session):
            aircraft = await self._aircraft_cache.aircraft(web)
            self._listing = session, await asyncio.to_thread(Listing, aircraft)
        return self._listing[1]

    async def probe(self, readings: Set[str], targets: Set[Target]) -> Probe | None:
        with suppress(*FAILURES):
            async with Web(*self._address) as web:
                return await probe(web, self._aircraft_cache, readings, targets)
        return None

    async def run(self, emit: Callable[[SimEvent], None]) -> None:
        notifier = Notifier(emit)

        def emit_once(event: SimEvent) -> None:
            if isinstance(event, Notice):
                notifier.once(event.text, event.severity)
            else:
                emit(event)

        while True:
            try:
                await self._serve(emit_once)
            except WSServerHandshakeError:
                host, port = self._address
                notifier.once(f"What answers at {host}:{port} is not FlightGear. {DIALECT.setup}")
            except (ClientError, OSError):
                pass
            await asyncio.sleep(RECONNECT_AFTER)

    async def _serve(self, emit: Callable[[SimEvent], None]) -> None:
        if self._flight is not None and not await self._is_same_run():
            self._flight = None
        async with open_channel(*self._address) as channel, Web(*self._address) as web:
            model = BackgroundReading(web, self._aircraft_cache)
            session = Session(channel, web, model, self._flights, self._flight, emit)
            self._session = session
            try:
                session.watch(*self._watched)
                await session.run()
            except (ClientError, OSError):
                self._flight = session.state.flight or None
                emit(SimState(flight=session.state.flight))
            finally:
                self._session = None

    async def _is_same_run(self) -> bool:
        """Whether only the connection was lost, as when a tunnel drops. A reset removes the
        setting that pitlink made, and a sim that is loading has begun another flight."""
        with suppress(ValueError):
            async with Web(*self._address) as web:
                return await web.value(INTERVAL) == 0 and bool(await web.value(INITIALIZED))
        return False


def connect(host: str, port: int) -> FlightGear:
    return FlightGear(host, port)
