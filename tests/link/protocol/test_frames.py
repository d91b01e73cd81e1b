import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitlink.link.protocol.outputs import escape
from pitlink.parts.layout import Layout, encode_config
from pitlink.parts.led import Led
from pitlink.parts.switch import Switch
from pitwire import frames, records
from tests.support import ROOT, reference

DOC = (ROOT / "docs/dev/protocol.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^\| (host|board) \| (\w+) \| `(.+?)` \| `(.+?)` \|", DOC, re.M)
BODIES = st.binary(min_size=1, max_size=1 + frames.MAX_PAYLOAD)
SESSIONS = st.integers(0, 0xFFFF)


def wire(sender, body, session):
    frame = bytearray(body) + bytes(2)
    if sender == "host":
        return escape(frame, frames.seal(frame, len(body), frames.TO_BOARD ^ session))
    out = bytearray(len(frame) + 2)
    frames.cobs_encode(frame, frames.seal(frame, len(body), frames.TO_HOST ^ session), out)
    return out


def unescape(data):
    lines = map(bytearray, data.split(b"~")[:-1])
    return [line[: frames.unescape(line, len(line))] for line in lines]


def test_the_doc_has_examples_from_both_ends():
    assert {sender for sender, *_ in EXAMPLES} == {"host", "board"}


@pytest.mark.parametrize(("sender", "session", "body", "expected"), EXAMPLES)
def test_the_docs_frames(sender, session, body, expected):
    assert wire(sender, bytes.fromhex(body), int(session, 16)) == bytes.fromhex(expected)


def test_the_docs_configuration():
    layout = Layout("esp32", {}, [Led(name="lamp", pin=27), Switch(name="battery", pin=13)])
    written = DOC.partition("have this configuration:")[2]
    assert encode_config(layout.devices, layout.idle_memory()) == bytes.fromhex(written)


def test_the_docs_record_codes():
    rows = re.findall(r"^\| ([0-9A-F]{2,4}) \| ([A-Z_]+) \|", DOC, re.M)
    assert len(rows) == 29
    assert [int(code, 16) for code, _ in rows] == [getattr(records, name) for _, name in rows]


@given(BODIES, SESSIONS)
def test_frames_to_the_board_round_trip_without_control_characters(body, session):
    data = wire("host", body, session)
    assert data == reference.to_board(body, session)
    assert min(data) >= 0x20 and 0x7F not in data
    (frame,) = unescape(data)
    assert frame[:-2] == body and frames.is_sealed(frame, len(frame), frames.TO_BOARD ^ session)


@given(BODIES, SESSIONS)
def test_frames_to_the_host_round_trip_with_fixed_overhead(body, session):
    data = wire("board", body, session)
    assert data == reference.to_host(body, session)
    assert len(data) == len(body) + 4
    frame = frames.cobs_decode(data[:-1])
    assert frame[:-2] == body and frames.is_sealed(frame, len(frame), frames.TO_HOST ^ session)


@given(st.binary(max_size=300), BODIES)
def test_both_decoders_find_their_feet_after_noise(noise, body):
    assert len(frames.cobs_decode(noise)) <= len(noise)
    assert unescape(noise + b"~" + wire("host", body, 1))[-1][:-2] == body


@given(BODIES, SESSIONS, st.integers(1, 0xFFFF))
def test_a_frame_passes_only_with_its_own_session_and_direction(body, session, other):
    (frame,) = unescape(wire("host", body, session))
    assert not frames.is_sealed(frame, len(frame), frames.TO_BOARD ^ session ^ other)
    assert not frames.is_sealed(frame, len(frame), frames.TO_HOST ^ session)
