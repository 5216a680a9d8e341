"""The repair loop: judge, ask for better programs, and judge again, with the mutation frozen."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from typing import Any, Final

from evoundo_engine.documents.reading import read_value
from evoundo_engine.errors import BadInput
from evoundo_engine.language.case import Case, Programs
from evoundo_engine.language.surfaces import Language
from evoundo_engine.language.validation import programs_from_data
from evoundo_engine.recording.events import AttemptClosed, AttemptOpened, CaseClosed, CaseOpened, Event
from evoundo_engine.recording.narration import narrate
from evoundo_engine.recording.run import Run
from evoundo_engine.recording.writer import Writer
from evoundo_engine.synthesis.feedback import feedback_on
from evoundo_engine.synthesis.solver import solver
from evoundo_engine.synthesis.synthesizer import NoCandidate, Request, Synthesizer
from evoundo_engine.verifier.judging import judge
from evoundo_engine.verifier.verdict import Protocol, Settings, Verdict

DEFAULT_BUDGET: Final = 4  # the paper's


@dataclass(frozen=True)
class Strategy:
    """How to repair."""

    synthesizer: Synthesizer = solver
    budget: int = DEFAULT_BUDGET

    @property
    def author(self) -> str:
        return getattr(self.synthesizer, "__name__", type(self.synthesizer).__name__)


@dataclass(frozen=True)
class Outcome:
    case: Case  # with the programs that were last judged
    verdict: Verdict  # on that case
    attempts: int
    first_verdict: Verdict  # on the case as given
    message: str  # why the last attempt ended as it did


def repair(
    case: Case,
    protocol: Protocol = "strict",
    language: Language = "L1",
    seed: int = 0,
    *,
    synthesizer: Synthesizer = solver,
    budget: int = DEFAULT_BUDGET,
    record: str | PathLike[str] | None = None,
) -> Outcome:
    """Revises the case's witness, recovery and contract until it is admitted, or the budget is spent."""
    strategy = Strategy(synthesizer, budget)
    with Writer.create(record, case.name) if record else nullcontext() as writer:
        return RepairLoop.start(case, Settings(protocol, language, seed), strategy, writer).run(strategy)


class RepairLoop:
    """One case's attempts. With no writer, it keeps no steps."""

    def __init__(self, case: Case, settings: Settings, writer: Writer | None, number: int) -> None:
        self.case = case
        self.settings = settings
        self.number = number
        self._writer = writer
        self._closed: list[AttemptClosed] = []

    @classmethod
    def start(cls, case: Case, settings: Settings, strategy: Strategy, writer: Writer | None = None) -> "RepairLoop":
        """Opens a case, and judges it as given."""
        loop = cls(case, settings, writer, writer.next_case() if writer else 0)
        loop._record([CaseOpened(loop.number, case, settings, {"author": strategy.author, "budget": strategy.budget})])
        loop.submit(case.programs, "as given")
        return loop

    @classmethod
    def rejoin(cls, run: Run, writer: Writer) -> "RepairLoop":
        """Takes up a recorded case where it stopped. `writer` appends to the recording that it came from."""
        if run.opened.settings is None:
            raise BadInput(f"{run.opened.given.name} has no programs to repair.")
        judged = [attempt.case for attempt in run.attempts if attempt.case and attempt.closed]
        loop = cls(judged[-1] if judged else run.opened.given, run.opened.settings, writer, run.opened.case)
        loop._closed = [attempt.closed for attempt in run.attempts if attempt.closed]
        return loop

    def submit(self, programs: Programs, author: str) -> Verdict:
        """Judges programs that come from outside the loop, such as a user's edit, as a new attempt."""
        self._record([AttemptOpened(self.number, author)])
        return self._judge(programs)

    def run(self, strategy: Strategy) -> Outcome:
        """Makes up to the budget's number of further attempts, and closes the case."""
        for _ in range(strategy.budget):
            if self._verdicts[-1].is_final or not self._attempt(strategy):
                break
        return self.close()

    def close(self) -> Outcome:
        first, last, attempts = self._verdicts[0], self._verdicts[-1], len(self._closed) - 1
        message = self._closed[-1].message or last.message
        self._record(
            [CaseClosed(self.number, last.admitted, last.label, attempts, first.label * (attempts > 0), message)]
        )
        return Outcome(self.case, last, attempts, first, message)

    @property
    def _verdicts(self) -> list[Verdict]:
        return [closed.verdict for closed in self._closed if closed.verdict]

    def _attempt(self, strategy: Strategy) -> bool:
        """Returns whether another is worth making."""
        feedback = feedback_on(self._verdicts[-1])
        self._record([AttemptOpened(self.number, strategy.author, feedback)])
        request = Request(self.case, self.settings.language, feedback, len(self._closed), self.number, self._record)
        try:
            programs = _as_programs(strategy.synthesizer(request))
        except NoCandidate as failure:
            self._closed.append(AttemptClosed(self.number, failure=failure.kind, message=str(failure)))
            self._record(self._closed[-1:])
            return not failure.final
        self._judge(programs)
        return True

    def _judge(self, programs: Programs) -> Verdict:
        self.case = self.case.with_programs(programs)
        verdict = judge(self.case, self.settings)
        self._closed.append(AttemptClosed(self.number, verdict))
        if self._writer:
            for events in narrate(self.number, self.case, self.settings, verdict):
                self._writer.write(events)
        return verdict

    def _record(self, events: Iterable[Event]) -> None:
        if self._writer:
            self._writer.write(events)


def _as_programs(reply: Programs | Mapping[str, Any] | str) -> Programs:
    if isinstance(reply, Programs):
        return reply
    try:
        return programs_from_data(read_value(reply, "json") if isinstance(reply, str) else dict(reply))
    except BadInput as error:
        raise NoCandidate("malformed", str(error)) from None
