"""The calls of the page's binding editor, which finds, tries and saves a control's bindings."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Iterator

from pydantic import BaseModel, Field

from pitlink.bridge.status import SimStatus
from pitlink.config.editing.changes import MAX_VALUE_CHARACTERS, SetKey, found_at, is_inherited
from pitlink.config.editing.channels import channels_of, share_of, with_share
from pitlink.config.editing.save import written_value
from pitlink.config.editing.toml_values import dotted, fingerprint, parsed, value_at
from pitlink.config.editing.typed_binding import understood
from pitlink.config.fields import PANEL
from pitlink.config.model import Board, override_applies
from pitlink.config.source import Source
from pitlink.contract.sim import Match, Wanted
from pitlink.guided.part_pins import wires_of
from pitlink.parts.base import Control, Input, Output
from pitlink.sims import dialects
from pitlink.web.binding_fields import BindingForm, Entry
from pitlink.web.binding_trial import Trial
from pitlink.web.calls import Json, RefusalError, call
from pitlink.web.context import PageContext
from pitlink.web.edits import Edits

_MOST_MATCHES = 60
_SEARCH_WITHIN = 30
_CLICK_WITHIN = 120
_REPORT_EVERY = 0.25


class _Control(BaseModel):
    control: str
    channel: str | None = None
    """Which of its readings. By default, the first."""


class _Search(_Control):
    sim: str
    words: str = Field("", max_length=200)
    to_read: bool = False
    """A value is wanted for a condition, even if the control is an input."""


class _Draft(_Control):
    sim: str
    aircraft: str | None = Field(None, min_length=1, max_length=200)
    """The pattern of an override."""
    toml: str = Field(max_length=MAX_VALUE_CHARACTERS)
    """What follows `SIM = `. Empty text unwires the control, or removes the override."""
    entries: list[Entry] | None = Field(None, max_length=100)
    """The fields, if they have been changed since `toml` was."""


class _Save(_Draft):
    base: str = Field(max_length=MAX_VALUE_CHARACTERS)
    """What the file held when the user began."""
    anyway: bool = False
    inherit: bool = False
    """With no `toml`, go back to the binding of a module or an included file."""


class _Wiring:
    """One control's bindings in one sim, or under `panel`."""

    def __init__(self, context: PageContext, request: _Control, sim: str) -> None:
        self.board, self.control = context.find(request.control, newest=True)
        channels = channels_of(self.control)
        self.channel = channels[0] if request.channel is None else request.channel
        if self.channel not in channels:
            raise ValueError(f"`{self.control.name}` has no reading {self.channel!r:.40}")
        if sim != PANEL and sim not in dialects():
            raise ValueError(f"There is no sim {sim!r:.40}")
        self.sim, self.form = sim, BindingForm(self.control, dialects().get(sim), self.board.chips)
        self.title = "the sim" if sim == PANEL else dialects()[sim].title
        ours = (it for it in context.status.sims if it.sim.dialect.name == sim)
        self.known = context.status.live if sim == PANEL else next(ours, None)

    @property
    def running(self) -> SimStatus | None:
        return self.known if self.known and self.known.state.phase.is_flying else None

    def key(self, aircraft: str | None) -> tuple[str, ...]:
        own = (self.control.kind, self.control.name, self.sim)
        return own if aircraft is None else ("aircraft", aircraft, *own)

    def written(self, source: Source, aircraft: str | None) -> str:
        text = share_of(self.control, self.channel, written_value(source, self.key(aircraft)))
        # In an override, an empty list unwires the control, which no override at all does not.
        return "" if aircraft is None and text == "[]" else text

    def whole(self, source: Source, aircraft: str | None, toml: str) -> str:
        """This reading's binding, together with those of the control's other readings."""
        was = written_value(source, self.key(aircraft))
        return with_share(
            self.control, self.channel, "" if (aircraft, was) == (None, "[]") else was, toml
        )

    def patterns(self, source: Source) -> list[str | None]:
        """The aircraft for which it has a binding, or could have. A later one wins."""
        flying = [pattern for pattern, sim in self.board.bindings if sim == self.sim]
        of_modules = [it.aircraft for it in source.expansion.overrides]
        return [*dict.fromkeys([None, *flying, *of_modules, *source.table.get("aircraft", ())])]

    def origin(self, source: Source, aircraft: str | None) -> str | None:
        """The module or the included file that has such a binding, if one has."""
        if not is_inherited(source, key := self.key(aircraft)):
            return None
        for file in reversed(source.files[:-1]):
            if value_at(file.table, key) is not None:
                return file.path.name
        return f"[{dotted(source.expansion.entries[self.key(None)[:2]].root)}]"

    def applies(self, pattern: str | None) -> bool:
        state = self.known and self.known.state
        return pattern is None or bool(
            state and override_applies(pattern, state.aircraft, state.version)
        )

    def obstacle(self, source: Source, aircraft: str | None, unsaved: bool = False) -> str | None:
        """Why this binding is not the one that acts now, if it is not."""
        if not (running := self.running):
            return f"{self.title} is not running"
        flown = running.state.aircraft or "the aircraft that is flying"
        if not self.applies(aircraft):
            return f"{flown} does not match {aircraft}"
        order = [*self.patterns(source), aircraft]
        for later in filter(self.applies, order[order.index(aircraft) + 1 : -1]):
            key = self.key(later)
            # Once it is saved, a binding for every aircraft replaces a module's overrides too.
            is_lasting = not unsaved or aircraft is not None
            found = found_at(source, key) if is_lasting else value_at(source.table, key)
            if found is not None and self.written(source, later):
                return f"in {flown}, the override for {later} wins over it"
        name, state = running.sim.dialect.name, running.state
        if self.sim == PANEL and any(
            sim == name
            and isinstance(self.control, Output)
            and self.control.channel_name(self.channel) in bindings.outputs
            and (pattern is None or override_applies(pattern, state.aircraft, state.version))
            for (pattern, sim), bindings in self.board.bindings.items()
        ):
            return f"its binding for {running.sim.dialect.title} wins over it"
        return None

    def toml(self, draft: _Draft) -> str:
        """Raises ValueError."""
        sims = [PANEL, *dialects()]
        if draft.entries is None:
            return understood(draft.toml, self.sim, sims)
        try:
            was = understood(draft.toml, self.sim, sims)
        except ValueError:
            was = ""
        return self.form.toml(draft.entries, was)

    def trial(self, source: Source, toml: str) -> Trial:
        value = parsed(toml) if toml else []
        return Trial(source, self.board, self.control, self.sim, value, self.channel)


