"""A window on a display chip, whose model has `cells()`: a text for each digit, from the right."""

from ..model import Part


class Model(Part):
    def setup(self) -> None:
        self._chip = self.world.chips[self.spec["chip"]]
        self._chip.watchers.append(self.changed)

    def show(self) -> str:
        cells = self._chip.cells()[self.spec["offset"] :][: self.spec["width"]]
        return "".join(reversed(cells)).lstrip(" ")
