"""The session with IL-2, on a socket and the real clock."""

from pitlink.sims.devicelink.dialect import DIALECT
from pitlink.sims.devicelink.session import DEFAULT_RATE, Session
from pitlink.sims.udp import UdpSim


class DeviceLink(UdpSim):
    dialect = DIALECT

    def __init__(self, host: str, port: int) -> None:
        super().__init__(host, port)
        rate = self.setting("PITLINK_DEVICELINK_HZ", range(10, 201), DEFAULT_RATE)
        self.conversation = Session(host, port, self.transmit, self.report, rate)


connect = DeviceLink
