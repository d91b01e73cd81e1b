"""MCP23017: sixteen more pins on I2C. GPA0 to GPA7 are pins 0 to 7, and GPB0 to GPB7 8 to 15."""

from pitlink.parts.circuit import Circuit, Component, Lead, Rail, Socket, Terminal
from pitlink.parts.expander import Expander
from pitlink.parts.i2c import I2cChip
from pitlink.parts.layout import Layout
from pitlink.parts.pins import PinUse, Role


class Mcp23017(I2cChip, Expander):
    kind = "mcp23017"
    addresses = range(0x20, 0x28)
    roles = frozenset({Role.CONTACT, Role.OUTPUT})

    address: int = 0x20

    @property
    def pin_count(self) -> int:
        return 16

    def caution(self, use: PinUse) -> str | None:
        if use.role is Role.CONTACT and use.pin.number in (7, 15):
            return (
                f"Microchip specifies {use.pin} as an output only: as an input, it can upset the "
                "bus on some chips. Prefer it for a lamp"
            )
        return None

    def attach(self, layout: Layout) -> None:
        outputs = self.mask(layout, Role.OUTPUT)
        layout.add(
            "mcp23017",
            (*self.bus_params(layout), self.first_pin(layout), outputs),
            label=self.name,
            size=2 if outputs else 0,
            cost=self.read_cost(layout, self.transfer_us(layout, 4), self.transfer_us(layout, 3)),
        )

    def socket(self, number: int) -> Socket:
        port, bit = divmod(number, 8)
        return Socket(Lead(self.name, f"GP{'AB'[port]}{bit}", (21, 1)[port] + bit))

    def connect(self, circuit: Circuit) -> None:
        sda, scl = self.bus_leads(circuit)
        terminals = [
            Terminal("SDA", sda, 13),
            Terminal("SCL", scl, 12),
            Terminal("VDD", Rail.LOGIC, 9),
            Terminal("RESET", Rail.LOGIC, 18),
            Terminal("VSS", Rail.GROUND, 10),
            *self.address_terminals((15, 16, 17)),
        ]
        notes = [f"This gives it address {self.address:#04x}."]
        circuit.add(Component(self.name, "MCP23017", terminals, notes=notes))
