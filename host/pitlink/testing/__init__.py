"""What users test their panels with."""

from pitlink.runner.child import BoardCrashed
from pitlink.testing.panel import HardwareError, Panel
from pitlink.testing.stepped_board import SteppedBoard
from pitlink.testing.virtual_board import VirtualBoard

__all__ = ["BoardCrashed", "HardwareError", "Panel", "SteppedBoard", "VirtualBoard"]
