"""Tests the user's own undo function, on states aimed at what their change touches."""

import shlex
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from inspect import signature
from os import PathLike
from typing import Any, Final

from msgspec import structs

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.masking import Masker
from evoundo_engine.harness.preview import counted
from evoundo_engine.live.aiming import Aims
from evoundo_engine.live.bench import Bench
from evoundo_engine.live.findings import ProbeVerdict, report
from evoundo_engine.live.scouting import scouts
from evoundo_engine.live.shrinking import Shrinker
from evoundo_engine.live.snapshot import Snapshot
from evoundo_engine.live.trials import Trial
from evoundo_engine.verifier.verdict import Score, Verdict

_RECORDED_TRIALS: Final = 40  # each holds three snapshots, and nobody steps through more


def probe[H](
    harness: H,
    apply: Callable[[H], object],
    revert: Callable[[H, Any], object],
    *,
    look_into: Iterable[Any] = (),
    assume: Callable[[H], object] | None = None,
    record: str | PathLike[str] | None = None,
    name: str = "",
) -> ProbeVerdict:
    """Judges whether `revert(copy, apply(copy))` gives each copy of `harness` back. Either function may be async.

    `look_into` names further objects, or classes of them, whose attributes are part of the harness.
    `assume` is false of the states that cannot occur. `record` adds the trials to a recording, under `name`.
    """
    run = _Probe(harness, apply, revert, look_into, assume, name)
    if record:
        run.record(record)
    return run.findings


def assert_reversible[H](
    harness: H,
    apply: Callable[[H], object],
    revert: Callable[[H, Any], object],
    *,
    look_into: Iterable[Any] = (),
    assume: Callable[[H], object] | None = None,
    record: str | PathLike[str] | None = None,
    name: str = "",
) -> ProbeVerdict:
    """`probe` as an assertion. A failure is always recorded, and says how to replay it."""
    __tracebackhide__ = True
    run = _Probe(harness, apply, revert, look_into, assume, name)
    if run.findings.admitted:
        if record:
            run.record(record)
        return run.findings
    from evoundo_engine.recording import storage

    try:
        path = record or storage.automatic_path(run.verdict.name)
        run.record(path)
        storage.prune()
        replay = f"replay it: evoundo-tui replay {shlex.quote(str(path))}"
    except OSError as error:  # the finding matters more than its recording
        replay = f"it could not be recorded: {error}"
    raise AssertionError(f"{run.findings.report}\n  {replay}")


def _check_call(function: Any, role: str, *arguments: str) -> None:
    """A call that cannot bind is a slip in the test, and must not read as a fault in the undo."""
    try:
        with suppress(ValueError):  # some built-in functions have no signature
            signature(function, follow_wrapped=False).bind(*arguments)
    except TypeError as error:
        raise BadInput(f"{role} is called as {role}({', '.join(arguments)}), but: {error}.") from None


class _Probe:
    def __init__(self, harness: Any, apply: Any, revert: Any, look_into: Iterable[Any], assume: Any, name: str) -> None:
        _check_call(apply, "apply", "harness")
        _check_call(revert, "revert", "harness", "witness")
        original = Snapshot.of(harness, look_into)
        if original.extras:
            raise BadInput(
                f"look_into names a {type(original.extras[0]).__name__} that a copy of the harness cannot hold. "
                "Name each object on the way from the harness to it too."
            )
        self._shown: list[Trial] = []
        self._failure: Trial | None = None
        self._passed = self._total = self._skipped = 0
        with closing(Bench(original, apply, revert, assume)) as bench:
            touches = self._run(bench, apply)
            failure = self._failure = self._failure and Shrinker(self._failure, bench.judge).run()
            counterexample = bench.stage(failure.state)[0].root if failure else None
        name = name or getattr(revert, "__name__", type(revert).__name__)
        self.verdict = self._judge(name, touches, Masker().mask(list(bench.shield.disturbed)))
        self.findings = ProbeVerdict(
            **structs.asdict(structs.replace(self.verdict, counterexample=counterexample)),
            skipped=self._skipped,
            unseen=bench.shield.unseen,
            error=failure.error if failure else None,
            report=report(self.verdict, self._skipped, self._shown[0], failure),
        )

    def record(self, path: str | PathLike[str]) -> None:
        from evoundo_engine.live.narration import closing, round_trips
        from evoundo_engine.live.recorder import RecordedCase

        verdict = self.verdict
        events = [*round_trips(self._shown, self._failure), *closing(verdict.label, verdict.message, verdict)]
        RecordedCase(path, verdict.name, "probe", self._shown[0].described[0]).write(events)

    def _run(self, bench: Bench, apply: Any) -> bool:
        """Returns whether `apply` touches anything."""
        own = bench.observe(bench.own.whole)
        if own.error and own.raised_by == "apply" and own.came_back:
            own.error.add_note("apply raised this on a copy of the harness as it is, so there is nothing to probe.")
            raise own.error
        bench.check_assumption()
        self._count(own)
        aims = Aims(own.state)
        for trial in (own, *map(bench.observe, scouts(own.state, apply))):
            if trial.applied.altered:
                views = bench.own.at(trial.before), bench.own.at(trial.applied)
                bench.sources += views
                aims.learn(*views, scouted=trial is not own)
        for state in aims.states():
            self._count(bench.judge(state))
        for state, twin in aims.nulls():
            judged = bench.judge(state)
            # Code that computes with a value, or insists on one, has not promised to handle `None`.
            excused = judged and not judged.passed and (judged.raised_by == "apply" or not bench.judge(twin))
            self._count(None if excused else judged)
        return bool(aims)

    def _count(self, trial: Trial | None) -> None:
        if trial is None:
            self._skipped += 1
            return
        self._total += 1
        self._passed += trial.passed
        if len(self._shown) < _RECORDED_TRIALS:
            self._shown.append(trial)
        # A fault of `revert` is what was asked about, so it comes before an `apply` that stops halfway.
        if not trial.passed and (not self._failure or self._failure.raised_by == "apply" != trial.raised_by):
            self._failure = trial

    def _judge(self, name: str, touches: bool, disturbed: list[str]) -> Verdict:
        dev = Score(self._passed, self._total)
        if failure := self._failure:
            residuals = failure.residuals
            addresses = list(dict.fromkeys(residual.address for residual in residuals if residual.path))
            state, message = failure.described[0], residuals[0].sentence
            return Verdict(
                name, False, "refuted", "residual", addresses, state, dev, message=message, residuals=residuals
            )
        caveat = ""
        if disturbed:
            caveat = f" It changes {disturbed[0]}, which is not looked into; name its owner in look_into to test that."
        if not touches:
            message = "apply changes nothing that can be seen in its argument, so there is no undo to test."
            return Verdict(name, False, "refuted", "no_gain", dev=dev, message=message + caveat)
        message = f"The round trip holds on {counted(dev.total, 'state')}, aimed at what it touches."
        return Verdict(name, True, "sampled", dev=dev, message=message + caveat)
