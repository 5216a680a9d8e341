"""Outcomes as a sign and a word or two. The sign says all that the colour does."""

from typing import Final

from evoundo_engine.recording.index import CaseEntry
from evoundo_engine.recording.run import Trial

_MARKS: Final = {True: ("✓", "good"), False: ("✗", "bad"), None: ("•", "warning")}


def marked(good: bool | None, label: str = "") -> tuple[str, str]:
    sign, tone = _MARKS[good]
    return f"{sign} {label}".rstrip(), tone


def attempt_outcome(entry: CaseEntry, number: int) -> tuple[str, str]:
    attempt = entry.attempts[number]
    if not attempt.closed:
        return "… unfinished", "dim"
    if entry.summary and not entry.has_programs and attempt is entry.attempts[-1]:
        return case_outcome(entry)  # which says what became of the change, such as "rolled back"
    return marked(bool(attempt.admitted) if entry.has_programs else attempt.admitted, attempt.label)


def case_outcome(entry: CaseEntry) -> tuple[str, str]:
    if entry.summary is None:
        return "… unfinished", "dim"
    judged = entry.has_programs or any(attempt.admitted is not None for attempt in entry.attempts)
    return marked(entry.summary.admitted if judged else None, entry.summary.label)


def trial_name(trial: Trial, index: int) -> str:
    return {"own": "own state", "development": f"state {index + 1}"}.get(trial.ran.kind, trial.ran.kind)
