"""Pins that cannot do what a board file asks of them. The firmware would accept many of these."""

from collections.abc import Iterable, Iterator, Set

from pitlink.contract.notices import Severity
from pitlink.parts.base import Input, Key, Motion, Part
from pitlink.parts.expander import Expander
from pitlink.parts.pins import PinRef, PinUse, Role
from pitlink.platforms.blinka import BLINKA, adapter_faults
from pitlink.platforms.esp32 import MCUS, Mcu, Strap
from pitlink.platforms.joystick import joystick_faults

_MOST_SUGGESTED = 8


def pin_faults(
    mcu: str, parts: Iterable[Part], *, suggest: bool = True
) -> Iterator[tuple[Part, Key, str, Severity]]:
    """An error cannot work, or can stop the board booting. A warning depends on the module.
    With `suggest`, a fault also names the pins to use instead."""
    chip = MCUS.get(mcu)
    parts = list(parts)
    expanders = {part.name: part for part in parts if isinstance(part, Expander)}
    uses = [(part, use) for part in parts for use in part.pin_uses()]
    if mcu == BLINKA:
        yield from adapter_faults(uses)
    yield from joystick_faults(mcu, parts)
    taken = {use.pin.number for _, use in uses if use.pin.chip is None}
    first_users: dict[PinRef, tuple[Part, PinUse]] = {}
    pwm_channels = 0
    for part, use in uses:
        owner, first = first_users.setdefault(use.pin, (part, use))
        if first is not use:
            if use.bus_line and first.bus_line and use.bus_line != first.bus_line:
                lines = f"{use.bus_line} here, and {first.bus_line} for `{owner.name}`"
                text = f"{use.pin} is used twice: it is {lines}. These cannot share it"
                yield part, use.key, f"{text}, so give each its own pin", Severity.ERROR
            elif use.bus_line is None or use.bus_line != first.bus_line:
                remedy = "Give each its own pin"
                if chip and not use.pin.chip:
                    remedy = _move(chip, use.role, taken)
                text = f"{use.pin} is used twice: `{owner.name}` already has it. {remedy}"
                cause = f"`{owner.name}` already has {use.pin}"
                yield part, use.key, text if suggest else cause, Severity.ERROR
        elif use.pin.chip in expanders:
            if caution := expanders[use.pin.chip].caution(use):
                yield part, use.key, caution, Severity.WARNING
        elif chip and use.pin.chip is None:
            if objection := _objection(chip, part, use):
                cause, severity = objection
                remedy = f". {_move(chip, use.role, taken)}" if suggest else ""
                yield part, use.key, f"{use.pin} {cause}{remedy}", severity
            pwm_channels += use.role is Role.PWM
            if use.role is Role.PWM and pwm_channels > chip.pwm_channels:
                text = (
                    f"too many PWM channels: this is number {pwm_channels}, and the {chip.title} "
                    f"has {chip.pwm_channels}. Dim fewer lamps, or move some to another board"
                )
                yield part, use.key, text, Severity.ERROR


def psram_faults(mcu: str, parts: Iterable[Part], psram: Set[int]) -> Iterator[str]:
    """Each use of a pin that one board keeps for PSRAM, with the remedy."""
    uses = [(part, use) for part in parts for use in part.pin_uses() if use.pin.chip is None]
    taken = {use.pin.number for _, use in uses}.union(psram)
    for part, use in uses:
        if use.pin.number in psram:
            yield f"`{part.name}` is on {use.pin}. {_move(MCUS[mcu], use.role, taken)}"


def _objection(chip: Mcu, part: Part, use: PinUse) -> tuple[str, Severity] | None:
    if cause := _why_unusable(chip, use):
        return cause, Severity.ERROR
    if (strap := chip.strapping.get(use.pin.number)) and not use.is_built_in:
        severity = Severity.ERROR if _can_stop_boot(strap, part, use) else Severity.WARNING
        return f"is a strapping pin: {strap.effect}", severity
    if doubt := chip.doubtful.get(use.pin.number):
        return doubt, Severity.WARNING
    return None


def _why_unusable(chip: Mcu, use: PinUse) -> str | None:
    number, role = use.pin.number, use.role
    if number not in chip.pins:
        return f"does not exist on the {chip.title}"
    if number in chip.flash:
        return f"is wired to the {chip.title}'s flash memory, and using it crashes the board"
    if number in chip.usb:
        return f"is one of the {chip.title}'s USB lines, which carry the link to the PC"
    if number in chip.uart0:
        return "belongs to UART0, the serial port that carries the link to the PC"
    if role is Role.ANALOG and number not in chip.adc:
        return f"has no ADC on the {chip.title}, so it cannot read an analog voltage"
    if role.drives and number in chip.input_only:
        return "is input-only, so it cannot drive anything"
    if role is Role.CONTACT and number in chip.input_only and not use.pulled_up:
        return (
            "has no pull-up, so an open contact would float and read at random "
            "(if you have fitted a resistor, say `external_pullup = true`)"
        )
    return None


def _can_stop_boot(strap: Strap, part: Part, use: PinUse) -> bool:
    """Whether the part, left alone, may hold the pin at the level that stops the board."""
    if strap.boots_at is None:
        return False
    if use.role is Role.ANALOG:
        return True
    motion = part.motion if isinstance(part, Input) else None
    if strap.boots_at:
        return use.role is Role.CONTACT and motion is not Motion.MOMENTARY
    # Encoder and chip modules carry pull-ups, and an inverted lamp hangs from 3.3 V.
    inverted_lamp = use.role.drives and getattr(part, "invert", False)
    has_pull_up = use.pulled_up or motion is Motion.ROTARY or use.bus_line is not None
    return has_pull_up or inverted_lamp


def _move(chip: Mcu, role: Role, taken: Set[int]) -> str:
    suitable = chip.safe
    if role is Role.ANALOG:
        suitable = (suitable | chip.input_only.difference(chip.doubtful)) & chip.adc
    if free := sorted(suitable - taken)[:_MOST_SUGGESTED]:
        return f"Use a free safe pin: {', '.join(map(str, free))}"
    return "No safe pin is free for it: add an expander or another board"
