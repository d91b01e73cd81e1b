"""The LED&KEY module's keys and LEDs. Its digits are also tested with the other displays."""

import pytest

from pitlink.config.faults import ConfigError
from pitlink.config.load import load_board
from pitlink.contract.board import OutputState
from pitlink.link.protocol.events import ChipBack, ChipMissing, PinValue
from pitlink.web.diagram import diagram
from pitlink.web.widgets import widget_layout, widget_state
from tests.firmware import test_micropython
from tests.parts.displays.panels import running, show, write_board
from tests.support.oracle import oracle

CHIP = 'chip.m = { type = "tm1638", pins = { stb = 17, clk = 18, dio = 19 } }\n'
KEYS = "".join(f'button.key{n}.pin = "m.{n}"\n' for n in range(8))
LEDS = "".join(f'led.led{n}.pin = "m.{8 + n}"\n' for n in range(8))
MODULE = CHIP + KEYS + LEDS + 'digits.it = { chip = "m", width = 8 }\n'


def test_the_model_answers_plain_pin_writes_as_the_usual_libraries_expect(tmp_path):
    """They fill the RAM in one run, and OR the four bytes of keys, each shifted by its index."""
    with oracle(load_board(write_board(tmp_path, MODULE), {})) as bench:
        pin = bench.machine.Pin
        stb, clk, dio = (pin(number, pin.OUT, value=1) for number in (17, 18, 19))

        def exchange(sent, bits_to_read=0):
            dio.init(pin.OUT)
            stb(0)
            for level in (byte >> bit & 1 for byte in sent for bit in range(8)):
                clk(0), dio(level), clk(1)
            dio.init(pin.IN, pin.PULL_UP)
            answer = sum((clk(0), dio(), clk(1))[1] << bit for bit in range(bits_to_read))
            stb(1)
            return answer.to_bytes(4, "little")

        for command in ([0x40], [0xC0, 0x06, 0, 0xDB, 1, *[0] * 10, 0x07, 1], [0x8B]):
            exchange(command)
        assert bench.read("m") == {"text": "12.     7", "intensity": [3]}
        assert [n for n in range(8) if bench.read(f"led{n}")] == [1, 7]
        for n in range(8):
            bench.set(f"key{n}", True)
            keys = sum(byte << index for index, byte in enumerate(exchange([0x42], 32)))
            assert keys == (2 << n) - 1


def test_each_key_and_led_works_alone_beside_the_digits(tmp_path):
    with running(tmp_path, MODULE) as rig:
        assert show(rig, "it", "1234.5678", 1.0) == "1234.5678"
        for n in range(8):
            show(rig, f"led{n}", 1)
            assert [it for it in range(8) if rig.board.read(f"led{it}")] == list(range(n + 1))
            rig.board.press(f"key{n}")
            assert (rig.values(f"key{n}"), len(rig.events(PinValue))) == ([1, 0], 2 * n + 2)
        assert rig.board.read("m") == {"text": "1234.5678", "intensity": [7]}


def test_two_modules_share_clk_and_dio(tmp_path):
    second = CHIP.replace("chip.m", "chip.n").replace("17", "16")
    tables = f'{MODULE}{second}button.far.pin = "n.2"\nled.lone.pin = "n.8"'
    with running(tmp_path, tables) as rig:
        assert (show(rig, "it", "42"), show(rig, "lone", 1), rig.board.read("led0")) == ("42", 1, 0)
        assert rig.board.read("n")["intensity"] == [4]
        rig.board.press("far")
        assert (rig.values("far"), len(rig.events(PinValue))) == ([1, 0], 2)


def test_a_module_that_goes_and_comes_back_presses_no_key(tmp_path):
    with running(tmp_path, MODULE) as rig:
        show(rig, "it", "42")
        for microseconds in range(0, 4400, 110):  # so that it also goes in the middle of a read
            rig.run(microseconds / 1000)
            rig.board.detach("m")
            rig.wait(ChipMissing)
            rig.board.set("key3", microseconds % 220 == 0)
            rig.run(465 + microseconds / 1000)  # and is back just before the board looks for it
            rig.board.attach("m")
            rig.wait(ChipBack)
            rig.run(30)
        assert (rig.events(PinValue), rig.board.read("it")) == ([], "42")


@pytest.mark.parametrize("wire", [17, 18, 19])
def test_a_broken_wire_is_reported_and_presses_no_key(tmp_path, wire):
    with running(tmp_path, MODULE) as rig:
        rig.board.cut(wire)
        assert rig.wait(ChipMissing) == ChipMissing("m")
        rig.board.mend()
        rig.wait(ChipBack)
        rig.run(100)
        assert rig.events(PinValue) == []


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('button.it.pin = "m.8"', "keys on pins 0 to 7"),
        ('led.it.pin = "m.0"', "LEDs on 8 to 15"),
        ('led.it = { pin = "m.8", invert = true }', "without `invert`"),
        ('led.it = { pin = "m.8", dimmed = true }', "cannot give PWM"),
        ('knob.it.pins = ["m.0", "m.1"]', "too slowly for a knob"),
        ('digits.it = { chip = "m", width = 9 }', "the tm1638 has 8"),
        (CHIP.replace("chip.m", "chip.n"), "GPIO17 is used twice"),
    ],
)
def test_check_refuses(tmp_path, table, cause):
    with pytest.raises(ConfigError, match=cause):
        load_board(write_board(tmp_path, CHIP + table), {})


def test_the_page_draws_its_digits_keys_and_leds(tmp_path):
    board = load_board(write_board(tmp_path, MODULE), {})
    widgets = [
        widget_layout(board, board.controls[name])["widget"] for name in ("it", "key0", "led7")
    ]
    assert widgets == ["digits", "button", "lamp"]
    assert widget_state(board, board.controls["it"], OutputState("1.5"))["cells"][-2:] == [
        (0x06, "."),
        (0x6D, ""),
    ]
    [module] = (it for it in diagram(board)["figures"][0]["blocks"] if it.get("name") == "m")
    assert (module["left"][0]["pin"], module["left"][0]["name"]) == ("GPIO17", "STB")
    assert "LED8 is led7." in module["notes"]


@pytest.mark.micropython
def test_it_does_not_allocate(tmp_path, monkeypatch):
    inputs = 'knob.dial.pins = [32, 33]\nlever.throttle.pin = 34\nbutton.key.pin = "m.4"\n'
    board = write_board(tmp_path, CHIP + LEDS + inputs).read_text(encoding="utf-8")
    monkeypatch.setattr(test_micropython, "EVERY_DRIVER", board)
    test_micropython.test_nothing_allocates_in_the_steady_state(tmp_path)
