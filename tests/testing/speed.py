"""Times a real board's firmware, beside a virtual board that charges the counted instructions."""

import ast
from dataclasses import replace
from pathlib import Path

from pitlink.contract.board import OutputState
from pitlink.emulator.virtual_board import FLASH_READ_US
from pitlink.link.flashing.remote import remote
from pitlink.link.protocol.outputs import MemoryWriter, OutputEncoder
from pitlink.parts.counts import CYCLES_AN_INSTRUCTION
from pitlink.testing import SteppedBoard
from pitwire.frames import MAX_PAYLOAD, TO_BOARD, escape_byte, seal
from tools.firmware import busy
from tools.firmware.scenes import DIGITS, SLOW_CHIP, board_of, running_motors

SCRIPT = Path(__file__).with_name("timed_on_board.py")
TOLERANCE = 1.35
ROWS = {
    "idle": ("mean idle pass", "us"),
    "send": ("making a frame of one record", "us"),
    "check": ("checking a full frame", "us"),
    "job": ("longest job while 64 digits change", "us"),
    "four": ("each of four motors, asked for 2,000", "steps/s"),
    "one": ("one motor, asked for 6,000", "steps/s"),
    "import": ("loading the firmware", "us"),
}


def _configuration(layout, devices):
    outputs = OutputEncoder()
    outputs.configure(devices, bytes(layout.idle_memory()), 1)
    return [bytes(it) for it in iter(lambda: outputs.take(MAX_PAYLOAD) or None, None)]


def _writes(layout, values):
    memory, payloads = layout.idle_memory(), []
    for name, value in values.items():
        layout.painters[name](memory, OutputState(value))
    writer = MemoryWriter(bytes(layout.idle_memory()), bytes(memory))
    while writer.differs:
        payloads.append(bytearray())
        writer.fill(payloads[-1], MAX_PAYLOAD)
    return [bytes(it) for it in payloads]


def loads(board):
    """Every output is moved to the lamp's pin, which is the only one that is safe to drive."""
    pin = board.controls["lamp"].pin.number
    frame = bytearray(1) + bytes(range(MAX_PAYLOAD)) + bytes(2)
    seal(frame, 1 + MAX_PAYLOAD, TO_BOARD ^ 1)
    digits = board_of(DIGITS, SLOW_CHIP).layout
    [chain] = digits.devices
    given = {
        "idle": _configuration(board.layout, board.layout.devices),
        "check": b"".join(map(escape_byte, frame)),
        "job": (
            _configuration(digits, [replace(chain, params=(pin, pin, pin, *chain.params[3:]))]),
            [_writes(digits, busy.output_values(digits, frame)) for frame in range(3)],
        ),
    }
    for name, count, speed in (("four", 4, 2000), ("one", 1, 6000)):
        # A motor with a stop stores no position on the board.
        layout = running_motors(SLOW_CHIP, count, speed, stop=True).board.layout
        motors = [replace(it, params=(*it.params[:-2], pin, pin)) for it in layout.devices]
        far = dict.fromkeys(busy.names(layout, "stepper"), speed)
        given[name] = (_configuration(layout, motors), _writes(layout, far))
    return given


def _estimated(board, program):
    files = {"/main.py": f"{program}\nprint('Figures', figures)"}
    with SteppedBoard(board, counted=True, flash_read_us=FLASH_READ_US, files=files) as virtual:
        said = bytearray()
        virtual.run_until(lambda: said.extend(virtual.take()) or said.endswith(b">>> "), 30)
    assert b"Figures" in said, said.decode()
    return ast.literal_eval(said.decode().partition("Figures ")[2].splitlines()[0])


def _measured(port, program):
    with remote(port) as board:
        board._transport.exec_raw_no_follow(program)
        _, error = board._transport.follow(timeout=120)
        assert not error, error.decode()
        return board._transport.eval("figures")


def report(board, port):
    program = f"{SCRIPT.read_text('utf-8')}\nfigures = measure({loads(board)!r})"
    measured, estimated = _measured(port, program), _estimated(board, program)
    yield f"Speed, beside the counts at {CYCLES_AN_INSTRUCTION} cycles an instruction:"
    for key, (name, unit) in ROWS.items():
        real, counted = measured[key], estimated[key]
        is_slower = real > counted * TOLERANCE if unit == "us" else real * TOLERANCE < counted
        verdict = "SLOWER than the estimate" if is_slower else "borne out"
        yield f"{name}: {real:,.0f} {unit} (estimate: {counted:,.0f}), {verdict}"
