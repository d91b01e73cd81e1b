"""`pitlink demo`."""

import os
import shutil
import sys
import tempfile
import threading
from pathlib import Path
from typing import Annotated

import typer

from pitlink.cli.common import WEB_PORT, Web, load_or_exit
from pitlink.home import shipped_boards

_SHOWN = ("trainer", "clock", "c172p-six-pack", "c172p-radios")


def has_desktop() -> bool:
    """Without a display, Python would start a text browser in this terminal."""
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.stdout.isatty() and bool(display or sys.platform in ("win32", "darwin"))


def _with_shipped_copied(files: list[Path], scratch: Path) -> list[Path]:
    """Wiring from the page saves to the file, which must not be one that pitlink came with."""
    from pitlink.config.source import resolved

    shipped = shipped_boards().resolve()
    copy = Path(shutil.copytree(shipped, scratch / "boards", copy_function=shutil.copyfile))
    return [
        copy / real.relative_to(shipped) if (real := resolved(it)).is_relative_to(shipped) else it
        for it in files or [shipped / f"{name}.toml" for name in _SHOWN]
    ]


def demo(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="Board files. By default, four shipped ones."),
    ] = None,
    web: Web = WEB_PORT,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Fly virtual panels on the bench sim, from a page. It needs no hardware and no simulator."""
    import webbrowser

    from pitlink.bridge.daemon import Bridge
    from pitlink.cli.page import page_sides, virtual_boards, web_port
    from pitlink.cli.serve import serve
    from pitlink.link.hub import Hub
    from pitlink.sims.bench import Bench
    from pitlink.sims.flightgear.demo_flight import fly

    def show(address: str) -> None:
        if browser and has_desktop():
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    port = web_port(web)
    with tempfile.TemporaryDirectory(prefix="pitlink-demo-") as scratch:
        paths = _with_shipped_copied(files or [], Path(scratch))
        boards, bench = load_or_exit(paths), Bench()
        with virtual_boards(boards) as virtual:
            bridge = Bridge(
                boards, [bench], Hub(boards, [panel.port for panel in virtual.values()])
            )
            serve(bridge, paths, [*page_sides(port, virtual, show), lambda *_: fly(bench)])
