"""Outputs, and what the board does when the host, the line or the firmware itself fails."""

import pytest

from pitlink.link.protocol.events import ConsoleLine, FirmwareError, Hello, Lost, Snapshot, Stats
from pitlink.parts.layout import Device
from tests.support import reference
from tests.support.damage import Damage


def outputs(rig):
    return rig.board.read("lamp"), rig.board.read("readout")


@pytest.fixture
def lit(trainer):
    trainer.show(lamp=1, readout="119.300")
    trainer.run(30)
    assert outputs(trainer) == (1.0, "119.300")
    return trainer


def test_a_booted_board_is_live_within_half_a_second(build):
    rig = build(connect=False)
    rig.run(1500)
    opened = rig.board.now
    rig.connect()
    assert rig.board.now - opened < 500_000
    assert rig.events(Hello)[0].name == "trainer" and outputs(rig) == (0.0, "------")


def test_a_panel_at_rest_costs_under_120_bytes_a_second(lit):
    before = lit.host.counters
    lit.run(3000)
    after = lit.host.counters
    assert after.bytes_in + after.bytes_out - before.bytes_in - before.bytes_out < 3 * 120


def test_a_changing_readout_costs_under_half_of_mobiflights_18_bytes(lit):
    before = lit.host.counters
    for altitude in range(1000, 1100):
        lit.show(readout=str(altitude))
        lit.run(33)
    after = lit.host.counters
    assert after.bytes_in + after.bytes_out - before.bytes_in - before.bytes_out <= 100 * 9


def test_dimmed_and_inverted_lamps_never_flash(build):
    lamps = (
        "led.a = { pin = 13, invert = true }\nled.b = { pin = 14, invert = true, dimmed = true }"
    )
    rig = build(lamps)
    assert {look for name in "ab" for look in dict(rig.board.history(name)).values()} == {0.0}
    rig.show(a=0.2, b=0.2)
    rig.run(20)
    assert (rig.board.read("a"), rig.board.read("b")) == (1.0, pytest.approx(0.2, abs=0.01))
    rig.board.write(b"\3")
    rig.run(20)
    assert (rig.board.read("a"), rig.board.read("b")) == (0.0, 0.0)


def test_a_chain_that_lost_its_supply_is_mended_in_the_background(build):
    pins = "pins = { din = 23, clk = 18, cs = 19 }"
    rig = build(f'digits.d = {{ chip = "max7219", {pins}, chain = 2, width = 11 }}')
    rig.show(d="1234567890.1")
    rig.run(30)
    assert rig.board.read("d") == "1234567890.1"
    rig.board.detach("d")
    rig.board.attach("d")
    assert rig.board.read("d") != "1234567890.1"
    rig.run(300)
    assert rig.board.read("d") == "1234567890.1"


def test_a_silent_host_means_dashes_after_a_second_until_it_is_heard_again(lit):
    host, lit.host = lit.host, None
    lit.run(900)
    assert outputs(lit) == (1.0, "119.300")
    lit.run(150)
    assert outputs(lit) == (0.0, "------")
    lit.host = host
    lit.run(30)
    assert outputs(lit) == (1.0, "119.300") and not lit.events(Lost)


def test_a_goodbye_means_dashes_at_once(lit):
    host, lit.host = lit.host, None
    lit.board.write(host.close())
    lit.run(20)
    assert outputs(lit) == (0.0, "------")


def test_after_a_gap_positions_are_sent_and_presses_are_not(lit):
    lit.to_board = lit.to_host = lambda _: b""
    lit.board.press("red")
    lit.board.turn("course", 4)
    lit.board.set("gear", True)
    lit.wait(Lost)
    lit.to_board = lit.to_host = bytes
    assert lit.wait(Snapshot, seconds=1).values[14] == 1
    lit.run(50)
    assert lit.values("red") == lit.detents("course") == []
    assert outputs(lit) == (1.0, "119.300")


def test_a_power_cycle_is_noticed_and_mended(lit):
    lit.log.clear()
    lit.board.power_cycle()
    lit.wait(Snapshot, seconds=2)
    lit.run(30)
    assert (
        lit.events(ConsoleLine) and len(lit.events(Lost)) == 1 and outputs(lit) == (1.0, "119.300")
    )


