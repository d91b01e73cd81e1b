"""A UDP socket to one sim, which may come and go."""

import asyncio
import socket
from collections.abc import Callable

from pitlink.contract.notices import Notice

_RETRY = 1.0


class Channel(asyncio.DatagramProtocol):
    """The socket is connected, so the system discards packets from any other address."""

    def __init__(
        self,
        host: str,
        port: int,
        receive: Callable[[bytes], None],
        tell: Callable[[Notice], None],
    ) -> None:
        self._address = (host, port)
        self._receive = receive
        self._tell = tell
        self._transport: asyncio.DatagramTransport | None = None
        self._complained = self._congested = False

    async def open(self) -> None:
        """Return once there is a socket. Call it before each round of sending."""
        host, port = self._address
        # Both sims listen on IPv4 only, and `localhost` may resolve to ::1 first.
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        while self._transport is None:
            try:
                self._transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(
                    lambda: self, remote_addr=self._address, family=family
                )
            except (OSError, UnicodeError) as error:
                if not self._complained:
                    self._complained = True
                    self._tell(Notice(f"Cannot reach {host}:{port}: {error}. Check the address."))
                await asyncio.sleep(_RETRY)
                continue
            # The system may hand out the absent sim's own port, which would keep it from starting.
            ends = map(self._transport.get_extra_info, ("sockname", "peername"))
            if len(set(ends)) == 1:
                self.close()

    def send(self, packet: bytes) -> None:
        if self._transport and not self._congested:
            self._transport.sendto(packet)

    def close(self) -> None:
        if self._transport:
            self._transport.close()
            self._transport, self._congested = None, False

    def pause_writing(self) -> None:
        """A packet that had to queue would arrive late, which is worse than not at all."""
        self._congested = True

    def resume_writing(self) -> None:
        self._congested = False

    def datagram_received(self, data: bytes, addr: object) -> None:
        self._receive(data)

    def error_received(self, exc: Exception) -> None:
        # On Windows, asyncio may stop reading a socket that has met a closed port.
        self.close()
