"""The firmware draws on a model of the screen, and the tests look at the pixels."""

import pytest
from PIL import Image, ImageChops

from pitlink.contract.board import OutputState
from pitlink.contract.styled import style
from pitlink.link.protocol.events import Snapshot
from tests.firmware import test_micropython

PINS = "pins = { din = 23, clk = 18, cs = 19, dc = 16, reset = 17, backlight = 4 }"
ROUND = f'chip = "gc9a01", {PINS}'
# A small glass keeps the tests quick.
SMALL = f'chip = "st7789", size = [120, 120], offset = [0, 0], {PINS}'


def settle(rig, **values):
    if values:
        rig.show(**values)
    rig.run(120)


def lit(build, tables, **options):
    rig = build(tables, **options)
    while not all(rig.board.picture(name).getbbox() for name in rig.board.board.chips):
        assert rig.board.now < 10_000_000, "a screen stayed dark"
        rig.run(20)
    return rig


def test_a_dial_from_its_range_alone_points_stops_and_leaves_no_trail(build):
    rig = lit(build, f"dial.it = {{ {ROUND}, range = [0, 200] }}")
    assert rig.board.read("it") is None
    assert rig.board.picture("it").getpixel((70, 120)) == (255, 0, 0)
    settle(rig, it=0)
    first = rig.board.picture("it")
    for reading, shown in (37, 37), (100, 100), (101, 101), (166.6, 166.6), (1e9, 200), (-5, 0):
        settle(rig, it=reading)
        assert rig.board.read("it") == pytest.approx(shown, abs=0.5)
    assert rig.board.picture("it") == first


def test_a_moving_needle_sends_a_small_part_of_the_screen(build):
    rig = lit(build, f'chip.glass = {{ type = "gc9a01", {PINS} }}\n' + """
        dial.it = { chip = "glass", range = [0, 200] }""")  # fmt: skip
    settle(rig, it=60)
    before = rig.board.read("glass")["pixels_written"]
    rig.show(it=61)
    rig.run(30)
    assert 500 < rig.board.read("glass")["pixels_written"] - before < 240 * 240 / 6


def test_an_uneven_scale_with_arcs_two_needles_and_a_window(build):
    rig = lit(build, f"""[dial.it]
        chip = "gc9a01"
        {PINS}
        range = [0, 200]
        scale = [[0, 0], [40, 20], [100, 180], [200, 270]]
        arcs = [{{ range = [40, 100], color = "green" }}]
        needles = [{{}}, {{ name = "limit", color = "magenta", length = 0.6 }}]
        window = true""")  # fmt: skip
    settle(rig, it=70)
    assert rig.board.read("it") is None, "one needle has no data"
    settle(rig, **{"it.limit": 200})
    picture = rig.board.picture("it")
    assert rig.board.read("it") == pytest.approx(70, abs=0.5)
    assert picture.getpixel((120 - 50, 120)) == (255, 0, 255)
    assert (0, 255, 0) in {picture.getpixel((231, y)) for y in range(112, 128)}
    window = (90, 150, 150, 176)
    settle(rig, it=70.3)
    assert rig.board.picture("it").crop(window) == picture.crop(window)
    settle(rig, it=71)
    assert rig.board.picture("it").crop(window) != picture.crop(window)


def test_a_needle_that_goes_round_is_not_stopped_by_the_range(build):
    needles = "needles = [{ per_turn = 1000 }, { per_turn = 10000, length = 0.5 }]"
    rig = lit(build, f"dial.it = {{ {SMALL}, range = [0, 1000], sweep = 360, {needles} }}")
    for feet, shown in (4350, 350), (-120, 880):
        settle(rig, it=feet)
        assert rig.board.read("it") == pytest.approx(shown, abs=4)


def test_the_users_picture_is_the_face(build, tmp_path):
    face = Image.new("RGB", (600, 300), "#0000ff")
    face.paste("#00ff00", (300, 0, 600, 300))
    face.save(tmp_path / "face.png")
    rig = lit(build, f'dial.it = {{ {SMALL}, range = [0, 1], picture = "face.png" }}')
    settle(rig, it=0.5)
    picture = rig.board.picture("it")
    assert [picture.getpixel((x, 80)) for x in (20, 100)] == [(0, 0, 255), (0, 255, 0)]
    assert rig.board.read("it") == pytest.approx(0.5, abs=0.005)
    assert tmp_path / "face.png" in rig.board.board.files


