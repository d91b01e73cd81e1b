"""Reads an aircraft's model, file by file, and remembers the result while the files stay alike."""

import asyncio
import posixpath
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from xml.etree.ElementTree import Element

from pydantic import TypeAdapter

from pitlink.contract.actions import Value
from pitlink.sims.flightgear import aircraft_store
from pitlink.sims.flightgear.animations import CockpitControl, controls_of
from pitlink.sims.flightgear.indicators import Indicator, Model, Surroundings
from pitlink.sims.flightgear.model_files import OWN, SHARED, ModelFiles, OnDisk, Served
from pitlink.sims.flightgear.names import drop_needless_indexes
from pitlink.sims.flightgear.property_list import Budget, Prop, parse_xml
from pitlink.sims.flightgear.web import FAILURES, Web

MAX_TOTAL_BYTES = 64_000_000
MAX_REQUESTS = 5000
MAX_NODES = 800_000
MAX_MODEL_DEPTH = 16
PLACE_PATHS = ("/sim/aircraft-dir", "/sim/fg-root", "/sim/model/path")
ATTEMPTS = 3
CHECK_WITHIN = 0.3
"""Seconds after which a remembered aircraft is used, although its files are still being checked."""
_DEFAULT_MODEL = "Models/Geometry/glider.ac"


@dataclass
class Aircraft:
    controls: list[CockpitControl] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """The files that had to be left out, each with the reason."""
    indicators: list[Indicator] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)
    """Of every file that was looked for. It is empty for one that was not there."""


@cache
def _as_json() -> TypeAdapter[Aircraft]:
    return TypeAdapter(Aircraft)


class AircraftCache:
    def __init__(self) -> None:
        self._known: dict[str, Aircraft] = {}
        """The last one that was read, by its key in the store."""
        self._lock = asyncio.Lock()

    async def aircraft(
        self,
        web: Web,
        place: Sequence[Value | None] = (),
        meanwhile: Callable[[Aircraft], None] = lambda _: None,
    ) -> Aircraft:
        """The running aircraft. `place` has the values of `PLACE_PATHS`, if they are known. If its
        files are slow to check, as they are on another computer, `meanwhile` is given what they
        said last time."""
        place = place or await asyncio.gather(*map(web.value, PLACE_PATHS))
        folder, root, model = (str(value or "") for value in place)
        # The web server sends only a few kilobytes in each frame, so the disk is far quicker.
        if all(Path(it).is_absolute() and Path(it).is_dir() for it in (folder, root)):
            local = OnDisk(folder, root)
            with suppress(ValueError):
                url, raw = await _Reader(local).locate(model, OWN)
                size, aircraft = await asyncio.gather(web.size(url), self._read(local, model))
                if size == len(raw):
                    return aircraft
        return await self._read(Served(web, folder), model, meanwhile)

    async def from_set_file(self, path: Path, fg_root: Path | None) -> Aircraft:
        """Raises ValueError if that is not an aircraft's -set.xml."""
        files = OnDisk(str(path.absolute().parent), str(fg_root.absolute()) if fg_root else None)
        _, settings = await _Reader(files).tree(path.name, OWN)
        if not settings.find("sim"):
            raise ValueError("it has no <sim>, so it is not an aircraft's -set.xml file")
        model = settings.get("sim/model/path") or _DEFAULT_MODEL
        return await self._read(files, model)

    async def _read(
        self, files: ModelFiles, model: str, meanwhile: Callable[[Aircraft], None] = lambda _: None
    ) -> Aircraft:
        key = f"{type(files).__name__}\n{files.folder}\n{model}"
        async with self._lock:
            known = self._known.get(key) or await asyncio.to_thread(_load, key)
            reader = _Reader(files)
            try:
                if known:
                    self._known = {key: known}
                    timer = asyncio.get_running_loop().call_later(CHECK_WITHIN, meanwhile, known)
                    try:
                        if await reader.finds_alike(known.digests):
                            return known
                    finally:
                        timer.cancel()
                aircraft = await reader.read(model)
            finally:
                reader.cancel()
            self._known = {key: aircraft}
            await asyncio.to_thread(_store, key, aircraft)
            return aircraft


