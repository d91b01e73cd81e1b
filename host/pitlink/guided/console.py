"""Questions and answers, on a terminal or through pipes. The page has a subclass of its own."""

import asyncio
import contextlib
import re
import sys
import threading
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pitlink.contract.notices import did_you_mean, for_terminal

_LONGEST_LINE = 1000
_LINES_AHEAD = 64
_LIVE_PERIOD = 0.1
_LABELS = {"y": "Yes", "n": "No", "s": "Skip"}


class StoppedError(Exception):
    """The work cannot go on. The text says why."""


class NoAnswerError(StoppedError):
    def __init__(self) -> None:
        super().__init__("the answers ran out before the questions did")


class Prompt(NamedTuple):
    text: str
    answers: Mapping[str, str]
    """For a front with buttons: the label of each, and the line that it stands for."""
    hint: str = ""
    """What a terminal adds to the text, to say which keys to press."""
    field: str = ""
    """What else may be typed, if anything, such as "Name"."""


class Console:
    def __init__(self, write: Callable[[str], None], *, is_terminal: bool) -> None:
        self.is_terminal = is_terminal
        self.lines: asyncio.Queue[str | None] = asyncio.Queue(_LINES_AHEAD)
        """The typed lines. None marks the end of the input."""
        self._write = write
        self._has_ended = False
        self._live_width = 0

    def listen_to_stdin(self) -> None:
        loop = asyncio.get_running_loop()

        def put(line: str | None) -> None:
            asyncio.run_coroutine_threadsafe(self.lines.put(line), loop).result()

        def read() -> None:
            # It reads unbuffered, since a thread that holds a buffer's lock aborts Python's exit.
            with contextlib.suppress(Exception):
                with contextlib.suppress(OSError), open(0, "rb", 0, closefd=False) as keyboard:
                    while line := keyboard.readline(_LONGEST_LINE):
                        put(line.decode(sys.stdin.encoding, "replace").strip())
                put(None)

        threading.Thread(target=read, daemon=True).start()

    def say(self, text: str = "", end: str = "\n") -> None:
        wipe = f"\r{' ' * self._live_width}\r" if self._live_width else ""
        self._live_width = 0
        self._write(wipe + for_terminal(text) + end)

    def explain_keys(self, text: str, for_buttons: str = "") -> None:
        """Say how to answer. A front with buttons says the other text, if there is one."""
        self.say(text)

    def pose(self, prompt: Prompt, end: str = "\n") -> None:
        self.forget_typing()
        self.say(prompt.text + prompt.hint, end)

    def withdraw(self) -> None:
        """The last prompt needs no answer any more."""

    def forget_typing(self) -> None:
        """An Enter that came a moment late must not answer the next question."""
        while self.is_terminal and not self.lines.empty():
            self._has_ended |= self.lines.get_nowait() is None

    async def line(self) -> str:
        line = None if self._has_ended else await self.lines.get()
        if line is None:
            self._has_ended = True
            raise NoAnswerError
        return line

    async def ask(self, prompt: Prompt, end: str = " ") -> str:
        self.pose(prompt, end)
        answer = ""
        try:
            answer = await self.line()
        finally:
            self.withdraw()
            if not self.is_terminal:  # Only a terminal echoes what is typed.
                self.say(answer)
        return answer

    async def choose(
        self, question: str, offered: str, others: Mapping[str, str] | None = None
    ) -> str:
        """Returns "y", "n", "s" for skip, or one of the `others`, which are given by their labels.
        `offered` is as in "Y/n/s", where the capital is what Enter alone means."""
        letters = sorted(re.findall(r"\b[yns]\b", offered, re.I), key=str.islower)
        default = letters[0].lower()
        answers = {_LABELS[it.lower()]: it.lower() for it in letters} | dict(others or {})
        names = list(others.values()) if others else []
        words = {"": default, "yes": "y", "no": "n", "skip": "s"} | {it: it for it in "yns"}
        while True:
            answer = await self.ask(Prompt(question, answers, f" [{offered}]"))
            if answer in names or answer.lower() in words:
                return words.get(answer.lower(), answer)
            self.say(f"That is not one of the answers.{did_you_mean(answer, names)}")

    async def show_live(self, reading: Callable[[], str]) -> None:
        """Until cancelled, keep one line up to date. A pipe gets a new line each second."""
        while True:
            text = reading()
            self.say(text, end="" if self.is_terminal else "\n")
            self._live_width = len(text) if self.is_terminal else 0
            await asyncio.sleep(_LIVE_PERIOD if self.is_terminal else 1)
