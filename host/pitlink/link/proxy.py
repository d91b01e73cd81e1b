"""Stands for the board of one file, present or away: keeps its outputs and reports its inputs."""

from collections.abc import Callable, Mapping

from pitlink.config.model import Board
from pitlink.contract.board import BoardEvent, BoardJoined, BoardLost, BoardTime, OutputState
from pitlink.contract.notices import Notice, Severity
from pitlink.link.controls import Controls
from pitlink.link.health import BoardHealth
from pitlink.link.interface import Commands, Endpoint
from pitlink.link.protocol import events
from pitlink.parts.gauge import Gauge
from pitlink.parts.stepper import Stepper

_OUT_OF_MEMORY = (
    "\nThe board has run out of memory. Press its reset button. If that does not help, move some "
    "parts, such as a screen, to another board"
)


class BoardProxy:
    def __init__(self, board: Board, emit: Callable[[BoardEvent], None]) -> None:
        self.board = board
        self.endpoint: Endpoint | None = None
        self.controls: Controls | None = None
        """This is None unless the board runs this file's configuration."""
        self.raw_values: dict[int, int] = {}
        self._emit = emit
        self._states: dict[str, OutputState] = {}
        self._memory = board.layout.idle_memory()
        self._joined = self._owes_time = False
        self._missing_chips: set[str] = set()
        self._needles: dict[str, events.NeedleState] = {}
        self._last_error: str | None = None

    def health(self, state_if_away: str) -> BoardHealth:
        if not self.endpoint:
            return BoardHealth(state_if_away)
        live = self.controls is not None
        state = "live" if live else "configuring" if self.endpoint.connected else "not answering"
        port, counters = self.endpoint.port, self.endpoint.connection.counters
        return BoardHealth(state, live, port, counters, frozenset(self._missing_chips))

    def attach(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._configure()

    def command(self, call: Callable[[Commands], None]) -> None:
        """Call the connection and send the result, unless the board is away."""
        if self.endpoint and self.endpoint.connected:
            call(self.endpoint.connection)
            self.endpoint.flush()

    def detach(self, reason: str) -> None:
        """Leave the board, if it is still there, driving no pin."""
        self.command(lambda it: it.configure((), b""))
        self.endpoint = None
        self._lose(reason)

    def close(self) -> None:
        """Needles take time to park, so a board that has any is left running its idle image."""
        if any(isinstance(control, Gauge) for control in self.board.controls.values()):
            self._memory = self.board.layout.idle_memory()
            self.show({})
            self.endpoint = None
        self.detach("pitlink stopped")

    def home(self) -> None:
        for control in self.board.controls.values():
            if isinstance(control, Stepper):
                control.ask_homing(self.board.layout, self._memory)
        self.show({})

    def shift_needle(self, name: str, steps: int) -> None:
        needle = self.board.controls[name]
        assert isinstance(needle, Stepper) and not needle.can_home
        if self.controls:
            self.command(lambda it: it.shift_needle(needle.device_index(self.board.layout), steps))

    def ask_time(self) -> None:
        """While a saved file is being applied, the request waits for the board's snapshot."""
        self._owes_time = self._joined and not self.controls
        if self.controls:
            self.command(lambda it: it.ask_time())

    def show(self, states: Mapping[str, OutputState]) -> None:
        painters = self.board.layout.painters
        for name, state in states.items():
            if name in painters:
                self._states[name] = state
                painters[name](self._memory, state)
        # A board's presses are ignored until its snapshot, so it must not seem live before then.
        if self._joined and self.endpoint and self.endpoint.connected:
            self.endpoint.connection.show(self._memory)
            self.endpoint.flush()

    def replace(self, board: Board) -> None:
        """Take a new version of the file, disturbing the board no more than that needs."""
        old, self.board = self.board, board
        states = {
            name: state
            for name, state in self._states.items()
            for control in [name.partition(".")[0]]  # An instrument has a state for each reading.
            if type(board.controls.get(control)) is type(old.controls[control])
        }
        self._states, self._memory = {}, board.layout.idle_memory()
        if board.mcu != old.mcu:
            self.detach("its file now names another chip")
        elif (board.layout.devices, self._memory) != (old.layout.devices, old.layout.idle_memory()):
            self._configure()
        elif self.controls and (board.chips, board.controls) != (old.chips, old.controls):
            before = self.controls.positions
            if self._read_controls(self.controls.values).positions != before:
                self._join()
        self.show(states)

    def handle(self, event: events.Event) -> None:
        name = self.board.name
        match event:
            case events.PinValue(pin, value, at) if self.controls:
                self.controls.change_pin(pin, value, at)
                self._await_settling()
            case events.Detents(pin, count, at) if self.controls:
                self.controls.turn(pin, count, at)
            case events.PinsRead(values) if self.controls:
                self.controls.read_pins(values)
            case events.TimeRead(at) if self.controls:
                self.controls.pass_time(at)
                self._await_settling()
                self._emit(BoardTime(name, at))
            case events.TimeRead():
                self.ask_time()
            case events.RawValue(pin, value):
                self.raw_values[pin] = value
            case events.Hello():
                self._configure()
            case events.Snapshot(values):
                self._read_controls(values)
                self._join()
                self.show({})
                if self._owes_time:
                    self.ask_time()
            case events.Lost(reason):
                self._lose(reason)
            case events.ChipMissing(chip) if chip not in self._missing_chips:
                self._missing_chips.add(chip)
                text = f"{name}: chip `{chip}` does not answer. Check its power, wires and address"
                self._emit(Notice(text))
            case events.ChipBack(chip) if chip in self._missing_chips:
                self._missing_chips.remove(chip)
                self._emit(Notice(f"{name}: chip `{chip}` answers again", Severity.INFO))
            case events.NeedleState(needle) if event != self._needles.get(needle):
                self._needles[needle] = event
                self._warn_of_needle(event)
            case events.Overflow():
                cause = "inputs came faster than its line could carry, so presses may be missing"
                remedy = "Check its cable, and for a contact that rattles"
                self._emit(Notice(f"{name}: {cause}. {remedy}"))
            case events.Remark(text, severity):
                self._emit(Notice(f"{name}: {text}", severity))
            case events.FirmwareError(text) if text != self._last_error:
                self._last_error = text
                remedy = _OUT_OF_MEMORY if "MemoryError" in text else ""
                self._emit(Notice(f"{name}: the firmware failed: {text}{remedy}", Severity.ERROR))

    def _await_settling(self) -> None:
        """Only the board can say that a selector has stayed where it is."""
        if self.endpoint and self.controls and (deadline := self.controls.deadline) is not None:
            self.endpoint.connection.ask_time(deadline)

    def _warn_of_needle(self, state: events.NeedleState) -> None:
        needle = f"{self.board.name}: needle `{state.label}`"
        remedy = (
            f"Set its zero with `pitlink calibrate {self.board.path} {state.label}` or, if it has "
            "a stop to home against, write stop = true"
        )
        if state.is_doubtful:
            cause = "the board lost power or was reset while it was away from its parking place"
            self._emit(Notice(f"{needle} may be wrong, because {cause}. {remedy}"))
        if state.is_unsaved:
            cause = "its place cannot be stored, so it is right only if it was parked at power-off"
            self._emit(Notice(f"{needle} may be wrong: {cause}. {remedy}"))

    def _configure(self) -> None:
        self.controls = None
        self._missing_chips.clear()
        if self.endpoint and self.endpoint.connected:
            layout = self.board.layout
            self.endpoint.connection.configure(layout.devices, layout.idle_memory())
            self.show({})
            self.endpoint.flush()

    def _read_controls(self, values: Mapping[int, int]) -> Controls:
        self.controls = Controls(self.board, values, self._emit)
        return self.controls

    def _join(self) -> None:
        assert self.endpoint and self.controls
        self._joined = True
        self._emit(BoardJoined(self.board.name, self.endpoint.port, dict(self.controls.positions)))

    def _lose(self, reason: str) -> None:
        self.controls = None
        self._owes_time = False
        self.raw_values.clear()
        self._needles.clear()
        if self._joined:
            self._joined = False
            self._emit(BoardLost(self.board.name, reason))
