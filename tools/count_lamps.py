"""Count the share of an aircraft's lamps that can be wired by name.

python -m tools.count_lamps FG_ROOT AIRCRAFT-set.xml...

Only the list of files comes from pitlink's reader. A lamp is an object whose name says so, such as
`ap1_led` or `GearWarnLight`, and whose look follows a property, by whatever animation or effect.
"""

import asyncio
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from pitlink.sims.flightgear.aircraft import Aircraft, AircraftCache
from pitlink.sims.flightgear.model_files import OnDisk

_LAMP = re.compile(r"lamp|light|lite|annun|warn|caution|fault|bulb|(?<![a-z])(led|lit|on)\b", re.I)
_NO_LAMP = re.compile(r"sw|knob|knb|lever|btn|button|guard|cover|breaker|flight|default", re.I)
_ONLY_MOVES = {"pick", "knob", "slider", "rotate", "spin", "billboard", "dist-scale", "flash"}
_FOLLOWS = re.compile(rb"<(property|use|[a-z]+-prop)[ >]")


def lamps_in(raw: bytes) -> Iterator[tuple[str, str]]:
    """Each lamp's object, with the kind of animation."""
    for element in ElementTree.fromstring(raw):
        kind = (element.findtext("type") or element.tag).strip()
        if kind not in _ONLY_MOVES and _FOLLOWS.search(ElementTree.tostring(element)):
            for name in ((it.text or "").strip() for it in element.findall("object-name")):
                words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_\d]", " ", name)
                if _LAMP.search(words) and not _NO_LAMP.search(name):
                    yield name, kind


async def count(set_file: Path, fg_root: Path) -> str:
    aircraft: Aircraft = await AircraftCache().from_set_file(set_file, fg_root)
    files = OnDisk(str(set_file.parent), str(fg_root))
    lamps: dict[str, set[str]] = defaultdict(set)
    for url in aircraft.digests:
        try:
            for name, kind in lamps_in(await files.fetch(url) or b"<none/>"):
                lamps[name].add(kind)
        except ElementTree.ParseError as fault:
            print(f"{url} is not counted: {fault}", file=sys.stderr)
    wired = {it.name.partition("/")[2] for it in aircraft.indicators if it.lit and not it.fault}
    missed = sorted(f"{name} ({', '.join(lamps[name])})" for name in lamps.keys() - wired)
    share = f"{len(lamps) - len(missed)} of {len(lamps)}"
    return f"{set_file.name}: {share}. Missed: {', '.join(missed[:12]) or 'none'}"


def main() -> None:
    fg_root, *set_files = map(Path, sys.argv[1:])
    for set_file in set_files:
        print(asyncio.run(count(set_file, fg_root)))


if __name__ == "__main__":
    main()
