"""Finds the faults that show only when a board's parts are taken together."""

from collections.abc import Iterable, Iterator, Mapping

from pitlink.parts.base import Chip, Key, Part
from pitlink.parts.digits import DigitChip, Digits
from pitlink.parts.expander import Expander
from pitlink.parts.grid import Grid
from pitlink.parts.instruments import Instrument
from pitlink.parts.layout import Layout, encode_config
from pitlink.parts.pins import PinUse, Role
from pitlink.parts.screens import Screen
from pitwire import records

# Estimates of what the firmware leaves free without PSRAM, less a reserve for the other parts.
_HEAP_FOR_SCREENS = {
    "esp32": 95_000,
    "esp32s2": 65_000,
    "esp32s3": 150_000,
    "esp32c3": 110_000,
    "esp32c6": 180_000,
}
_STRIP_BYTES = 5600
_DOING = {
    Role.CONTACT: "read a contact",
    Role.ANALOG: "read a voltage",
    Role.OUTPUT: "drive an output",
    Role.PWM: "give PWM, which dimming and servos need",
}


def sharing_faults(
    chips: Mapping[str, Chip], parts: Iterable[Part]
) -> Iterator[tuple[Part, Key, str]]:
    """Expanders' pins that cannot do what is asked, and things that two parts both claim."""
    owners: dict[str, Part] = {}
    parts = list(parts)
    for part in parts:
        for use in part.pin_uses():
            chip = chips.get(use.pin.chip or "")
            if (chip and (text := _pin_fault(part, use, chip))) or (
                isinstance(chip, Expander) and (text := chip.objection(part, use.pin, parts))
            ):
                yield part, use.key, text
        claims = part.claims(chips)
        taken = [claim for claim in claims if owners.setdefault(claim[1], part) is not part]
        for key, thing in taken[:1]:
            yield part, key, f"`{owners[thing].name}` already has {thing}. Move one of them"
    yield from _overlapping(chips, parts)
    yield from _partly_reversed(chips, [part for part in parts if isinstance(part, Digits)])


def _overlapping(chips: Mapping[str, Chip], parts: list[Part]) -> Iterator[tuple[Part, Key, str]]:
    """Lettering may lie over an instrument, but one instrument would hide another."""
    placed: list[tuple[Instrument | Grid, tuple[int, int, int, int]]] = []
    for part in (it for it in parts if isinstance(it, Instrument | Grid)):
        if isinstance(screen := chips.get(part.chip or ""), Screen):
            left, top, right, bottom = box = part.box(screen)
            for other, it in placed:
                apart = it[0] >= right or it[1] >= bottom or it[2] <= left or it[3] <= top
                if other.chip == part.chip and not apart:
                    remedy = "Give each a `diameter` and an `at`, or a screen of its own"
                    yield part, ("chip",), f"it would hide `{other.name}`. {remedy}"
            placed.append((part, box))


def _partly_reversed(
    chips: Mapping[str, Chip], fields: Iterable[Digits]
) -> Iterator[tuple[Part, Key, str]]:
    """A module is wired in one order, so its fields must agree on `reverse`."""
    first_on: dict[tuple[str, int], Digits] = {}
    for field in fields:
        if not isinstance(chip := chips.get(field.chip), DigitChip):
            continue
        modules = sorted({digit // chip.module_digits for digit in field.wired_digits(chip)})
        neighbours = [first_on.setdefault((field.chip, module), field) for module in modules]
        if other := next((it for it in neighbours if it.reverse != field.reverse), None):
            text = (
                f"`{other.name}` is on the same module, and only one of the two has `reverse`, so "
                "one would read backwards. Give `reverse = true` to both, or to neither"
            )
            yield field, ("reverse" if field.reverse else "chip",), text


def _pin_fault(part: Part, use: PinUse, chip: Chip) -> str | None:
    if isinstance(part, Chip):
        return f"a {part.kind} is too fast to be driven through `{chip.name}`. Use a GPIO"
    if not isinstance(chip, Expander):
        return f"`{chip.name}` is a {chip.kind}, which has no pins to offer. Use an expander's"
    if use.pin.number >= chip.pin_count:
        return f"`{chip.name}` has pins 0 to {chip.pin_count - 1}. Use one of those"
    if use.role not in chip.roles:
        return f"`{chip.name}` is a {chip.kind}, which cannot {_DOING[use.role]}. Use another pin"
    return None


def size_faults(layout: Layout) -> Iterator[str]:
    """Limits of the firmware that a board is past. A layout needs parts that have no faults."""
    idle = layout.idle_memory()
    pins_offered = records.PIN_LIMIT - records.FIRST_EXPANDER_PIN
    sizes = [
        ("devices", len(layout.devices), records.MAX_DEVICES),
        ("bytes of output memory", len(idle), records.MAX_MEMORY),
        ("expander pins", layout.pins_end - records.FIRST_EXPANDER_PIN, pins_offered),
    ]
    data = sum(len(device.data) for device in layout.devices)
    if data > records.MAX_CONFIG:
        sizes.append(("bytes of pictures and fonts", data, records.MAX_CONFIG))
    if all(size <= limit for _, size, limit in sizes):
        config = encode_config(layout.devices, idle)
        sizes.append(("bytes of configuration", len(config), records.MAX_CONFIG))
        if heap := sum(device.heap for device in layout.devices):
            # The board keeps the output memory, what is stale in it, and who owns each byte.
            heap += len(config) + 5 * len(idle) + _STRIP_BYTES
            sizes.append(("bytes of heap for its screens", heap, _HEAP_FOR_SCREENS[layout.mcu]))
    for what, size, limit in sizes:
        if size > limit:
            yield f"this board needs {size} {what}, and one takes {limit}. Split it in two"
