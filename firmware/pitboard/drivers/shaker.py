"""A vibration motor that runs only under the lease. Parameter: pin. Memory: its duty, 0 to 255."""

from pitboard.driver import Driver

_HERTZ = 1000


class Device(Driver):
    scans = True

    def attach(self, *params: int) -> None:
        self._duty = self.panel.pins.pwm(params[0], _HERTZ)
        self._power = 0

    def scan(self, now: int) -> None:
        power = self.memory[0] if self.panel.leased else 0
        if power != self._power:
            self._power = power
            self._duty(power * 257)

    def write(self, offset: int) -> int:
        self.scan(0)
        return 1