@pytest.mark.parametrize(("color", "shown"), [("white", None), ("red", 3)])
def test_a_needle_is_read_only_where_it_stands_out_from_the_face(build, tmp_path, color, shown):
    Image.new("RGB", (300, 300), "white").save(tmp_path / "face.png")
    keys = f'range = [0, 10], picture = "face.png", needles = [{{ color = "{color}" }}]'
    rig = lit(build, f"dial.it = {{ {SMALL}, {keys} }}")
    settle(rig, it=3)
    assert rig.board.read("it") == pytest.approx(shown, abs=0.05)


def test_attitude_shows_sky_for_nose_up_and_needs_both_readings(build):
    rig = lit(build, f"attitude.it = {{ {SMALL} }}")
    settle(rig, **{"it.pitch": 0})
    assert rig.board.read("it") is None
    for pitch, roll in (10, 0), (-7, 30), (4, -150):
        settle(rig, **{"it.pitch": pitch, "it.roll": roll})
        assert rig.board.read("it") == pytest.approx({"pitch": pitch, "roll": roll}, abs=1.5)
    # Banked to the right, the pilot sees the ground rise on the right.
    settle(rig, **{"it.pitch": 0, "it.roll": 45})
    right, left = (rig.board.picture("it").getpixel(at) for at in ((98, 50), (22, 70)))
    assert right[0] > right[2] and left[2] > left[0]


def test_the_compass_card_carries_its_bug(build):
    rig = lit(build, f"compass.it = {{ {SMALL} }}")
    settle(rig, it=250)
    assert rig.board.read("it") == {"heading": pytest.approx(250, abs=2), "bug": None}
    for heading, bug in (250, 160), (-340, 735):
        settle(rig, **{"it": heading, "it.bug": bug})
        wanted = {"heading": heading % 360, "bug": bug % 360}
        assert rig.board.read("it") == pytest.approx(wanted, abs=2)
    settle(rig, **{"it": 0, "it.bug": 90})
    assert rig.board.picture("it").getpixel((110, 60)) == (0, 255, 255)


def test_a_cdu_has_its_text_colours_and_sizes_and_a_keystroke_draws_one_cell(build):
    chip = f'chip.glass = {{ type = "st7796", rotation = 90, {PINS} }}\n'
    rig = lit(build, chip + 'grid.it.chip = "glass"')
    assert rig.board.read("it")[7].strip() == "NO DATA"
    page = ["  Init ←→ ☃", f"{style('#00ffff')}H{style('#00ff00', small=True)}H", *[""] * 11]
    settle(rig, it="\n".join([*page, "□□/29° 0O1I8B5S and more than fits"]))
    assert rig.board.read("it") == ["  INIT ←→ ?", "HH", *[""] * 11, "□□/29° 0O1I8B5S AND MORE"]
    large, small = (rig.board.picture("it").crop((x, 28, x + 20, 50)) for x in (0, 20))
    assert max(large.getcolors(), key=lambda it: it[1])[1] == (0, 255, 255)
    assert max(small.getcolors(), key=lambda it: it[1])[1] == (0, 255, 0)
    assert small.getbbox()[1] > large.getbbox()[1]
    settle(rig, it="\n".join([*page, "EGL"]))
    before = rig.board.read("glass")["pixels_written"]
    rig.show(it="\n".join([*page, "EGLL"]))
    rig.run(20)
    assert rig.board.read("it")[13] == "EGLL"
    assert rig.board.read("glass")["pixels_written"] - before < 480 * 8 + 1500


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("glass", ["size = [135, 240]", "size = [64, 99], offset = [3, 10]"])
def test_every_rotation_of_an_offset_glass_is_filled_and_upright(build, glass, rotation):
    mirror = f"mirror = {str('offset' in glass).lower()}"
    chip = f'chip = "st7789", {glass}, rotation = {rotation}, {mirror}, {PINS}'
    rig = lit(build, f'text.it = {{ {chip}, width = 8, color = "red" }}')
    settle(rig, it="Fuel 42")
    picture = rig.board.picture("it")
    assert (picture.width > picture.height) == (rotation in (90, 270))
    assert rig.board.read("it") == "Fuel 42"
    assert picture.getbbox()[3] <= 16 and not picture.getchannel("B").getbbox()


