"""What real wires and a real ESP32 do, and a tidy simulation would not."""

import pytest

from pitlink.link.protocol.events import ChipBack, ChipMissing, PinValue, Stats

BUSES = """
chip.first = { type = "pcf8575", pins = { sda = 21, scl = 22 } }
chip.second = { type = "pcf8575", pins = { sda = 18, scl = 19 } }
switch.fuel.pin = "first.0"
switch.pump.pin = "second.0"
switch.battery.pin = 13
"""
LCD = 'text.it = { chip = "hd44780", pins = { sda = 21, scl = 22 }, width = 8 }'


@pytest.mark.parametrize(("chip", "line"), [("first", 21), ("first", 22), ("second", 18)])
def test_a_grounded_bus_line_invents_no_input_and_holds_nothing_up(build, chip, line):
    rig = build(BUSES, strict=False)
    rig.board.waveform(line, [(True, 0)])
    rig.run(1000)
    assert (rig.events(ChipMissing), rig.events(PinValue)) == ([ChipMissing(chip)], [])
    rig.host.request_stats()
    rig.wait(Stats)
    rig.run(1500)
    rig.host.request_stats()
    assert rig.wait(Stats).longest_pass_us < 5000
    rig.board.waveform(line, [(False, 0)])
    assert rig.wait(ChipBack) == ChipBack(chip)


def test_a_pad_without_a_pull_up_logs_no_error_among_the_frames(build):
    rig = build("switch.fuel = { pin = 34, external_pullup = true }", connect=False)
    line = bytearray()
    rig.to_host = lambda data: line.extend(data) or data
    rig.connect()
    assert line and b"gpio" not in line


@pytest.mark.parametrize("after_ms", range(0, 20, 2))
def test_ctrl_c_lets_a_servos_pulse_end(build, after_ms):
    rig = build("servo.fuel = { pin = 13, calibration = [[0, 2400], [1, 600]] }")
    rig.run(40 + after_ms)
    rig.board.write(b"\3")
    rig.run(50)
    assert (rig.board.level(13), rig.board.violations()) == (0, [])


def test_a_parked_servo_gets_pulses(build):
    rig = build("servo.fuel.pin = 13")
    rig.run(40)
    assert rig.board.level(13) == 1


def test_the_second_of_two_quick_duties_is_not_lost(build):
    rig = build("led.flood = { pin = 13, dimmed = true }\nshaker.yoke.pin = 14")
    for name in ["flood", "yoke"] * 10:
        rig.host.renew_lease()
        rig.run(5.1)
        rig.show(**{name: 1.0})
        rig.show(**{name: 0.0})
        rig.run(10)
        assert rig.board.read(name) == 0
    assert len(rig.board.history("flood")) > 10 and len(rig.board.history("yoke")) > 10


def test_ctrl_c_at_any_moment_darkens_a_tm1637(build):
    tables = 'digits.it = { chip = "tm1637", pins = { clk = 18, dio = 19 }, width = 4 }'
    rig = build(tables)
    for after_us in range(0, 1500, 37):
        rig.show(it=str(1000 + 1111 * (after_us % 8)))
        rig.run(2 + after_us / 1000)
        rig.board.write(b"\3")
        rig.run(10)
        assert rig.board.read("it") == ""
        rig.board.write(b"\4")
        rig.connect()
        rig.run(20)


@pytest.mark.parametrize("text", ["118.025", "q!Q1a(8x"])
def test_an_lcd_mends_itself_after_a_nibble_is_lost(build, monkeypatch, text):
    rig = build(LCD, strict=False)  # the nibbles that follow pass for commands, at any pace
    rig.run(200)
    driver = rig.board.modules["pitboard.drivers.hd44780"].Device
    send = driver.send

    def lose_a_nibble(self, data):
        if len(data) == 10:
            monkeypatch.setattr(driver, "send", send)
            data = data[:3] + data[5:]
        send(self, data)

    monkeypatch.setattr(driver, "send", lose_a_nibble)
    rig.show(it=text)
    rig.run(30)
    assert rig.board.read("it") != text
    rig.run(3500)
    assert rig.board.read("it") == text


def test_mending_a_sound_lcd_shows_nothing(build):
    rig = build(LCD)
    rig.show(it="118.025")
    rig.run(200)
    seen = rig.board.history("it")
    rig.run(3500)
    assert rig.board.history("it") == seen and seen[-1][1] == "118.025"


def test_a_brief_dip_in_an_lcds_supply_is_noticed(build):
    rig = build(LCD)
    rig.show(it="118.025")
    rig.run(200)
    rig.board.detach("it")
    rig.board.attach("it")
    rig.run(50)
    assert rig.events(ChipMissing) == [ChipMissing("it")]
    rig.run(800)
    assert rig.board.read("it") == "118.025"


def test_an_lcd_takes_a_row_of_characters_in_runs(build, monkeypatch):
    rig = build(LCD)
    rig.run(200)
    driver, lengths = rig.board.modules["pitboard.drivers.hd44780"].Device, []
    send = driver.send
    monkeypatch.setattr(driver, "refresh", lambda self: None)
    rig.run(20)
    monkeypatch.setattr(
        driver, "send", lambda it, data: lengths.append(len(data)) or send(it, data)
    )
    rig.show(it="12345678")
    rig.run(20)
    assert rig.board.read("it") == "12345678" and lengths == [10, 9, 9, 9, 5]