class BackgroundReading:
    """Reads the running aircraft while the panel flies on."""

    def __init__(self, web: Web, cache: AircraftCache) -> None:
        self._web, self._cache = web, cache
        self._aircraft: Aircraft | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def has_begun(self) -> bool:
        return self._task is not None

    def poll(self, place: Sequence[Value | None]) -> Aircraft | None:
        """The first call begins the reading. A changed file may bring a second result."""
        self._task = self._task or asyncio.create_task(self._read(place))
        if self._task.done():
            self._task.result()
        return self._aircraft

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def _take(self, aircraft: Aircraft) -> None:
        self._aircraft = aircraft

    async def _read(self, place: Sequence[Value | None]) -> None:
        for _ in range(ATTEMPTS):
            try:
                return self._take(await self._cache.aircraft(self._web, place, self._take))
            except FAILURES as failure:
                fault = str(failure) or type(failure).__name__
        self._aircraft = self._aircraft or Aircraft(faults=[fault])


def _load(key: str) -> Aircraft | None:
    stored = aircraft_store.load(key)
    with suppress(ValueError):
        return _as_json().validate_json(stored) if stored else None
    return None


def _store(key: str, aircraft: Aircraft) -> None:
    with suppress(ValueError):
        aircraft_store.store(key, _as_json().dump_json(aircraft))


@dataclass
class _Placed:
    stem: str
    tree: Prop
    below: "list[tuple[Prop, _Placed]]"
    """Each with the <model> that places it."""


