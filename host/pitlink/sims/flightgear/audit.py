"""Finds the listeners that have gone deaf, and asks for their properties instead.

A listener stays with its node. When FlightGear removes the node, or one above it, the listener says
nothing, and it never hears of a new node at the same path. A `get` looks the path up afresh.
Replacing the listener is no cure, since FlightGear may hand back the old node, or crash.
"""

from collections import Counter, deque
from collections.abc import Mapping, Set

from pitlink.contract.actions import Value

AUDITED_AT_ONCE = 50


class ListenerAudit:
    def __init__(self, values: Mapping[str, Value | None]) -> None:
        self._values = values
        self._waiting: deque[str] = deque()
        self._deaf: set[str] = set()
        self._before: dict[str, Value | None] = {}
        """What each path that is asked for in this round held when the round began."""
        self._messages: Counter[str] = Counter()

    def begin_round(self, listened: Set[str], take_more: bool) -> Set[str]:
        """Names what to ask for: the deaf ones in every round, and the others in turn."""
        due = set(self._deaf)
        if take_more:
            self._waiting = self._waiting or deque(listened)
            count = min(AUDITED_AT_ONCE, len(self._waiting))
            due.update(self._waiting.popleft() for _ in range(count))
        self._before = {path: self._values.get(path) for path in due & listened}
        return self._before.keys()

    def is_news(self, path: str, value: Value | None) -> bool:
        """Counts a message. An answer that only confirms a value need not be passed on."""
        self._messages[path] += 1
        return path not in self._before or path not in self._values or value != self._values[path]

    def end_round(self) -> list[str]:
        """Names the properties that no longer exist."""
        gone = [path for path in self._before if not self._messages[path]]
        for path, before in self._before.items():
            # One message is the answer, so a second shows that the listener works.
            if self._messages[path] > 1:
                self._deaf.discard(path)
            elif self._values.get(path) != before:
                self._deaf.add(path)
        self._deaf.update(gone)
        self._before = {}
        self._messages.clear()
        return gone
