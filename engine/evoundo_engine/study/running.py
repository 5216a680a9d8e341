"""Runs a plan into a folder. What needs no model is simply run again after an interruption; the rest is recorded."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

from evoundo_engine.errors import BadInput
from evoundo_engine.recording.writer import Writer
from evoundo_engine.study.bank.selection import frozen_failures, select
from evoundo_engine.study.experiments import (
    admissions,
    contracts,
    defects,
    factorial,
    feedback,
    first_candidates,
    holdout,
    later_changes,
    strata,
)
from evoundo_engine.study.experiments.model_runs import UNRECOVERABLE, Model
from evoundo_engine.study.folder import FAILURES, HOLDOUT, TASKS, Folder
from evoundo_engine.study.lock import lock_of
from evoundo_engine.study.plan import WITH_MODEL, Plan
from evoundo_engine.study.results import Row, Summary, Table
from evoundo_engine.study.summary import scope_of, summarise
from evoundo_engine.verifier.verdict import Settings

if TYPE_CHECKING:
    from evoundo_engine.synthesis.vllm import VllmSynthesizer


class Study:
    """Making one checks the plan, so that nothing is written or paid for before a mistake is told."""

    def __init__(
        self,
        plan: Plan,
        folder: Folder,
        synthesizer: VllmSynthesizer | None = None,
        on_progress: Callable[[str], None] = lambda text: None,
    ) -> None:
        self._plan, self._folder, self._on_progress = plan, folder, on_progress
        self._names = plan.experiments(has_model=synthesizer is not None)
        needs_model = not WITH_MODEL.keys().isdisjoint(self._names)
        if needs_model and not synthesizer:
            raise BadInput("That part of the study needs a model. Name its server with --server.")
        if "factorial" in self._names:
            import_module("evoundo_engine.study.statistics")  # which says so if scipy is missing

        self._bank = select(plan)
        self._failures = frozen_failures(plan)
        settings: dict[str, Any] = {"seed": plan.seed, "limit": plan.limit, "model": None}
        prompts: dict[str, str] = {}
        if synthesizer and needs_model:
            settings |= {"model": synthesizer.model, "budget": plan.budget, **synthesizer.describe()}
            prompts = synthesizer.prompts.texts
            self._model = Model(synthesizer, plan.budget, plan.in_flight, folder.recordings, self._report)
        cases = {"tasks": self._bank.tasks, "holdout": self._bank.holdout, "failures": self._failures}
        self._lock = lock_of(settings | {"experiments": self._names}, cases, prompts)

        self._rows: list[Row] = []
        self._tables: dict[str, list[Table]] = {}  # of each finished experiment
        self._findings: list[str] = []
        self._candidates: list[Row] = []
        self._strata: list[Row] = []

    def run(self) -> Summary:
        with self._folder.claimed(self._lock):
            if not self._folder.is_finished:
                self._folder.write_cases(TASKS, self._bank.tasks)
                self._folder.write_cases(HOLDOUT, self._bank.holdout)
                for name in self._names:
                    if name in WITH_MODEL:
                        self._publish()  # a model can take hours, and what is done can be read meanwhile
                    self._tables[name] = list(self._experiments[name]())
                self._publish()
            return self._folder.read_summary()

    @property
    def _experiments(self) -> dict[str, Callable[[], Iterable[Table]]]:
        bank, seed = self._bank, self._plan.seed
        return {
            "defects": lambda: defects.tables(self._keep(defects.run(bank))),
            "strata": lambda: strata.tables(self._keep(strata.run(bank))),
            "contracts": lambda: contracts.tables(self._keep(contracts.run(bank))),
            "admissions": self._admissions,
            "later-changes": self._later_changes,
            "candidates": self._natural_failures,
            "injected-feedback": lambda: feedback.injected_tables(self._keep(feedback.on_injected(self._model, bank))),
            "natural-feedback": lambda: feedback.natural_tables(
                self._keep(feedback.on_natural(self._model, self._failures, seed))
            ),
            "factorial": self._factorial,
            "holdout": lambda: holdout.tables(self._keep(holdout.run(self._model, bank))),
        }

    def _admissions(self) -> Iterator[Table]:
        rows = self._keep(admissions.run(self._bank))
        self._findings += [admissions.finding(rows)] if rows else []
        return admissions.tables(rows)

    def _later_changes(self) -> Iterator[Table]:
        path = self._folder.recordings / later_changes.RECORDING
        path.unlink(missing_ok=True)
        with Writer.create(path, "Undo under a later change") as writer:
            rows = self._keep(later_changes.run(self._bank, writer))
        self._findings += [later_changes.finding(rows)] if rows else []
        return later_changes.tables(rows)

    def _natural_failures(self) -> Iterator[Table]:
        if not self._plan.failures:
            settings = Settings("paper", "L0", self._plan.seed)
            proposed = list(self._model.propose("candidates", self._bank.tasks, settings))
            self._candidates = self._keep(row for row, _ in proposed)
            self._failures = [case for row, case in proposed if row.outcome == UNRECOVERABLE]
            yield from first_candidates.tables(self._candidates)
        self._folder.write_cases(FAILURES, self._failures)
        self._strata = self._keep(strata.stratified(self._bank, "natural strata", FAILURES, c) for c in self._failures)
        yield from strata.tables(self._strata, "natural failures")

    def _factorial(self) -> Iterator[Table]:
        from evoundo_engine.study.experiments import contrasts

        rows = self._keep(factorial.run(self._model, self._failures, self._strata, self._plan.seed))
        yield from factorial.tables(rows, self._candidates, self._plan.budget)
        yield from contrasts.tables(rows, self._plan.seed)

    def _keep(self, rows: Iterable[Row]) -> list[Row]:
        first = len(self._rows)
        for row in rows:
            row.id = len(self._rows)
            self._rows.append(row)
            if "calls" not in row.facts:
                self._report(f"{row.id - first + 1:,} rows")
        return self._rows[first:]

    def _report(self, text: str) -> None:
        done = len(self._tables)
        self._on_progress(f"{done + 1}/{len(self._names)} {self._names[done]}: {text}")

    def _publish(self) -> None:
        scope = scope_of(self._plan, self._bank, self._lock)
        self._folder.write_results(self._rows, summarise(scope, self._lock, self._findings, self._tables, self._rows))
