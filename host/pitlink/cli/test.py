"""`pitlink test`."""

from pitlink.cli.at_bench import (
    PAUSE,
    File,
    Names,
    Pause,
    Wait,
    checked_names,
    one_board,
    work_at_bench,
)
from pitlink.cli.common import Ports


def test(
    file: File, names: Names = None, port: Ports = None, pause: Pause = PAUSE, wait: Wait = None
) -> None:
    """Walk through every input and output, and name each wiring fault. It works no sim."""
    from pitlink.workbench.walk import Walk

    board = one_board(file)
    chosen = checked_names(names, board.controls, "control")
    work_at_bench(board, port, pause, wait, lambda bench: Walk(bench, chosen).run())
