"""A binding's way into the editor's fields and back."""

import pytest

from pitlink.config.editing.channels import channels_of, share_of
from pitlink.config.editing.toml_values import fingerprint, inline_toml
from pitlink.config.load import load_board
from pitlink.config.source import Source
from pitlink.home import shipped_boards
from pitlink.parts.led import Led
from pitlink.parts.switch import Switch
from pitlink.sims import dialects
from pitlink.web.binding_fields import BindingForm


def switch_form():
    return BindingForm(Switch.model_construct(name="s"), dialects()["flightgear"], {})


def test_every_shipped_binding_comes_back_from_the_fields_unchanged():
    checked = 0
    for path in shipped_boards().glob("*.toml"):
        table = Source(path).table
        for name, control in load_board(path, dialects()).controls.items():
            for sim in table[control.kind][name].keys() & {"panel", *dialects()}:
                form = BindingForm(control, dialects().get(sim), {})
                whole = inline_toml(table[control.kind][name][sim])
                for toml in (share_of(control, it, whole) for it in channels_of(control)):
                    again = form.tables(form.toml(form.entries(toml), ""))
                    assert fingerprint(again) == fingerprint(form.tables(toml)), toml
                    assert {key for it in again for key in it} <= form.describe()["fields"].keys()
                    checked += 1
    assert checked > 100


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ({"values": "0, 0.5"}, "values = [0, 0.5]"),
        ({"values": "OFF, ON"}, 'values = ["OFF", "ON"]'),
        ({"value": '"1"'}, 'value = "1"'),
        ({"value": '""'}, 'value = ""'),
        ({"value": "1.0"}, "value = 1.0"),
        ({"value": "max({/b}, 1)"}, 'value = "max({/b}, 1)"'),
        ({"on": "off", "min": " "}, 'on = "off"'),
    ],
)
def test_what_is_typed_in_a_field(fields, wanted):
    assert switch_form().toml([fields | {"set": "/a"}], "") == f'{{ set = "/a", {wanted} }}'


def test_a_field_changes_only_its_own_line_of_a_list():
    form, listed = switch_form(), '[\n  "/horn",  # loud\n  { set = "/a" },\n  "/b",\n]'
    entries = form.entries(listed)
    entries[2]["set"] = "/fan"
    assert form.toml(entries, listed) == listed.replace("/b", "/fan")


def test_a_lamp_is_offered_only_the_keys_that_it_reads_in_that_sim():
    lamp = Led.model_construct(name="lamp")
    forms = {sim: BindingForm(lamp, it, {}).describe() for sim, it in dialects().items()}
    assert list(forms["flightgear"]["verbs"]) == ["value", "control"]
    assert list(forms["xplane"]["verbs"]) == ["value"]
    assert "blink" in forms["xplane"]["fields"] and "format" not in forms["xplane"]["fields"]
