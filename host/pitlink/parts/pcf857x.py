"""PCF8574 and PCF8575: eight or sixteen pins on I2C, which sink current but only pull up weakly."""

from typing import ClassVar

from pydantic import Field

from pitlink.parts.base import Part
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Lead,
    Rail,
    Socket,
    Terminal,
    powered,
)
from pitlink.parts.expander import Expander
from pitlink.parts.i2c import I2cChip
from pitlink.parts.layout import Layout
from pitlink.parts.led import Led
from pitlink.parts.pins import PinRef, Role


class Pcf857x(I2cChip, Expander):
    roles = frozenset({Role.CONTACT, Role.OUTPUT})
    ports: ClassVar[int]

    address: int = 0x20

    @property
    def pin_count(self) -> int:
        return 8 * self.ports

    def objection(self, user: Part, pin: PinRef, parts: list[Part]) -> str | None:
        if isinstance(user, Led) and not user.invert:
            return (
                f"a {self.kind} can only sink a lamp's current. Wire the lamp from 3.3 V to "
                "the pin, and add `invert = true`"
            )
        return None

    def attach(self, layout: Layout) -> None:
        outputs = self.mask(layout, Role.OUTPUT)
        transfer = self.transfer_us(layout, self.ports)
        layout.add(
            "pcf857x",
            (*self.bus_params(layout), self.first_pin(layout), self.ports, outputs),
            label=self.name,
            size=self.ports if outputs else 0,
            cost=self.read_cost(layout, transfer, transfer),
        )


class Pcf8574(Pcf857x):
    kind = "pcf8574"
    addresses = (*range(0x20, 0x28), *range(0x38, 0x40))  # the second eight are the PCF8574A's
    ports = 1

    khz: int = Field(100, ge=10, le=400, description="Its clock. Only a PCA8574 takes over 100.")

    def socket(self, number: int) -> Socket:
        return Socket(Lead(self.name, f"P{number}", number + (4 if number < 4 else 5)))

    def connect(self, circuit: Circuit) -> None:
        sda, scl = self.bus_leads(circuit)
        terminals = [
            Terminal("SDA", sda, 15),
            Terminal("SCL", scl, 14),
            Terminal("VDD", Rail.LOGIC, 16),
            Terminal("VSS", Rail.GROUND, 8),
            *self.address_terminals((1, 2, 3)),
        ]
        what = "PCF8574A" if self.address >= 0x38 else "PCF8574"
        notes = [f"This gives it address {self.address:#04x}."]
        circuit.add(Component(self.name, what, terminals, notes=notes))


class Pcf8575(Pcf857x):
    kind = "pcf8575"
    addresses = range(0x20, 0x28)
    ports = 2

    khz: int = Field(400, ge=10, le=400, description="The fastest clock that its bus may run at.")

    def socket(self, number: int) -> Socket:
        return Socket(Lead(self.name, f"P{number // 8}{number % 8}"))

    def connect(self, circuit: Circuit) -> None:
        terminals = [*self.signals(circuit), *powered(), *self.address_terminals()]
        notes = [f"This gives it address {self.address:#04x}."]
        circuit.add(Component(self.name, "PCF8575 module", terminals, notes=notes))
