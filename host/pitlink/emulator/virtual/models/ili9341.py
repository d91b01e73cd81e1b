"""ILI9341: 240 by 320 pixels."""

from ..tft import Tft


class Model(Tft):
    glass_is_bgr = glass_is_mirrored = True
