"""The names of datarefs and commands."""

import re
from typing import NamedTuple

MAX_NAME = 380
TEXT = "text"
_PATH = r"[\w.+-]+(?:/[\w.+#():-]+)+"
_COMMAND = re.compile(_PATH, re.ASCII)
_DATAREF = re.compile(rf"({_PATH})(?:\[(\d{{1,5}}|{TEXT})\])?", re.ASCII)


class Dataref(NamedTuple):
    path: str
    element: int | None
    is_text: bool

    def __str__(self) -> str:
        index = TEXT if self.is_text else self.element
        return self.path if index is None else f"{self.path}[{index}]"


def dataref(written: str) -> Dataref:
    match = _DATAREF.fullmatch(written.strip()) if len(written) <= MAX_NAME else None
    if not match:
        raise ValueError(
            f"{written[:80]!r} is not the name of a dataref. Write it as DataRefs.txt does, with "
            "no leading slash, such as `sim/time/paused` or `sim/cockpit2/engine/actuators/"
            "mixture_ratio[0]`."
        )
    path, index = match.groups()
    return Dataref(path, int(index) if index and index != TEXT else None, index == TEXT)


def command(written: str) -> str:
    if len(written) > MAX_NAME or not _COMMAND.fullmatch(written.strip()):
        raise ValueError(
            f"{written[:80]!r} is not the name of a command. Write it as Commands.txt does, with "
            "no leading slash, such as `sim/lights/nav_lights_toggle`."
        )
    return written.strip()
