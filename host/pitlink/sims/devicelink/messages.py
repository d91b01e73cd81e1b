"""Why the game says nothing, or leaves a reading out."""

from pitlink.sims.devicelink.names import readable

ONLINE = (
    "IL-2 withholds its instrument readings in multiplayer, so they show no data. "
    "The controls still work."
)


def silence(host: str, port: int) -> str:
    address = "127.0.0.1" if host == "localhost" else host
    return (
        f"IL-2 does not answer at {host}:{port}. If it is running, close it and add these lines "
        f"to its conf.ini:\n[DeviceLink]\nport={port}\nhost={address}\n"
        "If that section has an IPS line, it must list this computer's address."
    )


def withheld(name: str, online: bool) -> str:
    traits = readable(name).key.traits
    if online and "offline" in traits:
        return ONLINE
    cause = "This version of the game, or this aircraft, does not have it."
    if "engine" in traits and "offline" in traits:
        cause = "This aircraft has no such engine; they are counted from 0."
    return f"IL-2 does not report `{name}`, so it shows no data. {cause}"
