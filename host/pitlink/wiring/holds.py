"""What is held down in a sim, and must be let go of whatever happens to board, bridge or sim."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from pitlink.contract.actions import Target, Value

Setting = Value | tuple[float, ...]

# A release that was sent just before the sim stalled may not have been taken.
_CONFIRM_AFTER = 0.5


@dataclass(frozen=True, slots=True)
class Release:
    sim: str
    target: Target
    value: Setting | None = None
    """What the target is brought back to, or None for a key that is let go of."""


class Holds:
    def __init__(self, owed: Iterable[Release] = ()) -> None:
        self._held: dict[Hashable, Release] = {}
        self._owed: dict[Release, float | None] = dict.fromkeys(owed)
        """Each with the time at which it was sent."""

    def outstanding(self) -> frozenset[Release]:
        """What the next start must release if this process is killed."""
        return frozenset((*self._held.values(), *self._owed))

    def hold(self, holder: Hashable, release: Release) -> None:
        self._held[holder] = release
        self.supersede(release.target)

    def has(self, holder: Hashable) -> bool:
        return holder in self._held

    def supersede(self, target: Target) -> None:
        """A newer action on the target makes an old release wrong."""
        if self._owed:
            self._owed = {it: at for it, at in self._owed.items() if it.target.name != target.name}

    def let_go(self, holder: Hashable) -> None:
        release = self._held.pop(holder, None)
        if release and all(it.target.name != release.target.name for it in self._held.values()):
            self._owed[release] = None

    def due(self, sim: str, now: float) -> list[Release]:
        """What is to be sent now."""
        unsent = [it for it, sent_at in self._owed.items() if sent_at is None and it.sim == sim]
        self._owed |= dict.fromkeys(unsent, now)
        return unsent

    def confirm(self, as_of: float) -> None:
        for release, sent_at in list(self._owed.items()):
            if sent_at is not None and as_of >= sent_at + _CONFIRM_AFTER:
                del self._owed[release]

    def doubt(self) -> None:
        """The sim stopped taking input, so what is not confirmed is sent again on its return."""
        self._owed = dict.fromkeys(self._owed)
