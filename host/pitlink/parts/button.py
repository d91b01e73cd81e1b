"""A push button: one contact that springs back."""

from pitlink.parts.base import Motion
from pitlink.parts.switch import OneContact


class Button(OneContact):
    kind = "button"
    motion = Motion.MOMENTARY

    @property
    def sprung(self) -> frozenset[int]:
        return frozenset({1})
