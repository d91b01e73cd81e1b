"""A needle on a stepper motor, which finds its zero at a stop or a sensor.

Parameters: top speed; acceleration; lag in ms; the longest search for home, in 32s of steps; steps
in a full step, which is more than 1 on a microstepping driver; steps in a turn if it goes round,
else 0; 1 if reversed; a sensor's sense (0 none, 1 low at home, 2 high) and pin; then STEP and DIR,
or four coil pins and their levels at each step of a cycle.

Memory: a byte that starts homing when it changes to anything but 0, then the step to go to in
three bytes, highest first."""

from array import array

from esp32 import NVS

from pitboard import chip
from pitboard.chip import CLEAR, NEXT_OUTPUT, SET
from pitboard.clock import pause_us, ticks_us
from pitboard.driver import Driver
from pitwire import TICKS
from pitwire.viper import ptr32, viper

_SECOND = 1_000_000
# These three are in full steps a second.
_START_SPEED = 100  # any of these motors can start, stop or turn back at this
_CREEP_SPEED = 20
_HOMING_SPEED = 200
_SETTLE_US = 50_000
_LEVEL_US = 2  # A DRV8825, the slowest of the driver chips, needs STEP to stand for 1.9 µs.
# These limits keep the arithmetic within small integers.
_MOST_SPEED = 20_000
_MOST_MICROSTEPS = 256
_MOST_AHEAD = 1_000_000
_SIGNATURES = 8_388_593  # a prime
POSITIONS = (1 << 26) - 1  # A position wraps at this mask, so that none is negative.
HALF_WAY = 1 << 25
NOT_FOUND = -0x1102  # ESP_ERR_NVS_NOT_FOUND

FOLLOWING = 0
_BRAKING = 1
_LEAVING = 2
_SEEKING = 3
_LOST = 4

# The words of a motor's state.
IS_AWAKE = 0
STEPPED_AT = 1  # when the last step was due, which may be a little before it was made
_WAIT_US = 2
MODE = 3
AT = 4
TARGET = 5
PHASE = 6
_IS_FORWARD = 7
_SPEED = 8
_UNSPENT = 9  # acceleration that has not yet added up to a step a second
_STEPS_LEFT = 10
_TOP = 11
_ACCELERATION = 12
_LAG_MS = 13
_MICROSTEPS = 14
_TURN = 15
_IS_REVERSED = 16
_CYCLE = 17
_HAS_COILS = 18
_PINS = 19  # Two words have a bit for STEP, or for each coil,
_LEVELS = 21  # and two more for each phase have the coils that are then high.

# By wiring, the step and phase of each needle at rest, so that a new configuration need not home.
_left_at: "dict[tuple[int, ...], tuple[int, int]]" = {}
# By pin, the signature of the wiring that last drove it. The storage has a copy for the next start.
_last_driven_by: "dict[int, int]" = {}


def last_driver(pin: int) -> "int | None":
    """0 if no motor has used the pin, and None if the storage cannot be read."""
    if pin not in _last_driven_by:
        try:
            _last_driven_by[pin] = NVS("pitlink").get_i32("wiring%d" % pin)
        except OSError as error:
            return 0 if error.args[0] == NOT_FOUND else None
    return _last_driven_by[pin]


def _record_driver(pin: int, signature: int) -> None:
    last = last_driver(pin)
    _last_driven_by[pin] = signature
    if last in (None, signature):  # what cannot be read is never overwritten
        return
    try:
        nvs = NVS("pitlink")
        nvs.set_i32("wiring%d" % pin, signature)
        nvs.commit()
    except OSError:  # a needle that depends on the storage reports its failure itself
        pass


def _register_bits(pins: "tuple[int, ...]", chosen: int) -> "list[int]":
    """The two words that have a bit for each pin whose own bit is set in `chosen`."""
    words = [0, 0]
    for index, pin in enumerate(pins):
        words[pin >> 5] |= (chosen >> index & 1) << (pin & 31)
    return words


