"""X-Plane's two interfaces as one sim.

The web API does what UDP cannot: it holds a command, carries text, and says whether a name exists.
"""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Sequence
from collections.abc import Set as AbstractSet

from pitlink.contract.actions import Action, Hold, Set, Target, Way
from pitlink.contract.sim import Match, Phase, Probe, SimEvent, SimState, Wanted
from pitlink.sims.udp import UdpSim
from pitlink.sims.xplane import names
from pitlink.sims.xplane.dialect import DEFAULT_PORT, DIALECT
from pitlink.sims.xplane.session import Session
from pitlink.sims.xplane.web_state import WebState

_RETRY = 1.0
_RELEASE_TIMEOUT = 1.5
DEFAULT_WEB_PORT = 8086


async def _keep_serving(host: str, port: int, web: WebState) -> None:
    """The web API is tried only while X-Plane answers over UDP. A port of 0 is never tried."""
    while True:
        await web.unchecked.wait()
        if web.session.state.phase in (Phase.AWAY, Phase.LOADING):
            web.unchecked.clear()
            continue
        served = False
        if port:
            # aiohttp is slow to import, and most runs never meet X-Plane.
            from pitlink.sims.xplane.web_connection import serve

            served = await serve(host, port, web)
        if not served:
            web.refuse_holds()
            web.refuse_waiting()
        # Without a binding that needs it, one try for each flight is enough.
        if port and (served or web.texts() or web.holds() or web.pending_releases):
            await asyncio.sleep(_RETRY)
            web.unchecked.set()
        else:
            web.unchecked.clear()


async def _release_all(web: WebState) -> None:
    for name in web.held:
        web.send(Hold(Target(name, frozenset({Way.HOLD})), False))
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_RELEASE_TIMEOUT):
            while web.held:
                web.released.clear()
                await web.released.wait()


def _is_for_web_api(action: Action) -> bool:
    if isinstance(action, Set):
        return isinstance(action.value, str) or names.dataref(action.target.name).is_text
    return isinstance(action, Hold)


class XPlane(UdpSim):
    dialect = DIALECT
    replies_from_another_port = True

    def __init__(self, host: str, port: int) -> None:
        super().__init__(host, port)
        # An X-Plane on another UDP port may be a second copy, and 8086 would be the first one's.
        usual = DEFAULT_WEB_PORT if port == DEFAULT_PORT else 0
        self.web_port = self.setting("PITLINK_XPLANE_WEB_PORT", range(65536), usual)
        self.session = session = Session(self.label, self.transmit, self.report)
        self._web = WebState(session)
        self._took_input = False

    async def run(self, emit: Callable[[SimEvent], None]) -> None:
        serving = asyncio.create_task(_keep_serving(self._address[0], self.web_port, self._web))
        try:
            await super().run(emit)
        finally:
            try:
                await _release_all(self._web)
            finally:
                serving.cancel()
                with contextlib.suppress(asyncio.CancelledError):
                    await serving

    def watch(self, readings: AbstractSet[str], targets: AbstractSet[Target]) -> None:
        super().watch(readings, targets)
        self._web.watch(readings, targets)

    def send(self, actions: Sequence[Action]) -> None:
        for by_web, run in itertools.groupby(actions, _is_for_web_api):
            if by_web:
                for action in run:
                    self._web.send(action)
            else:
                super().send(list(run))

    async def search(self, words: str, limit: int = 50, wanted: Wanted = None) -> list[Match]:
        if not (self.web_port and self._took_input):
            return []
        from pitlink.sims.xplane.search import search

        return await search(self._address[0], self.web_port, words, limit, wanted)

    async def probe(self, readings: AbstractSet[str], targets: AbstractSet[Target]) -> Probe | None:
        if not (self.web_port and self._took_input):
            return None
        from pitlink.sims.xplane.probe import probe

        return await probe(self._address[0], self.web_port, readings, targets)

    def report(self, event: SimEvent) -> None:
        if isinstance(event, SimState):
            if event.phase.takes_input and not self._took_input:
                self._web.unchecked.set()
            # Names need no fresh check after a mere stutter.
            self._took_input = event.phase.is_flying
        super().report(event)


connect = XPlane
