"""Puts a run's tables together, and says plainly what was run and what was not."""

from collections.abc import Iterator
from typing import Final

from evoundo_engine.harness.preview import counted
from evoundo_engine.study.bank.selection import Bank
from evoundo_engine.study.experiments import cost
from evoundo_engine.study.lock import Lock
from evoundo_engine.study.plan import EXPERIMENTS, WITH_MODEL, Plan
from evoundo_engine.study.results import Row, Summary, Table

_NEEDS_MODEL: Final = "Not run: it needs a model, which --server names."


def scope_of(plan: Plan, bank: Bank, lock: Lock) -> Iterator[str]:
    tasks, holdout = counted(len(bank.tasks), "task"), counted(len(bank.holdout), "task")
    if plan.tasks:
        yield f"{tasks} of your own, with seed {plan.seed}. The holdout is {len(bank.holdout):,} of the same."
        if unsolved := len(bank.tasks) - len(bank.solved):
            yield f"Most experiments need a gainful mutation that can be undone, and so leave out {unsolved:,} of them."
    else:
        yield f"{tasks} and a holdout of {holdout}, generated from seed {plan.seed}."
    if plan.limit or plan.families or plan.only:
        yield "This is a subset of the study, and its figures stand for that subset only."
    if model := lock.settings["model"]:
        yield f'The model is "{model}", with a budget of {counted(plan.budget, "attempt")}.'
    if plan.failures:
        yield "The natural failures are another run's, so this model wrote none of them."
    yield (
        "The paper's tasks are not public, so its figures stand beside ours but are not directly comparable. For one, "
        "our mutations name their addresses, so exact feedback has less to add."
    )
    yield f"Protocol lock {lock.digest[:16]}, of evoundo-tui {lock.version}."


def summarise(
    scope: Iterator[str], lock: Lock, findings: list[str], done: dict[str, list[Table]], rows: list[Row]
) -> Summary:
    planned = lock.settings["experiments"]
    tables: list[Table] = []
    for name, title in EXPERIMENTS.items():
        if name in done:
            # Each line starts with its label, which lists the rows that it has.
            filled = [table for table in done[name] if any(line[0].rows for line in table.lines)]
            tables += filled or [Table(title, "Not run: no task is left for it.")]
        elif name in planned:
            tables.append(Table(title, "Not run yet. Unless the study is still going, run the same command again."))
        else:
            needs_model = name in WITH_MODEL and not lock.settings["model"]
            tables.append(Table(title, _NEEDS_MODEL if needs_model else "Not run: it was not asked for."))
    if paid := [row for row in rows if "calls" in row.facts]:
        findings = [*findings, cost.finding(paid)]
        tables += cost.tables(paid)
    elif not lock.settings["model"]:
        tables.append(Table("Cost", _NEEDS_MODEL))
    return Summary(list(scope), findings, tables, finished=list(done) == planned)
