"""GC9A01: a round screen of 240 pixels."""

from ..tft import Tft


class Model(Tft):
    rows = 240
    fastest_hz = 80_000_000
    glass_inverts = glass_is_bgr = True

    def is_tuned(self) -> bool:
        return all(it in self._seen for it in (0xEF, 0xC3, 0xC4, 0xF0, 0x66, 0x67))

    def mirrors(self) -> bool:
        return not self._scans_backwards
