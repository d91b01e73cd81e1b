"""Receives many numbers through one listener.

FlightGear's cost grows with the square of its listeners, so past a point a script in the sim writes
each frame's changes into a single string.
"""

import math
import secrets
from collections.abc import Callable, Mapping
from importlib.resources import files

from pitlink.contract.actions import Value
from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.paths import normal_path

LEASE_FRAMES = 600
"""The script ends by itself this long after the bridge last spoke, so a crash leaves no load."""
ROUNDS_TO_START = 10

_EXACT_DIGITS = 13
"""Nasal spells 25.5 as 25.49999999999999."""
_SCRIPT = files(__package__).joinpath("packer.nas").read_text(encoding="utf-8")


class Packer:
    def __init__(self, send: Callable[[str], None], samples: Mapping[str, Value]) -> None:
        """`samples` gives the paths, and by example the type of each."""
        self.paths = frozenset(samples)
        self.broken = False
        """Changes were missed, so this packer has to be replaced."""
        self._send = send
        self._slots = [(path, isinstance(value, bool)) for path, value in samples.items()]
        self._serial = self._rounds = 0
        home = f"/sim/pitlink/packer-{secrets.token_hex(4)}"
        self.output, self._lease = f"{home}/changes", f"{home}/lease"
        paths = " ".join(map(normal_path, samples))
        send(messages.about("addListener", self.output))
        args = {"script": _SCRIPT, "home": home, "paths": paths, "frames": LEASE_FRAMES}
        send(messages.command("nasal", args))

    @property
    def started(self) -> bool:
        return self._serial > 0

    @property
    def never_started(self) -> bool:
        return not self.started and self._rounds > ROUNDS_TO_START

    def renew(self) -> None:
        self._rounds += 1
        self._send(messages.assign(self._lease, LEASE_FRAMES))

    def stop(self) -> None:
        self._send(messages.about("removeListener", self.output))
        self._send(messages.assign(self._lease, 0))

    def unpack(self, text: str) -> dict[str, Value | None]:
        serial, *entries = text.split(" ")
        if serial == str(self._serial):  # a listener may repeat itself
            return {}
        self._serial += 1
        self.broken |= serial != str(self._serial)
        changed: dict[str, Value | None] = {}
        try:
            for entry in entries:
                slot, _, digits = entry.partition("=")
                path, is_bool = self._slots[int(slot)]
                # Each gets the type that a listener would have given it.
                if not math.isfinite(number := float(digits)):
                    changed[path] = None
                elif is_bool:
                    changed[path] = bool(number)
                else:
                    if len(digits) > _EXACT_DIGITS:
                        number = float(f"{number:.13g}")
                    changed[path] = int(number) if number.is_integer() else number
        except (ValueError, IndexError):
            self.broken = True
        return changed
