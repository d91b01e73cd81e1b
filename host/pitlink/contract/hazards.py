"""The one policy on hazards: what only a hand may set off, and which of its values are harmless.

No sim says what is dangerous, so hazards are recognised by the words in their names. A wrong guess
costs little in one direction only: a control that is taken for a hazard is merely left out of a
sync. So the policy errs that way, and a board file can overrule it with `hazard` and `safe`.
"""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from pitlink.contract.actions import Setting, Target, Value, Way
from pitlink.contract.values import agrees

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_GEAR = r"\b(?:landing|ldg|main|nose)?(?:gear|undercarriage)"
_GEAR_ITSELF = re.compile(rf"{_GEAR}s?\b")
_GEAR_LEVER = re.compile(
    rf"{_GEAR} ?(?:down|dn|up|lever|handle|switch|toggle|cmd|command|selector|retract|extend|pos)"
)
_MEANS_DOWN = re.compile(r"down\b|\bdn\b|extend|deploy|(?:cmd|pos|position) norm|handle status")
_MEANS_UP = re.compile(r"(?:\b|gear)up\b|retract|toggle")
_LEGS = re.compile(r"deploy|\bpos(?:ition)?\b")
_ESCAPE = re.compile(r"(?<!r)eject|jettison|\bbail(?: ?out)?\b|\bbrs\b|chute|\bdrop ?tank")
_FIRING = (
    r"\b(?:weapon|armament|cannon|bomb|rocket|missile|torpedo|pickle|squib"
    r"|(?:machine)?guns?\b(?! pods$)|fire ?(?:bottle|agent|handle|btn|button|ext)"
    r"|fire (?:\w+ ){0,2}\w*disch)|extinguish"
)
_FIRING_IN_A_SCRIPT = re.compile(_FIRING)
# Scripts use these two words for sounds and timers, so they count only in a name.
_FIRING_IN_A_NAME = re.compile(rf"{_FIRING}|\b(?:fire|triggers?)\b")
# After a dangerous word, one of these makes it the name of something else, as in "gear light".
_ACCESSORY = re.compile(r"\b(?:lights?|lamps?|horn|warning|test|breaker|cb|sight)\b")
_GEAR_ACCESSORY = re.compile(r"\b(?:brakes?|steer|steering|lock|pump)\b")


class Danger(StrEnum):
    """What a hazard might do, in words that can follow "could"."""

    GEAR = "raise the gear"
    ESCAPE = "eject or jettison something"
    FIRING = "fire something"
    DECLARED = "set off a hazard"


@dataclass(frozen=True, slots=True)
class Hazard:
    danger: Danger
    safe: tuple[Value, ...] = ()
    """The values that are known to be harmless."""
    words: frozenset[str] = frozenset()
    """The words for firing in its scripts. They show that two scripts work the same weapon."""
    is_only_named: bool = False
    """Nothing but the control's own name suggests it."""

    def allows(self, value: Setting | None) -> bool:
        """None stands for an action whose result is not known beforehand."""
        if value is None or isinstance(value, tuple):
            return False
        return any(agrees(value, safe) for safe in self.safe)


def hazard_of(
    control: str, target: Target, declared: bool | None = None, safe: tuple[Value, ...] = ()
) -> Hazard | None:
    """`declared` and `safe` are what the board file says, if it says anything."""
    if declared is False:
        return None
    found = _recognise(control, target)
    if safe:
        return Hazard(found.danger if found else Danger.DECLARED, safe)
    if declared and not (found and found.danger is Danger.GEAR):
        return Hazard(Danger.DECLARED)
    return replace(found, safe=()) if found and declared else found


def is_end_of(release: Hazard, press: Hazard | None) -> bool:
    """Whether a script that names a weapon only stops the firing that another one began."""
    if not press or release.danger is not Danger.FIRING or press.danger is not Danger.FIRING:
        return False
    return release.is_only_named or (bool(release.words) and release.words == press.words)


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text)).lower()


def _last_part(name: str) -> str:
    return _words(name.rpartition("/")[2])


def _danger_in(name: str) -> Danger | None:
    """FlightGear keeps the brakes under /controls/gear, so a path's last part counts most."""
    words, last = _words(name), _last_part(name)
    if _ESCAPE.search(words):
        return Danger.ESCAPE
    if _GEAR_ITSELF.search(last) or _GEAR_LEVER.search(words):
        rest = re.split(_GEAR, last)[-1]
        if not (_ACCESSORY.search(rest) or _GEAR_ACCESSORY.search(rest)):
            return Danger.GEAR
    if _FIRING_IN_A_NAME.search(words) and not _ACCESSORY.search(_FIRING_IN_A_NAME.split(last)[-1]):
        return Danger.FIRING
    return None


def _hazard_in_scripts(bindings: str) -> Hazard | None:
    words = _words(bindings)
    if _ESCAPE.search(words):
        return Hazard(Danger.ESCAPE)
    if firing := _FIRING_IN_A_SCRIPT.findall(words):
        return Hazard(Danger.FIRING, words=frozenset(firing))
    return Hazard(Danger.GEAR) if _GEAR_LEVER.search(words) else None


def _gear_down_value(name: str) -> tuple[Value, ...]:
    down, up = (bool(way.search(_last_part(name))) for way in (_MEANS_DOWN, _MEANS_UP))
    return () if down == up or "toggle" in name.lower() else (int(down),)


def _recognise(control: str, target: Target) -> Hazard | None:
    if target.is_gear and target.readback == target.name:
        return Hazard(Danger.GEAR, (1,))
    # Values are compared with the readback, so only its name can tell which of them are harmless.
    shown_by = target.readback or (target.name if target.ways == {Way.SET} else "")
    if (danger := _danger_in(shown_by)) is Danger.GEAR:
        # The legs lag behind the lever, so a toggle that goes by them may raise a lowered gear.
        shows_legs = shown_by != target.name and _LEGS.search(_last_part(shown_by))
        return Hazard(danger, () if shows_legs else _gear_down_value(shown_by))
    if danger:
        return Hazard(danger, (0,))
    if in_scripts := _hazard_in_scripts(target.bindings):
        return in_scripts
    if danger := _danger_in(target.name):
        # A script named gearDown raises the gear when it is given -1, so only a command is trusted.
        is_command = target.ways == {Way.PULSE} and not (target.bindings or target.readback)
        is_gear, last = danger is Danger.GEAR, _last_part(target.name)
        is_harmless = _gear_down_value(target.name) == (1,) if is_gear else last.endswith(" off")
        return None if is_command and is_harmless else Hazard(danger)
    danger = _danger_in(control)
    return Hazard(danger, is_only_named=True) if danger else None
