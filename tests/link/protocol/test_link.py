"""Two ends of the state machine, over a line with delay and damage, across the clock's wrap."""

from collections import deque

import pytest

from pitwire import TICKS, frames
from pitwire.link import DAMAGED, WINDOW, Link
from tests.support.damage import Damage

START = TICKS - 500


class End:
    def __init__(self, direction, count):
        self.link = Link(direction, 50, 100)
        self.link.open(7, START)
        self.to_send = deque(number.to_bytes(2) for number in range(count))
        self.got = []

    def frames(self, now):
        if self.to_send and (slot := self.link.slot()):
            slot[1:3] = self.to_send.popleft()
            self.link.queue(2)
        while length := self.link.emit(now):
            yield self.link.frame[:length]

    def take(self, frame, now):
        length = self.link.accept(frame, len(frame), now)
        if length == DAMAGED:
            self.link.note_damage()
        elif length:
            self.got.append(int.from_bytes(frame[1 : 1 + length]))


def exchange(count, damage, delay_ms):
    ends = End(frames.TO_BOARD, count), End(frames.TO_HOST, count)
    lines = [deque([] for _ in range(delay_ms)) for _ in ends]
    for elapsed in range(count * 100):
        now = START + elapsed & TICKS
        for sender, receiver, line in zip(ends, ends[::-1], lines, strict=True):
            line.append([bytearray(damage(frame)) for frame in sender.frames(now)])
            for frame in line.popleft():
                receiver.take(frame, now)
        if not any(end.to_send or end.link.in_flight() for end in ends):
            break
    return ends


@pytest.mark.parametrize("one_in", [1000, 100, 20])
@pytest.mark.parametrize("delay_ms", [1, 16])
def test_payloads_arrive_once_and_in_order(one_in, delay_ms):
    damage = Damage(one_in, seed=delay_ms)
    for end in exchange(2000, damage, delay_ms):
        assert end.got == list(range(2000))
    assert damage.count > 10


def test_nothing_is_repeated_on_a_clean_line():
    assert [end.link.resends for end in exchange(500, bytes, 16)] == [0, 0]


def test_a_silent_peer_is_sent_one_window_and_then_only_empty_frames():
    end = End(frames.TO_BOARD, 100)
    sent = [frame for ms in range(2000) for frame in end.frames(START + ms & TICKS)]
    assert [len(frame) for frame in sent] == [5] * WINDOW + [3] * 19


def test_a_lost_last_frame_is_found_by_the_probe():
    sender, receiver = End(frames.TO_HOST, 1), End(frames.TO_BOARD, 0)
    assert len(list(sender.frames(START))) == 1
    for now in (START + 100, START + 101):
        for frame in sender.frames(now):
            receiver.take(frame, now)
        for frame in receiver.frames(now):
            sender.take(frame, now)
    assert receiver.got == [0]


def test_a_board_whose_acknowledgements_were_lost_need_not_wait_for_a_heartbeat():
    host, board = End(frames.TO_BOARD, 0), End(frames.TO_HOST, WINDOW)
    for _ in range(WINDOW):
        for frame in board.frames(START):
            host.take(frame, START)
    assert list(host.frames(START))
    for sender, receiver in [(board, host), (host, board)]:
        for frame in sender.frames(START + 30):
            receiver.take(frame, START + 30)
    assert (board.link.in_flight(), host.got) == (0, list(range(WINDOW)))
