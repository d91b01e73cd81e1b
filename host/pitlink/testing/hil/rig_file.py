"""The file that says what a rig is, and which of its pins goes to which of the panel's."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pitlink.config.load import Identity
from pitlink.config.report import Report
from pitlink.config.source import Source
from pitlink.contract.notices import Severity, unknown
from pitlink.parts.base import Table
from pitlink.parts.pins import Pin, PinRef
from pitlink.parts.switch import Switch
from pitlink.platforms.blinka import BLINKA
from pitlink.platforms.pin_checks import pin_faults


class _Heading(Identity):
    name: str = "rig"
    chip: str
    port: str | None = None


class _Wire(Table):
    panel: Pin
    rig: Pin


@dataclass(frozen=True)
class RigFile:
    path: Path
    name: str
    mcu: str
    port: str | None
    """None for a Blinka adapter."""
    wires: Mapping[PinRef, PinRef]
    """The rig's pins, by the panel's."""

    def __str__(self) -> str:
        return f"the rig on {self.port}" if self.port else "the Blinka rig"


def load_rig(path: Path) -> RigFile:
    """Raises ConfigError."""
    source = Source(path)
    report = Report(source)
    for key in source.table.keys() - {"rig", "wires"}:
        report.add((key,), unknown("table", key, ["rig", "wires"]))
    heading = report.validate(_Heading, source.table.get("rig", {}), ("rig",))
    if heading and (heading.chip == BLINKA) == bool(heading.port):
        problem = "a Blinka adapter has no `port`" if heading.port else "`port` is missing. Add it"
        report.add(("rig", "port"), problem)
    written = source.table.get("wires")
    if not written or not isinstance(written, dict):
        report.add(("wires",), "needs a line PANEL_PIN = RIG_PIN for each wire, as in 13 = 4")
        written = {}
    wires: dict[PinRef, PinRef] = {}
    ends = []
    for key, value in written.items():
        wire = report.validate(_Wire, {"panel": key, "rig": value}, ("wires", key))
        if wire and wire.rig.chip:
            report.add(("wires", key), f"{wire.rig} is on an expander. Use the rig's own pins")
        elif wire and wire.panel in wires:
            report.add(("wires", key), f"the panel's {wire.panel} has two wires. Remove one")
        elif wire:
            wires[wire.panel] = wire.rig
            ends.append(Switch(name=key, pin=wire.rig))
    for part, _, text, severity in pin_faults(heading.chip, ends) if heading else ():
        if severity is Severity.ERROR:
            report.add(("wires", part.name), f"on the rig, {text}")
    report.raise_errors()
    assert heading
    return RigFile(path, heading.name, heading.chip, heading.port, wires)
