"""Adds controls to a board file by watching them move. It drives no pin, unless it is
asked to look on the file's expanders too."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from functools import partial

from pitlink.config.editing.toml_edit import as_toml
from pitlink.config.load import NAME, NAME_RULE
from pitlink.config.model import Board
from pitlink.contract.notices import Severity
from pitlink.guided.board_session import BoardSession
from pitlink.guided.console import NoAnswerError, Prompt
from pitlink.guided.moves import CLICKS
from pitlink.guided.part_pins import chips_behind
from pitlink.guided.recognise import Recognised, UnclearError, recognise, recognise_on_joystick
from pitlink.parts.base import Input
from pitlink.parts.pins import PinRef, Role
from pitlink.parts.switch import Switch
from pitlink.platforms.esp32 import MCUS
from pitlink.platforms.pin_choices import PinChooser

_PLACEHOLDER = PinRef(9000)
_GUIDE = """\
Put a control at its start and name it. Then make one move, and let go:
  switch     from off to on
  button     press it once
  knob       {turn}
  selector   from its first position to its last, stopping at each
  ON-OFF-ON  the same; if it is sprung, push it to its first side and then to its last
  lever      from its start to its far end"""


def check_learnable(board: Board) -> None:
    if board.mcu not in MCUS and not board.is_joystick:
        text = "only an ESP32's safe pins are known. Choose the pins yourself, and then test them"
        raise ValueError(text)


def knob_turn(board: Board) -> str:
    """A joystick's knob has a button for each way, so it must go both ways to show them."""
    return f"{CLICKS} clicks clockwise, slowly" + f", and then {CLICKS} back" * board.is_joystick


def free_pins(session: BoardSession, apart_from: str = "") -> dict[PinRef, Role]:
    """The safe pins that no other part has. Those without a pull-up serve only levers."""
    board = session.board
    parts = [
        *board.chips.values(),
        *(it for it in board.controls.values() if it.name != apart_from),
    ]
    taken = {use.pin for part in parts for use in part.pin_uses()}
    if not (mcu := MCUS.get(board.mcu)):
        return {pin: role for pin, role in session.joystick_pins.items() if pin not in taken}
    taken |= set(map(PinRef, session.psram_pins))
    roles = dict.fromkeys(sorted(mcu.safe), Role.CONTACT)
    roles |= dict.fromkeys(sorted(mcu.input_only & mcu.adc - set(mcu.doubtful)), Role.ANALOG)
    return {PinRef(number): role for number, role in roles.items() if PinRef(number) not in taken}


def _free_contacts_on_chips(board: Board, apart_from: str) -> dict[PinRef, Role]:
    """The pins of the file's expanders on which `check` would accept a switch."""
    others = [it for it in board.controls.values() if it.name != apart_from]
    probe = Switch(name="", pin=_PLACEHOLDER)
    chooser = PinChooser(board.mcu, [*board.chips.values(), *others, probe])
    able = (it.pin for it in chooser.choices(_PLACEHOLDER) if it.severity is not Severity.ERROR)
    return {pin: Role.CONTACT for pin in able if pin.chip}


def _objection(session: BoardSession, name: str) -> str | None:
    board = session.board
    if not NAME.fullmatch(name):
        return NAME_RULE.capitalize()
    known = board.controls.get(name) or board.chips.get(name) or board.state.get(name)
    if known and not isinstance(known, Input):
        return f"The file has `{name}` already, and it is no input. Choose another name"
    return None


async def _find(
    session: BoardSession, roles: dict[PinRef, Role], request: str
) -> Recognised | None:
    probes = [Switch(name="", pin=pin) for pin in roles]
    unsteady = await session.watch_steady(roles, chips_behind(session.board, probes))
    hint = " (Enter when done, s to skip)" if session.console.is_terminal else ""
    if not (move := await session.follow(request, hint=hint)):
        raise UnclearError("Skipped")
    found = (recognise_on_joystick if session.board.is_joystick else recognise)(move)
    used = found.keys.get("pins", []) if found else []
    if noisy := [
        str(it) for it in unsteady if roles[it] is Role.CONTACT and it.written not in used
    ]:
        session.say(f"Left out, as they change by themselves: {', '.join(noisy)}.")
    return found


