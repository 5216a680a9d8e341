"""Tells what happened to a live harness as events. With no program to show, each place that changed is a step."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import structs

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.diagnosis import Phase, Residual
from evoundo_engine.harness.diff import diff
from evoundo_engine.harness.tree import ABSENT, Path, Value, lookup, overlaps
from evoundo_engine.language.interpreter import Edit, Step
from evoundo_engine.live.trials import Trial
from evoundo_engine.recording.events import AttemptClosed, CaseClosed, Event, Stepped, TrialRan
from evoundo_engine.verifier.verdict import Verdict

type TrialKind = Literal["own", "development", "counterexample"]


def edits_between(old: Value, new: Value) -> list[Edit]:
    """A list is replaced whole, since one edit in it would shift the positions that the next one names."""

    def is_list(path: Path) -> bool:
        return type(lookup(old, path)) is list

    return [Edit(tuple(map(str, each.path)), each.old, each.new) for each in diff(old, new, whole=is_list)]


def steps_between(old: Value, new: Value, phase: Phase, actor: str) -> list[Step]:
    steps = [
        Step(phase, index, [edit], label=f"{actor}: {_verb(edit)} {format_address(edit.path)}")
        for index, edit in enumerate(edits_between(old, new))
    ]
    return steps or [Step(phase, 0, label=f"{actor}: no change")]


def trial(
    steps: list[Step],
    kind: TrialKind = "own",
    residuals: Sequence[Residual] = (),
    setup: Sequence[Edit] = (),
) -> list[Event]:
    blamed = [_blamed(residual, steps) for residual in residuals]
    ran = TrialRan(0, kind, len(steps), blamed, list(setup), "empty" if kind == "counterexample" else "own")
    return [ran, *(Stepped(0, step) for step in steps)]


def round_trips(trials: list[Trial], counterexample: Trial | None) -> Iterator[Event]:
    """A probe's trials, of which the first ran on the user's own state."""
    own = trials[0].described[0]
    for each in trials:
        yield from _round_trip(each, "own" if each is trials[0] else "development", own)
    if counterexample:
        yield from _round_trip(counterexample, "counterexample", {})


def closing(label: str, message: str, verdict: Verdict | None) -> list[Event]:
    closed = AttemptClosed(0, verdict) if verdict else AttemptClosed(0, failure=label, message=message)
    return [closed, CaseClosed(0, bool(verdict and verdict.admitted), label, message=message)]


def _round_trip(ran: Trial, kind: TrialKind, base: Value) -> list[Event]:
    before, applied, recovered = ran.described
    steps = steps_between(before, applied, "mutation", "apply")
    if ran.raised_by != "apply":
        steps += steps_between(applied, recovered, "recovery", "revert")
    if ran.error:
        label = f"{ran.raised_by}: raise {type(ran.error).__name__}"
        steps.append(Step(steps[-1].phase, steps[-1].index + 1, label=label))
    return trial(steps, kind, ran.residuals, edits_between(base, before))


def _verb(edit: Edit) -> str:
    return "add" if edit.old is ABSENT else "remove" if edit.new is ABSENT else "change"


def _blamed(residual: Residual, steps: list[Step]) -> Residual:
    for step in steps:
        if step.phase == residual.culprit.phase and any(overlaps(edit.path, residual.path) for edit in step.edits):
            return structs.replace(residual, culprit=structs.replace(residual.culprit, index=step.index))
    return residual
