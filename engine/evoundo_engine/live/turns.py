"""Guards of one harness take turns. If two overlapped, a rollback by one would wipe out what the other kept."""

from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from threading import Lock, get_ident
from typing import Any

from evoundo_engine.errors import Conflict

_lock = Lock()
_holders: dict[tuple[int, Turn | None], Turn] = {}  # by harness, and the turn that they are nested in
_entered: ContextVar[tuple[Turn, ...]] = ContextVar("turns", default=())


class Turn:
    def __init__(self, harness: Any, timeout: float | None) -> None:
        self.timeout = timeout  # for each holder, since one that is waiting for this turn will never close
        self._harness = id(harness)
        self._thread = get_ident()
        self._over: Future[None] = Future()
        self._over.set_running_or_notify_cancel()  # so that a cancelled waiter cannot cancel it
        self._regrets: list[Callable[[], None]] = []
        self._outer: Turn | None = None

    def take(self) -> None:
        while holder := self._try_to_take():
            if holder._thread == self._thread:  # to wait would stop the holder too
                raise Conflict(
                    "Another task has a guard open on this harness. Nothing was touched. "
                    "Do this inside `async with guard(...)`, which waits its turn."
                )
            try:
                holder._over.result(self.timeout)
            except TimeoutError:
                raise self._overdue() from None

    async def take_async(self) -> None:
        import asyncio

        while holder := self._try_to_take():
            try:
                await asyncio.wait_for(asyncio.wrap_future(holder._over), self.timeout)
            except TimeoutError:
                raise self._overdue() from None

    def release(self, regret: Callable[[], None] | None) -> None:
        """`regret` runs if an outer guard rolls this turn's work back. With none, the work was rolled back now."""
        if regret is None:
            for each in reversed(self._regrets):
                each()
        elif self._outer:
            self._outer._regrets += [*self._regrets, regret]
        self._regrets = []
        with _lock:
            del _holders[self._harness, self._outer]
        self._over.set_result(None)

    def _overdue(self) -> Conflict:
        return Conflict(
            f"Another guard has held this harness for {self.timeout:g} s. Nothing was touched. If its block waits for "
            "this code, run this under `contextvars.copy_context().run`, to nest in it. Otherwise raise `timeout`."
        )

    def _try_to_take(self) -> Turn | None:
        """Returns the turn to wait for, if there is one."""
        entered = [turn for turn in _entered.get() if not turn._over.done()]
        self._outer = next((turn for turn in reversed(entered) if turn._harness == self._harness), None)
        with _lock:
            holder = _holders.setdefault((self._harness, self._outer), self)
        if holder is not self:
            return holder
        _entered.set((*entered, self))
        return None
