"""The fullest board that the firmware promises to serve, and parts of it for smaller ones."""

from collections.abc import Iterator

INPUTS, KNOBS, LAMPS, MODULES, NEEDLES = 256, 8, 128, 8, 4
CHIP = "esp32s3"  # the one with enough pins to keep every knob off an expander
_FAST_BUS = "pins = { sda = 41, scl = 42 }"
_LCD_BUS = "pins = { sda = 47, scl = 48 }"
_KNOB_PINS = (1, 2, *range(4, 18))
_NEEDLE_PINS = range(33, 41)


def _expanded(kind: str, count: int, first_channel: int) -> Iterator[str]:
    for chip in range(count // 16):
        place = f'address = {0x20 + chip % 8}, mux = "hub.{first_channel + chip // 8}"'
        yield f'chip.{kind}_chip{chip} = {{ type = "mcp23017", {_FAST_BUS}, {place} }}'
    for index in range(count):
        yield f'{kind}.{kind}{index}.pin = "{kind}_chip{index // 16}.{index % 16}"'


def _displays() -> Iterator[str]:
    pins = "pins = { din = 18, clk = 21, cs = 3 }"
    yield f'chip.chain = {{ type = "max7219", {pins}, chain = {MODULES} }}'
    for module in range(MODULES):
        yield f'digits.digits{module} = {{ chip = "chain", offset = {8 * module}, width = 8 }}'
    for lcd in range(2):
        size = f"address = {0x26 + lcd}, columns = 20, rows = 4"
        yield f'chip.lcd{lcd} = {{ type = "hd44780", {_LCD_BUS}, {size} }}'
    yield f'chip.oled = {{ type = "ssd1306", {_FAST_BUS} }}'
    for chip in ("lcd0", "lcd1", "oled"):
        for row in range(4):
            yield f'text.{chip}_{row} = {{ chip = "{chip}", row = {row}, width = 20 }}'


def tables(
    inputs: int = INPUTS,
    knobs: int = KNOBS,
    lamps: int = LAMPS,
    needles: int = NEEDLES,
    displays: bool = True,
    stop: bool = True,
) -> str:
    """Needles that have no stop need no time to home."""
    lines = [f'chip.hub = {{ type = "tca9548a", {_FAST_BUS} }}']
    lines += [*_expanded("switch", inputs, 0), *_expanded("led", lamps, 2)]
    lines += _displays() if displays else ()
    for knob in range(knobs):
        lines.append(f"knob.knob{knob}.pins = {list(_KNOB_PINS[2 * knob :][:2])}")
    for needle in range(needles):
        pins = list(_NEEDLE_PINS[2 * needle :][:2])
        motor = f'motor = "step-dir", stop = {str(stop).lower()}, pins = {pins}'
        dial = "steps_per_turn = 600, sweep = 360, range = [0, 600]"  # so it reads in steps
        lines.append(f"stepper.needle{needle} = {{ {motor}, {dial} }}")
    return "\n".join(lines)


def board_file() -> str:
    return f'board = {{ name = "fullest", chip = "{CHIP}" }}\n{tables()}'
