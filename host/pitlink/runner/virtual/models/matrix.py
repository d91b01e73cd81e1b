"""Rows and columns of wire. Without diodes, current also finds its way backwards through keys."""

from ..model import Chip
from ..nets import FLOAT, HIGH, LOW
from ..sensing import contact


class Model(Chip):
    def setup(self) -> None:
        self._rows = [self.world.wire(pin) for pin in self.spec["pins"]["rows"]]
        self._columns = [contact(self, pin).wire for pin in self.spec["pins"]["columns"]]
        count = len(self._rows) * len(self._columns)
        self._keys = [self.world.pad(f"{self.name}.{key}") for key in range(count)]
        self._closed: list[tuple[int, int]] = []
        for key in self._keys:
            key.watchers.append(self.reset)
        for row in self._rows:
            row.watchers.append(self._conduct)

    def reset(self) -> None:
        self._closed = [divmod(key, len(self._columns)) for key in self.show() if self.live]
        self._conduct()

    def _conduct(self) -> None:
        rows = [index for index, row in enumerate(self._rows) if row.forces & LOW]
        columns = []
        for low_row in rows:
            columns += [column for row, column in self._closed if row == low_row]
            if not self.spec["diodes"]:
                rows.extend(
                    {r for r, column in self._closed if column in columns and r not in rows}
                )
        if any(self._rows[row].forces & HIGH for row in rows):
            self.violate("keys short a row that is driven high to one that is driven low")
        for index, column in enumerate(self._columns):
            column.drive(self, LOW if index in columns else FLOAT)

    def show(self) -> list[int]:
        """The crossings that are closed."""
        return [index for index, key in enumerate(self._keys) if key.forces & LOW]
