"""`pitlink demo`."""

from pitlink.cli.common import load_or_exit
from pitlink.home import shipped_boards


def demo() -> None:
    """Work a virtual panel on the bench sim. It needs no hardware and no simulator."""
    import asyncio

    from pitlink.bridge.daemon import Bridge
    from pitlink.bridge.reload import Reloader
    from pitlink.cli.serve import serve
    from pitlink.contract.notices import Notice, Severity
    from pitlink.sims.bench import Bench
    from pitlink.testing import VirtualBoard

    path = shipped_boards() / "trainer.toml"
    with VirtualBoard(path) as panel:

        async def tour(bridge: Bridge, _: Reloader) -> None:
            while True:
                await asyncio.sleep(2)
                await asyncio.to_thread(panel.press, "red")
                text = f"Pressed the red button, and the readout shows {panel.read('readout')}"
                bridge.tell(Notice(text, Severity.INFO))

        serve(Bridge(load_or_exit([path]), [Bench()], [panel.port]), [path], [tour])
