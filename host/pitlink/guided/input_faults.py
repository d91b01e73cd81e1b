"""Compares an input's move with what its file says. It does no I/O."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pitlink.contract.board import Position
from pitlink.contract.notices import counted
from pitlink.guided.findings import Findings
from pitlink.guided.moves import CLICKS, Move, edges_per_click
from pitlink.guided.part_pins import pins_of
from pitlink.parts.base import Input
from pitlink.parts.knob import Knob
from pitlink.parts.layout import Reader
from pitlink.parts.lever import Lever
from pitlink.parts.pins import JOYSTICK_PINS, PinRef, Role
from pitlink.parts.selector import Selector

_LEVER_SLACK = 0.15


def _positions(control: Input, reader: Reader, move: Move) -> list[Position | None]:
    return [reader.position([state[pin] for pin in pins_of(control)]) for state in move.states()]


def went_right(control: Input, reader: Reader, move: Move) -> bool:
    """Whether the file reads the move as the one that was asked for. A knob has no reader."""
    seen = _positions(control, reader, move)
    if isinstance(control, Lever):
        return (seen[0] or 0) <= _LEVER_SLACK and (seen[-1] or 0) >= 1 - _LEVER_SLACK
    wanted: Sequence[int] = range(control.position_count)
    if isinstance(control, Selector):
        if not (control.code or control.pin):
            return move.contacts() == pins_of(control)
    elif seen[0]:
        return False
    elif control.sprung:
        wanted = (0, 1, 0)
    later = iter(seen)
    return all(position in later for position in wanted)


def _wrong_wires(own: list[PinRef], moved: list[PinRef], move: Move, findings: Findings) -> None:
    """Both lists are in the order of the control's travel."""
    if len(own) == len(moved):
        pairs = [(pin, actual) for pin, actual in zip(own, moved, strict=True) if pin != actual]
        silent, others = [], []
    else:
        silent = [pin for pin in own if pin not in moved]
        others = [pin for pin in moved if pin not in own]
        pairs = list(zip(silent, others, strict=False))
    for pin, actual in pairs:
        findings.stray(pin, actual)
    for pin in silent[len(pairs) :]:
        if pin in move.analog:
            findings.dead(pin, f"stays at {move.start[pin]}", "Check its wiper, 3.3 V and ground")
        elif move.start[pin]:
            findings.dead(pin, "never opens", "Look for a short to ground")
        else:
            findings.dead(pin, "never closes", "Check its wire, and the contact's ground")
    for pin in others[len(pairs) :]:
        text = f"{findings.describe(pin)} moves with {findings.describe(own[0])}"
        findings.add("Joined wires", f"{text}. Look for a solder bridge, unless you moved both")


def changes_by_itself(pin: PinRef, findings: Findings) -> None:
    findings.noisy(pin, "changes by itself", "Resolder it, or replace the contact")


def without_resting_knobs(control: Input, others: Iterable[Input], move: Move) -> Move:
    """A knob that rests on an edge may begin to flicker while another control is moved. That is
    no fault, unless its contact moved in step with one of the control's, or in place of one."""
    moved, own = set(move.contacts()), pins_of(control)
    if not moved.issuperset(own):
        return move
    lone = [moved.intersection(pins_of(it)) for it in others if isinstance(it, Knob)]
    in_step = [move.values(pin)[1:] for pin in own]
    resting = {
        pin
        for pins in lone
        if len(pins) == 1
        for pin in pins
        if move.values(pin)[1:] not in in_step
    }
    return replace(move, unsteady=move.unsteady | resting)


def _judge_knob(knob: Knob, move: Move, findings: Findings) -> None:
    own, moved = pins_of(knob)[:: -1 if knob.invert else 1], move.contacts()
    if own[0].number in JOYSTICK_PINS:
        if moved == own[::-1]:
            return findings.add("Backwards", f"`{knob.name}` turns backwards. Change `invert`")
        return _wrong_wires(own, moved, move, findings)
    for pin in (pin for pin in own if pin in move.unsteady):
        if len(moved) != 1 or not move.turns_with(moved[0], pin):
            return changes_by_itself(pin, findings)
        moved.append(pin)
    if len(moved) == 2:
        edges = move.edges(*moved)
        each = edges_per_click(edges)
        if 2 * min(len(move.values(pin)) - 1 for pin in moved) > 3 * abs(edges):
            text = f"{findings.describe(moved[0])} and {moved[1]} change, but make no turn"
            findings.add("Noisy contact", f"{text}. If you turned it slowly, check its ground")
            return
        moved = moved if edges > 0 else moved[::-1]
        if each and each != knob.edges:
            made = counted(abs(edges), "edge")
            text = f"`{knob.name}` ({own[0]}, {own[1]}) made {made} in {CLICKS} clicks"
            findings.add("Wrong detents", f"{text}. If it was slow and exact, write edges = {each}")
        elif each == 2 and move.on_edge(*moved) == knob.pins[0]:
            text = f"{findings.describe(knob.pins[0])} flickers at rest, so it steps by itself"
            findings.add("Wrong order", f"{text}. Exchange its `pins`, and change `invert`")
    _wrong_wires(own, moved, move, findings)


def _misread(control: Input, reader: Reader, move: Move, findings: Findings) -> None:
    """Name the fault of a control whose own pins moved, but in the wrong way."""
    seen = _positions(control, reader, move)
    subject, calibrate = findings.describe(pins_of(control)[0]), "Run `pitlink calibrate`"
    if isinstance(control, Selector):
        order = ", ".join(str(it) for it in dict.fromkeys(seen) if it is not None) or "none"
        remedy = calibrate if control.pin else "Check the order of its `pins`, and its `code`"
        findings.add("Wrong positions", f"{subject} went through positions {order}. {remedy}")
    elif isinstance(control, Lever):
        first, last = float(seen[0] or 0), float(seen[-1] or 0)
        if last < first:
            title, remedy = "Swapped wires", "Exchange its 3.3 V and ground wires, or change"
            if control.pin.number in JOYSTICK_PINS:
                title, remedy = "Backwards", "Change"
            findings.add(title, f"{subject} runs backwards. {remedy} `invert`")
        else:
            findings.add(
                "Short travel", f"{subject} goes from {first:.0%} to {last:.0%}. {calibrate}"
            )
    elif seen[0]:
        findings.add("Backwards", f"{subject} is on at rest. Use its other lug, or change `invert`")
    else:
        findings.add("Stuck", f"{subject} stays on. If it is meant to, make it a switch")


def judge(control: Input, reader: Reader | None, move: Move, findings: Findings) -> None:
    if isinstance(control, Knob):
        return _judge_knob(control, move, findings)
    assert reader
    own, contacts, before = pins_of(control), move.contacts(), findings.count
    wiper = [pin for pin in [move.wiper()] if pin]
    is_analog = any(use.role is Role.ANALOG for use in control.pin_uses())
    moved = (wiper or contacts) if is_analog else (contacts or wiper)
    is_coded = isinstance(control, Selector) and control.code
    if is_coded:
        if went_right(control, reader, move):
            return None
        moved = [pin for pin in own if pin in moved] + [pin for pin in moved if pin not in own]
    _wrong_wires(own, moved, move, findings)
    for pin in own:
        if not is_coded and move.chatters(pin):
            findings.noisy(pin, "chatters as it moves", "Clean it, resolder it or replace it")
    if findings.count == before and not went_right(control, reader, move):
        _misread(control, reader, move, findings)
    return None
