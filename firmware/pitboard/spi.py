"""A clock and a data line, to chips that never answer."""

from machine import SoftSPI

from pitboard.pins import Pins


def sender(pins: Pins, din: int, clk: int) -> SoftSPI:
    data = pins.gpio_output(din, 0)
    spi = SoftSPI(
        baudrate=1_000_000, polarity=0, phase=0, sck=pins.gpio_output(clk, 0), mosi=data, miso=data
    )
    pins.gpio_output(din, 0)  # SoftSPI insists on a `miso`, and has just made it an input
    return spi
