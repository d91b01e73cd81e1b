"""Unpack FlightGear 2024.1 from Debian's unstable suite into a folder, and install nothing.

python -m tools.fetch_flightgear FOLDER

FOLDER/bin/fgfs then starts it. The exit status is 3 if Debian cannot supply that version.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.debian import output_of, private_apt

VERSION = "2024.1"
UNAVAILABLE = 3
_PACKAGES = ["flightgear", "libgl1-mesa-dri"]
_DATA = "usr/share/games/flightgear"
# FlightGear waits at a dialog unless these exist. They come with downloaded scenery, which the
# tests never draw, so empty files will do.
_SHARED_MODELS = (
    "Airport/Vehicle/Cobus_3000.xml Airport/beacon.xml Airport/localizer.xml Airport/marker.ac "
    "Airport/windsock_lit.xml Boundaries/Fence_50m.ac Industrial/GenericStorageTank40m.ac "
    "Industrial/generic_chimney_01.xml Misc/trigpoint.ac Power/generic_pylon_50m.ac "
    "Residential/french_house_s.xml"
)


class UnavailableError(Exception):
    pass


def download(state: Path) -> list[Path]:
    """With apt's state in an empty folder, it takes nothing as installed and fetches it all."""
    options = private_apt(state, "deb", "sid")
    offered = output_of("apt-cache", *options, "madison", "flightgear")
    if f":{VERSION}." not in offered:
        raise UnavailableError(f"it offers {' '.join(offered.split()[:3]) or 'no flightgear'}")
    install = ["apt-get", *options, "install", "--yes", "--no-install-recommends", *_PACKAGES]
    try:
        output_of(*install, "--simulate")
    except subprocess.CalledProcessError:
        raise UnavailableError("the packages that it depends on are not all there") from None
    output_of(*install, "--download-only")
    return list(state.glob("archives/*.deb"))


def unpack(packages: list[Path], root: Path) -> None:
    largest_first = sorted(packages, key=lambda package: -package.stat().st_size)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda deb: output_of("dpkg-deb", "--extract", deb, root), largest_first))
    for name in _SHARED_MODELS.split():
        model = root / _DATA / "Models" / name
        model.parent.mkdir(exist_ok=True)
        model.touch()


def write_launcher(root: Path) -> None:
    """The programs need a newer C library than the system's, so they run on their own loader."""
    [loader] = root.glob("usr/lib/*-linux-*/ld-linux*")
    libraries = loader.parent
    # An installed system finds these by absolute paths, which lead outside this tree.
    below = [libraries / name for name in ("blas", "lapack", "libproxy")]
    search = os.pathsep.join(map(str, [libraries, *below]))
    command = [
        "env",
        f"LIBGL_DRIVERS_PATH={libraries / 'dri'}",
        f"OSG_LIBRARY_PATH={libraries}",
        f"QT_PLUGIN_PATH={libraries / 'qt6/plugins'}",
        *(str(loader), "--library-path", search, str(root / "usr/games/fgfs")),
        f"--fg-root={root / _DATA}",
    ]
    launcher = root / "bin/fgfs"
    launcher.parent.mkdir(exist_ok=True)
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    launcher.chmod(0o755)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    root = parser.parse_args().folder.resolve()
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root) as state:
        try:
            unpack(download(Path(state)), root)
        except UnavailableError as reason:
            print(f"Debian cannot supply FlightGear {VERSION}: {reason}", file=sys.stderr)
            sys.exit(UNAVAILABLE)
    # The launcher comes last, so that it exists only in a whole tree.
    write_launcher(root)


if __name__ == "__main__":
    main()
