"""A configuration of any allowed size arrives."""

import random
from dataclasses import replace

from pitlink.link.protocol.connection import Connection
from pitlink.link.protocol.events import Snapshot
from tools.firmware.rig import Rig
from tools.firmware.scenes import board_of


def test_the_far_end_of_a_large_configuration_costs_no_more_than_its_start():
    rig = Rig(board_of("led.lamp.pin = 4", "esp32s3"))
    data = random.Random(0).randbytes(64_000)
    rig.layout.devices[0] = replace(rig.layout.devices[0], data=data)
    with rig.board:
        rig.host = Connection(0)
        rig.wait(Snapshot, seconds=10)
        assert rig.host.counters.bytes_out < 1.7 * len(data)
