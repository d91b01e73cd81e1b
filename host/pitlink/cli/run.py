"""`pitlink run`."""

from typing import Annotated

import typer

from pitlink import sims
from pitlink.cli.common import (
    DeviceLink,
    Files,
    FlightGear,
    Ports,
    XPlane,
    fail,
    load_or_exit,
    sim_addresses,
)


def run(
    files: Files,
    port: Ports = None,
    sync: Annotated[
        bool, typer.Option("--sync", help="Give the sim the panel's positions, even in flight.")
    ] = False,
    bench: Annotated[
        bool, typer.Option("--bench", help="Use a sim in memory, with the flightgear wiring.")
    ] = False,
    flightgear: FlightGear = None,
    devicelink: DeviceLink = None,
    xplane: XPlane = None,
    share_with: Annotated[
        str | None,
        typer.Option(metavar="CALLSIGN", help="Keep shared state the same on this pilot's panel."),
    ] = None,
) -> None:
    """Connect boards to whichever sim is running. With no sim named, try each on this PC."""
    from pitlink.bridge.daemon import Bridge
    from pitlink.cli.blinka import with_blinka_ports
    from pitlink.cli.serve import serve
    from pitlink.cli.sharing import sharing_sides
    from pitlink.sims.bench import Bench

    if bench and (flightgear or devicelink or xplane):
        fail("--bench stands in for a sim. Leave out either it or the sim's address")
    addresses = sim_addresses(flightgear=flightgear, devicelink=devicelink, xplane=xplane)
    boards = load_or_exit(files)
    chosen = [Bench()] if bench else [sims.connect(name, *at) for name, at in addresses.items()]
    with with_blinka_ports(boards, port) as ports:
        bridge = Bridge(boards, chosen, ports, always_sync=sync)
        serve(bridge, files, sharing_sides(bridge, share_with))
