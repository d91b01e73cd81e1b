"""TCA9548A: eight I2C buses behind one, for chips that share an address."""

from pitlink.parts.circuit import Circuit, Component, Rail, Terminal, powered
from pitlink.parts.i2c import I2cChip
from pitlink.parts.layout import Layout


class Tca9548a(I2cChip):
    kind = "tca9548a"
    addresses = range(0x70, 0x78)
    channels = 8
    start_order = 0  # other chips are reached through it

    address: int = 0x70

    def attach(self, layout: Layout) -> None:
        layout.add("tca9548a", self.bus_params(layout), label=self.name)

    def connect(self, circuit: Circuit) -> None:
        reset = Terminal("RESET", Rail.LOGIC)
        terminals = [*self.signals(circuit), *powered(), reset, *self.address_terminals()]
        notes = [f"This gives it address {self.address:#04x}."]
        circuit.add(Component(self.name, "TCA9548A module", terminals, notes=notes))
