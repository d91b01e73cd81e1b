"""The pins that the page offers are those that `check` accepts."""

from pathlib import Path

import pytest

from pitlink.config.faults import ConfigError
from pitlink.config.load import BoardReader
from pitlink.config.source import Source, resolved
from pitlink.contract.notices import Severity
from pitlink.parts.pins import PinRef
from pitlink.platforms.pin_choices import PinChooser
from pitlink.sims import dialects

ASKED = PinRef(9000)
BOARD = """\
[board]
name = "p"
chip = "esp32"

[chip.io]
type = "mcp23017"
pins = { sda = 21, scl = 22 }

[chip.hub]
type = "tca9548a"
pins = { sda = 21, scl = 22 }

[chip.windows]
type = "max7219"
pins = { din = 23, clk = 18, cs = 19 }

[digits.readout]
chip = "windows"
width = 7

[digits.clock]
chip = "max7219"
pins = { din = 23, clk = 18, cs = 4 }
width = 4

[switch.battery]
pin = 13

[switch.avionics]
pin = "io.2"
"""
DRAFTS = {
    "switch": "[switch.new]\npin = 9000",
    "knob": "[knob.new]\npins = [9000, 33]",
    "lever": "[lever.new]\npin = 9000",
    "lamp": "[led.new]\npin = 9000",
    "dimmed lamp": "[led.new]\npin = 9000\nbrightness = 0.5",
    "stepper": '[stepper.new]\nmotor = "step-dir"\npins = [25, 9000]',
    "display": '[digits.new]\nchip = "max7219"\nwidth = 4\npins = {din = 25, clk = 9000, cs = 26}',
    "channel": '[chip.new]\ntype = "ads1115"\npins = { sda = 21, scl = 22 }\nmux = 9000',
}


def reader_of(text):
    path = Path("p.toml")
    return BoardReader(Source(path, {resolved(path): text}), dialects())


def chooser_for(text, psram=frozenset()):
    reader = reader_of(text)
    parts = [*reader.hardware.chips.values(), *reader.hardware.controls.values()]
    return PinChooser(reader.identity.chip, parts, psram)


def choices_for(draft, **options):
    return {str(it.pin): it for it in chooser_for(BOARD + draft, **options).choices(ASKED)}


def verdict_of_check(text):
    try:
        cautions = reader_of(text).board().cautions
    except ConfigError:
        return Severity.ERROR
    return Severity.WARNING if cautions else None


@pytest.mark.parametrize("draft", DRAFTS.values(), ids=DRAFTS)
def test_each_pin_is_judged_as_check_would_judge_it(draft):
    choices = choices_for(draft)
    assert any(not it.severity for it in choices.values())
    for name, choice in choices.items():
        text = BOARD + draft.replace("9000", f'"{name}"')
        assert choice.severity == verdict_of_check(text), name
        assert bool(choice.reason) == bool(choice.severity)


def test_a_refusal_gives_its_own_cause_and_names_whoever_has_the_pin():
    choices = choices_for(DRAFTS["switch"], psram={16})
    assert choices["GPIO6"].reason.endswith("using it crashes the board")
    assert "PSRAM" in choices["GPIO16"].reason
    assert choices["io.2"].users == ("avionics",) and "`avionics`" in choices["io.2"].reason
    assert "cannot read a contact" in choices["windows.60"].reason


def test_suggestions_share_a_bus_and_then_take_safe_pins_before_an_expanders():
    draft = '[chip.new]\ntype = "max7219"\npins = { din = 9000, clk = 9001, cs = 9002 }\n'
    draft += f"[selector.big]\npins = {list(range(9003, 9013))}"
    chooser = chooser_for(BOARD + draft)
    taken = [str(chooser.take_best(PinRef(number))) for number in range(9000, 9013)]
    gpios = [f"GPIO{it}" for it in (23, 18, 14, 16, 17, 25, 26, 27, 32, 33)]
    assert taken == [*gpios, "io.0", "io.1", "io.3"]


def test_a_screen_is_offered_the_pins_on_which_it_is_fastest():
    draft = '[chip.new]\ntype = "gc9a01"\npins = { din = 9000, clk = 9001, dc = 9002 }'
    chooser = chooser_for(f'[board]\nname = "p"\nchip = "esp32"\n{draft}')
    assert [chooser.take_best(PinRef(it)).number for it in (9000, 9001)] == [23, 18]


def test_a_blinka_board_is_offered_the_pins_of_its_own_adapter():
    text = '[board]\nname = "p"\nchip = "blinka"\n[led.a]\npin = "C0"\n[led.b]\npin = "C1"\n'
    choices = chooser_for(f"{text}[led.new]\npin = 9000").choices(ASKED)
    offered = {str(it.pin) for it in choices if it.severity is not Severity.ERROR}
    assert offered == {*(f"GPIO{it}" for it in range(4, 8)), *(f"C{it}" for it in range(2, 8))}
