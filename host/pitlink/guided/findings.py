"""The faults that a test has found, each with its pin and its remedy."""

from collections.abc import Callable, Hashable

from pitlink.config.model import Board
from pitlink.guided.part_pins import pins_of, wires_of
from pitlink.parts.i2c import I2cChip
from pitlink.parts.knob import Knob
from pitlink.parts.pins import PinRef


class Findings:
    def __init__(self, board: Board, say: Callable[[str], None]) -> None:
        self.texts: dict[Hashable, str] = {}
        self.count = 0
        """How often a fault has shown itself. One fault can show on two controls."""
        self.strays: dict[PinRef, PinRef] = {}
        """For each stray wire, the pin that it belongs on and the pin that it is on."""
        self._board = board
        self._say = say
        self._owners = {pin: it for it in board.controls.values() for pin in pins_of(it)}

    def add(self, title: str, text: str, key: Hashable = None) -> None:
        line = f"{title}: {text}."
        self.count += 1
        if self.texts.get(key or line) != line:
            self.texts[key or line] = line
            self._say(f"  {line}")

    def describe(self, pin: PinRef) -> str:
        return f"{pin} (`{self._owners[pin].name}`)" if pin in self._owners else str(pin)

    def dead(self, pin: PinRef, how: str, remedy: str) -> None:
        if self._board.is_joystick:
            remedy = "Try it in your system's own settings, or find it with `pitlink learn`"
        self.add("Dead pin", f"{self.describe(pin)} {how}. {remedy}")

    def noisy(self, pin: PinRef, how: str, remedy: str) -> None:
        self.add("Noisy contact", f"{self.describe(pin)} {how}. {remedy}")

    def stray(self, own: PinRef, actual: PinRef) -> None:
        self.strays[own] = actual
        pair = frozenset((own, actual))
        if self._board.is_joystick:
            text = f"{self.describe(actual)} moved in place of {self.describe(own)}"
            self.add("Wrong pin", f"{text}. Change it in the file, or use `pitlink learn`", pair)
            return
        if self.strays.get(actual) != own:
            text = f"the wire for {self.describe(own)} is on {self.describe(actual)}"
            self.add("Wrong pin", f"{text}. Move it, or change the pin in the file", pair)
            return
        text = f"{self.describe(actual)} and {self.describe(own)}"
        if isinstance(self._owners[own], Knob) and self._owners[own] is self._owners[actual]:
            text += " are A and B, so it turns backwards"
        self.add("Swapped wires", f"{text}. Exchange the wires, or the pins in the file", pair)

    def missing(self, name: str) -> None:
        part = self._board.chips.get(name) or self._board.controls[name]
        if sensor := getattr(part, "sensor", None):
            self.dead(sensor, "never saw the needle", "Check the sensor, and that the motor turns")
            return
        text = f"`{name}` ({part.kind}) does not answer on {wires_of(part)}. Check its power"
        if isinstance(part, I2cChip):
            text += f", its pull-ups, its address of {part.address:#x}, and that SDA is not on SCL"
        else:
            text += " and those wires"
        self.add("Missing chip", text)
