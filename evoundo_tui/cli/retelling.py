"""A recording as plain text, for a pipe."""

import time

from msgspec import structs

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.masking import Masker
from evoundo_engine.harness.preview import preview
from evoundo_engine.language.interpreter import Step
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.run import Attempt, Trial
from evoundo_tui.cli.output import Status, say
from evoundo_tui.marks import attempt_outcome, case_outcome, marked, trial_name


def retell(recording: Recording, only: int | None, poll_seconds: float | None) -> Status:
    """With `poll_seconds`, it goes on for good, and tells each attempt once it has ended."""
    told: dict[int, int] = {}
    while True:
        recording.scan()
        for number, entry in recording.cases.items():
            ready = sum(each.closed or poll_seconds is None for each in entry.attempts)
            if only in (None, number) and (told.get(number, 0) < ready or poll_seconds is None):
                masker = Masker(recording.opened(number).given)
                outcome = f"  {case_outcome(entry)[0]}" if entry.summary or poll_seconds is None else ""
                say(masker.mask(entry.name), outcome)
                for index in range(told.get(number, 0), ready):
                    _say_attempt(index, recording.attempt(number, index), attempt_outcome(entry, index)[0], masker)
                told[number] = ready
        if poll_seconds is None:
            break
        time.sleep(poll_seconds)
    if recording.torn:
        say(("note: ", "warning"), "The recording ends in the middle of an event, which was left out.", err=True)
    return Status.OK


def _say_attempt(number: int, attempt: Attempt, outcome: str, masker: Masker) -> None:
    """With the steps of one trial: the last that fails, which is the counterexample if there is one, or the first."""
    failed = [index for index, trial in enumerate(attempt.trials) if not trial.passed]
    shown = failed[-1] if failed else 0
    for trial in attempt.trials[:1] + attempt.trials[shown : shown + 1]:
        masker.mask(trial.load_steps())  # learns the secrets, before any shows under an innocent name
    verdict, replied = attempt.verdict, attempt.replied
    cost = f", {replied.completion_tokens:,} tokens, {replied.seconds:.1f} s" if replied else ""
    say(f"  attempt {number} ({attempt.opened.author}{cost})  {outcome}")
    if message := verdict.message if verdict else attempt.closed.message if attempt.closed else "":
        say(f"    {masker.mask(message)}")
    if attempt.trials and verdict:
        hidden = f", hidden {verdict.hidden}" if verdict.hidden.total else ""
        say("    trials ", "".join(marked(trial.passed)[0] for trial in attempt.trials), hidden)
    if attempt.trials:
        say(f"    {trial_name(attempt.trials[shown], shown)}:")
        _say_trial(attempt, attempt.trials[shown], masker)


def _say_trial(attempt: Attempt, trial: Trial, masker: Masker) -> None:
    case = attempt.case and masker.mask(structs.replace(attempt.case, state={}))
    for step in masker.mask(trial.load_steps()):
        operations = case.program(step.phase)[step.index : step.index + 1] if case else []
        say(f"      {step.phase:<9}{operations[0] if operations else step.label}", _effect(step))
    for residual in masker.mask(trial.ran.residuals):
        say(f"      ✗ {residual.exact}: was {preview(residual.before)}, comes back as {preview(residual.recovered)}")


def _effect(step: Step) -> str:
    if step.captured:
        return f"   (holds {preview(step.captured.value)})"
    edits = [f"{format_address(edit.path)}: {preview(edit.old)} → {preview(edit.new)}" for edit in step.edits]
    return f"   ({'; '.join(edits)})" if edits else ""
