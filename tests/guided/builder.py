"""A builder, who reads each prompt, works the virtual board and says what it shows."""

import asyncio
import math
import re
import time

from pitlink.config.load import load_board
from pitlink.guided.board_session import BoardSession
from pitlink.guided.console import Console
from pitlink.sims import dialects

HEAD = '[board]\nname = "bench"\nchip = "esp32"\n'
ENTER = ""


def board_file(folder, tables="", name="panel.toml"):
    (folder / name).write_text(HEAD + tables, encoding="utf-8")
    return folder / name


def sleep_on(panel, microseconds):
    """Wait for so long by the board's own clock."""
    end = panel.now + microseconds
    while panel.now < end:
        time.sleep(0.02)


def work(panel, name):
    """The move that `learn` and `test` both ask for."""
    control = panel.board.controls[name]
    if control.kind == "knob":
        panel.turn(name, 4, rate=12)
    elif control.kind == "button":
        panel.press(name, hold_ms=100)
    elif control.kind == "selector":
        for position in range(1, control.position_count):
            panel.set(name, position)
            time.sleep(0.5 if control.centre_off and position == 1 else 0.1)
    else:
        panel.set(name, 1)


def converse(path, panel, job, respond):
    """Runs `job(session)`. `respond` is given each text, and gives the line to type, or None."""
    said = []

    async def session():
        tasks = asyncio.TaskGroup()

        async def answer(text):
            if (line := await asyncio.to_thread(respond, text)) is not None:
                await console.lines.put(line)

        def write(text):
            said.append(text)
            tasks.create_task(answer(text.strip()))

        console = Console(write, is_terminal=True)
        # Every move is ended with Enter, so that no result depends on this machine's speed.
        session = BoardSession(load_board(path, dialects()), console, 600, math.inf)
        async with asyncio.timeout(90), tasks, session.connected([panel.port]):
            return await job(session)

    try:
        return asyncio.run(session()), "".join(said)
    finally:
        print("".join(said))


PICTURES = {
    "10° up": lambda it: it and abs(it["pitch"] - 10) + abs(it["roll"] - 10) < 3,
    "E at the top": lambda it: it and abs(it["heading"] - 90) < 2,
    "TOP in its first": lambda it: it[0].startswith("TOP") and it[-1].endswith("END"),
}


def tester(panel):
    def lit():
        states = panel.snapshot()
        return [it for it in states if panel.board.controls[it].kind == "led" and states[it]]

    def comes(condition):
        deadline = panel.now + 400_000
        while not (result := condition()) and panel.now < deadline:
            time.sleep(0.02)
        return result

    def respond(text):
        name = "".join(re.findall(r"`(\w+)`", text)[:1])
        if text.startswith("Put "):
            return ENTER
        if re.match(r"(Turn|Press|Step|Move) `", text):
            work(panel, name)
            return ENTER
        if " light, " in text:
            return next(iter(comes(lit)), "n")
        if shown := re.match(r"Does \S+ show (\d+)", text):
            return "y" if comes(lambda: panel.read(name) == shown[1]) else "n"
        if mark := re.match(r"Does \S+ go to ([\d.]+)", text):
            return "y" if comes(lambda: abs((panel.read(name) or 0) - float(mark[1])) < 1) else "n"
        if wanted := next((it for words, it in PICTURES.items() if words in text), None):
            return "y" if comes(lambda: wanted(panel.read(name))) else "n"
        if " shake?" in text:
            return "y" if comes(lambda: panel.read(name)) else "n"
        if " lit now?" in text:
            return "y" if comes(lambda: name in lit()) else "n"
        return None

    return respond


tester.__test__ = False
