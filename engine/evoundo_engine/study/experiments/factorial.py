"""Diagnosis crossed with language on the natural failures, and the budget sweep that follows from it."""

from collections.abc import Iterator
from typing import Final

from evoundo_engine.language.case import Case
from evoundo_engine.language.surfaces import Language
from evoundo_engine.study.experiments.model_runs import ADMITTED, RESCUED, STRICT_COLUMN, Model, rescues
from evoundo_engine.study.results import Figure, Row, Table
from evoundo_engine.study.tabulating import (
    Column,
    Measure,
    Test,
    arm_is,
    by_arm,
    by_family,
    number,
    outcome_is,
    ratio,
    share,
    table,
)
from evoundo_engine.synthesis.feedback import FeedbackMode
from evoundo_engine.verifier.verdict import Settings

ARMS: Final[dict[str, tuple[FeedbackMode, Language]]] = {
    "D0L0": ("typed", "L0"),
    "D1L0": ("exact", "L0"),
    "D0L1": ("typed", "L1"),
    "D1L1": ("exact", "L1"),
}


def run(model: Model, failures: list[Case], strata: list[Row], seed: int) -> Iterator[Row]:
    stratum = {row.task: row.outcome for row in strata}
    for arm, (feedback, language) in ARMS.items():
        for row in model.repair("factorial", arm, "natural", failures, Settings("paper", language, seed), feedback):
            row.facts["stratum"] = stratum[row.task]
            yield row


def in_stratum(stratum: str) -> Test:
    return lambda row: row.facts["stratum"] == stratum


def tables(rows: list[Row], first_candidates: list[Row], budget: int) -> Iterator[Table]:
    def paper(total: int, *counts: int) -> Column:
        return {arm: ratio(count, total) for arm, count in zip(ARMS, counts, strict=True)}

    note = (
        "D0 names the surface and the class of defect. D1 adds addresses and the order of writes. L0 cannot rescue S1."
    )
    columns: dict[str, Column] = {
        "Rescued": rescues(),
        "Paper": paper(197, 0, 38, 180, 167),
        **STRICT_COLUMN,
        "In S0": rescues(in_stratum("S0")),
        "Paper, S0": paper(48, 0, 38, 38, 34),
        "In S1": rescues(in_stratum("S1")),
        "Paper, S1": paper(143, 0, 0, 142, 133),
    }
    yield table("Diagnosis and language", note, "Arm", by_arm(rows), columns)
    columns = {arm: rescues(arm_is(arm)) for arm in ARMS}
    yield table("Diagnosis and language, by family", "", "Family", by_family(rows), columns)

    note = (
        "Efficiency is out of the failures that the oracle can undo in the arm's language. Yield is out of all tasks."
    )
    columns = {
        "Efficiency": rescues(lambda row: row.facts["stratum"] in ("S0", "S1" if ARMS[row.arm][1] == "L1" else "S0")),
        "Paper, efficiency": dict(zip(ARMS, (number(each, "%") for each in (0, 79.2, 94.2, 87.4)), strict=True)),
        "Yield": _yield(first_candidates) if first_candidates else {},
        "Paper, yield": {"D0L1": ratio(461, 600)},
    }
    yield table("Synthesis efficiency and yield", note, "Arm", by_arm(rows), columns)

    note = "A repair stops at its first success and is never told its budget, so one run gives each smaller budget."
    columns = {f"B = {limit}": _rescued_within(limit) for limit in range(1, budget + 1)}
    yield table("Budget sweep", note, "Arm", by_arm(rows), columns)
    best = [row for row in rows if row.arm == "D0L1"]
    yield table("Budget sweep, by family", "For D0L1.", "Family", by_family(best), columns)


def _yield(first_candidates: list[Row]) -> Measure:
    def measure(rows: list[Row]) -> Figure:
        latest = {row.task: row for row in first_candidates + rows}
        return share(outcome_is(ADMITTED, RESCUED))(list(latest.values()))

    return measure


def _rescued_within(limit: int) -> Measure:
    return share(lambda row: row.outcome == RESCUED and row.facts["attempts"] <= limit)
