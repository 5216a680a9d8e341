"""The gate around an agent's edit of its own live harness."""

from collections.abc import Callable, Iterable
from inspect import isawaitable, iscoroutine
from os import PathLike
from typing import Any

from evoundo_engine.errors import BadInput
from evoundo_engine.live.change import Change
from evoundo_engine.live.turns import Turn


class Guard[H]:
    def __init__(
        self, harness: H, check: Callable[[H], object] | None, begin: Callable[[Turn], Change], timeout: float | None
    ) -> None:
        self._harness = harness
        self._check = check
        self._begin = begin
        self._timeout = timeout
        self._change: Change | None = None

    def __enter__(self) -> Change:
        turn = self._new_turn()
        turn.take()
        return self._open(turn)

    async def __aenter__(self) -> Change:
        turn = self._new_turn()
        await turn.take_async()
        return self._open(turn)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        passed = False
        try:
            if error is None:
                answer = self._ask()
                if isawaitable(answer):  # it would count as true
                    if iscoroutine(answer):
                        answer.close()
                    raise BadInput("The check is async, so use `async with guard(...)`. The edit was rolled back.")
                passed = bool(answer)
        except BaseException as raised:
            error = raised
            raise
        finally:
            self._close(passed, error)

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        passed = False
        try:
            if error is None:
                answer = self._ask()
                passed = bool(await answer if isawaitable(answer) else answer)
        except BaseException as raised:
            error = raised
            raise
        finally:
            self._close(passed, error)

    def _new_turn(self) -> Turn:
        if self._change:
            raise BadInput("This guard is already open. Call guard(...) again for each edit.")
        return Turn(self._harness, self._timeout)

    def _open(self, turn: Turn) -> Change:
        try:
            self._change = self._begin(turn)
        except BaseException:
            turn.release(None)
            raise
        return self._change

    def _ask(self) -> object:
        return True if self._check is None else self._check(self._harness)

    def _close(self, passed: bool, error: BaseException | None) -> None:
        change, self._change = self._change, None
        assert change is not None  # it was entered
        change._settle(passed, error)


def guard[H](
    harness: H,
    check: Callable[[H], object] | None = None,
    *,
    look_into: Iterable[Any] = (),
    record: str | PathLike[str] | None = None,
    name: str = "edit",
    timeout: float | None = 60,
) -> Guard[H]:
    """Keeps what a `with` or `async with` block does to `harness`, unless it raises or `check(harness)` is false.

    `look_into` names further objects, or classes of them, whose attributes are part of the harness.
    `record` adds the edit to a recording, under `name`.
    `timeout` is how many seconds the guard, or its undo, waits for another guard to close before it raises `Conflict`.
    """
    named = list(look_into)
    return Guard(harness, check, lambda turn: Change(harness, named, turn, record, name), timeout)
