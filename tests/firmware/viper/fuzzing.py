"""Run by MicroPython: what a fuzz case uses.

A case is a function in cases/, marked with the viper functions that it exercises. It is called for
many rounds, as machine code and then as bytecode, which checks every index. It must raise nothing
and leave every guard byte alone, and both builds must give the same result and buffers."""

from array import array

CASES = []
_GUARD_ITEMS = 32
_GUARDS = [0x5A] * _GUARD_ITEMS
_EXTREMES = (-(1 << 30), -65536, -256, -2, -1, 0, 1, 255, 256, 65535, 65536, (1 << 30) - 1)


def covers(*functions):
    """Name each as `pitwire.frames:crc16` or `pitboard.line:ReplLine.receive`."""

    def mark(case):
        CASES.append(case)
        return case

    return mark


class Fuzz:
    """One round's source of values. They depend on the round's number alone."""

    def __init__(self, round_number, world):
        self.world = world
        """The virtual ESP32-S3 behind `machine`, `time` and `sys.stdin`. Nothing is wired to it."""
        self._state = round_number * 251 % 65536
        self._guarded = []

    def below(self, limit):
        number = 0
        for _ in range(1 if limit <= 256 else 2):
            self._state = (self._state * 7901 + 74) % 65537
            number = number << 15 | self._state >> 1 & 0x7FFF
        return number % limit

    def choice(self, options):
        return options[self.below(len(options))]

    def length(self, size):
        """A length or an index for a buffer of that size: inside it, at its end, or far outside."""
        near_end = size - 3 + self.below(7)
        return self.choice((self.below(size + 1), near_end, self.choice(_EXTREMES)))

    def bytes(self, count, favourites=b"\0\xff"):
        return bytes(self.choice((self.below(256), self.choice(favourites))) for _ in range(count))

    def buffer(self, items, typecode="B"):
        """A buffer with those items, between two runs of guards."""
        guards = array(typecode, _GUARDS)
        whole = memoryview(guards + array(typecode, items) + guards)
        self._guarded.append(whole)
        return whole[_GUARD_ITEMS:-_GUARD_ITEMS]

    def guard(self, owner, attribute, typecode="B"):
        """Put guards around a buffer that an object or a module has made for itself."""
        setattr(owner, attribute, self.buffer(getattr(owner, attribute), typecode))

    def contents(self):
        for whole in self._guarded:
            for guards in (whole[:_GUARD_ITEMS], whole[-_GUARD_ITEMS:]):
                assert list(guards) == _GUARDS, "a guard was overwritten"
        return hash(b"".join(bytes(whole) for whole in self._guarded))
