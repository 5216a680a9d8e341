"""Runs a model over a batch of cases. Each batch has a recording of its own, from which it resumes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from evoundo_engine.language.case import Case
from evoundo_engine.study.experiments.common import row_of, strictly
from evoundo_engine.study.results import Figure, Row
from evoundo_engine.study.tabulating import Test, outcome_is, share
from evoundo_engine.synthesis.batch import RepairBatch
from evoundo_engine.synthesis.feedback import FeedbackMode
from evoundo_engine.synthesis.outcome import Outcome
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_engine.synthesis.synthesizer import Synthesizer
from evoundo_engine.verifier.judging import judge
from evoundo_engine.verifier.verdict import Settings

ADMITTED: Final = "admitted"
NO_GAIN: Final = "no gain"
UNRECOVERABLE: Final = "unrecoverable"
NO_CANDIDATE: Final = "no candidate"
RESCUED: Final = "rescued"


@dataclass(frozen=True)
class Model:
    synthesizer: Synthesizer
    budget: int
    in_flight: int
    recordings: Path
    on_progress: Callable[[str], None]

    def propose(self, experiment: str, tasks: list[Case], settings: Settings) -> Iterator[tuple[Row, Case]]:
        """One candidate for each task that says what to do."""
        name = experiment.replace(" ", "-") + ".jsonl"
        asked = [task for task in tasks if task.instruction or task.goal]
        for outcome in self._run(name, asked, settings, Strategy(self.synthesizer, 0), proposing=True):
            fields = _fields(outcome, settings, name)
            yield row_of(outcome.given, experiment, "first candidate", _split(outcome), **fields), outcome.case

    def repair(
        self, experiment: str, arm: str, source: str, cases: list[Case], settings: Settings, feedback: FeedbackMode
    ) -> Iterator[Row]:
        """Two experiments that ask the same of the same `source` share its recording, and pay for it once."""
        name = f"{source}-{settings.language}-{feedback}.jsonl"
        strategy = Strategy(self.synthesizer, self.budget, feedback, stop_on_hidden=True)
        for outcome in self._run(name, cases, settings, strategy):
            label = RESCUED if outcome.verdict.admitted else outcome.label
            yield row_of(outcome.given, experiment, arm, label, **_fields(outcome, settings, name))

    def _run(
        self, name: str, cases: list[Case], settings: Settings, strategy: Strategy, proposing: bool = False
    ) -> Iterator[Outcome]:
        title, done = Path(name).stem, 0

        def report() -> None:
            self.on_progress(f"{title}, {done:,} of {len(cases):,}")

        with RepairBatch(
            cases,
            settings,
            strategy,
            record=self.recordings / name,
            title=title,
            proposing=proposing,
            in_flight=self.in_flight,
            on_wait=report,
        ) as batch:
            for outcome in batch:
                done += 1
                report()
                yield outcome


def _split(outcome: Outcome) -> str:
    if not outcome.case.mutation:
        return NO_CANDIDATE
    return ADMITTED if outcome.verdict.admitted else NO_GAIN if outcome.verdict.reason == "no_gain" else UNRECOVERABLE


def _fields(outcome: Outcome, settings: Settings, recording: str) -> dict[str, Any]:
    facts = {
        "paper": outcome.label,
        "strict": judge(outcome.case, strictly(settings)).label if outcome.case.mutation else outcome.label,
        "passed development": outcome.verdict.hidden.total > 0,
        "attempts": outcome.attempts,
        "calls": outcome.calls,
        "unusable replies": sum(report.verdict is None for report in outcome.history if report.replied),
        "prompt tokens": outcome.prompt_tokens,
        "completion tokens": outcome.completion_tokens,
        "seconds": round(outcome.seconds, 3),
    }
    return {"facts": facts, "recording": recording, "case": outcome.number}


def is_proved(row: Row) -> bool:
    return bool(row.facts["strict"] == "proved")


def rescues(among: Test = lambda row: True) -> Callable[[list[Row]], Figure]:
    return share(outcome_is(RESCUED), among)


STRICT_COLUMN: Final = {"Of those, proved by strict": share(is_proved, among=outcome_is(RESCUED, ADMITTED))}
