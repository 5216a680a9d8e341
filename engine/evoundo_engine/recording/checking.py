"""Runs a recorded case again, with no model, and finds the first thing that comes out differently."""

from itertools import zip_longest

from msgspec import to_builtins

from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.masking import Masker
from evoundo_engine.harness.preview import preview
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import Step, trace
from evoundo_engine.recording.run import Run, Trial
from evoundo_engine.verifier.judging import contract_of, judge
from evoundo_engine.verifier.trials import named_cells, residuals_of
from evoundo_engine.verifier.verdict import Settings, Verdict

_VERDICT_FIELDS = ("admitted", "evidence", "reason", "dev", "hidden", "addresses", "counterexample")


def first_mismatch(run: Run, settings: Settings) -> str | None:
    last = None
    for number, attempt in enumerate(run.attempts):
        if not (attempt.case and attempt.verdict):
            continue
        last = judge(attempt.case, settings)
        # Steps run only where the programs are well formed, and then the verdict has development trials.
        for position, trial in enumerate(attempt.trials if last.dev.total else [], 1):
            if mismatch := _trial_mismatch(attempt.case, settings, trial):
                return f"attempt {number}, trial {position} ({trial.ran.kind}), {mismatch}"
        if mismatch := _verdict_mismatch(attempt.verdict, last):
            return f"attempt {number}, {mismatch}"
        if len(attempt.trials) < last.dev.total:
            return f"attempt {number}: {len(attempt.trials)} of its {last.dev.total} development trials are recorded"
    if run.summary and last and run.summary.admitted != last.admitted:
        return _contrast("the summary's admitted", run.summary.admitted, last.admitted)
    return None


def _trial_mismatch(case: Case, settings: Settings, trial: Trial) -> str | None:
    start = named_cells(case, trial.state_after(0))
    steps = trace(case, start)
    for recorded, now in zip_longest(trial.steps, steps):
        if not equivalent(to_builtins(recorded), to_builtins(now)):
            return _step_mismatch(case, recorded, now)
    residuals = residuals_of(case, steps, settings.protocol, contract_of(case))
    recorded_faults, faults = ([each.exact for each in found] for found in (trial.ran.residuals, residuals))
    return None if recorded_faults == faults else _contrast("residuals", recorded_faults, faults)


def _step_mismatch(case: Case, recorded: Step | None, now: Step | None) -> str:
    if now is None:
        return "the recording has more steps than the programs"
    place = f"{now.phase} step {now.index + 1} ({case.program(now.phase)[now.index].op})"
    masker = Masker(now)
    return _contrast(place, *(_effect(masker.mask(step)) for step in (recorded, now)))


def _effect(step: Step | None) -> object:
    return step and to_builtins(step.captured or step.edits)


def _verdict_mismatch(recorded: Verdict, now: Verdict) -> str | None:
    for field in _VERDICT_FIELDS:
        old, new = (to_builtins(getattr(verdict, field)) for verdict in (recorded, now))
        if not equivalent(old, new):
            return _contrast(f"the verdict's {field}", Masker().mask(old), Masker().mask(new))
    return None


def _contrast(place: str, recorded: object, now: object) -> str:
    return f"{place}: recorded {preview(recorded, 200)}, now {preview(now, 200)}"
