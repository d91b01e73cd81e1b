"""One turn of the bridge: an event goes through the wiring, and its effects go where they belong.

It reads no clock and does no I/O of its own, so tests and benchmarks route as the daemon does.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

from pitlink.bridge.status import Acted, ActedOnPanel, BridgeEvent, Shown
from pitlink.contract.actions import Action
from pitlink.contract.board import OutputState
from pitlink.wiring.engine import Event, Wiring
from pitlink.wiring.requests import Release


class Outlets(Protocol):
    """Where effects go. A subclass that has no use for one of them can leave it out."""

    def store(self, unreleased: frozenset[Release]) -> None:
        return

    def send(self, actions: Sequence[Action]) -> None:
        return

    def show(self, board: str, states: Mapping[str, OutputState]) -> None:
        return

    def ask_time(self, board: str) -> None:
        return

    def home(self) -> None:
        return


def route(wiring: Wiring, event: Event | None, now: float, outlets: Outlets) -> list[BridgeEvent]:
    """An event of None only tells the time. The result is what the fronts should hear of."""
    wiring.handle(event, now)
    effects = wiring.effects(now)
    # This comes before the press is sent, so that no kill can leave a key held and unrecorded.
    outlets.store(effects.unreleased)
    if effects.actions:
        outlets.send(effects.actions)
    for board, states in effects.states.items():
        outlets.show(board, states)
    for board in effects.time_requests:
        outlets.ask_time(board)
    if effects.home:
        outlets.home()
    return [
        *(Acted(action.cause.control, action) for action in effects.actions),
        *map(ActedOnPanel, effects.own_actions),
        *(Shown(board, states) for board, states in effects.states.items()),
        *effects.notices,
    ]
