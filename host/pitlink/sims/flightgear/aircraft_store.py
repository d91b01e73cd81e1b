"""Keeps what was read of an aircraft for the next start. Losing it costs only time."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from pitlink.home import home, write_atomically

MOST_KEPT = 20


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def _own_code() -> bytes:
    """Another release of pitlink may read the same files differently."""
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


def _path(key: str) -> Path:
    return home() / "aircraft" / f"{digest(key.encode(errors='replace'))[:24]}.cache"


def load(key: str) -> bytes | None:
    """None unless it is whole, and was stored by this very code."""
    with suppress(OSError):
        checksum, _, content = _path(key).read_bytes().partition(b"\n")
        if checksum == digest(_own_code() + content).encode():
            return content
    return None


def store(key: str, content: bytes) -> None:
    with suppress(OSError):
        write_atomically(_path(key), f"{digest(_own_code() + content)}\n{content.decode()}")
        kept = sorted(_path(key).parent.glob("*.cache"), key=lambda path: -path.stat().st_mtime)
        for path in kept[MOST_KEPT:]:
            path.unlink()
