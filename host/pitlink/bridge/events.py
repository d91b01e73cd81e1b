"""The one stream of events from which the fronts draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pitlink.config.model import Board
from pitlink.contract.actions import Action
from pitlink.contract.board import BoardEvent, Look
from pitlink.contract.sim import Readings, SimState


@dataclass(frozen=True, slots=True)
class SimChanged:
    label: str
    state: SimState
    live: bool


@dataclass(frozen=True, slots=True)
class Acted:
    control: str
    """As BOARD.NAME."""
    action: Action


@dataclass(frozen=True, slots=True)
class Shown:
    board: str
    looks: Mapping[str, Look]
    """Only those that changed."""


@dataclass(frozen=True, slots=True)
class Rewired:
    boards: Sequence[Board]


BridgeEvent = BoardEvent | SimChanged | Readings | Acted | Shown | Rewired
"""Readings are the live sim's."""
