"""The one search behind every list of a sim's names: each word must match, in any order."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

MOST_WORDS = 12
# Names are written as in COMknobKHZ, beacon_lt and APUMasterBtn2.
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_TOKEN_AFTER_CAPITALS = re.compile(r"[A-Z]{2,}|[a-z]+")
_ALIKE = """
    light lt lgt lighting lamp, switch sw swtch, button btn pushbutton pb, selector sel select,
    standby stby sby, frequency frequencies freq mhz khz, heading hdg, altitude alt, altimeter alt,
    speed spd, airspeed ias vias asi, vertical vs vsi v/s, course crs obs, autopilot ap a/p,
    autothrottle athr autothrust a/t a/thr, engine eng, generator gen, landing ldg,
    gear undercarriage lg,
    transponder xpdr xpndr squawk, navigation nav, com comm, volume vol, pressure press,
    temperature temp, hydraulic hyd, electrical electric elec, external ext, power pwr, brake brk,
    parking park, position pos, quantity qty, magneto mag, emergency emer, warning warn,
    approach appr apr app, localizer localiser loc, throttle thrust, propeller prop,
    carburettor carburetor carb, centre center ctr, swap xfer transfer, captain capt,
    battery bat batt, lever handle, speedbrake spoiler airbrake, range rng, nd efis, fd f/d,
    baro qnh, mcdu cdu
"""
_GROUPS = [frozenset(group.split()) for group in _ALIKE.split(",")]
# What sims call the things for which people have several words.
_PHRASES = {
    "landing gear": ("gear lever", "gear"),
    "flight director": ("fd",),
    "speed brake": ("speedbrake",),
    "air brake": ("speedbrake",),
    "vertical speed": ("vs",),
    "auto throttle": ("autothrottle",),
    "auto thrust": ("autothrottle",),
    "auto pilot": ("autopilot",),
    "fuel cutoff": ("cutoff",),
    "engine master": ("engine cutoff",),
    "seat belt sign": ("seat belt",),
}
_FILLERS = {"the", "of", "for"}

# What a word is worth, by how it matches.
_WHOLE, _ALIKE_WORD, _BEGINNING, _INSIDE = 1.0, 0.85, 0.7, 0.35
_EACH_LATER_FIELD = 0.75


class _Word:
    def __init__(self, text: str) -> None:
        self.text = text
        forms = {text, text.removesuffix("s") if len(text) > 3 else text}
        alike = forms.union(*(group for group in _GROUPS if group & forms))
        self.alike = alike | {f"{it}s" for it in alike if len(it) > 2}
        self.occurs = re.compile("|".join(map(re.escape, alike))).search

    def worth(self, field: str, tokens: set[str]) -> float:
        if self.text in tokens:
            return _WHOLE
        if self.alike & tokens:
            return _ALIKE_WORD
        if any(token.startswith(self.text) for token in tokens):
            return _BEGINNING
        return _INSIDE if self.text in field else 0.0


def words_in(name: str) -> list[str]:
    """`APUMasterBtn` as APU, Master and Btn."""
    return _TOKEN.findall(name)


def _tokens(field: str) -> set[str]:
    whole = re.split(r"[\s/,;:]+", field)
    return {it.lower() for it in (*words_in(field), *_TOKEN_AFTER_CAPITALS.findall(field), *whole)}


def _score(words: Sequence[_Word], fields: Sequence[str]) -> float:
    folded = [field.lower() for field in fields]
    text = "\n".join(folded)
    if not all(word.occurs(text) for word in words):
        return 0.0
    tokens = [*map(_tokens, fields)]
    worths = [
        max(word.worth(it, tokens[at]) * _EACH_LATER_FIELD**at for at, it in enumerate(folded))
        for word in words
    ]
    return sum(worths) if all(worths) else 0.0


def _wordings(search: str) -> list[list[_Word]]:
    """The search as it was typed, and as a sim may put it."""
    every = search.lower().split()
    typed = ([it for it in every if it not in _FILLERS] or every)[:MOST_WORDS]
    wordings = [typed]
    for phrase, others in _PHRASES.items():
        if (parts := set(phrase.split())) <= set(typed):
            rest = [it for it in typed if it not in parts]
            wordings += [[*rest, *other.split()] for other in others]
    return [[*map(_Word, dict.fromkeys(wording))] for wording in wordings if wording]


def ranked(
    items: Iterable[T],
    search: str,
    fields: Callable[[T], Sequence[str]],
    weight: Callable[[T], float] = lambda _: 1.0,
) -> list[T]:
    """The items that match every word, best first, or all of them for an empty search.

    `fields` gives an item's texts, beginning with the most telling. `weight` is below 1 for an item
    that is seldom what people look for. Between equals, the one with less else to say wins."""
    if not (wordings := _wordings(search)):
        return list(items)
    scored = []
    for item in items:
        texts = fields(item)
        if score := max(_score(words, texts) for words in wordings):
            scored.append(((-round(score * weight(item), 6), len(texts[0])), item))
    return [item for _, item in sorted(scored, key=lambda it: it[0])]
