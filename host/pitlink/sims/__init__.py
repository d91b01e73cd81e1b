"""A folder for each sim. Its `dialect.DIALECT` does no I/O and is quick to import, and its
`client.connect(host, port)` returns a `Sim`."""

import importlib
import pkgutil
from functools import cache

from pitlink.contract.sim import Dialect, Sim


@cache
def dialects() -> dict[str, Dialect]:
    return {
        found.name: importlib.import_module(f"{__name__}.{found.name}.dialect").DIALECT
        for found in pkgutil.iter_modules(__path__)
        if found.ispkg
    }


def connect(name: str, host: str, port: int) -> Sim:
    sim: Sim = importlib.import_module(f"{__name__}.{name}.client").connect(host, port)
    return sim
