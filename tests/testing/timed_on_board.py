"""Run on a board by `speed.py`: times the flashed firmware, with no host to talk to."""

import time

_began = time.ticks_us()
from pitboard import chip, main  # noqa: E402

_imported_us = time.ticks_diff(time.ticks_us(), _began)
from pitwire import frames  # noqa: E402

_SESSION = 1
_TRIES = 9


def _timed(work, *arguments):
    began = time.ticks_us()
    work(*arguments)
    return time.ticks_diff(time.ticks_us(), began)


def _median(numbers):
    return sorted(numbers)[len(numbers) // 2]


def _obey(firmware, payloads):
    """The result is the longest that one took."""
    obey = firmware._commands.obey
    given = [bytearray(1) + payload for payload in payloads]
    return max([_timed(obey, frame, len(frame), time.ticks_ms()) for frame in given])


def _run(firmware, ms):
    """The result is the mean time of a pass."""
    step, began, passes = firmware.step, time.ticks_us(), 0
    while time.ticks_diff(time.ticks_us(), began) < 1000 * ms:
        for _ in range(20):
            step()
        passes += 20
    return time.ticks_diff(time.ticks_us(), began) / passes


def _configure(firmware, payloads):
    _obey(firmware, payloads)
    while not firmware._commands.board.is_built or firmware._commands.board.down:
        assert not firmware._unreported, firmware._unreported
        firmware.step()
    _run(firmware, 30)


def _sending(firmware):
    def send():
        firmware._line.send(firmware._link.frame, firmware._compose(time.ticks_ms()))

    time.sleep_ms(12)  # for the line's credit
    firmware._link.open(_SESSION, time.ticks_ms())
    firmware._outbox.reset(True)
    firmware._outbox.put_timed(0, 0)
    return _timed(send)


def _checking(firmware, escaped):
    def check():
        assert firmware._accept(frames.unescape(frame, len(escaped)), 0) == frames.MAX_PAYLOAD

    frame = firmware._line.frame
    frame[: len(escaped)] = escaped
    firmware._link.open(_SESSION, 0)
    return _timed(check)


def _longest_job(firmware, configuration, changes):
    _configure(firmware, configuration)
    longest = 0
    for payloads in changes:
        longest = max(longest, _obey(firmware, payloads))
        for _ in range(30):
            longest = max(longest, _timed(firmware.step))
    return longest


def _pace(firmware, configuration, move):
    from pitboard.drivers.stepper import AT, FOLLOWING, MODE

    _configure(firmware, configuration)
    for device in firmware._commands.board.devices:
        state = device._state
        state[MODE] = FOLLOWING  # No motor is wired, so none need find its stop.
    _obey(firmware, move)
    _run(firmware, 200)
    at = state[AT]
    took = _timed(_run, firmware, 200)
    return (state[AT] - at) * 1e6 / took


def measure(given):
    chip.speed_up()
    firmware = main.Firmware("")
    firmware._line._write = lambda *arguments: None  # A frame could pass for the REPL's answer.
    figures = {"import": _imported_us}
    try:
        _configure(firmware, given["idle"])
        figures["idle"] = _run(firmware, 200)
        figures["job"] = _longest_job(firmware, *given["job"])
        for motors in ("four", "one"):
            figures[motors] = _pace(firmware, *given[motors])
        figures["send"] = _median([_sending(firmware) for _ in range(_TRIES)])
        figures["check"] = _median([_checking(firmware, given["check"]) for _ in range(_TRIES)])
    finally:
        firmware.stop()
    return figures
