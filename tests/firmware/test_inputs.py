import random
from itertools import pairwise

import pytest

from pitlink.link.protocol.events import Detents, PinValue, RawValue

BYTE_US = 87
KNOB = "knob.k = {{ pins = [4, 5], edges = {} }}"


def test_the_snapshot_has_every_input_as_it_stands(build):
    rig = build(connect=False)
    rig.board.set("gear", True)
    rig.board.set("magnetos", 2)
    rig.board.set("throttle", 0.5)
    values = dict(rig.connect().values)
    assert values.pop(34) == pytest.approx(2048, abs=40)
    assert values == {13: 0, 14: 1, 4: 0, 16: 0, 17: 0, 21: 1, 22: 0}


@pytest.mark.parametrize("pass_us", [200, 700])
def test_a_clean_edge_is_written_within_two_and_a_half_ms(build, pass_us):
    trainer = build(pass_us=pass_us)
    for turn in range(40):
        trainer.run(20 + turn * 0.13)
        edge = trainer.board.now
        trainer.board.waveform(13, [(turn % 2 == 0, 1000)], wait=False)
        trainer.run(6)
        arrived, event = trainer.log[-1]
        assert event == PinValue(13, int(turn % 2 == 0))
        assert arrived - 9 * BYTE_US - edge <= 2500


def test_ten_ms_of_bounce_is_one_event(trainer):
    chance = random.Random(1)
    for turn in range(40):
        cuts = [0, *sorted(chance.sample(range(1, 10_000), 2 * chance.randint(1, 12) - 1)), 10_000]
        holds = [end - start for start, end in pairwise(cuts)] + [30_000]
        trainer.board.waveform(13, [((turn + i) % 2 == 0, hold) for i, hold in enumerate(holds)])
    assert trainer.values("battery") == [1, 0] * 20


@pytest.mark.parametrize("pass_us", [20, 200])
def test_a_spike_under_half_a_ms_is_no_event(build, pass_us):
    rig = build(pass_us=pass_us)
    for turn in range(60):
        rig.board.waveform(13, [(True, 499), (False, 3000 + 37 * turn)])
    assert rig.values("battery") == []


def test_a_lone_switch_or_detent_costs_nine_bytes(trainer):
    for move in (lambda: trainer.board.set("gear", True), lambda: trainer.board.turn("course", 1)):
        trainer.run(300)
        trainer.board.take()
        move()
        trainer.run(10)
        frames = trainer.board.take().split(b"\0")[:-1]
        heartbeat = 5
        assert [len(frame) + 1 for frame in frames if len(frame) + 1 != heartbeat] == [9]


@pytest.mark.parametrize("edges", [1, 2, 4])
@pytest.mark.parametrize("chip", ["esp32s3", "esp32c3"], ids=["counted", "polled"])
def test_bounce_and_reversals_lose_and_invent_no_detent(build, chip, edges):
    rig = build(KNOB.format(edges), chip)
    turns = [1, -1, 1, 5, -1, -7, 2]
    for detents in turns:
        rig.board.turn("k", detents, rate=30, bounce_ms=2)
        rig.run(15)
    assert rig.detents("k") == [turn // abs(turn) for turn in turns for _ in range(abs(turn))]


@pytest.mark.parametrize("chip", ["esp32s3", "esp32c3"], ids=["counted", "polled"])
def test_half_a_detent_and_back_is_nothing(build, chip):
    rig = build(KNOB.format(4), chip)
    rig.board.waveform(4, [(True, 600_000), (False, 1000)], wait=False)
    rig.board.waveform(5, [(False, 50_000), (True, 500_000), (False, 1000)], wait=False)
    rig.run(900)
    assert rig.events(Detents) == []


@pytest.mark.parametrize(("chip", "rate"), [("esp32s3", 1000), ("esp32c3", 100)])
def test_fast_turns_land_exactly_while_a_display_is_busy(build, chip, rate):
    pins = "pins = { din = 6, clk = 7, cs = 10 }"
    display = f'digits.d = {{ chip = "max7219", {pins}, chain = 8, width = 64 }}'
    rig = build(f"{KNOB.format(4)}\n{display}", chip)
    for detents in (rate // 2, -rate // 4):
        rig.board.turn("k", detents, rate, wait=False)
        for frame in range(60):
            rig.show(d=str(frame % 10) * 64)
            rig.run(10)
    assert rig.detents("k") == [1] * (rate // 2) + [-1] * (rate // 4)
    assert rig.board.dropped == 0


def test_knobs_past_the_chips_counters_are_polled(build):
    pins = [(1, 2), (4, 5), (6, 7), (8, 9), (10, 11)]
    rig = build("\n".join(f"knob.k{a}.pins = [{a}, {b}]" for a, b in pins), "esp32s3")
    for a, _ in pins:
        rig.board.turn(f"k{a}", 3, wait=False)
    rig.run(150)
    assert [rig.detents(f"k{a}") for a, _ in pins] == [[1, 1, 1]] * 5


@pytest.mark.parametrize(("chip", "pin"), [("esp32", 34), ("esp32s3", 1)])
def test_a_lever_reaches_both_ends(build, chip, pin):
    rig = build(f"lever.l.pin = {pin}", chip)
    for travel in (1.0, 0.97, 1.0, 0.0, 0.03, 0.0):
        rig.board.set("l", travel)
        rig.run(250)
        position = rig.layout.readers["l"].position(rig.values("l")[-1:])
        assert position == pytest.approx(travel, abs=0.02 if 0 < travel < 1 else 0)


def test_a_noisy_lever_at_rest_is_silent_until_raw_values_are_asked_for(trainer):
    trainer.board.set("throttle", 0.4)
    trainer.run(400)
    trainer.log.clear()
    trainer.run(5000)
    assert trainer.log == []
    trainer.host.watch_raw(True)
    trainer.run(500)
    raw = [event.value for event in trainer.events(RawValue)]
    assert 8 <= len(raw) <= 11 and len(set(raw)) > 1


def test_injected_values_act_as_pins_do_and_end_with_the_connection(trainer):
    trainer.host.inject(13, 1)
    trainer.host.inject(34, 3000)
    for pin, closed in [(32, 1), (33, 1), (32, 0), (33, 0)] * 3:
        trainer.host.inject(pin, closed)
    trainer.run(300)
    assert trainer.values("battery") == [1] and trainer.values("throttle")[-1] == 3000
    assert trainer.detents("course") == [1, 1, 1]
    trainer.host.inject(13, None)
    trainer.run(50)
    assert trainer.values("battery") == [1, 0]
    trainer.connect()
    trainer.board.turn("course", -1)
    trainer.board.set("throttle", 0.1)
    trainer.run(300)
    assert 380 < trainer.values("throttle")[-1] < 440 and trainer.detents("course")[3:] == [-1]
