"""A model of IL-2 as DeviceLink shows it, faults included. It uses nothing of pitlink's."""

from collections import Counter
from dataclasses import dataclass, field

LIMIT = 2048
GEAR, CANOPY = 164, 212
TOGGLES = (100, 104, 162, GEAR, 172, 174, 190, CANOPY, 214, 216)
HOLDS = (180, 182, 184, 186, 188, 220, 378, 420, 430)
AXES = range(80, 100, 2)
PER_ENGINE = range(62, 76, 2)
INSTRUMENTS = range(28, 76, 2)
GETS = {2, 4, 6, 20, 22, 24, 26, *INSTRUMENTS, *AXES, *TOGGLES, *HOLDS[:6], 106, 108, 110, 112}
GETS |= {300, 348}
SETS = {11, *range(81, 210, 2), *range(213, 218, 2), 221, 223, *range(301, 450, 2)} - {339}


def two_decimals(number: float) -> str:
    """With the game's fault: hundredths that round to 100 are not carried."""
    whole = int(abs(number))
    return f"{'-' if number < 0 else ''}{whole}.{int((abs(number) - whole) * 100 + 0.5):02}"


def split_request(packet: bytes) -> list[tuple[int, list[str]]]:
    """Keys and their values, up to the first fault."""
    if packet[:1] != b"R":
        return []
    text = [chr(byte) for byte in packet[1:LIMIT] if 0x21 <= byte <= 0x7E]
    groups: list[list[str]] = []
    at = 0
    while at < len(text):
        char, following = text[at], text[at + 1 : at + 2]
        if char == "/":
            groups.append([""])
        elif not groups:
            return []
        elif char == "\\" and following in (["\\"], ["/"]):
            groups[-1][-1] += following[0]
            at += 1
        elif char == "\\":
            groups[-1].append("")
        else:
            groups[-1][-1] += char
        at += 1
    if groups and len(groups[-1]) == 1 and not 0x21 <= packet[-1] <= 0x7E:
        groups.pop()
    keys = []
    for key, *values in groups:
        if not key.isdigit() or not int(key):
            break
        keys.append((int(key), values))
    return keys


@dataclass
class Engine:
    selected: bool = True
    magnetos: int = 0
    supercharger: int = 0
    axes: dict[int, float] = field(default_factory=lambda: {80: -1.0, 92: 1.0})
    gauges: dict[int, float] = field(default_factory=lambda: dict.fromkeys(PER_ENGINE[1:], 0.0))


