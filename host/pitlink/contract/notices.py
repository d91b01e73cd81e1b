"""Words for the user."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Notice:
    """A cause, and its remedy if there is one. Whoever sends it says it once, not on every try."""

    text: str
    severity: Severity = Severity.WARNING
