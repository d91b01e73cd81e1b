"""Chains of 74HC165s (inputs) and 74HC595s (outputs). Pins 0 to 7 are A to H of the chip that is
wired to the board, and each further chip has the next eight."""

from collections.abc import Iterator

from pydantic import Field

from pitlink.parts.base import Table
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Lead,
    Net,
    Rail,
    Socket,
    Terminal,
)
from pitlink.parts.expander import Expander
from pitlink.parts.layout import SPI_BYTE_US, Cost, Layout
from pitlink.parts.pins import Pin, PinRef, PinUse, Role

_HC165_INPUTS = (11, 12, 13, 14, 3, 4, 5, 6)


class Chain(Expander):
    chain: int = Field(1, ge=1, le=16, description="How many chips are in the chain.")

    @property
    def pin_count(self) -> int:
        return 8 * self.chain

    def chip_name(self, index: int) -> str:
        return f"{self.name}, chip {index}" if self.chain > 1 else self.name


class Hc165Pins(Table):
    data: Pin = Field(description="QH of the nearest chip.")
    clk: Pin
    load: Pin = Field(description="SH/LD, also called PL.")


class Hc165(Chain):
    kind = "74hc165"
    roles = frozenset({Role.CONTACT})

    pins: Hc165Pins
    ser_grounded: bool = Field(
        True, description="The last chip's SER is at ground, which lets a broken chain be noticed."
    )

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pins.data, Role.CONTACT, ("pins", "data"), pulled_up=True)
        # This clock rests high, so it cannot be the `clk` of other kinds of chip.
        yield PinUse(self.pins.clk, Role.OUTPUT, ("pins", "clk"), bus_line="74hc165 clk")
        yield PinUse(self.pins.load, Role.OUTPUT, ("pins", "load"), bus_line="74hc165 load")

    def attach(self, layout: Layout) -> None:
        pins = map(layout.number, (self.pins.data, self.pins.clk, self.pins.load))
        layout.add(
            "hc165",
            (*pins, self.first_pin(layout), self.chain, self.ser_grounded),
            label=self.name,
            cost=self.read_cost(layout, 20 + SPI_BYTE_US * self.chain, units=2 + self.chain),
        )

    def socket(self, number: int) -> Socket:
        index, bit = divmod(number, 8)
        lead = Lead(self.chip_name(index), f"{'ABCDEFGH'[bit]} or D{bit}", _HC165_INPUTS[bit])
        return Socket(lead, floats=True)

    def connect(self, circuit: Circuit) -> None:
        data = circuit.lead(self.pins.data)
        for index in range(self.chain):
            name, numbers = self.chip_name(index), range(8 * index, 8 * index + 8)
            spares = [
                self.socket(it).lead for it in numbers if PinRef(it, self.name) not in circuit.used
            ]
            terminals = [
                Terminal("QH or Q7", data, 9),
                Terminal("CLK or CP", circuit.lead(self.pins.clk), 2),
                Terminal("SH/LD or PL", circuit.lead(self.pins.load), 1),
                Terminal("VCC", Rail.LOGIC, 16),
                *(Terminal(spare.name, Rail.LOGIC, spare.leg) for spare in spares),
                Terminal("GND", Rail.GROUND, 8),
                Terminal("CLK INH or CE", Rail.GROUND, 15),
            ]
            data = Lead(name, "SER or DS", 10)
            if index == self.chain - 1:
                end = Rail.GROUND if self.ser_grounded else Rail.LOGIC
                terminals.append(Terminal(data.name, end, data.leg))
            circuit.add(Component(name, "74HC165", terminals))


class Hc595Pins(Table):
    din: Pin = Field(description="SER of the nearest chip.")
    clk: Pin = Field(description="SRCLK, also called SHCP.")
    latch: Pin = Field(description="RCLK, also called STCP.")
    oe: Pin | None = Field(None, description="OE, pulled up. It keeps lamps dark at power-on.")


class Hc595(Chain):
    kind = "74hc595"
    roles = frozenset({Role.OUTPUT})

    pins: Hc595Pins

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pins.din, Role.OUTPUT, ("pins", "din"), bus_line="din")
        yield PinUse(self.pins.clk, Role.OUTPUT, ("pins", "clk"), bus_line="clk")
        yield PinUse(self.pins.latch, Role.OUTPUT, ("pins", "latch"))
        if self.pins.oe:
            yield PinUse(self.pins.oe, Role.OUTPUT, ("pins", "oe"), pulled_up=True)

    def attach(self, layout: Layout) -> None:
        layout.add(
            "hc595",
            (self.first_pin(layout), *(use.pin.number for use in self.pin_uses())),
            label=self.name,
            size=self.chain,
            cost=Cost(write=20 + SPI_BYTE_US * self.chain),
        )

    def socket(self, number: int) -> Socket:
        index, bit = divmod(number, 8)
        return Socket(Lead(self.chip_name(index), f"Q{'ABCDEFGH'[bit]} or Q{bit}", bit or 15))

    def connect(self, circuit: Circuit) -> None:
        data = circuit.lead(self.pins.din)
        enable: Net = circuit.lead(self.pins.oe) if self.pins.oe else Rail.GROUND
        for index in range(self.chain):
            terminals = [
                Terminal("SER or DS", data, 14),
                Terminal("SRCLK or SHCP", circuit.lead(self.pins.clk), 11),
                Terminal("RCLK or STCP", circuit.lead(self.pins.latch), 12),
                Terminal("OE", enable, 13),
                Terminal("VCC", Rail.LOGIC, 16),
                Terminal("SRCLR or MR", Rail.LOGIC, 10),
                Terminal("GND", Rail.GROUND, 8),
            ]
            circuit.add(Component(self.chip_name(index), "74HC595", terminals))
            data = Lead(self.chip_name(index), "QH' or Q7S", 9)
        if isinstance(enable, Lead):
            circuit.pull_up(enable)
