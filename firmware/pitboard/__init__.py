"""The firmware: one polled loop, and a driver for each chip.

Importing this package makes the board's storage quicker, before the rest is read from it.
`pitlink flash` runs this file's text too, so it must import nothing of pitlink's."""

import sys


def _prepare_storage() -> None:
    try:
        import vfs
        from flashbdev import bdev
    except ImportError:  # this is no ESP32
        return
    print("pitboard is starting")  # so that the host waits, and does not send Ctrl-C
    # MicroPython mounts littlefs with reads of 32 bytes, and finding one file takes hundreds.
    # The read size is not stored on the flash, so it lasts only until the next reset.
    for mounted, path in vfs.mount():
        if path == "/" and isinstance(mounted, vfs.VfsLfs2):
            quicker = vfs.VfsLfs2(bdev, readsize=256)  # type: ignore[abstract]  # a flaw of the stubs
            vfs.umount("/")
            vfs.mount(quicker, "/")
    # MicroPython searches the flash for these at every import, in case a file replaces them.
    folders = sys.path[:]
    sys.path[:] = [".frozen"]
    try:
        for name in ("array", "io", "machine", "select", "time"):
            sys.modules[name] = __import__(name)
    finally:
        sys.path[:] = folders


_prepare_storage()
