"""The newest value of each watched reading, from answers that may come in any order."""

import math
from collections.abc import Mapping, Set

from pitlink.contract.actions import Value


class Ledger:
    def __init__(self) -> None:
        self.as_of = 0.0
        self.watched: Set[str] = frozenset()
        self._careful: Set[str] = frozenset()
        self._values: dict[str, Value | None] = {}
        self._asked: dict[str, float] = {}
        self._moved: dict[str, float] = {}

    def watch(self, names: Set[str], careful: Set[str]) -> None:
        """`careful` are the readbacks of toggles and steps, which must never seem to move back."""
        self.watched, self._careful = names, careful
        self.forget()

    def forget(self) -> None:
        """Have every value reported afresh."""
        self._values.clear()
        self._asked.clear()
        self._moved.clear()

    def enter(
        self, values: Mapping[str, Value | None], asked: float, now: float
    ) -> dict[str, Value | None]:
        """Take the answer to a request that was sent at `asked`, and return what changed."""
        changed = {}
        for name, value in values.items():
            if name not in self.watched or asked < self._asked.get(name, -math.inf):
                continue
            if name not in self._values or value != self._values[name]:
                # Requests overtake each other, so one that was sent later may have run earlier.
                # Only a request sent after a change was seen is sure to have run after it.
                if asked < self._moved.get(name, -math.inf):
                    continue
                if name in self._careful:
                    self._moved[name] = now
                self._values[name] = changed[name] = value
            self._asked[name] = asked
        if self.complete:
            self.as_of = max(self.as_of, min(self._asked.values(), default=asked))
        return changed

    @property
    def complete(self) -> bool:
        return len(self._asked) == len(self.watched)
