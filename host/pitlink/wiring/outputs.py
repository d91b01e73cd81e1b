"""What each output shows, worked out again only when a value that it reads has changed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pitlink.config.model import Board, Lighting
from pitlink.config.output_bindings import OutputBinding
from pitlink.contract.actions import Value
from pitlink.contract.board import NO_DATA, OutputState
from pitlink.contract.values import agrees, interpolate, number, truth
from pitlink.expressions.formulas import Expression, Lookup
from pitlink.expressions.templates import plain
from pitlink.parts.base import Output, OutputKind
from pitlink.parts.digits import Digits
from pitlink.parts.text import Text

_BLINK_HALF_PERIOD = 0.3
# A member of an enumeration is slow to look up.
_NUMBER, _LEVEL = OutputKind.NUMBER, OutputKind.LEVEL
# A label for 0.333 is meant for a third, and X-Plane sends only seven digits.
_LABEL_SLACK = 0.001
_DARK = {
    OutputKind.LEVEL: OutputState(0.0),
    OutputKind.TEXT: OutputState(""),
    OutputKind.NUMBER: NO_DATA,
}


def _share(formula: Expression | None, values: Lookup, default: float) -> float:
    share = formula.number(values) if formula else None
    return default if share is None else max(0.0, min(1.0, share))


def _value(choice: OutputBinding, values: Lookup) -> Value | None:
    formula = choice.text or choice.value or choice.brightness
    assert formula
    if not (choice.units or choice.table):
        return formula(values)
    if (value := formula.number(values)) is None:
        return None
    factor, offset = choice.units or (1, 0)
    value = value * factor + offset
    return interpolate(choice.table, value) if choice.table else value


def _label(labels: Iterable[tuple[Value, str]], value: Value) -> str | None:
    return next((word for named, word in labels if agrees(value, named, _LABEL_SLACK)), None)


class WiredOutput:
    def __init__(
        self,
        board: str,
        control: Output,
        choices: tuple[OutputBinding, ...],
        lights: Lighting,
        channel: str = "",
    ) -> None:
        self.board, self.control, self._choices, self._lights = board, control, choices, lights
        self.name, self._kind = control.channel_name(channel), control.shows
        self.blinks = False
        self.shown: OutputState | None = None

    def references(self) -> frozenset[str]:
        formulas = (self._lights.power, self._lights.lamp_test, self._lights.dimmer)
        return frozenset[str]().union(*(it.references for it in (*self._choices, *formulas) if it))

    def state(self, values: Lookup, blink_dark: bool) -> OutputState:
        kind, lights = self._kind, self._lights
        self.blinks = False
        if lights.power and not truth(lights.power(values)):
            return _DARK[kind]
        if lights.lamp_test and truth(lights.lamp_test(values)):
            if kind is OutputKind.LEVEL:
                return OutputState(1.0)
            if isinstance(self.control, Digits):
                return OutputState("8." * self.control.width)
            if isinstance(self.control, Text):
                return OutputState("8" * self.control.width)
        for choice in self._choices:
            if choice.when and not truth(condition := choice.when(values)):
                if condition is None:
                    return NO_DATA
                continue
            self.blinks = choice.blink is not None and truth(choice.blink(values))
            try:
                return _DARK[kind] if self.blinks and blink_dark else self._draw(choice, values)
            except (ValueError, OverflowError):
                return NO_DATA
        return _DARK[kind] if self._choices else NO_DATA

    def _draw(self, choice: OutputBinding, values: Lookup) -> OutputState:
        value = None if choice.dashes and truth(choice.dashes(values)) else _value(choice, values)
        if self._kind is _NUMBER:
            return NO_DATA if value is None else OutputState(number(value))
        dimming = _share(self._lights.dimmer, values, 1) if self._lights.dimmer else 1
        if self._kind is _LEVEL:
            if value is None:
                return NO_DATA
            level = _share(choice.brightness, values, 1) * dimming if number(value) > 0 else 0.0
            return OutputState(level, color=choice.color)
        if (
            value is not None
            and choice.labels
            and (word := _label(choice.labels, value)) is not None
        ):
            value = word
        elif value is not None and choice.format:
            value = choice.format(value)
        elif value is not None:
            value = plain(value, self.control.width if isinstance(self.control, Digits) else None)
        if not (choice.brightness or self._lights.dimmer):
            return OutputState(value, None, choice.color)
        own = getattr(self.control, "brightness", 1.0)
        return OutputState(value, _share(choice.brightness, values, own) * dimming, choice.color)


class Outputs:
    def __init__(
        self, wired: Iterable[tuple[Board, Mapping[str, tuple[OutputBinding, ...]]]]
    ) -> None:
        self._all = [
            WiredOutput(
                board.name, control, choices.get(control.channel_name(it), ()), board.lighting, it
            )
            for board, choices in wired
            for control in board.controls.values()
            if isinstance(control, Output)
            for it in control.channels
        ]
        self._readers: dict[str, list[WiredOutput]] = defaultdict(list)
        for output in self._all:
            for name in output.references():
                self._readers[name].append(output)
        self._blinking: set[WiredOutput] = set()
        self._beat = 0
        self._live: bool | None = None

    def refresh(
        self, values: Lookup, changed: Iterable[str], live: bool, now: float
    ) -> dict[str, dict[str, OutputState]]:
        """The states that have changed, by board and output."""
        stale = {output for name in changed for output in self._readers.get(name, ())}
        beat = int(now / _BLINK_HALF_PERIOD + 1e-6)
        stale |= self._blinking if beat != self._beat else set()
        stale = set(self._all) if live != self._live else stale
        self._beat, self._live = beat, live
        states: dict[str, dict[str, OutputState]] = defaultdict(dict)
        blink_dark = beat % 2 == 1
        self._blinking -= stale
        for output in stale:
            state = output.state(values, blink_dark) if live else NO_DATA
            if live and output.blinks:
                self._blinking.add(output)
            if state != output.shown:
                states[output.board][output.name] = output.shown = state
        return states

    def deadline(self) -> float | None:
        return (self._beat + 1) * _BLINK_HALF_PERIOD if self._blinking else None
