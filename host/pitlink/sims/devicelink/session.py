"""The conversation with the game. It does no I/O, and the clock is passed in."""

import math
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace

from pitlink.contract.actions import Action, Hold, Target, Value, Way
from pitlink.contract.notices import Notice, Severity
from pitlink.contract.sim import Phase, Readings, SimEvent, SimState
from pitlink.sims.devicelink import messages, survey
from pitlink.sims.devicelink.gear import GearPatience
from pitlink.sims.devicelink.ledger import Ledger
from pitlink.sims.devicelink.orders import order
from pitlink.sims.devicelink.outbox import Outbox, Repeat
from pitlink.sims.devicelink.packets import BUDGET, parse_answer, request
from pitlink.sims.devicelink.polls import TAGS, Page, paginate, split_tag, tag_entries

DEFAULT_RATE = 60
_SURVEY_INTERVAL = 0.2
_IDLE_INTERVAL = 0.1
_AWAY_INTERVAL = 0.5
_STALLED_AFTER = 0.75
_AWAY_AFTER = 3.0
_UNANSWERED_POLLS = 5
"""So that a pause of the bridge itself is not taken for the game's silence."""
_REMEMBERED_REQUESTS = 512
_ROOM = BUDGET - 64  # the rest is the tag's


@dataclass(frozen=True, slots=True)
class _Request:
    sent: float
    page: Page
    surveys: bool
    repeats: Sequence[Repeat]


