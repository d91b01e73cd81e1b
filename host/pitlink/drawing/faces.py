"""The artwork of the attitude indicator and the compass, and what a dial shares with them."""

from pitlink.drawing.art import (
    BLACK,
    CLEAR,
    ORANGE,
    RADIUS,
    WHITE,
    WHOLE,
    Art,
    Follows,
    Label,
    Layer,
    Polygon,
    Shape,
    around,
    disc,
    flag,
    mirrored,
    polar,
    rectangle,
    tick,
)

_BEZEL, _DIM = "#484848", "#a0a0a0"
_SKY, _GROUND, _BUG, _NORTH = "#2878d8", "#804818", "#00ffff", "#ff00ff"
CASE = (rectangle(WHOLE, BLACK), disc(RADIUS, _BEZEL), disc(RADIUS - 2, BLACK))

_BALL = 82
_PITCH_SCALE = 2.4
"""How far the horizon moves for each degree of pitch."""
_LADDER_HALF_WIDTH = 36
_CARD = 94


def _ladder() -> Art:
    half, end = _LADDER_HALF_WIDTH, 90 * _PITCH_SCALE + 8
    shapes: list[Shape] = [
        rectangle((-2 * half, -2 * end, 2 * half, 0), _SKY),
        rectangle((-2 * half, 0, 2 * half, 2 * end), _GROUND),
        rectangle((-2 * half, -0.9, 2 * half, 0.9), WHITE),
    ]
    for pitch in (*range(-90, -20, 10), *range(-20, 21, 5), *range(30, 91, 10)):
        y, reach = -pitch * _PITCH_SCALE, 8 if pitch % 10 else 18
        shapes.append(rectangle((-reach, y - 0.7, reach, y + 0.7), WHITE))
        if pitch and not pitch % 10:
            shapes += [Label(str(abs(pitch)), (x, y), 11) for x in (-27, 27)]
    return Art(tuple(shapes), (-half, -end, half, end))


def attitude() -> list[Layer]:
    """The roll pointer points to the sky, and the scale that it reads stands still."""
    both = ("pitch", "roll")
    roll = (Follows("roll", lambda degrees: -degrees),)
    pitch = Follows("pitch", lambda degrees: _PITCH_SCALE * max(-90, min(90, degrees)))
    wing = [(20, -2), (58, -2), (58, 2), (24, 2), (24, 9), (20, 9)]
    case = (
        *CASE,
        disc(_BALL, CLEAR),
        *(tick(side * it, _BALL + 2, 91, 1.5) for it in (10, 20, 45) for side in (-1, 1)),
        *(tick(side * it, _BALL + 2, 96, 2.5) for it in (30, 60, 90) for side in (-1, 1)),
        mirrored([(0, -_BALL - 1), (6, -96)], WHITE),
        *(Polygon(tuple((side * x, y) for x, y in wing), ORANGE) for side in (-1, 1)),
        disc(2.5, ORANGE),
    )
    return [
        Layer(_ladder(), roll, pitch, both, reach=_BALL + 1, is_endless=True),
        Layer(around(mirrored([(0, 1 - _BALL), (6, 13 - _BALL)], ORANGE)), roll, needs=both),
        Layer(Art(case)),
        flag(both),
    ]


def _card() -> Art:
    # It lies on black, since a picture with no half-clear pixels is the quickest to turn.
    shapes: list[Shape] = [rectangle(WHOLE, BLACK)]
    for degrees in range(0, 360, 5):
        short, long = tick(degrees, 87, 93, 1.8, _DIM), tick(degrees, 82, 93, 2.3)
        shapes.append(short if degrees % 10 else long)
    for degrees in range(0, 360, 30):
        text = str(degrees // 10) if degrees % 90 else "NESW"[degrees // 90]
        shapes.append(Label(text, polar(69, degrees), 20 if degrees % 90 else 24, angle=degrees))
    shapes.append(mirrored([(0, -58), (4.5, -49)], _NORTH))
    return Art(tuple(shapes), (-_CARD, -_CARD, _CARD, _CARD), is_soft=True)


def compass() -> list[Layer]:
    """The bug rides on the card, so it turns by both readings."""
    heading = Follows("", lambda degrees: -degrees)
    plane = [(0, -34), (3, -28), (4, -12), (32, 4), (32, 10), (4, 3), (3, 22), (12, 29), (12, 33)]
    case = (
        *CASE,
        disc(_CARD - 0.5, CLEAR),
        *(tick(it, _CARD, RADIUS - 1, 3, ORANGE) for it in range(45, 360, 45)),
        mirrored([(0, -80), (5, -RADIUS + 1)], ORANGE),
        mirrored([*plane, (0, 30)], ORANGE),
    )
    bug = mirrored([(0, -86), (4, -93), (9, -93), (9, -82), (0, -82)], _BUG)
    return [
        Layer(_card(), (heading,), needs=("",), reach=_CARD + 1),
        Layer(around(bug), (heading, Follows("bug", float)), needs=("", "bug")),
        Layer(Art(case)),
        flag([""]),
    ]


def needle(length: float, color: str) -> Art:
    """A shorter needle is wider, as an altimeter's is. Its dark edge sets it off from whatever
    it crosses, be that a number, another needle or a white picture."""
    half = 2.3 + 0.05 * max(0, 85 - length)
    edge = half + 0.8
    return around(
        mirrored([(0, -length - 2), (edge, 9 - length), (edge, 0)], BLACK),
        mirrored([(0, -length), (half, 9 - length), (half, 0)], color),
        mirrored([(half, -8), (edge, 20)], _BEZEL),
    )


HUB = Layer(around(disc(8, _BEZEL), disc(5.5, BLACK)))