class _Reader:
    def __init__(self, files: ModelFiles) -> None:
        self._source = files
        self._own_prefix = f"Aircraft/{PureWindowsPath(files.folder).name}/"
        self._files: dict[str, asyncio.Task[bytes | ValueError | None]] = {}
        self._digests: dict[str, str] = {}
        self._roots: dict[str, Element] = {}
        self._includes: dict[Element, Element] = {}
        self._bytes = 0
        self._budget = Budget(MAX_NODES)
        self._building = asyncio.Lock()
        self._faults: dict[str, None] = {}

    def cancel(self) -> None:
        for fetching in self._files.values():
            fetching.cancel()

    async def finds_alike(self, digests: dict[str, str]) -> bool:
        await asyncio.gather(*map(self._file, digests))
        return self._digests == digests

    async def read(self, path: str) -> Aircraft:
        top = await self._model(path, OWN, None, ())
        aircraft = await asyncio.to_thread(self._examine, top) if top else Aircraft()
        aircraft.faults, aircraft.digests = list(self._faults), self._digests
        return aircraft

    def _examine(self, top: _Placed) -> Aircraft:
        aircraft = Aircraft()
        for_inputs, for_outputs = Budget(MAX_NODES), Budget(2 * MAX_NODES)
        models: list[tuple[str, Model]] = []
        seen: Counter[str] = Counter()
        pending = [(top, Surroundings())]
        while pending:
            placed, around = pending.pop()
            found = controls_of(_numbered(placed.stem, seen), placed.tree, for_inputs)
            aircraft.controls += found
            seen[placed.stem] += bool(found)
            below = [(it, around) for _, it in placed.below]
            try:
                models.append((placed.stem, model := Model(placed.tree, around, for_outputs)))
                below = [(it, model.around(part)) for part, it in placed.below]
            except ValueError as fault:
                self._faults[f"some lamps, needles and windows: {fault}"] = None
            pending += reversed(below)
        glowing: Counter[str] = Counter()
        for _, model in models:
            glowing.update(model.glow_counts())
        seen.clear()
        for stem, model in models:
            try:
                indicators = model.indicators(glowing)
            except ValueError as fault:
                self._faults[f"some lamps, needles and windows: {fault}"] = None
                break
            for name, indicator in indicators.items():
                indicator.names = [f"{_numbered(stem, seen)}/{name}"]
            aircraft.indicators += indicators.values()
            seen[stem] += bool(indicators)
        drop_needless_indexes(aircraft.controls)
        drop_needless_indexes(aircraft.indicators)
        return aircraft

    async def _model(
        self, path: str, beside: str, overlay: Prop | None, within: tuple[str, ...]
    ) -> _Placed | None:
        """A model and all below it. A bad file costs only its own controls."""
        if not path.endswith(".xml"):
            return None
        try:
            self._budget.spend(0, steps=100)
            url, tree = await self.tree(path, beside, overlay)
            if url in within or len(within) >= MAX_MODEL_DEPTH:
                raise ValueError("it contains itself, or lies too deep in other models")
        except ValueError as fault:
            self._faults[f"{path}: {fault}"] = None
            return None
        parts = list(tree.each("model"))
        below = await asyncio.gather(
            *(self._model(it.get("path"), url, it.find("overlay"), (*within, url)) for it in parts)
        )
        placed = [(part, it) for part, it in zip(parts, below, strict=True) if it]
        return _Placed(PurePosixPath(url).stem, tree, placed)

    async def tree(self, path: str, beside: str, overlay: Prop | None = None) -> tuple[str, Prop]:
        url, root = await self._find(path, beside)
        await self._fetch_includes(url, root)
        async with self._building:  # one thread at a time leaves the event loop its turns
            return url, await asyncio.to_thread(self._build, root, overlay)

    def _build(self, root: Element, overlay: Prop | None) -> Prop:
        tree = Prop()
        tree.read(root, self._includes, self._budget)
        if overlay:
            tree.overlay(overlay, self._budget)
        return tree

    async def _fetch_includes(self, url: str, root: Element) -> None:
        pending, done = [(url, root)], set()
        while pending:
            url, root = pending.pop()
            if url not in done:
                done.add(url)
                for element in root.iter():
                    if path := element.get("include"):
                        pending.append(await self._find(path, url))
                        self._includes[element] = pending[-1][1]

    async def _find(self, path: str, beside: str) -> tuple[str, Element]:
        url, raw = await self.locate(path, beside)
        if url not in self._roots:
            self._roots.setdefault(url, await asyncio.to_thread(parse_xml, raw))
        return url, self._roots[url]

    async def locate(self, path: str, beside: str) -> tuple[str, bytes]:
        path = path.lstrip("/")
        places = [posixpath.join(posixpath.dirname(beside), path), OWN + path, SHARED + path]
        if path.startswith("Aircraft/"):
            places = [OWN + path.removeprefix(self._own_prefix), SHARED + path]
        # A relative path may climb out of the aircraft's folder, into its neighbours.
        places.append(places[0].replace(OWN, SHARED + self._own_prefix, 1))
        for url in map(posixpath.normpath, places):
            raw = await self._file(url) if url.startswith((OWN, SHARED)) else None
            if isinstance(raw, ValueError):
                raise raw
            if raw is not None:
                return url, raw
        raise ValueError(f"there is no file {path}")

    def _file(self, url: str) -> asyncio.Task[bytes | ValueError | None]:
        if url not in self._files:
            if len(self._files) >= MAX_REQUESTS:
                raise ValueError("the model has too many files")
            self._files[url] = asyncio.create_task(self._fetch(url))
        return self._files[url]

    async def _fetch(self, url: str) -> bytes | ValueError | None:
        try:
            if self._bytes > MAX_TOTAL_BYTES:
                raise ValueError("the model is too large")
            raw = await self._source.fetch(url)
        except ValueError as fault:
            self._digests[url] = str(fault)
            return fault
        self._bytes += len(raw or b"")
        self._digests[url] = "" if raw is None else aircraft_store.digest(raw)
        return raw


def _numbered(stem: str, seen: Counter[str]) -> str:
    """One file can be placed twice, as for two radios."""
    return f"{stem}[{seen[stem]}]" if seen[stem] else stem
