"""Repairs or proposes many cases into one recording, from which an interrupted run goes on."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import Self

from evoundo_engine.language.case import Case
from evoundo_engine.recording.writer import Writer
from evoundo_engine.synthesis.loop import RepairLoop, as_task
from evoundo_engine.synthesis.outcome import Outcome
from evoundo_engine.synthesis.sampling import DEFAULT_IN_FLIGHT
from evoundo_engine.synthesis.solver import solver
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_engine.verifier.verdict import Settings


class RepairBatch:
    """Iterate over it, inside `with`, for each case's outcome in order. With no `record`, the recording is automatic.

    Where `record` holds the same cases and settings, the run goes on from there. Any other file is refused untouched.
    """

    def __init__(
        self,
        cases: Iterable[Case],
        settings: Settings,
        strategy: Strategy,
        *,
        record: str | PathLike[str] | None = None,
        title: str = "",
        proposing: bool = False,
        in_flight: int = DEFAULT_IN_FLIGHT,
        on_wait: Callable[[], None] = lambda: None,
    ) -> None:
        self._cases = map(as_task, cases) if proposing else iter(cases)
        self._settings = settings
        self._strategy = strategy
        self._proposing = proposing
        self._recorded: Iterable[RepairLoop | Outcome] = ()
        with ExitStack() as stack:
            if record and Path(record).is_file() and Path(record).stat().st_size:
                from evoundo_engine.synthesis.resuming import open_same_run, rejoined

                recording = stack.enter_context(open_same_run(record, self._cases, settings, strategy, proposing))
                self._writer = stack.enter_context(Writer.reopen(record))
                self._recorded = rejoined(recording, self._writer)
            else:
                self._writer = stack.enter_context(Writer.create(record, title))
            self.path = self._writer.path
            self._outcomes = stack.enter_context(closing(self._run(in_flight, on_wait)))
            self._stack = stack.pop_all()

    def __iter__(self) -> Iterator[Outcome]:
        return self._outcomes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _loops(self) -> Iterator[RepairLoop | Outcome]:
        """They start in one thread, so that a recording numbers its cases in the order of the input."""
        yield from self._recorded
        for case in self._cases:
            yield RepairLoop.start(case, self._settings, self._strategy, self._writer, self._proposing)

    def _run(self, in_flight: int, on_wait: Callable[[], None]) -> Generator[Outcome]:
        if self._strategy.synthesizer is not solver:
            from evoundo_engine.synthesis.pool import Pool

            yield from Pool(self._strategy, in_flight, on_wait).outcomes(self._loops())
        else:
            for loop in self._loops():
                yield loop if isinstance(loop, Outcome) else loop.finish(self._strategy)
