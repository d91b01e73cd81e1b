"""PCA9685: sixteen PWM outputs on I2C, for lamps and servos."""

from pitlink.contract.board import OutputState
from pitlink.parts.circuit import Circuit, Component, Lead, Rail, Socket, Terminal, powered
from pitlink.parts.expander import Expander
from pitlink.parts.i2c import I2cChip
from pitlink.parts.layout import Cost, Layout, Painter
from pitlink.parts.led import Led
from pitlink.parts.pins import Role
from pitlink.parts.servo import Servo


class Pca9685(I2cChip, Expander):
    kind = "pca9685"
    addresses = range(0x40, 0x70)
    all_call_address = 0x70
    roles = frozenset({Role.OUTPUT, Role.PWM})

    address: int = 0x40

    @property
    def pin_count(self) -> int:
        return 16

    def attach(self, layout: Layout) -> None:
        params = (*self.bus_params(layout), self.first_pin(layout))
        cost = Cost(write=self.transfer_us(layout, 5))
        layout.add("pca9685", params, label=self.name, size=16, cost=cost)

    def lamp_painter(self, address: int, lamp: Led) -> Painter:
        def paint(memory: bytearray, state: OutputState) -> None:
            memory[address + lamp.pin.number] = round(lamp.level(state) * 255) ^ 255 * lamp.invert

        return paint

    def socket(self, number: int) -> Socket:
        return Socket(Lead(self.name, f"PWM {number}"))

    def connect(self, circuit: Circuit) -> None:
        terminals = [*self.signals(circuit), *powered(), Terminal("OE", Rail.GROUND)]
        notes = [self.address_pads(0x40)]
        if any(isinstance(it, Servo) and it.pin.chip == self.name for it in circuit.controls):
            terminals.append(Terminal("V+", Rail.FIVE))
            notes.append("A servo's plug takes 5 V and GND from the two pins beside its PWM pin.")
        circuit.add(Component(self.name, "PCA9685 module", terminals, notes=notes))
