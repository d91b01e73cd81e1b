"""`pitlink run`: connect boards to a sim."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from pitlink import sims
from pitlink.cli.common import (
    WEB_PORT,
    Files,
    Lan,
    Ports,
    Web,
    fail,
    load_or_exit,
    sim_addresses,
    verbose_option,
    with_sim_options,
)

if TYPE_CHECKING:
    from pitlink.bridge.daemon import Bridge
    from pitlink.cli.serve import SideTask
    from pitlink.contract.sim import Sim

BenchOption = Annotated[
    bool, typer.Option("--bench", help="Use a sim in memory, with the flightgear wiring.")
]


def chosen_sims(bench: bool, options: Mapping[str, str | None]) -> "list[Sim]":
    from pitlink.sims.bench import Bench

    if bench and any(options.values()):
        fail("--bench stands in for a sim. Leave out either it or the sim's address")
    addresses = sim_addresses(**options)
    return [Bench()] if bench else [sims.connect(name, *at) for name, at in addresses.items()]


def _sharing_sides(bridge: "Bridge", callsign: str | None) -> "list[SideTask]":
    from pitlink.bridge.sharing import SharedCockpit

    if callsign is None:
        return []
    if not (callsign.strip() and callsign.isascii() and callsign.isprintable()):
        fail(f"--share-with takes the other pilot's callsign, as in G-ABCD, and not {callsign!r}")
    try:
        shared = SharedCockpit(bridge, callsign)
    except ValueError as fault:
        fail(f"--share-with: {fault}")
    return [lambda *_: shared.run()]


@with_sim_options
def run(
    files: Files,
    port: Ports = None,
    sync: Annotated[
        bool, typer.Option("--sync", help="Give the sim the panel's positions, even in flight.")
    ] = False,
    bench: BenchOption = False,
    share_with: Annotated[
        str | None,
        typer.Option(metavar="CALLSIGN", help="Keep shared state the same on this pilot's panel."),
    ] = None,
    web: Web = WEB_PORT,
    lan: Lan = None,
    virtual: Annotated[
        bool,
        typer.Option("--virtual", help="Run a virtual board for each file, worked from the page."),
    ] = False,
    verbose: Annotated[
        int, verbose_option("Log what the bridge does. Given twice, log each frame and packet too.")
    ] = 0,
    **sim_options: str | None,
) -> None:
    """Connect boards to whichever sim is running. With no sim named, try each on this PC."""
    from pitlink.bridge.daemon import Bridge
    from pitlink.cli.blinka import with_blinka_ports
    from pitlink.cli.page import lan_host, page_sides, virtual_boards, web_port
    from pitlink.cli.serve import serve
    from pitlink.cli.verbose import verbose_sides
    from pitlink.link.hub import Hub

    chosen = chosen_sims(bench, sim_options)
    page_port = web_port(web)
    host = lan_host(lan, page_port)
    if virtual and (port or page_port is None):
        fail("--virtual needs the page, and no port. Leave out --port and --web off")
    boards = load_or_exit(files)
    with ExitStack() as running:
        hub = Hub(boards, () if virtual else running.enter_context(with_blinka_ports(boards, port)))
        hub.opens_known_boards = not virtual
        panels = running.enter_context(virtual_boards(hub, boards, by_default=virtual))
        bridge = Bridge(boards, chosen, hub, always_sync=sync)
        sides = [*_sharing_sides(bridge, share_with), *page_sides(page_port, panels, lan=host)]
        serve(bridge, files, [*verbose_sides(verbose), *sides])
