"""Finishes the user's async functions from plain code, all on one event loop."""

from collections.abc import Awaitable, Callable
from inspect import isawaitable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from asyncio import Runner


class Awaiter:
    def __init__(self) -> None:
        self._runner: Runner | None = None

    def result(self, value: Any) -> Any:
        if not isawaitable(value):
            return value
        import asyncio

        runner = self._runner = self._runner or asyncio.Runner(loop_factory=asyncio.new_event_loop)
        return _away_from_any_loop(lambda: runner.run(_awaited(value)))

    def close(self) -> None:
        if self._runner:
            _away_from_any_loop(self._runner.close)


async def _awaited(value: Awaitable[Any]) -> Any:
    return await value


def _away_from_any_loop(function: Callable[[], Any]) -> Any:
    """A thread runs one loop at a time, so under an async caller this needs another."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    if asyncio._get_running_loop() is None:
        return function()
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()
