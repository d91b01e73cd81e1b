"""Arranges a board's circuit for printing: a figure for each chip that others are wired to, and
tables of the parts, the supplies and the wires."""

import math
import re
from collections import Counter, defaultdict

from pitlink.config.model import Board
from pitlink.parts.circuit import BOARD, Circuit, Component, Lead, Rail, Symbol, Terminal
from pitlink.platforms.esp32 import MCUS
from pitlink.web.widgets import Json

# A USB socket gives 500 mA, of which the ESP32 takes some.
_MOST_MILLIAMPS_FROM_USB = 400
_SUPPLY_STEP = 500


def diagram(board: Board) -> Json:
    circuit = Circuit(board.mcu, board.chips, board.controls.values())
    title = MCUS[board.mcu].title if board.mcu in MCUS else "adapter"
    own_pins, supplies, advice = _power(circuit.components)
    components = [*supplies, *circuit.components]
    whats = {BOARD: title} | {it.name: it.what for it in components if it.symbol is Symbol.BOX}
    homes: dict[str, list[Component]] = {owner: [] for owner in whats}
    for component in components:
        homes[_home(component)].append(component)
    figures: list[Json] = [
        {"name": owner, "what": whats[owner], "blocks": _blocks(owner, members)}
        for owner, members in homes.items()
        if members or owner == BOARD
    ]
    figures[0]["blocks"][:0] = [_rail_block(name, rail) for rail, name in own_pins.items()]
    if any(terminal.leg for it in components for terminal in it.terminals):
        advice.append(
            "A number in brackets is the leg of a bare chip (DIP), counted anticlockwise from its "
            "notch as seen from above. Give a bare chip 100 nF between its supply and GND."
        )
    # A key of a matrix and a lamp of a display chip lie between two leads, and so name neither.
    sockets = {pin: circuit.socket(pin) for pin in circuit.used if pin.chip}
    written = {it.lead: str(pin) for pin, it in sockets.items() if it.common is Rail.GROUND}
    return {
        "advice": advice,
        "figures": figures,
        "tables": [
            _parts_table(title, components),
            _power_table(own_pins, components),
            _wire_table(list(whats), components, written),
        ],
    }


def _power(components: list[Component]) -> tuple[dict[Rail, str], list[Component], list[str]]:
    """The board's own supply pins, any supplies beside it, and what to say of them."""
    rails = {terminal.to for it in components for terminal in it.terminals}
    own_pins = {Rail.GROUND: "GND"} | ({Rail.LOGIC: "3V3"} if Rail.LOGIC in rails else {})
    supplies = []
    advice = [
        "Join all the points marked GND, and do the same for each voltage. Wires that cross are "
        "joined only where there is a dot."
    ]

    def add_supply(rail: Rail, name: str, what: str) -> None:
        terminals = [Terminal("+", rail), Terminal("-", Rail.GROUND)]
        supplies.append(Component(name, what, terminals))

    if Rail.FIVE in rails:
        milliamps = sum(it.milliamps for it in components)
        has_motor = any(it.is_motor and it.milliamps for it in components)
        if has_motor or milliamps > _MOST_MILLIAMPS_FROM_USB:
            amps = math.ceil(milliamps / _SUPPLY_STEP) * _SUPPLY_STEP / 1000
            add_supply(Rail.FIVE, "power supply", f"5 V supply of at least {amps:g} A")
            advice.append("The 5 V has a supply of its own. Keep it off the board's 5V or VIN pin.")
        else:
            own_pins[Rail.FIVE] = "5V or VIN"
            advice.append(
                f"The 5 V parts take up to {milliamps} mA, which USB can give. Measure the "
                "board's 5V pin first, since on some boards it gives no power."
            )
        advice.append("Never let 5 V reach a GPIO or the 3V3 pin.")
    if Rail.MOTOR in rails:
        add_supply(Rail.MOTOR, "motor supply", "supply to suit the motor and its driver")
    return own_pins, supplies, advice


def _home(component: Component) -> str:
    """The chip in whose figure a component is drawn: the one to which it has most wires."""
    owners = Counter(it.to.owner for it in component.terminals if isinstance(it.to, Lead))
    return max(owners, key=owners.__getitem__, default=BOARD)


def _named(point: Lead | Terminal) -> str:
    return f"{point.name} ({point.leg})" if point.leg else point.name


