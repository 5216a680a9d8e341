"""Rescues on the fresh holdout, as the development set grows."""

from collections.abc import Iterator
from typing import Final

from evoundo_engine.study.bank.selection import Bank
from evoundo_engine.study.experiments.model_runs import RESCUED, STRICT_COLUMN, UNRECOVERABLE, Model, is_proved, rescues
from evoundo_engine.study.results import Row, Table
from evoundo_engine.study.tabulating import Column, arm_is, by_arm, by_family, number, share, table
from evoundo_engine.verifier.verdict import Settings

_ARMS: Final = {f"{size} development": size for size in (2, 5, 10, 20)}


def run(model: Model, bank: Bank) -> Iterator[Row]:
    failures = []
    for row, case in model.propose("holdout candidates", bank.holdout, Settings("paper", "L0", bank.seed)):
        yield row
        if row.outcome == UNRECOVERABLE:
            failures.append(case)
    for arm, size in _ARMS.items():
        settings = Settings("paper", "L1", bank.seed, development=size, hidden=100)
        yield from model.repair("holdout", arm, f"holdout-{size}", failures, settings, "typed")


def tables(rows: list[Row]) -> Iterator[Table]:
    def paper(smallest: float, largest: float) -> Column:
        return {"2 development": number(smallest, "%"), "20 development": number(largest, "%")}

    rows = [row for row in rows if row.arm in _ARMS]
    note = (
        "D0L1 with 100 hidden states, on the failures among new first candidates. A false positive passes every "
        "development state, and strict refutes it."
    )
    columns: dict[str, Column] = {
        "Rescued": rescues(),
        "Paper, rescued": paper(49.7, 35.0),
        **STRICT_COLUMN,
        "False positives": share(lambda row: not is_proved(row), among=lambda row: row.facts["passed development"]),
        "Paper, false positives": paper(16.8, 0),
        "Sound, yet rejected": share(lambda row: row.outcome != RESCUED, among=is_proved),
        "Paper, sound yet rejected": paper(6.6, 24.1),
    }
    yield table("Rescues on the holdout", note, "Rule", by_arm(rows), columns)
    columns = {arm: rescues(arm_is(arm)) for arm in _ARMS}
    yield table("Rescues on the holdout, by family", "", "Family", by_family(rows), columns)
