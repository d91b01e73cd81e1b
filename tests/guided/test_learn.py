import re
import tomllib
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitlink.guided.learning import learn_controls
from pitlink.guided.moves import Change, Move
from pitlink.guided.recognise import UnclearError, recognise
from pitlink.parts.pins import PinRef
from pitlink.testing import VirtualBoard
from tests.guided.builder import ENTER, HEAD, board_file, converse, work
from tools.waiting import until

REALLY = """
[led.lamp]
pin = 27
[switch.gear]
pin = 13
invert = true
[button.red]
pin = 16
[selector.trim]
pins = [22, 21]
centre_off = true
[knob.course]
pins = [33, 32]
edges = 2
[lever.throttle]
pin = 35
invert = true
[lever.mixture]
pin = 25
"""


def test_each_kind_is_learned_and_no_pin_is_driven(tmp_path):
    known = '[led.lamp]\npin = 27\n[switch.gear]\npin = 4  # moved\nflightgear = "/gear"\n'
    path = board_file(tmp_path, known)
    names = ["gear", "red", "trim", "course", "throttle", "mixture", ""]
    with VirtualBoard(board_file(tmp_path, REALLY, "really.toml")) as panel:

        def respond(text):
            if text.startswith("Name "):
                return names.pop(0)
            if text.startswith("If `mixture`"):
                panel.set("mixture", 0)
            elif asked := re.match(r"Move `(\w+)`", text):
                work(panel, asked[1])
            elif not text.startswith("Save it?"):
                return None
            return ENTER

        panel.trace(27)
        assert converse(path, panel, learn_controls, respond)[0]
        assert [level for _, level in panel.edges(27)] == [None]
    wanted = tomllib.loads(HEAD + REALLY)
    wanted["switch"]["gear"]["flightgear"] = "/gear"
    assert tomllib.loads(path.read_text()) == wanted
    assert "pin = 13  # moved\n" in path.read_text()


def count_long_levels(edges):
    return sum(after - at > 20_000 for (at, _), (after, _) in pairwise(edges))


@pytest.mark.parametrize(
    "keys", ["edges = 4", "edges = 2", "edges = 2\ninvert = true"], ids=["4", "2", "2 inverted"]
)
def test_a_knob_that_rests_on_an_edge_is_learned(tmp_path, keys):
    path, names = board_file(tmp_path), ["course", ""]
    really = board_file(tmp_path, f"[knob.course]\npins = [32, 33]\n{keys}\n", "really.toml")
    with VirtualBoard(really) as panel:

        def respond(text):
            if text.startswith("Name "):
                return names.pop(0)
            if text.startswith("Move "):
                panel.turn("course", 4, rate=6)
                # It may stand still for a while, and only its chatter shows which contact it is on.
                since = len(panel.edges(33))
                until(lambda: count_long_levels(panel.edges(33)[since:]) > 2, 60)
            return ENTER if text.startswith(("Move ", "Save it?")) else None

        panel.rest_on_edge("course")
        is_learned, said = converse(path, panel, learn_controls, respond)
    assert is_learned and "Left out" not in said
    assert tomllib.loads(path.read_text()) == tomllib.loads(really.read_text())


def move(closed, steps):
    """Each step flips a pin, a tenth of a second after the last."""
    state = {PinRef(pin): int(pin in closed) for pin in range(1, 5)}
    made = Move(dict(state), set())
    for index, pin in enumerate(map(PinRef, steps)):
        state[pin] ^= 1
        made.changes.append(Change(index / 10, pin, state[pin]))
    return made


@pytest.mark.parametrize(
    ("closed", "steps", "kind", "keys"),
    [
        ([], [1], "switch", {"pin": 1}),
        ([1], [1, 1], "button", {"pin": 1, "invert": True}),
        ([], [1, 2] * 8, "knob", {"pins": [1, 2], "edges": 4}),
        ([1], [1, 2] * 2, "knob", {"pins": [2, 1], "edges": 1}),
        ([1, 2], [2, 1] * 4, "knob", {"pins": [2, 1], "edges": 2}),
        ([], [1, 1, 1, 2, 1, 2, 1, 2, 1, 2], "knob", {"pins": [2, 1], "edges": 2, "invert": True}),
        ([], [2, 2, 2, 2, 1, 2], "switch", {"pin": 1}),
        ([2], [2, 1], "selector", {"pins": [2, 1]}),
        ([3], [1, 3, 2, 1], "selector", {"pins": [3, 1, 2]}),
        ([1], [1, 2, 2, 3, 3, 2], "selector", {"pins": [1, 2, 3], "spring": [2]}),
        ([], [2, 2, 1, 1], "selector", {"pins": [2, 1], "centre_off": True, "spring": [0, 2]}),
    ],
)
def test_a_move_tells_its_kind(closed, steps, kind, keys):
    found = recognise(move(closed, steps))
    assert (found.kind, {key: it for key, it in found.keys.items() if it}) == (kind, keys)


@pytest.mark.parametrize(("steps", "text"), [([1, 2], "together"), ([1, 2] * 20, "not 4 clicks")])
def test_an_unclear_move_is_not_guessed_at(steps, text):
    with pytest.raises(UnclearError, match=text):
        recognise(move([], steps))


@given(st.sets(st.integers(1, 4)), st.lists(st.integers(1, 4), max_size=20))
def test_any_move_gives_only_pins_that_moved(closed, steps):
    try:
        found = recognise(move(closed, steps))
    except UnclearError:
        assert len(set(steps)) > 1
    else:
        assert set(found.keys.get("pins") or [found.keys["pin"]] if found else ()) == set(steps)


@pytest.mark.parametrize(
    ("closed_in_turn", "keys"),
    [
        ([None, 4, 5, 13], {"open_position": 0}),
        ([4, 5, None, 13], {"open_position": 2}),
        ([4, 5, 13, None], {"open_position": 3}),
        ([None, 4, 5, 13, 5], {"open_position": 0, "spring": [3]}),
        ([4, 5, 13], {}),
    ],
)
def test_a_selector_s_position_without_a_contact_is_found(closed_in_turn, keys):
    pins = [PinRef(number) for number in (4, 5, 13)]
    move = Move({pin: int(pin.number == closed_in_turn[0]) for pin in pins}, set())
    for second, (old, new) in enumerate(pairwise(closed_in_turn)):
        move.changes += [Change(second, PinRef(old), 0)] if old else []
        move.changes += [Change(second + 0.1, PinRef(new), 1)] if new else []
    found = recognise(move)
    assert {key: it for key, it in found.keys.items() if it is not None} == {
        "pins": [4, 5, 13],
        **keys,
    }