def test_ctrl_c_turns_outputs_off_and_the_repl_is_not_provoked(lit):
    lit.board.write(b"\r\3")
    lit.run(3000)
    assert lit.board.read("lamp") == 0.0 and lit.board.read("readout").strip() == ""
    texts = lit.events(ConsoleLine)
    assert any(text.is_repl for text in texts) and not any("Error" in text.text for text in texts)


def test_an_exception_is_reported_outputs_go_off_and_it_recovers(lit):
    lever = lit.board.modules["pitboard.drivers.lever"].Device
    scan, lever.scan = lever.scan, lambda self, now: 1 // 0
    assert "ZeroDivisionError" in lit.wait(FirmwareError).text
    assert lit.board.read("lamp") == 0.0 and lit.board.read("readout").strip() == ""
    lever.scan = scan
    lit.wait(Snapshot, seconds=2)
    lit.run(30)
    assert outputs(lit) == (1.0, "119.300")


def test_an_unknown_driver_is_named(trainer):
    trainer.host.configure([Device("teleporter", (), 0, "x")], b"")
    assert "teleporter" in trainer.wait(FirmwareError).text


def test_an_empty_configuration_lets_go_of_every_pin(lit):
    lit.host.configure((), b"")
    assert lit.wait(Snapshot).values == {}
    assert lit.board.level(27) is None and lit.board.level(13) is None


def test_another_protocol_is_answered_and_not_obeyed(build):
    rig = build(connect=False)
    rig.run(1500)
    rig.board.take()
    rig.board.write(reference.to_board(b"P\1\0\7"))
    rig.run(500)
    assert reference.from_board(rig.board.take()) == [b"P\2\0\0"]


def test_the_lease_runs_out_250_ms_after_the_last_renewal(build):
    driver = """
from pitboard.drivers import led
class Device(led.Device):
    scans = True
    def scan(self, now): self._drive(self.memory[0] > 0 and self.board.leased)
    def write(self, offset): return 1
"""
    rig = build("led.shaker.pin = 13", files={"/lib/pitboard/drivers/leased.py": driver})
    rig.host.configure([Device("leased", (13, 0), 1, "shaker", leased=True)], b"\0")
    rig.wait(Snapshot)
    rig.show(shaker=1)
    for _ in range(30):
        rig.host.renew_lease()
        renewed = rig.board.now
        rig.run(20)
    rig.run(600)
    (_, dark), (_, on), (stopped, off) = rig.board.history("shaker")
    assert (dark, on, off) == (0, 1, 0) and 150_000 < stopped - renewed < 255_000


def test_stats(trainer):
    trainer.host.request_stats()
    stats = trainer.wait(Stats)
    assert 100 <= stats.mean_pass_us <= stats.longest_pass_us and stats.free_heap > 0
    assert 0.001 < trainer.host.counters.round_trip < 0.005


@pytest.mark.parametrize("one_in", [1000, 50, 20])
def test_over_a_damaging_line_inputs_arrive_once_and_outputs_end_right(lit, one_in):
    lit.to_board, lit.to_host = Damage(one_in, seed=1), Damage(one_in, seed=2)
    for turn in range(100):
        lit.board.set("battery", turn % 2 == 0, wait=False)
        lit.board.turn("course", -7 if turn % 3 else 7, rate=400, wait=False)
        lit.show(readout=str(turn * 7919), lamp=turn % 2)
        # The worst line carries under 200 events a second. Past that the board's queue fills,
        # and a contact then reports only where it ends up.
        lit.run(40 if one_in > 20 else 120)
    lit.run(1500 if one_in > 20 else 8000)
    assert lit.values("battery") == [1, 0] * 50
    assert lit.detents("course") == [-1 if turn % 3 else 1 for turn in range(100) for _ in range(7)]
    assert outputs(lit) == (1.0, str(99 * 7919))
    assert lit.host.counters.bad_frames and not lit.events(Lost) and lit.board.dropped == 0
