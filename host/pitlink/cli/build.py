"""`pitlink build`: make a panel on the page, and fly it meanwhile."""

import contextlib
import re
from pathlib import Path
from typing import Annotated

import typer

from pitlink.cli.common import WEB_PORT, Lan, Ports, Web, fail, load_or_exit, with_sim_options
from pitlink.cli.run import BenchOption, chosen_sims

_BOARD_TABLE = re.compile(r"""^\s*\[\s*["']?board["']?\s*\]|^\s*board\s*[.=]""", re.M)


def _board_files(folder: Path) -> list[Path]:
    """A folder may hold other TOML, which is passed over. A board's file that is broken is not."""
    from pitlink.config.toml_file import MAX_BYTES

    found = []
    for path in sorted(folder.glob("[!.]*.[tT][oO][mM][lL]")):
        with contextlib.suppress(OSError), path.open("rb") as file:
            if _BOARD_TABLE.search(file.read(MAX_BYTES).decode("utf-8-sig", "replace")):
                found.append(path)
    return found


@with_sim_options
def build(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE...]",
            help="Board files, which need not exist yet, or folders. By default, this folder.",
        ),
    ] = None,
    port: Ports = None,
    bench: BenchOption = False,
    web: Web = WEB_PORT,
    lan: Lan = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    **sim_options: str | None,
) -> None:
    """Build a panel on a page, with no file to type. A virtual board flies until you flash."""
    from pitlink.bridge.daemon import Bridge
    from pitlink.cli.page import lan_host, open_browser, page_sides, virtual_boards, web_port
    from pitlink.cli.serve import serve
    from pitlink.link.hub import Hub
    from pitlink.link.serial import known

    if (page_port := web_port(web)) is None:
        fail("`pitlink build` is the page, so it cannot go without one. Give --web a port")
    host = lan_host(lan, page_port)
    sims = chosen_sims(bench, sim_options)
    given = files or [Path()]
    to_come = [it for it in given if not it.is_file()]
    for path in (it for it in to_come if not it.is_dir()):
        if not path.parent.is_dir():
            fail(f"there is no folder {path.parent} to make {path.name} in")
        if path.suffix.lower() != ".toml":
            fail(f"there is no {path}. To start a new board file, give a name that ends in .toml")
    paths = [path for it in given for path in ([it] if it.is_file() else _board_files(it))]
    boards = load_or_exit(paths, may_be_broken=True)
    hub = Hub(boards, port or (), expects_board=False)
    # A virtual board must not join ahead of a real one, and give the sim its own positions.
    real = [it.name for it in boards] if port else known.scan().known.values()
    # The names of broken files are not known yet, so any of them may be the one on that port.
    by_default = not (port and paths and not boards)
    with virtual_boards(hub, boards, by_default=by_default, real=real) as virtual:
        on_ready = open_browser if browser else None
        sides = page_sides(page_port, virtual, on_ready, "build", to_come, host)
        serve(Bridge(boards, sims, hub), paths, sides)
