"""What the loop asks of a device. Each module in `drivers` has a subclass named `Device`.

No method may allocate once the device is set up. Polled knobs and motors wait while one runs, so a
method that takes over 0.3 ms calls `board.tick()` between its parts. An `OSError` from any of them,
bar `__init__`, means that the chip does not answer."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from pitboard.bank import Bank
    from pitboard.board import ConfiguredBoard

STALE = b"\1"


class Driver:
    ticks = False  # `scan` is called between nearly all jobs, since a knob or a sensor needs it
    scans = False  # `scan` is called at most once a millisecond
    refreshes = False  # `refresh` is called in the background
    # Most devices have no memory, and a heap has no room for each to say so.
    memory = idle = stale = data = memoryview(b"")
    next_cell = _refreshed = 0
    warnings = 0  # such as NEEDLE_DOUBTFUL. Set `health_unsent` with each change
    provided: "Sequence[Bank]" = ()  # an expander's pins

    def __init__(self, board: "ConfiguredBoard", address: int, size: int) -> None:
        self.board = board
        if size:
            self.memory = memoryview(board.memory)[address : address + size]
            self.idle = memoryview(board.idle)[address : address + size]
            self.stale = memoryview(board.stale)[address : address + size]
        self.address = address
        self.size = size
        self.index = len(board.devices)
        self.is_up = False
        self.missing = False
        self.health_unsent = False
        self.setting_up: "Iterator[int] | None" = None
        self.rested_at = self.rest_us = 0

    def attach(self, *params: int) -> None:
        """Take the device's parameters, claim pins and make buffers. No bus traffic yet."""

    def prepare(self) -> None:
        """Called once every device is attached, so an expander can see how its pins are used."""

    def setup(self) -> "Iterator[int]":
        """Start the chip, at first and after each absence. Yield microseconds to wait, or 0 to
        end a slice. Afterwards all its memory is written."""
        return iter(())

    def scan(self, now: int) -> None:
        """Read inputs, or do other work that is due every few milliseconds. `now` is in µs."""

    def write(self, offset: int) -> int:
        """Send the changed byte `self.memory[offset]`, and return how many bytes from there on are
        now right. 0 means not yet: it is asked again."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Mend a little of what noise may have spoiled, and notice a chip that has gone."""
        self.refresh_cell()

    def refresh_cell(self, stride: int = 1) -> None:
        if self.size:
            self._refreshed = (self._refreshed + stride) % self.size
            self.stale[self._refreshed] = 1

    def note_failure(self) -> None:
        """Called as the chip is given up for missing."""

    def forget_pins(self) -> None:
        """Called on each of a bank's `knobs` when the bank's chip goes missing."""

    def stop(self) -> None:
        """Turn outputs off, for good. This one may block."""

    def shift(self, steps: int) -> None:
        """On a needle whose zero is set by hand: obey SHIFT_NEEDLE."""
        raise NotImplementedError

    def output(self, pin: int, level: int) -> "Callable[[int], object]":
        """On an expander: let another driver set one of its pins. See `Pins.output`."""
        raise NotImplementedError

    def output_bit(self, levels: bytearray, index: int, level: int) -> "Callable[[int], object]":
        """For `output`: a function that sets bit `index` of `levels`, and has the chip written."""
        port, bit, stale = index >> 3, 1 << (index & 7), self.stale

        def drive(level: int) -> None:
            levels[port] = levels[port] & ~bit | (bit if level else 0)
            stale[0] = 1

        drive(level)
        return drive

    def pwm(self, pin: int, hertz: int, off: int) -> "Callable[[int], object]":
        """On an expander: see `Pins.pwm`."""
        raise NotImplementedError
