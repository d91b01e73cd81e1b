"""Queues actions and carries them out: on properties, as commands, and on cockpit controls."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Callable, Iterable

from pitlink.contract.actions import Action, Hold, Pulse, Set, Step, Target, is_release
from pitlink.contract.sim import SimEvent, Undelivered
from pitlink.sims.flightgear import c172p, clicks, flight, messages
from pitlink.sims.flightgear.controls import WiredControls
from pitlink.sims.flightgear.dialect import is_control, is_property, paths_needed
from pitlink.sims.flightgear.interaction import Interaction
from pitlink.sims.flightgear.properties import PropertyCache
from pitlink.sims.flightgear.writes import UndoWatch, paths_written, write_message

MAX_AGE = 1.0
FASTEST_REPEAT = 1 / 60


class ActionQueue:
    """Holds an action until it is known whether its target exists, and then until its echo."""

    def __init__(self, emit: Callable[[SimEvent], None]) -> None:
        self._emit = emit
        self._waiting: deque[tuple[float, Action]] = deque()
        self._unechoed: deque[Action] = deque()

    @property
    def oldest(self) -> float | None:
        """Since when the first action has been waiting."""
        return self._waiting[0][0] if self._waiting else None

    @property
    def unechoed(self) -> int:
        return len(self._unechoed)

    def add(self, actions: Iterable[Action]) -> None:
        now = time.monotonic()
        self._waiting.extend((now, action) for action in actions)

    def flush(self, deliver: Callable[[Action], bool]) -> None:
        """`deliver` returns False for an action that must wait, and all after it wait too."""
        while self._waiting and deliver(self._waiting[0][1]):
            self._unechoed.append(self._waiting.popleft()[1])
        if self._waiting and time.monotonic() - self._waiting[0][0] > MAX_AGE:
            self.drop()

    def echoed(self, count: int) -> None:
        for _ in range(count):
            self._unechoed.popleft()

    def drop(self) -> None:
        """Give up all that waits, except for releases."""
        waiting, self._waiting = [action for _, action in self._waiting], deque()
        self.add(filter(is_release, waiting))
        for action in waiting:
            if not is_release(action):
                self._emit(Undelivered(action))

    def lose(self) -> None:
        """Report every action as lost, since the connection has ended."""
        lost = [*self._unechoed, *(action for _, action in self._waiting)]
        self._unechoed, self._waiting = deque(), deque()
        for action in lost:
            self._emit(Undelivered(action))


def refusal_text(target: Target, fault: ValueError) -> str:
    return f"Nothing is sent to {target.name}: {fault}"


class ActionSender:
    def __init__(
        self,
        send: Callable[[str], None],
        properties: PropertyCache,
        controls: WiredControls,
        emit: Callable[[SimEvent], None],
        is_answering: Callable[[], bool],
    ) -> None:
        self.undo_watch = UndoWatch(properties.values)
        self._send, self._properties, self._controls, self._emit = send, properties, controls, emit
        self._is_answering = is_answering
        self._held: dict[str, Interaction] = {}
        self._repeats: dict[str, asyncio.TimerHandle] = {}

    def perform(self, action: Action) -> bool:
        """False if it has to wait until more is known of its target."""
        try:
            if is_control(action.target):
                return self._work_control(action)
            return self._write(action)
        except ValueError as fault:
            self._emit(Undelivered(action, refusal_text(action.target, fault)))
            return True

    def release_all(self) -> None:
        for key, interaction in list(self._held.items()):
            self._release(key, interaction)

    def _write(self, action: Action) -> bool:
        is_write = is_property(action.target)
        paths = paths_written(action) if is_write else paths_needed(action.target)
        absent = [path for path in paths if path not in self._properties.found]
        # A plain set needs no check, since the sim ignores it. The others would create the node.
        is_plain = isinstance(action, Set) and is_write
        if missing := [path for path in absent if path in self._properties.misses]:
            if is_plain:
                self._send(write_message(action))  # The node may have appeared since the last poll.
            raise ValueError(f"FlightGear has no property {missing[0]}")
        if absent and not is_plain:
            return False
        if is_write:
            aircraft = self._properties.values.get(flight.AIRCRAFT)
            for write in (*c172p.companions(action, aircraft), action):
                self._send(write_message(write))
            self.undo_watch.wrote(action)
        elif not isinstance(action, Hold) or action.down:
            call = json.loads(action.target.detail)
            self._send(messages.command(call["command"], call["args"]))
        return True

    def _work_control(self, action: Action) -> bool:
        key = action.target.detail
        if key not in self._controls.interactions:
            return False
        interaction = self._controls.interactions[key]
        if interaction is None:
            raise ValueError("this aircraft cannot work it")
        match action:
            case Hold(down=True):
                self._held[key] = interaction
                self._send(clicks.press(interaction.click))
                if interaction.repeat is not None:
                    # The first repeat waits twice as long, as it does for the mouse.
                    self._repeat_after(2 * interaction.repeat, key, interaction)
            case Hold():
                self._release(key, interaction)
            case Pulse():
                self._send(clicks.click(interaction.click))
            case Step(count=count) if interaction.steps:
                self._send(clicks.click(interaction.steps[count < 0], abs(count)))
            case Set(value=int() | float() as value) if interaction.slide:
                self._send(clicks.slide(interaction.slide, value))
            case _:
                raise ValueError("this control cannot be worked in that way")
        return True

    def _release(self, key: str, interaction: Interaction) -> None:
        self._held.pop(key, None)
        self._stop_repeating(key)
        for message in clicks.release(interaction.click):
            self._send(message)

    def _repeat_after(self, delay: float, key: str, interaction: Interaction) -> None:
        # Timed here and not in the sim, so that nothing goes on repeating if the bridge is killed.
        def repeat() -> None:
            if self._is_answering():
                self._send(clicks.press(interaction.click))
            self._repeat_after(interaction.repeat or 0, key, interaction)

        self._stop_repeating(key)
        loop = asyncio.get_running_loop()
        self._repeats[key] = loop.call_later(max(delay, FASTEST_REPEAT), repeat)

    def _stop_repeating(self, key: str) -> None:
        if timer := self._repeats.pop(key, None):
            timer.cancel()
