"""Undoes a mutation after another change has been made, by each method."""

from collections.abc import Iterator
from typing import Final

from evoundo_engine.harness.tree import overlaps
from evoundo_engine.language.behaviours import Change
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import apply
from evoundo_engine.language.surfaces import SURFACES, State
from evoundo_engine.recording.writer import Writer
from evoundo_engine.study.bank.changes import changes
from evoundo_engine.study.bank.selection import Bank
from evoundo_engine.study.bank.tasks import chance
from evoundo_engine.study.experiments.common import row_of
from evoundo_engine.study.experiments.undo_methods import METHODS
from evoundo_engine.study.experiments.undo_replay import record
from evoundo_engine.study.experiments.undo_scoring import faults
from evoundo_engine.study.results import Row, Table
from evoundo_engine.study.tabulating import (
    Column,
    arm_is,
    by_arm,
    by_family,
    mean,
    number,
    outcome_is,
    ratio,
    share,
    table,
)

RECORDING: Final = "later-changes.jsonl"
OTHER_SURFACE: Final = "other surface"
SAME_SURFACE: Final = "same surface"
SAME_ADDRESS: Final = "same address"


def run(bank: Bank, writer: Writer) -> Iterator[Row]:
    for task in bank.solved_holdout:
        after = apply(task.program("mutation"), task.state)
        for place in (OTHER_SURFACE, SAME_SURFACE, SAME_ADDRESS):
            if later := _later_change(task, after, place, bank.seed):
                today = apply([later], after)
                for name, method in METHODS.items():
                    result, stored = method(task, today)
                    residuals = [] if result is None else faults(task, later, today, result)
                    summary = record(writer, task, later, name, result, residuals)
                    facts = {"later change": place, "bytes": stored}
                    replay = {"recording": RECORDING, "case": summary.case}
                    yield row_of(task, "later changes", name, summary.label, facts=facts, **replay)


def _later_change(task: Case, after: State, place: str, seed: int) -> Change | None:
    random = chance(seed, task.name, place)
    effects = [path for step in task.mutation for path in step.effects]
    used = {path[0] for path in effects}
    surfaces = [surface for surface in SURFACES if (surface in used) != (place == OTHER_SURFACE)]
    for surface in random.sample(surfaces, len(surfaces)):
        for change in changes(random, after, surface):
            if any(overlaps(mine, other) for mine in change.effects for other in effects) == (place == SAME_ADDRESS):
                return change
    return None


def _at(rows: list[Row], *places: str) -> list[Row]:
    return [row for row in rows if row.facts["later change"] in places]


def tables(rows: list[Row]) -> Iterator[Table]:
    kept = outcome_is("kept")
    note = (
        "How often the mutation is taken back and the later change is kept. The two name different addresses. Here "
        "the paper's recovery is the oracle's, so it does just what a scoped snapshot does; in the paper a model "
        "wrote it. Structural undo knows which elements the mutation names. From states alone, as in a ledger, a "
        "merge must guess which of two swapped elements moved. Bytes are those of the JSON that each method keeps."
    )

    def paper(*counts: int) -> Column:
        return {method: ratio(count, 300) for method, count in zip(METHODS, counts, strict=False)}

    columns: dict[str, Column] = {
        "Other surface": share(kept, among=lambda row: row.facts["later change"] == OTHER_SURFACE),
        "Paper, other": paper(0, 300, 243),
        "Same surface": share(kept, among=lambda row: row.facts["later change"] == SAME_SURFACE),
        "Paper, same": paper(0, 159, 131),
        "Mean bytes": mean("bytes", among=lambda row: row.facts["later change"] == SAME_SURFACE),
        "Paper, bytes": dict(zip(METHODS, map(number, (1165, 177.8, 393.6)), strict=False)),
    }
    yield table("Undo under a later change", note, "Method", by_arm(rows), columns)

    columns = {method.capitalize(): share(kept, among=arm_is(method)) for method in METHODS}
    yield table("Undo on the same surface, by family", "", "Family", by_family(_at(rows, SAME_SURFACE)), columns)

    note = "Where both changes name one address, an undo can keep the later change, refuse, or lose work in silence."
    columns = {outcome.capitalize(): share(outcome_is(outcome)) for outcome in ("kept", "refused", "lost")}
    yield table(
        "Undo under a later change to the same address", note, "Method", by_arm(_at(rows, SAME_ADDRESS)), columns
    )


def finding(rows: list[Row]) -> str:
    ours, unnamed, scoped = (
        share(outcome_is("kept"), among=arm_is(method))(_at(rows, OTHER_SURFACE, SAME_SURFACE)).text
        for method in ("structural undo", "structural, from states alone", "scoped snapshot")
    )
    return (
        f"Structural undo takes the mutation back and keeps a later change to another address in {ours} of tasks. "
        f"From states alone it does so in {unnamed}, and a scoped snapshot in {scoped}."
    )
