"""One reading's share of the binding of a control that has several, such as a compass."""

from typing import Any

from pitlink.config.editing.toml_values import inline_toml, parsed, with_value
from pitlink.parts.base import Control, Output


def channels_of(control: Control) -> tuple[str, ...]:
    return control.channels if isinstance(control, Output) else ("",)


def _split(control: Control, toml: str) -> dict[str, Any]:
    whole = parsed(toml) if toml else []
    if not isinstance(whole, dict):
        return {"": whole} if toml else {}
    named = {key: it for key, it in whole.items() if key and key in channels_of(control)}
    rest = {key: it for key, it in whole.items() if key not in named}
    is_bare = list(rest) == ["value"] and isinstance(rest["value"], str)
    return named | ({"": rest["value"] if is_bare else rest} if rest else {})


def share_of(control: Control, channel: str, toml: str) -> str:
    """Empty if the binding leaves that reading out."""
    if channels_of(control) == ("",) or toml == "[]":
        return toml
    shares = _split(control, toml)
    if channel not in shares:
        return ""
    return toml if list(shares) == [""] else inline_toml(shares[channel])


def with_share(control: Control, channel: str, toml: str, share: str) -> str:
    """The binding with one reading's share replaced, or left out. Raises ValueError."""
    if channels_of(control) == ("",):
        return share
    shares = _split(control, toml)
    if toml == "[]":
        shares = {it: [] for it in channels_of(control) if it}
    shares.pop(channel, None)
    if not (shares or channel):
        return share
    shares |= {channel: parsed(share)} if share else {}
    main = shares.pop("", {})
    if isinstance(main, list) and len(main) > 1:
        if not shares:
            return inline_toml(main)
        raise ValueError(
            "The main reading cannot have several choices while another reading is wired. Use one "
            "choice, with `if` and `else` in its value"
        )
    main = next(iter(main), {}) if isinstance(main, list) else main
    whole = (main if isinstance(main, dict) else {"value": main}) | shares
    if not whole:
        return ""
    return with_value(toml, (), whole) if toml.startswith("{") else inline_toml(whole)
