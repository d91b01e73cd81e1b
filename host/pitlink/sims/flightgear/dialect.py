"""How a board file names things in FlightGear: properties, controls, fgcommands and Nasal."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from pitlink.contract.actions import Target, Value, Way
from pitlink.contract.sim import Dialect, ShownAs, Verb
from pitlink.sims.flightgear.messages import command
from pitlink.sims.flightgear.paths import normal_path

SETTLE = 0.25
"""Seconds for an action to show: a few frames, even at a poor frame rate."""

Mouse = Literal["left", "middle", "right", "wheel-up", "wheel-down"]
MAX_SCRIPT = 8000

# Any other command might run code or touch files: aircraft and add-ons define their own.
_HARMLESS = re.compile(
    r"property-(adjust|assign|cycle|interpolate|multiply|randomize|scale|swap|toggle)"
    r"|null|pause|replay|reset|reposition|timeofday|view-(cycle|next|prev|push)"
    r"|dialog-(show|close)|show-message|clear-message"
)
# Writing below these loads scripts, rebinds keys, or says where files are written.
_CODE_PROPERTIES = re.compile(
    r'"/(nasal|input|logging|sim(\[0+\])?/(bindings|gui|menubar|paths))\b'
)
INDICATION = re.compile(
    r"(?:(?P<lamp>lamp)|(?P<needle>needle)|(?P<width>\d+)-character window) (?P<name>.+)"
)
"""The name of a reading that stands for something in the cockpit, and not for a property."""
CDU = re.compile(r"CDU of (?P<columns>\d+) by (?P<rows>\d+) (?P<name>.+)")
"""The name of a reading that is a CDU's whole page."""


def _cockpit_name(name: str) -> str:
    if not (name.isprintable() and len(name) <= 200 and re.fullmatch(r"[^/]+/.+", name)):
        raise ValueError(
            f"{name!r:.220} is not a control's name, which is FILE/OBJECT, as in "
            "kx165-1/COMknobKHZ: `pitlink controls` lists them"
        )
    return name


def _cdu_name(name: str) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= 200):
        raise ValueError(
            f"{name!r:.220} is not a CDU's name, which is that of a canvas, as in MCDU1, or the "
            "path of its properties, as in /instrumentation/cdu"
        )
    return normal_path(name).removesuffix("/output") or name if name.startswith("/") else name


def indication(name: str, shown_as: ShownAs) -> str:
    if isinstance(shown_as, tuple):
        return f"CDU of {shown_as[0]} by {shown_as[1]} {_cdu_name(name)}"
    part = shown_as if isinstance(shown_as, str) else f"{shown_as}-character window"
    return f"{part} {_cockpit_name(name)}"


def property_target(name: str) -> Target:
    path = normal_path(name)
    return Target(path, frozenset({Way.SET}), readback=path, computes=True, settle=SETTLE)


def is_control(target: Target) -> bool:
    """Only a cockpit control can be held. Its `detail` is its `ControlVerb`, as JSON."""
    return Way.HOLD in target.ways


def is_property(target: Target) -> bool:
    """Any other target that is not a control is a command, and its `detail` is the call."""
    return target.ways == {Way.SET}


def paths_needed(target: Target) -> list[str]:
    """What must exist for a target to work. The sim's `property-` commands would create it."""
    if is_property(target):
        return [normal_path(target.name)]
    if is_control(target):
        return []
    call = json.loads(target.detail)
    if not call["command"].startswith("property-"):
        return []
    named = call["args"].get("property", [])
    return [normal_path(path) for path in (named if isinstance(named, list) else [named])]


class ControlVerb(Verb):
    control: Annotated[str, Field(max_length=200)]
    """A clickable part of the cockpit, as `pitlink controls` names it."""
    mouse: Mouse | None = None
    """The mouse button. Without it, the first that the control answers to."""
    shift: bool = False
    """Act as with the shift key held."""

    @field_validator("control")
    @classmethod
    def _has_file_and_object(cls, name: str) -> str:
        return _cockpit_name(name)

    def target(self) -> Target:
        """Every way that a control might have: only the running aircraft can say more."""
        extras = [word for word in (self.mouse, "shift" if self.shift else None) if word]
        return Target(
            f"{self.control} ({', '.join(extras)})" if extras else self.control,
            frozenset(Way),
            detail=self.model_dump_json(),
            settle=SETTLE,
            steps_rise=False,
        )


def _sendable(args: dict[str, Any]) -> dict[str, Any]:
    if len(command("null", args)) > MAX_SCRIPT:
        raise ValueError(f"a command's arguments take at most {MAX_SCRIPT} characters")
    return args


class CommandVerb(Verb):
    command: Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_.-]*$", max_length=100)]
    """An fgcommand."""
    args: dict[str, Any] = Field(default_factory=dict)
    """Its arguments. A table nests, and a list repeats a name."""

    @field_validator("args")
    @classmethod
    def _can_be_sent(cls, args: dict[str, Any]) -> dict[str, Any]:
        return _sendable(args)

    def target(self) -> Target:
        return _fires(f"command {self.command}", self.command, self.args)

    def caution(self) -> str | None:
        if _HARMLESS.fullmatch(self.command) and not _CODE_PROPERTIES.search(json.dumps(self.args)):
            return None
        what = "Nasal code" if self.command == "nasal" else f"the command {self.command}"
        return f"this runs {what} in FlightGear, which may run code or touch files: read it first"


class NasalVerb(Verb):
    nasal: Annotated[str, Field(min_length=1, max_length=MAX_SCRIPT)]
    """A script, run as it stands."""
    args: dict[str, Value] = Field(default_factory=dict)
    """Values that the script has as variables. They travel beside it, so they stay values."""

    @field_validator("args")
    @classmethod
    def _are_variables(cls, args: dict[str, Value]) -> dict[str, Value]:
        for name in args:
            if not re.fullmatch(r"(?!(script|module)$)[A-Za-z_]\w*", name, re.ASCII):
                raise ValueError(f"{name!r:.40} cannot be the name of a script's variable")
        return _sendable(args)

    def target(self) -> Target:
        variables = "".join(f'var {name} = cmdarg().getValue("{name}"); ' for name in self.args)
        args = self.args | {"script": variables + self.nasal}
        return _fires(f"Nasal {self.nasal[:40]!r}", "nasal", args)

    def caution(self) -> str:
        return "this runs Nasal code in FlightGear, with access to its files: read it first"


def _fires(name: str, fgcommand: str, args: dict[str, Any]) -> Target:
    detail = json.dumps({"command": fgcommand, "args": args})
    return Target(name, frozenset({Way.PULSE}), detail=detail, syncs=False, bindings=detail)


DIALECT = Dialect(
    name="flightgear",
    title="FlightGear",
    default_port=5400,
    reading=normal_path,
    target=property_target,
    verbs={"control": ControlVerb, "command": CommandVerb, "nasal": NasalVerb},
    indication=indication,
    setup="Start FlightGear with --httpd=127.0.0.1:5400 (in the launcher: Additional Settings).",
    tells_version=True,
    can_keep_to_loopback=True,
    listener="--httpd",
)
