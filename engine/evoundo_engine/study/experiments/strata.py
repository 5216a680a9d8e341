"""Splits mutations by the language that the oracle needs to undo them."""

from collections.abc import Iterator
from typing import Final

from msgspec import structs

from evoundo_engine.language.case import Case, Programs
from evoundo_engine.language.surfaces import Language
from evoundo_engine.study.bank.selection import Bank
from evoundo_engine.study.experiments.common import RESAMPLED_SEEDS, row_of
from evoundo_engine.study.folder import TASKS
from evoundo_engine.study.results import Figure, Row, Table
from evoundo_engine.study.tabulating import (
    Column,
    Measure,
    by_family,
    grouped,
    ids,
    number,
    outcome_is,
    ratio,
    share,
    table,
)
from evoundo_engine.synthesis.solver import solve
from evoundo_engine.synthesis.synthesizer import NoCandidate
from evoundo_engine.verifier.judging import judge
from evoundo_engine.verifier.verdict import LANGUAGES, Settings

STRATA: Final = ("S0", "S1", "neither")


def run(bank: Bank) -> Iterator[Row]:
    return (stratified(bank, "strata", TASKS, task) for task in bank.tasks if task.mutation)


def stratified(bank: Bank, experiment: str, source: str, case: Case) -> Row:
    undos: dict[Language, Case] = {}
    for language in LANGUAGES:
        try:
            undos[language] = case.with_programs(solve(case.with_programs(Programs()), language))
        except NoCandidate:
            continue

    def stratum(settings: Settings) -> str:
        for name, language in zip(STRATA, LANGUAGES, strict=False):
            if language in undos and judge(undos[language], structs.replace(settings, language=language)).admitted:
                return name
        return STRATA[-1]

    paper = bank.sampling(case)
    facts = {"resampled": [stratum(structs.replace(paper, seed=seed)) for seed in RESAMPLED_SEEDS]}
    replay = {"source": source, "programs": undos["L1"].programs, "settings": paper}
    return row_of(case, experiment, "oracle", stratum(paper), facts=facts, **replay)


def tables(rows: list[Row], subject: str = "reference mutations") -> Iterator[Table]:
    note = (
        "S0: an L0 undo is admitted. S1: it takes L1. Jaccard is the least overlap with the same stratum on ten "
        "resampled suites. The oracle's undos are provably sound, so less than 1 would mean a fault in the oracle or "
        "the sampler. The paper splits its model's 197 failures."
    )
    columns: dict[str, Column] = {
        "Tasks": lambda members: share(outcome_is(members[0].outcome))(rows),
        "Paper": {"S0": ratio(48, 197), "S1": ratio(143, 197), "neither": ratio(6, 197)},
        "Jaccard": _jaccard(rows),
        "Paper's Jaccard": dict.fromkeys(STRATA[:2], number(1)),
    }
    yield table(f"Strata of the {subject}", note, "Stratum", grouped(rows, lambda row: row.outcome, STRATA), columns)
    columns = {stratum: share(outcome_is(stratum)) for stratum in STRATA}
    yield table(f"Strata of the {subject}, by family", "", "Family", by_family(rows), columns)


def _jaccard(rows: list[Row]) -> Measure:
    def measure(members: list[Row]) -> Figure:
        stratum, first = members[0].outcome, set(ids(members))
        suites = [
            {row.id for row in rows if row.facts["resampled"][suite] == stratum}
            for suite in range(len(RESAMPLED_SEEDS))
        ]
        least = min(len(first & suite) / len(first | suite) for suite in suites)
        moved = set().union(*(first ^ suite for suite in suites))
        return Figure(f"{least:.3f}", least, sorted(first - moved), sorted(moved))

    return measure
