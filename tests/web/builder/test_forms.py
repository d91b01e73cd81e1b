"""Each kind of part has a form that asks for all that its table needs."""

from pathlib import Path

import pytest

from pitlink.config.modules.definition import library_names
from pitlink.web.builder.forms import CHIPS, CONTROLS, forms

FORMS = {
    it["type"] or it["kind"]: it
    for is_joystick in (True, False)
    for it in forms(Path("no such folder"), set(), is_joystick)
}


def field(kind, *path):
    found = FORMS[kind]
    for key in path:
        found = next(it for it in found["fields"] if it["key"] == key)
    return found


def test_every_key_of_every_part_has_a_field_and_every_module_a_form():
    for kind, model in (CHIPS | CONTROLS).items():
        assert {it["key"] for it in FORMS[kind]["fields"]} == model.model_fields.keys() - {"name"}
        assert FORMS[kind]["summary"]
    assert set(library_names()) < FORMS.keys()


@pytest.mark.parametrize(
    ("path", "pins"),
    [
        (("4067", "pins", "select"), 4),
        (("4051", "pins", "select"), 3),
        (("stepper", "pins"), 4),
        (("selector", "pins"), 2),
        (("gear-lever", "three_way", "pins"), 3),
        (("matrix", "pins", "rows"), 1),
    ],
)
def test_a_list_of_pins_starts_with_as_many_as_the_part_needs(path, pins):
    assert field(*path)["start"] == pins


def test_a_dial_asks_first_for_its_words():
    assert [field("dial", it)["main"] for it in ("title", "unit", "labels")] == [True, True, False]


def test_a_display_is_offered_only_the_chips_that_can_drive_it():
    assert set(field("digits", "chip")["kinds"]) >= {"max7219", "tm1637", "tm1638", "ht16k33"}
    assert "mcp23017" not in field("digits", "chip")["kinds"]
    for kind in ("dial", "attitude", "grid"):
        assert field(kind, "chip")["kinds"][0] == "gc9a01" and field(kind, "chip")["main"]
    assert "hd44780" in field("text", "chip")["kinds"]
    assert "max7219" not in field("text", "chip")["kinds"]


def test_a_modules_force_is_there_until_it_is_unticked():
    assert field("force-feedback", "pusher")["built_in"]
