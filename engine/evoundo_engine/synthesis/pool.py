"""Runs the loops of many cases on a bounded number of threads, and gives their outcomes in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event as Signal
from typing import Final

from evoundo_engine.errors import SystemFault
from evoundo_engine.synthesis.loop import RepairLoop
from evoundo_engine.synthesis.outcome import Outcome
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_engine.synthesis.synthesizer import Cancelled

_BACKLOG: Final = 16  # outcomes for each thread that may wait behind one slow case, which keeps memory flat
_GRACE_SECONDS: Final = 2  # after a fault, for the replies that are on their way
_TICK_SECONDS: Final = 0.5


class Pool:
    def __init__(self, strategy: Strategy, size: int, on_wait: Callable[[], None]) -> None:
        self._strategy = strategy
        self._size = size
        self._on_wait = on_wait
        self._in_order: deque[Future[Outcome]] = deque()
        self._done: SimpleQueue[Future[Outcome]] = SimpleQueue()
        self._unfinished = 0
        self._halt = Signal()  # begin no further attempt
        self._cancel = Signal()  # drop those that are under way

    def outcomes(self, loops: Iterable[RepairLoop | Outcome]) -> Generator[Outcome]:
        """After a fault of the server it gives all that did finish, and then raises."""
        with ThreadPoolExecutor(self._size) as threads:
            try:
                for loop in loops:
                    self._in_order.append(threads.submit(self._finish, loop))
                    self._in_order[-1].add_done_callback(self._done.put)
                    self._unfinished += 1
                    while self._is_full or not self._done.empty():
                        yield from self._collect()
                while self._unfinished:
                    yield from self._collect()
                if self._in_order:  # a synthesizer cancelled itself
                    raise Cancelled("The run was cancelled.")
            except SystemFault:
                wait(self._in_order, _GRACE_SECONDS)
                self._cancel.set()
                yield from (future.result() for future in self._in_order if not future.exception())
                raise
            finally:
                self._halt.set()
                self._cancel.set()

    @property
    def _is_full(self) -> bool:
        # Twice the threads, so that one that comes free finds its next case ready.
        return self._unfinished >= 2 * self._size or len(self._in_order) >= _BACKLOG * self._size

    def _collect(self) -> Iterator[Outcome]:
        """Waits a while for one more case to end."""
        try:
            future = self._done.get(timeout=_TICK_SECONDS)
        except Empty:
            self._on_wait()
            return
        self._unfinished -= 1
        with suppress(Cancelled):  # the fault that halted it is in the queue too
            future.result()
        while self._in_order and self._in_order[0].done() and not self._in_order[0].exception():
            yield self._in_order.popleft().result()

    def _finish(self, loop: RepairLoop | Outcome) -> Outcome:
        try:
            return loop if isinstance(loop, Outcome) else loop.finish(self._strategy, self._cancel, self._halt)
        except Exception:
            self._halt.set()
            raise
