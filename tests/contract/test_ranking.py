"""The search that every sim's names go through."""

import pytest

from pitlink.contract.ranking import ranked

NAMES = {
    "COMknobMHZ": "changes /comm/frequencies/standby-mhz",
    "COMknobKHZ": "changes /comm/frequencies/standby-mhz",
    "CompassKnob": "",
    "BeaconLtSwtch": "",
    "LandingLight": "lights the beacon too",
    "flight_director": "",
    "GearLever": "",
    "flap": "the lever (0 to 1)",
    "CowlFlapsHandle": "",
    "cap-fd": "",
    "sbhandle": "changes /spoilers",
}


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("beacon light", ["BeaconLtSwtch", "LandingLight"]),
        (" LIGHT   beacon", ["BeaconLtSwtch", "LandingLight"]),
        ("COM kHz", ["COMknobKHZ", "COMknobMHZ"]),
        ("standby frequency", ["COMknobMHZ", "COMknobKHZ"]),
        ("com", ["COMknobMHZ", "COMknobKHZ", "CompassKnob"]),
        ("flaps", ["CowlFlapsHandle", "flap"]),
        ("flap", ["flap", "CowlFlapsHandle"]),
        ("comknobkhz", ["COMknobKHZ"]),
        ("light", ["LandingLight", "BeaconLtSwtch", "flight_director"]),
        ("landing gear", ["GearLever"]),
        ("the beacon light", ["BeaconLtSwtch", "LandingLight"]),
        ("director flight", ["flight_director", "cap-fd"]),
        ("F/D", ["cap-fd"]),
        ("speed brake", ["sbhandle"]),
        ("cowl lever", ["CowlFlapsHandle"]),
        ("(0", ["flap"]),
        ("beacon zebra", []),
        ("", list(NAMES)),
    ],
)
def test_each_word_matches_in_any_order_with_the_best_first(search, found):
    assert ranked(NAMES, search, lambda name: [name, NAMES[name]]) == found


def test_a_weight_puts_the_unlikely_last():
    names = ["gear", "gear lever"]
    assert ranked(names, "gear", lambda it: [it], lambda it: len(it) / 10) == names[::-1]
