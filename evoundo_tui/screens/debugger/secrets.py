"""Shows the veil a case's secrets under their own names, before a step can copy one to an innocent name."""

import asyncio
from collections.abc import Iterator
from itertools import islice
from typing import Final

from evoundo_engine.harness.tree import lookup
from evoundo_engine.recording.cursor import Cursor
from evoundo_engine.recording.run import Attempt
from evoundo_tui.screens.page import Page

_STEPS: Final = 200  # of each program; a jump has time for no more
_ENTRIES_AT_ONCE: Final = 1000  # of the state, before the first frame; real harnesses have fewer
_ENTRIES_A_TURN: Final = 100  # of the rest, between keys


class SecretFinder:
    def __init__(self, page: Page, cursor: Cursor) -> None:
        self._page = page
        self._cursor = cursor
        self._case: int | None = None
        self._attempt: tuple[Attempt | None, bool] = (None, False)
        self._entries: Iterator[None] = iter(())

    def catch_up(self) -> None:
        cursor, attempt = self._cursor, self._cursor.attempt
        if self._case != cursor.case:
            self._case = cursor.case
            self._entries = self._page.app.veil.learn_all(cursor.opened.given.state)
            if self._read(_ENTRIES_AT_ONCE):
                self._page.work(self._read_the_rest)
        if self._attempt[0] is not attempt or self._attempt[1] != bool(attempt.trials):
            self._attempt = attempt, bool(attempt.trials)
            self._read_steps(attempt)

    def _read(self, count: int) -> bool:
        """Returns whether there may be more."""
        return len(list(islice(self._entries, count))) == count

    async def _read_the_rest(self) -> None:
        while self._read(_ENTRIES_A_TURN):
            await asyncio.sleep(0.002)
        self._page.app.restyle()

    def _read_steps(self, attempt: Attempt) -> None:
        case, veil = attempt.case or attempt.given, self._page.app.veil
        for operation in [*case.mutation[:_STEPS], *case.recovery[:_STEPS]]:
            veil.learn(getattr(operation, "value", None), operation.path)
            for cell in operation.cells:
                veil.learn(lookup(case.state, cell), cell)
        steps = tape.steps[:_STEPS] if (tape := self._cursor.tape) and not attempt.case else []
        for edit in (edit for step in steps for edit in step.edits):
            veil.learn([edit.old, edit.new], edit.path)
