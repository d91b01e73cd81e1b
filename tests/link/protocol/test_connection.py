"""The host's end, against a board that is scripted from the protocol's page."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitlink.link.protocol import events
from pitlink.link.protocol.connection import Connection
from pitlink.link.protocol.outputs import MemoryWriter, wire_cost
from pitlink.parts.layout import Device
from tests.support import reference

IDENTITY = b"left\nTiny with ESP32-S3-FH4R2\na1b2\n0.1.0\n1.26.0\n"


def text_record(code, text):
    return (code | len(text)).to_bytes(2) + text + bytes(len(text) % 2)


class Script:
    def __init__(self):
        self.now = 100.0
        self.clock_rate = 1.0
        random.seed(1)  # The session is random, and under a few a dropped frame looks like text.
        self.host = Connection(self.now)
        self.sent = self.taken = 0
        (greeting,) = reference.from_host(self.host.outgoing(self.now))
        self.session = int.from_bytes(greeting[2:])
        assert self.host.receive(reference.to_host(greeting), self.now) == []

    def time(self):
        """A TIME record."""
        return (0x4000 | int(self.now * self.clock_rate * 1e6) >> 10 & 0x3FFF).to_bytes(2)

    def say(self, payload):
        found = []
        for start in range(0, max(1, len(payload)), 48):
            body = bytes([self.sent % 16 << 4 | self.taken % 16]) + payload[start : start + 48]
            self.sent += len(body) > 1
            found += self.host.receive(reference.to_host(body, self.session), self.now)
        return found

    def hear(self, after=0.0):
        """The host's payloads. An ask for the time is answered, and left out."""
        self.now += after
        payloads = []
        while new := [f[1:] for f in reference.from_host(self.host.outgoing(self.now)) if f[1:]]:
            self.taken += len(new)
            self.say(b"")
            for payload in new:
                if payload[0] == 0x09:
                    self.say(self.time() + bytes([0x3C, payload[1]]))
                    payload = payload[2:]
                payloads += [payload] if payload else []
        return payloads


def live(size=4, leased=False):
    script = Script()
    script.say(text_record(0x2000, IDENTITY))
    script.host.configure([Device("x", (), size, "left", leased=leased)], bytes(size))
    script.hear()
    assert script.say(bytes.fromhex("1801 040D 0822 0123 8420 1C00")) == [
        events.Snapshot({13: 1, 34: 0x123})
    ]
    return script


def test_hello():
    assert Script().say(text_record(0x2000, IDENTITY)) == [
        events.Hello("left", "esp32s3", "a1b2", "0.1.0", "1.26.0")
    ]


def test_the_round_trip_is_that_of_the_latest_ask_for_the_time():
    script = live()
    for delay in 0.15, 0.005:
        for _ in range(4):
            script.now += 0.99
            script.say(b"")
        script.now += 0.05
        (ask,) = [it for it in reference.from_host(script.host.outgoing(script.now)) if it[1:]]
        script.taken += 1
        script.now += delay
        script.say(script.time() + bytes([0x3C, ask[2]]))
        assert script.host.counters.round_trip == pytest.approx(delay)


def test_each_record_is_an_event_and_repeats_are_not():
    words = "040D 000D FC20 BC20 0C22 0007 1000 1000 1400 2800 0190 0BB8 0001 0000"
    assert live().say(bytes.fromhex(words)) == [
        events.PinValue(13, 0),
        events.Detents(32, -1),
        events.Detents(32, 15),
        events.RawValue(34, 7),
        events.ChipMissing("left"),
        events.ChipBack("left"),
        events.Stats(400, 3000, 65536),
    ]


def test_inputs_of_an_earlier_configuration_are_not_taken_for_the_new_one():
    script = live()
    script.host.configure((), b"")
    assert script.say(bytes.fromhex("000D 8420 1C00 1802 0404 1C00")) == [events.Snapshot({4: 1})]


def test_presses_that_waited_out_a_stall_of_the_host_are_dropped():
    script = live()
    script.now += 2.5
    assert [type(event) for event in script.say(bytes.fromhex("000D"))] == [events.Lost]


@pytest.mark.parametrize("ppm", [-100, 100])
def test_a_drifting_clock_stays_true_through_hours_of_idleness(ppm):
    script = live()
    script.clock_rate += ppm / 1e6
    for _ in range(4000):
        script.hear(after=1.9)
        script.say(b"")
    pressed_at, changes = script.now, script.time() + bytes.fromhex("000D")
    script.now += 0.2
    changes += script.time() + bytes.fromhex("040D")
    script.now += 1.5
    first, second = script.say(changes)
    assert first.at == pytest.approx(pressed_at, abs=0.015)
    assert second.at - first.at == pytest.approx(0.2, abs=0.002)


def test_a_value_that_first_arrives_in_a_repair_was_not_seen_to_change():
    assert live().say(bytes.fromhex("340D 300D 0822 8200")) == [events.PinsRead({13: 0, 34: 0x200})]


def test_a_restart_is_seen_at_once_with_its_boot_text():
    script = live()
    boot = b"rst:0x1 (POWERON_RESET)\r\n\x1b[2J\xff\r\n\0" + reference.to_host(b"P\2\0\0")
    text, lost = script.host.receive(boot, script.now)
    assert text == events.ConsoleLine("rst:0x1 (POWERON_RESET)") and "restarted" in lost.reason
    (greeting,) = reference.from_host(script.host.outgoing(script.now))
    assert int.from_bytes(greeting[2:]) not in (0, script.session)


