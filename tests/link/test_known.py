import pytest

from pitlink.link import known


def test_a_board_with_its_own_serial_number_is_known_in_any_socket(usb):
    usb.plug("COM3", 0x303A, 0x4001, "a1b2c3d4e5f6", "1-1")
    known.remember("COM3", "trainer")
    usb.clear()
    usb.plug("COM8", 0x303A, 0x4001, "a1b2c3d4e5f6", "1-4")
    usb.plug("COM3", 0x303A, 0x4001, "ffffeeee0000", "1-1")
    assert known.survey().known == {"COM8": "trainer"}


@pytest.mark.parametrize("serial", [None, "0001", "0123456789"])
def test_any_other_is_known_by_usb_id_and_socket(usb, serial):
    usb.plug("COM3", serial=serial, socket="1-1")
    known.remember("COM3", "trainer")
    usb.clear()
    usb.plug("COM3", serial=serial, socket="1-2")
    usb.plug("COM4", serial=serial, socket="1-1")
    usb.plug("COM5", 0x2341, 0x0043, serial, "1-1")
    survey = known.survey()
    assert survey.known == {"COM4": "trainer"}
    assert [port.device for port in survey.left_alone] == ["COM3"]


def test_a_serial_number_that_two_ports_share_is_not_trusted(usb):
    usb.plug("COM3", serial="A50285BI", socket="1-1")
    usb.plug("COM4", serial="A50285BI", socket="1-2")
    known.remember("COM3", "trainer")
    assert known.survey().known == {"COM3": "trainer"}


def test_a_port_that_is_not_usb_is_not_stored():
    known.remember("socket://127.0.0.1:1", "trainer")
    assert not known.store_path().exists()


@pytest.mark.parametrize("content", [b"{", b"\xff", b"[]", b'{"version": 2}', b'{"boards": 1}'])
def test_a_damaged_store_is_named_and_then_replaced(usb, content):
    usb.plug("COM3")
    known.store_path().parent.mkdir()
    known.store_path().write_bytes(content)
    assert str(known.store_path()) in known.survey().complaint
    known.remember("COM3", "trainer")
    assert known.survey() == known.Survey({"COM3": "trainer"}, [])
