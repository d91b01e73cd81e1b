"""ST7789: up to 240 by 320 pixels."""

from ..tft import Tft


class Model(Tft):
    fastest_hz = 62_500_000
    glass_inverts = True
