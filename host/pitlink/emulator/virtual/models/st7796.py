"""ST7796: 320 by 480 pixels."""

from ..tft import Tft


class Model(Tft):
    columns, rows = 320, 480
    fastest_hz = 80_000_000
    glass_is_bgr = glass_is_mirrored = True
