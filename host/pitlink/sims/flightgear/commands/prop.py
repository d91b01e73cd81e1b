"""`pitlink prop`: look into a running FlightGear's properties."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import sleep
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from pitlink.cli.common import echo, fail, sim_addresses, sim_option
from pitlink.contract.notices import Notice
from pitlink.contract.sim import Phase, Readings, SimEvent, SimState
from pitlink.contract.values import agrees
from pitlink.sims import connect
from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.dialect import DIALECT
from pitlink.sims.flightgear.differences import Differences
from pitlink.sims.flightgear.replies import Node, leaves, shown, typed_like, value_of

if TYPE_CHECKING:
    from pitlink.sims.flightgear.web import Web

T = TypeVar("T")
FRAMES_TO_UNDO = 4
QUIET_SECONDS = 0.5
MAX_WATCHED = 1000

Address = Annotated[str | None, sim_option(DIALECT.name)]

prop = typer.Typer(help="Find, read and write FlightGear's properties.", no_args_is_help=True)


def address_of(written: str | None) -> tuple[str, int]:
    return sim_addresses(flightgear=written)["flightgear"]


def ask(address: str | None, question: "Callable[[Web], Awaitable[T]]", quiet: bool = False) -> T:
    """Put one question to the sim, or exit. `quiet` is for completion: brief, and with no words."""
    from pitlink.sims.flightgear.web import FAILURES, Web

    host, port = address_of(address)

    async def session() -> T:
        async with Web(host, port, patience=2 if quiet else 15) as web:
            if await web.node("/sim") is None:
                raise ValueError("another program is on that port")
            return await question(web)

    try:
        return asyncio.run(session())
    except FAILURES as failure:
        if quiet:
            raise typer.Exit from None
        cause = f" ({failure})" if isinstance(failure, ValueError) else ""
        fail(f"FlightGear does not answer at {host}:{port}{cause}. {DIALECT.setup}")


def _checked(path: str) -> str:
    try:
        return path if path == "/" else DIALECT.reading(path)
    except ValueError as fault:
        fail(str(fault))


def _complete(ctx: typer.Context, incomplete: str) -> list[str]:
    async def below(web: "Web") -> list[str]:
        found = await web.children(incomplete.rpartition("/")[0] or "/")
        paths = [node["path"] + "/" * bool(node.get("nChildren")) for node in found]
        paths = [path for path in paths if path.startswith(incomplete)]
        # A shell ends the word after a lone match, so a lone folder comes with what it holds.
        if len(paths) == 1 and paths[0].endswith("/"):
            paths += [node["path"] for node in await web.children(paths[0])]
        return paths

    with suppress(typer.Exit):
        return ask(ctx.params.get("flightgear"), below, quiet=True)
    return []


Property = Annotated[str, typer.Argument(metavar="PATH", autocompletion=_complete)]
Properties = Annotated[list[str], typer.Argument(metavar="PATH...", autocompletion=_complete)]


def _wait_for_enter() -> None:
    sys.stdin.readline()


async def _existing(web: "Web", path: str, depth: int = 1) -> Node:
    from pitlink.sims.flightgear.web import no_such_property

    return await web.node(path, depth) or fail(no_such_property(path, await web.likely_meant(path)))


async def _leaf(web: "Web", path: str) -> Node:
    node = await _existing(web, path)
    if "value" not in node and node.get("children"):
        fail(f"{path} holds other properties and no value: `pitlink prop ls {path}` lists them")
    return node


@prop.command()
def get(path: Property, flightgear: Address = None) -> None:
    """Print a property's value."""
    path = _checked(path)
    value = value_of(ask(flightgear, lambda web: _leaf(web, path)))
    echo(value if isinstance(value, str) else shown(value))