def _place(board: Board, control: Control) -> str:
    """Where a control is soldered, by which a page knows it again under a new name."""
    chip = board.chips.get(getattr(control, "chip", ""))
    if wires := wires_of(control):
        return f"{control.kind} {wires}"
    # Several outputs may share a chip, and then differ in a key such as `offset`.
    keys = control.model_dump(exclude={"name", "chip"})
    return f"{control.kind} {chip and wires_of(chip)} {keys}"


@call("/binding/read")
async def _read(context: PageContext, request: _Control) -> Json:
    wirings = [_Wiring(context, request, sim) for sim in (*dialects(), PANEL)]
    board, control = wirings[0].board, wirings[0].control
    source, _ = await context.service(Edits).read(board.path)
    if value_at(source.table, (control.kind, control.name)) is None:
        raise ValueError(f"{board.path.name} no longer has `{control.name}`")

    def bindings(it: _Wiring) -> Iterator[Json]:
        for pattern in it.patterns(source):
            if (toml := it.written(source, pattern)) or it.origin(source, pattern):
                yield {
                    "aircraft": pattern,
                    "toml": toml,
                    "entries": it.form.entries(toml),
                    "applies": it.applies(pattern),
                    "acts": bool(toml) and it.obstacle(source, pattern) is None,
                    "origin": it.origin(source, pattern),
                    "is_own": value_at(source.files[-1].table, it.key(pattern)) is not None,
                }

    def described(it: _Wiring) -> Json:
        known = None if it.sim == PANEL else it.known
        return {
            "name": it.sim,
            "title": "Every sim (panel)" if it.sim == PANEL else it.title,
            "live": bool(known and known is context.status.live),
            "searches": bool(known),
            "names_clicks": bool(
                known and known.sim.can_name_clicks and isinstance(control, Input)
            ),
            "aircraft": it.known and it.known.state.aircraft,
            "form": it.form.describe(),
            "bindings": list(bindings(it)),
        }

    return {
        "file": str(board.path.absolute()),
        "name": control.name,
        "place": _place(board, control),
        "names": list(board.controls),
        "table": f"[{dotted((control.kind, control.name))}]",
        "is_output": isinstance(control, Output),
        "channels": channels_of(control),
        "channel": wirings[0].channel,
        "patterns": list(source.table.get("aircraft", ())),
        "sims": await asyncio.to_thread(list, map(described, wirings)),
    }


def _offered(wiring: _Wiring, matches: list[Match]) -> Json:
    return {
        "matches": [
            it._asdict() | {"entries": wiring.form.entries(it.toml), "is_value": it.toml[0] == '"'}
            for it in matches
        ]
    }


