"""One case of a recording, as its attempts and their trials."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import structs

from evoundo_engine.harness.tree import Value, updated
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import Step
from evoundo_engine.recording.events import (
    AttemptClosed,
    AttemptOpened,
    CaseClosed,
    CaseOpened,
    Event,
    Prompted,
    Proposed,
    Replied,
    Streamed,
    TrialRan,
)
from evoundo_engine.verifier.verdict import Verdict


@dataclass
class Trial:
    ran: TrialRan
    own_state: Value
    load_steps: Callable[[], list[Step]]

    @property
    def passed(self) -> bool:
        return not self.ran.residuals

    @cached_property
    def steps(self) -> list[Step]:
        return self.load_steps()

    def state_after(self, count: int) -> Value:
        """The whole state after the first `count` steps. It shares all that they did not touch with the case's own."""
        steps = self.steps[:count] if count else []
        edits = [*self.ran.setup, *(edit for step in steps for edit in step.edits)]
        return updated(self.own_state if self.ran.base == "own" else {}, ((edit.path, edit.new) for edit in edits))


@dataclass
class Attempt:
    opened: AttemptOpened
    prompted: Prompted | None = None
    reasoning: str = ""
    reply: str = ""
    replied: Replied | None = None
    case: Case | None = None  # the whole case as this attempt has it, once it has programs
    trials: list[Trial] = field(default_factory=list)
    closed: AttemptClosed | None = None

    @property
    def verdict(self) -> Verdict | None:
        return self.closed.verdict if self.closed else None


@dataclass
class Run:
    opened: CaseOpened
    attempts: list[Attempt] = field(default_factory=list)
    summary: CaseClosed | None = None  # none while it is still going
    events_read: int = 1

    @property
    def latest(self) -> Case:
        """The case with the newest programs."""
        return next((attempt.case for attempt in reversed(self.attempts) if attempt.case), self.opened.given)

    def add(self, event: Event, load_steps: Callable[[], list[Step]]) -> None:
        if isinstance(event, AttemptOpened):
            if self.attempts and not self.attempts[-1].closed:
                self.attempts.pop()  # it was interrupted, and is being made again
            self.attempts.append(Attempt(event))
            self.summary = None
        elif isinstance(event, CaseClosed):
            self.summary = event
        else:
            self._add_to(self.attempts[-1], event, load_steps)

    def _add_to(self, attempt: Attempt, event: Event, load_steps: Callable[[], list[Step]]) -> None:
        match event:
            case Prompted():
                attempt.prompted, attempt.reasoning, attempt.reply = event, "", ""  # a retry starts afresh
            case Streamed(channel="reasoning"):
                attempt.reasoning += event.text
            case Streamed():
                attempt.reply += event.text
            case Replied():
                attempt.replied = event
            case Proposed(candidate=candidate):
                mutation = candidate.mutation or self.latest.mutation
                attempt.case = structs.replace(self.opened.given, mutation=mutation).with_programs(candidate.programs)
            case TrialRan():
                attempt.trials.append(Trial(event, self.opened.given.state, load_steps))
            case AttemptClosed():
                attempt.closed = event