class Game:
    """Starts parked. A test changes the attributes; `ran` has every set key that was received."""

    def __init__(
        self, engines: int = 1, gear_seconds: float = 1.0, canopy_seconds: float = 3.0
    ) -> None:
        self.gear_seconds, self.canopy_seconds = gear_seconds, canopy_seconds
        self.online = self.autopilot = self.is_paused = False
        self.mods: dict[int, float] = {}
        self.ran: list[tuple[int, list[str]]] = []
        self.flips: Counter[int] = Counter()
        self.oversized = 0
        self._clock: float | None = None
        self.start_mission(engines=engines)

    def start_mission(
        self, aircraft: str = "Bf-109G-2", engines: int = 1, hour: float = 12.0
    ) -> None:
        self.aircraft, self.hour, self.in_mission, self.on_ground = aircraft, hour, True, True
        self.engines = [Engine() for _ in range(engines)]
        self.gauges = dict.fromkeys(range(30, 56, 2), 0.0)
        self.axes = dict.fromkeys(AXES, 0.0) | {82: -1.0, 90: -1.0}
        self.switches = dict.fromkeys(TOGGLES, 0) | {GEAR: 1}
        self.held = dict.fromkeys(HOLDS, 0)
        self.legs, self.hood = 1.0, 0.0
        self.seat, self.seats, self.fov = 0, 10, 70.0

    def take_off(self) -> None:
        self.on_ground = False
        self.gauges.update({30: 300.0, 40: 1000.0})
        for engine in self.engines:
            engine.gauges[64] = 2400.0

    def count(self, key: int) -> int:
        return sum(ran == key for ran, _ in self.ran)

    def serve(self, packet: bytes, now: float) -> bytes | None:
        """The reply, or None for silence."""
        self._advance(now)
        reply = ""
        for key, values in split_request(packet):
            if key % 2:
                self.ran.append((key, values))
                if self._can_set(key):
                    self._set(key, values)
            elif self._can_get(key) and (answer := self._get(key, values)):
                escaped = (str(v).replace("\\", "\\\\").replace("/", "\\/") for v in answer)
                reply += f"/{key}" + "".join(f"\\{value}" for value in escaped)
        self.oversized += len(reply) >= LIMIT
        return bytes(ord(c) & 0x7F for c in "A" + reply) if 0 < len(reply) < LIMIT else None

    def _advance(self, now: float) -> None:
        elapsed = 0 if self._clock is None or self.is_paused else now - self._clock
        self._clock = now
        self.hour = (self.hour + elapsed / 3600) % 24

        def towards(position: float, goal: float, seconds: float) -> float:
            reach = elapsed / seconds if seconds else 1
            return min(goal, position + reach) if goal > position else max(goal, position - reach)

        self.legs = towards(self.legs, self.switches[GEAR], self.gear_seconds)
        self.hood = towards(self.hood, self.switches[CANOPY], self.canopy_seconds)

    def _can_get(self, key: int) -> bool:
        if key in (2, 4, 6):
            return True
        withheld = self.online and key in INSTRUMENTS
        return self.in_mission and (key in GETS or key in self.mods) and not withheld

    def _can_set(self, key: int) -> bool:
        refused = (self.autopilot and key < 300) or (self.switches[100] and key in (85, 87, 89))
        return self.in_mission and (key in SETS or key - 1 in self.mods) and not refused

    def _get(self, key: int, values: list[str]) -> list[object] | None:
        index = int(values[0]) if values and values[0].isdigit() else 0
        if key == 4:
            index -= index % 2
            return [index, int(self._can_get(index))] if index in GETS else None
        if key == 6:
            index += 1 - index % 2
            return [index, int(self._can_set(index))] if index in SETS else None
        if key in PER_ENGINE:
            if index >= len(self.engines):
                return None
            engine = self.engines[index]
            gauge = engine.magnetos if key == 62 else two_decimals(engine.gauges[min(key, 72)])
            return [index, gauge]
        value = self._plain_values()[key]
        return [two_decimals(value) if isinstance(value, float) else value]

    def _plain_values(self) -> dict[int, object]:
        first = next((engine for engine in self.engines if engine.selected), self.engines[0])
        return {
            2: "1.00",
            20: f"{self.hour:.7G}",
            22: self.aircraft,
            24: self.seats,
            26: self.seat,
            28: len(self.engines),
            300: self.seat,
            348: self.fov,
            **self.gauges,
            **self.axes,
            **first.axes,
            **self.switches,
            **self.held,
            **dict.fromkeys((56, 58, 60), float(self.legs)),
            **dict.fromkeys((106, 108), first.magnetos),
            **dict.fromkeys((110, 112), first.supercharger),
            GEAR: float(self.switches[GEAR]),
            CANOPY: int(self.hood == 1),
            **self.mods,
        }

    def _set(self, key: int, values: list[str]) -> None:
        selected = [engine for engine in self.engines if engine.selected]
        if key - 1 in AXES:
            self._move_axis(key - 1, values, selected)
        elif key - 1 in HOLDS and len(values) == 1:
            self.held[key - 1] = int(values[0] == "1")
        elif key - 1 in self.mods:
            self.mods[key - 1] = float(values[0]) if values else 1 - self.mods[key - 1]
        elif key - 1 in TOGGLES:
            if key - 1 != GEAR or not (self.on_ground or self.legs != self.switches[GEAR]):
                self.switches[key - 1] = 1 - self.switches[key - 1]
                self.flips[key - 1] += 1
        elif key in (107, 109):
            for engine in selected:
                engine.magnetos = min(3, max(0, engine.magnetos + 108 - key))
        elif key in (111, 113):
            for engine in selected:
                engine.supercharger = min(2, max(0, engine.supercharger + 112 - key))
        elif key in (115, 117) or 123 <= key <= 137:
            for number, engine in enumerate(self.engines):
                engine.selected = key in (115, 123 + 2 * number)
        elif 301 <= key <= 321:
            self.seat = (self.seat + 1 if key == 301 else (key - 303) // 2) % self.seats
        elif 323 <= key <= 347:
            self.fov = 50.0 if key == 337 else 90 - (key - 323) * 2.5
        elif key == 401:
            self.autopilot = not self.autopilot

    def _move_axis(self, axis: int, values: list[str], selected: list[Engine]) -> None:
        try:
            value = round(min(1.0, max(-1.0, float(values[0]))) * 125) / 125
        except (IndexError, ValueError):
            return
        least = {80: 1 / 55, 92: 2 / 50}.get(axis)
        if least is None:
            self.axes[axis] = value
            return
        for engine in selected:
            if abs(engine.axes[axis] - value) >= least:
                engine.axes[axis] = value