# A negative value, such as -1, would otherwise be taken for an option.
@prop.command("set", context_settings={"ignore_unknown_options": True})
def set_(path: Property, value: str, flightgear: Address = None) -> None:
    """Write a property that exists, and print what the sim then holds."""
    from pitlink.sims.flightgear.channel import open_channel

    path = _checked(path)

    async def write(web: "Web") -> None:
        node = await _leaf(web, path)
        try:
            wanted = typed_like(node, value)
        except ValueError as fault:
            fail(str(fault))
        async with open_channel(*address_of(flightgear)) as channel, asyncio.timeout(15):
            channel.send(messages.assign(path, wanted))
            for _ in range(FRAMES_TO_UNDO):
                await channel.echo()
        held = await web.value(path)
        echo(f"{path} = {shown(held)}")
        if held == value_of(node) and (held is None or not agrees(held, wanted, 1e-4)):
            fail("FlightGear did not keep that value: it is read-only, or the aircraft sets it")

    ask(flightgear, write)


@prop.command()
def ls(path: Property = "/", flightgear: Address = None) -> None:
    """List what lies directly below a path."""
    path = _checked(path)
    top = ask(flightgear, lambda web: _existing(web, path))
    for node in sorted(top.get("children", [top]), key=lambda node: node["path"]):
        name = node["path"] + "/" * bool(node.get("nChildren"))
        echo(f"{name} = {shown(value_of(node))}" if "value" in node else name)


@prop.command()
def find(words: list[str], flightgear: Address = None) -> None:
    """List the properties whose path or value contains each word, best first."""
    from pitlink.sims.flightgear.search import all_values, matching_properties

    values = ask(flightgear, all_values)
    found = matching_properties(values, values, word := " ".join(words))
    for path in found or fail(f"No path or value contains {word!r}"):
        echo(f"{path} = {shown(values[path])}")


@prop.command()
def watch(paths: Properties, flightgear: Address = None) -> None:
    """Print properties as they change, until Ctrl-C. A folder stands for all that it holds."""
    from pitlink.sims.flightgear.web import WHOLE_TREE

    tops = [_checked(path) for path in paths]

    async def expand(web: "Web") -> set[str]:
        trees = [await _existing(web, top, WHOLE_TREE) for top in tops]
        found = {path for tree in trees for path in dict(leaves(tree)) or [tree["path"]]}
        if len(found) > MAX_WATCHED:
            fail(
                f"That is {len(found)} properties: watch at most {MAX_WATCHED}, or try `prop diff`"
            )
        return set(map(_checked, found))

    lines: dict[str, str] = {}

    def show(event: SimEvent) -> None:
        if isinstance(event, Readings):
            for path, value in sorted(event.changed.items()):
                if lines.get(path) != (line := f"{path} = {shown(value)}"):
                    echo(line)
                    lines[path] = line
        elif isinstance(event, Notice):
            echo(event.text, err=True)
        elif isinstance(event, SimState) and event.phase in (Phase.AWAY, Phase.SILENT):
            typer.echo(f"FlightGear is {event.phase}", err=True)

    sim = connect(DIALECT.name, *address_of(flightgear))
    sim.watch(ask(flightgear, expand), set())
    with suppress(KeyboardInterrupt):
        asyncio.run(sim.run(show))


@prop.command()
def diff(flightgear: Address = None) -> None:
    """Name what changes when you click something in the sim."""
    from pitlink.sims.flightgear.search import all_values

    def leave_alone(snapshots: int) -> None:
        for _ in range(snapshots):
            sleep(QUIET_SECONDS)
            differences.left_alone(ask(flightgear, all_values))

    differences = Differences(ask(flightgear, all_values))
    typer.echo("Touch nothing for a moment...", err=True)
    leave_alone(snapshots=4)
    typer.echo("Now work the control in FlightGear, then press Enter here.", err=True)
    _wait_for_enter()
    sleep(QUIET_SECONDS)
    differences.clicked(ask(flightgear, all_values))
    leave_alone(snapshots=2)
    for path, old, new in list(differences.changes()) or fail("Nothing changed"):
        echo(f"{path}: {shown(old)} -> {shown(new)}")
