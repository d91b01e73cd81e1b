"""A window on a display chip, whose `cells(first, count)` has each digit's text, from the right."""

from ..model import Part


class Model(Part):
    def setup(self) -> None:
        self._chip = self.world.chips[self.spec["chip"]]
        self._chip.watchers.append(self.changed)

    def show(self) -> str:
        cells = self._chip.cells(self.spec["offset"], self.spec["width"])
        return "".join(reversed(cells)).lstrip(" ")
