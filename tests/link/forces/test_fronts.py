"""What the page and the pytest plugin tell of a force."""

from pitlink.contract.board import OutputState
from pitlink.web.widgets import force_state
from tests.link.forces.rig import HEAD, board_with
from tests.testing.conftest import python

FORCES = """
[force]
feel = { effect = "spring", axis = "pitch", flightgear = { value = "/a", centre = "/b" } }
push = { effect = "push", axis = "roll", strongest = 0.2, flightgear = "/b" }
"""


def test_the_page_says_how_hard_and_which_way(tmp_path):
    forces = board_with(tmp_path, FORCES).controls.values()
    states = {"feel": OutputState(7), "feel.centre": OutputState(-0.5), "push": OutputState(-0.5)}
    assert [force_state(it, states)["says"] for it in forces] == [
        "40%, centre 50% forward",
        "10% left",
    ]
    assert [force_state(it, {})["says"] for it in forces] == ["no force"] * 2


def test_the_plugin_reads_what_is_asked_of_a_virtual_joystick(tmp_path):
    (tmp_path / "stick.toml").write_text(HEAD + FORCES)
    (tmp_path / "test_it.py").write_text("""
def test_it(panel, sim):
    sim.set("/a", 0.5)
    sim.set("/b", -0.5)
    panel.wait_for("push", -0.1)
    panel.wait_for("feel", {"strength": 0.2, "centre": -0.5})
""")
    status, said = python("-m", "pytest", "--pitlink-board=stick.toml", "-rA", cwd=tmp_path)
    assert (status, "force feedback" in said) == (0, False), said
