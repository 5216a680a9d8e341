"""What became of a case in the repair loop."""

from dataclasses import dataclass

from evoundo_engine.language.case import Case
from evoundo_engine.recording.events import AttemptClosed, Replied
from evoundo_engine.verifier.verdict import Verdict


@dataclass(frozen=True)
class AttemptReport:
    closed: AttemptClosed
    case: Case | None = None  # what it judged, if it had anything to judge
    replied: Replied | None = None  # its tokens and latency, if a model answered

    @property
    def verdict(self) -> Verdict | None:
        return self.closed.verdict

    @property
    def label(self) -> str:
        return self.verdict.label if self.verdict else self.closed.failure


@dataclass(frozen=True)
class Outcome:
    number: int  # the case's, in its recording
    given: Case
    history: tuple[AttemptReport, ...]  # the first is the case as given, or as proposed

    @property
    def case(self) -> Case:
        """With the programs that were last judged."""
        return next((report.case for report in reversed(self.history) if report.case), self.given)

    @property
    def verdict(self) -> Verdict:
        return self._verdicts[-1]

    @property
    def first_verdict(self) -> Verdict:
        return self._verdicts[0]

    @property
    def attempts(self) -> int:
        return len(self.history) - 1

    @property
    def label(self) -> str:
        """The last verdict in a word or two, or why there is none."""
        return next((report for report in reversed(self.history) if report.verdict), self.history[-1]).label

    @property
    def message(self) -> str:
        """Why the last attempt ended as it did."""
        return self.history[-1].closed.message or self.verdict.message

    @property
    def calls(self) -> int:
        """The replies of a model. A request that was sent again counts once."""
        return len(self._replies)

    @property
    def prompt_tokens(self) -> int:
        return sum(reply.prompt_tokens for reply in self._replies)

    @property
    def completion_tokens(self) -> int:
        return sum(reply.completion_tokens for reply in self._replies)

    @property
    def seconds(self) -> float:
        return sum(reply.seconds for reply in self._replies)

    @property
    def _replies(self) -> list[Replied]:
        return [report.replied for report in self.history if report.replied]

    @property
    def _verdicts(self) -> list[Verdict]:
        verdicts = [report.verdict for report in self.history if report.verdict]
        return verdicts or [Verdict(self.given.name, False, "refuted", "no_gain", message="Nothing was proposed.")]
