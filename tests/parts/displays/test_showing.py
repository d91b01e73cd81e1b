import pytest

from pitlink.parts.timing import Costs
from pitlink.testing import VirtualBoard
from tests.firmware import test_micropython
from tests.parts.displays.panels import BUS, DISPLAYS, running, show, write_board
from tests.support.daemon import Daemon

ASCII = "".join(map(chr, range(33, 127))) + "°"
READINGS = {
    "tm4": {None: "----", "12.34": "12.34", "7": "7", "12345": "EEEE", "1é": "1?"},
    "tm6": {None: "------", "123.456": "123.456"},
    "clock": {None: "----", "12:34": "12:34", "1.5": "1_5", "8.8.8.8.": "88:88"},
    "tm1638": {None: "-" * 8, "118.025": "118.025", "1234567.8": "1234567.8"},
    "ht7": {None: "----", "12:34": "12:34", "12.34": "12.34"},
    "ht14": {None: "----", "KSFO": "KSFO", "w1.5é": "W1.5?"},
    "lcd": {None: "-" * 20, "OAT 15°C \\é": "OAT 15°C ??", "1" * 21: "#" * 20},
    "small": {None: "-" * 21} | {ASCII[at:][:21]: ASCII[at:][:21] for at in range(0, 95, 21)},
    "medium": {None: "-" * 8, "12 knots more": "12 knots", "ALT 12500": "#" * 8},
    "large": {None: "-" * 7, "118.025": "118.025", "é": "?"},
    "strip": {None: "#000000", 1.0: "#ff7000", 0.5: "#803800"},
}


@pytest.mark.parametrize("display", DISPLAYS)
def test_it_shows_recovers_and_falls_idle(tmp_path, display):
    readings = READINGS[display]
    with running(tmp_path, DISPLAYS[display]) as rig:
        for value, reading in readings.items():
            assert show(rig, "it", value) == reading
        rig.board.detach("it")
        rig.run(100)
        reported = [event for _, event in rig.log if "'it'" in repr(event)]
        assert len(reported) == (display != "strip")  # a strip never answers
        rig.board.attach("it")
        rig.run(900)
        assert rig.board.read("it") == reading
        assert show(rig, "it", value if display != "strip" else 0, 0.0) in ("", "#000000")
        rig.host = None
        rig.run(1300)
        assert rig.board.read("it") == readings[None]


@pytest.mark.parametrize("display", ["tm6", "tm1638", "ht14", "medium", "large"])
def test_power_on_noise_is_never_lit(tmp_path, display):
    with running(tmp_path, DISPLAYS[display]) as rig:
        assert {seen for _, seen in rig.board.history("it")} - {""} == {READINGS[display][None]}


@pytest.mark.parametrize("display", DISPLAYS)
def test_no_write_outlasts_its_declared_cost(tmp_path, monkeypatch, display):
    with running(tmp_path, DISPLAYS[display], counted=True) as rig:
        (device,) = [device for device in rig.layout.devices if device.label == "it"]
        driver = rig.board.modules[f"pitboard.drivers.{device.driver}"].Device
        write, durations = driver.write, []

        def timed(self, offset):
            began = rig.board.now
            done = write(self, offset)
            durations.append(rig.board.now - began)
            return done

        monkeypatch.setattr(driver, "write", timed)
        for value in READINGS[display]:
            show(rig, "it", value, 0.9)
    # The table has the Python of a mean write, and the longest has more.
    declared = Costs(rig.layout).write(device)
    assert declared / 2 < max(durations) <= 1.5 * declared < 4000


def test_a_large_one_has_the_expected_pixels_and_nothing_else_is_lit(tmp_path):
    tables = f"""chip.glass = {{ type = "sh1106", {BUS} }}
    text.it = {{ chip = "glass", row = 2, font = "large", width = 7 }}"""
    with running(tmp_path, tables) as rig:
        show(rig, "it", "1")
        pixels = rig.board.read("glass")["pixels"]
    drawing = ["00100", "01100", "00100", "00100", "00100", "00100", "01110"]
    rows = ["".join(dot * 3 for dot in row) for row in drawing for _ in range(3)]
    assert pixels == [row.ljust(128, "0") for row in [""] * 16 + rows + [""] * 27]


def test_fields_share_a_module_and_the_sim_dims_it(tmp_path):
    tables = f"""chip.module = {{ type = "ht16k33", {BUS} }}
    digits.left = {{ chip = "module", offset = 2, width = 2 }}
    digits.right = {{ chip = "module", width = 2 }}"""
    with running(tmp_path, tables) as rig:
        show(rig, "left", "12")
        show(rig, "right", "3", 0.2)
        assert rig.board.read("module") == {"text": "12 3", "intensity": [3]}


def test_single_leds_share_a_max7219_with_digits_and_leave_their_brightness(tmp_path):
    tables = """chip.m = { type = "max7219", pins = { din = 23, clk = 18, cs = 19 }, chain = 2 }
    digits.number = { chip = "m", width = 2 }
    led.near.pin = "m.16"
    led.far.pin = "m.127"
    led.faint = { pin = 4, brightness = 0.2 }"""
    with running(tmp_path, tables) as rig:
        show(rig, "number", "42", 0.01)
        assert (show(rig, "near", 1), rig.board.read("far")) == (1, 0)
        assert show(rig, "far", 1) == 1
        assert rig.board.read("m") == {"text": " ." + " " * 12 + "-42", "intensity": [0, 8]}
        assert show(rig, "faint", 1) == 0.2


def test_a_strip_stays_within_its_current(tmp_path):
    tables = """chip.strip = { type = "ws2812", pin = 4, length = 60 }
    pixel.flood = { chip = "strip", count = 60 }"""
    with running(tmp_path, tables) as rig:
        assert show(rig, "flood", 1.0, None, "#ff0000", ms=150) == "#280000"
        assert 230 < rig.board.read("strip")["ma"] <= 250


@pytest.mark.micropython
def test_screens_at_one_address_work_behind_a_multiplexer_on_micropython(tmp_path):
    tables = f"""chip.hub = {{ type = "tca9548a", {BUS} }}
    pixel.lamp = {{ chip = "ws2812", pin = 4, length = 1, panel = {{ value = 1, color = "red" }} }}
    digits.time = {{ chip = "tm1637", pins = {{clk = 18, dio = 19}}, width = 4, panel.text = "12" }}
    """
    screens = {"one": "ssd1306", "two": "sh1106", "three": "hd44780"}
    for channel, (name, chip) in enumerate(screens.items()):
        route = f'{BUS}, mux = "hub.{channel}"'
        tables += f'text.{name} = {{chip = "{chip}", {route}, width = 5, panel.text = "{name}"}}\n'
    path = write_board(tmp_path, tables)
    with VirtualBoard(path) as board, Daemon(path, "--port", board.port, "--bench"):
        for name, reading in {"lamp": "#ff0000", "time": "12", **{n: n for n in screens}}.items():
            board.wait_for(name, reading, timeout=30)


@pytest.mark.micropython
def test_no_display_allocates(tmp_path, monkeypatch):
    tables = [
        DISPLAYS[it].replace(".it", f".{it}") for it in ("tm6", "ht7", "lcd", "large", "strip")
    ]
    inputs = ["knob.dial.pins = [32, 33]", "lever.throttle.pin = 34"]
    board = write_board(tmp_path, "\n".join(tables + inputs)).read_text(encoding="utf-8")
    monkeypatch.setattr(test_micropython, "EVERY_DRIVER", board)
    test_micropython.test_nothing_allocates_in_the_steady_state(tmp_path)
