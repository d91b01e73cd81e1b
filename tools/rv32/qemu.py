"""Runs a program on the RV32 MicroPython, and exchanges messages with it."""

import json
import select
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tools.rv32.build import IMAGE

ARCHITECTURE = "rv32imc"
GUEST = Path(__file__).with_name("guest")
_PROGRAM = "qemu-system-riscv32"
_OPTIONS = "-machine virt -bios none -nic none -nodefaults -display none -semihosting -m 16M"
_COUNTING = "-icount shift=0"  # It makes the processor's counter of instructions exact.
_PATIENCE = 120


class GuestError(Exception):
    """The program in QEMU failed or hung."""


def is_installed() -> bool:
    return IMAGE.exists() and shutil.which(_PROGRAM) is not None


class Qemu:
    def __init__(self, program: bytes, files: Mapping[str, bytes]) -> None:
        """`program` may import from those `files` that are under /guest or /lib."""
        if not is_installed():
            raise GuestError(f"this needs {_PROGRAM} and `make rv32`: docs/dev/counting.md")
        self._printed = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [_PROGRAM, *_OPTIONS.split(), *_COUNTING.split(), "-kernel", IMAGE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._printed,
            bufsize=0,
        )
        self._send_bytes((GUEST / "start.py").read_bytes())
        self.send_files({**files, "/guest/main.py": program})

    def _send_bytes(self, data: bytes) -> None:
        assert self._process.stdin
        try:
            self._process.stdin.write(len(data).to_bytes(4, "little") + data)
        except BrokenPipeError:
            raise self._failure("ended") from None

    def send(self, message: object) -> None:
        self._send_bytes(json.dumps(message).encode())

    def send_files(self, files: Mapping[str, bytes]) -> None:
        self.send(list(files))
        for content in files.values():
            self._send_bytes(content)

    def receive(self) -> Any:
        return json.loads(self._read(int.from_bytes(self._read(4), "little")))

    def _read(self, count: int) -> bytes:
        output, data = self._process.stdout, b""
        assert output
        while len(data) < count:
            if not select.select([output], [], [], _PATIENCE)[0]:
                raise self._failure(f"was silent for {_PATIENCE} s")
            if not (more := output.read(count - len(data))):
                raise self._failure("ended")
            data += more
        return data

    def _failure(self, what: str) -> GuestError:
        self._printed.seek(0)
        printed = self._printed.read().decode(errors="replace")
        self.close()
        return GuestError(f"the program in QEMU {what}. It printed:\n{printed}")

    def close(self) -> None:
        with self._process:
            self._process.kill()
        self._printed.close()
