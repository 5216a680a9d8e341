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
    given: Case  # with the mutation that it had when this attempt began
    prompted: Prompted | None = None
    reasoning: str = ""
    reply: str = ""
    replied: Replied | None = None
    case: Case | None = None  # the whole case as this attempt has it, once it has programs
    trials: list[Trial] = field(default_factory=list)
    closed: AttemptClosed | None = None
    events_read: int = 1

    @property
    def verdict(self) -> Verdict | None:
        return self.closed.verdict if self.closed else None

    def add(self, event: Event, load_steps: Callable[[], list[Step]]) -> None:
        match event:
            case Prompted():
                self.prompted, self.reasoning, self.reply = event, "", ""  # a retry starts afresh
            case Streamed(channel="reasoning"):
                self.reasoning += event.text
            case Streamed():
                self.reply += event.text
            case Replied():
                self.replied = event
            case Proposed(candidate=candidate):
                mutation = candidate.mutation or self.given.mutation
                self.case = structs.replace(self.given, mutation=mutation).with_programs(candidate.programs)
            case TrialRan():
                self.trials.append(Trial(event, self.given.state, load_steps))
            case AttemptClosed():
                self.closed = event


@dataclass
class Run:
    opened: CaseOpened
    attempts: list[Attempt] = field(default_factory=list)
    summary: CaseClosed | None = None  # none while it is still going

    @property
    def latest(self) -> Case:
        """The case with the newest programs."""
        return next((attempt.case for attempt in reversed(self.attempts) if attempt.case), self.opened.given)
