"""How often the paper's rule admits an undo that `strict` refutes, and why."""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import or_
from typing import Any, Final

from msgspec import structs

from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import round_trip
from evoundo_engine.study.bank.candidates import POOL
from evoundo_engine.study.bank.selection import Bank
from evoundo_engine.study.bank.tasks import chance
from evoundo_engine.study.experiments.common import RESAMPLED_SEEDS, passes_on_own_state, row_of, strictly
from evoundo_engine.study.folder import HOLDOUT
from evoundo_engine.study.results import Figure, Row, Table
from evoundo_engine.study.tabulating import ALL, Column, Measure, by_arm, by_family, number, outcome_is, share, table
from evoundo_engine.verifier.judging import contract_of, judge
from evoundo_engine.verifier.proof import unrestored_cells
from evoundo_engine.verifier.verdict import HiddenScore, Settings

SOUND: Final = "sound"
WITHIN: Final = "fault within the contract"
OUTSIDE: Final = "damage outside the contract"

_OWN: Final = "own state only"
_DEFAULT: Final = "the paper's rule"
_RESAMPLED: Final = "any of ten resampled suites"
_SWEEPS: Final[dict[str, dict[str, dict[str, Any]]]] = {
    "development set": {f"{size} development": {"development": size, "hidden": 100} for size in (1, 2, 5, 10, 20)},
    "hidden set": {f"{size} hidden": {"hidden": size} for size in (10, 20, 30, 50, 100)},
    "threshold": {f"threshold {bound:.2f}": {"threshold": bound} for bound in (0.75, 0.8, 0.85, 0.9, 0.95)},
}
_RULES: Final[dict[str, dict[str, Any]]] = reduce(or_, _SWEEPS.values(), {_DEFAULT: {}})


def run(bank: Bank) -> Iterator[Row]:
    for task in bank.solved_holdout:
        paper = bank.sampling(task)
        for position, (name, style) in enumerate(POOL):
            if programs := style(task, chance(bank.seed, task.name, position)):
                case = task.with_programs(programs)
                truth = _truth(case, strictly(paper))
                replay = {"source": HOLDOUT, "programs": programs, "settings": strictly(paper)}
                yield row_of(case, "admissions", name, truth, facts=_judged(case, paper), **replay)


def _truth(case: Case, strict: Settings) -> str:
    verdict = judge(case, strict)
    if verdict.reason != "residual":
        return SOUND if verdict.admitted else verdict.label
    return WITHIN if any(map(contract_of(case).reaches, unrestored_cells(round_trip(case)))) else OUTSIDE


def _judged(case: Case, paper: Settings) -> dict[str, list[str]]:
    """The rules that admit it, and those under which only the hidden states stop it."""
    admitted: list[str] = []
    stopped: list[str] = []
    if passes_on_own_state(case):  # which is the first development state of every rule
        admitted.append(_OWN)
        scores: dict[tuple[int, int], HiddenScore] = {}  # rules that differ only in threshold meet the same states
        for label, rule in _RULES.items():
            settings = structs.replace(paper, **rule)
            if (sizes := (settings.development, settings.hidden)) not in scores:
                scores[sizes] = judge(case, settings).hidden
            if scores[sizes].total:
                (admitted if scores[sizes].lcb >= settings.threshold else stopped).append(label)
        suites = (structs.replace(paper, seed=seed) for seed in RESAMPLED_SEEDS)
        if any(judge(case, suite).admitted for suite in suites):
            admitted.append(_RESAMPLED)
    return {"admitted by": admitted, "stopped by the hidden states of": stopped}


def _admits(rule: str) -> Callable[[Row], bool]:
    return lambda row: rule in row.facts["admitted by"]


def _measures(rule: str) -> dict[str, Measure]:
    admits = _admits(rule)
    return {
        "Admitted, yet refuted": share(lambda row: row.outcome != SOUND, among=admits),
        "Missed within the contract": share(admits, among=outcome_is(WITHIN)),
        "Missed outside it": share(admits, among=outcome_is(OUTSIDE)),
        "Sound, yet rejected": share(lambda row: not admits(row), among=outcome_is(SOUND)),
    }


def _by_rule(rows: list[Row], rules: list[str]) -> dict[str, Column]:
    return {name: {rule: _measures(rule)[name](rows) for rule in rules} for name in _measures(_DEFAULT)}


def _past_development(rows: list[Row], rule: str) -> Figure:
    def passes(row: Row) -> bool:
        return (
            row.outcome != OUTSIDE and rule in row.facts["admitted by"] + row.facts["stopped by the hidden states of"]
        )

    return share(outcome_is(WITHIN), among=passes)(rows)


def tables(rows: list[Row]) -> Iterator[Table]:
    note = (
        f"The pool has up to {len(POOL)} undos of each holdout task, written by fixed styles and by random edits. No "
        "verdict decides what enters it, and strict is the ground truth. The first column depends on that mix of "
        "styles, so read the next two, which give each cause. Our states are aimed at the cells that the programs "
        "name. A sampler that never varies those cells does no better than the own state."
    )
    rules = [_DEFAULT, _RESAMPLED, _OWN]
    yield table("False admissions", note, "Rule", dict.fromkeys(rules, rows), _by_rule(rows, rules))

    columns: dict[str, Column] = {"Refuted": share(lambda row: row.outcome != SOUND), **_measures(_DEFAULT)}
    del columns["Sound, yet rejected"]
    styles = by_arm(rows, (name for name, _ in POOL)) | {ALL: rows}
    yield table("False admissions, by style", "Under the paper's rule.", "Style", styles, columns)
    yield table("False admissions, by family", "Under the paper's rule.", "Family", by_family(rows), columns)

    notes = {
        "development set": "With 100 hidden states. A false positive passes every development state, and has a fault "
        "within the contract. The second to fourth states are aimed: each cell absent, different, and as written.",
        "hidden set": "Below 22 hidden states, even a perfect score has a lower bound under 0.85.",
        "threshold": "A perfect score on 40 hidden states has a lower bound of 0.912.",
    }
    for varied, sweep in _SWEEPS.items():
        columns = _by_rule(rows, list(sweep))
        if varied == "development set":
            paper = {"2 development": number(16.8, "%"), "20 development": number(0, "%")}
            positives = {rule: _past_development(rows, rule) for rule in sweep}
            columns = {"False positives": positives, "Paper": paper, **columns}
        yield table(f"False admissions, by {varied}", notes[varied], "Rule", dict.fromkeys(sweep, rows), columns)


def finding(rows: list[Row]) -> str:
    wrong, within, outside, _ = (measure(rows).text for measure in _measures(_DEFAULT).values())
    unaimed = _measures(_OWN)["Missed within the contract"](rows).text
    return (
        f"The paper's rule admits {within} of undos with a fault within the contract, and {outside} of those that "
        f"only do damage outside it, where it never looks. Our states are aimed: with the task's own state alone, "
        f"the first figure is {unaimed}. In all, strict refutes {wrong} of what the rule admits, a share "
        "that depends on the mix of our pool."
    )
