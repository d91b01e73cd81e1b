"""What users test their panels with. Every pytest run imports this, so its names load on use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pitlink.runner.child import BoardCrashed as BoardCrashed
    from pitlink.testing.hil.panel_fixture import PanelFixture as PanelFixture
    from pitlink.testing.hil.sim_fixture import SimFixture as SimFixture
    from pitlink.testing.hil.waiting import NotSeen as NotSeen
    from pitlink.testing.jumper import Jumper as Jumper
    from pitlink.testing.panel import HardwareError as HardwareError
    from pitlink.testing.panel import Panel as Panel
    from pitlink.testing.stepped_board import SteppedBoard as SteppedBoard
    from pitlink.testing.virtual_board import VirtualBoard as VirtualBoard
else:
    _MODULES = {
        "BoardCrashed": "pitlink.runner.child",
        "HardwareError": ".panel",
        "Jumper": ".jumper",
        "NotSeen": ".hil.waiting",
        "Panel": ".panel",
        "PanelFixture": ".hil.panel_fixture",
        "SimFixture": ".hil.sim_fixture",
        "SteppedBoard": ".stepped_board",
        "VirtualBoard": ".virtual_board",
    }
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)
