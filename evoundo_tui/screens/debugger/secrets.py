"""Shows the veil all of a case's secrets under their own names, before a screen can show one under an innocent name."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from evoundo_engine.language.behaviours import Operation
from evoundo_engine.language.case import Case
from evoundo_engine.recording.cursor import Cursor
from evoundo_engine.recording.run import Attempt
from evoundo_tui.screens.page import Page

_TURN_SECONDS: Final = 0.02  # enough for a real harness, which therefore never waits for a second turn


class SecretFinder:
    def __init__(self, page: Page, cursor: Cursor, on_read: Callable[[], None]) -> None:
        self._page = page
        self._cursor = cursor
        self._on_read = on_read
        self._cleared: int | None = None
        self._reading: tuple[int, Iterator[None]] | None = None
        self._attempt: tuple[Attempt | None, bool] = (None, False)

    def clear(self, case: int) -> int | None:
        """The latest case that is fit to show. If `case` takes long to read, `on_read` is called when it is."""
        if case != self._cleared and not self._reading:
            self._reading = case, self._turns(self._cursor.recording.opened(case).given)
            if self._take_turn():
                self._page.work(self._read_the_rest)
        return self._cleared

    def read_attempt(self) -> None:
        """What the attempt under the cursor adds to its case."""
        cursor, veil = self._cursor, self._page.app.veil
        attempt = cursor.attempt
        if self._attempt[0] is attempt and self._attempt[1] == bool(attempt.trials):
            return
        self._attempt = attempt, bool(attempt.trials)
        if case := attempt.case:
            proposed = case.mutation if case.mutation is not cursor.opened.given.mutation else ()
            for operation in _with_values(*proposed, *case.recovery):
                veil.learn(operation)
        elif tape := cursor.tape:
            veil.learn([step.edits for step in tape.steps])

    def _turns(self, case: Case) -> Iterator[None]:
        veil = self._page.app.veil
        yield from veil.learn_gradually(case.state)
        for operation in _with_values(*case.mutation, *case.recovery):
            yield from veil.learn_gradually(operation)

    def _take_turn(self) -> bool:
        """Returns whether there is more to read."""
        assert self._reading
        (case, turns), due = self._reading, time.thread_time() + _TURN_SECONDS
        if any(time.thread_time() > due for _ in turns):
            return True
        self._cleared, self._reading = case, None
        return False

    async def _read_the_rest(self) -> None:
        while self._take_turn():
            await asyncio.sleep(0)
        self._on_read()


def _with_values(*operations: Operation) -> Iterable[Operation]:
    return (operation for operation in operations if hasattr(operation, "value"))
