"""One case in the debugger: the recording that it is read from, and the repair loop that may be adding to it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event as Signal
from threading import Thread
from typing import TYPE_CHECKING, Final, Self

from evoundo_engine.errors import BadInput, EvoUndoError
from evoundo_engine.language.case import Case, Programs
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.writer import Writer
from evoundo_engine.verifier.verdict import Settings

if TYPE_CHECKING:
    from evoundo_engine.synthesis.loop import RepairLoop
    from evoundo_engine.synthesis.strategy import Strategy

_GRACE_SECONDS: Final = 1  # for a cancelled attempt to record that it was


class Session:
    """The loop runs in a thread, and speaks only through the file. A recording made elsewhere is never written to."""

    def __init__(
        self, recording: Recording, case: int, strategy: Strategy | None = None, *, follow: bool = False
    ) -> None:
        self.recording = recording
        self.case = case
        self.strategy = strategy  # with none, the solver
        self.follow = follow  # another process is writing the recording
        self.fault = ""  # why the loop last stopped short
        self.resources = ExitStack()  # closed with the session
        self._writer: Writer | None = None
        self._thread: Thread | None = None
        self._cancel = Signal()

    @classmethod
    def repairing(cls, case: Case, settings: Settings, strategy: Strategy, record: Path | None) -> Self:
        """Starts to repair a case, into `record` or an automatic recording."""
        from evoundo_engine.synthesis.loop import RepairLoop

        writer = Writer.create(record, case.name)
        session = cls(Recording(writer.path), 0, strategy)
        session.resources.enter_context(session.recording)
        session._writer = session.resources.enter_context(writer)
        session._start(lambda: RepairLoop.start(case, settings, strategy, writer).run(strategy, session._cancel))
        return session

    @classmethod
    def trying(cls, case: Case, settings: Settings) -> Self:
        """The same with the solver, and leaving no recording behind."""
        from evoundo_engine.synthesis.strategy import Strategy

        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="evoundo-tui-")))
            session = cls.repairing(case, settings, Strategy(), folder / "run.jsonl")
            stack.push(session.resources)
            session.resources = stack.pop_all()
        return session

    @property
    def busy(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    @property
    def is_own(self) -> bool:
        """Whether new attempts go to the recording in view, rather than to a copy."""
        return self._writer is not None

    def submit(self, programs: Programs) -> None:
        """Judges a user's edit as a new attempt."""

        def judge() -> None:
            loop = self._rejoin()
            loop.submit(programs, "your edit")
            loop.close()

        self._extend(judge)

    def go_on(self, attempt: int, *, solver: bool = False) -> None:
        """Repairs further from an attempt. An earlier one is first made again, so that the history stays a line."""
        from evoundo_engine.synthesis.strategy import Strategy

        strategy = Strategy() if solver or self.strategy is None else self.strategy

        def repair() -> None:
            loop = self._rejoin()
            case = self.recording.attempt(self.case, attempt).case
            if case and case.programs != loop.case.programs:
                loop.submit(case.programs, f"back to {attempt}")
            loop.run(strategy, self._cancel)

        self._extend(repair)

    def require_programs(self) -> None:
        if not self.recording.cases[self.case].has_programs:
            raise BadInput("This run has no programs, only the steps that were recorded.")
        if self.recording.header.masked:
            raise BadInput(
                "This is an export with its secrets masked, so its cases can be viewed but not run or saved."
            )

    def cancel(self) -> None:
        self._cancel.set()

    def close(self) -> None:
        self.cancel()
        if self._thread:
            self._thread.join(_GRACE_SECONDS)
        self.resources.close()

    def _extend(self, work: Callable[[], None]) -> None:
        self.require_programs()
        if self.busy:
            raise BadInput("An attempt is still running. Wait for it, or cancel it.")

        def forked() -> None:
            if not self._writer:
                self._fork()
            work()

        self._start(forked)

    def _fork(self) -> None:
        writer = self.resources.enter_context(Writer.create(None, self.recording.cases[self.case].name))
        with Recording(self.recording.path) as original:
            original.scan()
            for events in original.events(self.case):
                writer.write(events)
        copy = self.resources.enter_context(Recording(writer.path))
        copy.scan()
        self.recording, self._writer, self.follow = copy, writer, False

    def _rejoin(self) -> RepairLoop:
        from evoundo_engine.synthesis.loop import RepairLoop

        assert self._writer
        with Recording(self._writer.path) as recording:
            recording.scan()
            run = recording.run(self.case)
        # The user may have left good programs behind, so coming back to them must not count as a repeat.
        latest = next((attempt for attempt in reversed(run.attempts) if attempt.case and attempt.closed), None)
        run.attempts = [each if each is latest else replace(each, case=None) for each in run.attempts]
        return RepairLoop.rejoin(run, self._writer)

    def _start(self, work: Callable[[], object]) -> None:
        def guarded() -> None:
            try:
                work()
            except (EvoUndoError, OSError) as error:
                self.fault = str(error)
            except Exception as error:  # a thread's traceback would be lost behind the screen
                self.fault = f"The repair loop failed: {error!r}"

        self.fault = ""
        self._cancel.clear()
        self._thread = Thread(target=guarded, daemon=True)
        self._thread.start()