class Device(Driver):
    refreshes = True  # which is when a failed homing is reported
    _can_home = True

    def attach(self, *params: int) -> None:
        top, acceleration, lag_ms, search, microsteps = params[:5]
        self._wiring = params[5:]
        turn, reverse, self._sense, sensor = params[5:9]
        pins, coils = params[9:13], params[13:]
        # Machine code would divide by any of these without looking.
        if not (0 < top <= _MOST_SPEED and acceleration and lag_ms):
            raise ValueError("a stepper's speed, acceleration or lag is out of range")
        if not 0 < microsteps <= _MOST_MICROSTEPS or len(pins) != (4 if coils else 2):
            raise ValueError("a stepper's microsteps or pins are out of range")
        self._search = search * 32
        self._pins = [self.board.pins.gpio_output(pin, 0).value for pin in pins]
        self._registers = chip.gpio_registers()
        if self._sense:
            self._bank = self.board.pins.input(sensor)
            self._bank.urgent = True
            self._bit = sensor & 15
        words = [0] * _PINS + _register_bits(pins, 15 if coils else 1)
        for levels in coils:
            words += _register_bits(pins, levels)
        state = self._state = array("I", words)
        state[_TOP], state[_ACCELERATION], state[_LAG_MS] = top, acceleration, lag_ms
        state[_MICROSTEPS], state[_TURN] = microsteps, turn
        state[_IS_REVERSED] = self._is_reversed = bool(reverse)
        state[_CYCLE], state[_HAS_COILS] = len(coils) or 4 * microsteps, bool(coils)
        state[MODE] = FOLLOWING if self._wiring in _left_at else _BRAKING
        self._assume(*_left_at.pop(self._wiring, (0, 0)))
        self._request = 0
        self._face(1)
        for wiring in list(_left_at):
            if set(wiring[4:8]) & set(pins):
                del _left_at[wiring]
        signature = turn * 2 + self._can_home
        for number in params[9:]:
            signature = (signature * 67 + number) % _SIGNATURES + 1
        self._take_over(pins, signature)
        self._number = self.board.ticker.add_motor(self.pace)
        self._wake()

    def _take_over(self, pins: "tuple[int, ...]", signature: int) -> None:
        """Record this use of the motor, which makes a place that another wiring stored stale."""
        for pin in pins:
            _record_driver(pin, signature)

    def _assume(self, at: int, phase: int) -> None:
        """Take the needle to be at rest there."""
        state = self._state
        state[AT] = state[TARGET] = self._wrapped(at)
        state[PHASE] = phase % state[_CYCLE]

    def _wrapped(self, at: int) -> int:
        turn = self._state[_TURN]
        return int(at % turn if turn else at & POSITIONS)

    def write(self, offset: int) -> int:
        self._read_target()
        if self.memory[0] != self._request:
            self._request = self.memory[0]
            if self._request and not FOLLOWING < self._state[MODE] < _LOST:
                self._state[MODE] = _BRAKING
        self._wake()
        return 4 - offset

    def _wake(self) -> None:
        self._state[IS_AWAKE] = 1
        self.board.ticker.wake(self._number)

    def refresh(self) -> None:
        mode = self._state[MODE]
        if self.missing != (mode == _LOST) and not FOLLOWING < mode < _LOST:
            self.missing = not self.missing
            self.health_unsent = True

    def stop(self) -> None:
        for drive in self._pins:
            pause_us(_LEVEL_US)  # a Ctrl-C may have come in the middle of a pulse
            drive(0)
        self._remember()

    def _remember(self) -> None:
        state = self._state
        if state[MODE] == FOLLOWING and state[_SPEED] <= _HOMING_SPEED * state[_MICROSTEPS]:
            _left_at[self._wiring] = (state[AT], state[PHASE])

    def _read_target(self) -> None:
        memory = self.memory
        self._state[TARGET] = memory[1] << 16 | memory[2] << 8 | memory[3]

    def _arrive(self) -> None:
        """Called with the step that brings the needle to rest at its target."""

    @viper
    def pace(self, now: int) -> int:
        """Make any step that is due, and give the microseconds from `now` until the next."""
        state = ptr32(self._state)
        if not state[IS_AWAKE]:
            return TICKS
        mode = state[MODE]
        speed = state[_SPEED]
        if mode == _LOST or (not speed and mode == FOLLOWING and state[AT] == state[TARGET]):
            state[IS_AWAKE] = 0
            return TICKS
        wait = state[_WAIT_US]
        waited = now - state[STEPPED_AT] & TICKS
        if waited < wait:
            return wait - waited
        began = int(ticks_us())  # Other motors may have stepped since `now`.
        late = (began - state[STEPPED_AT] & TICKS) - wait
        microsteps = state[_MICROSTEPS]
        # If a busy board has held the motor back, it must gather speed again.
        held_to = _SECOND // (wait + late // microsteps + 1) + _START_SPEED * microsteps
        if speed > held_to:
            state[_SPEED] = held_to
        # Making up a quarter of a full step keeps the pace, and more would jolt the rotor. Late
        # microsteps are made up one a tick, or up to a quarter of a full step if ticks are rare.
        slack = 0
        for made in range((microsteps + 3) >> 2):
            if made:
                late -= wait
            if not (self._follow() if state[MODE] <= _BRAKING else self._home()):
                slack = 0
                break
            wait = state[_WAIT_US]
            slack = wait * microsteps >> 2
            if late <= slack:
                break
        ended = int(ticks_us())
        if ended - began & TICKS > slack:  # Driving the pins stalled, as it can on a USB adapter.
            state[STEPPED_AT] = ended
            return state[_WAIT_US]
        if late > slack:
            late = slack
        state[STEPPED_AT] = began - late & TICKS
        if late > wait:
            return 0
        return wait - late

    @viper
    def _follow(self) -> bool:
        """Take a step towards the target, and choose the speed of the next. False if the motor
        was at rest, so that no time is owed."""
        state = ptr32(self._state)
        ahead = 0
        if state[MODE] == FOLLOWING:
            ahead = (state[TARGET] - state[AT] + HALF_WAY & POSITIONS) - HALF_WAY
        turn = state[_TURN]
        if turn:
            ahead = (ahead + (turn >> 1)) % turn - (turn >> 1)
        if not state[_IS_FORWARD]:
            ahead = 0 - ahead
        ahead -= 1  # after this step
        speed = state[_SPEED]
        was_moving = speed != 0
        start = _START_SPEED * state[_MICROSTEPS]
        if ahead < 0:
            if speed <= start:
                self._turn_back()
                return False
            ahead = 0
        self._step()
        if ahead > _MOST_AHEAD:
            ahead = _MOST_AHEAD
        wanted = ahead * 1000 // state[_LAG_MS] + _CREEP_SPEED * state[_MICROSTEPS]
        if wanted > state[_TOP]:
            wanted = state[_TOP]
        acceleration = state[_ACCELERATION]
        if wanted > start and speed * speed // (2 * acceleration) >= ahead:
            wanted = start
        if speed < start:
            speed = start
        elif wanted > speed:
            acceleration += state[_UNSPENT]
            state[_UNSPENT] = acceleration % speed
            speed += acceleration // speed
        elif speed > start and speed - acceleration // speed - 1 > wanted:
            wanted = speed - acceleration // speed - 1
        if speed > wanted:
            speed = wanted
        state[_SPEED] = speed
        state[_WAIT_US] = _SECOND // speed
        if not ahead and speed <= start and state[AT] == state[TARGET]:
            self._arrive()
        return was_moving

    def _turn_back(self) -> None:
        state = self._state
        state[_SPEED] = 0
        if state[MODE] == _BRAKING:
            self._begin(_LEAVING if self._sense else _SEEKING)
        else:
            self._face(state[_IS_FORWARD] ^ 1)

    def _begin(self, mode: int) -> None:
        state = self._state
        self._face(int(mode == _LEAVING))
        state[MODE] = mode
        state[_STEPS_LEFT] = self._search
        state[_WAIT_US] = _SETTLE_US

    def _face(self, is_forward: int) -> None:
        """The wait that follows lets the rotor come to rest, and is also DIR's set-up time."""
        state = self._state
        state[_IS_FORWARD] = is_forward
        if not state[_HAS_COILS]:
            self._pins[1](is_forward ^ state[_IS_REVERSED])
        state[STEPPED_AT] = ticks_us()
        state[_WAIT_US] = _SECOND // _START_SPEED

    @viper
    def _home(self) -> bool:
        """A sensor is always met from above. A stop is always left at the same phase. False if
        no step was taken, or none before this one."""
        state = ptr32(self._state)
        speed = _HOMING_SPEED * state[_MICROSTEPS]
        if speed > state[_TOP]:
            speed = state[_TOP]
        state[_WAIT_US] = _SECOND // speed
        sense = int(self._sense)
        steps_left = state[_STEPS_LEFT]
        if not sense:
            is_home = (steps_left | state[PHASE]) == 0
        elif self._bank.is_sampled:
            is_home = int(self._bank.closed) >> int(self._bit) & 1 == sense & 1
        else:
            return False
        if state[MODE] == _LEAVING and not is_home:
            self._begin(_SEEKING)
        elif state[MODE] == _SEEKING and is_home:
            state[AT] = 0
            self._begin(FOLLOWING)
        elif sense and not steps_left:
            state[MODE] = _LOST
        else:
            if steps_left:
                state[_STEPS_LEFT] = steps_left - 1
            self._step()
            return steps_left != int(self._search)
        return False

    @viper
    def _step(self) -> None:
        state = ptr32(self._state)
        direction = 2 * state[_IS_FORWARD] - 1
        at = state[AT] + direction
        if state[_TURN]:
            at %= state[_TURN]
        if state[_IS_REVERSED]:
            direction = 0 - direction
        phase = (state[PHASE] + direction) % state[_CYCLE]
        if state[_HAS_COILS]:
            state[AT] = at & POSITIONS
            state[PHASE] = phase
            self._energise()
            return
        registers = ptr32(self._registers)
        offset = 0
        bit = state[_PINS]
        if not bit:
            offset = NEXT_OUTPUT
            bit = state[_PINS + 1]
        registers[SET + offset] = bit
        state[AT] = at & POSITIONS
        state[PHASE] = phase
        pause_us(_LEVEL_US)
        registers[CLEAR + offset] = bit
        pause_us(_LEVEL_US)

    @viper
    def _energise(self) -> None:
        """Drive the coils, if it has any, at the levels of its phase."""
        state = ptr32(self._state)
        registers = ptr32(self._registers)
        for word in range(2 * state[_HAS_COILS]):
            pins = state[_PINS + word]
            if pins:
                high = state[_LEVELS + 2 * state[PHASE] + word]
                registers[CLEAR + NEXT_OUTPUT * word] = pins ^ high
                registers[SET + NEXT_OUTPUT * word] = high
