"""Fuzzing of the parsers that their own tests leave out. docs/dev/reliability.md lists them all."""

import json
import math
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pitlink.config.faults import ConfigError
from pitlink.config.load import load_board
from pitlink.link.protocol.events import FirmwareError, Snapshot
from pitlink.parts.layout import Device
from pitlink.sims import dialects
from pitlink.sims.flightgear.replies import leaves, parse_node
from pitlink.sims.xplane.search import _matches
from pitlink.sims.xplane.web_api import Message, decode_text
from tests.support import BOARDS
from tests.support.length import amount

SHIPPED = sorted(BOARDS.glob("*.toml"))
fuzzed = settings(max_examples=amount(100, 5000))


def json_with(*keys):
    plain = st.none() | st.booleans() | st.floats() | st.text("/a1=", max_size=4)
    return st.recursive(
        plain | st.integers() | st.just(10**400),
        lambda it: st.lists(it, max_size=2) | st.dictionaries(st.sampled_from(keys), it),
        max_leaves=6,
    )


@fuzzed
@given(*[json_with("path", "value", "children", "type")] * 2)
def test_any_tree_from_flightgear_is_refused_or_has_usable_leaves(value, children):
    try:
        tree = parse_node(json.dumps({"path": "/", "value": value, "children": children}).encode())
    except ValueError:
        return
    for path, leaf in leaves(tree):
        assert isinstance(path, str) and (isinstance(leaf, str) or math.isfinite(leaf))


@fuzzed
@given(json_with("name", "value_type", "description", "1"))
def test_any_reply_from_x_planes_web_api_is_refused_or_read(data):
    reply = json.dumps({"type": "result", "data": data}).encode()
    with suppress(ValueError):
        for value in Message.model_validate_json(reply).data.values():
            assert decode_text(value).isprintable()
    with suppress(ValueError):
        assert all(match.toml for match in _matches(reply, commands=True))


def test_any_damage_to_a_board_file_is_refused_or_loads(tmp_path):
    chance, path = random.Random(1), tmp_path / "board.toml"
    for _ in range(amount(30, 3000)):
        text = bytearray(chance.choice(SHIPPED).read_bytes())
        for _ in range(chance.randint(1, 3)):
            at, other = chance.randrange(len(text)), chance.randrange(len(text))
            pieces = [b"", chance.randbytes(1), text[other : other + chance.randrange(12)]]
            text[at : at + chance.randrange(6)] = chance.choice(pieces)
        path.write_bytes(text)
        try:
            load_board(path, dialects())
        except ConfigError as error:
            assert error.faults


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_any_value_at_any_pin_is_a_position_or_none(path):
    board, chance = load_board(path, dialects()), random.Random(1)
    for name, reader in board.layout.readers.items():
        for _ in range(amount(20, 1000)):
            values = [chance.choice([0, 0, 1, chance.randrange(4096)]) for _ in reader.pins]
            position = reader.position(values)
            assert (
                position is None or 0 <= position <= (board.controls[name].position_count or 2) - 1
            )


def test_any_configuration_runs_or_is_reported_and_the_board_recovers(build):
    rig, chance = build(strict=False, pass_us=1000), random.Random(1)
    devices = [it for path in SHIPPED for it in load_board(path, dialects()).layout.devices]
    for _ in range(amount(6, 300)):
        device = chance.choice(devices)
        params = [chance.choice([it] * 4 + [0, 1, chance.randrange(300)]) for it in device.params]
        size = chance.choice([device.size, device.size, 0, 3])
        params = params[: chance.choice([None, None, None, -1])]
        rig.host.configure([Device(device.driver, tuple(params), size, "any")], bytes(size))
        seen = len(rig.log)
        rig.wait((Snapshot, FirmwareError))
        if not any(isinstance(event, FirmwareError) for _, event in rig.log[seen:]):
            rig.host.show(chance.randbytes(size))
            rig.run(50)
        rig.connect()
        rig.show(readout="123")
        rig.run(50)
        assert rig.board.read("readout") == "123", (device.driver, params, size)


def test_a_pin_that_the_board_refuses_does_not_spoil_the_next_configuration(build):
    rig = build(strict=False)
    rig.host.configure([Device("contacts", (24,), 0, "any")], b"")
    rig.wait(FirmwareError)
    rig.connect()
    rig.show(readout="123")
    rig.run(50)
    assert rig.board.read("readout") == "123"