def _in_full(lead: Lead) -> str:
    return _named(lead) if lead.owner == BOARD else f"{lead.owner}: {_named(lead)}"


def _blocks(owner: str, members: list[Component]) -> list[Json]:
    blocks: list[Json] = []
    for component in members:
        block: Json = {
            "name": component.name,
            "what": component.what,
            "symbol": component.symbol,
            "value": component.value,
            "notes": component.notes,
            "left": [],
            "right": [],
        }
        for terminal in component.terminals:
            to, through = terminal.to, terminal.through
            row: Json = {"name": _named(terminal), "through": through and through._asdict()}
            is_far_end = component.symbol is not Symbol.BOX and block["left"]
            if isinstance(to, Rail):
                block["right"].append(row | {"rail": to})
            elif to.owner == owner and not is_far_end:
                block["left"].append(row | {"pin": _named(to)})
            elif blocks and to.owner == blocks[-1]["name"] and not block["left"]:
                blocks[-1]["feeds"] = _named(to)
                block["left"].append(row | {"chained": _in_full(to)})
            else:
                far = _named(to) if to.owner == owner else _in_full(to)
                block["right" if is_far_end else "left"].append(row | {"elsewhere": far})
        blocks.append(block)
    return blocks


def _rail_block(pin: str, rail: Rail) -> Json:
    return {"symbol": "wire", "notes": [], "left": [{"pin": pin}], "right": [{"rail": rail}]}


def _end(component: Component, terminal: Terminal) -> str:
    """Where a wire ends, in words."""
    if component.value:
        (other,) = (it.to for it in component.terminals if it is not terminal)
        is_first = terminal is component.terminals[0]
        side = {Symbol.DIODE: is_first, Symbol.REVERSED_DIODE: not is_first}.get(component.symbol)
        polarity = "" if side is None else "anode of a " if side else "cathode of a "
        far = other if isinstance(other, Rail) else _in_full(other)
        return f"{polarity}{component.what} to {far}"
    return _with_passive(": ".join(filter(None, (component.name, _named(terminal)))), terminal)


def _with_passive(end: str, terminal: Terminal) -> str:
    return f"{end}, through a {terminal.through}" if terminal.through else end


def _table(title: str, columns: list[str], rows: list[list[str]]) -> Json:
    return {"title": title, "columns": columns, "rows": rows}


def _parts_table(title: str, components: list[Component]) -> Json:
    users: dict[str, list[str]] = defaultdict(list, {title: [BOARD]})
    for component in components:
        users[component.what].append(component.name)
        for terminal in component.terminals:
            if terminal.through:
                users[str(terminal.through)].append(component.name)
    rows = [[what, str(len(it)), "; ".join(dict.fromkeys(it))] for what, it in users.items()]
    return _table("Parts", ["Part", "Count", "For"], rows)


def _power_table(own_pins: dict[Rail, str], components: list[Component]) -> Json:
    """Resistors and the like are left to the table of wires, which has both of their ends."""
    rails = [rail for rail in Rail if any(t.to is rail for it in components for t in it.terminals)]

    def cell(component: Component, rail: Rail) -> str:
        terminals = (it for it in component.terminals if it.to is rail)
        return ", ".join(_with_passive(_named(it) or "its other side", it) for it in terminals)

    rows = [[BOARD, *(own_pins.get(rail, "") for rail in rails)]]
    for component in components:
        if not component.value and any(cells := [cell(component, rail) for rail in rails]):
            rows.append([component.name, *cells])
    return _table("Power and ground", ["Part", *rails], rows)


def _wire_table(owners: list[str], components: list[Component], written: dict[Lead, str]) -> Json:
    ends: dict[Lead, list[str]] = defaultdict(list)
    for component in components:
        for terminal in component.terminals:
            if isinstance(terminal.to, Lead):
                ends[terminal.to].append(_end(component, terminal))

    def order(lead: Lead) -> tuple[int, str]:
        return owners.index(lead.owner), re.sub(r"\d+", lambda it: it[0].zfill(3), lead.name)

    rows = [
        [_in_full(lead), written.get(lead, ""), "\n".join(ends[lead])]
        for lead in sorted(ends, key=order)
    ]
    return _table("Wires", ["From", "In the file", "To"], rows)
