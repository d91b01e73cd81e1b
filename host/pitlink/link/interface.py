"""What the hub and a proxy need of a board, whether it is on a serial port or is a joystick."""

from collections.abc import Sequence
from typing import Protocol

from pitlink.link.protocol.events import Counters, Hello
from pitlink.parts.layout import Device


class Commands(Protocol):
    """`Connection`, in `protocol/connection.py`, says what each of these does."""

    def configure(self, devices: Sequence[Device], idle: bytes | bytearray) -> None: ...

    def show(self, memory: bytes | bytearray) -> None: ...

    def renew_lease(self) -> None: ...

    def request_stats(self) -> None: ...

    def ask_time(self, at: float = ...) -> None: ...

    def watch_raw(self, on: bool) -> None: ...

    def inject(self, pin: int, value: int | None) -> None: ...

    def shift_needle(self, device: int, steps: int) -> None: ...

    @property
    def counters(self) -> Counters: ...


class Endpoint(Protocol):
    port: str
    began_at: float
    is_open: bool
    hello: Hello | None
    connected: bool

    @property
    def connection(self) -> Commands: ...

    def flush(self) -> None:
        """Send what the connection has to say. Call it after any call of `connection`."""