@pytest.mark.parametrize(("chip", "size"), [("st7789", [76, 284]), ("st7796", [135, 240])])
def test_glass_of_an_unusual_size_needs_no_offset_on_the_virtual_board(build, chip, size):
    rig = lit(build, f'text.it = {{ chip = "{chip}", size = {size}, {PINS}, width = 4 }}')
    assert rig.board.read("it") == "----" and rig.board.picture("it").getbbox()[3] <= 16


@pytest.mark.parametrize("sockets", [1, 2])
def test_the_cheap_yellow_display_works_by_name(build, sockets):
    chip = f'chip = "ESP32-2432S028", usb_sockets = {sockets}'
    rig = lit(build, f"text.it = {{ {chip}, width = 5, row = 14 }}", chip="esp32-2432s028")
    assert rig.board.read("it") == "-----"
    rig.layout.painters["it"](rig.memory, OutputState("121.5", color="#ff0000"))
    rig.host.show(rig.memory)
    settle(rig)
    picture = rig.board.picture("it")
    assert (rig.board.read("it"), picture.size) == ("121.5", (320, 240))
    assert not picture.getchannel("B").getbbox() and not rig.board.board.cautions


def test_screens_share_a_bus_and_one_with_no_cs_has_its_own(build):
    shared = "din = 23, clk = 18, dc = 16, reset = 17, backlight = 4"
    glass = 'chip = "st7789", size = [64, 64], offset = [0, 0], range = [0, 10]'
    rig = lit(build, f"""
        dial.one = {{ {glass}, backlight = 0.5, pins = {{ {shared}, cs = 19 }} }}
        dial.two = {{ {glass}, backlight = 0.5, pins = {{ {shared}, cs = 21 }} }}
        dial.own = {{ {glass}, pins = {{ din = 25, clk = 26, dc = 27 }} }}""")  # fmt: skip
    settle(rig, one=2, two=5, own=9)
    assert rig.board.snapshot() == pytest.approx({"one": 2, "two": 5, "own": 9}, abs=0.1)


def test_a_picture_never_outlives_its_data(build):
    glass = f'chip.glass = {{ type = "st7789", size = [64, 64], offset = [0, 0], {PINS} }}\n'
    rig = lit(build, glass + 'dial.it = { chip = "glass", range = [0, 10] }')
    settle(rig, it=3)
    assert rig.board.read("it") == pytest.approx(3, abs=0.1)
    live = rig.board.picture("it")
    rig.board.detach("glass")
    rig.board.attach("glass")
    rig.board.advance(ms=6)  # The chip takes this long to start, and cannot ask the board to wait.
    rig.run(2600)
    assert not ImageChops.difference(rig.board.picture("it"), live).getbbox()
    rig.host = None
    rig.run(1200)
    assert rig.board.read("it") is None and rig.board.picture("it").getbbox()
    rig.board.write(b"\x03")
    rig.run(50)
    assert not rig.board.read("glass")["on"] and not rig.board.read("glass")["backlight"]


@pytest.mark.parametrize("saves", [1, 2])
def test_the_flag_shows_while_new_pictures_are_on_their_way(build, saves):
    rig = lit(build, f"led.lamp.pin = 13\ndial.it = {{ {SMALL}, range = [0, 10] }}")
    settle(rig, it=3, lamp=1)
    for _ in range(saves):
        rig.host.configure(rig.layout.devices, rig.layout.idle_memory())
        rig.run(100)
        assert rig.board.read("it") is None and rig.board.picture("it").getbbox()
        assert rig.board.read("lamp") == 1
    rig.wait(Snapshot)
    settle(rig, it=7)
    assert rig.board.read("it") == pytest.approx(7, abs=0.1)


@pytest.mark.micropython
def test_it_does_not_allocate(tmp_path, monkeypatch):
    board = f"""board = {{ name = "locked", chip = "esp32" }}
        knob.dial.pins = [32, 33]
        lever.throttle.pin = 34
        chip.glass = {{ type = "st7789", size = [64, 64], offset = [0, 0], {PINS} }}
        dial.it = {{ chip = "glass", range = [0, 1], window = true }}"""
    monkeypatch.setattr(test_micropython, "EVERY_DRIVER", board)
    test_micropython.test_nothing_allocates_in_the_steady_state(tmp_path)
