"""`pitlink test`: tries a panel's inputs and then its outputs, with no sim."""

from collections.abc import Sequence
from functools import partial

from pitlink.config.model import Board
from pitlink.contract.notices import counted
from pitlink.guided.board_session import BoardSession
from pitlink.guided.console import Prompt
from pitlink.guided.findings import Findings
from pitlink.guided.input_faults import changes_by_itself, judge, went_right, without_resting_knobs
from pitlink.guided.learning import free_pins, knob_turn
from pitlink.guided.output_faults import check_output
from pitlink.guided.part_pins import chips_behind, pins_of
from pitlink.parts.base import Control, Input, Motion, Output, Part
from pitlink.parts.expander import Expander
from pitlink.parts.i2c import I2cChip
from pitlink.parts.knob import Knob
from pitlink.parts.led import Led
from pitlink.parts.pins import PinRef, Role
from pitlink.parts.screens import is_only_on_page
from pitlink.parts.selector import Selector

_REQUESTS = {
    Motion.LATCHING: "Turn `{}` on",
    Motion.MOMENTARY: "Press `{}` once",
    Motion.ROTARY: "Turn `{}` {turn}",
    Motion.SLIDING: "Move `{}` to its far end",
}
_CHIP_START_SECONDS = 0.5


def _request(control: Input, board: Board) -> str:
    if isinstance(control, Selector):
        return f"Step `{control.name}` through each position, from its first to its last"
    return _REQUESTS[control.motion].format(control.name, turn=knob_turn(board))


class PanelTester:
    def __init__(self, session: BoardSession, names: Sequence[str]) -> None:
        self._session, self._board, self._say = session, session.board, session.say
        self._findings = Findings(session.board, self._say)
        self._chosen = [session.board.controls[name] for name in names or session.board.controls]
        self._is_whole = not names
        self._unchecked = [control.name for control in self._chosen]
        self._sound = 0

    async def run(self) -> bool:
        """Whether no fault was found. It reports even when it is cut short."""
        try:
            if inputs := [it for it in self._chosen if isinstance(it, Input)]:
                await self._check_inputs(inputs)
            outputs = [it for it in self._chosen if isinstance(it, Output)]
            if outputs or self._is_whole:
                await self._check_outputs(outputs)
        finally:
            self._report()
        return not self._findings.texts

    def _report(self) -> None:
        self._note_missing()
        faults = list(self._findings.texts.values())
        chosen = counted(len(self._chosen), "control")
        self._say(f"\nSound: {self._sound} of {chosen}. Faults: {len(faults)}.")
        for fault in faults:
            self._say(f"  {fault}")
        if self._unchecked:
            self._say(f"Not checked: {', '.join(self._unchecked)}.")

    def _note_missing(self) -> None:
        for name in sorted(self._session.missing):
            self._findings.missing(name)

    def _is_cut_off(self, control: Control) -> bool:
        return bool(self._session.missing & {control.name, *chips_behind(self._board, [control])})

    def _conclude(self, control: Control, count_before: int) -> None:
        self._unchecked.remove(control.name)
        if self._findings.count == count_before:
            self._sound += 1
            self._say("  ok")

    def _spare_pins(self) -> dict[PinRef, Role]:
        """The pins that a wire may have strayed to. Not a motor's, which a pull-up could start."""
        if self._board.is_joystick:
            return free_pins(self._session)
        lamps = [it for it in self._board.controls.values() if isinstance(it, Led)]
        chips = [it for it in self._board.chips.values() if not isinstance(it, Expander | I2cChip)]
        pins = [pin for pin, role in free_pins(self._session).items() if role is Role.CONTACT]
        pins += [pin for part in (*lamps, *chips) for pin in pins_of(part) if not pin.chip]
        return dict.fromkeys(pins, Role.CONTACT)

    async def _check_inputs(self, inputs: Sequence[Input]) -> None:
        session, findings = self._session, self._findings
        every = [it for it in self._board.controls.values() if isinstance(it, Input)]
        roles = {use.pin: use.role for control in every for use in control.pin_uses()}
        chips = chips_behind(self._board, every)
        busy = {pin for chip in chips.values() for pin in pins_of(chip)}
        spare = {pin: role for pin, role in self._spare_pins().items() if pin not in busy}
        request = "Put switches off, and selectors and levers at their start."
        await session.console.ask(Prompt(request, {"Done": ""}, " Then press Enter:"))
        unsteady = await session.watch_steady(spare | roles, chips)
        self._note_missing()
        if session.console.is_terminal:
            session.console.explain_keys(
                "If nothing happens after a move, press Enter. To skip a control, type s."
            )
        for control in inputs:
            before, reader = findings.count, self._board.layout.readers.get(control.name)
            restless = [pin for pin in pins_of(control) if pin in unsteady]
            # Only a turn can tell a knob that rests on an edge from one with a bad contact.
            may_rest_on_edge = (
                isinstance(control, Knob) and control.edges > 1 and len(restless) == 1
            )
            for pin in () if may_rest_on_edge else restless:
                if roles[pin] is Role.ANALOG:
                    findings.dead(pin, "wanders by itself", "Check the wiper's wire and its joints")
                else:
                    changes_by_itself(pin, findings)
            if findings.count == before:
                if not session.values().keys() >= {*pins_of(control)} or self._is_cut_off(control):
                    continue
                done = partial(went_right, control, reader) if reader else lambda _: False
                move = await session.follow(_request(control, self._board), done)
                if not move or self._is_cut_off(control):
                    continue
                judge(control, reader, without_resting_knobs(control, every, move), findings)
            self._conclude(control, before)

    def _would_short(self, part: Part) -> bool:
        """Whether a contact's wire was found on one of its pins, which must then not be driven."""
        parts = [part, *chips_behind(self._board, [part]).values()]
        return any(pin in self._findings.strays.values() for it in parts for pin in pins_of(it))

    async def _check_outputs(self, outputs: Sequence[Output]) -> None:
        every = [it for it in self._board.controls.values() if isinstance(it, Output)]
        safe = {it.name: it for it in every if not self._would_short(it)}
        chips = {name: it for name, it in self._board.chips.items() if not self._would_short(it)}
        await self._session.use(chips, safe.values())
        await self._session.catch_up(_CHIP_START_SECONDS)
        for output in outputs:
            self._note_missing()
            before = self._findings.count
            if is_only_on_page(output):
                self._say(f"`{output.name}` is only on the page, so it has no wires to test.")
                continue
            if output.name not in safe or self._is_cut_off(output):
                continue
            if await check_output(self._session, output, self._findings):
                self._conclude(output, before)
