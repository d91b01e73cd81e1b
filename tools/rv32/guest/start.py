# mypy: ignore-errors
"""The first program in QEMU. It takes files from the host, and runs /guest/main.py."""

import io
import json
import sys

import vfs

import host

_FOLDER, _FILE, _ENOENT = 0x4000, 0x8000, 2


class Files:
    """A read-only file system of the next files that the host sends."""

    def __init__(self) -> None:
        self._contents = {path: host.receive() for path in json.loads(host.receive())}

    def mount(self, *options: object) -> None:
        pass

    umount = chdir = mount

    def stat(self, path: str) -> tuple:
        path = "/" + path.lstrip("/")
        if path in self._contents:
            return (_FILE, 0, 0, 0, 0, 0, len(self._contents[path]), 0, 0, 0)
        if any(name.startswith(path + "/") for name in self._contents):
            return (_FOLDER,) + (0,) * 9
        raise OSError(_ENOENT)

    def open(self, path: str, mode: str) -> object:
        self.stat(path)
        content = self._contents["/" + path.lstrip("/")]
        return io.BytesIO(content) if "b" in mode else io.StringIO(content.decode())


vfs.mount(Files(), "/")
sys.path[:] = ["/guest", "/lib"]
__import__("main")
