"""`pitlink controls`: the inputs and outputs of an aircraft's cockpit."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitlink.cli.common import echo, fail
from pitlink.contract.sim import Match
from pitlink.home import home, write_atomically
from pitlink.sims import connect
from pitlink.sims.flightgear.commands.prop import Address, address_of, ask

if TYPE_CHECKING:
    from pitlink.sims.flightgear.aircraft import Aircraft

NAMES_FORMAT = 1
CLICK_WITHIN = 120


def _names_file() -> Path:
    """The sim may be slow or away, so completion offers the names of the last listing."""
    return home() / "flightgear-controls.json"


def _complete(incomplete: str) -> list[str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(_names_file().read_text(encoding="utf-8"))
        if stored["format"] == NAMES_FORMAT:
            return [name for name in stored["names"] if name.startswith(incomplete)]
    return []


def _from_disk(path: Path, fg_root: Path | None) -> "Aircraft":
    from pitlink.sims.flightgear.aircraft import AircraftCache

    if not path.is_file():
        folder = path if path.is_dir() else path.parent
        there = ", ".join(str(it) for it in sorted(folder.glob("*-set.xml")))
        remedy = f"Choose from {there}" if there else "It is in the aircraft's folder"
        fail(f"--aircraft takes an aircraft's -set.xml file, and {path} is not a file. {remedy}")
    if fg_root and not (fg_root / "Aircraft").is_dir():
        fail(
            f"--fg-root takes FlightGear's data folder, and {fg_root} has no Aircraft folder in it"
        )
    remedy = "" if fg_root else ". If that is FlightGear's own, name its data folder with --fg-root"
    try:
        aircraft = asyncio.run(AircraftCache().from_set_file(path, fg_root))
    except ValueError as fault:
        fail(f"{path} cannot be read: {fault}{remedy * ('no file' in str(fault))}")
    aircraft.faults = [it + remedy * ("no file" in it) for it in aircraft.faults]
    return aircraft


def _clicked(address: str | None) -> list[Match]:
    def prompt() -> None:
        echo("Now click the control in FlightGear's cockpit.", err=True)

    sim = connect("flightgear", *address_of(address))
    try:
        return asyncio.run(asyncio.wait_for(sim.clicked(prompt), CLICK_WITHIN))
    except TimeoutError:
        fail("No click was seen. The control may need power, or its guard opened")
    except ValueError as fault:
        fail(str(fault))


def _matching(aircraft: "Aircraft", search: str, may_be_empty: bool) -> list[Match]:
    from pitlink.sims.flightgear.listing import Listing

    listing = Listing(aircraft)
    names = list(dict.fromkeys(entry.match.name for entry in listing.entries))
    with suppress(OSError):
        write_atomically(_names_file(), json.dumps({"format": NAMES_FORMAT, "names": names}))
    for fault in aircraft.faults:
        echo(f"Not read: {fault}", err=True)
    if (matches := listing.matching(search)) or may_be_empty:
        return matches
    if not names:
        fail("This aircraft has nothing to click. `pitlink prop find` looks for its properties")
    fail(f"No control matches {search!r}. The aircraft has {len(names)}")


def controls(
    words: Annotated[
        list[str] | None,
        typer.Argument(help="Words to look for, in any order.", autocompletion=_complete),
    ] = None,
    click: Annotated[
        bool, typer.Option("--click", help="Name the control that you next click in the sim.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list for programs.")] = False,
    aircraft: Annotated[
        Path | None,
        typer.Option(metavar="NAME-set.xml", help="Read this aircraft, with no sim running."),
    ] = None,
    fg_root: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="FlightGear's data folder, for --aircraft."),
    ] = None,
    flightgear: Address = None,
) -> None:
    """List the switches, knobs, lamps, needles and windows of a FlightGear aircraft."""
    from pitlink.sims.flightgear.aircraft import AircraftCache

    if click and (words or aircraft):
        fail("--click asks the running sim, so it takes no words and no --aircraft")
    if fg_root and not aircraft:
        fail("--fg-root goes with --aircraft. A running FlightGear knows its own data folder")
    if click:
        matches = _clicked(flightgear)
    else:
        read = (
            _from_disk(aircraft, fg_root) if aircraft else ask(flightgear, AircraftCache().aircraft)
        )
        matches = _matching(read, " ".join(words or ()), may_be_empty=as_json)
    if as_json:
        echo(json.dumps([match._asdict() for match in matches], indent=2))
        return
    lines = (
        f"{it.name}\n  {it.kind}: {it.description}\n  flightgear = {it.toml}" for it in matches
    )
    echo("\n".join(lines))
