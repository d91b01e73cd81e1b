"""Where pitlink keeps what it stores, and where its shipped boards are."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder for all stored state. `PITLINK_HOME` moves it."""
    return Path(os.environ.get("PITLINK_HOME") or platformdirs.user_data_dir("pitlink", False))


def write_atomically(path: Path, text: str) -> None:
    """Replace a file so that a reader, or a crash, sees the old text or the new and never half."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    scratch.write_text(text, encoding="utf-8", newline="")
    scratch.replace(path)


def shipped_boards() -> Path:
    """The ready-made panels: inside the package in a wheel, beside `host` in a checkout."""
    package = Path(__file__).parent
    return package / "boards" if (package / "boards").is_dir() else package.parents[1] / "boards"
