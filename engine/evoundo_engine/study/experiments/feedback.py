"""The paper's five feedback modes, on injected defects and on natural failures."""

from collections.abc import Iterator
from typing import Final

from evoundo_engine.language.case import Case
from evoundo_engine.study.bank.selection import Bank
from evoundo_engine.study.experiments.defects import injected
from evoundo_engine.study.experiments.model_runs import STRICT_COLUMN, Model, rescues
from evoundo_engine.study.results import Row, Table
from evoundo_engine.study.tabulating import Column, arm_is, by_arm, by_family, ratio, table
from evoundo_engine.synthesis.feedback import FeedbackMode
from evoundo_engine.verifier.judging import judge
from evoundo_engine.verifier.verdict import Settings

MODES: Final[tuple[FeedbackMode, ...]] = ("regenerate", "generic", "raw", "typed", "prescriptive")


def on_injected(model: Model, bank: Bank) -> Iterator[Row]:
    paper = Settings("paper", "L1", bank.seed)
    cases = [case for _, case in injected(bank) if not judge(case, paper).admitted]
    for mode in MODES:
        yield from model.repair("injected feedback", mode, "injected", cases, paper, mode)


def on_natural(model: Model, failures: list[Case], seed: int) -> Iterator[Row]:
    for mode in MODES:
        yield from model.repair("natural feedback", mode, "natural", failures, Settings("paper", "L0", seed), mode)


def injected_tables(rows: list[Row]) -> Iterator[Table]:
    note = "Under L1. A defect that the paper's rule admits is left out, since no repair would start."
    paper: Column = {mode: ratio(count, 120) for mode, count in zip(MODES, (4, 104, 101, 114, 117), strict=True)}
    return _tables("Feedback on injected defects", note, rows, paper)


def natural_tables(rows: list[Row]) -> Iterator[Table]:
    paper: Column = {mode: ratio(6 if mode == "regenerate" else 0, 197) for mode in MODES}
    return _tables("Feedback on natural failures", "Under L0, where only those in S0 can be rescued.", rows, paper)


def _tables(title: str, note: str, rows: list[Row], paper: Column) -> Iterator[Table]:
    columns: dict[str, Column] = {"Rescued": rescues(), "Paper": paper, **STRICT_COLUMN}
    yield table(title, note, "Feedback", by_arm(rows), columns)
    columns = {mode.capitalize(): rescues(arm_is(mode)) for mode in MODES}
    yield table(f"{title}, by family", "", "Family", by_family(rows), columns)
