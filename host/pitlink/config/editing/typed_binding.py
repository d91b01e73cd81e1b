"""Reads a binding as people type or paste it, and names the cause if it cannot."""

import contextlib
import re
import tomllib
from collections.abc import Collection

from pitlink.config.editing.toml_values import inline_toml
from pitlink.config.toml_lines import TOKEN

_LOOKALIKES = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u00a0", '"""\'\' ')
_KEY = r"([\w-]+)\s*=(?!=)"
_DOTTED_KEY = r"([\w-]+)\.(?=[\w.-]+\s*=(?!=))"
_BRACKETS = {"{": "}", "[": "]"}


def _as_value(text: str) -> str | None:
    """The text, without a comment after it, if it is exactly one TOML value."""
    with contextlib.suppress(ValueError, RecursionError):
        if len(tomllib.loads(f"value = {text}")) == 1:
            tokens = TOKEN.findall(text)
            while not tokens[-1].strip() or tokens[-1].startswith("#"):
                tokens.pop()
            return "".join(tokens).strip()
    return None


def _cause(text: str) -> str:
    tokens = TOKEN.findall(text)
    if "".join(tokens) != text:
        return "a quote is opened and never closed"
    for opening, closing in _BRACKETS.items():
        if surplus := tokens.count(opening) - tokens.count(closing):
            missing = f"closing {closing}" if surplus > 0 else f"opening {opening}"
            return f"the {missing} is missing"
    bare = re.sub(r""""(?:\\.|[^"\\])*"|'[^']*'|#.*""", '""', text)
    if word := re.search(r"[=\[]\s*(?!true\b|false\b)([/A-Za-z][^\s,}\]]*)", bare):
        return f'{word[1]:.80} needs quotes, as in "{word[1]:.80}"'
    if re.search(r",\s*}", bare):
        return "take out the comma before the closing }"
    if re.search(r"=\s*-?\d+,\d", bare):
        return "a fraction takes a point, as in 0.5"
    if re.search(r"""["\d\]e][ \t]+[\w-]+\s*=""", bare):
        return "a comma is missing between two keys"
    if re.search(r"{[^}\[]*\n", bare):
        return "all that is between { and } must be on one line"
    return 'it should be a name in quotes, or look like { set = "NAME", value = 1 }'


def _of_dotted_keys(text: str, sim: str) -> str | None:
    """Lines such as `flightgear.control = "NAME"`, as one inline table."""
    with contextlib.suppress(ValueError, RecursionError):
        if re.match(_DOTTED_KEY, text) and (table := tomllib.loads(text)).keys() == {sim}:
            return inline_toml(table[sim])
    return None


def understood(typed: str, sim: str, sims: Collection[str]) -> str:
    """The TOML that should follow `sim = `. Empty text stays empty. Raises ValueError."""
    text = typed.strip().replace("\r\n", "\n")
    if (lead := re.match(_KEY, text) or re.match(_DOTTED_KEY, text)) and lead[1] in sims:
        if lead[1] != sim:
            raise ValueError(f"This is a binding for `{lead[1]}`. Choose that sim first")
        text = _of_dotted_keys(text, sim) or text[lead.end() :].strip()
    if not text:
        return ""
    plain = text.translate(_LOOKALIKES)
    guesses = [text, plain]
    if re.match(_KEY, plain):
        guesses.append(plain := plain if plain.endswith("}") else f"{{ {plain} }}")
    elif not re.match(rf"""["'\[]|{{\s*{_KEY}|.*\n""", plain):
        guesses.append(inline_toml(plain))
    for value in filter(None, map(_as_value, guesses)):
        return value
    raise ValueError(f"This is not TOML: {_cause(plain)}")
