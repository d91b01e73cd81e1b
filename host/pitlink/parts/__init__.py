"""A file for each kind of control or chip. A class with a `kind` is found by being here."""

import importlib
import pkgutil
from functools import cache
from typing import TypeVar

from pitlink.parts.base import Part

P = TypeVar("P", bound=Part)


@cache
def _all_parts() -> list[type[Part]]:
    modules = (
        importlib.import_module(found.name)
        for found in pkgutil.iter_modules(__path__, f"{__name__}.")
    )
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type) and Part in member.__mro__ and "kind" in vars(member)
    ]


def kinds_of(family: type[P]) -> dict[str, type[P]]:
    """Every part in a family, such as `Control` or `Chip`, by its name in a board file."""
    return {part.kind: part for part in _all_parts() if issubclass(part, family)}
