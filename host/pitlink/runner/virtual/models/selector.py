"""A break-before-make switch. A sprung position is held until another is set."""

from ..model import Input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..clock import Script
    from ..nets import Terminal

_GAP_US = 15_000


class Model(Input):
    def setup(self) -> None:
        self._position = 0
        self._contacts: list[Terminal | None] = list(map(self.world.terminal, self.spec["pins"]))
        if self.spec["centre_off"]:
            self._contacts.insert(1, None)
        self.world.terminal(self.spec["pins"][0]).close(True)

    def move(self, value: int, bounce_us: int) -> "Script":
        leaving, reaching = self._contacts[self._position], self._contacts[value]
        if leaving is reaching:
            return
        self._position = value
        self.changed()
        if leaving:
            yield from self.throw(leaving, False, bounce_us)
        yield _GAP_US
        if reaching:
            yield from self.throw(reaching, True, bounce_us)
        else:
            yield 4 * _GAP_US  # a hand that stops at the centre stays longer than one that passes

    def show(self) -> int:
        return self._position
