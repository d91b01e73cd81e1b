"""The boards whose ports may be opened unasked. Opening any other could reset a 3D printer."""

import contextlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from pitlink.home import home, write_atomically
from pitlink.link import ports
from pitlink.link.ports import UsbPort

# What makers put in every chip of a batch. Shorter ones, such as the CP2102's 0001, are too.
_STOCK_SERIALS = {"0123456789", "0123456789ABCDEF", "12345678", "123456789", "00000000"}
_SHORTEST_SERIAL = 8

_store_lock = threading.Lock()


class _Store(BaseModel):
    version: Literal[1] = 1
    boards: dict[str, str] = {}
    """Names by USB identity."""


@dataclass(frozen=True, slots=True)
class Survey:
    known: dict[str, str]
    """The name that each known board last had, by its port."""
    left_alone: list[UsbPort]
    """Unknown ports that may well be boards."""
    complaint: str | None = None


def store_path() -> Path:
    return home() / "known-boards.json"


def survey(named: Sequence[str] = ()) -> Survey:
    """Sort the USB ports that are there now, leaving out those that the user has named."""
    store, complaint = _load()
    skipped = set(map(ports.canonical, named))
    known, left_alone = {}, []
    for usb in ports.usb_ports():
        if ports.canonical(usb.device) in skipped:
            continue
        if name := store.boards.get(_by_serial(usb)) or store.boards.get(_by_socket(usb)):
            known[usb.device] = name
        elif usb.likely:
            left_alone.append(usb)
    return Survey(known, left_alone, complaint)


def left_alone_text(usb: UsbPort) -> str:
    return f"left {usb} alone. If it is a panel, `pitlink run --port {usb.device}` makes it known"


def remember(port: str, name: str) -> None:
    """Make the board on a port known. A port that is not USB has nothing to be known by."""
    present = ports.usb_ports()
    for usb in present:
        if ports.canonical(usb.device) != ports.canonical(port):
            continue
        # Without a home to write in, the only loss is that --port is needed again.
        with _store_lock, contextlib.suppress(OSError):
            store, _ = _load()
            store.boards.pop(_by_serial(usb), None)
            store.boards.pop(_by_socket(usb), None)
            identity = _by_serial(usb) if _has_own_serial(usb, present) else _by_socket(usb)
            store.boards[identity] = name
            write_atomically(store_path(), store.model_dump_json(indent=2) + "\n")


def _has_own_serial(usb: UsbPort, present: Sequence[UsbPort]) -> bool:
    serial = usb.serial_number or ""
    sharing = sum(_by_serial(other) == _by_serial(usb) for other in present)
    return len(serial) >= _SHORTEST_SERIAL and serial not in _STOCK_SERIALS and sharing == 1


def _by_serial(usb: UsbPort) -> str:
    return f"{usb.vid:04X}:{usb.pid:04X} serial {usb.serial_number}"


def _by_socket(usb: UsbPort) -> str:
    return f"{usb.vid:04X}:{usb.pid:04X} socket {usb.location or usb.device}"


def _load() -> tuple[_Store, str | None]:
    try:
        return _Store.model_validate_json(store_path().read_bytes()), None
    except FileNotFoundError:
        return _Store(), None
    except (OSError, ValidationError):
        return _Store(), (
            f"{store_path()} cannot be read, so no board is known. Delete it, and give each "
            "board's port once with --port"
        )
