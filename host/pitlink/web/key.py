"""The secret that shows a page to be its owner's. It is stored, so that bookmarks work."""

import os
import re
import secrets
import stat
from pathlib import Path

from pitlink.home import home

_FORM = re.compile(rb"[0-9a-f]{32}")


def new_key() -> str:
    return secrets.token_hex(16)


def _is_private(path: Path) -> bool:
    """Windows has no such bits, and keeps other users out of the whole data folder instead."""
    return os.name == "nt" or not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def stored_key() -> str:
    """Make a new one if it is missing or damaged, or if others could read it. Raises OSError."""
    path = home() / "page-key"
    if path.exists() and _is_private(path) and _FORM.fullmatch(key := path.read_bytes().strip()):
        return key.decode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(made := new_key())
    return made