async def _agreed(session: BoardSession, name: str, found: Recognised, may_be_lever: bool) -> str:
    session.say(as_toml(found.kind, name, found.keys))
    # To a pulled-up pin, a potentiometer looks like a switch.
    is_doubtful = may_be_lever and "pin" in found.keys and found.kind != "lever"
    others = {"No, it is a lever": "lever"} if is_doubtful else {}
    try:
        return await session.console.choose("Save it?", "/".join(["Y/n", *others.values()]), others)
    except NoAnswerError:
        return "y"


async def _find_on_joystick(session: BoardSession, name: str) -> tuple[Recognised, str]:
    if not (found := await _find(session, free_pins(session, name), f"Move `{name}` now")):
        raise UnclearError("Nothing moved that the file does not have already")
    return found, await _agreed(session, name, found, False)


async def _find_on_pins(session: BoardSession, name: str, on_chips: bool) -> tuple[Recognised, str]:
    roles = free_pins(session, name)
    analog = {pin: Role.ANALOG for pin in roles if pin.number in MCUS[session.board.mcu].adc}
    roles |= _free_contacts_on_chips(session.board, name) if on_chips else {}
    if not roles:
        raise UnclearError("No safe pin is free. Add an expander")
    found = await _find(session, roles, f"Move `{name}` now")
    may_be_lever = not found or any(found.keys.get("pin") == pin.written for pin in analog)
    answer = await _agreed(session, name, found, may_be_lever) if found else "lever"
    if answer == "lever":
        # A pin cannot be read both ways at once, so a lever on a safe pin takes a second move.
        request = f"If `{name}` is a lever, put it at its start."
        await session.console.ask(Prompt(request, {"Done": ""}, " Press Enter:"))
        if not (found := await _find(session, analog, f"Move `{name}` to its far end")):
            raise UnclearError(
                "Nothing moved. A contact goes between ground and one of these pins: "
                + ", ".join(str(pin.written) for pin, it in roles.items() if it is Role.CONTACT)
            )
        answer = await _agreed(session, name, found, False)
    assert found
    return found, answer


async def _learn_one(session: BoardSession, name: str, on_chips: bool) -> bool:
    if session.board.is_joystick:
        found, answer = await _find_on_joystick(session, name)
    else:
        found, answer = await _find_on_pins(session, name, on_chips)
    if answer != "y":
        return True
    if (known := session.board.controls.get(name)) and known.kind != found.kind:
        raise UnclearError(f"The file has `{name}` as a {known.kind}. Remove that, or rename this")
    is_saved = await session.save(found.kind, name, found.keys)
    if is_saved:
        session.say_cautions(name)
    return is_saved


async def _asked_names(session: BoardSession) -> AsyncIterator[str]:
    prompt = Prompt("Name of the next control", {"Finish": ""}, " (Enter to finish):", "Name")
    with contextlib.suppress(NoAnswerError):
        while True:
            session.say()
            if not (name := await session.console.ask(prompt)):
                return
            yield name


async def _try_to_learn(session: BoardSession, name: str, on_chips: bool) -> bool:
    try:
        if objection := _objection(session, name):
            raise UnclearError(objection)
        return await _learn_one(session, name, on_chips)
    except UnclearError as error:
        session.say(f"{error}.")
        return False


async def learn_controls(
    session: BoardSession, names: Sequence[str] = (), *, on_chips: bool = False
) -> bool:
    """Whether every control was recognised, in the end. Without names, it asks for them."""
    session.say(_GUIDE.format(turn=knob_turn(session.board)))
    learn = partial(_try_to_learn, session, on_chips=on_chips)
    learned = {name: await learn(name) for name in names}
    if not names:
        learned = {name: await learn(name) async for name in _asked_names(session)}
    return all(learned.values())
