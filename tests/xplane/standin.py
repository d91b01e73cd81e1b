"""The model of X-Plane on a loopback port, served by a thread."""

import time

from tests.devicelink.standin import UdpServer
from tests.xplane.model import Model


class StandIn(UdpServer):
    def __init__(self, model=None):
        super().__init__()
        self.model = model or Model()
        self._frame_due = 0.0

    def start(self):
        self.model.restart()
        return super().start()

    def take(self, packet, sender):
        self.model.take(packet, sender)

    def frame(self):
        # A frame also ends after 100 requests: on a busy machine they pile up, through no fault of
        # the client's. The limit is tested on the simulated clock.
        now = time.monotonic()
        if now >= self._frame_due or self.model.requests >= 100:
            self._frame_due = now + 1 / 60
            for address, packet in self.model.frame(now):
                self.reply(address, packet)
