"""Bytes on the wire: a recording, replayed through the wiring and the link to the firmware."""

from collections.abc import Mapping

from pitlink.bridge.routing import Outlets, route
from pitlink.config.model import Board
from pitlink.contract.board import BoardJoined, OutputState
from pitlink.contract.sim import Phase, Readings, SimState
from pitlink.parts.base import Input, Motion
from pitlink.wiring.bindings import in_use
from pitlink.wiring.engine import Event, Wiring
from tools.benchmarks import flight, mobiflight, panels
from tools.benchmarks.flight import Recording, Task
from tools.benchmarks.report import heading, row
from tools.firmware.rig import Rig
from tools.flightgear import Running

_SIM = "flightgear"
_FOR_AIRLINERS = ("a320-fcu", "a320-mcdu", "737-mcp", "777-cdu", "generic")
_TOGETHER = ("c172p-six-pack", "c172p-radios")


class Replay(Outlets):
    def __init__(self, board: Board) -> None:
        self._board = board
        self._rig = Rig(board, counted=True)
        self._wiring = Wiring([board], 0.0)
        self._commands: dict[str, str] = {}
        self.theirs = self.theirs_coarse = 0
        """A command for each change that pitlink sends, and only for those that alter its text."""

    def run(self, recording: Recording, tasks: list[Task]) -> int:
        """Returns our bytes, both ways, from when the panel shows the recording's first values."""
        rig, waiting = self._rig, list(tasks)
        with rig.board:
            rig.connect()
            assert rig.host
            self._wiring.use_sim(_SIM, 0.0)
            self._step(recording[0][1], 0.0)
            self._step(SimState(Phase.RUNNING, flight=1, parked=False), 0.0)
            self._step(BoardJoined(self._board.name, "", {}), 0.0)
            rig.run(300)
            self.theirs = self.theirs_coarse = 0
            began, before = rig.board.now, rig.host.counters
            for second, readings in recording[1:]:
                while (due := self._wiring.deadline()) is not None and due < second:
                    rig.run((began + due * 1e6 - rig.board.now) / 1000)
                    self._step(None, due)
                rig.run((began + second * 1e6 - rig.board.now) / 1000)
                while waiting and waiting[0].second <= second:
                    self._work(waiting.pop(0))
                rig.host.renew_lease()
                self._step(Readings(readings.changed, second), second)
            after = rig.host.counters
        return after.bytes_in + after.bytes_out - before.bytes_in - before.bytes_out

    def _step(self, event: Event | None, second: float) -> None:
        route(self._wiring, event, second, self)
        self._rig.show()

    def show(self, board: str, states: Mapping[str, OutputState]) -> None:
        for name, state in states.items():
            self._paint(name, state)

    def _paint(self, name: str, state: OutputState) -> None:
        before = bytes(self._rig.memory)
        self._rig.layout.painters[name](self._rig.memory, state)
        if self._rig.memory != before:
            command = mobiflight.command(self._board.controls[name], state)
            self.theirs += len(command)
            self.theirs_coarse += len(command) * (command != self._commands.get(name))
            self._commands[name] = command

    def _work(self, task: Task) -> None:
        """Move the last control that is wired to the task's property, if this panel has one."""
        motion = Motion.ROTARY if task.step else Motion.MOMENTARY
        for name, bindings in reversed(list(self._board.wiring(_SIM, None).inputs.items())):
            control = self._board.controls[name]
            is_wired = any(it.name == task.path for binding in bindings for it in binding.targets)
            if is_wired and isinstance(control, Input) and control.motion is motion:
                if task.step:
                    self._rig.board.turn(name, 1, wait=False)
                else:
                    self._rig.board.press(name, wait=False)
                cost = mobiflight.input_bytes(name) * (1 if task.step else 2)
                self.theirs += cost
                self.theirs_coarse += cost
                return


def report(boards: list[Board], parked: Recording, flown: Recording) -> None:
    ours = theirs = coarse = 0
    for board in boards:
        replay = Replay(board)
        spent = replay.run(flown, flight.TASKS)
        row(f"{board.name}: in flight", spent / flown[-1][0], "B/s")
        row("  as MobiFlight's commands (computed)", replay.theirs / flown[-1][0], "B/s")
        row("  at rest", Replay(board).run(parked, []) / parked[-1][0], "B/s", at_most=120)
        if board.name in _TOGETHER:
            ours, theirs, coarse = (
                ours + spent,
                theirs + replay.theirs,
                coarse + replay.theirs_coarse,
            )
    row("six-pack and radios, against MobiFlight's commands", 100 * ours / theirs, "%", at_most=50)
    row("  if it left out servo moves of under its one degree", 100 * ours / coarse, "%")


def measure(sim: Running) -> None:
    heading(f"Bytes on the wire, both ways, for a flight of {flight.SECONDS} s")
    boards = []
    for board in panels.shipped():
        if in_use([board], _SIM, SimState())[0] and board.name not in _FOR_AIRLINERS:
            boards.append(board)
        else:
            print(f"  {board.name} is not made for FlightGear's c172p")
    paths = in_use(boards, _SIM, SimState())[0]
    parked, flown = flight.record_parked(sim, paths), flight.record_flight(sim, paths)
    sim.process.kill()  # this benchmark is the last, and the replay can use the core
    report(boards, parked, flown)
