"""Injects one defect into the oracle's undo, and sees which protocol detects it."""

from collections import Counter
from collections.abc import Iterator
from typing import Final

from evoundo_engine.language.case import Case
from evoundo_engine.study.bank.candidates import DEFECTS
from evoundo_engine.study.bank.selection import Bank
from evoundo_engine.study.bank.tasks import chance
from evoundo_engine.study.experiments.common import passes_on_own_state, row_of, strictly
from evoundo_engine.study.folder import TASKS
from evoundo_engine.study.results import Row, Table
from evoundo_engine.study.tabulating import ALL, Measure, by_arm, by_family, share, table
from evoundo_engine.verifier.judging import judge

_COUNT: Final = 120
_DETECTORS: Final = ("own state only", "the paper's rule", "strict")


def injected(bank: Bank) -> Iterator[tuple[str, Case]]:
    """Each task gets the defect that its family has had least of, among those that apply to it."""
    used: Counter[tuple[str, str]] = Counter()
    for task in bank.solved[:_COUNT]:
        for defect in sorted(DEFECTS, key=lambda defect: used[task.family, defect]):
            if programs := DEFECTS[defect](task, chance(bank.seed, task.name, defect)):
                used[task.family, defect] += 1
                yield defect, task.with_programs(programs)
                break


def run(bank: Bank) -> Iterator[Row]:
    for defect, case in injected(bank):
        paper = bank.sampling(case)
        verdict = judge(case, strictly(paper))
        admits = passes_on_own_state(case), judge(case, paper).admitted, verdict.admitted
        facts = {"detected by": [name for name, admitted in zip(_DETECTORS, admits, strict=True) if not admitted]}
        replay = {"source": TASKS, "programs": case.programs, "settings": strictly(paper)}
        yield row_of(case, "defects", defect, verdict.label, facts=facts, **replay)


def tables(rows: list[Row]) -> Iterator[Table]:
    columns = {name.capitalize(): _detected_by(name) for name in _DETECTORS}
    note = (
        "How many each protocol rejects. A defect goes into the oracle's undo by a fixed edit, and no verdict decides "
        "whether it is kept. A stray write damages a cell outside the contract, which the paper's rule never compares."
    )
    yield table("Injected defects detected", note, "Defect", by_arm(rows, DEFECTS) | {ALL: rows}, columns)
    yield table("Injected defects detected, by family", "", "Family", by_family(rows), columns)


def _detected_by(detector: str) -> Measure:
    return share(lambda row: detector in row.facts["detected by"])
