"""How a feature adds to what a page may ask of the bridge.

A call is a POST with an answer. A command comes over the page's socket, in order with the others,
and has no answer. Each needs the owner's key unless it says otherwise, and the annotation of its
second parameter is the model that checks its request.
"""

from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel

Json = dict[str, Any]
Call = TypeVar("Call", bound=Callable[[Any, Any], Awaitable[Json] | AsyncGenerator[Json, None]])
Command = TypeVar("Command", bound=Callable[[Any, Any], None])

NEEDS_KEY = "This page can only watch. To change anything, open the link that pitlink printed"


class Nothing(BaseModel):
    """The request of a call or a command that takes no arguments."""


class RefusalError(ValueError):
    """An error with details on which the page can act."""

    def __init__(self, text: str, **details: Any) -> None:
        super().__init__(text)
        self.details = details


@dataclass(frozen=True)
class Handler:
    run: Callable[[Any, Any], Any]
    request: type[BaseModel]
    keyed: bool

    @classmethod
    def of(cls, function: Callable[[Any, Any], Any], keyed: bool) -> "Handler":
        return cls(function, get_type_hints(function)[function.__code__.co_varnames[1]], keyed)


CALLS: dict[str, Handler] = {}
COMMANDS: dict[str, Handler] = {}


def call(path: str, *, keyed: bool = True) -> Callable[[Call], Call]:
    """Register `async def f(context, request)`. It refuses by raising ValueError or ConfigError.

    A generator reports progress with each value that it yields, and its last is the answer. It is
    closed at its next `yield` if the page has gone.
    """

    def register(function: Call) -> Call:
        CALLS[path] = Handler.of(function, keyed)
        return function

    return register


def command(name: str, *, keyed: bool = True) -> Callable[[Command], Command]:
    """Register `def f(page, request)` for `{"do": name}`. A ValueError becomes a notice.

    A keyed command is dropped if it arrives late.
    """

    def register(function: Command) -> Command:
        COMMANDS[name] = Handler.of(function, keyed)
        return function

    return register
