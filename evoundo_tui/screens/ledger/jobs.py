"""Does a ledger's work off the screen's thread, since it reads files and may wait for another process's lock."""

import asyncio
from collections.abc import Callable
from inspect import isawaitable

from evoundo_tui.screens.page import Page


def start[T](page: Page, work: Callable[[], T], then: Callable[[T], object]) -> None:
    """Runs `work` in a thread, and `then` on the page with its result. An expected fault becomes a notice."""

    async def job() -> None:
        with page.reporting():
            if isawaitable(result := then(await asyncio.to_thread(work))):
                await result

    page.run_worker(job)  # type: ignore[arg-type]
