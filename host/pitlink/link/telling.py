"""Says each thing once, though it is found again on every try."""

from collections import defaultdict
from collections.abc import Callable

from pitlink.contract.notices import Notice, Severity

_MOST_KEPT = 64


class Teller:
    def __init__(self, emit: Callable[[Notice], None]) -> None:
        self._emit = emit
        self._told: dict[str, set[str]] = defaultdict(set)

    def tell(self, subject: str, text: str, severity: Severity = Severity.WARNING) -> None:
        told = self._told[subject]
        if text not in told and len(told) < _MOST_KEPT:
            told.add(text)
            self._emit(Notice(text, severity))

    def forget(self, subject: str) -> None:
        """It came right, so the next thing that goes wrong with it is news."""
        self._told.pop(subject, None)
