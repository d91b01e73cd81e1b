"""The cheap yellow display: an ILI9341 or, on the kind with two USB sockets, an ST7789."""

from ..tft import Tft


class Model(Tft):
    glass_is_bgr = True

    def mirrors(self) -> bool:
        return bool(self.spec["usb_sockets"] == 1)
