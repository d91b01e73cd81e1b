"""Puts MicroPython on a board with esptool, which is GPL and so stays a separate program."""

import http.client
import importlib.util
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

from pitlink.config.esp32 import MCUS
from pitlink.link.remote import FlashError

RELEASE = "20260824-v1.29.0"
DOWNLOADS = "https://micropython.org/resources/firmware"

# MicroPython's board name, where its image goes, and the chip's id in that image's header.
_BUILDS = {
    "esp32": ("ESP32_GENERIC", 0x1000, 0),
    "esp32s2": ("ESP32_GENERIC_S2", 0x1000, 2),
    "esp32s3": ("ESP32_GENERIC_S3", 0, 9),
    "esp32c3": ("ESP32_GENERIC_C3", 0, 5),
    "esp32c6": ("ESP32_GENERIC_C6", 0, 13),
}
_IMAGE_MAGIC = b"\xe9"
_LARGEST_IMAGE = 16 << 20
_ESPTOOL_TIMEOUT = 600


def find_esptool() -> list[str]:
    if program := shutil.which("esptool"):
        return [program]
    if importlib.util.find_spec("esptool"):
        return [sys.executable, "-m", "esptool"]
    raise FlashError("installing MicroPython takes esptool. Run `pip install esptool`, then this")


def official_url(mcu: str) -> str:
    return f"{DOWNLOADS}/{_BUILDS[mcu][0]}-{RELEASE}.bin"


def download(mcu: str, folder: Path) -> Path:
    url, image = official_url(mcu), folder / "micropython.bin"
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            data = response.read(_LARGEST_IMAGE)
            if response.length:
                raise http.client.IncompleteRead(b"", response.length)
        image.write_bytes(data)
    except (OSError, http.client.HTTPException) as error:
        raise FlashError(
            f"could not download {url} ({error}). Get an image from micropython.org/download, "
            "and give it with --image"
        ) from error
    check_image(mcu, image)
    return image


def check_image(mcu: str, image: Path) -> None:
    """Refuse, before anything is erased, a file that the chip could not start."""
    try:
        with image.open("rb") as file:
            header = file.read(14)
    except OSError as error:
        raise FlashError(f"cannot read {image}: {error.strerror}") from error
    name, _, chip_id = _BUILDS[mcu]
    if header[:1] != _IMAGE_MAGIC or header[12:] != chip_id.to_bytes(2, "little"):
        raise FlashError(
            f"{image} is not a firmware image for the {MCUS[mcu].title}. "
            f"Take the .bin file from micropython.org/download/{name}"
        )


def erase_and_install(esptool: list[str], mcu: str, port: str, image: Path) -> None:
    """Told the chip, esptool refuses any other before it erases."""
    command = [*esptool, "--chip", mcu, "--port", port, "--baud", "460800", "write-flash"]
    command += ["--erase-all", hex(_BUILDS[mcu][1]), str(image.absolute())]
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, timeout=_ESPTOOL_TIMEOUT, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        raise FlashError(
            "esptool (version 5 or later is needed) could not install MicroPython. "
            "Hold BOOT while you press the board's reset button, and try again"
        ) from error
