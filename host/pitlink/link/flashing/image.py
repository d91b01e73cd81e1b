"""Builds the files that make a board with MicroPython into a pitlink board."""

import hashlib
import importlib.metadata
import importlib.util
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import mpy_cross

from pitlink.home import home
from pitlink.link.flashing.native import for_machine_code

PACKAGES = ("pitwire", "pitboard")
MAIN_PATH = "/main.py"
NAME_PATH = "/pitlink.name"
MAIN = b"import pitboard.main\npitboard.main.run()\n"


class CompileError(Exception):
    pass


def board_files(name: str, architecture: str | None = None) -> dict[str, bytes]:
    """Contents by path on the board. `main.py`, which starts the rest, comes last.

    Without an architecture, which is one of mpy-cross's, the firmware is all bytecode."""
    return _firmware(architecture) | {NAME_PATH: name.encode(), MAIN_PATH: MAIN}


@cache
def _firmware(architecture: str | None) -> dict[str, bytes]:
    sources = {}
    for package in PACKAGES:
        folder = _folder_of(package)
        for source in sorted(folder.rglob("*.py")):
            sources[source.relative_to(folder.parent).as_posix()] = source.read_bytes()
    if architecture:
        sources = for_machine_code(sources)
    options = [f"-march={architecture}"] if architecture else []
    return {
        f"/lib/{module.removesuffix('.py')}.mpy": _compiled(["-s", module, *options], source)
        for module, source in sources.items()
    }


def storage_setup() -> str:
    """The part of the firmware that makes the board's storage quicker, as source."""
    return (_folder_of("pitboard") / "__init__.py").read_text(encoding="utf-8")


def _folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


@cache
def _compiler_version() -> str:
    return importlib.metadata.version("mpy-cross")


def _compiled(options: list[str], source: bytes) -> bytes:
    key = hashlib.sha256(f"{_compiler_version()} {options} ".encode() + source).hexdigest()
    cached = home() / "cache" / "mpy-1" / f"{key}.mpy"
    if not cached.exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent) as scratch:
            text, code = Path(scratch, "module.py"), Path(scratch, "module.mpy")
            text.write_bytes(source)
            compiler = mpy_cross.run(*options, "-o", code, text, stderr=subprocess.PIPE)
            error_text = compiler.communicate()[1].decode(errors="replace")
            if compiler.returncode:
                raise CompileError(f"mpy-cross could not compile the firmware: {error_text}")
            code.replace(cached)
    return cached.read_bytes()
