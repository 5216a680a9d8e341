"""Outcomes as a sign and a word or two. The sign says all that the colour does."""

from typing import Final

from evoundo_engine.recording.index import CaseEntry
from evoundo_engine.recording.run import Attempt, Trial

_MARKS: Final = {True: ("✓", "good"), False: ("✗", "bad"), None: ("•", "warning")}


def marked(good: bool | None, label: str = "") -> tuple[str, str]:
    sign, tone = _MARKS[good]
    return f"{sign} {label}".rstrip(), tone


def attempt_outcome(attempt: Attempt, has_programs: bool) -> tuple[str, str]:
    if verdict := attempt.verdict:
        return marked(verdict.admitted, verdict.label)
    if attempt.closed:  # with live objects, what became of the change stands where a failure would
        return marked(False if has_programs else None, attempt.closed.failure)
    return "… unfinished", "dim"


def case_outcome(entry: CaseEntry) -> tuple[str, str]:
    if entry.summary is None:
        return "… unfinished", "dim"
    judged = entry.has_programs or any(attempt.admitted is not None for attempt in entry.attempts)
    return marked(entry.summary.admitted if judged else None, entry.summary.label)


def trial_name(trial: Trial, index: int) -> str:
    return {"own": "own state", "development": f"state {index + 1}"}.get(trial.ran.kind, trial.ran.kind)
