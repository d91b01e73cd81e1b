"""ADS1115: four quiet, linear analog inputs on I2C. A0 to A3 are pins 0 to 3."""

from pitlink.parts.circuit import Circuit, Component, Lead, Net, Rail, Socket, Terminal
from pitlink.parts.expander import Expander
from pitlink.parts.i2c import I2cChip
from pitlink.parts.layout import Cost, Layout
from pitlink.parts.pins import Role

_CONVERSION_US = 1400


class Ads1115(I2cChip, Expander):
    kind = "ads1115"
    addresses = range(0x48, 0x4C)
    roles = frozenset({Role.ANALOG})

    address: int = 0x48

    @property
    def pin_count(self) -> int:
        return 4

    def attach(self, layout: Layout) -> None:
        busy = self.transfer_us(layout, 4) + self.transfer_us(layout, 3)
        turns = self.mask(layout, Role.ANALOG).bit_count()
        layout.add(
            "ads1115",
            (*self.bus_params(layout), self.first_pin(layout)),
            label=self.name,
            cost=Cost(scan=busy if turns else 0, turns=turns, rest=busy + _CONVERSION_US),
        )

    def socket(self, number: int) -> Socket:
        return Socket(Lead(self.name, f"A{number}"))

    def connect(self, circuit: Circuit) -> None:
        choices: list[Net] = [Rail.GROUND, Rail.LOGIC, *self.bus_leads(circuit)]
        terminals = [
            *self.signals(circuit),
            Terminal("VDD", Rail.LOGIC),
            Terminal("GND", Rail.GROUND),
            Terminal("ADDR", choices[self.address - 0x48]),
        ]
        notes = [f"ADDR gives it address {self.address:#04x}."]
        circuit.add(Component(self.name, "ADS1115 module", terminals, notes=notes))
