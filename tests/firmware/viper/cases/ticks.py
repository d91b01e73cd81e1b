"""The functions of a tick: sampling, debouncing, knobs and motors."""

from configuring import REFUSED, configure, joined, pins, reports, wait, word
from fuzzing import covers

from pitboard import chip
from pitboard.clock import pause_us
from pitboard.drivers import stepper

_X27_LEVELS = (9, 1, 7, 6, 14, 8)


def _levels(fuzz, board):
    for index in (chip.INPUT, chip.INPUT + 1):
        if fuzz.below(2):
            board.registers[index] = fuzz.below(1 << 16) | fuzz.below(1 << 16) << 16


@covers("pitboard.chip:_pointer_to", "pitboard.clock:pause_us")
def pause(fuzz):
    chip._pointer_to(fuzz.buffer(bytes(fuzz.below(3))))
    began, duration = fuzz.world.clock.now, fuzz.length(300) % 2000
    pause_us(duration)
    assert fuzz.world.clock.now - began >= duration
    return duration


@covers("pitboard.ticker:Ticker.tick", "pitboard.bank:Bank.feed")
def contacts(fuzz):
    board = configure(fuzz, ("contacts", 0, pins(fuzz, 1 + fuzz.below(4))))
    board.resync()
    for _ in range(8):
        _levels(fuzz, board)
        board.tick()
        now = wait(fuzz, 10, 700, 13_000)
        if not fuzz.below(4):
            bank = fuzz.choice(board.ticker._banks)
            bank.inject(1 << fuzz.below(16), fuzz.choice((0, 1, 0xFFFF)), now)
            bank.feed(fuzz.length(0xFFFF), now)
        board.tick()
    return reports(board)


@covers(
    "pitboard.drivers.knob:_phase_of",
    "pitboard.drivers.knob:Device.follow",
    "pitboard.drivers.knob:Device.scan",
    "pitboard.board:ConfiguredBoard.scan",
)
def knobs(fuzz):
    lines = pins(fuzz, 4)
    knobs = [("knob", 0, (lines[n], lines[n + 1], fuzz.choice((1, 2, 4)), n)) for n in (0, 2)]
    board = configure(fuzz, *knobs[: fuzz.below(3)])
    for knob in board.devices:
        if knob.index:
            knob._counter.value(fuzz.below(200) - 100)
        else:
            knob._leave_counter()
    fuzz.guard(board.ticker, "_knob_bits", "I")
    for _ in range(10):
        _levels(fuzz, board)
        board.tick()
        wait(fuzz, 10, 10, 7000, 250_000)
        board.scan(fuzz.choice((1000, fuzz.length(9000))), fuzz.length(60) % 100)
    board.stop()
    return reports(board), [knob._sum for knob in board.devices]


@covers(
    "pitboard.drivers.stepper:Device.pace",
    "pitboard.drivers.stepper:Device._follow",
    "pitboard.drivers.stepper:Device._home",
    "pitboard.drivers.stepper:Device._step",
    "pitboard.drivers.stepper:Device._energise",
)
def motor(fuzz):
    sensor, *lines = pins(fuzz, 5)
    coils = fuzz.choice(((), (), _X27_LEVELS, (word(fuzz, 3),)))
    microsteps, sense = fuzz.choice((1, 3, 16, 256)), fuzz.below(3)
    params = [word(fuzz, it) for it in (6000, 60_000, 20, 0, microsteps, fuzz.below(2) * 24, 0)]
    params += joined((sense, sensor), lines[: 4 if coils or not fuzz.below(16) else 2], coils)
    board = configure(fuzz, (fuzz.choice(("stepper", "parked_stepper")), 4, params))
    if not board:
        return REFUSED
    (needle,) = board.devices
    fuzz.guard(needle, "_state", "I")
    path = 0
    for turn in range(24):
        if not turn % 8:
            needle.memory[:] = fuzz.bytes(4, b"\0\0\0\xff")
            needle.write(0)
            _levels(fuzz, board)
        wait(fuzz, 100, 700, 700, 11_000, 60_000)
        board.tick()
        path = (path * 3 + needle._state[stepper.AT]) % 65521
    return path
