"""Property paths. A malformed one freezes the whole sim, so every path passes through here."""

import re

MAX_LENGTH = 250
_STEP = re.compile(r"([A-Za-z_][A-Za-z0-9_.-]*)(?:\[([0-9]{1,6})\])?")


def split_step(step: str) -> tuple[str, int]:
    """`engine[1]` as its name and index."""
    if match := _STEP.fullmatch(step):
        return match[1], int(match[2] or 0)
    raise ValueError(
        f"{step[:60]!r} cannot be part of a property path: a name starts with a letter or _, "
        "goes on with letters, digits, _, - and ., and may end in a number such as [1]"
    )


def join_step(name: str, index: int) -> str:
    return f"{name}[{index}]" if index else name


def normal_path(path: str) -> str:
    """The path as FlightGear itself spells it, with no `[0]`."""
    if len(path) > MAX_LENGTH:
        raise ValueError(f"a property path has at most {MAX_LENGTH} characters")
    if not path.startswith("/"):
        raise ValueError(f"{path!r} is not a property path: start it with /, as in /sim/aircraft")
    steps = path[1:].removesuffix("/").split("/")
    return "".join(f"/{join_step(*split_step(step))}" for step in steps)
