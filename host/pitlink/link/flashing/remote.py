"""Reaches a board's MicroPython and its files through mpremote."""

import base64
import contextlib
import io
import logging
import struct
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport
from serial import SerialTimeoutException

from pitlink.link.flashing.image import storage_setup
from pitlink.link.serial.errors import PortError, PortFault
from pitlink.link.serial.ports import close_port, open_port

log = logging.getLogger(__name__)

_READ_TIMEOUT = 10
_LONGEST_SILENCE = 30
"""Seconds that the board may spend on one file."""
# A Ctrl-C can be lost in a callback or spent on a half-sent command, and opening may reset a board.
_REPL_TIMEOUTS = (1, 2, 5)
_CHUNK = 1536
_SCRATCH = "/pitlink.part"
# These are the ESP32s', by their number in `sys.implementation._mpy`.
_ARCHITECTURES = {10: "xtensawin", 11: "rv32imc"}

_HELPERS = """
import binascii, hashlib, os, sys
def digests(path, found, mode=0):
    try:
        mode = mode or os.stat(path)[0]
    except OSError:
        return
    if mode & 0x4000:
        for entry in list(os.ilistdir(path)):
            digests(path + '/' + entry[0], found, entry[1])
    else:
        sha = hashlib.sha256()
        with open(path, 'rb') as f:
            while True:
                block = f.read(512)
                if not block:
                    break
                sha.update(block)
        found[path] = binascii.hexlify(sha.digest()).decode()
        print(end='.')
def put(path, mode, text):
    with open(path, mode) as f:
        f.write(binascii.a2b_base64(text))
def place(old, new):
    try:
        return os.rename(old, new)
    except OSError:
        pass
    folder = ''
    for name in new.split('/')[1:-1]:
        folder += '/' + name
        try:
            os.mkdir(folder)
        except OSError:
            pass
    os.rename(old, new)
"""


class FlashError(Exception):
    """The text gives the cause and the remedy."""


class StepFailed(FlashError):
    """The board did not carry out what it was asked. The caller adds how far it had come."""

    def __init__(self, cause: str, remedy: str, state: str = "") -> None:
        super().__init__(". ".join(filter(None, (cause, state, remedy))))
        self.cause, self.remedy = cause, remedy


@dataclass(frozen=True, slots=True)
class Runtime:
    machine: str
    """Such as "Generic ESP32S3 module with ESP32S3"."""
    version: tuple[int, ...]
    bytecode: int
    """The version of the .mpy files that it loads."""
    native: int
    """The sub-version that a file with machine code must have too."""
    architecture: str | None
    """In mpy-cross's words. None if it runs no machine code, or of a kind that no ESP32 has."""


class Remote:
    def __init__(self, transport: Any) -> None:
        self._transport = transport

    def runtime(self) -> Runtime:
        self._transport.exec("import sys\ni = sys.implementation")
        machine, version, mpy = self._transport.eval(
            "(getattr(i, '_machine', ''), tuple(i.version[:3]), getattr(i, '_mpy', 0))"
        )
        log.info("the board is %r, with MicroPython %s and bytecode %s", machine, version, mpy)
        return Runtime(
            machine, version, mpy & 0xFF, mpy >> 8 & 3, _ARCHITECTURES.get(mpy >> 10 & 15)
        )

    def prepare(self) -> None:
        """Call this before anything that works on files."""
        self._run(storage_setup())
        self._run(_HELPERS)

    def digests(self, paths: list[str]) -> dict[str, str]:
        """The SHA-256 of every file at or under these paths. The board prints a dot for each, so
        that only a single file, and not all of them, has to be read within the time-out."""
        self._run(f"found = {{}}\nfor path in {paths!r}: digests(path, found)")
        return dict(self._transport.eval("found"))

    def root_names(self) -> list[str]:
        return list(self._transport.eval("os.listdir('/')"))

    def write(self, path: str, data: bytes, advance: Callable[[int], None]) -> None:
        """The file appears whole or not at all."""
        log.info("writing %s, %d bytes", path, len(data))
        for start in range(0, len(data) or 1, _CHUNK):
            chunk = data[start : start + _CHUNK]
            code = f"put({_SCRATCH!r}, {'ab' if start else 'wb'!r}, {base64.b64encode(chunk)!r})"
            if start + _CHUNK >= len(data):
                code += f"\nplace({_SCRATCH!r}, {path!r})"
            self._run(code)
            advance(len(chunk))

    def rename(self, old: str, new: str) -> None:
        log.info("renaming %s to %s", old, new)
        self._run(f"os.rename({old!r}, {new!r})")

    def remove(self, path: str) -> None:
        log.info("removing %s", path)
        self._run(f"os.remove({path!r})")

    def _run(self, code: str) -> None:
        log.debug("-> %r", code)
        output, error = self._transport.exec_raw(code, timeout=_LONGEST_SILENCE)
        log.log(logging.INFO if error else logging.DEBUG, "<- %r", output + error)
        if error:
            raise TransportExecError(output, error.decode(errors="replace"))


@contextlib.contextmanager
def remote(port: str) -> Iterator[Remote]:
    """Stop the board's program, and start it again afterwards. Raises `PortError` if no
    MicroPython is reached, and `StepFailed` if it is lost."""
    # mpremote hides why a port will not open, and leaves its reads without a time limit.
    transport = SerialTransport("loop://")
    transport.serial = open_port(port, _READ_TIMEOUT)
    try:
        _interrupt(transport, port)
        try:
            yield Remote(transport)
        finally:
            transport.exit_raw_repl()
            transport.serial.write(b"\x04")
    except TransportExecError as error:
        cause = error.error_output.strip().splitlines()[-1]
        raise StepFailed(
            f"the board on {port} refused a step ({cause!a})",
            "If its storage is full, delete files with mpremote. Then flash it again",
        ) from error
    except (TransportError, SerialTimeoutException, struct.error, SyntaxError, ValueError) as error:
        log.info("%s: %r", port, error)
        raise StepFailed(
            f"the board on {port} stopped answering, though its port is still there",
            "Press its reset button, and flash it again",
        ) from error
    except OSError as error:
        log.info("%s: %r", port, error)
        raise StepFailed(
            f"the board on {port} was disconnected", "Check its cable, and flash it again"
        ) from error
    finally:
        close_port(transport.serial)


def _interrupt(transport: Any, port: str) -> None:
    line = transport.serial
    read = line.read
    give_up_at = time.monotonic() + 2 * sum(_REPL_TIMEOUTS)

    def read_in_time(count: int) -> Any:
        """mpremote looks at the clock only in a silence, which a chatty device never leaves."""
        if time.monotonic() > give_up_at:
            raise TransportError
        return read(count)

    line.read = read_in_time
    for timeout in _REPL_TIMEOUTS:
        # When it fails, mpremote prints whatever the port said.
        with (
            contextlib.suppress(TransportError, SerialTimeoutException),
            contextlib.redirect_stdout(io.StringIO()) as said,
        ):
            transport.enter_raw_repl(timeout_overall=timeout)
            line.read = read
            return
        log.info("%s gave no prompt within %d s. It said: %s", port, timeout, said.getvalue())
    raise PortError(PortFault.NO_MICROPYTHON, port)
