"""Chooses the address at which a tablet on the home network can reach the page."""

import ipaddress
import socket

# This address is kept for documentation. It only selects the default route, and is sent nothing.
_ELSEWHERE = "192.0.2.1", 9
_HOW_TO_FIND = "Give this PC's own, as in --lan 192.168.1.20"


def _routed_address() -> str:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(_ELSEWHERE)
        return str(probe.getsockname()[0])


def lan_address(written: str) -> str:
    """Raises ValueError, with words for the user."""
    try:
        address = ipaddress.IPv4Address(_routed_address() if written == "auto" else written)
    except OSError:
        raise ValueError(f"no home network was found. {_HOW_TO_FIND}") from None
    except ValueError:
        raise ValueError(f"{written!r:.60} is not auto or an address. {_HOW_TO_FIND}") from None
    if address.is_global or address.is_unspecified or address.is_multicast or address.is_reserved:
        raise ValueError(f"{address} is not an address on a home network. {_HOW_TO_FIND}")
    return str(address)
