"""An aircraft's inputs and outputs as a person is shown them: described, and ready to paste."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pitlink.config.editing.toml_values import inline_toml
from pitlink.contract.actions import Value
from pitlink.contract.ranking import ranked, words_in
from pitlink.contract.sim import Match, Wanted
from pitlink.expressions.templates import plain
from pitlink.sims.flightgear.aircraft import Aircraft
from pitlink.sims.flightgear.conditions import Formula, bounds, in_words, paths_in
from pitlink.sims.flightgear.effects import is_sound, without_sounds
from pitlink.sims.flightgear.indicators import Indicator
from pitlink.sims.flightgear.offers import Offer, offers_for

SERVO_SWEEP = 180
_LONGEST_CONDITION = 160
_LONGEST_SCRIPT = 60
_MOST_PATHS = 4
# A model has far more moving parts than switches, and most people look for a switch.
_OUTPUT_WEIGHT = 0.7
_BREAKER_WEIGHT = 0.75
_DARK_FACE_WEIGHT = 0.9
_WHILE_OFF = re.compile(r"lit while (?:not \S+|\S+ = 0)$")
_LAMP_WORDS = {"led", "lamp", "light"}
_SAYS_NOTHING = re.compile(
    r"controls?|instrumentation|systems?|sim|model|fdm|jsbsim|inputs?|outputs?|settings|switches"
    r"|cockpit|flight|norm|indicated|internal"
)


@dataclass(frozen=True)
class Entry:
    match: Match
    title: str
    words: str
    """All else by which it can be found."""
    offer: Offer | None = None
    """None for an output."""


class Listing:
    def __init__(self, aircraft: Aircraft) -> None:
        offers = [it for it in offers_for(aircraft.controls) if not _only_sounds(it)]
        self.entries = [*map(_input, offers), *_outputs(aircraft)]

    def matching(self, search: str, wanted: Wanted = None) -> list[Match]:
        entries = (it for it in self.entries if wanted != ("output" if it.offer else "input"))
        found = ranked(entries, search, _fields, _weight)
        return [entry.match for entry in found]


def _object(name: str) -> str:
    return name.partition("/")[2]


def _fields(entry: Entry) -> list[str]:
    return [f"{_object(entry.match.name)} {entry.title}", entry.words]


def _weight(entry: Entry) -> float:
    if not entry.offer:
        # Many lamps have a second object for their dark face, which is shown while they are off.
        is_dark_face = _WHILE_OFF.search(entry.match.description)
        return _OUTPUT_WEIGHT * (_DARK_FACE_WEIGHT if is_dark_face else 1)
    # A circuit breaker is called after the thing that it feeds.
    return _BREAKER_WEIGHT if "breaker" in f"{entry.title} {entry.words}".lower() else 1.0


def _title(path: str) -> str:
    """`/controls/lighting/beacon-switch` as "Lighting beacon switch"."""
    steps = [it for it in path.split("/") if it and not _SAYS_NOTHING.fullmatch(it)][-3:]
    # The sim counts from 0 and people from 1.
    counted = re.sub(r"\[(\d+)\]", lambda it: f" {int(it[1]) + 1}", " ".join(steps))
    words = (it for it in words_in(counted) if not _SAYS_NOTHING.fullmatch(it))
    title = " ".join(dict.fromkeys(it if it.isupper() else it.lower() for it in words))
    return title[:1].upper() + title[1:]


def _shortened(text: str, longest: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


def _entry(
    names: Sequence[str],
    match: Match,
    title: str,
    facts: Iterable[str],
    words: Iterable[str] = (),
    offer: Offer | None = None,
) -> Entry:
    description = "; ".join(filter(None, [title, *facts]))
    found_by = " ".join([match.kind, *words, *names])
    return Entry(match._replace(description=description), title, found_by, offer)


def _only_sounds(offer: Offer) -> bool:
    gestures = [*offer.control.gestures.values(), *offer.control.shifted.values()]
    return all(is_sound(binding) for it in gestures for binding in it.down + it.up)


def _action(offer: Offer) -> str:
    """What it does, for a control that is seen to change no property."""
    gestures = offer.control.shifted if "shift" in offer.keys else offer.control.gestures
    gesture = gestures.get(offer.keys.get("mouse", "left")) or next(iter(gestures.values()))
    calls = (
        without_sounds(str(it["script"]))
        if "script" in it
        else f"{it['command']} {it.get('dialog-name', '')}"
        for it in gesture.down + gesture.up
        if not is_sound(it) and "property" not in it
    )
    return _shortened(next(calls, ""), _LONGEST_SCRIPT)


def _input(offer: Offer) -> Entry:
    control, changes = offer.control, offer.changes
    paths = [*filter(None, [offer.readback, *changes])]
    action = "" if changes else _action(offer)
    title = control.tooltip or _title(paths[0] if paths else action.replace("/", " "))
    title += " (with Shift)" * ("shift" in offer.keys)
    title += f" ({offer.keys['mouse']} mouse button)" if "mouse" in offer.keys else ""
    positions = ", ".join(map(plain, offer.positions))
    more = f" and {len(changes) - _MOST_PATHS} more" * (len(changes) > _MOST_PATHS)
    facts = [
        f"{'ends' if offer.kind == 'lever' else 'positions'} {positions}" if positions else "",
        f"changes {', '.join(changes[:_MOST_PATHS])}{more}" if changes else "",
        f"runs {action}" if action else "",
        f"its position is {offer.readback}" if offer.readback not in (None, *changes) else "",
        offer.note,
    ]
    match = Match(control.name, "", offer.toml, offer.kind, offer.positions)
    return _entry(control.names, match, title.strip(), facts, [*paths, action], offer)


def _outputs(aircraft: Aircraft) -> Iterator[Entry]:
    clickable = {_object(name) for control in aircraft.controls for name in control.names}
    uses = Counter(path for it in aircraft.indicators if it.lit for path in set(paths_in(it.lit)))
    backlights: set[str] = set()
    for it in aircraft.indicators:
        if it.fault:
            continue
        if _is_window(it):
            yield _window(it)
        elif it.rotations and _object(it.name) not in clickable:
            yield _needle(it)
        elif it.own and len(it.drums) < 2 and repr(it.own) not in backlights:
            backlights |= {repr(it.own)} if it.is_backlight else set()
            yield _lamp(it, it.own, uses)


def _output(it: Indicator, kind: str, positions: tuple[Value, ...] = ()) -> Match:
    return Match(it.name, "", inline_toml({"control": it.name}), kind, positions)


def _lamp(it: Indicator, condition: Formula, uses: Counter[str]) -> Entry:
    # The lamp test and the power supply are in many conditions, so the rarest property tells most.
    paths = sorted(paths_in(condition), key=uses.__getitem__)
    subject = (_title(path).removesuffix(" lamp") for path in paths[:1])
    title = " ".join([*subject, "backlight" if it.is_backlight else "lamp"])
    fact = f"lit while {_shortened(in_words(condition), _LONGEST_CONDITION)}"
    return _entry(it.names, _output(it, "led"), title, [fact], paths[:_MOST_PATHS])


def _needle(it: Indicator) -> Entry:
    paths = list(dict.fromkeys(path for each in it.rotations for path in paths_in(each.angle)))
    span = bounds(it.rotations[0].angle) if len(it.rotations) == 1 else None
    kind = "servo" if span and span[1] - span[0] <= SERVO_SWEEP else "stepper"
    turns = f"turns from {span[0]:g} to {span[1]:g} degrees" if span else "turns freely"
    facts = [f"{turns} with {', '.join(paths[:_MOST_PATHS])}"]
    match = _output(it, kind, span or ())
    return _entry(it.names, match, f"{_title(paths[0])} needle", facts, [*paths, "gauge"])


def _is_window(it: Indicator) -> bool:
    """Fixed words are only a lamp, and a row of drums is listed once."""
    if it.captions:
        return "%" in it.captions[0].format and any(paths_in(it.captions[0].value))
    if len(it.drums) == 1 and _LAMP_WORDS & {word.lower() for word in words_in(it.name)}:
        return False
    leader = max(it.drums, key=lambda drum: drum.power, default=None)
    return leader is not None and leader.object == _object(it.name)


def _window(it: Indicator) -> Entry:
    path = next(paths_in(it.captions[0].value if it.captions else it.drums[0].value))
    if it.captions:
        kind, looks = "digits" if it.captions[0].is_number else "text", it.captions[0].format
        fact = f"shows {path}" + f" as {_shortened(looks, 20)}" * (looks != "%s")
    else:
        count = len({drum.power for drum in it.drums})
        kind, fact = "digits", f"shows {count} digit{'s' * (count > 1)} of {path}"
    words = [path, "display", *(drum.object for drum in it.drums)]
    return _entry(it.names, _output(it, kind), f"{_title(path)} window", [fact], words)
