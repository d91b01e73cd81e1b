"""Turns art and characters into smooth pixels, with Pillow, which is slow to import."""

import io
import math
import unicodedata
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from pitlink.drawing.art import ACCENTS, CEDILLA, RADIUS, Art, Label, Photo, Point, Polygon

_SUPERSAMPLING = 4
_MOST_DRAWN_PIXELS = 2400
_SOFTNESS = 0.5
_TALLEST = 2.2
"""In a cell that is higher than this many widths, a character grows no more."""
MAX_PHOTO_PIXELS = 50_000_000

# The font lacks these, which a CDU uses. Each is a list of lines in a square of 1.
_SYMBOLS: dict[str, list[list[Point]]] = {
    "←": [[(1, 0.5), (0, 0.5)], [(0.4, 0.2), (0, 0.5), (0.4, 0.8)]],
    "→": [[(0, 0.5), (1, 0.5)], [(0.6, 0.2), (1, 0.5), (0.6, 0.8)]],
    "↑": [[(0.5, 1), (0.5, 0)], [(0.1, 0.35), (0.5, 0), (0.9, 0.35)]],
    "↓": [[(0.5, 0), (0.5, 1)], [(0.1, 0.65), (0.5, 1), (0.9, 0.65)]],
    "□": [[(0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (1, 0)]],
    "Δ": [[(0.5, 0), (1, 1), (0, 1), (0.5, 0), (1, 1)]],
}


@lru_cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    font = ImageFont.load_default(max(size, 1))
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


def open_photo(data: bytes) -> Image.Image:
    """Raises `ValueError`, with the cause."""
    try:
        photo = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "BMP", "GIF", "WEBP"))
        if photo.width * photo.height > MAX_PHOTO_PIXELS:
            raise Image.DecompressionBombError
        photo.draft(None, (_MOST_DRAWN_PIXELS // 2,) * 2)  # A JPEG is far quicker to read small.
        upright = ImageOps.exif_transpose(photo) or photo
        if upright.mode == "I;16":  # Pillow would take all but the darkest greys for white.
            upright = upright.point(lambda level: level / 256)
        return upright.convert("RGBA")
    except Image.DecompressionBombError:
        raise ValueError(f"it has over {MAX_PHOTO_PIXELS:,} pixels. Make it smaller") from None
    except (OSError, SyntaxError):
        raise ValueError("it is not a whole PNG, JPEG, BMP, GIF or WebP picture") from None


@lru_cache(maxsize=8)
def check_photo(data: bytes) -> None:
    """A board file is read again at each save, and a large picture takes a second to open."""
    open_photo(data)


def pixel_bounds(art: Art, diameter: int) -> tuple[int, int, int, int]:
    """The box that `render` fills, in pixels from the instrument's centre."""
    left, top, right, bottom = (round(it * diameter / 2 / RADIUS, 6) for it in art.bounds)
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


def render(art: Art, diameter: int, *, doubled: bool = False) -> Image.Image:
    """`doubled` gives twice the pixels each way, with edges as soft as before. Whichever of them a
    board picks as it turns the picture, it then gets a smooth edge."""
    factor = _SUPERSAMPLING if diameter * _SUPERSAMPLING <= _MOST_DRAWN_PIXELS else 2
    left, top, right, bottom = (it * factor for it in pixel_bounds(art, diameter))
    scale = factor * diameter / 2 / RADIUS
    image = Image.new("RGBA", (right - left, bottom - top))
    pen = ImageDraw.Draw(image)
    for shape in art.shapes:
        match shape:
            case Polygon(points, color):
                # Pillow counts from the middle of a pixel.
                placed = [(x * scale - left - 0.5, y * scale - top - 0.5) for x, y in points]
                pen.polygon(placed, color)
            case Label(centre=(x, y)):
                mask = _lettering(shape, scale)
                corner = x * scale - left - mask.width / 2, y * scale - top - mask.height / 2
                image.paste(shape.color, (round(corner[0]), round(corner[1])), mask)
            case Photo(data):
                image.alpha_composite(ImageOps.fit(open_photo(data), image.size))
    image = image.convert("RGBa")
    if art.is_soft:
        image = image.filter(ImageFilter.GaussianBlur(_SOFTNESS * factor))
    if doubled:
        return image.filter(ImageFilter.BoxBlur(factor / 4)).reduce(factor // 2).convert("RGBA")
    return image.reduce(factor).convert("RGBA")


def _lettering(label: Label, scale: float) -> Image.Image:
    text, accents = "", []
    for character in unicodedata.normalize("NFD", label.text):
        if character not in ACCENTS:
            text += character
        elif text:
            accents.append((len(text) - 1, character))
    size = label.size * scale
    length = _font(round(size)).getlength(text)
    size = max(1, round(size * min(1, label.widest * scale / max(length, 1))))
    font = _font(size)
    mask = Image.new("L", (round(font.getlength(text)) + size, 2 * size))
    # The baseline is placed so that capitals and digits are centred.
    left, baseline = size / 2, (mask.height - font.getbbox("H", anchor="ls")[1]) / 2
    pen = ImageDraw.Draw(mask)
    pen.text((left, baseline), text, 255, font, "ls", stroke_width=size / 60)
    for at, accent in accents:
        x = left + font.getlength(text[:at]) + font.getlength(text[at]) / 2
        y = baseline + (accent != CEDILLA) * font.getbbox(text[at], anchor="ls")[1]
        for line in ACCENTS[accent]:
            points = [(x + across * size, y + down * size) for across, down in line]
            pen.line(points, 255, max(1, round(size / 9)), "curve")
    return mask.rotate(-label.angle, Image.Resampling.BICUBIC, expand=True) if label.angle else mask


def glyph(character: str, width: int, height: int, size: float) -> Image.Image:
    """How much a character covers each pixel of its cell. `size` is a share of its height."""
    cell = Image.new("L", (width * _SUPERSAMPLING, height * _SUPERSAMPLING))
    font = _font(round(size * min(cell.height, _TALLEST * cell.width)))
    baseline, capital = 0.78 * cell.height, -font.getbbox("H", anchor="ls")[1]
    room = 0.88 * cell.width
    if character in _SYMBOLS:
        room = min(0.7 * cell.width, capital)
        left, top = (cell.width - room) / 2, baseline - capital
        for line in _SYMBOLS[character]:
            points = [(left + x * room, top + y * capital) for x, y in line]
            ImageDraw.Draw(cell).line(points, 255, max(1, round(capital / 7)), "curve")
    else:
        # The font is proportional, so its widest letters are squeezed.
        ink = font.getbbox(character, anchor="ms")
        stretch = max(1, (ink[2] - ink[0]) / room)
        wide = Image.new("L", (round(cell.width * stretch), cell.height))
        origin = (wide.width - ink[0] - ink[2]) / 2, baseline
        ImageDraw.Draw(wide).text(origin, character, 255, font, "ms", stroke_width=capital / 45)
        cell = wide.resize(cell.size)
    return cell.reduce(_SUPERSAMPLING)
