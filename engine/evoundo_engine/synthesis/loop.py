"""The repair loop: judge, ask for better programs, and judge again, with the mutation frozen."""

from collections.abc import Iterable
from contextlib import nullcontext
from itertools import chain
from os import PathLike
from threading import Event as Signal
from typing import Final

from msgspec import structs

from evoundo_engine.errors import BadInput
from evoundo_engine.language.case import Case, Programs
from evoundo_engine.language.interpreter import round_trip
from evoundo_engine.language.surfaces import Language
from evoundo_engine.recording.events import (
    AttemptClosed,
    AttemptOpened,
    CaseClosed,
    CaseOpened,
    Event,
    Replied,
    Streamed,
)
from evoundo_engine.recording.narration import narrate
from evoundo_engine.recording.run import Attempt, Run
from evoundo_engine.recording.writer import Writer
from evoundo_engine.synthesis.feedback import DEFAULT_FEEDBACK, FeedbackMode, feedback_on
from evoundo_engine.synthesis.outcome import AttemptReport
from evoundo_engine.synthesis.outcome import Outcome as Outcome
from evoundo_engine.synthesis.replies import candidate_from, refuse_cut_off, refuse_mask, refuse_repeat
from evoundo_engine.synthesis.solver import solver
from evoundo_engine.synthesis.strategy import DEFAULT_BUDGET
from evoundo_engine.synthesis.strategy import Strategy as Strategy
from evoundo_engine.synthesis.synthesizer import Cancelled, NoCandidate, Reply, Request, Synthesizer
from evoundo_engine.verifier.judging import judge
from evoundo_engine.verifier.verdict import Protocol, Settings, Verdict

_FEW_STEPS: Final = 100


def repair(
    case: Case,
    protocol: Protocol = "strict",
    language: Language = "L1",
    seed: int = 0,
    *,
    synthesizer: Synthesizer = solver,
    budget: int = DEFAULT_BUDGET,
    feedback: FeedbackMode = DEFAULT_FEEDBACK,
    record: str | PathLike[str] | None = None,
) -> Outcome:
    """Revises the case's witness, recovery and contract until it is admitted, or the budget is spent."""
    settings, strategy = Settings(protocol, language, seed), Strategy(synthesizer, budget, feedback)
    with Writer.create(record, case.name) if record else nullcontext() as writer:
        return RepairLoop.start(case, settings, strategy, writer).run(strategy)


def as_task(case: Case) -> Case:
    """What a proposal starts from. A mutation that came with the case is never shown to the model."""
    return structs.replace(case, mutation=[]).with_programs(Programs())


