"""Build MicroPython's qemu port with the meter, from Debian 13's source package.

python -m tools.rv32.build
"""

import os
import tempfile
from pathlib import Path

from tools.debian import output_of, private_apt

IMAGE = Path(__file__).parents[2] / ".tools/rv32/micropython.elf"
_HERE = Path(__file__).parent
_PARTS = ("py", "extmod", "shared", "lib", "ports/qemu")
_MODULES = "modbinascii modheapq modjson modos moductypes modvfs vfs vfs_reader"
_SETTINGS = {
    "BOARD": "VIRT_RV32",
    "RV32_ARCH": "rv32imac -misa-spec=2.2",
    "FROZEN_MANIFEST": "",
    "MICROPY_ROM_TEXT_COMPRESSION": "0",
    "USER_C_MODULES": _HERE,
    "SRC_EXTMOD_C": " ".join(f"extmod/{name}.c" for name in _MODULES.split()),
    "COPT": "-O2 -DNDEBUG",  # The ESP32 port is built for speed, and this one for size.
    "CFLAGS_EXTRA": f"-DMP_CONFIGFILE='<{_HERE}/meter/config.h>'",
}


def fetch(folder: Path) -> Path:
    options = private_apt(folder, "deb-src", "trixie")
    output_of("env", "-C", folder, "apt-get", *options, "source", "--download-only", "micropython")
    [archive] = folder.glob("micropython_*.orig.tar.*")
    wanted = [f"*/{part}" for part in _PARTS]
    output_of("tar", "-C", folder, "-xf", archive, "--strip-components=1", "--wildcards", *wanted)
    return folder / "ports/qemu"


def compile_port(port: Path) -> Path:
    settings = [f"{name}={value}" for name, value in _SETTINGS.items()]
    output_of("make", "-C", port, f"-j{os.cpu_count()}", *settings)
    return port / "build-VIRT_RV32/firmware.elf"


def main() -> None:
    IMAGE.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=IMAGE.parent) as folder:
        compile_port(fetch(Path(folder))).replace(IMAGE)


if __name__ == "__main__":
    main()
