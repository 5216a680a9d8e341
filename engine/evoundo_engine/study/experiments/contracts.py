"""The audit of effect contracts: are the incomplete ones caught, and the complete ones left alone?"""

from collections.abc import Callable, Iterator
from random import Random
from typing import Final

from msgspec import structs

from evoundo_engine.harness.address import format_address, parse_address
from evoundo_engine.harness.tree import Path, overlaps
from evoundo_engine.language.case import Case
from evoundo_engine.study.bank.selection import Bank
from evoundo_engine.study.bank.tasks import chance
from evoundo_engine.study.experiments.common import row_of
from evoundo_engine.study.folder import TASKS
from evoundo_engine.study.results import Row, Table
from evoundo_engine.study.tabulating import by_arm, grouped, outcome_is, ratio, share, table
from evoundo_engine.verifier.judging import judge

_COUNT: Final = 300
_UNUSED_KEY: Final = "(unused)"

# Each says what the contract has in place of one of the mutation's effects.
type Rewrite = Callable[[Path], list[Path]]
_REWRITES: Final[dict[str, dict[str, Rewrite]]] = {
    "incomplete": {
        "left out": lambda effect: [],
        "a neighbour instead": lambda effect: [(*effect[:-1], _UNUSED_KEY)],
        "a longer name instead": lambda effect: [(*effect[:-1], f"{effect[-1]} {_UNUSED_KEY}")],
        "only a part of it": lambda effect: [(*effect, _UNUSED_KEY)],
    },
    "complete": {
        "exact": lambda effect: [effect],
        "its parent": lambda effect: [effect[:-1]],
        "its whole surface": lambda effect: [effect[:1]],
        "and a neighbour": lambda effect: [effect, (*effect[:-1], _UNUSED_KEY)],
    },
}


def run(bank: Bank) -> Iterator[Row]:
    for task in bank.solved[:_COUNT]:
        for arm, rewrites in _REWRITES.items():
            random = chance(bank.seed, task.name, arm)
            form = random.choice(list(rewrites))
            case = _rewritten(task, rewrites[form], random, complete=arm == "complete")
            paper = bank.sampling(task)
            replay = {"source": TASKS, "programs": case.programs, "settings": paper}
            yield row_of(case, "contracts", arm, judge(case, paper).label, facts={"entry": form}, **replay)


def _rewritten(task: Case, rewrite: Rewrite, random: Random, *, complete: bool) -> Case:
    effects = list(map(parse_address, task.contract))
    effect = random.choice(effects)
    kept = [other for other in effects if (other != effect if complete else not overlaps(other, effect))]
    return structs.replace(task, contract=list(map(format_address, [*kept, *rewrite(effect)])))


def tables(rows: list[Row]) -> Iterator[Table]:
    flagged = share(outcome_is("undeclared effect"))
    note = "Each contract is the oracle's, with one entry rewritten so that it is known to cover its effect, or not to."
    paper = {"incomplete": ratio(300, 300), "complete": ratio(0, 300)}
    yield table("Contract audit", note, "Contracts", by_arm(rows), {"Flagged": flagged, "Paper": paper})
    forms = [f"{arm}: {form}" for arm, rewrites in _REWRITES.items() for form in rewrites]
    groups = grouped(rows, lambda row: f"{row.arm}: {row.facts['entry']}", forms)
    yield table("Contract audit, by entry", "", "Entry", groups, {"Flagged": flagged})
