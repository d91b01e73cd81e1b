"""What every chip on an I2C bus has: the bus's pins, an address, and perhaps a multiplexer."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import ClassVar

from pydantic import Field

from pitlink.parts.base import Chip, Key, Table
from pitlink.parts.circuit import (
    Circuit,
    Lead,
    Rail,
    Terminal,
    resistor,
)
from pitlink.parts.layout import Layout
from pitlink.parts.pins import Pin, PinUse, Role

_CALL_US = 90  # the I2C driver, with a start and a stop, for each transfer
_CLOCKS_A_BYTE = 9
# The C6's second controller is a low-power one, which works on two fixed pins only.
_CONTROLLERS = {"esp32": 2, "esp32s2": 2, "esp32s3": 2}


class I2cPins(Table):
    sda: Pin
    scl: Pin


class I2cChip(Chip):
    """A subclass gives `addresses`, and a default for `address`."""

    addresses: ClassVar[Collection[int]]
    channels: ClassVar[int] = 0
    """How many buses it offers, if it is a multiplexer."""
    all_call_address: ClassVar[int | None] = None
    """Where it answers as well, from power-on until it is set up."""
    # A controller that moves turns its last pins off, so it must move before anything takes them.
    start_order = 1

    pins: I2cPins
    address: int
    mux: Pin | None = None
    """The multiplexer and channel that it is behind, as in "hub.3"."""
    khz: int = Field(400, ge=10, le=1000)
    """The fastest clock that it takes. A bus runs at the pace of its slowest chip."""

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pins.sda, Role.OUTPUT, ("pins", "sda"), bus_line="sda")
        yield PinUse(self.pins.scl, Role.OUTPUT, ("pins", "scl"), bus_line="scl")

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if self.address not in self.addresses:
            choices = ", ".join(f"{address:#04x}" for address in self.addresses)
            yield ("address",), f"a {self.kind} cannot be at {self.address:#04x}. Use {choices}"
        if self.mux and (fault := self._mux_fault(chips.get(self.mux.chip or ""))):
            yield ("mux",), fault
        for other in chips.values():
            if other is self:
                break
            if isinstance(other, I2cChip):
                yield from self._clashes(other)

    def bus_params(self, layout: Layout) -> tuple[int, ...]:
        """The first parameters of its device, which the firmware's `I2cDriver` takes."""
        mux = layout.chips[self.mux.chip] if self.mux and self.mux.chip else None
        route = (mux.address, self.mux.number) if self.mux and isinstance(mux, I2cChip) else (0, 0)
        pins = self.pins.sda.number, self.pins.scl.number
        return *pins, self._khz(layout), self.address, *route, _CONTROLLERS.get(layout.mcu, 1)

    def transfer_us(self, layout: Layout, count: int) -> int:
        """The cost of moving `count` bytes after the address, with any change of channel."""
        transfers = (count, 1) if self.mux else (count,)
        return sum(
            _CALL_US + (1 + size) * _CLOCKS_A_BYTE * 1000 // self._khz(layout) for size in transfers
        )

    def _khz(self, layout: Layout) -> int:
        chips = layout.chips.values()
        return min(c.khz for c in chips if isinstance(c, I2cChip) and c.pins == self.pins)

    def _mux_fault(self, mux: Chip | None) -> str | None:
        assert self.mux
        if self.channels:
            return "one multiplexer cannot be behind another. Give each its own address instead"
        if not isinstance(mux, I2cChip) or not mux.channels:
            return 'write the name of an I2C multiplexer and its channel, as in "hub.3"'
        if self.mux.number >= mux.channels:
            return f"`{mux.name}` has channels 0 to {mux.channels - 1}"
        if mux.pins != self.pins:
            return f"`{mux.name}` is on other pins. Give this chip the same `pins`"
        return None

    def _clashes(self, other: "I2cChip") -> Iterator[tuple[Key, str]]:
        if other.pins != self.pins:
            if other.pins.sda == self.pins.sda or other.pins.scl == self.pins.scl:
                yield (
                    ("pins",),
                    f"it shares half a bus with `{other.name}`. Share both pins or none",
                )
        elif other.mux and self.mux and other.mux != self.mux:
            return
        elif other.address == self.all_call_address or self.address == other.all_call_address:
            caller, chip = (self, other) if self.all_call_address else (other, self)
            yield (
                ("address",),
                f"`{chip.name}` is at {chip.address:#04x}, where the {caller.kind} `{caller.name}` "
                f"also answers after power-on. Give `{chip.name}` another address: join its A0 "
                f"pads, and write `address = {chip.address + 1:#04x}`",
            )
        elif other.address == self.address:
            yield (
                ("address",),
                f"`{other.name}` already answers at {self.address:#04x} on this bus. Change one's "
                "address, or put them on different channels of a TCA9548A",
            )

    def channel_leads(self, channel: int) -> tuple[Lead, Lead]:
        """A multiplexer's SDA and SCL on one channel."""
        return Lead(self.name, f"SD{channel}"), Lead(self.name, f"SC{channel}")

    def bus_leads(self, circuit: Circuit) -> tuple[Lead, Lead]:
        """Where its SDA and SCL go. Each such line is given its pull-up."""
        leads = circuit.lead(self.pins.sda), circuit.lead(self.pins.scl)
        if self.mux and isinstance(mux := circuit.chips[self.mux.chip or ""], I2cChip):
            leads = mux.channel_leads(self.mux.number)
        for lead in leads:
            circuit.bridge(lead, resistor("4.7 kΩ"), Rail.LOGIC, "pull-up, unless a module has it")
        return leads

    def signals(self, circuit: Circuit) -> list[Terminal]:
        sda, scl = self.bus_leads(circuit)
        return [Terminal("SDA", sda), Terminal("SCL", scl)]

    def address_terminals(self, legs: Sequence[int | None] = (None,) * 3) -> list[Terminal]:
        """A0 upwards, for a chip whose pins are the lowest bits of its address."""
        return [
            Terminal(f"A{bit}", Rail.LOGIC if self.address >> bit & 1 else Rail.GROUND, leg)
            for bit, leg in enumerate(legs)
        ]

    def address_pads(self, unbridged: int) -> str:
        """For a module that has this address as it comes, where each solder pad turns one bit."""
        pads = [f"A{bit}" for bit in range(7) if (self.address ^ unbridged) >> bit & 1]
        how = f"bridge {', '.join(pads)} with solder" if pads else "leave its address pads open"
        return f"For address {self.address:#04x}, {how}."
