"""Follows the firmware's lines on CPython, so that they can take simulated time."""

import dis
import linecache
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

from pitlink.parts import counts

# A weight of 1 is about a dozen instructions.
_VIPER_LINE, _BYTECODE_LINE, _LOOK_UP, _ENTRY = 1, 16, 10, 16
_LOOK_UPS = frozenset(("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR", "CALL"))


class Tracer:
    def __init__(self, modules: Mapping[str, Any]) -> None:
        self._modules = modules
        # By identity, since the host's copy of pitwire has equal code and may run in this thread.
        self._known: dict[int, tuple[CodeType, Any]] = {}

    def trace(self, frame: FrameType, event: str, argument: object) -> Any:
        """For `sys.settrace`."""
        code = frame.f_code
        if id(code) not in self._known:
            name = frame.f_globals.get("__name__", "")
            is_firmware = getattr(self._modules.get(name), "__dict__", None) is frame.f_globals
            function = f"{name}:{code.co_qualname.rpartition('<locals>.')[2]}"
            self._known[id(code)] = code, self._follower(function, code) if is_firmware else None
        follow = self._known[id(code)][1]
        return follow and follow(frame, event, argument)

    def _follower(self, function: str, code: CodeType) -> Callable[..., Any]:
        raise NotImplementedError


class EvenLines(Tracer):
    """Every line is alike, and so is entering or leaving a function."""

    def __init__(self, modules: Mapping[str, Any], on_line: Callable[[], None]) -> None:
        super().__init__(modules)
        self._on_line = on_line

    def _follower(self, function: str, code: CodeType) -> Callable[..., Any]:
        def follow(*_: object) -> Any:
            self._on_line()
            return follow

        return follow


@dataclass(slots=True)
class Tally:
    calls: int = 0
    weight: int = 0


class LineMeter(Tracer):
    """Each line has a rough weight, which `counts` scales to what its function takes on RV32."""

    def __init__(self, modules: Mapping[str, Any]) -> None:
        super().__init__(modules)
        self.tallies: dict[str, Tally] = {}
        self._untaken = 0.0

    def take(self) -> int:
        """The instructions since the last call."""
        instructions, self._untaken = round(self._untaken), 0.0
        return instructions

    def _follower(self, function: str, code: CodeType) -> Callable[..., Any]:
        scale, weights = counts.scale(function), _line_weights(code)
        tally = self.tallies.setdefault(function, Tally())

        def follow(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line":
                weight = weights[frame.f_lineno]
            elif event == "call":
                weight = _ENTRY
                tally.calls += 1
            else:
                return follow
            tally.weight += weight
            self._untaken += weight * scale
            return follow

        return follow


def _line_weights(code: CodeType) -> dict[int, int]:
    """In viper, a line that looks nothing up and calls nothing is almost free."""
    is_viper = linecache.getline(code.co_filename, code.co_firstlineno).strip() == "@viper"
    weights: dict[int, int] = defaultdict(lambda: _VIPER_LINE if is_viper else _BYTECODE_LINE)
    for step in dis.get_instructions(code):
        if step.opname in _LOOK_UPS and step.positions and step.positions.lineno:
            weights[step.positions.lineno] += _LOOK_UP
    return weights
