"""A board file's wiring and forces, between a scripted sim and the model of the motors."""

from types import SimpleNamespace

from pitlink.bridge.routing import Outlets, route
from pitlink.config.load import load_board
from pitlink.contract.sim import Phase, Readings, SimState
from pitlink.link.joysticks import forces
from pitlink.sims import dialects
from pitlink.wiring.engine import Wiring

HEAD = '[board]\nname = "stick"\nchip = "joystick"\ndevice = "Stick"\n'


def board_with(folder, tables):
    (folder / "stick.toml").write_text(HEAD + tables, encoding="utf-8")
    return load_board(folder / "stick.toml", dialects())


class Rig(Outlets):
    def __init__(self, board, motors, monkeypatch, sim="flightgear", aircraft=None):
        motors.install(monkeypatch)
        monkeypatch.setattr(forces, "time", SimpleNamespace(monotonic=lambda: motors.now))
        self.board, self.motors, self.said = board, motors, []
        self.frame, self.poll = 0.02, 0.004
        self.memory = board.layout.idle_memory()
        leased = [it for it in board.layout.devices if it.leased]
        self.forces = forces.Forces("joystick", leased, self.said.append)
        self.wiring = Wiring([board], motors.now)
        self.wiring.use_sim(sim, motors.now)
        self._aircraft, self._frame_at = aircraft, motors.now
        self.enter(Phase.RUNNING)

    def enter(self, phase):
        self.phase = phase
        route(self.wiring, SimState(phase, 1, False, self._aircraft), self.motors.now, self)

    def set(self, values):
        route(self.wiring, Readings(values, self.motors.now), self.motors.now, self)

    def run(self, seconds, watch=lambda: None):
        """Returns what `watch` gave after each poll."""
        seen, end = [], self.motors.now + seconds - 1e-9
        while self.motors.now < end:
            if self.phase is Phase.RUNNING and self.motors.now >= self._frame_at:
                self._frame_at = self.motors.now + self.frame
                self.forces.renew(self.motors.now)
            self.forces.tick(self.motors.now)
            seen.append(watch())
            self.motors.now += self.poll
        return seen

    def show(self, board, states):
        for name, state in states.items():
            self.board.layout.painters[name](self.memory, state)
        self.forces.show(bytes(self.memory))

    def store(self, unreleased):
        pass

    def send(self, actions):
        assert not actions
