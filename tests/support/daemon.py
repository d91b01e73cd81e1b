"""The `pitlink` command in a process of its own, as a user runs it."""

import re
import subprocess
import sys
import threading

from tests.support import stopping
from tools.waiting import until


def pitlink(*arguments, timeout=120, **options):
    command = [sys.executable, "-m", "pitlink", *map(str, arguments)]
    return subprocess.run(
        command,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        stdin=subprocess.DEVNULL,
        **options,
    )


class Daemon:
    def __init__(self, *arguments, program=(sys.executable, "-m", "pitlink"), verb="run", cwd=None):
        self.process = subprocess.Popen(
            [*program, verb, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            cwd=cwd,
            creationflags=stopping.OWN_CONSOLE,
        )
        self.lines = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.lines.append(line)

    def said(self, text):
        return sum(text in line for line in self.lines)

    def wait_for(self, text, times=1, timeout=60):
        until(lambda: self.said(text) >= times or not self._reader.is_alive(), timeout)
        assert self.said(text) >= times, f"{text!r} was never said"

    def stop(self):
        stopping.terminate(self.process)
        return self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.process.kill()
            self._reader.join(10)
            self.process.stdout.close()
            print("".join(self.lines))
        assert not self.said("Traceback")


def link_of(daemon):
    """The page's address with its owner's key."""
    daemon.wait_for("is at http")
    return re.search(r"http://\S+", "".join(daemon.lines))[0]


def address_of(daemon):
    return link_of(daemon).partition("#")[0]


def key_of(daemon):
    return re.search(r"key=(\w+)", link_of(daemon))[1]
