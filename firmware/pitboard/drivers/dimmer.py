"""A lamp on PWM. Parameters: pin, and 1 if it is lit while low. Memory: its duty, 0 to 255."""

from pitboard.driver import Driver

_HERTZ = 1000


class Device(Driver):
    def attach(self, *params: int) -> None:
        pin, invert = params
        self._off = 0xFFFF * invert
        self._duty = self.panel.pins.pwm(pin, _HERTZ, self._off)

    def write(self, offset: int) -> int:
        self._duty(self.memory[0] * 257 ^ self._off)
        return 1

    def stop(self) -> None:
        self._duty(self._off)
