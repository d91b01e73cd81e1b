"""How the ESP32s differ. Kept apart from the host's pin table, so that each checks the other."""


def _pins(ranges: str) -> set[int]:
    spans = ([int(end) for end in span.split("-")] for span in ranges.split())
    return {pin for span in spans for pin in range(span[0], span[-1] + 1)}


class Variant:
    def __init__(
        self,
        *,
        accepted: str,
        fatal: str,
        adc: str,
        counters: int,
        pwm: tuple[int, int],
        buses: int,
        gpio_base: int,
        input_only: str = "",
        boot_pin: int = 0,
        adc_bits: int = 12,
    ) -> None:
        self.accepted = _pins(accepted)
        self.fatal = _pins(fatal)
        """Flash, USB and the REPL's UART: `Pin` takes them, and the board or its link dies."""
        self.adc = _pins(adc)
        self.input_only = _pins(input_only)
        self.counters = counters
        self.pwm_channels, self.pwm_timers = pwm
        self.buses = buses
        """How many hardware I2C controllers, and as many SPI."""
        self.gpio_base = gpio_base
        self.boot_pin = boot_pin
        self.adc_bits = adc_bits


VARIANTS = {
    "esp32": Variant(
        accepted="0-23 25-27 32-39", fatal="1 3 6-11", adc="0 2 4 12-15 25-27 32-39",
        input_only="34-39", counters=8, pwm=(16, 8), buses=2, gpio_base=0x3FF44000,
    ),
    "esp32s2": Variant(
        accepted="0-21 33-46", fatal="19 20", adc="1-20", input_only="46", adc_bits=13,
        counters=4, pwm=(8, 4), buses=2, gpio_base=0x3F404000,
    ),
    "esp32s3": Variant(
        accepted="0-21 33-48", fatal="19 20", adc="1-20",
        counters=4, pwm=(8, 4), buses=2, gpio_base=0x60004000,
    ),
    "esp32c3": Variant(
        accepted="0-13 20 21", fatal="12 13", adc="0-4", boot_pin=9,
        counters=0, pwm=(6, 4), buses=1, gpio_base=0x60004000,
    ),
    "esp32c6": Variant(
        accepted="0-11 14-23", fatal="", adc="0-6", boot_pin=9,
        counters=4, pwm=(6, 4), buses=1, gpio_base=0x60091000,
    ),
    # Every adapter's pins at once. No board file can name the boot pin.
    "blinka": Variant(
        accepted="0-28 50-63", fatal="", adc="59-61", boot_pin=28,
        counters=0, pwm=(28, 28), buses=1, gpio_base=0,
    ),
}  # fmt: skip
