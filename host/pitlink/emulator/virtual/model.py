"""What the models of controls and chips have in common."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .clock import Script
    from .nets import Net, Terminal
    from .world import World

    Spec = dict[str, Any]
    """A part's fields as in its table, defaults filled in. A pin is "GPIO13" or "left.3"."""

REST_US = 30_000
"""How long a contact is left alone after a move."""


class PartModel:
    def __init__(self, world: "World", spec: "Spec") -> None:
        self.world = world
        self.spec = spec
        self.name: str = spec["name"]
        self.watchers: list[Callable[[], None]] = []
        """Called at each change, such as the `changed` of a control that shows some of it."""
        self.setup()

    def setup(self) -> None:
        """Take hold of nets and buses. Chips are set up before controls."""

    def show(self) -> object:
        """What a person would see now, as plain JSON data."""
        return None

    def changed(self) -> None:
        """Call this when `show` would give something new."""
        self.world.clock.stir()
        for watch in self.watchers:
            watch()


class InputModel(PartModel):
    """A control that a person moves."""

    def move(self, value: "Any", bounce_us: int) -> "Script":
        raise NotImplementedError

    def throw(self, contact: "Terminal", closed: bool, bounce_us: int) -> "Script":
        """Open or close a contact, which chatters for exactly `bounce_us`."""
        left = bounce_us if contact.closed != closed else 0
        while left > 1:
            touch = min(left - 1, 1 + self.world.random(bounce_us // 3 + 1))
            gap = min(left - touch, 1 + self.world.random(bounce_us // 3 + 1))
            contact.close(closed)
            yield touch
            contact.close(not closed)
            yield gap
            left -= touch + gap
        contact.close(closed)


class ChipModel(PartModel):
    """A part with a supply of its own, which it loses with the board's or when it is detached."""

    start_up_us = 0
    """How long after power-on it must be left alone."""

    def __init__(self, world: "World", spec: "Spec") -> None:
        self.attached = True
        self.live = False
        self._ready_at = 0
        self._busy_with = ""
        super().__init__(world, spec)
        self.reset()

    def reset(self) -> None:
        """Take the power-on state. Also called at power-off, when `live` is false."""

    def supply(self, on: bool) -> None:
        if self.live != (on and self.attached):
            self.live = not self.live
            self.busy(self.start_up_us, "starting up")
            self.reset()
            self.changed()

    def busy(self, duration: int, doing: str) -> None:
        self._ready_at, self._busy_with = self.world.clock.now + duration, doing

    def ready_for(self, what: str) -> bool:
        """Whether the last `busy` is over. If not, that is a violation."""
        early = self._ready_at - self.world.clock.now
        if early > 0:
            self.violate(f"{what} came {early} us too soon: it was still {self._busy_with}")
        return early <= 0

    def require_width(self, line: "Net", name: str) -> None:
        """For a line whose levels must each last some tens of nanoseconds, or one microsecond.
        The clock counts no finer, so two edges in one microsecond are a violation."""
        last = [-1]

        def note_edge(level: int) -> None:
            if self.live and self.world.clock.now == last[0]:
                self.violate(f"a level of {name} lasted under 1 us")
            last[0] = self.world.clock.now

        line.on_edge(note_edge)

    def violate(self, text: str) -> None:
        self.world.violate(f"{self.spec['kind']} `{self.name}`: {text}")


def reading_at(marks: "list[list[float]]", position: float) -> float:
    """Read a gauge's dial, whose marks are [reading, position]. The scale runs on past its ends."""
    marks = sorted(marks, key=lambda mark: mark[1])
    while len(marks) > 2 and position > marks[1][1]:
        marks.pop(0)
    (reading, start), (next_reading, end) = marks[:2]
    return round(reading + (next_reading - reading) * (position - start) / (end - start), 4)