class RepairLoop:
    """One case's attempts. With no writer, it keeps no steps."""

    def __init__(self, opened: CaseOpened, writer: Writer | None) -> None:
        if opened.settings is None:
            raise BadInput(f"{opened.given.name} has no programs to repair.")
        self.case = opened.given
        self.settings = opened.settings
        self.number = opened.case
        self._opened = opened
        self._writer = writer
        self._history: list[AttemptReport] = []
        self._replied: Replied | None = None  # in the attempt that is open
        self._paid_for: Attempt | None = None  # it was interrupted between its reply and its verdict

    @classmethod
    def start(
        cls, case: Case, settings: Settings, strategy: Strategy, writer: Writer | None = None, proposing: bool = False
    ) -> RepairLoop:
        """Opens a case, and judges it as given. If `proposing`, the synthesizer is to write attempt 0 instead."""
        number = writer.next_case() if writer else 0
        given = as_task(case) if proposing else case
        loop = cls(CaseOpened(number, given, settings, strategy.describe(proposing=proposing)), writer)
        loop._record([loop._opened])
        loop._judge_as_given()
        return loop

    @classmethod
    def rejoin(cls, run: Run, writer: Writer) -> RepairLoop:
        """Takes up a recorded case where it stopped. `writer` appends to the recording that it came from."""
        loop = cls(run.opened, writer)
        loop._history = [AttemptReport(each.closed, each.case, each.replied) for each in run.attempts if each.closed]
        loop._paid_for = next((each for each in run.attempts if each.replied and not each.closed), None)
        loop.case = loop.outcome.case
        loop._judge_as_given()
        return loop

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.number, self._opened.given, tuple(self._history))

    def submit(self, programs: Programs, author: str) -> Verdict:
        """Judges programs that come from outside the loop, such as a user's edit, as a new attempt."""
        self._paid_for = None
        self._open(AttemptOpened(self.number, author))
        return self._judge(self.case.with_programs(programs))

    def run(self, strategy: Strategy, cancel: Signal | None = None) -> Outcome:
        """Makes up to the budget's number of further attempts, and closes the case. Any thread may set `cancel`."""
        made = max(self.outcome.attempts, 0)
        try:
            self._work(strategy, made + strategy.budget, cancel or Signal())
        except Cancelled:
            self._fail(NoCandidate("cancelled", "The attempt was cancelled."))
        return self.close()

    def finish(self, strategy: Strategy, cancel: Signal | None = None, halt: Signal | None = None) -> Outcome:
        """As `run`, for a batch: earlier attempts count against the budget, and `Cancelled` leaves the case open.

        `halt` lets the attempt that is under way end, but begins no other.
        """
        if not (self._history and self._history[-1].closed.final):
            self._work(strategy, strategy.budget, cancel or Signal(), halt)
        return self.close()

    def close(self) -> Outcome:
        outcome = self.outcome
        first, attempts = self._history[0].label, outcome.attempts
        admitted = outcome.verdict.admitted
        self._record(
            [CaseClosed(self.number, admitted, outcome.label, attempts, first * (attempts > 0), outcome.message)]
        )
        return outcome

    @property
    def _verdict(self) -> Verdict | None:
        return next((report.verdict for report in reversed(self._history) if report.verdict), None)

    @property
    def _proposing(self) -> bool:
        return "proposing" in self._opened.repair and self._verdict is None

    def _is_settled(self, strategy: Strategy) -> bool:
        verdict = self._verdict
        return verdict is not None and (verdict.is_final or (strategy.stop_on_hidden and verdict.hidden.total > 0))

    def _judge_as_given(self) -> None:
        if not self._history and not self._proposing:
            self.submit(self.case.programs, "as given")

    def _work(self, strategy: Strategy, last_attempt: int, cancel: Signal, halt: Signal | None = None) -> None:
        while len(self._history) <= last_attempt and not self._is_settled(strategy):
            if halt and halt.is_set():
                raise Cancelled
            self._attempt(strategy, cancel)
            if self._history[-1].closed.final:
                break

    def _attempt(self, strategy: Strategy, cancel: Signal) -> None:
        """`Cancelled` or a `SystemFault` leaves it open, so that it uses up nothing."""
        try:
            candidate = candidate_from(self._ask(strategy, cancel), self.case, proposing=self._proposing)
            if strategy.synthesizer is not solver:  # which sees no mask
                refuse_mask(candidate, self._opened.given)
            refuse_repeat(candidate, ((n, report.case) for n, report in enumerate(self._history) if report.case))
        except NoCandidate as failure:
            self._fail(failure)
        else:
            self._judge(candidate)

    def _ask(self, strategy: Strategy, cancel: Signal) -> Reply:
        if paid_for := self._paid_for:
            self._paid_for = None
            return self._recall(paid_for)
        attempt, feedback = len(self._history), ""
        if self._history:
            feedback = feedback_on(self.case, self._verdict, self._history[-1].closed, strategy.feedback, attempt)
        self._open(AttemptOpened(self.number, strategy.author, feedback))
        if cancel.is_set():
            raise Cancelled
        case = self.case if feedback else self.case.with_programs(Programs())
        return strategy.synthesizer(
            Request(case, self.settings.language, feedback, attempt, self.number, self._record, self._proposing, cancel)
        )

    def _recall(self, attempt: Attempt) -> str:
        """Opens the attempt again with the reply that it had, since some of its trials may be recorded already."""
        texts = [Streamed(self.number, "reasoning", attempt.reasoning), Streamed(self.number, "reply", attempt.reply)]
        self._open(attempt.opened, *filter(None, [attempt.prompted, *texts, attempt.replied]))
        refuse_cut_off(attempt.replied.finish_reason if attempt.replied else "")
        return attempt.reply

    def _open(self, *events: Event) -> None:
        self._replied = None
        self._record(events)

    def _fail(self, failure: NoCandidate) -> None:
        closed = AttemptClosed(self.number, failure=failure.kind, message=str(failure), final=failure.final)
        self._history.append(AttemptReport(closed, None, self._replied))
        self._record([closed])

    def _judge(self, candidate: Case) -> Verdict:
        verdict = judge(candidate, self.settings)
        if self._writer:
            story = narrate(self.number, candidate, self.settings, verdict, new_mutation=self._proposing)
            # Each write lets every other thread run first, so only long programs get one for each trial.
            for events in story if len(round_trip(candidate)) > _FEW_STEPS else [chain.from_iterable(story)]:
                self._writer.write(events)
        self.case = candidate
        self._history.append(AttemptReport(AttemptClosed(self.number, verdict), candidate, self._replied))
        return verdict

    def _record(self, events: Iterable[Event]) -> None:
        events = list(events)
        self._replied = next((event for event in events if isinstance(event, Replied)), self._replied)
        if self._writer:
            self._writer.write(events)
