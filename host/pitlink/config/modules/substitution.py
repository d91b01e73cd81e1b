"""Puts parameters into a module's text, and gives its own names their prefix.

A parameter stays a value. In an expression it becomes a number or quoted text, in a name it may
have only the letters of a name, and a script cannot have one at all.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from pitlink.config.modules.entries import Insertion, Origin, Setting
from pitlink.contract.notices import unknown
from pitlink.parts.base import Key

MAX_TEXT = 8000

_PARAMETER = r"\$(?:(?P<bare>[A-Za-z_]\w*)|\((?P<closed>[A-Za-z_]\w*)\))"
_WHOLE = re.compile(_PARAMETER)
_TOKEN = re.compile(rf"""\$\$|{_PARAMETER}|\{{\{{|\}}\}}|\{{\(?|[}}'"]""")
_IN_A_NAME = re.compile(r"[\w./\[\]-]*")
_OWN_VALUE = re.compile(
    r"(?P<lead>^\s*|\{\s*)(?P<family>panel|var)\.(?P<name>[\w-]+(?: [\w-]+)*)"
    r"(?=(?:\.running)?\s*(?:[}:]|$))"
)
_CHIP_OR_CONTROL = re.compile(r"^[^.]+(?=\.\w+$)")
_SCRIPTS = {"nasal", "script"}
# What these keys hold is never read as a name or an expression.
_DATA = {"args", "labels", "zones", "keys", "values", "states", "description"}


class SubstitutionError(ValueError):
    def __init__(self, origin: Origin, text: str) -> None:
        super().__init__(text)
        self.origin = origin


def _as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _escaped(text: str) -> str:
    return re.sub(r"[^\w ]", lambda found: f"\\U{ord(found[0]):08x}", text)


def _written(name: str, value: Any, context: str) -> str:
    """A value as it has to be written where it stands. Raises ValueError."""
    text = _as_text(value)
    if isinstance(value, list):
        raise ValueError(f'`{name}` is a list, so it must stand alone, as in "${name}"')
    match context:
        case "name" if not _IN_A_NAME.fullmatch(text):
            raise ValueError(
                f"`{name}` becomes part of a name, so it can have only letters, digits and "
                f"_ - . / [ ] (it is {text!r:.60})"
            )
        case "plain" if "{" in text or "}" in text:
            raise ValueError(f"`{name}` is a value, and cannot be an expression. Remove its braces")
        case "expression":
            return f" '{_escaped(text)}' " if isinstance(value, str) else f"({text})"
        case "'" | '"':
            return _escaped(text)
        case "template":
            return text.replace("{", "{{").replace("}", "}}")
    return text


def _follow(contexts: list[str], token: str) -> None:
    """Keep track of whether the text has got into a name, an expression or quotes."""
    match contexts[-1], token:
        case "template", "{(":
            contexts.append("expression")
        case ("template", "{") | ("expression", "{" | "{(" | "{{"):
            contexts.append("name")
        case "expression", "'" | '"':
            contexts.append(token)
        case ("name" | "expression", "}" | "}}") | ("'", "'") | ('"', '"'):
            del contexts[max(1, len(contexts) - len(token)) :]


class Substitution:
    def __init__(
        self,
        parameters: Mapping[str, Setting],
        spend: Callable[[int], None],
        rename: Callable[[str, str], str] | None = None,
    ) -> None:
        """`rename` takes `panel`, `var` or `chip` and a name in the module, and gives both back
        as the board knows them. `spend` is told the size of all that is made."""
        self._parameters, self._spend, self._rename = parameters, spend, rename

    def __call__(self, setting: Setting, *, for_keypad: bool = False) -> Setting:
        """A keypad's binding is filled in once more for each key, so `$key` is left in it.
        Raises SubstitutionError."""
        self._origin, self._for_keypad = setting.origin, for_keypad
        self._insertions = list(setting.origin.insertions)
        value = self._walk(setting.value, setting.origin.key[-1:])
        origin = setting.origin
        return Setting(value, Origin(origin.file, origin.key, origin.use, tuple(self._insertions)))

    def _walk(self, value: Any, key: Key) -> Any:
        self._spend(1)
        if isinstance(value, dict):
            return {name: self._walk(inner, (*key, name)) for name, inner in value.items()}
        if isinstance(value, list):
            return [self._walk(inner, (*key, index)) for index, inner in enumerate(value)]
        if not isinstance(value, str):
            return value
        self._spend(len(value))
        leaf = next(part for part in reversed(key) if isinstance(part, str))
        if leaf in _SCRIPTS:
            return self._script(value, key)
        if _DATA.intersection(key):
            return self._filled(value, key, "data")
        value = self._renamed(value, key, leaf)
        context = "template" if leaf == "text" else "expression" if "{" in value else "plain"
        return self._filled(value, key, context)

    def _script(self, text: str, key: Key) -> str:
        for found in _WHOLE.finditer(text):
            if (name := found["bare"] or found["closed"]) in self._parameters:
                raise SubstitutionError(
                    self._origin.at(*key[1:]),
                    f"`${name}` cannot be put into a script. Write `{name}` there, and hand it "
                    f'over with args = {{ {name} = "${name}" }}',
                )
        return text

    def _renamed(self, text: str, key: Key, leaf: str) -> str:
        if (rename := self._rename) is None:
            return text

        def bare(family: str, name: str) -> str:
            return rename(family, name).partition(".")[2]

        if leaf == "chip":
            return bare("chip", text)
        if key[0] == "transitions" and leaf == "on":
            return _CHIP_OR_CONTROL.sub(lambda found: bare("control", found[0]), text)
        if re.fullmatch(r"[\w-]+\.\d+", text):
            return _CHIP_OR_CONTROL.sub(lambda found: bare("chip", found[0]), text)
        return _OWN_VALUE.sub(lambda it: it["lead"] + rename(it["family"], it["name"]), text)

    def _filled(self, text: str, key: Key, context: str) -> Any:
        if "$" not in text:
            return text
        here, contexts, whole = self._origin.at(*key[1:]), [context], _WHOLE.fullmatch(text)
        pieces, end, size = [], 0, len(text)
        for found in _TOKEN.finditer(text):
            name, piece = found["bare"] or found["closed"], found[0]
            if self._for_keypad and (name == "key" or piece == "$$"):
                pass
            elif piece == "$$":
                piece = "$"
            elif not name:
                _follow(contexts, piece)
            elif name not in self._parameters:
                problem = unknown("parameter", name, self._parameters)
                raise SubstitutionError(here, f"{problem} To write a $ itself, double it")
            else:
                value, origin = self._parameters[name]
                self._insertions.append(Insertion(here.key, origin, bool(whole)))
                self._spend(len(str(value)))
                if whole and context != "template" and not isinstance(value, str):
                    return self._whole(name, value, context, origin)
                piece = self._piece(name, value, contexts[-1], origin)
                if (size := size + len(piece)) > MAX_TEXT:
                    raise SubstitutionError(here, f"this grows past {MAX_TEXT:,} characters")
            pieces += [text[end : found.start()], piece]
            end = found.end()
        return "".join(pieces) + text[end:]

    def _whole(self, name: str, value: Any, context: str, origin: Origin) -> Any:
        if isinstance(value, list):
            return [self._whole(name, item, context, origin) for item in value]
        return self._piece(name, value, context, origin) if isinstance(value, str) else value

    def _piece(self, name: str, value: Any, context: str, origin: Origin) -> str:
        try:
            piece = _written(name, value, context)
        except ValueError as error:
            raise SubstitutionError(origin, str(error)) from None
        return piece.replace("$", "$$") if self._for_keypad and context != "data" else piece