def _asked(wiring: _Wiring) -> SimStatus:
    if wiring.sim == PANEL or not wiring.known:
        raise ValueError(f"This pitlink was not started for {wiring.title}, so it cannot ask it")
    return wiring.known


@call("/binding/search")
async def _search(context: PageContext, request: _Search) -> Json:
    wiring = _Wiring(context, request, request.sim)
    sim, writes = _asked(wiring).sim, isinstance(wiring.control, Input) and not request.to_read
    try:
        async with asyncio.timeout(_SEARCH_WITHIN):
            wanted: Wanted = "input" if writes else "output"
            found = await sim.search(request.words.strip(), _MOST_MATCHES, wanted)
    except TimeoutError:
        raise ValueError(f"{sim.label} did not answer in time. Try again") from None
    if not (found or wiring.running):
        raise ValueError(f"Nothing was found, and {wiring.title} is not running")
    return _offered(wiring, found)


@call("/binding/click")
async def _click(context: PageContext, request: _Search) -> AsyncGenerator[Json, None]:
    wiring = _Wiring(context, request, request.sim)
    ready = asyncio.Event()
    clicked = asyncio.create_task(_asked(wiring).sim.clicked(ready.set))
    try:
        # Only by sending a report does the bridge learn that the page has stopped waiting.
        for _ in range(round(_CLICK_WITHIN / _REPORT_EVERY)):
            yield {"ready": ready.is_set()}
            if (await asyncio.wait([clicked], timeout=_REPORT_EVERY))[0]:
                yield _offered(wiring, clicked.result())
                return
        raise ValueError(f"Nothing was clicked in {wiring.title} for {_CLICK_WITHIN} seconds")
    finally:
        clicked.cancel()


@call("/binding/try")
async def _try(context: PageContext, request: _Draft) -> AsyncGenerator[Json, None]:
    """Reports the draft in both its forms, then what the sim says, and then what it would show."""
    wiring = _Wiring(context, request, request.sim)
    toml = wiring.toml(request)
    source, _ = await context.service(Edits).read(wiring.board.path)
    trial = await asyncio.to_thread(wiring.trial, source, toml)
    is_new = _means(toml) != _means(wiring.written(source, request.aircraft))
    obstacle = wiring.obstacle(source, request.aircraft, unsaved=is_new)
    yield {
        "toml": toml,
        "entries": wiring.form.entries(toml),
        "used": [sorted(it.used_keys) for it in trial.actions],
        "faults": trial.faults,
        "cautions": trial.cautions,
        "obstacle": obstacle,
    }
    if trial.faults or not toml or not (running := wiring.running):
        return
    if wiring.sim != PANEL and not obstacle and (doubts := await trial.ask(running)) is not None:
        yield {"doubts": doubts, "tried": running.sim.dialect.title}
    if isinstance(wiring.control, Output) and wiring.applies(request.aircraft):
        async with contextlib.aclosing(trial.previews(context, running)) as previews:
            async for preview in previews:
                yield {"preview": preview}


def _means(toml: str) -> str:
    return fingerprint(parsed(toml) if toml else None)


@call("/binding/save")
async def _save(context: PageContext, request: _Save) -> Json:
    wiring, edits = _Wiring(context, request, request.sim), context.service(Edits)
    toml, key, path = wiring.toml(request), wiring.key(request.aircraft), wiring.board.path
    source, version = await edits.read(path)
    if _means(now := wiring.written(source, request.aircraft)) not in map(
        _means, (request.base, toml)
    ):
        text = f"`{dotted(key)}` was changed meanwhile in {path.name}, so nothing was saved"
        raise RefusalError(text, now=now)
    trial = await asyncio.to_thread(wiring.trial, source, toml)
    if trial.faults:
        raise RefusalError("\n".join(trial.faults))
    # A binding that does not act now may be meant for another aircraft, with other names.
    is_tried = toml and not (
        request.anyway or wiring.obstacle(source, request.aircraft, unsaved=True)
    )
    if is_tried and wiring.running and (doubts := await trial.ask(wiring.running)):
        raise RefusalError("\n".join(doubts), doubts=doubts)
    is_change = toml != now or request.inherit
    whole = "" if request.inherit else wiring.whole(source, request.aircraft, toml)
    changes = [SetKey(key=key, toml=whole or None, inherit=request.inherit)] * is_change
    saved = await edits.apply(path, changes, f"wiring {wiring.control.name}", version)
    wiring, source = _Wiring(context, request, request.sim), edits.seen(saved["version"])
    obstacle = wiring.obstacle(source, request.aircraft)
    return saved | {"toml": wiring.written(source, request.aircraft), "obstacle": obstacle}
