"""The host's end of the protocol for one port. No I/O: bytes and the time go in, and events and
bytes come out. Times are monotonic seconds. It is not thread-safe."""

from collections.abc import Sequence

from pitlink.link.connection_events import Event, Health
from pitlink.parts.layout import Device


class Connection:
    def __init__(self, now: float) -> None:
        raise NotImplementedError

    def receive(self, data: bytes, now: float) -> list[Event]:
        """Take what the port gave. Call it with no bytes when `deadline` has come."""
        raise NotImplementedError

    def outgoing(self, now: float) -> bytes:
        """What to write to the port. Call it after any other method."""
        raise NotImplementedError

    def deadline(self) -> float:
        """When `receive` and `outgoing` are next due, if nothing happens before."""
        raise NotImplementedError

    def configure(self, devices: Sequence[Device], idle: bytes | bytearray) -> None:
        """Answer a `Hello`, or rewire a live board. A `Snapshot` follows."""
        raise NotImplementedError

    def show(self, memory: bytes | bytearray) -> None:
        """Set the whole output memory. The newest wins, and only differences are sent."""
        raise NotImplementedError

    def renew_lease(self) -> None:
        """Let leased outputs, such as a shaker, run for another 250 ms."""
        raise NotImplementedError

    def request_stats(self) -> None:
        raise NotImplementedError

    def watch_raw(self, on: bool) -> None:
        raise NotImplementedError

    def inject(self, pin: int, value: int | None) -> None:
        """Override a pin where the firmware samples it, in `PinValue`'s units. None ends that."""
        raise NotImplementedError

    def close(self) -> bytes:
        """The last bytes to write: they put the board's outputs to idle at once."""
        raise NotImplementedError

    @property
    def health(self) -> Health:
        raise NotImplementedError
