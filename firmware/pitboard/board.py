"""One configuration's devices and output memory, and the turns in which they are served.

A device is `down` until its `setup` has ended, and again after an OSError."""

from array import array

from pitboard.binding import bind
from pitboard.clock import ticks_us
from pitboard.driver import STALE, Driver
from pitboard.outbox import Outbox
from pitboard.pins import Pins
from pitboard.ticker import Ticker
from pitwire import TICKS
from pitwire.frames import word_at
from pitwire.records import BACK, HAS_DATA, MISSING, UNREADABLE
from pitwire.viper import ptr8, ptr32, viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TICK_EVERY_BYTES = 512  # while the memory is searched
_WRITES_IN_A_ROW = 4
_RETRY_US = 500_000
_PADDING = 255  # the owner of a byte that lies between two devices


class ConfiguredBoard:
    def __init__(self, config: bytearray, outbox: Outbox) -> None:
        self.config = config
        self.outbox = outbox
        self.ticker = Ticker()
        self.tick = self.ticker.tick
        self.pins = Pins(outbox, self.ticker)
        size = word_at(config, 0)
        self.idle = memoryview(config)[len(config) - size :]
        self.memory = bytearray(self.idle)
        self.stale = bytearray(size)  # It has a 1 for each byte that its chip has yet to get.
        self.none_stale = bytearray(size)  # Comparing with this is far quicker than a search.
        self.shared: "dict[object, Any]" = {}  # Drivers share such things as a bus here.
        self.leased = False
        self.devices: "list[Driver]" = []
        self.urgent: "list[Driver]" = []  # the chips that carry a knob or a sensor
        self.down: "list[Driver]" = []
        self.is_built = False
        self.scanned: "list[Driver]" = []
        self.scanned_at = 0  # This is when the next device in line was last scanned.
        self._scan_times = array("I")
        self._scan_at = self._write_at = self._writes = 0
        self._owners = bytearray(bytes([_PADDING]) * size)
        self._refreshed: "list[Driver]" = []
        self._config_at = 2
        self._refresh_at = 0
        bind(self, "refresh_next", "_report", "scan", "write_next")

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
        params_end = self._config_at = end + 6 + 2 * (count & ~HAS_DATA)
        if address + size > len(self.memory):  # Machine code would write past its end.
            raise ValueError("a device lies outside the output memory")
        device = module.Device(self, address, size)
        if count & HAS_DATA:
            self._config_at += 2 + word_at(config, params_end)
            device.data = memoryview(config)[params_end + 2 : self._config_at]
        device.attach(*[word_at(config, at) for at in range(end + 6, params_end, 2)])
        self._owners[address : address + size] = bytes([device.index]) * size
        self.devices.append(device)

    def _start(self) -> None:
        self.down = self.devices[:]
        for device in self.devices:
            device.prepare()
            if type(device).setup is Driver.setup:  # a knob must not queue behind a display
                self._mark_up(device)
        self._scan_times = array("I", [0] * len(self.devices))
        self.scanned = [device for device in self.devices if device.scans]
        self.urgent = [device for device in self.devices if device.ticks]
        self._refreshed = [device for device in self.devices if device.refreshes]
        self.is_built = True
        self.ticker.start()

    def scan_urgent(self) -> None:
        for device in self.urgent:
            if device.is_up:
                try:
                    device.scan(ticks_us())
                except OSError:
                    self._mark_missing(device)
                self.tick()

    @viper
    def scan(self, age_us: int, for_us: int) -> bool:
        """Scan on from where the last call stopped, while the next device has waited `age_us`.
        None is begun after `for_us`, and the result is then True if it is due."""
        scanned = self.scanned
        count = int(len(scanned))
        times = ptr32(self._scan_times)
        tick = self.tick
        at = int(self._scan_at)
        began = int(ticks_us())
        now = began
        is_due = count > 0
        while is_due:
            is_due = now - times[at] & TICKS >= age_us
            if not is_due or now - began & TICKS >= for_us:
                self.scanned_at = times[at]
                break
            times[at] = now
            device = scanned[at]
            at += 1
            if at == count:
                at = 0
            if device.is_up:
                try:
                    device.scan(now)
                except OSError:
                    self._mark_missing(device)
            now = int(tick())
        self._scan_at = at
        return is_due

    @viper
    def write_next(self) -> bool:
        """Make one write, with the devices taking turns. False if none of them could."""
        stale = ptr8(self.stale)
        size = int(len(self.stale))
        at = int(self._write_at)
        left = size
        while left > 0:
            if at >= size:
                at = 0
            end = at + 1
            if stale[at]:
                owner = int(self._owners[at])
                if owner == _PADDING:
                    stale[at] = 0
                else:
                    device = self.devices[owner]
                    end = int(device.address) + int(device.size)
                    if self._write(device, at):
                        self._note_write(device)
                        return True
            elif not left & _TICK_EVERY_BYTES - 1:
                self.tick()
            left -= end - at
            at = end
        return False

    def _note_write(self, device: Driver) -> None:
        """A device keeps its turn for a few writes, as characters in a row cost less."""
        self._writes = (
            (self._writes + 1) % _WRITES_IN_A_ROW if self._write_at == device.address else 1
        )
        self._write_at = device.address + (0 if self._writes else device.size)

    @viper
    def _write(self, device: Driver, lowest: int) -> bool:
        """`lowest` is the address of a stale byte of the device's."""
        stale = ptr8(self.stale)
        address = int(device.address)
        end = address + int(device.size)
        # Carry on from the last cell, or one that keeps changing would starve later ones.
        at = address + int(device.next_cell)
        while at < end and not stale[at]:
            at += 1
        if at >= end:
            at = lowest
        done = 0
        if device.is_up:
            try:
                done = int(device.write(at - address))
            except OSError:
                self._mark_missing(device)
        # A missing chip's bytes are dropped, since its set-up marks them again.
        if done < 0 or done > end - at or not device.is_up:
            done = end - at
        for index in range(at, at + done):
            stale[index] = 0
        device.next_cell = at + done - address
        return done > 0

    def setup_slice(self) -> bool:
        """Take a device that is down one step through its set-up. False if all are waiting."""
        now = ticks_us()
        for device in self.down:
            if now - device.rested_at & TICKS >= device.rest_us:
                # The host must hear of a loss before it hears the readings that follow it.
                if device.health_unsent:
                    self._report(device)
                    continue
                try:
                    if device.setting_up is None:
                        device.setting_up = device.setup()
                    device.rest_us = next(device.setting_up)
                    device.rested_at = ticks_us()
                except StopIteration:
                    self._mark_up(device)
                except OSError:
                    self._mark_missing(device)
                return True
        return False

    def refresh_next(self) -> None:
        if self._refreshed:
            self._refresh_at = (self._refresh_at + 1) % len(self._refreshed)
            device = self._refreshed[self._refresh_at]
            if device.is_up:
                try:
                    device.refresh()
                except OSError:
                    self._mark_missing(device)
            self._report(device)

    @viper
    def show(self, image: "bytearray | memoryview") -> None:
        memory = ptr8(self.memory)
        stale = ptr8(self.stale)
        wanted = ptr8(image)
        size = int(len(self.memory))
        if int(len(image)) != size:
            raise ValueError("the image is not the size of the memory")
        for index in range(size):
            if memory[index] != wanted[index]:
                memory[index] = wanted[index]
                stale[index] = 1

    def resync(self) -> None:
        self.pins.resync()
        for device in self.devices:
            device.health_unsent = device.health_unsent or device.missing or device.warnings != 0
            self._report(device)

    def stop(self) -> None:
        self.ticker.stop()
        for device in self.devices:
            try:
                device.stop()
            except Exception:  # whatever is wrong with one, the others must still go dark
                pass
        self.pins.stop()

    def _mark_up(self, device: Driver) -> None:
        self.down.remove(device)
        device.is_up = True
        device.setting_up = None
        self.stale[device.address : device.address + device.size] = STALE * device.size
        self._set_missing(device, False)

    def _mark_missing(self, device: Driver) -> None:
        device.note_failure()
        if device.is_up:
            self.down.append(device)
            self.pins.forget(device)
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
            self.outbox.put((MISSING if device.missing else BACK) | device.warnings | device.index)
            if device.missing:
                for bank in device.provided:
                    self.outbox.put_timed(UNREADABLE | bank.first_pin, device.rested_at)
