"""Noise and timing of a joystick's inputs, on a clock of the test's own."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from pitlink.link.joysticks.inputs import Inputs
from pitlink.link.protocol.events import Detents
from pitlink.parts.layout import Device
from pitlink.parts.pins import AXES, BUTTONS

AXIS, (KEY, OTHER_KEY, CLOCKWISE, BACK) = AXES[0], BUTTONS[:4]


def wired(axis_at=1000):
    sent = []
    devices = {"lever": (AXIS, 0), "contacts": (KEY, OTHER_KEY), "knob": (CLOCKWISE, BACK, 4, 0)}
    inputs = Inputs([Device(it, params, 0, it) for it, params in devices.items()], sent.append)
    inputs.place({AXIS: axis_at, KEY: 0, OTHER_KEY: 0, CLOCKWISE: 0, BACK: 0})
    return inputs, sent


def play(inputs, readings, start=0.0, period=0.001):
    for count, raw in enumerate(readings):
        now = start + count * period
        inputs.change([(AXIS, raw)], now - 0.001, now)
        inputs.flush(now)
    inputs.flush(now + 0.01)


@given(st.lists(st.sampled_from([-16, 0, 16]), min_size=2, max_size=200))
def test_the_flicker_of_an_eight_bit_axis_is_no_move(noise):
    inputs, sent = wired(1000 + noise[0])
    play(inputs, [1000 + it for it in noise], period=0.01)
    assert sent == []


def test_a_moved_axis_falls_silent_again_though_it_flickers():
    inputs, sent = wired()
    play(inputs, [*range(1000, 2000, 16), *[1984, 2000, 2016] * 1000])
    assert sent[-1].at < 1
    assert abs(sent[-1].value - 2000) <= 16


def test_a_fast_axis_is_thinned_out_and_still_ends_where_it_stopped():
    inputs, sent = wired()
    play(inputs, range(1050, 4000, 7))
    assert sent[0].at == 0
    assert min(after.at - it.at for it, after in pairwise(sent)) > 0.0079
    assert sent[-1].value == max(range(1050, 4000, 7))


def test_a_hiccup_makes_no_tap_long():
    inputs, sent = wired()
    inputs.change([(KEY, 1)], 0.999, 1.0)
    inputs.change([(OTHER_KEY, 1), (OTHER_KEY, 0), (KEY, 0), (OTHER_KEY, 1)], 1.02, 2.5)
    inputs.change([(OTHER_KEY, 0)], 2.52, 2.53)
    assert [(it.pin, it.value, it.at) for it in sent] == [
        *[(KEY, 1, 1.0), (KEY, 0, 1.02)],
        *[(OTHER_KEY, 1, 2.5), (OTHER_KEY, 0, 2.5), (OTHER_KEY, 1, 2.5), (OTHER_KEY, 0, 2.53)],
    ]


def test_a_hiccup_makes_no_slow_turn_fast():
    inputs, sent = wired()
    inputs.change([(BACK, 1), (BACK, 0)] * 4, 1.0, 2.0)
    assert sent == [Detents(CLOCKWISE, -1)] * 4
    assert [after.at - it.at for it, after in pairwise(sent)] == [0.25] * 3
