"""The calls that move a virtual panel's controls and read its outputs, on any clock."""

import os
import tempfile
import threading
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pitlink.config.load import load_board
from pitlink.config.model import Board
from pitlink.emulator import arguments
from pitlink.emulator.spec import fill_flash, is_drawn, world_spec
from pitlink.link.flashing.image import board_files
from pitlink.parts.lever import Lever
from pitlink.parts.screens import Screen
from pitlink.sims import dialects

if TYPE_CHECKING:
    from PIL.Image import Image

HEAP = 320_000
"""An ESP32 has about 160 kB free, and objects are twice the size on a 64-bit PC."""

_MOST_CHANGES_KEPT = 100_000

BoardSource = Board | str | os.PathLike[str]


def loaded(board: BoardSource) -> Board:
    return board if isinstance(board, Board) else load_board(Path(board), dialects())


class HardwareError(AssertionError):
    """The firmware broke a rule of a data sheet, or shorted a pin."""


class Panel(ABC):
    def __init__(
        self,
        board: BoardSource,
        *,
        flashed: bool = True,
        files: Mapping[str, bytes | str] | None = None,
        mcu: str | None = None,
        unique_id: bytes | None = None,
        strict: bool = True,
        pass_us: int = 200,
        flash_read_us: int = 0,
        psram: bool = False,
        build_name: str | None = None,
        top_mhz: int = 240,
    ) -> None:
        self.board = loaded(board)
        self.board.require_hardware("stand in for")
        self._mcu = mcu or self.board.mcu
        flash_read_us = int(arguments.number(flash_read_us, "flash_read_us", 0, 100_000))
        unique_id = unique_id or os.urandom(6)
        self._spec = world_spec(self.board, self._mcu, unique_id, pass_us, flash_read_us)
        self._spec |= {"psram": psram, "build_name": build_name}
        self._spec["top_hertz"] = int(arguments.number(top_mhz, "top_mhz", 20, 240)) * 1_000_000
        self._strict = strict
        self._reported = 0
        self._closed = False
        self._looking = threading.Lock()
        self._changes: dict[str, deque[tuple[int, Any]]] = defaultdict(
            lambda: deque(maxlen=_MOST_CHANGES_KEPT)
        )
        self._folder = tempfile.TemporaryDirectory(prefix="pitlink-")
        self.flash = Path(self._folder.name) / "flash"
        """The folder that the board sees as `/`."""
        self.flash.mkdir()
        fill_flash(
            self.flash, {**(board_files(self.board.name) if flashed else {}), **(files or {})}
        )

    @abstractmethod
    def _request(self, verb: str, args: list[Any], wait: bool) -> Any: ...

    @abstractmethod
    def _until(self, condition: Callable[[], object], timeout: float) -> bool: ...

    @abstractmethod
    def _stop(self) -> None: ...

    @abstractmethod
    def violations(self) -> list[str]:
        """Every breach so far, whether or not it has been raised."""

    def _ask(self, verb: str, *args: Any, wait: bool = True) -> Any:
        if self._closed:
            raise ValueError("this board has been closed")
        return self._request(verb, list(args), wait)

    def _report(self, violations: list[str]) -> None:
        if self._strict and (fresh := violations[self._reported :]):
            self._reported = len(violations)
            raise HardwareError("\n".join(fresh))

    def _record(self, key: str, time: int, value: Any) -> None:
        self._changes[key].append((time, value))

    def _pin(self, written: int | str) -> str:
        return arguments.pin_name(self.board, self._mcu, written)

    def _part(self, name: str) -> str:
        return arguments.named(name, {**self.board.chips, **self.board.controls}, "part").name

    def set(
        self, name: str, value: float | str, *, bounce_ms: float = 3, wait: bool = True
    ) -> None:
        """A switch or button takes a bool, a selector a position from 0, and a lever 0.0 to 1.0.
        A position may be given by its label."""
        position = arguments.position(arguments.moved_by(self.board, name, "set"), value)
        self._ask("move", name, position, arguments.microseconds(bounce_ms, "bounce_ms"), wait=wait)

    def slide_until(self, name: str, position: float, *, wait: bool = True) -> None:
        """Move a lever to where pitlink reads this position, as a hand that watches the sim does.
        `set` gives a share of its travel, of which a little at each end counts for nothing."""
        lever = arguments.moved_by(self.board, name, "set")
        if isinstance(lever, Lever) and 0 < arguments.position(lever, position) < 1:
            self._ask("slide_to", name, lever.reading_at(position, self.board.layout), wait=wait)
        else:
            self.set(name, position, wait=wait)

    def press(
        self, name: str, *, hold_ms: float = 60, bounce_ms: float = 3, wait: bool = True
    ) -> None:
        arguments.moved_by(self.board, name, "press")
        hold = arguments.microseconds(hold_ms, "hold_ms")
        self._ask("press", name, hold, arguments.microseconds(bounce_ms, "bounce_ms"), wait=wait)

    def turn(
        self, name: str, detents: int, rate: float = 50, *, bounce_ms: float = 1, wait: bool = True
    ) -> None:
        """Clockwise is positive. Bounce takes at most a fifth of the time between two edges."""
        arguments.moved_by(self.board, name, "turn")
        detents, rate = arguments.turning(detents, rate)
        period = round(1_000_000 / rate)
        bounce = arguments.microseconds(bounce_ms, "bounce_ms")
        self._ask("turn", name, detents, period, bounce, wait=wait)

    def rest_on_edge(self, name: str) -> None:
        """From now on a knob's detents lie on an edge of B, which chatters while it rests."""
        knob = arguments.moved_by(self.board, name, "turn")
        if getattr(knob, "edges", 1) == 1:
            raise ValueError(f"`{name}` has one edge a detent, so it cannot rest on an edge")
        self._ask("rest_on_edge", name)

    def read(self, name: str) -> Any:
        """What an output or a chip shows now, or where an input stands."""
        control = self.board.controls.get(self._part(name))
        if not (control and is_drawn(self.board, control)):
            return self._ask("read", name)
        from pitlink.emulator.screen_reading import read_from

        screen = self._screen(name)
        return read_from(self.picture(name), screen, control)

    def _screen(self, name: str) -> Screen:
        chip = getattr(self.board.controls.get(self._part(name)), "chip", name)
        if not isinstance(screen := self.board.chips.get(chip), Screen):
            raise ValueError(f"`{name}` is not on a colour screen")
        return screen

    def picture(self, name: str) -> "Image":
        """What a colour screen shows now, as a Pillow image. Name it, or a control on it."""
        from pitlink.emulator.screen_reading import glass

        screen = self._screen(name)
        with self._looking:
            layout = self._ask("picture", screen.name)
            memory = "".join(piece for _, piece in self._changes.pop("picture"))
        return glass(screen, layout, bytes.fromhex(memory))

    def snapshot(self) -> dict[str, Any]:
        """`read` of every control at one instant, in file order."""
        readings = self._ask("snapshot")
        return {
            name: readings[name] if name in readings else self.read(name)
            for name, control in self.board.controls.items()
            if name in readings or getattr(control, "chip", None)
        }

    def wait_for(self, name: str, wanted: Any, timeout: float = 5) -> Any:
        """Wait until `read` gives `wanted`, or satisfies it if it is a function."""
        reading = None

        def shown() -> object:
            nonlocal reading
            reading = self.read(name)
            return wanted(reading) if callable(wanted) else reading == wanted

        if not self._until(shown, timeout):
            raise TimeoutError(f"after {timeout} s, `{name}` shows {reading!r}, not {wanted!r}")
        return reading

    def history(self, name: str) -> list[tuple[int, Any]]:
        """Each change of `read`, with its time in microseconds, from the first call of this on."""
        if (control := self.board.controls.get(name)) and is_drawn(self.board, control):
            raise ValueError(f"`{name}` is read from pixels, which have no history. Use `wait_for`")
        self._ask("follow_part", self._part(name))
        return list(self._changes[f"part {name}"].copy())

    def power_cycle(self) -> None:
        self._ask("power_cycle")

    def detach(self, chip: str) -> None:
        """Pull a chip from its socket. It forgets everything."""
        self._ask("attach", arguments.named(chip, self.board.chips, "chip").name, False)

    def attach(self, chip: str) -> None:
        self._ask("attach", arguments.named(chip, self.board.chips, "chip").name, True)

    def cut(self, pin: int | str) -> None:
        self._ask("cut", self._pin(pin))

    def swap(self, pin: int | str, other: int | str) -> None:
        self._ask("swap", self._pin(pin), self._pin(other))

    def rattle(self, pin: int | str) -> None:
        """Make a contact flip by itself, for up to 20 ms, some 15 times a second."""
        self._ask("rattle", self._pin(pin))

    def mend(self) -> None:
        """Undo every `cut`, `swap` and `rattle`."""
        self._ask("mend")

    def waveform(
        self, pin: int | str, steps: Iterable[tuple[bool, int]], *, wait: bool = True
    ) -> None:
        """Work a pin's contact directly. Each step says whether it is closed, and for how many
        microseconds."""
        plain = [
            (bool(closed), int(arguments.number(hold, "a step's length", 0, 3_600_000_000)))
            for closed, hold in steps
        ]
        self._ask("waveform", self._pin(pin), plain, wait=wait)

    def level(self, pin: int | str) -> int | None:
        """0 or 1, or None while the pin floats."""
        level: int | None = self._ask("level", self._pin(pin))
        return level

    def trace(self, pin: int | str) -> None:
        self._ask("follow_pin", self._pin(pin))

    def edges(self, pin: int | str) -> list[tuple[int, int | None]]:
        """The level when `trace` was called and each change since, with times in microseconds."""
        self.trace(pin)
        return list(self._changes[f"pin {self._pin(pin)}"].copy())

    @property
    def now(self) -> int:
        """Simulated microseconds since the board was made."""
        return int(self._ask("counts")["now"])

    @property
    def dropped(self) -> int:
        """How many of the host's bytes found the receive ring full."""
        return int(self._ask("counts")["dropped"])

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._stop()
            self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            if not kind and not self._closed:
                self._report(self.violations())
        finally:
            self.close()