def test_a_prompt_is_told_once_the_line_is_quiet():
    host = Connection(0)
    host.outgoing(0)
    assert host.receive(b"\r\n>>> ", 0) == []
    (prompt,) = host.receive(b"", host.deadline())
    assert prompt.is_repl


def test_another_protocol_is_told_once():
    answer = reference.to_host(b"P\1\0\0")
    assert Connection(0).receive(answer * 3, 0) == [events.Incompatible(1)]


def test_an_exception_is_plain_text_and_is_followed_by_a_pause():
    script = live()
    error, lost = script.say(text_record(0x2400, b"Traceback:\n  \x1b[31mBad\n"))
    assert error == events.FirmwareError("Traceback:\n  [31mBad") and isinstance(lost, events.Lost)
    assert script.host.outgoing(script.now + 0.9) == b""
    assert script.host.outgoing(script.now + 1.1)


def test_only_changes_are_sent_and_the_newest_wins():
    script = live()
    for value in range(100):
        script.host.show(bytes([0, 0, value, 0]))
    assert script.hear() == [bytes([0x90, 99])]
    script.host.show(bytes([0, 0, 99, 0]))
    assert script.hear() == []


def test_a_board_that_stalls_is_never_sent_more_than_its_buffer():
    script = live(size=2000)
    script.host.show(b"\xa0" * 2000)  # every byte needs an escape
    stalled = b"".join(script.host.outgoing(script.now + ms / 1000) for ms in range(2000))
    assert 100 < len(stalled) < 259


def test_the_lease_is_sent_only_when_renewed_while_its_output_is_on():
    script = live(leased=True)
    script.host.renew_lease()
    assert script.hear() == []
    script.host.show(b"\1\0\0\0")
    assert script.hear(after=0.1) == [bytes([0x03, 150, 0x11])]
    assert script.hear(after=0.1) == []
    script.host.renew_lease()
    assert script.hear() == [bytes([0x03, 250])]


def test_damage_is_followed_by_a_repeat_of_all_state():
    script = live()
    script.host.receive(b"\5junk\0", script.now)
    script.host.outgoing(script.now)
    script.now += 1.5
    script.say(b"")
    assert script.hear(after=0.6) == [bytes.fromhex("08 07 83 00000000")]
    assert script.host.counters.bad_frames == 1


def test_a_memory_of_another_size_is_refused():
    with pytest.raises(ValueError, match="4 bytes"):
        live().host.show(bytes(5))


@pytest.mark.parametrize(("pin", "value"), [(1024, 1), (-1, None), (34, 4096)])
def test_an_injection_out_of_range_is_refused(pin, value):
    with pytest.raises(ValueError, match="out of range"):
        live().host.inject(pin, value)


@given(st.lists(st.binary(max_size=80), max_size=8), st.booleans())
def test_no_bytes_crash_it(pieces, in_frames):
    script = live()
    for piece in pieces:
        found = script.say(piece) if in_frames else script.host.receive(piece, script.now)
        assert all(isinstance(event, events.Event) for event in found)
        assert min(script.host.outgoing(script.now), default=0x20) >= 0x20


@given(st.lists(st.tuples(st.integers(0, 2999), st.binary(max_size=70)), max_size=8))
def test_differences_round_trip_and_never_tear_a_word(changes):
    wanted = bytearray(3070)
    for address, data in changes:
        wanted[address : address + len(data)] = data
    writer, memory = MemoryWriter(bytes(3070), bytes(wanted)), bytearray(3070)
    while writer.differs:
        payload = bytearray()
        writer.fill(payload, 60)
        assert 0 < len(payload) <= 48 and wire_cost(payload) <= 60
        reference.apply_writes(payload, memory)
        pairs = zip(memoryview(memory).cast("H"), memoryview(wanted).cast("H"), strict=True)
        assert all(word in (0, final) for word, final in pairs)
    assert memory == wanted


@given(st.lists(st.dictionaries(st.integers(0, 1199), st.integers(126, 129)), max_size=6))
def test_nudges_round_trip_and_a_repair_trusts_no_byte(rounds):
    wanted = bytearray([128] * 1200)
    writer, memory = MemoryWriter(bytes(wanted), bytes(wanted), nudges=True), bytearray(wanted)
    for number, changes in enumerate(rounds):
        for address, value in changes.items():
            wanted[address] = value
        writer.want(bytes(wanted))
        if number % 2:
            memory[:] = b"\x07" * 1200
            writer.doubt()
        while writer.differs:
            writer.fill(payload := bytearray(), 24)
            reference.apply_writes(payload, memory)
        assert memory == wanted


def test_a_step_of_one_costs_one_byte():
    held = bytes([5] * 30)
    wanted = held[:23] + bytes([6, 5, 4]) + held[26:]
    MemoryWriter(held, wanted, nudges=True).fill(payload := bytearray(), 60)
    assert payload == bytes([0x3F, 0x12])


def test_busy_low_addresses_do_not_starve_high_ones():
    writer, memory = MemoryWriter(bytes(200), bytes(200)), bytearray(200)
    for turn in range(1, 8):
        writer.wanted = bytes([turn]) * 200
        writer.fill(payload := bytearray(), 121)
        reference.apply_writes(payload, memory)
    assert all(memory)
