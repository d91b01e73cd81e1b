"""An event loop on a thread of its own, so that tests are plain functions."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


class Background:
    def __init__(self) -> None:
        self._tasks: list[asyncio.Task[None]] = []
        self._stop = asyncio.Event()
        started: Future[asyncio.AbstractEventLoop] = Future()

        async def serve() -> None:
            started.set_result(asyncio.get_running_loop())
            await self._stop.wait()

        self._thread = threading.Thread(target=asyncio.run, args=(serve(),), daemon=True)
        self._thread.start()
        self._loop = started.result()

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def call(self, function: Callable[..., T], *args: object) -> T:
        async def called() -> T:
            return function(*args)

        return self.wait(called())

    def raise_failure(self) -> None:
        for task in self._tasks:
            if task.done() and not task.cancelled():
                task.result()

    @contextmanager
    def running(self, work: Coroutine[Any, Any, None]) -> Iterator[None]:
        task = self.call(self._loop.create_task, work)
        self._tasks.append(task)

        async def finish() -> None:
            task.cancel()
            await asyncio.wait([task])

        try:
            yield
        finally:
            self.wait(finish())
        self.raise_failure()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
