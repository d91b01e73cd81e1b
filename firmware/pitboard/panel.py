"""One configuration's devices and output memory, and the slices in which they are served."""

from pitboard.clock import ticks_us
from pitboard.driver import STALE, Driver
from pitboard.outbox import Outbox
from pitboard.pins import Pins
from pitwire import TICKS
from pitwire.frames import word_at
from pitwire.records import BACK, MISSING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from pitboard.bank import Bank

# No further work is begun after these, so that a slice lasts about a millisecond.
_SCAN_US = 800
_WRITE_US = 300
_RETRY_US = 500_000
_PADDING = 255  # the owner of a byte that lies between two devices


class Panel:
    def __init__(self, config: bytearray, outbox: Outbox) -> None:
        self.config = config
        self.outbox = outbox
        self.pins = Pins(outbox)
        self._gpio_banks: "list[Bank]" = []  # none is sampled until it has all its pins
        size = word_at(config, 0)
        self.idle = memoryview(config)[len(config) - size :]
        self.memory = bytearray(self.idle)
        self.stale = bytearray(size)
        self.shared: "dict[object, Any]" = {}  # for what drivers share, such as a bus
        self.leased = False  # true while the host's lease runs
        self.devices: "list[Driver]" = []
        self.ticked: "list[Driver]" = []
        self.down: "list[Driver]" = []
        self.is_built = False
        self.round_left = 0
        self._owners = bytearray(bytes([_PADDING]) * size)
        self.scanned: "list[Driver]" = []
        self._refreshed: "list[Driver]" = []
        self._config_at = 2
        self._write_at = self._refresh_at = 0

    def build_next(self) -> None:
        """Make one device. Importing a driver is slow, and the link is served between them."""
        config, at = self.config, self._config_at
        if at == len(config) - len(self.idle):
            self._start()
            return
        end = at + 1 + config[at]
        module = __import__(
            "pitboard.drivers." + bytes(config[at + 1 : end]).decode(), {}, {}, ["*"]
        )
        address, size, count = (
            word_at(config, end),
            word_at(config, end + 2),
            word_at(config, end + 4),
        )
        self._config_at = end + 6 + 2 * count
        device = module.Device(self, address, size)
        device.attach(*[word_at(config, at) for at in range(end + 6, self._config_at, 2)])
        self._owners[address : address + size] = bytes([device.index]) * size
        self.devices.append(device)

    def _start(self) -> None:
        self.down = self.devices[:]
        for device in self.devices:
            device.prepare()
            if type(device).setup is Driver.setup:  # a knob must not queue behind a display
                self._raise(device)
        self.ticked = [device for device in self.devices if device.ticks]
        self.scanned = [device for device in self.devices if device.scans]
        self._refreshed = [device for device in self.devices if device.refreshes]
        self._gpio_banks = self.pins.gpio_banks
        self.is_built = True

    def tick(self) -> None:
        for bank in self._gpio_banks:
            closed = 0
            for read, bit in bank.gpios:
                if not read():
                    closed |= bit
            if closed != bank.quiet:
                bank.feed(closed, ticks_us())
        if self.ticked:
            self._tick_devices()

    def _tick_devices(self) -> None:
        for device in self.ticked:
            if device.is_up:
                try:
                    device.tick(ticks_us())
                except OSError as error:
                    self._lose(device, error)

    def scan_slice(self) -> bool:
        """Go on with the round, and tick if that took long. True if some of it is left."""
        began = now = ticks_us()
        left = self.round_left
        took = 0
        while left and took < _SCAN_US:
            device = self.scanned[-left]
            left -= 1
            if device.is_up:
                try:
                    device.scan(now)
                except OSError as error:
                    self._lose(device, error)
                now = ticks_us()
                took = now - began & TICKS
        self.round_left = left
        if took > _WRITE_US:
            self.tick()
        return left > 0

    def write_slice(self) -> bool:
        """Write changed cells, with the devices taking turns. False if there were none."""
        stale = self.stale
        began = ticks_us()
        wrote = False
        first = -1
        while not wrote or ticks_us() - began & TICKS < _WRITE_US:
            at = stale.find(STALE, self._write_at)
            if at < 0:
                at = stale.find(STALE)
            if at < 0 or at == first:
                break
            if self._owners[at] == _PADDING:
                stale[at] = 0
                continue
            device = self.devices[self._owners[at]]
            self._write_at = device.address + device.size
            if self._write_cell(device, at):
                wrote = True
            elif first < 0:
                first = at
        return wrote

    def _write_cell(self, device: Driver, lowest: int) -> bool:
        stale = self.stale
        # Carry on from the last cell, or one that keeps changing would starve those after it.
        at = stale.find(STALE, device.address + device.next_cell, self._write_at)
        if at < 0:
            at = lowest
        done = min(32, self._write_at - at)  # dropped if it is down: set-up marks them again
        if device.is_up:
            try:
                done = device.write(at - device.address)
            except OSError as error:
                self._lose(device, error)
        for index in range(at, at + done):
            stale[index] = 0
        device.next_cell = at + done - device.address
        return done > 0

    def mend_slice(self) -> bool:
        """Take a device that is down one step through its set-up. False if all are waiting."""
        now = ticks_us()
        for device in self.down:
            if now - device.rested_at & TICKS >= device.rest_us:
                try:
                    if device.setting_up is None:
                        device.setting_up = device.setup()
                    device.rest_us = next(device.setting_up)
                    device.rested_at = ticks_us()
                except StopIteration:
                    self._raise(device)
                except OSError as error:
                    self._lose(device, error)
                return True
        return False

    def refresh_next(self) -> None:
        if self._refreshed:
            self._refresh_at = (self._refresh_at + 1) % len(self._refreshed)
            device = self._refreshed[self._refresh_at]
            if device.is_up:
                try:
                    device.refresh()
                except OSError as error:
                    self._lose(device, error)
            self._report(device)

    def show(self, image: "bytearray | memoryview") -> None:
        memory = self.memory
        for index in range(len(memory)):
            if memory[index] != image[index]:
                memory[index] = image[index]
                self.stale[index] = 1

    def resync(self) -> None:
        self.pins.resync()
        for device in self.devices:
            device.health_unsent = device.health_unsent or device.missing
            self._report(device)

    def stop(self) -> None:
        for device in self.devices:
            try:
                device.stop()
            except Exception:  # whatever is wrong with one, the others must still go dark
                pass
        self.pins.stop()

    def _raise(self, device: Driver) -> None:
        self.down.remove(device)
        device.is_up = True
        device.setting_up = None
        self.stale[device.address : device.address + device.size] = STALE * device.size
        self._set_missing(device, False)

    def _lose(self, device: Driver, error: OSError) -> None:
        device.note_failure(error)
        if device.is_up:
            self.down.append(device)
        device.is_up = False
        device.setting_up = None
        device.rested_at = ticks_us()
        device.rest_us = _RETRY_US
        self._set_missing(device, True)

    def _set_missing(self, device: Driver, missing: bool) -> None:
        if device.missing != missing:
            device.missing = missing
            device.health_unsent = True
        self._report(device)

    def _report(self, device: Driver) -> None:
        if device.health_unsent and self.outbox.has_room():
            device.health_unsent = False
            self.outbox.put((MISSING if device.missing else BACK) | device.index)
