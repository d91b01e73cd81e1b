"""Which datarefs X-Plane is asked to stream. It confirms nothing, so whatever does not arrive is
asked for again, and whatever arrives unwanted is cancelled again."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pitlink.sims.xplane import packets

_ASK_AGAIN = 0.3
_TRIES = 5
_ASK_RARELY = 5.0
_DRIED_UP = 1.0


@dataclass(slots=True)
class Subscription:
    name: str
    number: int
    rate: int = 0
    raw: float | None = None
    heard: float = -math.inf
    asked: float = -math.inf
    tries: int = 0
    """Requests since it was last heard."""
    due: bool = False

    def unanswered(self, now: float) -> bool:
        return self.tries > _TRIES or (self.tries == _TRIES and now > self.asked + _ASK_AGAIN)

    def request(self) -> bytes:
        return packets.subscribe(self.name, self.number, self.rate)


class Subscriptions:
    def __init__(self) -> None:
        self.by_name: dict[str, Subscription] = {}
        self.by_number: dict[int, Subscription] = {}

    def want(self, rates: Mapping[str, int]) -> None:
        for name in rates.keys() - self.by_name.keys():
            number = len(self.by_number) + 1
            self.by_name[name] = self.by_number[number] = Subscription(name, number)
        for name, each in self.by_name.items():
            if each.rate != rates.get(name, 0):
                each.rate = rates.get(name, 0)
                each.raw, each.tries = None, 0
                each.due = each.rate > 0 or each.asked > -math.inf

    def renew(self) -> None:
        """Also after a new flight: one that was made too early may read 0 for ever."""
        for each in self.by_name.values():
            if each.rate:
                each.raw, each.tries, each.due = None, 0, True

    def requests(self, now: float) -> Iterator[bytes]:
        """Only those that are taken count as sent."""
        for each in self.by_name.values():
            pause = _ASK_AGAIN if each.tries < _TRIES else _ASK_RARELY
            if each.rate:
                amiss = each.raw is None or now > each.heard + _DRIED_UP
            else:
                amiss = each.heard > each.asked + _ASK_AGAIN / 3
                pause = 0
            if each.due or (amiss and now > each.asked + pause):
                each.due, each.asked = False, now
                each.tries += 1
                yield each.request()

    def ending(self, now: float) -> bool:
        """Whether a cancellation is still to be sent, or may yet turn out to be lost."""
        return any(
            not each.rate and (each.due or now < each.asked + _ASK_AGAIN)
            for each in self.by_name.values()
        )
