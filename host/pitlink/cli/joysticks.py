"""`pitlink joysticks`: the game controllers that are plugged in."""

from typing import TYPE_CHECKING

from pitlink.cli.common import echo, fail

if TYPE_CHECKING:
    from pitlink.link.joysticks.sdl import Listed


def plugged_in_or_exit() -> "list[Listed]":
    from pitlink.link.joysticks import SdlError
    from pitlink.link.joysticks.discovery import plugged_in

    try:
        return plugged_in()
    except SdlError as error:
        fail(str(error))


def joysticks() -> None:
    """List the joysticks, yokes and button boxes, each with the lines for its board file."""
    import tomlkit

    from pitlink.link.joysticks.discovery import heading_for

    if not (devices := plugged_in_or_exit()):
        fail("no joystick is plugged in. See that your system's own settings list it")
    echo("\n".join(tomlkit.dumps(heading_for(it, devices)) for it in devices))
    echo("Put one of these under [board], or start a file with `pitlink init joystick`.")
