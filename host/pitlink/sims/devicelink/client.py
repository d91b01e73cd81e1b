"""The session with IL-2, on a socket and the real clock."""

from pitlink.contract.sim import Match, Wanted
from pitlink.sims.devicelink.dialect import DIALECT
from pitlink.sims.devicelink.keys import Kind, matching
from pitlink.sims.devicelink.session import DEFAULT_RATE, Session
from pitlink.sims.udp import UdpSim

_PARTS = {
    Kind.AXIS: "lever",
    Kind.TOGGLE: "switch",
    Kind.STEP: "knob",
    Kind.CHOICE: "selector",
    Kind.HOLD: "button",
    Kind.PULSE: "button",
}


class DeviceLink(UdpSim):
    dialect = DIALECT

    def __init__(self, host: str, port: int) -> None:
        super().__init__(host, port)
        rate = self.setting("PITLINK_DEVICELINK_HZ", range(10, 201), DEFAULT_RATE)
        self.session = Session(host, port, self.transmit, self.report, rate)

    async def search(self, words: str, limit: int = 50, wanted: Wanted = None) -> list[Match]:
        return [
            Match.bare(key.name, f"{key.kind}: {key.meaning}", _PARTS.get(key.kind, ""))
            for key in matching(words)
            if wanted is None or (key.sets if wanted == "input" else key.get)
        ][:limit]


connect = DeviceLink
