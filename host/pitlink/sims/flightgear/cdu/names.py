"""The CDUs that the running aircraft has."""

from pitlink.sims.flightgear.replies import Node
from pitlink.sims.flightgear.web import Web

_MOST_LISTED = 40


def _child(node: Node, name: str) -> Node:
    return next((it for it in node.get("children", ()) if it.get("name") == name), {})


async def cdu_names(web: Web) -> list[str]:
    """Nothing marks a canvas as a CDU, so all are given, with the likely ones first."""
    instruments = (await web.node("/instrumentation", 3) or {}).get("children", ())
    canvases = (await web.node("/canvas/by-index", 2) or {}).get("children", ())
    names = {it["path"] for it in instruments if _child(_child(it, "output"), "line1")}
    names.update(str(_child(it, "name").get("value") or "") for it in canvases)
    usable = (it for it in names if it and it.isprintable())
    return sorted(usable, key=lambda it: ("cdu" not in it.lower(), it))


def no_such_cdu(name: str, names: list[str]) -> str:
    listed = ", ".join(f'"{it[:60]}"' for it in names[:_MOST_LISTED])
    has = f"It has {listed}" if names else "It has no canvas, and no CDU in text properties"
    return f'This aircraft has no CDU called "{name}", so its grid shows no data. {has}'
