"""Where an aircraft's files come from: FlightGear's web server, or this computer's disk.

Both name a file as the web server does, below `OWN` or `SHARED`.
"""

import asyncio
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Protocol

from pitlink.sims.flightgear.web import Web

MAX_FILE_BYTES = 8_000_000
OWN, SHARED = "/aircraft-dir/", "/fg-root/"


class ModelFiles(Protocol):
    @property
    def folder(self) -> str:
        """The aircraft's folder, as its computer spells it."""

    async def fetch(self, url: str) -> bytes | None:
        """None if there is no such file. Raises ValueError for one that is too large."""


@dataclass(frozen=True)
class Served:
    web: Web
    folder: str

    async def fetch(self, url: str) -> bytes | None:
        return await self.web.fetch(url, MAX_FILE_BYTES)


@dataclass(frozen=True)
class OnDisk:
    folder: str
    fg_root: str | None

    async def fetch(self, url: str) -> bytes | None:
        return await asyncio.to_thread(self._read, url)

    def _read(self, url: str) -> bytes | None:
        steps = url.split("/")[2:]
        if any(step == ".." or PureWindowsPath(step).name != step for step in steps):
            return None
        if url.startswith(OWN):
            places = [Path(self.folder, *steps)]
        else:
            # An aircraft may borrow from one that is installed beside it.
            beside = [Path(self.folder).parent.joinpath(*steps[1:])] * (steps[0] == "Aircraft")
            places = [*beside, *([Path(self.fg_root, *steps)] if self.fg_root else [])]
        try:
            path = next(filter(Path.is_file, places), None)
            if path and path.stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"{url} is larger than {MAX_FILE_BYTES // 1_000_000} MB")
            return path.read_bytes() if path else None
        except OSError as fault:
            raise ValueError(f"{url} cannot be read ({fault.strerror})") from None
