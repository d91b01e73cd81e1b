"""The page asks before a board is erased."""

import asyncio
import contextlib

import pytest

from pitlink.web.builder.dialogues import Dialogues, PageFlashReport


@pytest.mark.parametrize(("line", "agreed"), [("y", True), ("n", False), (None, False)])
async def test_a_board_is_erased_only_on_a_yes_and_not_if_the_page_goes(line, agreed):
    dialogues, verdict = Dialogues(None), asyncio.get_running_loop().create_future()

    async def work(console):
        verdict.set_result(await asyncio.to_thread(PageFlashReport(console).agrees, "Erase?"))
        return True

    async with asyncio.timeout(30):
        async with contextlib.aclosing(dialogues.run(work, may_stop=False)) as steps:
            async for step in steps:
                if prompt := step["prompt"]:
                    break
            assert prompt["answers"][0] == ("No", "n")
            dialogues.console.answer(prompt["number"] - 1, "y")
            if line:
                dialogues.console.answer(prompt["number"], line)
                await verdict
        assert await verdict is agreed
