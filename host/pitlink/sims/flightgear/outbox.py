"""Actions that cannot go this instant. What is written to a stalled sim's socket runs whenever the
sim wakes, so at the first doubt actions wait here, where they can still be dropped."""

import time
from collections import deque
from collections.abc import Callable, Iterable

from pitlink.contract.actions import Action, Hold, Set

MAX_WAITING = 20_000
MAX_AGE = 1.0


class Outbox:
    def __init__(self) -> None:
        self._waiting: deque[tuple[float, Action]] = deque()

    def add(self, actions: Iterable[Action]) -> None:
        now = time.monotonic()
        self._waiting.extend((now, action) for action in actions)
        if len(self._waiting) > MAX_WAITING:
            self.drop()

    def flush(self, deliver: Callable[[Action], bool]) -> None:
        """`deliver` returns False for an action that must wait, and all after it wait too."""
        if self._waiting and time.monotonic() - self._waiting[0][0] > MAX_AGE:
            self.drop()
        while self._waiting and deliver(self._waiting[0][1]):
            self._waiting.popleft()

    def drop(self, keep_positions: bool = True) -> None:
        """Keep only what stays true however late: releases and, within a flight, positions."""
        lasting = {
            action.target: action
            for _, action in self._waiting
            if (keep_positions and isinstance(action, Set) and action.lasting) or is_release(action)
        }
        self._waiting.clear()
        self._waiting.extend((time.monotonic(), action) for action in lasting.values())


def is_release(action: Action) -> bool:
    return isinstance(action, Hold) and not action.down
