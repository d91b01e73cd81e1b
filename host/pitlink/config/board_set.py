"""Several board files that run together, and the names that they share."""

import os
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path

from pitlink.config.action_table import events_of
from pitlink.config.faults import ConfigError, Fault
from pitlink.config.load import BoardReader
from pitlink.config.model import Board
from pitlink.config.source import NotABoardError, Source, resolved
from pitlink.config.state import STATE_KINDS, State
from pitlink.contract.notices import Severity, did_you_mean, unknown
from pitlink.contract.sim import Dialect
from pitlink.parts.base import Input
from pitlink.platforms.joystick import same_name


def board_paths(paths: Iterable[Path]) -> list[Path]:
    """Folders give their own .toml files, without an editor's hidden ones."""
    found: dict[Path, Path] = {}
    for path in paths:
        is_folder = os.path.isdir(path)
        inside = list(path.glob("[!.]*.[tT][oO][mM][lL]")) if is_folder else []
        if is_folder and not inside:
            raise ConfigError([Fault(path, 1, "this folder has no .toml board files")])
        found |= {resolved(it): it for it in sorted(inside) or [path]}
    return list(found.values())


class _SharedNames:
    def __init__(self, readers: list[BoardReader]) -> None:
        self._boards: dict[str, BoardReader] = {}
        self._variables: set[str] = set()
        self._derived: set[str] = set()
        self._state: dict[str, State] = {}
        for reader in readers:
            self._declare(reader)
        for reader in readers:
            for key, name in reader.wiring.own_names:
                check = self._panel if name.startswith("panel.") else self._variable
                if fault := check(name):
                    reader.report.add(key, *fault)

    def _declare(self, reader: BoardReader) -> None:
        name = reader.wiring.board
        if (first := self._boards.setdefault(name, reader)) is not reader and name:
            other = first.report.source.files[-1].path
            reader.report.add(("board", "name"), f"{other} is named `{name}` too. Rename one")
        for kind, name in reader.tables:
            self._variables |= {f"var.{name}"} if kind in STATE_KINDS else set()
            self._variables |= {f"var.{name}.running"} if kind == "timer" else set()
            if (state := reader.state.get(name)) and self._state.setdefault(name, state) != state:
                reader.report.add((kind, name), "another board declares this name differently")
        for bindings in reader.wiring.bindings.values():
            self._derived |= bindings.derived.keys()

    def _variable(self, use: str) -> tuple[str, Severity] | None:
        name = use.removeprefix("=")
        if name not in self._variables:
            known = sorted(self._variables)
            remedy = (
                ""
                if did_you_mean(name, known)
                else f" Declare [{name}], or name the file that does"
            )
            return unknown("variable", name, known) + remedy, Severity.ERROR
        if use != name and name in self._derived:
            return f"{name} follows a value, so it cannot be set", Severity.ERROR
        return None

    def _panel(self, use: str) -> tuple[str, Severity] | None:
        name, _, event = use.removeprefix("panel.").partition("@")
        board, _, control = name.partition(".")
        if not (reader := self._boards.get(board)):
            text = f"no file given is of a board `{board}`, so {name} will have no value"
            return text, Severity.WARNING
        controls = reader.hardware.controls
        if isinstance(found := controls.get(control), Input):
            events = [str(event) for event in events_of(found)]
            if event and event not in events:
                return unknown(f"event of a {found.kind},", event, events), Severity.ERROR
            if not event and "cw" in events:
                return "a knob has no position. Let it `adjust` a variable", Severity.ERROR
        elif found or all(control != declared for _, declared in reader.tables):
            inputs = [name for name, it in controls.items() if isinstance(it, Input)]
            return unknown("input", control, inputs), Severity.ERROR
        return None


def _check_devices(readers: Iterable[BoardReader]) -> None:
    """One move must not act through two files."""
    named = [(it, it.identity) for it in readers if it.identity and it.identity.device]
    for (_, first), (reader, second) in combinations(named, 2):
        ids = first.device_id, second.device_id
        if same_name(first.device, second.device) and (None in ids or same_name(*ids)):
            text = (
                f"`{first.name}` names this joystick too. If you have two, give each file the "
                "`device_id` that `pitlink joysticks` lists for it. If not, make them one file"
            )
            reader.report.add(("board", "device"), text)


def load_boards(
    paths: Iterable[Path],
    dialects: Mapping[str, Dialect],
    drafts: Mapping[Path, str | None] | None = None,
) -> list[Board]:
    """Raises ConfigError with the faults of all files. A draft of None leaves its file out."""
    faults: list[Fault] = []
    sources: list[Source] = []
    files: set[Path] = set()
    modules: list[Fault] = []
    for path in board_paths(paths):
        if drafts and drafts.get(resolved(path), "") is None:
            continue
        try:
            sources.append(Source(path, drafts))
        except NotABoardError as error:
            modules += error.faults
        except ConfigError as error:
            faults += error.faults
            files |= error.files
    # A folder may hold modules beside its boards, so they are a fault only if there is no board.
    faults += [] if sources or faults else modules
    included = {file.path.resolve() for source in sources for file in source.all_files[:-1]}
    readers = [
        BoardReader(source, dialects)
        for source in sources
        if source.files[-1].path.resolve() not in included or "name" in _heading(source)
    ]
    _SharedNames(readers)
    _check_devices(readers)
    faults += [fault for reader in readers for fault in reader.report.faults]
    if any(fault.severity is Severity.ERROR for fault in faults):
        raise ConfigError(faults, files | {file for it in sources for file in it.sought})
    return [reader.board() for reader in readers]


def _heading(source: Source) -> Mapping[str, object]:
    heading = source.table.get("board")
    return heading if isinstance(heading, dict) else {}