class Session:
    def __init__(
        self,
        host: str,
        port: int,
        transmit: Callable[[bytes], None],
        emit: Callable[[SimEvent], None],
        rate: float = DEFAULT_RATE,
    ) -> None:
        self.state = SimState()
        self._silence = messages.silence(host, port)
        self._transmit, self._emit, self._interval = transmit, emit, 1 / rate
        self._ledger, self._outbox, self._gear = Ledger(), Outbox(), GearPatience()
        self._pages = [Page(())]
        self._requests: dict[int, _Request] = {}
        self._tag = self._polls = self._unanswered = 0
        self._silent_since = self._survey_due = self._surveyed = -math.inf
        self._survey: survey.Survey | None = None
        self._flight = 0
        self._said: set[str] = set()

    def watch(self, readings: Set[str], targets: Set[Target]) -> None:
        readbacks = {target.readback for target in targets if target.readback}
        careful = {t.readback for t in targets if t.readback and Way.SET not in t.ways}
        self._ledger.watch({*readings, *readbacks}, careful)
        self._pages = paginate(self._ledger.watched, _ROOM - survey.PAGE.reply_size)

    def act(self, actions: Sequence[Action], now: float) -> None:
        batch = ""
        for action in actions:
            releases = isinstance(action, Hold) and not action.down
            if not (releases or self.state.phase.takes_input):
                continue
            try:
                entries = order(action)
            except ValueError as error:
                self._say(str(error), Severity.ERROR)
                continue
            self._outbox.sent(action, entries, now)
            if len(batch) + len(entries) > _ROOM // 2:
                self._ask(now, batch, Page(()))
                batch = ""
            batch += entries
            if action.target.is_gear:
                self._gear.toggled((self._tag + 1) % TAGS)
        if batch:
            # The game runs keys in order, so these readbacks already show the result.
            readbacks = [action.target.readback for action in actions if action.target.readback]
            self._ask(now, batch, paginate(set(readbacks), _ROOM // 2)[0])

    def leave(self, now: float) -> None:
        self.act([Hold(target, False) for target in self._outbox.held.values()], now)

    @property
    def undelivered(self) -> bool:
        return bool(self._outbox) and self.state.phase is not Phase.AWAY

    def poll(self, now: float) -> float:
        self._notice_silence(now)
        running = self.state.phase is Phase.RUNNING
        surveys = not running or now >= self._survey_due
        if surveys:
            self._survey_due = now + _SURVEY_INTERVAL
        repeats = self._outbox.due(now)
        self._polls += 1
        page = self._pages[self._polls % len(self._pages)]
        self._ask(now, "".join(repeat.entries for repeat in repeats), page, surveys, repeats)
        if self.state.phase is Phase.AWAY:
            return _AWAY_INTERVAL
        return self._interval if running else _IDLE_INTERVAL

    def receive(self, packet: bytes, now: float) -> None:
        tag, answer = split_tag(parse_answer(packet))
        if tag is None or not (asked := self._requests.pop(tag, None)):
            return
        if now - asked.sent > _AWAY_AFTER:
            return
        self._gear.answered(tag)
        self._unanswered = 0
        self._outbox.arrived(asked.repeats, asked.sent, answer)
        values = asked.page.read(answer)
        surveyed = asked.surveys and asked.sent >= self._surveyed
        if surveyed:
            self._take_survey(survey.survey(survey.PAGE.read(answer)), asked.sent, now)
        changed = self._ledger.enter(values, asked.sent, now)
        if "gear" in changed:
            self._gear.lever_at(changed["gear"], now)
        if described := self._gear.news(now):
            self._emit(described)
        self._emit(Readings(changed, self._ledger.as_of))
        if surveyed and (found := self._survey):
            if self._ledger.complete:
                self._become(SimState(Phase.RUNNING, self._flight, found.parked, found.aircraft))
            self._explain_gaps(values, found.online)

    def _ask(
        self,
        now: float,
        orders: str,
        page: Page,
        surveys: bool = False,
        repeats: Sequence[Repeat] = (),
    ) -> None:
        self._tag = (self._tag + 1) % TAGS
        self._requests.pop((self._tag - _REMEMBERED_REQUESTS) % TAGS, None)
        self._requests[self._tag] = _Request(now, page, surveys, repeats)
        gets = page.entries + (survey.PAGE.entries if surveys else "")
        self._transmit(request(tag_entries(self._tag) + orders + gets))

    def _take_survey(self, found: survey.Survey | None, sent: float, now: float) -> None:
        earlier, self._survey, self._surveyed = self._survey, found, sent
        self._said.discard(self._silence)
        if not (found and earlier and found.continues(earlier)):
            aircraft = found.aircraft if found else None
            self._become(SimState(Phase.LOADING, self.state.flight, aircraft=aircraft))
            if found:
                self._flight = self.state.flight + 1
                self._requests = {t: r for t, r in self._requests.items() if r.sent >= sent}
                self._ledger.forget()
                self._gear.new_flight()
        if found and found.gear_travel is not None:
            self._gear.legs_at(found.gear_travel, now)

    def _notice_silence(self, now: float) -> None:
        if not self._unanswered:
            self._silent_since = now
        self._unanswered += 1
        if self._unanswered <= _UNANSWERED_POLLS:
            return
        if now - self._silent_since >= _AWAY_AFTER:
            self._survey = None
            self._become(SimState(Phase.AWAY, self.state.flight))
            self._say(self._silence, Severity.INFO)
        elif now - self._silent_since >= _STALLED_AFTER and self.state.phase.takes_input:
            self._become(replace(self.state, phase=Phase.STALLED))
            # Input resumes only on fresh values and a fresh survey: a mission may have loaded.
            self._ledger.forget()
            self._requests.clear()

    def _become(self, state: SimState) -> None:
        if state != self.state:
            self.state = state
            if not state.phase.takes_input:
                self._outbox.keep_only_releases()
            self._emit(state)

    def _explain_gaps(self, values: Mapping[str, Value | None], online: bool) -> None:
        if not online:
            self._said.discard(messages.ONLINE)
        for name, value in values.items():
            if value is None:
                self._say(messages.withheld(name, online), Severity.WARNING)

    def _say(self, text: str, severity: Severity) -> None:
        if text not in self._said:
            self._said.add(text)
            self._emit(Notice(text, severity))
