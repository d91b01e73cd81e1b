"""What is held down in a sim, kept on disk so that the next start can release it after a kill."""

import contextlib
import os
from pathlib import Path

import psutil
from pydantic import BaseModel, ValidationError

from pitlink.home import home, write_atomically
from pitlink.wiring.holds import Release


class _Stored(BaseModel):
    format: int = 1
    started: float
    """With the process id in the file's name, this tells a running bridge from a dead one."""
    releases: frozenset[Release]


def _still_runs(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - started) < 1 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


class HeldFile:
    """One file for each bridge, so that a second bridge does not release the first one's keys."""

    def __init__(self) -> None:
        self._folder = home() / "held"
        self._path = self._folder / f"{os.getpid()}.json"
        self._started = psutil.Process().create_time()
        self.releases: frozenset[Release] = frozenset()

    def inherit(self) -> frozenset[Release]:
        """Take over what bridges that are gone have left held."""
        left: dict[Path, _Stored] = {}
        for path in self._folder.glob("[0-9]*.json"):
            with contextlib.suppress(OSError, ValidationError, ValueError):
                stored = _Stored.model_validate_json(path.read_bytes())
                if path == self._path or not _still_runs(int(path.stem), stored.started):
                    left[path] = stored
        self.store(frozenset[Release]().union(*(stored.releases for stored in left.values())))
        for path in left.keys() - {self._path}:
            path.unlink(missing_ok=True)
        return self.releases

    def store(self, releases: frozenset[Release]) -> None:
        if releases == self.releases:
            return
        self.releases = releases
        if releases:
            stored = _Stored(started=self._started, releases=releases)
            write_atomically(self._path, stored.model_dump_json())
        else:
            self._path.unlink(missing_ok=True)
