"""Finds the sims. Each folder here is one, and docs/dev/adding-a-sim.md says what it holds."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Coroutine
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

# The contract imports pydantic, which would slow the start of every command.
if TYPE_CHECKING:
    from pitlink.contract.sim import Dialect, Sim
    from pitlink.sims.bench import Bench

_LOOPBACK = "127.0.0.1"
_ADDRESS = re.compile(
    r"(?P<alone>\d+)|(?:\[(?P<v6>[0-9a-fA-F:]+)\]|(?P<host>(?:[\w-]{1,63}(?:\.|(?![\w-])))*))"
    r"(?::(?P<port>\d+))?",
    re.A,
)


def _names() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(__path__) if found.ispkg]


@cache
def dialects() -> "dict[str, Dialect]":
    return {
        name: importlib.import_module(f"{__name__}.{name}.dialect").DIALECT for name in _names()
    }


def commands() -> dict[str, str]:
    """The module of each subcommand that a sim adds to `pitlink`. None of them is imported."""
    return {
        found.name: f"{__name__}.{name}.commands.{found.name}"
        for name in _names()
        for found in pkgutil.iter_modules([str(Path(__path__[0], name, "commands"))])
    }


def parse_address(name: str, written: str, flag: str) -> tuple[str, int]:
    """Read a sim's HOST:PORT, either half of which may be left out, or raise ValueError."""
    default = dialects()[name].default_port
    found = _ADDRESS.fullmatch(written)
    port = int((found["alone"] or found["port"] or str(default))[:6]) if found else 0
    if not found or not 0 < port < 65536:
        raise ValueError(
            f"{flag} takes HOST:PORT, as in {_LOOPBACK}:{default}, and not {written!r}"
        )
    return found["v6"] or found["host"] or _LOOPBACK, port


def demo_flight(name: str) -> "Callable[[Bench], Coroutine[Any, Any, None]] | None":
    """What moves the bench sim's values under this sim's names, if its folder has that."""
    module = f"{__name__}.{name}.demo_flight"
    return importlib.import_module(module).fly if find_spec(module) else None


def connect(name: str, host: str, port: int) -> "Sim":
    sim: Sim = importlib.import_module(f"{__name__}.{name}.client").connect(host, port)
    return sim
