"""The commands by which a page works the controls of a virtual board."""

from functools import partial

from pydantic import BaseModel, Field

from pitlink.emulator.virtual_board import VirtualBoard
from pitlink.parts.base import Input, Motion
from pitlink.web.calls import command
from pitlink.web.page_socket import PageSocket

_DETENTS_A_SECOND = 100


class _Set(BaseModel):
    control: str
    position: float = Field(ge=0, le=64)


class _Turn(BaseModel):
    control: str
    detents: int = Field(ge=-100, le=100)


def _virtual(page: PageSocket, full_name: str) -> tuple[VirtualBoard, Input]:
    board, _, name = full_name.partition(".")
    panel = page.context.virtual.get(board)
    control = panel.board.controls.get(name) if panel else None
    if not (panel and isinstance(control, Input)):
        raise ValueError(f"{full_name!r:.80} is not an input of a virtual board")
    return panel, control


@command("turn")
def _turn(page: PageSocket, request: _Turn) -> None:
    panel, control = _virtual(page, request.control)
    panel.turn(control.name, request.detents, _DETENTS_A_SECOND, wait=False)


@command("set")
def _set(page: PageSocket, request: _Set) -> None:
    panel, control = _virtual(page, request.control)
    if control.motion is Motion.SLIDING:
        panel.slide_until(control.name, request.position, wait=False)
        return
    position = round(request.position)
    panel.set(control.name, position, wait=False)
    page.held.pop(request.control, None)
    if position in control.sprung:
        rest = _Set(control=request.control, position=control.rest_position(position))
        page.held[request.control] = partial(_set, page, rest)
