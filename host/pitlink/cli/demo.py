"""`pitlink demo`."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitlink.cli.common import WEB_PORT, Lan, Web, load_or_exit
from pitlink.home import shipped_boards

if TYPE_CHECKING:
    from pitlink.config.model import Board
    from pitlink.contract.sim import Dialect

_SHOWN = ("trainer", "clock", "c172p-six-pack", "c172p-radios", "instruments")


def _with_shipped_copied(files: list[Path], scratch: Path) -> list[Path]:
    """Wiring from the page saves to the file, which must not be one that pitlink came with."""
    from pitlink.config.source import resolved

    shipped = shipped_boards().resolve()
    copy = Path(shutil.copytree(shipped, scratch / "boards", copy_function=shutil.copyfile))
    return [
        copy / real.relative_to(shipped) if (real := resolved(it)).is_relative_to(shipped) else it
        for it in files or [shipped / f"{name}.toml" for name in _SHOWN]
    ]


def _wired(board: "Board", dialect: "Dialect") -> int:
    bindings = board.wiring(dialect.name)
    return len(bindings.inputs) + len(bindings.outputs)


def dialect_for(boards: "Sequence[Board]") -> "Dialect":
    """The sim for which most of these panels are wired. One that has a flight comes first."""
    from pitlink.sims import demo_flight, dialects
    from pitlink.sims.bench import Bench

    def merit(dialect: "Dialect") -> tuple[int, bool, int, bool]:
        counts = [_wired(board, dialect) for board in boards]
        flies = demo_flight(dialect.name) is not None
        return sum(map(bool, counts)), flies, sum(counts), dialect is Bench().dialect

    return max(dialects().values(), key=merit)


def _limits(boards: "Sequence[Board]", dialect: "Dialect") -> Iterator[str]:
    """What these panels cannot do on the bench sim, and why."""
    from pitlink.sims import demo_flight
    from pitlink.sims.bench import needs_aircraft

    if not demo_flight(dialect.name):
        yield f"The bench sim has no flight for {dialect.title}, so only your controls move things"
    for board in boards:
        if not _wired(board, dialect):
            yield (
                f"Nothing on `{board.name}` is wired for {dialect.title}, as which the bench sim "
                "flies. If it is for another sim, give its file alone to `pitlink demo`"
            )
        bindings = board.wiring(dialect.name)
        names = [
            *(
                n
                for n, it in bindings.inputs.items()
                if any(needs_aircraft(a.targets[0]) for a in it)
            ),
            *(n for n, it in bindings.outputs.items() if any(choice.control for choice in it)),
        ]
        if names:
            yield (
                f"On `{board.name}`, these are wired to the aircraft's own cockpit, which the "
                f"bench sim lacks, so they move or show nothing else: {', '.join(names)}"
            )


def demo(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="Board files. By default, five shipped ones."),
    ] = None,
    web: Web = WEB_PORT,
    lan: Lan = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Fly virtual panels on the bench sim, from a page. It needs no hardware and no simulator."""
    from pitlink.bridge.daemon import Bridge
    from pitlink.cli.page import lan_host, open_browser, page_sides, virtual_boards, web_port
    from pitlink.cli.serve import serve
    from pitlink.contract.notices import Notice, Severity
    from pitlink.link.hub import Hub
    from pitlink.sims import demo_flight
    from pitlink.sims.bench import Bench

    async def fly(*_: object) -> None:
        for text in _limits(boards, bench.dialect):
            bridge.tell(Notice(text, Severity.INFO))
        if flight := demo_flight(bench.dialect.name):
            await flight(bench)

    port = web_port(web)
    host = lan_host(lan, port)
    with tempfile.TemporaryDirectory(prefix="pitlink-demo-") as scratch:
        paths = _with_shipped_copied(files or [], Path(scratch))
        boards = load_or_exit(paths)
        bench = Bench(dialect_for(boards))
        hub = Hub(boards)
        hub.opens_known_boards = False
        with virtual_boards(hub, boards, by_default=True) as virtual:
            bridge = Bridge(boards, [bench], hub)
            sides = page_sides(port, virtual, open_browser if browser else None, lan=host)
            serve(bridge, paths, [*sides, fly])
